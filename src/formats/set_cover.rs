//! The numeric set-cover formats: `orlib`, `rail` and `hgr`. A column is a test and a row a goal,
//! each named by its number from 1.

use std::path::Path;

use super::Notes;
use super::source::{Source, line_at, utf8};
use crate::cover::Sets;
use crate::error::{Error, Result, counted, excerpt, truncated};
use crate::suite::{Amount, Coverage, GoalId};

/// The most rows or columns that a header may announce.
const MAX_DIMENSION: u64 = 20_000_000;

pub fn read_orlib(source: Source, notes: &mut Notes) -> Result<Coverage> {
    let (path, text) = (source.path.clone(), source.into_bytes()?);
    let mut numbers = Numbers { text: &text, position: 0 };
    let (height, width) =
        (numbers.dimension("the number of rows")?, numbers.dimension("the number of columns")?);
    let costs = (0..width).map(|_| numbers.cost()).collect::<Result<_>>()?;
    let mut rows = Sets::default();
    for _ in 0..height {
        rows.push(numbers.list(width, "column")?);
    }
    numbers.finish()?;
    Ok(coverage(&rows.transposed(width), height, costs, &path, notes))
}

pub fn read_rail(source: Source, notes: &mut Notes) -> Result<Coverage> {
    let (path, text) = (source.path.clone(), source.into_bytes()?);
    let mut numbers = Numbers { text: &text, position: 0 };
    let (height, width) =
        (numbers.dimension("the number of rows")?, numbers.dimension("the number of columns")?);
    let (mut costs, mut columns) = (Vec::new(), Sets::default());
    for _ in 0..width {
        costs.push(numbers.cost()?);
        columns.push(numbers.list(height, "row")?);
    }
    numbers.finish()?;
    Ok(coverage(&columns, height, costs, &path, notes))
}

pub fn read_hgr(source: Source, notes: &mut Notes) -> Result<Coverage> {
    let path = source.path.clone();
    let (mut header, mut rows) = (None, Sets::default());
    let bad_header =
        || Error::new("the header is missing").with_remedy("start with `p hs COLUMNS ROWS`");
    source.for_each_line(|line| {
        let mut numbers = Numbers { text: line, position: 0 };
        match (line.first(), header) {
            (None | Some(b'c' | b'#'), _) => {}
            (_, None) if numbers.word() == b"p" && numbers.word() == b"hs" => {
                header = Some((
                    numbers.dimension("the number of columns")?,
                    numbers.dimension("the number of rows")?,
                ));
            }
            (_, None) => return Err(bad_header()),
            (_, Some((_, height))) if rows.len() == height => {
                return Err(Error::new(format!(
                    "the header announces only {}",
                    counted(height, "row")
                ))
                .with_remedy("correct it"));
            }
            (_, Some((width, _))) => {
                let row = std::iter::from_fn(|| {
                    (!numbers.at_end()).then(|| numbers.index(width, "column"))
                });
                rows.push(row.collect::<Result<Vec<u32>>>()?);
            }
        }
        Ok(())
    })?;
    let (width, height) = header.ok_or_else(bad_header)?;
    if rows.len() < height {
        return Err(truncated(format!(
            "the header announces {height} rows, but there are {}",
            rows.len()
        )));
    }
    Ok(coverage(&rows.transposed(width), height, Vec::new(), &path, notes))
}

fn coverage(
    columns: &Sets,
    height: usize,
    costs: Vec<Amount>,
    path: &Path,
    notes: &mut Notes,
) -> Coverage {
    let mut coverage = Coverage::default();
    let mut digits = itoa::Buffer::new();
    let frequencies = columns.frequencies(height);
    let goals: Vec<Option<GoalId>> = (1..)
        .zip(&frequencies)
        .map(|(row, &count): (u32, _)| (count > 0).then(|| coverage.goal(digits.format(row))))
        .collect();
    let mut costs = costs.into_iter();
    for (number, rows) in (1u32..).zip(columns.iter()) {
        let test = coverage.test(digits.format(number));
        let claim = coverage.claim_everywhere(test);
        coverage.claims[claim.index()]
            .goals
            .extend(rows.iter().filter_map(|&row| goals[row as usize]));
        coverage.costs[test.index()] = costs.next();
    }
    if coverage.goals.len() < height {
        let rows = counted(height - coverage.goals.len(), "row");
        notes.push(format!("{}: left out {rows} that no column covers", path.display()));
    }
    coverage
}

/// Numbers separated by white space.
struct Numbers<'a> {
    text: &'a [u8],
    position: usize,
}

impl<'a> Numbers<'a> {
    fn at_end(&self) -> bool {
        self.text[self.position..].trim_ascii_start().is_empty()
    }

    #[inline]
    fn word(&mut self) -> &'a [u8] {
        let rest = self.text[self.position..].trim_ascii_start();
        let length = rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len());
        self.position = self.text.len() - rest.len() + length;
        &rest[..length]
    }

    #[inline]
    fn integer(&mut self, range: std::ops::RangeInclusive<u64>, what: &str) -> Result<u64> {
        let word = self.word();
        let digit = |value: u64, byte: &u8| {
            byte.is_ascii_digit().then(|| value * 10 + u64::from(byte - b'0'))
        };
        let value =
            (1..=18).contains(&word.len()).then(|| word.iter().try_fold(0, digit)).flatten();
        value.filter(|value| range.contains(value)).ok_or_else(|| {
            self.unexpected(word, &format!("{what}, from {} to {}", range.start(), range.end()))
        })
    }

    fn dimension(&mut self, what: &str) -> Result<usize> {
        Ok(self.integer(0..=MAX_DIMENSION, what)? as usize)
    }

    #[inline]
    fn index(&mut self, size: usize, noun: &str) -> Result<u32> {
        Ok(self.integer(1..=size as u64, if noun == "row" { "a row" } else { "a column" })? as u32
            - 1)
    }

    /// A count, and then that many indices.
    fn list(&mut self, size: usize, noun: &str) -> Result<Vec<u32>> {
        let count = self.dimension("a count")?;
        let mut indices = Vec::with_capacity(count.min(size));
        for _ in 0..count {
            indices.push(self.index(size, noun)?);
        }
        Ok(indices)
    }

    fn cost(&mut self) -> Result<Amount> {
        let word = self.word();
        utf8(word).and_then(str::parse).map_err(|_| self.unexpected(word, "a cost"))
    }

    fn finish(mut self) -> Result<()> {
        match self.word() {
            [] => Ok(()),
            word => Err(self.unexpected(word, "the end of the file")),
        }
    }

    #[cold]
    fn unexpected(&self, word: &[u8], wanted: &str) -> Error {
        let error = if word.is_empty() {
            truncated(format!("expected {wanted}, found the end"))
        } else {
            Error::new(format!("expected {wanted}, found `{}`", excerpt(word)))
                .with_remedy("check the header and --format")
        };
        error.on_line(line_at(self.text.trim_ascii_end(), self.position))
    }
}
