#![no_main]

use my_normaliser::normalise;
use toolsieve_harness::Guarantee::{Faithful, KeepsHealthy, Settled, Total};

toolsieve_harness::target!(json: |list, run| {
    run.counts.hold(&normalise, &[Total, KeepsHealthy, Faithful, Settled], list)
});
