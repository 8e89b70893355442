//! The fault server on a pair of byte streams.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::task::{AbortHandle, JoinSet};

use super::engine::Engine;
use super::protocol::{self, Delivery, Subscription};
use super::{Ending, REQUEST_BYTES};
use crate::raw;
use crate::rpc::{self, Kind, Line, Lines, Message, code};

/// How long an answer may still take once the client has closed its end.
const GRACE: Duration = Duration::from_secs(5);

struct Connection<W> {
    engine: Arc<Engine>,
    writer: W,
    answers: JoinSet<io::Result<Delivery>>,
    cancellable: HashMap<Vec<u8>, AbortHandle>,
    subscriptions: Vec<Subscription>,
    initialized: bool,
}

pub(super) async fn serve(
    engine: Arc<Engine>,
    reader: impl AsyncRead + Unpin,
    writer: impl AsyncWrite + Unpin,
) -> io::Result<Ending> {
    let connection = Connection {
        engine,
        writer,
        answers: JoinSet::new(),
        cancellable: HashMap::new(),
        subscriptions: Vec::new(),
        initialized: false,
    };
    match connection.run(reader).await {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(Ending::ClientLeft),
        ending => ending,
    }
}

impl<W: AsyncWrite + Unpin> Connection<W> {
    async fn run(mut self, reader: impl AsyncRead + Unpin) -> io::Result<Ending> {
        let mut lines = Lines::new(reader, REQUEST_BYTES);
        let mut changes = self.engine.position.subscribe();
        let mut open = true;
        while open || !self.answers.is_empty() {
            tokio::select! {
                // An answer goes out before the news that it is out of date.
                biased;
                Some(joined) = self.answers.join_next() => {
                    self.cancellable.retain(|_, task| !task.is_finished());
                    match joined {
                        Ok(delivery) => if let Some(ending) = self.deliver(delivery?).await? {
                            return Ok(ending);
                        },
                        Err(error) if error.is_cancelled() => {}
                        Err(panic) => return Err(io::Error::other(panic)),
                    }
                }
                Ok(()) = changes.changed() => self.announce_change().await?,
                line = lines.next(), if open => match line? {
                    Some(line) => self.receive(line).await?,
                    None => open = false,
                },
                () = tokio::time::sleep(GRACE), if !open => break,
            }
        }
        Ok(Ending::ClientLeft)
    }

    async fn receive(&mut self, line: Line) -> io::Result<()> {
        let Some(message) = Message::parse(line.bytes).ok().filter(Message::is_whole) else {
            let cause = if line.overlong { "Request too large" } else { "Not a JSON-RPC message" };
            return self.send(rpc::error(b"null", code::PARSE_ERROR, cause)).await;
        };
        match (message.kind(), message.method()) {
            (Kind::Request, method) => {
                self.initialized |= method == "initialize";
                let id = message.id().unwrap_or_default().to_vec();
                self.cancellable.insert(id, self.answers.spawn(self.engine.accept(message)));
                // Lets an answer that needs no waiting overtake the next request.
                tokio::task::yield_now().await;
            }
            (Kind::Notification, "notifications/cancelled") => {
                let id = raw::get(message.params(), "requestId").unwrap_or_default();
                self.subscriptions.retain(|subscription| subscription.id != id);
                self.cancellable.remove(id).inspect(AbortHandle::abort);
            }
            _ => {}
        }
        Ok(())
    }

    async fn deliver(&mut self, delivery: Delivery) -> io::Result<Option<Ending>> {
        match delivery {
            Delivery::Message(message) => self.send(message).await?,
            Delivery::Several(lines) => {
                for line in lines {
                    self.send(line).await?;
                }
            }
            Delivery::Subscribe(subscription) => {
                self.send(subscription.acknowledgement()).await?;
                self.subscriptions.push(subscription);
            }
            Delivery::Hang => {}
            Delivery::Exit => return Ok(Some(Ending::ExitFault)),
        }
        Ok(None)
    }

    async fn announce_change(&mut self) -> io::Result<()> {
        let subscribed = self.subscriptions.iter().filter_map(Subscription::list_changed);
        let unasked = self.initialized.then(protocol::legacy_list_changed);
        for notification in subscribed.chain(unasked).collect::<Vec<_>>() {
            self.send(notification).await?;
        }
        Ok(())
    }

    async fn send(&mut self, message: Vec<u8>) -> io::Result<()> {
        self.writer.write_all(&rpc::one_line(message)).await?;
        self.writer.flush().await
    }
}
