//! coverage.py's data file: an SQLite database of schema 7.

use foldhash::HashMap;
use rusqlite::{Connection, MAIN_DB, OpenFlags};

use super::recorder::{Criterion, Recorder};
use super::source::Source;
use crate::bits::ones;
use crate::error::{Error, Result, truncated};
use crate::suite::ClaimId;

const SCHEMA: i64 = 7;

pub fn read(source: Source, recorder: &mut Recorder) -> Result<()> {
    use Criterion::{Branch, Line};

    let database = open(source)?;
    let schema: i64 =
        database.query_row("select version from coverage_schema", [], |row| row.get(0))?;
    if schema != SCHEMA {
        return Err(Error::new(format!(
            "this file has coverage.py's schema {schema}, and only {SCHEMA} is read"
        ))
        .with_remedy("pass the report of `coverage json --show-contexts` instead"));
    }
    let has_arcs: bool =
        database.query_row("select exists (select 1 from arc)", [], |row| row.get(0))?;
    let remedy = "coverage.py records lines, and with --cov-branch arcs; change --goal";
    let criteria = if has_arcs {
        recorder.criteria(Branch, &[Line, Branch], remedy)?
    } else {
        recorder.criteria(Line, &[Line], remedy)?
    };
    let tables = Tables {
        sources: names(&database, "select id, path from file order by id", |path| {
            Some(recorder.source(path))
        })?,
        claims: names(&database, "select id, context from context order by id", |context| {
            recorder.context(context)
        })?,
    };
    if has_arcs {
        let (lines, arcs) = (criteria.contains(&Line), criteria.contains(&Branch));
        tables.scan(
            &database,
            "select file_id, context_id, fromno, tono from arc",
            |source, claim, row| {
                let (from, to): (i64, i64) = (row.get(2)?, row.get(3)?);
                if let Some(claim) = claim.filter(|_| arcs) {
                    let goal = recorder.arc(source, from, to);
                    recorder.coverage.extend(claim, &[goal]);
                }
                // An end that is not positive is an entry to or exit from a code object, not a line.
                for line in [from, to].into_iter().filter(|&line| lines && line > 0) {
                    recorder.ran(claim, source, line as u64);
                }
                Ok(())
            },
        )
    } else {
        tables.scan(
            &database,
            "select file_id, context_id, numbits from line_bits",
            |source, claim, row| {
                for (index, bytes) in row.get_ref(2)?.as_blob()?.chunks(8).enumerate() {
                    let word =
                        bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
                    ones(index, word).for_each(|line| recorder.ran(claim, source, line as u64));
                }
                Ok(())
            },
        )
    }
}

fn open(source: Source) -> Result<Connection> {
    // SQLite notices a missing page, but fills a partial one with zeros.
    let page = source
        .head
        .get(16..18)
        .map_or(1, |size| u64::from(size[0]) << 8 | u64::from(size[1]) << 16)
        .max(512);
    let check = |length: u64| {
        if length.is_multiple_of(page) {
            Ok(())
        } else {
            Err(truncated("the database ends inside a page"))
        }
    };
    if source.is_plain_file {
        check(source.path.metadata()?.len())?;
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        return Ok(Connection::open_with_flags(std::path::absolute(&source.path)?, flags)?);
    }
    let bytes = source.into_bytes()?;
    check(bytes.len() as u64)?;
    let mut database = Connection::open_in_memory()?;
    database.deserialize_read_exact(MAIN_DB, bytes.as_slice(), bytes.len(), true)?;
    Ok(database)
}

/// What `resolve` makes of each name that `query` gives, by the id beside it.
fn names<T>(
    database: &Connection,
    query: &str,
    mut resolve: impl FnMut(&str) -> Option<T>,
) -> Result<HashMap<i64, T>> {
    let mut statement = database.prepare(query)?;
    let rows = statement
        .query_map([], |row| Ok(Some(row.get(0)?).zip(resolve(row.get_ref(1)?.as_str()?))))?;
    Ok(rows.filter_map(Result::transpose).collect::<rusqlite::Result<_>>()?)
}

struct Tables {
    sources: HashMap<i64, u32>,
    claims: HashMap<i64, ClaimId>,
}

impl Tables {
    /// Visits the rows of `query`, each with its test if it has one. They start with a file and a context.
    fn scan(
        &self,
        database: &Connection,
        query: &str,
        mut visit: impl FnMut(u32, Option<ClaimId>, &rusqlite::Row) -> rusqlite::Result<()>,
    ) -> Result<()> {
        let mut statement = database.prepare(query)?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            if let Some(&source) = self.sources.get(&row.get(0)?) {
                visit(source, self.claims.get(&row.get(1)?).copied(), row)?;
            }
        }
        Ok(())
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::new(format!("this is not a whole coverage.py data file: {error}"))
            .with_remedy("pass the `.coverage` file of a finished run")
    }
}
