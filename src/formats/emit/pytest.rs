//! pytest's file of arguments, and a plugin for what that cannot say.

use std::io::{self, Write};

use super::Emission;
use crate::formats::selection::write_lines;

/// Every id starts with nothing, so this leaves out all. An empty file would run all.
const NOTHING: &str = "--deselect=";

pub fn write_arguments(out: &mut dyn Write, emission: &Emission) -> io::Result<()> {
    let lines: Vec<String> = if emission.runs_unknown {
        // `--deselect` takes a prefix, so an id that a chosen one starts with has to run too.
        let mut chosen = emission.chosen.clone();
        chosen.sort_unstable();
        let is_safe = |id: &&&str| {
            chosen
                .get(chosen.partition_point(|own| own < *id))
                .is_none_or(|next| !next.starts_with(**id))
        };
        emission.left_out.iter().filter(is_safe).map(|id| format!("{NOTHING}{id}")).collect()
    } else if emission.chosen.is_empty() {
        vec![NOTHING.to_owned()]
    } else {
        emission
            .chosen
            .iter()
            .map(|id| format!("{}{id}", if id.starts_with(['-', '@']) { "./" } else { "" }))
            .collect()
    };
    write_lines(out, lines.iter().map(String::as_str))
}

pub fn write_plugin(out: &mut dyn Write, emission: &Emission) -> io::Result<()> {
    // JSON's escapes for a string are Python's too.
    let ids = serde_json::to_string_pretty(emission.named().0)?;
    let verdict = if emission.runs_unknown { "True" } else { "False" };
    let code = include_str!("selection_plugin.py")
        .replace("RUNS_UNKNOWN = False", &format!("RUNS_UNKNOWN = {verdict}"));
    out.write_all(
        code.replace("IDS: list[str] = []", &format!("IDS: list[str] = {ids}")).as_bytes(),
    )
}
