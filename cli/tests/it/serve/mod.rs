//! `toolsieve serve`, from the far end of real pipes and sockets.

mod faults;
mod http;
mod lists;
pub(crate) mod peer;
mod profiles;
mod protocol;
mod upstream;
