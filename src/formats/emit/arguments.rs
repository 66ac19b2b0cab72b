//! Runners that take a pattern as an argument. A line holds the arguments of one call, quoted so
//! that `xargs` and a shell both read them. There is always a line, as `xargs` makes a call anyway.

use std::io::{self, Write};

use indexmap::{IndexMap, IndexSet};

use super::{Emission, split_name};
use crate::error::{Error, excerpt};

/// The longest pattern. CMake's regular expressions hold 64 KiB once compiled, and `xargs` a line of 128.
const MAX_PATTERN: usize = 16 << 10;
const MAX_ARGUMENT: usize = 100 << 10;

/// `terms` with `separator` between, in as few pieces as fit `limit`.
fn joined(terms: impl IntoIterator<Item = String>, separator: char, limit: usize) -> Vec<String> {
    let mut pieces: Vec<String> = Vec::new();
    for term in terms {
        match pieces.last_mut().filter(|piece| piece.len() + term.len() < limit) {
            Some(piece) => piece.extend([separator].into_iter().chain(term.chars())),
            None => pieces.push(term),
        }
    }
    pieces
}

fn write_call(out: &mut dyn Write, words: &[&str]) -> io::Result<()> {
    if let Some(word) = words.iter().find(|word| word.contains(['\n', '\0'])) {
        let error = Error::new(format!(
            "a test name in `{}` does not fit on a line",
            excerpt(word).escape_debug()
        ));
        return Err(io::Error::other(error.with_remedy("rename that test")));
    }
    let is_plain =
        |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=".contains(c));
    let quoted = |word: &&str| {
        if is_plain(word) {
            (*word).to_owned()
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    };
    writeln!(out, "{}", words.iter().map(quoted).collect::<Vec<_>>().join(" "))
}

/// The regular expression for just this text, in CMake's dialect and in Go's.
pub(crate) fn literal(text: &str) -> String {
    text.chars()
        .flat_map(|c| r"\^$.|?*+()[]{}".contains(c).then_some('\\').into_iter().chain([c]))
        .collect()
}

/// Exclusions cannot be spread over calls, so those that do not fit in one run.
pub fn write_ctest(out: &mut dyn Write, emission: &Emission) -> io::Result<()> {
    let mut patterns =
        joined(emission.named().0.iter().map(|name| literal(name)), '|', MAX_PATTERN);
    patterns.resize(if emission.runs_unknown { 1 } else { patterns.len().max(1) }, "$.".to_owned());
    patterns.iter().try_for_each(|own| {
        write_call(out, &[if emission.runs_unknown { "-E" } else { "-R" }, &format!("^({own})$")])
    })
}

pub fn write_go(out: &mut dyn Write, emission: &Emission) -> io::Result<()> {
    let pattern = |test: &str| {
        test.split('/').map(|level| format!("^{}$", literal(level))).collect::<Vec<_>>().join("/")
    };
    if emission.runs_unknown {
        // Unknown packages must run, so one call has all, and a name that any of them needs stays.
        let needed: foldhash::HashSet<&str> =
            (emission.chosen.iter().map(|name| split_name(name).1))
                .flat_map(|test| test.match_indices('/').map(|(end, _)| &test[..end]).chain([test]))
                .collect();
        let skipped: IndexSet<&str> = emission
            .left_out
            .iter()
            .map(|name| split_name(name).1)
            .filter(|test| !needed.contains(test))
            .collect();
        let patterns = joined(skipped.into_iter().map(pattern), '|', MAX_ARGUMENT);
        return write_call(out, &["./...", "-skip", patterns.first().map_or("^$", String::as_str)]);
    } else if emission.chosen.is_empty() {
        return write_call(out, &["./...", "-run", "^$"]);
    }
    let mut packages: IndexMap<&str, Vec<String>> = IndexMap::new();
    for (package, test) in emission.chosen.iter().map(|name| split_name(name)) {
        packages
            .entry(package.filter(|own| !own.starts_with('-')).unwrap_or("./..."))
            .or_default()
            .push(pattern(test));
    }
    packages.into_iter().try_for_each(|(package, patterns)| {
        joined(patterns, '|', MAX_ARGUMENT)
            .iter()
            .try_for_each(|own| write_call(out, &[package, "-run", own]))
    })
}

/// Surefire selects methods, each with all its parameters.
pub fn write_maven(out: &mut dyn Write, emission: &Emission) -> io::Result<()> {
    let patterns = |names: &[&str]| {
        names.iter().map(|name| surefire_pattern(name)).collect::<io::Result<IndexSet<String>>>()
    };
    let lists = if emission.runs_unknown {
        let (chosen, mut left_out) = (patterns(&emission.chosen)?, patterns(&emission.left_out)?);
        let classes: foldhash::HashSet<&str> =
            chosen.iter().filter_map(|own| own.split('#').next()).collect();
        left_out.retain(|own| {
            !chosen.contains(own)
                && !classes.contains(own.as_str())
                && own.split('#').next().is_none_or(|class| !chosen.contains(class))
        });
        joined(left_out.iter().map(|own| format!("!{own}")), ',', MAX_ARGUMENT)
            .into_iter()
            .chain([String::new()])
            .take(1)
            .collect()
    } else if emission.chosen.is_empty() {
        vec!["no-test".to_owned()]
    } else {
        joined(patterns(&emission.chosen)?, ',', MAX_ARGUMENT)
    };
    lists.iter().try_for_each(|own| {
        write_call(
            out,
            &[
                &format!("-Dtest={own}"),
                "-DfailIfNoTests=false",
                "-Dsurefire.failIfNoSpecifiedTests=false",
            ],
        )
    })
}

/// From `a.B`, `a.B#c`, `a.B::c` or `a.B.c`, with any parameters after them.
fn surefire_pattern(name: &str) -> io::Result<String> {
    let mut pattern =
        name.split(['[', '(']).next().unwrap_or_default().replace("::", "#").replace('/', ".");
    let is_class =
        |text: &str| text.rsplit('.').next().is_some_and(|own| own.starts_with(char::is_uppercase));
    if let Some(dot) =
        pattern.rfind('.').filter(|&dot| !pattern.contains('#') && is_class(&pattern[..dot]))
    {
        pattern.replace_range(dot..=dot, "#");
    }
    if pattern.is_empty() || pattern.contains([',', '+', '!', '*', '?', '%']) {
        let error = Error::new(format!("Surefire cannot select `{}`", excerpt(name)));
        return Err(io::Error::other(error.with_remedy("name tests as CLASS#METHOD")));
    }
    Ok(pattern)
}
