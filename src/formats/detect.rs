//! Tells a file's kind from its first bytes, and hands it to its reader.

use bstr::ByteSlice;

use super::recorder::{Criterion, Recorder};
use super::source::Source;
use super::table::Header;
use super::{
    Notes, cobertura, coverage_db, coverage_json, coverage_table, gcov, go_profile, jacoco, lcov,
    lists, recording, set_cover,
};
use crate::error::{Error, Result, truncated};
use crate::suite::Coverage;

/// A kind of coverage file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Format {
    /// A table: per test, per pair, or a matrix
    #[value(alias = "tsv", alias = "table")]
    Csv,
    /// An LCOV tracefile
    Lcov,
    /// coverage.py's data file
    Sqlite,
    /// coverage.py's JSON report
    Json,
    /// Cobertura XML, of one test
    Cobertura,
    /// JaCoCo XML, of one test
    Jacoco,
    /// A Go cover profile, of one test
    Go,
    /// gcov's JSON, of one test
    Gcov,
    /// What `suitecut record` stores
    Recording,
    /// OR-Library: the costs, then each row's columns
    Orlib,
    /// OR-Library's rail files: each column's cost and rows
    Rail,
    /// PACE hitting set: `p hs`, then each row's columns
    Hgr,
    /// A line per test: an optional `name:`, then its goals
    Lists,
}

impl Format {
    /// The kind that the content shows, if it shows one.
    pub(super) fn of(source: &Source) -> Option<Self> {
        let head = source.head.trim_ascii_start();
        let is_comment =
            |line: &[u8]| matches!(line, [] | [b'#', ..] | [b'c'] | [b'c', b' ' | b'\t', ..]);
        let first_line = head
            .split(|&byte| byte == source.line_end())
            .map(<[u8]>::trim_ascii)
            .find(|line| !is_comment(line));
        let first_line = first_line.unwrap_or_default();
        let has_any = |marks: &[&str]| marks.iter().any(|mark| head.contains_str(mark));
        Some(match head {
            _ if head.starts_with(b"SQLite format 3\0") => Self::Sqlite,
            _ if head.starts_with(recording::MARK) => Self::Recording,
            [b'{', ..]
                if has_any(&["\"gcc_version\"", "\"unexecuted_block\"", "\"blocks_executed\""]) =>
            {
                Self::Gcov
            }
            [b'{', ..] => Self::Json,
            [b'<', ..] if has_any(&["<coverage"]) && has_any(&["<packages", "line-rate="]) => {
                Self::Cobertura
            }
            [b'<', ..]
                if has_any(&["<report"])
                    && has_any(&["JACOCO", "<sessioninfo", "<package", "<group"]) =>
            {
                Self::Jacoco
            }
            _ if matches!(first_line, b"mode: set" | b"mode: count" | b"mode: atomic") => Self::Go,
            _ if first_line.starts_with(b"SF:")
                || (first_line.starts_with(b"TN:") && head.contains_str("SF:")) =>
            {
                Self::Lcov
            }
            _ if first_line.fields().take(2).eq([&b"p"[..], b"hs"]) => Self::Hgr,
            _ if Header::find(source, "test").is_some_and(|header| header.width > 1) => Self::Csv,
            _ => return None,
        })
    }

    /// Whether a coverage tool writes it, so that its goals are places in source code.
    pub(super) fn is_measured(self) -> bool {
        self.names_tests() || matches!(self, Self::Cobertura | Self::Jacoco | Self::Go | Self::Gcov)
    }

    /// The kind of a file among others, if a coverage tool wrote it.
    pub(super) fn of_measurement(source: &Source) -> Option<Self> {
        Self::of(source).filter(|&own| {
            own.is_measured() && (own != Self::Json || source.head.contains_str("\"files\""))
        })
    }

    /// Whether it is measured, and can tell several tests apart.
    pub(super) fn names_tests(self) -> bool {
        matches!(self, Self::Lcov | Self::Sqlite | Self::Json)
    }

    /// Reads a format that [`Self::is_measured`].
    pub(super) fn record(self, source: Source, recorder: &mut Recorder) -> Result<()> {
        match self {
            Self::Sqlite => coverage_db::read(source, recorder),
            Self::Json => coverage_json::read(source, recorder),
            Self::Cobertura => cobertura::read(source, recorder),
            Self::Jacoco => jacoco::read(source, recorder),
            Self::Go => go_profile::read(source, recorder),
            Self::Gcov => gcov::read(source, recorder),
            _ => lcov::read(source, recorder),
        }
    }
}

/// Reads one file of any kind. `ambiguous` is its format if the content does not tell.
pub(super) fn read_file(
    source: Source,
    ambiguous: Option<Format>,
    criteria: &[Criterion],
    notes: &mut Notes,
) -> Result<Coverage> {
    if source.head.trim_ascii().is_empty() && source.is_whole_in_head() {
        return Err(truncated("the file is empty"));
    }
    let format = Format::of(&source).or(ambiguous).ok_or_else(|| unknown_kind(&source))?;
    if criteria.iter().any(|&own| own != Criterion::Line)
        && !format.is_measured()
        && format != Format::Recording
    {
        notes.push(format!(
            "{}: --goal does not apply, so all its goals count",
            source.path.display()
        ));
    }
    match format {
        Format::Csv => coverage_table::read(source, notes),
        Format::Orlib => set_cover::read_orlib(source, notes),
        Format::Rail => set_cover::read_rail(source, notes),
        Format::Hgr => set_cover::read_hgr(source, notes),
        Format::Recording => recording::read(source, criteria),
        Format::Lists => lists::read(source),
        measured => {
            let (path, mut recorder) = (source.path.clone(), Recorder::new(criteria));
            measured.record(source, &mut recorder)?;
            recorder.finish(measured, &path, notes)
        }
    }
}

fn unknown_kind(source: &Source) -> Error {
    let (message, remedy) = match source.head.trim_ascii_start() {
        [b'<', ..] => (
            "this XML file holds no per-test coverage",
            "pass JUnit XML with --costs; Cobertura and JaCoCo are the XML coverage that is read",
        ),
        [b'P', b'K', 3, 4, ..] => {
            ("this is a spreadsheet or a zip archive", "save it as CSV, or unpack it")
        }
        head if head.contains(&0) => {
            ("this is not a text file or coverage.py's data file", "save text as UTF-8")
        }
        _ if Header::find(source, "product").is_some() => {
            ("this table has no `test` column", "pass a product table with --products")
        }
        _ => (
            "cannot tell what kind of file this is",
            "start a table with a header such as `test,covers`, or pass --format orlib, rail or lists",
        ),
    };
    Error::new(message).with_remedy(remedy).on_line(1)
}
