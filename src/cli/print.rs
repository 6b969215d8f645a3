//! Standard output.

use std::fmt::Display;
use std::io::{self, Write};

/// A reader that has left, as `head` does, changes neither what the command goes on to do nor its exit status.
pub fn line(text: impl Display) -> io::Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}
