//! The files that an audit is about to read.

use std::{cmp::Reverse, fs, path::PathBuf};

use rewarm_session::{Error, logs_under};

#[derive(Debug, Default)]
pub struct Files {
    /// Largest first.
    pub(super) found: Vec<File>,
    pub(super) failures: Vec<Error>,
}

#[derive(Debug)]
pub(super) struct File {
    pub path: PathBuf,
    pub bytes: u64,
    /// Asked for by name, so that it is a fault if it is no log.
    pub named: bool,
}

impl Files {
    /// The given files, and what may be logs at any depth in the given folders.
    pub fn under(roots: &[PathBuf]) -> Files {
        let mut files = Files::default();
        for root in roots {
            for entry in logs_under(root) {
                match entry {
                    Ok(path) => {
                        let bytes = fs::metadata(&path).map_or(0, |metadata| metadata.len());
                        files.found.push(File { named: path == *root, bytes, path });
                    }
                    Err(error) => files.failures.push(error),
                }
            }
        }
        files.found.sort_by(|a, b| (Reverse(a.bytes), &a.path).cmp(&(Reverse(b.bytes), &b.path)));
        files.found.dedup_by(|a, b| a.path == b.path);
        files
    }

    pub fn bytes(&self) -> u64 {
        self.found.iter().map(|file| file.bytes).sum()
    }
}
