//! An MCP server that misbehaves on purpose.
//!
//! It writes raw bytes, so no SDK stands between a fault and the client under test.
//!
//! ```
//! use toolsieve_wire::serve::{Fault, FaultProfile, FaultServer, Target};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let profile = FaultProfile::default().always(Fault::Empty, Target::Call)?;
//! let request = br#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"list_accounts"}}"#;
//! let mut reply = Vec::new();
//! FaultServer::ledger().profile(profile).serve(&request[..], &mut reply).await?;
//! assert_eq!(reply, b"{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{\"content\":[]}}\n");
//! # Ok(())
//! # }
//! ```

mod engine;
mod fault;
#[cfg(feature = "http")]
mod http;
mod journal;
mod ledger;
mod list;
mod profile;
mod protocol;
mod source;
mod stdio;
mod upstream;

use std::fs::File;
use std::io;
use std::num::NonZeroUsize;
use std::sync::Arc;

use tokio::io::{AsyncRead, AsyncWrite};
#[cfg(feature = "http")]
use tokio::net::TcpListener;

use self::engine::Engine;
pub use self::fault::{Fault, Layer, UnknownFault};
pub use self::journal::Record;
pub use self::list::List;
pub use self::profile::{FaultProfile, ProfileError, Target};
pub use self::protocol::Era;
use self::source::Source;
use self::upstream::Upstream;
use crate::client::Client;

/// The most that one request may hold.
const REQUEST_BYTES: usize = 64 << 20;

/// When the next list of a sequence takes over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Drift {
    /// Once the last page of a list has been asked for.
    #[default]
    AfterListing,
    /// Once any tool has been called.
    AfterCall,
}

/// Why a server stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The client closed the connection.
    ClientLeft,
    /// [`Fault::Exit`] struck. The process should now exit.
    ExitFault,
}

/// What to serve, and what to get wrong.
#[must_use]
pub struct FaultServer {
    source: Source,
    profile: FaultProfile,
    era: Era,
    drift: Drift,
    page_size: Option<NonZeroUsize>,
    hides_output_schemas: bool,
    journal: Option<File>,
}

impl FaultServer {
    /// Serves a small ledger, with the tools `get_account_balance` and `list_accounts`.
    pub fn ledger() -> FaultServer {
        FaultServer::new(Source::Ledger(Arc::new(List::new(ledger::LIST.as_bytes()))))
    }

    /// Serves `first`, and then drifts through `later`. Every tool echoes its arguments.
    pub fn lists(first: List, later: impl IntoIterator<Item = List>) -> FaultServer {
        FaultServer::new(Source::Lists([first].into_iter().chain(later).map(Arc::new).collect()))
    }

    /// Stands in front of a real server, whose answers are the true ones.
    pub fn upstream(client: Client) -> FaultServer {
        FaultServer::new(Source::Upstream(Upstream::new(client)))
    }

    fn new(source: Source) -> FaultServer {
        FaultServer {
            source,
            profile: FaultProfile::default(),
            era: Era::default(),
            drift: Drift::default(),
            page_size: None,
            hides_output_schemas: false,
            journal: None,
        }
    }

    /// Sets the faults. There are none by default.
    pub fn profile(self, profile: FaultProfile) -> FaultServer {
        FaultServer { profile, ..self }
    }

    /// Sets the revisions that are spoken.
    pub fn era(self, era: Era) -> FaultServer {
        FaultServer { era, ..self }
    }

    /// Sets when the next list takes over.
    pub fn drift(self, drift: Drift) -> FaultServer {
        FaultServer { drift, ..self }
    }

    /// Cuts each list into pages of this many tools.
    pub fn page_size(self, tools: Option<NonZeroUsize>) -> FaultServer {
        FaultServer { page_size: tools, ..self }
    }

    /// Leaves each tool's `outputSchema` out of the list.
    pub fn hide_output_schemas(self, hide: bool) -> FaultServer {
        FaultServer { hides_output_schemas: hide, ..self }
    }

    /// Writes a [`Record`] to this file before each answer is sent.
    pub fn journal(self, journal: Option<File>) -> FaultServer {
        FaultServer { journal, ..self }
    }

    /// Serves one client by the stdio transport.
    ///
    /// # Errors
    /// If a stream or the journal fails.
    pub async fn serve(
        self,
        reader: impl AsyncRead + Unpin,
        writer: impl AsyncWrite + Unpin,
    ) -> io::Result<Ending> {
        let engine = Engine::new(self);
        engine.drive(stdio::serve(Arc::clone(&engine), reader, writer)).await
    }

    /// Serves Streamable HTTP at `/mcp`. All clients share one count of calls.
    ///
    /// # Errors
    /// If the listener or the journal fails.
    #[cfg(feature = "http")]
    pub async fn serve_http(self, listener: TcpListener) -> io::Result<Ending> {
        let engine = Engine::new(self);
        engine.drive(http::serve(Arc::clone(&engine), listener)).await
    }
}
