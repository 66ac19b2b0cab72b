//! Tables as people save them: any usual separator, a title above the header, empty rows, and
//! headers in any letter case.

use std::borrow::Cow;
use std::io::{Read, Write};
use std::path::PathBuf;

use bstr::ByteSlice;
use csv::{ByteRecord, ReaderBuilder, Terminator};

use super::source::{Source, utf8};
use crate::error::{Error, Place, Result, excerpt, nearest};

const SEPARATORS: [u8; 4] = *b",;\t|";

/// How far down the header may be.
const MAX_TITLE_LINES: usize = 50;

/// The column that a header cell stands for, if it is one of ours.
fn known_column(cell: &str) -> Option<&'static str> {
    let letters: String =
        cell.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    Some(match letters.as_str() {
        "test" | "tests" | "testname" | "testid" | "testcase" => "test",
        "covers" | "goals" => "covers",
        "goal" => "goal",
        "product" | "products" => "product",
        "condition" | "conditions" => "condition",
        "cost" | "costs" => "cost",
        "seconds" => "seconds",
        "milliseconds" => "milliseconds",
        "path" => "path",
        "kind" => "kind",
        "name" => "name",
        "input" | "inputs" => "input",
        "dataset" => "dataset",
        _ => return None,
    })
}

fn reader_builder(separator: u8, line_end: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .terminator(Terminator::Any(line_end));
    builder
}

/// Where a table's header is.
pub struct Header {
    offset: usize,
    lines_above: u64,
    separator: u8,
    /// The number of cells that are not empty.
    pub width: usize,
}

impl Header {
    /// The line that is most like a header with the column `key`. A title can hold that word too,
    /// so a line with more of our columns wins, and then a wider one.
    pub fn find(source: &Source, key: &str) -> Option<Self> {
        let line_end = source.line_end();
        let mut best: Option<((bool, usize), Self)> = None;
        let mut offset = 0;
        for (lines_above, line) in
            (0..).zip(source.head.split_inclusive(|&byte| byte == line_end).take(MAX_TITLE_LINES))
        {
            let separators = SEPARATORS
                .into_iter()
                .filter(|separator| *separator == b',' || line.contains(separator));
            for separator in separators.filter(|_| line.to_ascii_lowercase().contains_str(key)) {
                let mut record = ByteRecord::new();
                reader_builder(separator, line_end)
                    .from_reader(line)
                    .read_byte_record(&mut record)
                    .ok()?;
                let cells: Vec<_> = record
                    .iter()
                    .map(|cell| clean(cell).to_str_lossy())
                    .filter(|cell| !cell.is_empty())
                    .collect();
                let known: Vec<_> = cells.iter().filter_map(|cell| known_column(cell)).collect();
                let rank = (known.iter().any(|&column| column != key), cells.len());
                if known.contains(&key) && best.as_ref().is_none_or(|(best, _)| rank > *best) {
                    best =
                        Some((rank, Self { offset, lines_above, separator, width: cells.len() }));
                }
            }
            // Below a wide header, a row whose first cell is `test` is data.
            if best.as_ref().is_some_and(|&((sure, width), _)| sure || width > 2) {
                break;
            }
            offset += line.len();
        }
        best.map(|(_, header)| header)
    }
}

/// A cursor over a table's rows.
pub struct Table {
    pub path: PathBuf,
    pub separator: u8,
    /// The header's cells as they were written.
    pub names: Vec<String>,
    /// The position of the column that the header was found by.
    pub key: usize,
    reader: csv::Reader<Box<dyn Read>>,
    record: ByteRecord,
    line_end: u8,
    lines_above: u64,
}

impl Table {
    /// Calls `parse` with the table whose header has the column `key`, and names the row that it
    /// was at in any error that has no line.
    pub fn read<T>(
        source: Source,
        key: &str,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let header = Header::find(&source, key).ok_or_else(|| {
            Error::new(format!("there is no header with a `{key}` column"))
                .with_remedy(format!("start the table with a header, such as `{key},...`"))
                .on_line(1)
        })?;
        let (path, line_end) = (source.path.clone(), source.line_end());
        let bytes: Box<dyn Read> = Box::new(source.into_lines_reader(header.offset));
        let reader =
            reader_builder(header.separator, line_end).buffer_capacity(64 << 10).from_reader(bytes);
        let Header { separator, lines_above, .. } = header;
        let mut table = Self {
            path,
            separator,
            names: Vec::new(),
            key: 0,
            reader,
            record: ByteRecord::new(),
            line_end,
            lines_above,
        };
        let result = table.read_header(key).and_then(|()| parse(&mut table));
        result.map_err(|error| error.or_on_line(table.line()))
    }

