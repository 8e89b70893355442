//! Drains a server's standard error, so that it never blocks, and keeps the tail.

use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::time::Instant;

use super::clues;
use super::router::Router;
use crate::lock;

const PIECE_BYTES: u64 = 16 << 10;
const LINE_CHARS: usize = 1_000;
const WINDOW: Duration = Duration::from_secs(10);
const LINES_PER_WINDOW: usize = 100;

pub(super) async fn read(router: &Router, stderr: impl AsyncRead + Unpin) {
    let mut reader = BufReader::new(stderr);
    let mut piece = Vec::new();
    let mut starts_line = true;
    let (mut window, mut lines) = (Instant::now(), 0);
    while matches!((&mut reader).take(PIECE_BYTES).read_until(b'\n', &mut piece).await, Ok(1..)) {
        lock(&router.clues).stderr(&piece);
        if let Some(handler) = router.options.on_stderr.as_ref().filter(|_| starts_line) {
            if window.elapsed() > WINDOW {
                (window, lines) = (Instant::now(), 0);
            }
            lines += 1;
            if lines <= LINES_PER_WINDOW {
                let text = String::from_utf8_lossy(piece.trim_ascii_end());
                handler(&clues::head(&text, LINE_CHARS, &router.secrets));
            } else if lines == LINES_PER_WINDOW + 1 {
                handler("(too many lines: some are left out)");
            }
        }
        starts_line = piece.ends_with(b"\n");
        piece.clear();
        tokio::task::coop::consume_budget().await;
    }
}
