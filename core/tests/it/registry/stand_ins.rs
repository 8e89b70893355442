use std::time::Duration;

use toolsieve_core::registry::Audience::Model;
use toolsieve_core::registry::Reason;

use super::{Host, described, unusable, usable};

const TRUSTED: &str = "[servers.s]\ntrusted = true\nstand_in_seconds = 60";

#[test]
fn the_last_good_definition_stands_in_on_a_trusted_server_until_it_expires() {
    let mut host = Host::new(TRUSTED);
    host.list(&[usable("t")]);
    host.wait(10_000);
    host.list(&[unusable("t")]);
    let until = Some(host.now + Duration::from_secs(60));
    assert_eq!(host.registry.tool(Model, "s", "t", host.now).unwrap().stands_in_until(), until);
    assert_eq!(host.registry.next_expiry(host.now), until);
    assert_eq!(host.registry.withheld(Model, host.now).count(), 1);
    host.wait(59);
    host.list(&[unusable("t")]);
    assert_eq!(host.sees(Model), ["t"]);
    host.wait(1);
    assert_eq!(host.refusal("t"), Some(Reason::Unusable));
    host.registry.fail("s", "gone", host.now);
    host.list(&[unusable("t")]);
    assert!(host.sees(Model).is_empty());
}

#[test]
fn a_restart_keeps_a_stand_in_and_does_not_prolong_it() {
    let mut host = Host::locked(TRUSTED);
    host.list(&[usable("t")]);
    host.list(&[unusable("t")]);
    for expected in [None, Some(Reason::Unusable)] {
        host.wait(30);
        host.list(&[]);
        host = host.restart(TRUSTED);
        host.list(&[unusable("t")]);
        assert_eq!(host.refusal("t"), expected);
    }
}

#[test]
fn a_pin_is_judged_again_and_is_never_better_than_it_was() {
    let mut tightened = Host::locked(TRUSTED);
    tightened.list(&[usable("t")]);
    let mut tightened = tightened.restart(&format!("{TRUSTED}\nlimits.properties = 0"));
    tightened.list(&[unusable("t")]);
    assert_eq!(tightened.refusal("t"), Some(Reason::Unusable));

    // Alone, the first of two entries with one name would be usable.
    let mut contested = Host::locked(TRUSTED);
    contested.list(&[usable("t"), described("t", "other")]);
    let mut contested = contested.restart(TRUSTED);
    contested.list(&[unusable("t")]);
    assert_eq!(contested.refusal("t"), Some(Reason::Unusable));
}