    fn read_header(&mut self, key: &str) -> Result<()> {
        self.read_record()?;
        self.names = (0..self.record.len())
            .map(|column| self.text(column).map(str::to_owned))
            .collect::<Result<_>>()?;
        while self.names.pop_if(|name| name.is_empty()).is_some() {}
        self.key = self.names.iter().position(|name| known_column(name) == Some(key)).unwrap_or(0);
        Ok(())
    }

    /// The position of one of our columns.
    pub fn column(&self, name: &str) -> Result<Option<usize>> {
        let mut found =
            (0..self.names.len()).filter(|&column| known_column(&self.names[column]) == Some(name));
        match (found.next(), found.next()) {
            (column, None) => Ok(column),
            _ => Err(Error::new(format!("there are two `{name}` columns"))
                .with_remedy("remove or rename one")),
        }
    }

    /// The named columns other than the key and `taken`.
    pub fn other_columns(&self, taken: &[Option<usize>]) -> Vec<usize> {
        let is_other = |&column: &usize| {
            column != self.key && !taken.contains(&Some(column)) && !self.names[column].is_empty()
        };
        (0..self.names.len()).filter(is_other).collect()
    }

    /// Refuses a column that looks like a misspelling of one that is `expected` and absent.
    pub fn refuse_misspelling(&self, column: usize, expected: &[&str]) -> Result<()> {
        let name = &self.names[column];
        let is_absent = |expected: &&str| self.column(expected).is_ok_and(|found| found.is_none());
        match nearest(name, expected.iter().copied().filter(is_absent)) {
            Some(meant)
                if strsim::osa_distance(&name.to_lowercase(), meant) <= 1 + meant.len() / 6 =>
            {
                Err(Error::new(format!("unknown column `{}`", excerpt(name)))
                    .with_remedy(format!("did you mean `{meant}`?")))
            }
            _ => Ok(()),
        }
    }

