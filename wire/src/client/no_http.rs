//! Stands in for the HTTP transport when the feature `http` is off. It cannot be opened.

use std::sync::Arc;

use toolsieve_core::Definition;

use super::error::Cause;
use super::router::Router;
use crate::Revision;

pub(super) enum Http {}

impl Http {
    pub(super) fn open(_: Arc<Router>, _: &str, _: &[(String, String)]) -> Result<Http, Cause> {
        Err(Cause::Unreachable("toolsieve-wire was built without its feature `http`".to_owned()))
    }

    pub(super) async fn request(&self, _: u64, _: Vec<u8>, _: Option<&Definition>) -> Cause {
        match *self {}
    }

    pub(super) async fn send(&self, _: Vec<u8>) -> Result<(), Cause> {
        match *self {}
    }

    pub(super) fn speak(&self, _: Revision) {}

    pub(super) fn offer(&self, _: Vec<u8>) {}

    pub(super) async fn listen(&self) {}

    pub(super) async fn close(&self) {}
}
