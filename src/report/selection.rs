//! The reports of `select` and `explore`.

use std::io::{self, Write};

use indexmap::IndexMap;
use serde_json::json;

use super::{Report, write_json, write_list};
use crate::error::counted;
use crate::select::{Exploration, Probe, Region, Selected, Selection};

impl Selection {
    /// Each product's tests.
    fn plan(&self) -> IndexMap<&str, Vec<&str>> {
        let mut plan: IndexMap<&str, Vec<&str>> = IndexMap::new();
        for Selected { name, products, .. } in &self.tests {
            products.iter().for_each(|product| plan.entry(product).or_default().push(name));
        }
        plan.sort_keys();
        plan
    }
}

impl Report for Selection {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(
            out,
            "selected: {}\nunaffected: {}",
            counted(self.tests.len(), "test"),
            counted(self.unaffected.len(), "test")
        )?;
        let plan = self.plan();
        if !plan.is_empty() {
            writeln!(
                out,
                "executions: {} on {}",
                plan.values().map(Vec::len).sum::<usize>(),
                counted(plan.len(), "product")
            )?;
        }
        for same in self.tests.chunk_by(|a, b| a.reason == b.reason) {
            let line = |own: &Selected| {
                if own.products.is_empty() {
                    own.name.clone()
                } else {
                    format!("{} on {}", own.name, own.products.join(" "))
                }
            };
            write_list(out, &super::printable(&same[0].reason), same.iter().map(line))?;
        }
        write_list(out, "changed lines that no test reaches", &self.unreached)?;
        let region = |Region { products, files, tests }: &Region| {
            let tests =
                if tests.len() > 8 { counted(tests.len(), "test") } else { tests.join(" ") };
            format!("{{{}}}: code {}; suite {tests}", products.join(", "), files.join(" "))
        };
        write_list(out, "regions", self.regions.iter().map(region))
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let (plan, tests) = (self.plan(), || self.tests.iter());
        let mut json = IndexMap::from([
            ("tests", tests().map(|own| json!(own.name)).collect()),
            ("reasons", tests().map(|own| (own.name.clone(), json!(own.reason))).collect()),
            (
                "changed_lines",
                tests().map(|own| (own.name.clone(), json!(own.changed_lines))).collect(),
            ),
            ("unaffected", json!(self.unaffected)),
            ("unreached", json!(self.unreached)),
        ]);
        if !plan.is_empty() {
            json.extend([
                ("executions", json!(plan.values().map(Vec::len).sum::<usize>())),
                ("plan", json!(plan)),
            ]);
        }
        json.extend([("regions", json!(self.regions)), ("notes", json!(self.notes))]);
        write_json(out, &json)
    }
}

impl Report for Exploration {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        if !self.failures.is_empty() {
            writeln!(out, "failed: {}", counted(self.failures.len(), "composed test"))?;
        }
        let state = if self.is_finished() {
            "finished: no new state is left"
        } else {
            "unfinished: new states are left"
        };
        writeln!(
            out,
            "{state} after {} and {}",
            counted(self.rounds, "round"),
            counted(self.runs, "composed test")
        )?;
        let probe = |Probe { tests, state }: &Probe| {
            let values: Vec<String> =
                self.differing(state).map(|name| format!("{name}={}", state[name])).collect();
            let colon = if values.is_empty() { "" } else { ": " };
            format!("{}{colon}{}", tests.join(" + "), values.join(", "))
        };
        write_list(out, "failed", self.failures.iter().map(probe))?;
        write_list(out, "new states", self.suspicious.iter().map(probe))?;
        write_list(out, "composed tests to run", self.pending.iter().map(|tests| tests.join(" + ")))
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { rounds, runs, failures, suspicious, pending, .. } = self;
        let json = json!({ "finished": self.is_finished(), "rounds": rounds, "runs": runs, "failures": failures, "new_states": suspicious, "pending": pending });
        write_json(out, &json)
    }
}