    /// Moves to the next row that holds data. False at the end.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        while self.read_record()? {
            let key = self.cell(self.key);
            let is_usual = self.record.len() == self.names.len()
                && !key.is_empty()
                && key != self.names[self.key].as_bytes();
            if is_usual || self.holds_data()? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline]
    fn read_record(&mut self) -> Result<bool> {
        let found = self.reader.read_byte_record(&mut self.record).map_err(|error| match error
            .into_kind()
        {
            csv::ErrorKind::Io(error) => error.into(),
            other => Error::new(format!("{other:?}")),
        })?;
        let start = self.record.position().map_or(1, csv::Position::line);
        if found
            && (self.line_end == b'\r'
                || self.reader.position().line() > start + 1
                || self.ends_open())
            && self.swallows_rows()
        {
            let breaks =
                self.record.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
            let line = (self.line() + u64::from(self.ends_open())).saturating_sub(breaks);
            return Err(Error::new("a quote is not closed")
                .with_remedy("add the closing \"")
                .on_line(line));
        }
        Ok(found)
    }

    /// The input always ends with a line end, which only an open quote takes into a cell.
    #[inline]
    fn ends_open(&self) -> bool {
        self.record.as_slice().last() == Some(&self.line_end)
    }

    /// Whether a cell holds what looks like further rows.
    #[cold]
    fn swallows_rows(&self) -> bool {
        let is_row = |line: &[u8]| {
            line.split(|&byte| byte == self.separator).count() >= self.names.len().max(2)
        };
        self.ends_open()
            || self
                .record
                .iter()
                .any(|cell| cell.split(|&byte| byte == self.line_end).skip(1).any(is_row))
    }

    #[cold]
    fn holds_data(&self) -> Result<bool> {
        let width = self.names.len();
        let filled = (0..self.record.len())
            .rfind(|&column| !self.cell(column).is_empty())
            .map_or(0, |last| last + 1);
        let is_comment = self.record.len() < width && self.cell(0).starts_with(b"#");
        let repeats_header = width > 1
            && (0..width).all(|column| self.cell(column) == self.names[column].as_bytes());
        if filled == 0 || is_comment || repeats_header {
            Ok(false)
        } else if filled > width || self.record.len() < width {
            let remedy = if filled > width {
                "put a cell that holds the separator in double quotes"
            } else {
                "add the missing cells, which may be empty"
            };
            Err(Error::new(format!(
                "the header has {width} columns, but this row has {}",
                self.record.len()
            ))
            .with_remedy(remedy))
        } else if self.cell(self.key).is_empty() {
            Err(Error::new(format!("this row has no `{}`", self.names[self.key]))
                .with_remedy("fill it in on every row"))
        } else {
            Ok(true)
        }
    }

    /// A cell of this row, without the blanks around it.
    #[inline]
    pub fn cell(&self, column: usize) -> &[u8] {
        clean(self.record.get(column).unwrap_or_default())
    }

    /// A cell of a column that may be absent.
    #[inline]
    pub fn optional(&self, column: Option<usize>) -> &[u8] {
        column.map_or(&[], |column| self.cell(column))
    }

    pub fn text(&self, column: usize) -> Result<&str> {
        utf8(self.cell(column))
    }

    /// A cell that says yes or no.
    #[inline]
    pub fn flag(&self, column: usize) -> Result<bool> {
        match self.cell(column) {
            b"1" => Ok(true),
            b"0" | b"" => Ok(false),
            other => spelled_flag(other).ok_or_else(|| {
                Error::new(format!(
                    "`{}` in the column `{}` is not 1 or 0",
                    excerpt(other),
                    excerpt(&self.names[column])
                ))
                .with_remedy("write 1 or 0, or remove the column")
            }),
        }
    }

    /// The line on which this row ends.
    pub fn line(&self) -> u64 {
        let position = self.reader.position();
        self.lines_above + (position.line() - 1).max(position.record())
    }

    pub fn place(&self) -> Place {
        Place::new(&self.path, self.line())
    }
}

#[cold]
fn spelled_flag(cell: &[u8]) -> Option<bool> {
    let text = cell.to_str().ok()?.to_lowercase().replace(',', ".");
    match (text.as_str(), text.parse::<f64>()) {
        ("true" | "yes" | "y" | "x" | "✓" | "✔", _) | (_, Ok(1.0)) => Some(true),
        ("false" | "no" | "n" | "-", _) | (_, Ok(0.0)) => Some(false),
        _ => None,
    }
}

/// Whether a spreadsheet would take the cell for a formula, once any apostrophes are gone.
fn looks_like_formula(cell: &[u8]) -> bool {
    matches!(cell.iter().find(|&&byte| byte != b'\''), Some(b'=' | b'+' | b'-' | b'@'))
}

#[inline]
fn clean(cell: &[u8]) -> &[u8] {
    match cell {
        [first, .., last] | [first @ last]
            if first.is_ascii_alphanumeric() && last.is_ascii_graphic() =>
        {
            cell
        }
        _ => match cell.trim() {
            // After a blank, the CSV reader takes a quote for text.
            [b'"', inner @ .., b'"'] if cell[0] == b' ' && !inner.contains(&b'"') => inner.trim(),
            [b'\'', guarded @ ..] if looks_like_formula(guarded) => guarded,
            trimmed => trimmed,
        },
    }
}

/// Writes tables that [`Table`] reads back unchanged, and whose cells stay text in a spreadsheet.
pub struct TableWriter<W: Write>(csv::Writer<W>);

impl<W: Write> TableWriter<W> {
    pub fn new(out: W) -> Self {
        Self(csv::Writer::from_writer(out))
    }

    pub fn row<'a>(&mut self, cells: impl IntoIterator<Item = &'a str>) -> std::io::Result<()> {
        let guard = |cell: &'a str| -> Cow<'a, [u8]> {
            if looks_like_formula(cell.as_bytes()) {
                format!("'{cell}").into_bytes().into()
            } else {
                cell.as_bytes().into()
            }
        };
        self.0.write_record(cells.into_iter().map(guard)).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => std::io::Error::other(format!("{other:?}")),
        })
    }

    pub fn finish(mut self) -> std::io::Result<()> {
        self.0.flush()
    }
}
