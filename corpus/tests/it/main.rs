//! Replays the corpus, and checks the format that holds it.

mod format;
mod replay;
