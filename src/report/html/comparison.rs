//! The page of `compare`.

use std::io::{self, Write};

use maud::{Markup, html};

use super::plot::{Axis, Plot, legend};
use super::{figure, table, write_page};
use crate::batch::{Row, Summary, summarize};
use crate::report::CompareReport;
use crate::report::comparison::percent;

/// Shorter times are drawn as this one.
const SHORTEST: f64 = 1e-5;

/// An algorithm gets at most about this many dots, evenly spaced among its sorted gaps.
const MAX_DOTS: usize = 400;

impl CompareReport<'_> {
    /// Writes it as one self-contained page.
    pub fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        let (summaries, (header, lines)) = (summarize(self.rows), self.table());
        let body = html! {
            p { (self.headline()) }
            (table(&header, lines.iter().map(|line| html! { @for cell in line { td { (cell) } } }), false))
            div.figures { (gaps(&summaries)) (self.profile(&summaries)) (time_against_quality(&summaries)) }
            @for line in self.surprises() { p.caption { (line) } }
            (self.runs())
        };
        write_page(out, "Algorithms compared", &body)
    }

    /// Source: Dolan and Moré, "Benchmarking optimization software with performance profiles" (2002).
    fn profile(&self, summaries: &[Summary]) -> Markup {
        let value =
            |row: &Row| row.gap.and(row.result.as_ref().ok()).map(|own| own.objective.to_f64());
        let mut excesses = vec![Vec::new(); summaries.len()];
        for rows in self.sets() {
            let best = rows.iter().filter_map(value).fold(f64::MAX, f64::min);
            for (summary, own) in summaries.iter().zip(&mut excesses) {
                let values =
                    rows.iter().filter(|row| row.algorithm == summary.algorithm).filter_map(value);
                own.extend(
                    values
                        .map(|value| if value == best { 0.0 } else { 100.0 * (value / best - 1.0) })
                        .filter(|own| own.is_finite()),
                );
            }
        }
        excesses.iter_mut().for_each(|own| own.sort_by(f64::total_cmp));
        let most = excesses.iter().flatten().copied().fold(0.0, f64::max);
        let plot = Plot::new(
            Axis::compressed("above the best run in %", most),
            Axis::linear("runs in %", 100.0),
        );
        let marks = html! {
            @for (series, (summary, own)) in summaries.iter().zip(&excesses).enumerate() {
                @let share = |count: usize| 100.0 * count as f64 / summary.runs as f64;
                (plot.stairs(series, own.iter().copied().zip((1..).map(share)).chain([(plot.x.end(), share(own.len()))])))
            }
        };
        let content = html! { (plot.draw("Performance profile", &marks)) (names(summaries)) };
        figure(
            "Performance profile",
            "The share of runs that come this close to the best on their data set. Higher is better.",
            &content,
        )
    }

    fn runs(&self) -> Markup {
        let cells = |row: &Row| {
            html! {
                td.name { (row.dataset) } td { (row.minimized) } td { (row.algorithm) } td { (row.seed) }
                @match &row.result {
                    Ok(own) => {
                        td { (own.objective.to_string()) }
                        td { (own.standing.name()) @if own.timed_out { ", timed out" } }
                        td { (percent(row.gap.map(|gap| gap.share))) @if row.gap.is_some_and(|gap| !gap.is_to_optimum) { " to the bound" } }
                        td { (format!("{:.4}", own.seconds)) }
                    }
                    Err(message) => td.name.warn colspan="4" { "error: " (message) },
                }
            }
        };
        let header =
            ["data set", "minimized", "algorithm", "seed", "objective", "status", "gap", "seconds"];
        figure(
            "Runs",
            "The results file has these rows, with more columns.",
            &table(&header, self.rows.iter().map(cells), true),
        )
    }
}

fn names(summaries: &[Summary]) -> Markup {
    legend(summaries.iter().map(|own| own.algorithm))
}

fn gaps(summaries: &[Summary]) -> Markup {
    let most = summaries.iter().filter_map(|own| own.gaps.last().copied()).fold(0.0, f64::max);
    let plot = Plot::new(
        Axis::compressed("gap in %", 100.0 * most),
        Axis::of_names(summaries.iter().map(|own| own.algorithm)),
    );
    let marks = html! {
        @for (series, own) in summaries.iter().enumerate() {
            @for (index, &gap) in own.gaps.iter().rev().step_by(own.gaps.len() / MAX_DOTS + 1).enumerate() {
                @let offset = (index % 5) as f64 / 10.0 - 0.2;
                (plot.dot(series, (100.0 * gap, series as f64 + offset), false, &percent(Some(gap))))
            }
            @if let Some(median) = own.median_gap() {
                (plot.dot(series, (100.0 * median, series as f64), true, &format!("median {}", percent(Some(median)))))
            }
        }
    };
    figure(
        "Gaps by algorithm",
        "A small dot is a run, and the large one the median.",
        &plot.draw("Gaps by algorithm", &marks),
    )
}

fn time_against_quality(summaries: &[Summary]) -> Markup {
    let point = |own: &Summary| {
        own.median_seconds()
            .zip(own.mean_gap())
            .map(|(seconds, gap)| (seconds.max(SHORTEST), 100.0 * gap))
    };
    let points = || summaries.iter().filter_map(point);
    let (least, most) = points()
        .fold((1.0f64, SHORTEST), |(least, most), (own, _)| (least.min(own), most.max(own)));
    let plot = Plot::new(
        Axis::logarithmic("median seconds", least, most),
        Axis::compressed("mean gap in %", points().map(|own| own.1).fold(0.0, f64::max)),
    );
    let marks = html! {
        @for (series, own) in summaries.iter().enumerate() {
            @if let Some(point) = point(own) {
                (plot.dot(series, point, true, &format!("{}: {:.2}% in {:.4} s", own.algorithm, point.1, point.0)))
            }
        }
    };
    let content = html! { (plot.draw("Time against quality", &marks)) (names(summaries)) };
    figure("Time against quality", "Lower and further left is better.", &content)
}
