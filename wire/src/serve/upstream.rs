//! A real server behind the fault server.

use std::sync::{Arc, Mutex};

use toolsieve_core::{Definition, Intake, Tool, ToolList};

use super::List;
use super::protocol::Answer;
use crate::client::Client;
use crate::revision::meta;
use crate::rpc::{self, Message, code};
use crate::{lock, raw};

pub(super) struct Upstream {
    client: Client,
    /// The last listing, for the headers that a call over HTTP needs.
    listed: Mutex<Option<Arc<ToolList>>>,
}

impl Upstream {
    pub(super) fn new(client: Client) -> Upstream {
        Upstream { client, listed: Mutex::default() }
    }

    /// The server's capabilities, less the notifications that are not passed on.
    pub(super) fn capabilities(&self) -> Vec<u8> {
        let offered = |name| raw::get(self.client.capabilities(), name);
        let tools = raw::object(&[("tools", offered("tools").unwrap_or(b"{}"))]);
        let others = ["prompts", "resources", "completions"].into_iter();
        others
            .filter(|name| offered(name).is_some())
            .fold(tools, |all, name| raw::with(&all, name, b"{}"))
    }

    /// The server's pages as they came. If paging broke off, an error stands for the next page.
    pub(super) async fn list(&self) -> List {
        let mut pages = Vec::new();
        let list = self.client.list_saving(&Intake::new(), |page| pages.push(page.to_vec())).await;
        if let Some(problem) = list.problem() {
            pages.push(rpc::error(b"null", code::INTERNAL_ERROR, problem.message()));
        }
        *lock(&self.listed) = Some(Arc::new(list));
        List::of_pages(pages)
    }

    pub(super) async fn forward(&self, request: &Message, tool: Option<&str>) -> Answer {
        let listed = lock(&self.listed).clone();
        let definition =
            listed.as_deref().zip(tool).and_then(|(list, name)| definition(list, name));
        let params = without_terms(request.params());
        let redacted = |json: &[u8]| self.client.redact(json).unwrap_or_else(|| json.to_vec());
        match self.client.request_about(request.method(), &params, definition).await {
            Ok(response) => match response.result() {
                Some(result) if rpc::is_error(result) => Ok(redacted(result)),
                Some(result) => Ok(result.to_vec()),
                None => Err(redacted(response.error().unwrap_or_default())),
            },
            Err(error) => Err(rpc::failure(code::INTERNAL_ERROR, &error.to_string())),
        }
    }

    /// Waits until the list may have changed. False once the server has gone.
    pub(super) async fn changed(&self) -> bool {
        self.client.changed().await.is_ok()
    }
}

fn definition<'a>(list: &'a ToolList, name: &str) -> Option<&'a Definition> {
    list.tools().iter().filter_map(Tool::definition).find(|definition| definition.name() == name)
}

/// The client's version and capabilities are its terms with us, not ours with the server.
fn without_terms(params: &[u8]) -> Vec<u8> {
    let Some(fields) = raw::get(params, "_meta") else { return params.to_vec() };
    let terms = [meta::VERSION, meta::CAPABILITIES, meta::CLIENT_INFO];
    raw::with(params, "_meta", &raw::retain(fields, |field| !terms.iter().any(|key| field.is(key))))
}
