//! The report of `simulate`.

use std::io::{self, Write};

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::charts::sequence_diagram;
use super::{Report, printable, write_json, write_list};
use crate::error::counted;
use crate::lsc::{
    Action, Conflict, ConflictKind, Counts, Covering, Derivation, Simulation, Verdict,
};

/// A verdict on charts, with each conflict and witness.
pub struct SimulationReport<'a> {
    /// What was found.
    pub simulation: &'a Simulation,
    /// The suite, if one was made.
    pub covering: Option<&'a Covering>,
}

/// A sentence on one line.
fn words(sentence: &[String]) -> String {
    if sentence.is_empty() {
        "empty".to_owned()
    } else {
        printable(&sentence.join(" ")).into_owned()
    }
}

impl Conflict {
    /// What goes wrong, in words.
    pub(super) fn summary(&self) -> String {
        let Self { chart, element, .. } = self;
        match self.kind {
            ConflictKind::Violation if element.split_whitespace().any(|word| word == "forbid") => {
                format!("{chart} is violated at `{element}`")
            }
            ConflictKind::Violation => format!("{chart} is violated while it awaits `{element}`"),
            ConflictKind::Stuck => format!("{chart} is stuck at `{element}`"),
            ConflictKind::Divergence => format!("{chart} repeats `{element}` for ever"),
            ConflictKind::Domain => format!(
                "{chart} divides by zero, or takes a value or index out of its type, at `{element}`"
            ),
            ConflictKind::Unfinished => {
                format!("{chart} still awaits `{element}` when the sentence ends")
            }
        }
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "\n{}", printable(&format!("{}: {}", self.place, self.summary())))?;
        writeln!(out, "  sentence: {}", words(&self.sentence))?;
        if self.depends_on_order {
            writeln!(out, "  it depends on the order of the system's events")?;
        }
        for action in &self.actions {
            let (indent, line) = match action {
                Action::Message { from, to, message, external } => {
                    (if *external { 4 } else { 6 }, format!("{from} -> {to}: {message}"))
                }
                Action::Write { write, .. } => (6, write.clone()),
            };
            writeln!(out, "{:indent$}{}", "", printable(&line))?;
        }
        let values: Vec<String> =
            self.values.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        if values.is_empty() {
            Ok(())
        } else {
            writeln!(out, "  values: {}", printable(&values.join(", ")))
        }
    }

    fn json(&self) -> Value {
        json!({
            "chart": self.chart,
            "trace": self.trace,
            "kind": self.kind,
            "line": self.place.line,
            "element": self.element,
            "sentence": self.sentence,
            "depends_on_order": self.depends_on_order,
            "actions": self.actions,
            "values": self.values.iter().cloned().collect::<IndexMap<_, _>>(),
            "mermaid": sequence_diagram(std::slice::from_ref(self)),
        })
    }
}

impl Report for SimulationReport<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Simulation { verdict, halt, states, conflicts, witnesses, checked } = self.simulation;
        let scope = checked.as_ref().map_or("any length".to_owned(), |(length, _)| {
            format!("up to {}", counted(length, "event"))
        });
        match verdict {
            Verdict::Consistent => {
                writeln!(out, "consistent: no sentence of {scope} leads to a conflict")?
            }
            Verdict::Inconsistent => writeln!(
                out,
                "inconsistent: {}{} in sentences of {scope}",
                if halt.is_some() { "at least " } else { "" },
                counted(conflicts.len(), "conflict")
            )?,
            Verdict::Unknown => {
                writeln!(out, "unknown: not all sentences of {scope} were checked")?
            }
        }
        match halt {
            Some(halt) => writeln!(out, "stable states: {states} or more, since {halt}")?,
            None => writeln!(out, "stable states: {states}")?,
        }
        match checked.as_ref().map(|(_, counts)| counts) {
            Some(Counts { sentences: Some(all), conflicting: Some(conflicting), .. }) => {
                writeln!(out, "sentences: {all}, of which {conflicting} conflict")?
            }
            Some(Counts { halt: Some(halt), .. }) => {
                writeln!(out, "sentences: not counted, since {halt}")?
            }
            Some(_) => writeln!(out, "sentences: not counted, since a nonterminal derives itself")?,
            None => {}
        }
        if let Some(Covering { tests, goals, listed_up_to, lower_bound, missed }) = self.covering {
            let (size, goals) = (counted(tests.len(), "sentence"), counted(goals, "goal"));
            let quality = if *lower_bound == tests.len() {
                "the fewest".to_owned()
            } else {
                format!("and at least {lower_bound} are needed")
            };
            writeln!(
                out,
                "suite: {size} for {goals}, {quality} among a shortest for each goal and all of up to {}",
                counted(listed_up_to, "event")
            )?;
            write_list(out, "charts that no sentence covers", missed)?;
        }
        let none = if halt.is_some() { "no witness was found" } else { "not satisfied" };
        let witness = |own: &crate::lsc::Witness| {
            format!(
                "{}: {}",
                own.chart,
                own.sentence.as_ref().map_or(none.to_owned(), |sentence| format!(
                    "satisfied by {}",
                    words(sentence)
                ))
            )
        };
        write_list(out, "existential charts", witnesses.iter().map(witness))?;
        conflicts.iter().try_for_each(|conflict| conflict.write_text(out))
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let Simulation { verdict, halt, states, conflicts, witnesses, checked } = self.simulation;
        let mut json = IndexMap::from([
            (
                "consistent",
                json!((*verdict != Verdict::Unknown).then_some(*verdict == Verdict::Consistent)),
            ),
            ("states", json!(states)),
            ("stopped", json!(halt.map(|halt| halt.to_string()))),
        ]);
        if let Some((length, Counts { sentences, conflicting, .. })) = checked {
            let decimal = |count: &Option<_>| json!(count.as_ref().map(ToString::to_string));
            json.extend([
                ("checked_up_to", json!(length)),
                ("sentences", decimal(sentences)),
                ("conflicting", decimal(conflicting)),
            ]);
        }
        json.insert("conflicts", conflicts.iter().map(Conflict::json).collect());
        json.insert(
            "witnesses",
            witnesses.iter().map(|own| (own.chart.clone(), json!(own.sentence))).collect(),
        );
        if let Some(Covering { tests, goals, listed_up_to, lower_bound, missed }) = self.covering {
            let sentences: Vec<_> = tests.iter().map(|(sentence, _)| sentence).collect();
            let suite = json!({ "sentences": sentences, "goals": goals, "listed_up_to": listed_up_to, "lower_bound": lower_bound, "missed": missed });
            json.insert("suite", suite);
        }
        write_json(out, &json)
    }
}

/// Sentences of a grammar, a line each. Any productions follow, indented.
pub struct SentencesReport<'a>(pub &'a [Derivation]);

impl Report for SentencesReport<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        self.0.iter().try_for_each(|Derivation { sentence, productions }| {
            writeln!(out, "{}", words(sentence))?;
            productions
                .iter()
                .try_for_each(|production| writeln!(out, "  {}", printable(production)))
        })
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        write_json(out, &IndexMap::from([("derivations", self.0)]))
    }
}
