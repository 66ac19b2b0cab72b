//! What rows say together: each one's gap, and each algorithm's record.

use indexmap::IndexMap;

use super::row::{Gap, Measured, Row, Standing};
use crate::error::{Error, Result, counted};

/// Sorts `rows`, and gives each that keeps the coverage its gap.
pub fn complete(rows: &mut [Row]) {
    rows.sort_by(|a, b| a.position.cmp(&b.position));
    for rows in rows.chunk_by_mut(|a, b| a.position.set == b.position.set) {
        let Some(bound) =
            rows.iter().flat_map(|row| &row.result).map(|own| &own.lower_bound).max().cloned()
        else {
            continue;
        };
        let is_to_optimum = rows.iter().filter_map(valid).any(|own| own.objective == bound);
        let share = |own: &Measured| match own.objective == bound {
            true => 0.0,
            false => (own.objective.to_f64() / bound.to_f64() - 1.0).max(1e-9),
        };
        rows.iter_mut().for_each(|row| {
            row.gap = valid(row).map(|own| Gap { share: share(own), is_to_optimum })
        });
    }
}

fn valid(row: &Row) -> Option<&Measured> {
    row.result.as_ref().ok().filter(|own| own.standing != Standing::Lossy)
}

/// The [`complete`] rows of all shards of one batch. A row may be there twice, but none may be missing.
pub fn merge(mut rows: Vec<Row>) -> Result<Vec<Row>> {
    rows.sort_by_key(|row| (row.position.clone(), row.result.is_err()));
    rows.dedup_by(|a, b| (&a.position, &a.run) == (&b.position, &b.run));
    let disagree = |pair: &[Row]| {
        pair[0].position.batch != pair[1].position.batch
            || pair[0].position.row == pair[1].position.row
    };
    if rows.windows(2).any(disagree) {
        return Err(Error::new("these results are not all from the same inputs and settings")
            .with_remedy("run every shard with the same command, but for --shard and -o"));
    }
    let expected = rows.first().map_or(1, |row| row.position.rows);
    if rows.len() != expected {
        let first =
            (1..).zip(&rows).take_while(|(number, row)| row.position.row == *number).count() + 1;
        let missing = counted(expected.saturating_sub(rows.len()), "row");
        return Err(Error::new(format!("the batch lacks {missing}, the first being row {first}"))
            .with_remedy("pass every shard's file, and run any unfinished shard again"));
    }
    complete(&mut rows);
    Ok(rows)
}

/// One algorithm's record over a batch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary<'a> {
    /// Its name.
    pub algorithm: &'a str,
    /// Its rows.
    pub runs: usize,
    /// Those that are errors.
    pub errors: usize,
    /// Those that the time limit ended.
    pub timed_out: usize,
    /// Those that are known to have found an optimum.
    pub optima: usize,
    /// The finite gaps, in ascending order.
    pub gaps: Vec<f64>,
    /// Each run's time, in ascending order.
    pub seconds: Vec<f64>,
    /// The pairs lost.
    pub lost: u64,
    /// The faults detected, and those that the full suites detect.
    pub faults: (u64, u64),
}

impl Summary<'_> {
    /// The mean of the gaps.
    pub fn mean_gap(&self) -> Option<f64> {
        (!self.gaps.is_empty()).then(|| self.gaps.iter().sum::<f64>() / self.gaps.len() as f64)
    }

    /// The median of the gaps.
    pub fn median_gap(&self) -> Option<f64> {
        median(&self.gaps)
    }

    /// The median of the times.
    pub fn median_seconds(&self) -> Option<f64> {
        median(&self.seconds)
    }
}

fn median(sorted: &[f64]) -> Option<f64> {
    Some((sorted.get(sorted.len() / 2)? + sorted[(sorted.len() - 1) / 2]) / 2.0)
}

/// Each algorithm's record, in the order of their first rows.
pub fn summarize(rows: &[Row]) -> Vec<Summary<'_>> {
    let mut summaries: IndexMap<&str, Summary> = IndexMap::new();
    for row in rows {
        let summary = summaries.entry(&row.algorithm).or_default();
        (summary.algorithm, summary.runs) = (&row.algorithm, summary.runs + 1);
        summary.errors += usize::from(row.result.is_err());
        summary.optima += usize::from(row.gap.is_some_and(|gap| gap.share == 0.0));
        summary.gaps.extend(row.gap.map(|gap| gap.share).filter(|share| share.is_finite()));
        if let Ok(own) = &row.result {
            let (detected, total) = own.faults.unwrap_or_default();
            summary.faults = (summary.faults.0 + detected, summary.faults.1 + total);
            summary.timed_out += usize::from(own.timed_out);
            summary.lost += own.lost;
            summary.seconds.push(own.seconds);
        }
    }
    for summary in summaries.values_mut() {
        summary.gaps.sort_by(f64::total_cmp);
        summary.seconds.sort_by(f64::total_cmp);
    }
    summaries.into_values().collect()
}
