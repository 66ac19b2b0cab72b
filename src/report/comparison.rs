//! The summary of `compare`.

use std::io::{self, Write};

use serde_json::json;

use super::{Report, printable, write_json, write_list};
use crate::batch::{Row, Summary, summarize};
use crate::error::counted;

/// The rows of a batch, once they are complete.
pub struct CompareReport<'a> {
    /// The rows.
    pub rows: &'a [Row],
}

pub(super) fn percent(share: Option<f64>) -> String {
    share.map_or("-".to_owned(), |share| format!("{:.2}%", 100.0 * share))
}

impl CompareReport<'_> {
    pub(super) fn sets(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(|a, b| a.position.set == b.position.set)
    }

    /// The numbers of data sets, of those whose optimum is proved, and of those with only a bound.
    fn counts(&self) -> [usize; 3] {
        let with_gap = |is_to_optimum| {
            self.sets()
                .filter(|rows| {
                    rows.iter()
                        .flat_map(|row| row.gap)
                        .any(|gap| gap.is_to_optimum == is_to_optimum)
                })
                .count()
        };
        [self.sets().count(), with_gap(true), with_gap(false)]
    }

    pub(super) fn headline(&self) -> String {
        let [sets, proved, bounded] = self.counts();
        let runs = format!("{} on {}", counted(self.rows.len(), "run"), counted(sets, "data set"));
        match bounded {
            0 => format!("{runs}; gaps are to the optimum"),
            _ => format!(
                "{runs}; gaps are to the optimum on {proved}, and to a lower bound on {bounded}"
            ),
        }
    }

    /// The summary's header and lines. Columns that would say nothing are left out.
    pub(super) fn table(&self) -> (Vec<&'static str>, Vec<Vec<String>>) {
        let summaries = summarize(self.rows);
        let any = |count: fn(&Summary) -> u64| summaries.iter().any(|own| count(own) > 0);
        type Column = (&'static str, bool, fn(&Summary) -> String);
        let columns: [Column; 11] = [
            ("algorithm", true, |own| printable(own.algorithm).into_owned()),
            ("runs", true, |own| own.runs.to_string()),
            ("optima", true, |own| own.optima.to_string()),
            ("median gap", true, |own| percent(own.median_gap())),
            ("mean gap", true, |own| percent(own.mean_gap())),
            ("worst gap", true, |own| percent(own.gaps.last().copied())),
            ("seconds", true, |own| format!("{:.3}", own.seconds.iter().sum::<f64>().abs())),
            ("timed out", any(|own| own.timed_out as u64), |own| own.timed_out.to_string()),
            ("lost pairs", any(|own| own.lost), |own| own.lost.to_string()),
            ("faults", any(|own| own.faults.1), |own| {
                format!("{} of {}", own.faults.0, own.faults.1)
            }),
            ("errors", any(|own| own.errors as u64), |own| own.errors.to_string()),
        ];
        let shown = || columns.iter().filter(|(_, is_shown, _)| *is_shown);
        let line = |summary| shown().map(|(.., cell)| cell(summary)).collect();
        (shown().map(|(name, ..)| *name).collect(), summaries.iter().map(line).collect())
    }

    /// Each data set's errors, each said once.
    pub(super) fn errors(&self) -> Vec<String> {
        let mut errors: Vec<String> = self
            .rows
            .iter()
            .filter_map(|row| Some(format!("{}: {}", row.dataset, row.result.as_ref().err()?)))
            .collect();
        errors.dedup();
        errors
    }

    /// Where a run and the published value cannot both be the best.
    pub(super) fn surprises(&self) -> Vec<String> {
        let surprise = |rows: &[Row]| {
            let (name, best) = (&rows[0].dataset, rows[0].best_known.as_ref()?);
            let valid = || rows.iter().filter(|row| row.gap.is_some()).flat_map(|row| &row.result);
            let (least, bound) = (
                valid().map(|own| &own.objective).min()?,
                valid().map(|own| &own.lower_bound).max()?,
            );
            (least < best).then(|| format!("{name}: {least} beats the best known, {best}")).or(
                (best < bound).then(|| {
                    format!("{name}: the best known, {best}, is below the lower bound of {bound}")
                }),
            )
        };
        self.sets().filter_map(surprise).collect()
    }
}

impl Report for CompareReport<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}\n", self.headline())?;
        let (header, mut lines) = self.table();
        lines.insert(0, header.iter().map(|&name| name.to_owned()).collect());
        let width = |column: usize| {
            lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0)
        };
        for line in &lines {
            write!(out, "{:1$}", line[0], width(0))?;
            (1..line.len())
                .try_for_each(|column| write!(out, "  {:>1$}", line[column], width(column)))?;
            writeln!(out)?;
        }
        write_list(out, "published values", self.surprises())?;
        write_list(out, "errors", self.errors())
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let algorithm = |own: &Summary| {
            json!({
                "algorithm": own.algorithm, "runs": own.runs, "optima": own.optima,
                "median_gap": own.median_gap(), "mean_gap": own.mean_gap(), "worst_gap": own.gaps.last(),
                "seconds": own.seconds.iter().sum::<f64>().abs(), "timed_out": own.timed_out, "lost": own.lost,
                "faults_detected": own.faults.0, "faults_total": own.faults.1, "errors": own.errors,
            })
        };
        let ([sets, proved, _], algorithms) =
            (self.counts(), Vec::from_iter(summarize(self.rows).iter().map(algorithm)));
        write_json(
            out,
            &json!({ "runs": self.rows.len(), "datasets": sets, "proved": proved, "algorithms": algorithms, "errors": self.errors() }),
        )
    }
}
