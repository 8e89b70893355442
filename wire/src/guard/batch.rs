//! The responses to a host's batch, which go back as one array.

use tokio::sync::mpsc;

use super::session::Session;
use crate::raw;
use crate::rpc::{self, code};

/// Where the response to a request goes.
#[derive(Clone)]
pub(super) enum Destination {
    Host,
    Batch(mpsc::UnboundedSender<Vec<u8>>),
}

impl Destination {
    pub(super) async fn send(&self, session: &Session, response: Vec<u8>) {
        match self {
            Destination::Host => session.host.send(response).await,
            Destination::Batch(batch) => drop(batch.send(response)),
        }
    }
}

/// Answers a batch once each of its requests has been answered or cancelled.
pub(super) async fn answer(session: &Session, mut responses: mpsc::UnboundedReceiver<Vec<u8>>) {
    let limit = session.settings.options.message_bytes;
    let (mut all, mut bytes) = (Vec::new(), 0);
    while let Some(mut response) = responses.recv().await {
        if bytes + response.len() > limit {
            let why = format!(
                "The request ran, but the batch's responses are over {limit} bytes. Send it alone."
            );
            let id = raw::get(&response, "id").unwrap_or(b"null");
            response = rpc::error(id, code::INTERNAL_ERROR, &why);
        }
        bytes += response.len();
        all.push(response);
    }
    if !all.is_empty() {
        session.host.send(raw::array(all)).await;
    }
}
