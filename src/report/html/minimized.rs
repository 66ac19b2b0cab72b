//! The page of `minimize`.

use std::io::{self, Write};

use maud::{Markup, html};

use super::plot::{Axis, Plot, legend};
use super::{figure, table, write_page};
use crate::error::counted;
use crate::features::ProductTable;
use crate::report::MinimizeReport;
use crate::report::verdict::{NamedPair, pair_noun};
use crate::suite::{Plan, Reason, Status, Step, TestId, steps_of};

/// With more products than this, they are a table and not bars.
const MAX_BARS: usize = 24;

/// A reason names this many of the tests that stand in for one.
const MAX_STAND_INS: usize = 4;

impl MinimizeReport<'_> {
    /// Writes it as one self-contained page, with a row for each of its reasons.
    pub fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { suite, result, verdict, .. } = *self;
        let tone = |is_good| if is_good { "good" } else { "warn" };
        let lost = verdict
            .lost
            .iter()
            .map(|pair| html! { td.name { (NamedPair::new(suite, pair).to_string()) } });
        let body = html! {
            p class=(tone(result.status == Status::Optimal)) { (self.status()) }
            p class=(tone(verdict.is_preserved())) { (self.coverage()) }
            @for note in self.notes { p.caption { "note: " (note) } }
            div.cards {
                @for saving in self.savings() {
                    div {
                        (saving.what)
                        b { (format!("{:.1}% saved", saving.percent())) }
                        (saving.now.to_string()) (saving.unit) " of " (saving.full.to_string()) (saving.unit)
                    }
                }
            }
            div.figures {
                (self.coverage_against_cost())
                @if let Some((plan, products)) = result.selection.plan.as_ref().zip(suite.products()) {
                    (self.tests_by_product(plan, products))
                }
            }
            (self.reasons_table())
            @if !verdict.is_preserved() {
                (figure("Given up", "The full suite covers these, and this one does not.", &table(&[pair_noun(suite)], lost, true)))
            }
        };
        write_page(
            out,
            &format!(
                "{} of {}",
                result.selection.tests.len(),
                counted(suite.tests().len(), "test")
            ),
            &body,
        )
    }

    fn coverage_against_cost(&self) -> Markup {
        let suite = self.suite;
        let curve = |tests: Vec<TestId>| -> Vec<(f64, f64)> {
            let add = |(cost, pairs): &mut (f64, u64), Step { test, adds }| {
                *cost += suite.cost_of([test]).map_or(1.0, |own| own.to_f64());
                *pairs += adds;
                Some((*cost, 100.0 * *pairs as f64 / self.verdict.pairs as f64))
            };
            steps_of(suite, tests).into_iter().scan((0.0, 0), add).collect()
        };
        let curves = [curve(self.result.selection.tests.clone()), curve(suite.tests().collect())];
        let label = if suite.cost_of([]).is_some() {
            format!("cost{}", self.unit().replace(' ', " in "))
        } else {
            "tests".to_owned()
        };
        let plot = Plot::new(
            Axis::linear(&label, curves[1].last().map_or(0.0, |end| end.0)),
            Axis::linear("coverage in %", 100.0),
        );
        let marks = html! {
            @for (series, curve) in curves.iter().enumerate().rev() {
                (plot.stairs(series, curve.iter().copied()))
                @if let Some(&end) = curve.last() { (plot.dot(series, end, true, &format!("{:.2}% for {:.3}", end.1, end.0))) }
            }
        };
        let content = html! {
            (plot.draw("Coverage against cost", &marks))
            (legend(["this suite, in its order", "the full suite, in input order"].into_iter()))
        };
        figure("Coverage against cost", "Each test counts on every product that has it.", &content)
    }

    fn tests_by_product(&self, plan: &Plan, products: &ProductTable) -> Markup {
        let all = self.suite.tests_per_product();
        let rows: Vec<_> = products
            .products()
            .map(|own| (products.name(own), plan.tests_on(own).len(), all[own.index()]))
            .collect();
        if rows.len() > MAX_BARS {
            let cells = rows
                .iter()
                .map(|(name, runs, all)| html! { td.name { (name) } td { (runs) } td { (all) } });
            return figure(
                "Tests by product",
                "The plan, beside the full suite.",
                &table(&["product", "runs", "has"], cells, true),
            );
        }
        let most = all.iter().max().map_or(0.0, |&most| most as f64);
        let plot =
            Plot::new(Axis::linear("tests", most), Axis::of_names(rows.iter().map(|row| row.0)));
        let bars = html! {
            @for (position, &(name, runs, all)) in rows.iter().enumerate() {
                @let hint = format!("{name}: {runs} of {all}");
                (plot.bar(position, all as f64, true, &hint))
                (plot.bar(position, runs as f64, false, &hint))
            }
        };
        figure(
            "Tests by product",
            "Solid: the tests that run. Faint: all that it has.",
            &plot.draw("Tests by product", &bars),
        )
    }

    fn reasons_table(&self) -> Markup {
        let suite = self.suite;
        let mut turns = vec![usize::MAX; suite.tests().len()];
        (1..).zip(&self.result.selection.tests).for_each(|(turn, test)| turns[test.index()] = turn);
        let mut reasons = Vec::from_iter(self.reasons);
        reasons.sort_by_key(|(test, _)| turns[test.index()]);
        let row = |(test, reason): &(TestId, Reason)| {
            let sentence = match reason {
                Reason::Replaced(tests) if tests.len() > MAX_STAND_INS => {
                    let first = Reason::Replaced(tests[..MAX_STAND_INS].to_vec());
                    format!("{} and {} more", self.sentence(&first), tests.len() - MAX_STAND_INS)
                }
                _ => self.sentence(reason),
            };
            let (fate, why) = sentence.split_once(": ").unwrap_or_default();
            let stays = turns[test.index()] != usize::MAX;
            html! {
                td { @if stays { (turns[test.index()]) } }
                td.name { (suite.test_name(*test)) }
                @if let Some(cost) = suite.cost_of([*test]) { td { (cost.to_string()) } }
                td.good[stays] { (fate) }
                td.name { (why) }
            }
        };
        let mut header = vec!["turn", "test", "cost", "fate", "why"];
        header.retain(|&name| name != "cost" || suite.cost_of([]).is_some());
        let caption = "Equal coverage is not equal fault detection: a test that goes may assert what none that stays does.";
        figure(
            "Why each test stayed or went",
            caption,
            &table(&header, reasons.into_iter().map(row), true),
        )
    }
}
