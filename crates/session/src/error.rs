//! Why a log could not be read.

use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}", path.display())]
pub struct Error {
    pub path: PathBuf,
    pub cause: ErrorKind,
}

#[derive(Debug, thiserror::Error)]
pub enum ErrorKind {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("{0}")]
    Database(#[from] rusqlite::Error),
    #[error("it is not a regular file; give the session's log itself")]
    NotAFile,
    #[error("it is no session log of a harness that rewarm knows (a log is UTF-8 JSON lines, or a database)")]
    UnknownFormat,
    #[error("it has a line of over {} MiB, which no harness writes", LONGEST_LINE >> 20)]
    LineTooLong,
    #[error("it unpacks to over {} GiB; unpack it with `zstd -d` first", LARGEST_UNPACKED >> 30)]
    UnpacksTooLarge,
    #[error("it holds no such session")]
    NoSession,
}

impl ErrorKind {
    pub(crate) fn at(self, path: &Path) -> Error {
        Error { path: path.to_owned(), cause: self }
    }
}

impl Error {
    /// A harness writes no log until the first prompt is accepted.
    pub fn is_missing(&self) -> bool {
        match &self.cause {
            ErrorKind::Io(error) => error.kind() == std::io::ErrorKind::NotFound,
            cause => matches!(cause, ErrorKind::NoSession),
        }
    }
}

/// In bytes. The longest real rows, which hold a PDF twice over, stay below it.
pub const LONGEST_LINE: usize = 128 << 20;
/// In bytes: the most that a compressed log is unpacked to in memory.
pub const LARGEST_UNPACKED: usize = 1 << 30;
