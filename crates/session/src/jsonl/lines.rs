//! The lines of a file, from either end, in memory that follows the longest line and not the file.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    ops::ControlFlow,
};

use crate::{Cause, LONGEST_LINE};

/// Most looks at either end are done within one read of this size.
const FIRST_READ: usize = 8 << 10;
/// Still fits the processor's cache.
const LARGEST_READ: usize = 128 << 10;

pub fn forward(mut file: File, mut visit: impl FnMut(&[u8]) -> ControlFlow<()>) -> Result<(), Cause> {
    let mut buffer = vec![0; FIRST_READ];
    let mut unfinished = 0;
    loop {
        let filled = unfinished + file.read(&mut buffer[unfinished..])?;
        if filled == unfinished {
            let _ = visit(&buffer[..filled]);
            return Ok(());
        }
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &buffer[unfinished..filled]) {
            if visit(&buffer[start..unfinished + end]).is_break() {
                return Ok(());
            }
            start = unfinished + end + 1;
        }
        buffer.copy_within(start..filled, 0);
        unfinished = filled - start;
        if unfinished > LONGEST_LINE {
            return Err(Cause::LineTooLong);
        } else if unfinished == buffer.len() || (filled == buffer.len() && filled < LARGEST_READ) {
            buffer.resize((buffer.len() * 2).min(LONGEST_LINE + 1), 0);
        }
    }
}

/// Visits the lines before byte `end`, last first.
pub fn backward(mut file: File, end: u64, mut visit: impl FnMut(&[u8]) -> ControlFlow<()>) -> Result<(), Cause> {
    let mut unread = end.min(file.metadata()?.len());
    let mut unfinished = Vec::new();
    let mut step = FIRST_READ;
    while unread > 0 {
        let size = (step.max(unfinished.len().min(LONGEST_LINE / 4)) as u64).min(unread);
        unread = file.seek(SeekFrom::Start(unread - size))?;
        let mut buffer = Vec::with_capacity(size as usize + unfinished.len());
        let fresh = file.by_ref().take(size).read_to_end(&mut buffer)?;
        buffer.extend_from_slice(&unfinished);
        let mut end = buffer.len();
        for line_break in memchr::memrchr_iter(b'\n', &buffer[..fresh]) {
            if visit(&buffer[line_break + 1..end]).is_break() {
                return Ok(());
            }
            end = line_break;
        }
        if end > LONGEST_LINE {
            return Err(Cause::LineTooLong);
        }
        buffer.truncate(end);
        unfinished = buffer;
        step = (step * 2).min(LARGEST_READ);
    }
    let _ = visit(&unfinished);
    Ok(())
}
