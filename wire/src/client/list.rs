//! Pages through a server's tools.

use tokio::time::timeout;
use toolsieve_core::{Intake, Limit, ToolList};

use super::Client;
use super::error::Cause;
use crate::raw;
use crate::rpc::code;

/// Pages that may come beyond one for each tool, since a page can be empty.
const SPARE_PAGES: usize = 100;

impl Client {
    /// Every page of the server's tools, through `intake`.
    ///
    /// A failure is the list's [`problem`](ToolList::problem); the tools read before it are kept.
    pub async fn list(&self, intake: &Intake) -> ToolList {
        self.list_saving(intake, |_| {}).await
    }

    /// As [`list`](Self::list), and shows `save` each response as intake gets it.
    pub async fn list_saving(&self, intake: &Intake, mut save: impl FnMut(&[u8])) -> ToolList {
        let most_pages = intake.limit(Limit::Tools) + SPARE_PAGES;
        let intake = intake.clone().over_http(self.is_http());
        let mut pages = intake.pages();
        let paging = async {
            let mut params = b"{}".to_vec();
            for _ in 0..most_pages {
                let response = self.exchange("tools/list", &params, None).await?;
                let page = match response.error_code() {
                    Some(code::METHOD_NOT_FOUND) if !self.offers("tools") => br#"{"tools":[]}"#,
                    _ if response.result().is_none() => {
                        return Err(Cause::refusal("tools/list", &response));
                    }
                    _ => response.bytes(),
                };
                save(page);
                let Some(cursor) = pages.push(page) else { return Ok(()) };
                params = raw::object(&[("cursor", &raw::quote(&cursor))]);
            }
            Err(Cause::Pages(most_pages))
        };
        let deadline = self.router().options.deadline;
        let late = || Err(Cause::Deadline("list its tools".to_owned(), deadline));
        match timeout(deadline, paging).await.unwrap_or_else(|_| late()) {
            Ok(()) => pages.finish(),
            Err(cause) => pages.interrupt(&self.router().error(cause).to_string()),
        }
    }
}
