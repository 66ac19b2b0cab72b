//! Which tests a feature can make a difference to.
//!
//! Equal coverage on two products is not enough: a changed test may enter a branch that it never ran,
//! and a macro can differ where the lines do not. So this follows mentions from the feature's name,
//! in both versions, whether they ran or not.

use fixedbitset::FixedBitSet;
use foldhash::HashSet;

use super::impact::Impact;
use crate::syntax::{Kind, Outline};

/// The claims that `feature` can matter to. `None` for all, as when no source mentions it.
pub fn sensitive_runs(
    impact: &Impact,
    new: &[(usize, Outline)],
    feature: &str,
) -> Option<FixedBitSet> {
    let Impact { project, history, tests, suite, .. } = *impact;
    let (mut runs, mut seen, mut pending) = (FixedBitSet::new(), HashSet::default(), vec![feature]);
    project.holding(feature).first()?;
    while let Some(word) = pending.pop() {
        if !seen.insert(word) {
            continue;
        }
        let old = project
            .holding(word)
            .iter()
            .map(|&file| Some((file, project.files[file].outline()?, false)));
        for own in old.chain(new.iter().map(|(file, outline)| Some((*file, outline, true)))) {
            let (file, outline, is_new) = own?;
            for mention in outline.mentions_of(word) {
                let unit = &outline.units[mention.unit];
                let own_tests = tests.of_function(file, outline, mention.unit);
                let is_entry = unit.name() == "main" && !history.is_measured(file);
                if unit.kind == Kind::Effect || unit.kind == Kind::Import || is_entry {
                    return None;
                } else if !is_new {
                    runs.union_with(&history.runs(file, &unit.lines()));
                }
                runs.extend(own_tests.iter().flat_map(|&test| suite.claims_of(test)));
                if own_tests.is_empty() {
                    pending.extend(
                        unit.names
                            .iter()
                            .map(String::as_str)
                            .chain(unit.parent.map(|parent| outline.units[parent].name())),
                    );
                }
            }
        }
    }
    Some(runs)
}
