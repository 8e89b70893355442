//! Asks a server to announce changes, in the way of its era.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::timeout;

use super::handshake::Greeting;
use super::link::{Link, Transport};
use crate::backoff::Backoff;
use crate::rpc::code;
use crate::{Revision, raw};

/// How long the first list waits for the announcements to begin, so that none falls in between.
const ACKNOWLEDGEMENT: Duration = Duration::from_millis(500);

/// Follows changes until the returned task is dropped.
pub(super) async fn follow(link: &Arc<Link>, greeting: &Greeting) -> JoinSet<()> {
    let mut task = JoinSet::new();
    let filter = filter(greeting);
    if !link.router.options.follow_changes {
        return task;
    } else if greeting.revision.is_modern() && filter != b"{}" {
        let (link, revision) = (Arc::clone(link), greeting.revision);
        task.spawn(async move {
            // Whatever was announced in between is lost.
            listen(&link, revision, &filter, || link.router.changed.notify_one()).await;
        });
    } else if let (Transport::Http(http), false) = (&link.transport, greeting.revision.is_modern())
    {
        let http = Arc::clone(http);
        task.spawn(async move { http.listen().await });
    } else {
        return task;
    }
    let _ = timeout(ACKNOWLEDGEMENT, link.router.listening.notified()).await;
    task
}

/// Holds a subscription of 2026-07-28 open. When it ends or fails it is renewed, unless the server
/// refuses the request itself.
pub(super) async fn listen(link: &Link, revision: Revision, filter: &[u8], on_renewal: impl Fn()) {
    let (params, mut pause) = (raw::object(&[("notifications", filter)]), Backoff::default());
    loop {
        let end = link.exchange(revision, "subscriptions/listen", &params, None).await;
        let refusal = end.ok().and_then(|response| response.error_code());
        if matches!(refusal, Some(code::METHOD_NOT_FOUND | code::INVALID_PARAMS)) {
            return;
        }
        pause.wait().await;
        on_renewal();
    }
}

/// Every list whose changes the server says that it announces.
fn filter(greeting: &Greeting) -> Vec<u8> {
    let announces = |list: &&str| {
        raw::at(&greeting.result, &["capabilities", list, "listChanged"]) == Some(b"true")
    };
    let lists = ["tools", "prompts", "resources"].into_iter().filter(announces);
    lists.fold(b"{}".to_vec(), |filter, list| {
        raw::with(&filter, &format!("{list}ListChanged"), b"true")
    })
}
