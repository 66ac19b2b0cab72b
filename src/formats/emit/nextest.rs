//! nextest's filtersets.

use std::io::{self, Write};

use super::{Emission, split_name};

/// nextest refuses a filterset with a binary that it does not know, so one is named only where
/// another binary's test of the same name has another fate.
pub fn filterset(emission: &Emission) -> String {
    let (named, others) = emission.named();
    let ambiguous: foldhash::HashSet<&str> = others.iter().map(|name| split_name(name).1).collect();
    let term = |name: &&str| match split_name(name) {
        (Some(binary), test) if ambiguous.contains(test) => {
            format!("(binary_id(={}) & test(={}))", escaped(binary), escaped(test))
        }
        (_, test) => format!("test(={})", escaped(test)),
    };
    let terms: Vec<String> = named.iter().map(term).collect();
    format!("{}{}", if emission.runs_unknown { "not " } else { "" }, union(&terms))
}

/// A long chain of `|` would overflow nextest's stack, and a tree does not.
fn union(terms: &[String]) -> String {
    const CHAIN: usize = 64;
    match terms.len() {
        0 => "none()".to_owned(),
        1..=CHAIN => format!("({})", terms.join(" | ")),
        _ => union(&terms.chunks(CHAIN).map(union).collect::<Vec<_>>()),
    }
}

fn escaped(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_:-.".contains(c);
    name.chars()
        .map(|c| if is_plain(c) { c.to_string() } else { c.escape_unicode().to_string() })
        .collect()
}

/// A configuration, which has room for more than one argument of a command does.
pub fn write_profile(out: &mut dyn Write, emission: &Emission) -> io::Result<()> {
    writeln!(out, "[profile.suitecut]\ndefault-filter = '{}'", filterset(emission))
}
