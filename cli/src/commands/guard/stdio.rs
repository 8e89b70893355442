//! Standard input and output as streams, each served by a thread that stays at its post.
//!
//! Tokio's own hand each read, write and flush to a pool and wait to hear back. Those handovers are
//! most of what the guard would add to a small call.

use std::io::{self, BufRead, Write};
use std::thread;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::time::timeout;

const BUFFER_BYTES: usize = 64 << 10;
/// How long a host gets to read the last of the output.
const LAST_OUTPUT: Duration = Duration::from_secs(2);

/// Runs `serve` on standard input and output.
pub(super) async fn serve(
    serve: impl AsyncFnOnce(DuplexStream, DuplexStream) -> io::Result<()>,
) -> io::Result<()> {
    let [(input, mut filled), (output, drained)] = [(); 2].map(|()| duplex(BUFFER_BYTES));
    let [for_reading, for_writing] = [(); 2].map(|()| Handle::current());
    let ((end_reading, mut read), (end_writing, written)) =
        (oneshot::channel(), oneshot::channel());
    // The stream closes only once the reason has been told.
    thread::spawn(move || end_reading.send(read_into(&mut filled, &for_reading)));
    thread::spawn(move || end_writing.send(write_from(drained, &for_writing)));
    let served = serve(input, output).await;
    let reading = read.try_recv().unwrap_or(Ok(()));
    // A host that has gone is no failure.
    let _ = timeout(LAST_OUTPUT, written).await;
    served.and(reading)
}

/// Ends well if either side closes.
fn read_into(stream: &mut DuplexStream, runtime: &Handle) -> io::Result<()> {
    let mut stdin = io::BufReader::with_capacity(BUFFER_BYTES, io::stdin());
    loop {
        let bytes = stdin.fill_buf()?;
        let length = bytes.len();
        if length == 0 || runtime.block_on(stream.write_all(bytes)).is_err() {
            return Ok(());
        }
        stdin.consume(length);
    }
}

fn write_from(mut stream: DuplexStream, runtime: &Handle) -> io::Result<()> {
    let (mut stdout, mut buffer) = (io::stdout(), vec![0; BUFFER_BYTES]);
    while let length @ 1.. = runtime.block_on(stream.read(&mut buffer))? {
        stdout.write_all(&buffer[..length])?;
        stdout.flush()?;
    }
    Ok(())
}
