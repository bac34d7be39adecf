//! The lines of a file, from either end, in memory that follows the longest line and not the file.

use std::{
    io::{Read, Seek, SeekFrom},
    ops::{ControlFlow, Range},
};

use crate::{ErrorKind, LONGEST_LINE};

/// Most looks at either end are done within one read of this size.
const FIRST_READ: usize = 8 << 10;
/// Still fits the processor's cache.
const LARGEST_READ: usize = 128 << 10;

pub fn forward(mut file: impl Read, mut visit: impl FnMut(&[u8]) -> ControlFlow<()>) -> Result<(), ErrorKind> {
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
            return Err(ErrorKind::LineTooLong);
        } else if unfinished == buffer.len() || (filled == buffer.len() && filled < LARGEST_READ) {
            buffer.resize((buffer.len() * 2).min(LONGEST_LINE + 1), 0);
        }
    }
}

/// Visits the lines whose first byte is in `range`, each with that byte's position.
pub fn starting_in(
    mut file: impl Read + Seek,
    range: Range<u64>,
    mut visit: impl FnMut(&[u8], u64),
) -> Result<(), ErrorKind> {
    // Starting a byte early, the first line is always the end of one that belongs to the range before.
    let mut position = file.seek(SeekFrom::Start(range.start.saturating_sub(1)))?;
    forward(file, |line| {
        if range.contains(&position) {
            visit(line, position);
        }
        position += line.len() as u64 + 1;
        super::stop_if(position >= range.end)
    })
}

/// Visits the lines before byte `end`, last first.
pub fn backward(
    mut file: impl Read + Seek,
    end: u64,
    mut visit: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> Result<(), ErrorKind> {
    let mut unread = end.min(file.seek(SeekFrom::End(0))?);
    // One buffer serves all reads, since fresh memory costs more than the reading. It starts with `unfinished` bytes.
    let (mut buffer, mut unfinished) = (Vec::new(), 0);
    let mut step = FIRST_READ;
    while unread > 0 {
        let size = (step.max(unfinished.min(LONGEST_LINE / 4)) as u64).min(unread) as usize;
        unread = file.seek(SeekFrom::Start(unread - size as u64))?;
        let mut end = size + unfinished;
        buffer.resize(end.max(buffer.len()), 0);
        buffer.copy_within(..unfinished, size);
        file.read_exact(&mut buffer[..size])?;
        for line_break in memchr::memrchr_iter(b'\n', &buffer[..size]) {
            if end - line_break - 1 > LONGEST_LINE {
                return Err(ErrorKind::LineTooLong);
            } else if visit(&buffer[line_break + 1..end]).is_break() {
                return Ok(());
            }
            end = line_break;
        }
        if end > LONGEST_LINE {
            return Err(ErrorKind::LineTooLong);
        }
        unfinished = end;
        step = (step * 2).min(LARGEST_READ / 4);
    }
    let _ = visit(&buffer[..unfinished]);
    Ok(())
}
