//! The client and the guard, from the far end of a stream, a pipe or a socket.

mod client;
mod framing;
mod guard;
mod support;
