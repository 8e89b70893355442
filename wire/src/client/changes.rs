//! Asks a server to announce changes, in the way of its era.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::timeout;

use super::handshake::Greeting;
use super::link::{Link, Transport};
use crate::backoff::Backoff;
use crate::raw;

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
        let params = raw::object(&[("notifications", &filter)]);
        task.spawn(async move {
            let mut pause = Backoff::default();
            loop {
                let end = link.exchange(revision, "subscriptions/listen", &params, None).await;
                if end.is_ok_and(|response| response.error().is_some()) {
                    return;
                }
                pause.wait().await;
                // Whatever was announced in between is lost.
                link.router.changed.notify_one();
            }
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
