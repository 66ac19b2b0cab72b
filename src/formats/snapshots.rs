//! A program's states: as a table, as a command prints one, and as a saved exploration.

use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::json::parse;
use super::source::Source;
use super::table::Table;
use crate::error::{Error, Result, excerpt};
use crate::select::{Exploration, Snapshot, Snapshots};

const VERSION: u32 = 1;

/// Reads a table with a `test` column and one for each variable. The row `initial` is the state before any test.
pub fn read_snapshots(path: &Path) -> Result<Snapshots> {
    let rows = |table: &mut Table| {
        let (columns, mut after) = (table.other_columns(&[]), Vec::new());
        while table.advance()? {
            let value =
                |&column: &usize| Ok((table.names[column].clone(), table.text(column)?.to_owned()));
            after.push((
                table.text(table.key)?.to_owned(),
                columns.iter().map(value).collect::<Result<Snapshot>>()?,
            ));
        }
        let initial = after
            .iter()
            .position(|(test, _)| test.eq_ignore_ascii_case("initial"))
            .ok_or_else(|| {
                Error::new("there is no row for the state before any test")
                    .with_remedy("add one whose test is `initial`")
            })?;
        Ok(Snapshots { initial: after.remove(initial).1, after })
    };
    Source::read(path, |source| Table::read(source, "test", rows))
}

/// The values of `variables` among `pairs` such as `name=value`, where the last counts. Other text is passed over.
pub fn parse_snapshot<'a>(pairs: impl Iterator<Item = &'a str>, variables: &Snapshot) -> Snapshot {
    let pairs = pairs
        .filter_map(|pair| pair.split_once('='))
        .map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()));
    pairs.filter(|(name, _)| variables.contains_key(name)).collect()
}

#[derive(Serialize, Deserialize)]
struct Saved<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

/// Reads what [`write_exploration`] wrote.
pub fn read_exploration(path: &Path) -> Result<Exploration> {
    Source::read(path, |source| {
        let (text, remedy) =
            (source.into_text()?, "pass the file that --resume wrote, or remove it to start anew");
        let Saved { version, content } =
            parse::<Saved<Exploration>>(&text, "an exploration", remedy)?;
        if version != VERSION || content.expanded > content.suspicious.len() {
            return Err(Error::new(format!(
                "this exploration is damaged, or has the unknown version {}",
                excerpt(version.to_string())
            ))
            .with_remedy(remedy));
        }
        Ok(content)
    })
}

/// Writes an exploration as JSON with a version.
pub fn write_exploration(out: &mut dyn Write, exploration: &Exploration) -> io::Result<()> {
    Ok(serde_json::to_writer_pretty(out, &Saved { version: VERSION, content: exploration })?)
}
