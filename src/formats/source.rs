//! An open input: decompressed, decoded, within limits, and with its start open to inspection.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::error::{Error, Result, excerpt};

const HEAD_BYTES: usize = 64 << 10;

/// The longest line of a format that is read by lines.
const MAX_LINE_BYTES: usize = 64 << 20;

/// The largest file of a format that is read whole.
const MAX_WHOLE_BYTES: u64 = 4 << 30;

/// Coverage compresses up to 100 times, and a bomb about 1,000 times.
const MAX_EXPANSION: u64 = 500;
const EXPANSION_ALLOWANCE: u64 = 128 << 20;

pub struct Source {
    pub path: PathBuf,
    /// The first 64 KiB, or all of it.
    pub head: Vec<u8>,
    /// Whether the path names a regular file that holds just these bytes.
    pub is_plain_file: bool,
    line_end: u8,
    rest: Box<dyn Read>,
}

impl Source {
    /// Opens `path`, or standard input for `-`, and names it in any error of `parse`.
    pub fn read<T>(path: &Path, parse: impl FnOnce(Self) -> Result<T>) -> Result<T> {
        Self::open(path).and_then(parse).map_err(|error| error.in_file(path))
    }

    fn open(path: &Path) -> Result<Self> {
        let raw: Box<dyn Read> = if path == Path::new("-") {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path)?)
        };
        let mut raw = BufReader::with_capacity(32 << 10, raw);
        let compressed = raw.fill_buf()?.starts_with(&[0x1f, 0x8b]);
        let bytes: Box<dyn Read> = if compressed {
            Box::new(Inflating { decoder: MultiGzDecoder::new(raw.take(u64::MAX)), produced: 0 })
        } else {
            Box::new(raw)
        };
        let mut rest =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let mut head = Vec::with_capacity(HEAD_BYTES);
        rest.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
        let ends_in_returns = head.contains(&b'\r') && !head.contains(&b'\n');
        Ok(Self {
            path: path.to_owned(),
            line_end: if ends_in_returns { b'\r' } else { b'\n' },
            head,
            is_plain_file: !compressed && path.is_file(),
            rest: Box::new(rest),
        })
    }

    /// Whether [`Self::head`] is all there is.
    pub fn is_whole_in_head(&self) -> bool {
        self.head.len() < HEAD_BYTES
    }

    /// The byte that ends lines: `\r` only in a file that has no `\n`.
    pub fn line_end(&self) -> u8 {
        self.line_end
    }

    pub fn into_reader(self) -> impl Read {
        Cursor::new(self.head).chain(self.rest)
    }

    /// The bytes from `offset` of the head on, with a last line end, refusing overlong lines.
    pub fn into_lines_reader(mut self, offset: usize) -> impl Read {
        let line_end = self.line_end();
        self.head.drain(..offset);
        ShortLines {
            inner: self.into_reader().chain(Cursor::new([line_end])),
            line_end,
            unfinished: 0,
        }
    }

    pub fn into_bytes(self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.into_reader().take(MAX_WHOLE_BYTES).read_to_end(&mut bytes)? as u64
            == MAX_WHOLE_BYTES
        {
            return Err(Error::new("the file is larger than 4 GiB")
                .with_remedy("split it, or decompress it first"));
        }
        Ok(bytes)
    }

    pub fn into_text(self) -> Result<String> {
        String::from_utf8(self.into_bytes()?).map_err(|error| {
            let (bytes, valid) = (error.as_bytes(), error.utf8_error().valid_up_to());
            not_utf8(&bytes[valid.saturating_sub(20)..=valid]).on_line(line_at(bytes, valid))
        })
    }

    /// The same without a last line that has no end.
    pub fn whole_lines(self) -> Result<Self> {
        let path = self.path.clone();
        let mut head = self.into_bytes()?;
        head.truncate(memchr::memrchr(b'\n', &head).map_or(0, |end| end + 1));
        let rest = head.split_off(head.len().min(HEAD_BYTES));
        Ok(Self {
            path,
            head,
            is_plain_file: false,
            line_end: b'\n',
            rest: Box::new(Cursor::new(rest)),
        })
    }

    /// Calls `visit` with each line, without its end, and names the line in any error.
    #[inline]
    pub fn for_each_line(self, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let line_end = self.line_end();
        let mut buffer = Vec::new();
        let mut reader = self.into_lines_reader(0);
        let mut number = 0;
        loop {
            let carried = buffer.len();
            if reader.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut buffer)? == 0 {
                return Ok(());
            }
            let mut start = 0;
            for end in memchr::memchr_iter(line_end, &buffer[carried..]) {
                number += 1;
                visit(buffer[start..carried + end].trim_ascii())
                    .map_err(|error| error.on_line(number))?;
                start = carried + end + 1;
            }
            buffer.drain(..start);
        }
    }
}

/// The line, from 1, that holds the byte at `offset`.
pub fn line_at(text: &[u8], offset: usize) -> u64 {
    1 + memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count() as u64
}

pub fn utf8(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|_| not_utf8(bytes))
}

fn not_utf8(bytes: &[u8]) -> Error {
    Error::new(format!("`{}` is not UTF-8", excerpt(bytes))).with_remedy("save the file as UTF-8")
}

struct Inflating<R> {
    decoder: MultiGzDecoder<io::Take<R>>,
    produced: u64,
}

impl<R: BufRead> Read for Inflating<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.decoder.read(buffer)?;
        self.produced += length as u64;
        let consumed = u64::MAX - self.decoder.get_ref().limit();
        if self.produced > EXPANSION_ALLOWANCE.max(MAX_EXPANSION * consumed) {
            let error = Error::new(format!("the file expands more than {MAX_EXPANSION} times"));
            return Err(io::Error::other(
                error.with_remedy("if it is genuine, decompress it first"),
            ));
        }
        Ok(length)
    }
}

struct ShortLines<R> {
    inner: R,
    line_end: u8,
    unfinished: usize,
}

impl<R: Read> Read for ShortLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        let last_end = memchr::memrchr(self.line_end, &buffer[..length]);
        self.unfinished = last_end.map_or(self.unfinished + length, |end| length - end);
        if self.unfinished > MAX_LINE_BYTES {
            let error = Error::new("a line is longer than 64 MiB")
                .with_remedy("spread its content over several lines");
            return Err(io::Error::other(error));
        }
        Ok(length)
    }
}
