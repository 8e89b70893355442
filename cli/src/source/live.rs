//! Asks running servers for their lists, all at the same time.

use std::io::IsTerminal;
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use toolsieve_core::policy::Policy;
use toolsieve_core::{Intake, ToolList};
use toolsieve_wire::client::{Client, Options};

use super::Server;
use crate::live::{self, LiveArgs, Named};

/// A server's list, and the connection over which it came, still open.
pub(crate) struct Asked {
    pub(crate) server: Server,
    pub(crate) client: Option<Client>,
}

pub(super) fn load(named: Vec<Named>, args: &LiveArgs, policy: &Policy) -> Result<Vec<Server>> {
    if named.is_empty() {
        return Ok(Vec::new());
    }
    live::run(async {
        let asked = ask_all(named, policy, args.options()).await;
        close_all(&asked).await;
        asked.into_iter().map(|asked| asked.server).collect()
    })
}

pub(crate) async fn ask_all(named: Vec<Named>, policy: &Policy, options: Options) -> Vec<Asked> {
    let progress = progress(named.len());
    let mut tasks = tokio::task::JoinSet::new();
    for (index, named) in named.into_iter().enumerate() {
        let policy = policy.server(&named.id);
        let asking = ask(named, policy.intake(), options.clone().with_room_for(policy));
        let progress = progress.clone();
        tasks.spawn(async move {
            let asked = asking.await;
            progress.inc(1);
            (index, asked)
        });
    }
    let mut asked = tasks.join_all().await;
    progress.finish_and_clear();
    asked.sort_by_key(|(index, _)| *index);
    asked.into_iter().map(|(_, asked)| asked).collect()
}

pub(crate) async fn close_all(asked: &[Asked]) {
    let clients = asked.iter().filter_map(|asked| asked.client.clone());
    let closing = clients.map(|client| async move { client.close().await });
    closing.collect::<tokio::task::JoinSet<()>>().join_all().await;
}

async fn ask(named: Named, intake: Intake, options: Options) -> Asked {
    let origin = named.server.as_ref().map_or_else(|_| named.id.clone(), |server| server.origin());
    let connected = match &named.server {
        Ok(server) => Client::connect(server, options).await.map_err(|error| error.to_string()),
        Err(cause) => Err(cause.clone()),
    };
    let mut pages = Vec::new();
    let list: Result<ToolList, String> = match &connected {
        Ok(client) => Ok(client.list_saving(&intake, |page| pages.push(page.to_vec())).await),
        Err(cause) => Err(cause.clone()),
    };
    Asked {
        server: Server { id: named.id, origin, is_file: false, pages, list },
        client: connected.ok(),
    }
}

fn progress(servers: usize) -> ProgressBar {
    if !std::io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let style =
        ProgressStyle::with_template("{spinner} {pos} of {len} servers have answered ({elapsed})");
    let bar = ProgressBar::new(servers as u64).with_style(style.expect("the template is valid"));
    bar.enable_steady_tick(Duration::from_millis(120));
    bar
}
