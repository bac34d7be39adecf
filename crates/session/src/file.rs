//! Opening a log, which may be compressed.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Cursor, Read, Seek},
    path::{Path, PathBuf},
};

use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

use crate::{ErrorKind, error::LARGEST_UNPACKED};

pub trait Seekable: Read + Seek {}

impl<T: Read + Seek> Seekable for T {}

pub fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "zst")
}

/// The name of a file of JSON lines without its ending, or `None` for any other file.
pub fn stem(name: &str) -> Option<&str> {
    name.strip_suffix(".zst").unwrap_or(name).strip_suffix(".jsonl")
}

/// Where the log is now: it may have been compressed, or unpacked again, since its path was noted.
pub fn current_path(path: &Path) -> PathBuf {
    let other = if is_compressed(path) { path.with_extension("") } else { path.with_added_extension("zst") };
    if !path.exists() && other.exists() { other } else { path.to_owned() }
}

/// Opening a pipe would wait for a writer, and a device never ends.
fn regular(path: &Path) -> Result<File, ErrorKind> {
    if fs::metadata(path)?.is_file() { Ok(File::open(path)?) } else { Err(ErrorKind::NotAFile) }
}

/// The log's text, from its start.
pub fn open(path: &Path) -> Result<Box<dyn Read>, ErrorKind> {
    let file = regular(path)?;
    Ok(if is_compressed(path) {
        Box::new(Unpacker { file: BufReader::new(file), frame: None })
    } else {
        Box::new(file)
    })
}

/// The log's text, for reading in any order. A compressed log is unpacked into memory.
pub fn open_seekable(path: &Path) -> Result<Box<dyn Seekable>, ErrorKind> {
    if !is_compressed(path) {
        return Ok(Box::new(regular(path)?));
    }
    let mut text = Vec::new();
    match open(path)?.take(LARGEST_UNPACKED as u64 + 1).read_to_end(&mut text)? {
        ..=LARGEST_UNPACKED => Ok(Box::new(Cursor::new(text))),
        _ => Err(ErrorKind::UnpacksTooLarge),
    }
}

/// Reads one Zstandard frame after another.
struct Unpacker {
    file: BufReader<File>,
    frame: Option<FrameDecoder>,
}

impl Read for Unpacker {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let frame = match &mut self.frame {
                Some(frame) => frame,
                None if self.file.fill_buf()?.is_empty() => return Ok(0),
                None => self
                    .frame
                    .insert(StreamingDecoder::new(&mut self.file).map_err(io::Error::other)?.into_frame_decoder()),
            };
            while frame.can_collect() == 0 && !frame.is_finished() {
                let one_block = ruzstd::decoding::BlockDecodingStrategy::UptoBlocks(1);
                frame.decode_blocks(&mut self.file, one_block).map_err(io::Error::other)?;
            }
            match frame.read(buffer)? {
                0 if !buffer.is_empty() => self.frame = None,
                filled => return Ok(filled),
            }
        }
    }
}
