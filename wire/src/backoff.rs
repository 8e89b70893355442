//! The pause before something that keeps failing is tried again.

use std::time::Duration;

use tokio::time::{Instant, sleep};

const FIRST: Duration = Duration::from_secs(1);
const LONGEST: Duration = Duration::from_secs(60);

/// Pauses that double, and start short again once an attempt has lasted.
#[derive(Default)]
pub(crate) struct Backoff {
    /// The last pause, and when it ended.
    last: Option<(Duration, Instant)>,
}

impl Backoff {
    pub(crate) async fn wait(&mut self) {
        let recent = self.last.filter(|(_, ended)| ended.elapsed() < LONGEST);
        let pause = recent.map_or(FIRST, |(pause, _)| (pause * 2).min(LONGEST));
        sleep(pause).await;
        self.last = Some((pause, Instant::now()));
    }
}
