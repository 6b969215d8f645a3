//! Reads a file that a person may have saved with any editor.

use std::io;
use std::path::Path;

/// Without its byte order mark, and with `\n` for every line end.
pub fn read(path: impl AsRef<Path>) -> io::Result<String> {
    let bytes = std::fs::read(path)?;
    let (text, _encoding, _had_errors) = encoding_rs::UTF_8.decode(&bytes);
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
