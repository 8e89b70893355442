//! Second opinions that share no code with core. Those that need no oracle's types are a crate of
//! their own, which toolsieve's private checks use too.

pub(crate) mod repairs;
pub(crate) mod spellings;

pub(crate) use toolsieve_reference::*;
