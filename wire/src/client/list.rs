//! Pages through a server's tools.

use tokio::time::{Instant, timeout};
use toolsieve_core::{Intake, Limit, ToolList};

use super::Client;
use super::error::Cause;
use crate::offload::by_size;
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
        let mut pages = intake.clone().over_http(self.is_http()).pages();
        let (deadline, start) = (self.router().options.deadline, Instant::now());
        let (mut params, mut bytes) = (b"{}".to_vec(), 0);
        let mut failure = Some(Cause::Pages(most_pages));
        for _ in 0..most_pages {
            let late = |_| Err(Cause::Deadline("list its tools".to_owned(), deadline));
            let left = deadline.saturating_sub(start.elapsed());
            let page = match timeout(left, self.page(&params)).await.unwrap_or_else(late) {
                Ok(page) => page,
                Err(cause) => {
                    failure = Some(cause);
                    break;
                }
            };
            save(&page);
            bytes += page.len();
            let cursor;
            (cursor, pages) = by_size(page.len(), move || (pages.push(&page), pages)).await;
            let Some(cursor) = cursor else {
                failure = None;
                break;
            };
            params = raw::object(&[("cursor", &raw::quote(&cursor))]);
        }
        let failure = failure.map(|cause| self.router().error(cause).to_string());
        by_size(bytes, move || match failure {
            None => pages.finish(),
            Some(cause) => pages.interrupt(&cause),
        })
        .await
    }

    async fn page(&self, params: &[u8]) -> Result<Vec<u8>, Cause> {
        let response = self.exchange("tools/list", params, None).await?;
        match response.error_code() {
            Some(code::METHOD_NOT_FOUND) if !self.offers("tools") => Ok(br#"{"tools":[]}"#.into()),
            _ if response.result().is_none() => Err(Cause::refusal("tools/list", &response)),
            _ => Ok(response.into_bytes()),
        }
    }
}
