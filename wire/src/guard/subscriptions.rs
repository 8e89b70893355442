//! Announcements of change: an older host gets them all, a newer one those it listens for.

use std::collections::HashMap;
use std::sync::Mutex;

use tokio::sync::watch;
use tokio::task::JoinSet;

use super::Answer;
use super::host::Host;
use super::requests::Request;
use super::session::Session;
use crate::client::Client;
use crate::revision::meta;
use crate::{lock, raw, rpc};

const RESOURCES: &str = "resourceSubscriptions";

#[derive(Default)]
pub(super) struct Subscriptions {
    /// A newer host's filters, by the id of its `subscriptions/listen`.
    filters: Mutex<HashMap<Vec<u8>, Vec<u8>>>,
    /// The subscriptions held at a newer server for an older host, by resource.
    watched: Mutex<HashMap<Vec<u8>, JoinSet<()>>>,
    ended: watch::Sender<bool>,
}

impl Subscriptions {
    pub(super) async fn announce(&self, host: &Host, method: &str, params: &[u8]) {
        let fields =
            raw::without(raw::get(params, "_meta").unwrap_or_default(), meta::SUBSCRIPTION);
        let mut all: Vec<_> = (lock(&self.filters).iter())
            .filter(|(_, filter)| wants(filter, method))
            .map(|(id, _)| raw::with(params, "_meta", &raw::with(&fields, meta::SUBSCRIPTION, id)))
            .collect();
        if !host.is_modern() && *host.ready.borrow() {
            all.push(match &fields[..] {
                b"{}" => raw::without(params, "_meta"),
                fields => raw::with(params, "_meta", fields),
            });
        }
        for params in all {
            host.send(rpc::notification(method, &params)).await;
        }
    }

    pub(super) fn watch(&self, client: Client, uri: &[u8]) {
        let filter = raw::object(&[(RESOURCES, &raw::array([uri]))]);
        let mut task = JoinSet::new();
        task.spawn(async move { client.listen(&filter).await });
        lock(&self.watched).insert(uri.to_vec(), task);
    }

    pub(super) fn unwatch(&self, uri: &[u8]) {
        lock(&self.watched).remove(uri);
    }

    /// Has every open `subscriptions/listen` answered, which is its orderly end.
    pub(super) fn end(&self) {
        self.ended.send_replace(true);
    }
}

fn wants(filter: &[u8], method: &str) -> bool {
    let list =
        method.strip_prefix("notifications/").and_then(|it| it.strip_suffix("/list_changed"));
    let key = list.map_or_else(|| RESOURCES.to_owned(), |list| format!("{list}ListChanged"));
    raw::get(filter, &key).is_some()
}

/// Serves `subscriptions/listen` until the host cancels it or leaves.
pub(super) async fn listen(session: &Session, request: &Request) -> Answer {
    let client = match session.sole() {
        Some(upstream) => upstream.client().await.ok(),
        None => None,
    };
    let offers = |path: [&str; 2]| {
        client.as_ref().is_some_and(|client| raw::at(client.capabilities(), &path) == Some(b"true"))
    };
    let filter = raw::retain(request.param("notifications").unwrap_or_default(), |wish| {
        let flag = |name| wish.is(name) && wish.value == b"true";
        flag("toolsListChanged")
            || flag("promptsListChanged") && offers(["prompts", "listChanged"])
            || flag("resourcesListChanged") && offers(["resources", "listChanged"])
            || wish.is(RESOURCES) && offers(["resources", "subscribe"]) && raw::is_sound(wish.value)
    });
    let resources = client.zip(raw::get(&filter, RESOURCES).map(<[u8]>::to_vec));
    let mut held = JoinSet::new();
    match resources {
        Some((client, uris)) if client.revision().is_modern() => {
            held.spawn(async move { client.listen(&raw::object(&[(RESOURCES, &uris)])).await });
        }
        Some((client, uris)) => {
            for uri in raw::elements(&uris) {
                let _ = client.request("resources/subscribe", &raw::object(&[("uri", uri)])).await;
            }
        }
        None => {}
    }

    let tag = raw::object(&[("_meta", &raw::object(&[(meta::SUBSCRIPTION, request.id())]))]);
    let acknowledgement = raw::with(&tag, "notifications", &filter);
    session.host.send(rpc::notification(rpc::ACKNOWLEDGED, &acknowledgement)).await;
    let subscriptions = &session.subscriptions;
    lock(&subscriptions.filters).insert(request.id().to_vec(), filter);
    let _listening = Listening { subscriptions, id: request.id() };
    let _ = subscriptions.ended.subscribe().wait_for(|ended| *ended).await;
    Ok(tag)
}

struct Listening<'a> {
    subscriptions: &'a Subscriptions,
    id: &'a [u8],
}

impl Drop for Listening<'_> {
    fn drop(&mut self) {
        lock(&self.subscriptions.filters).remove(self.id);
    }
}
