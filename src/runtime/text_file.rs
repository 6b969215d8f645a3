//! Reads a file that a person may have saved with any editor.

use std::io;
use std::path::Path;

/// Without its byte order mark, and with `\n` for every line end.
pub fn read(path: impl AsRef<Path>) -> io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&std::fs::read(path)?).0.replace("\r\n", "\n").replace('\r', "\n"))
}
