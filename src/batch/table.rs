//! The results as a table, which is also the record that a killed batch resumes from.

use std::io::{self, Write};
use std::path::Path;
use std::str::FromStr;

use super::row::{Measured, Row, Standing};
use crate::error::{Error, Result, excerpt};
use crate::formats::{Source, Table, TableWriter};

const COLUMNS: [&str; 21] = [
    "dataset",
    "minimized",
    "algorithm",
    "seed",
    "objective",
    "lower_bound",
    "status",
    "gap",
    "gap_to",
    "seconds",
    "timed_out",
    "kept",
    "executions",
    "lost",
    "faults_detected",
    "faults_total",
    "best_known",
    "ratio_to_best_known",
    "message",
    "run",
    "position",
];

/// Writes a header with the `carried` columns, and `rows`.
pub fn write_results(
    out: &mut dyn Write,
    carried: &[(String, String)],
    rows: &[Row],
) -> io::Result<()> {
    let rename = |(name, _): &(String, String)| match COLUMNS
        .iter()
        .any(|own| own.eq_ignore_ascii_case(name))
    {
        true => format!("manifest_{name}"),
        false => name.clone(),
    };
    let header = COLUMNS.map(str::to_owned).into_iter().chain(carried.iter().map(rename)).collect();
    write_lines(out, [header].into_iter().chain(rows.iter().map(cells)))
}

/// Writes one more row, in one piece.
pub fn write_row(out: &mut dyn Write, row: &Row) -> io::Result<()> {
    let mut line = Vec::new();
    write_lines(&mut line, [cells(row)])?;
    out.write_all(&line)
}

/// A row is one line, so that a torn one can be told.
fn write_lines(
    out: &mut dyn Write,
    lines: impl IntoIterator<Item = Vec<String>>,
) -> io::Result<()> {
    let mut table = TableWriter::new(out);
    for line in lines {
        let cells: Vec<String> = line.iter().map(|cell| cell.replace(['\n', '\r'], " ")).collect();
        table.row(cells.iter().map(String::as_str))?;
    }
    table.finish()
}

fn cells(row: &Row) -> Vec<String> {
    fn text(value: Option<impl ToString>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }
    let rounded = |value: f64| value.is_finite().then(|| (value * 1e9).round() / 1e9);
    let measured = row.result.as_ref().ok();
    let ratio = measured
        .zip(row.best_known.as_ref())
        .map(|(own, best)| own.objective.to_f64() / best.to_f64());
    let own: [String; COLUMNS.len()] = [
        row.dataset.clone(),
        row.minimized.clone(),
        row.algorithm.clone(),
        row.seed.to_string(),
        text(measured.map(|own| &own.objective)),
        text(measured.map(|own| &own.lower_bound)),
        measured.map_or("error", |own| own.standing.name()).to_owned(),
        text(row.gap.and_then(|gap| rounded(gap.share))),
        text(row.gap.map(|gap| if gap.is_to_optimum { "optimum" } else { "bound" })),
        text(measured.map(|own| format!("{:.6}", own.seconds))),
        text(measured.map(|own| u8::from(own.timed_out))),
        text(measured.map(|own| own.kept)),
        text(measured.and_then(|own| own.executions)),
        text(measured.map(|own| own.lost)),
        text(measured.and_then(|own| own.faults).map(|(detected, _)| detected)),
        text(measured.and_then(|own| own.faults).map(|(_, total)| total)),
        text(row.best_known.as_ref()),
        text(ratio.and_then(rounded)),
        text(row.result.as_ref().err()),
        row.run.clone(),
        row.position.to_string(),
    ];
    own.into_iter().chain(row.carried.iter().map(|(_, cell)| cell.clone())).collect()
}

/// Reads results, without their gaps. A last line without its end was torn by a kill, and is left out.
pub fn read_results(path: &Path) -> Result<Vec<Row>> {
    Source::read(path, |source| {
        if source.head.is_empty() {
            return Ok(Vec::new());
        }
        let foreign = || {
            Error::new("this file holds no results of `compare`")
                .with_remedy("name another file, or remove this one")
        };
        if !source.head.starts_with(COLUMNS.join(",").as_bytes()) {
            return Err(foreign());
        }
        Table::read(source.whole_lines()?, "dataset", |table| {
            let mut rows = Vec::new();
            while table.advance()? {
                rows.push(read_row(table)?);
            }
            Ok(rows)
        })
    })
}

fn read_row(table: &Table) -> Result<Row> {
    let cells = Cells(table);
    let status = cells.text("status")?;
    let measured = |standing| -> Result<Measured> {
        Ok(Measured {
            objective: cells.value("objective")?,
            lower_bound: cells.value("lower_bound")?,
            standing,
            kept: cells.value("kept")?,
            executions: cells.optional("executions")?,
            lost: cells.value("lost")?,
            faults: cells.optional("faults_detected")?.zip(cells.optional("faults_total")?),
            seconds: cells.value("seconds")?,
            timed_out: cells.value::<u8>("timed_out")? == 1,
        })
    };
    let standing = [Standing::Optimal, Standing::Feasible, Standing::Lossy]
        .into_iter()
        .find(|own| own.name() == status);
    let carried = (COLUMNS.len()..table.names.len())
        .map(|column| Ok((table.names[column].clone(), table.text(column)?.to_owned())));
    Ok(Row {
        dataset: cells.value("dataset")?,
        minimized: cells.value("minimized")?,
        algorithm: cells.value("algorithm")?,
        seed: cells.value("seed")?,
        result: standing.map(measured).transpose()?.ok_or(cells.value("message")?),
        gap: None,
        best_known: cells.optional("best_known")?,
        carried: carried.collect::<Result<_>>()?,
        run: cells.value("run")?,
        position: cells.value("position")?,
    })
}

struct Cells<'a>(&'a Table);

impl Cells<'_> {
    fn text(&self, column: &str) -> Result<&str> {
        self.0
            .text(COLUMNS.iter().position(|&own| own == column).expect("the column is one of ours"))
    }

    fn value<T: FromStr>(&self, column: &str) -> Result<T> {
        let text = self.text(column)?;
        text.parse().map_err(|_| {
            Error::new(format!("`{}` is not what the column `{column}` holds", excerpt(text)))
                .with_remedy("remove this row, and it is run again")
        })
    }

    fn optional<T: FromStr>(&self, column: &str) -> Result<Option<T>> {
        (!self.text(column)?.is_empty()).then(|| self.value(column)).transpose()
    }
}
