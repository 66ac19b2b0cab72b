//! What differs between two outlines of a file, as narrowly as is safe.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use crate::syntax::{Kind, Lines, Outline, Statement, Unit};

pub enum Difference {
    /// Statements of this old function changed. Whoever got there ran one of the lines `reach`.
    Body { unit: usize, changed: Lines, reach: Lines },
    /// This old unit is gone, or changed in a way that its users can see without running it.
    Old(usize),
    /// The same, seen from the new outline.
    New(usize),
}

/// Also returns the new units whose bodies changed.
pub fn differences(old: &Outline, new: &Outline) -> (Vec<Difference>, Vec<usize>) {
    let key = |outline: &Outline, unit: usize| {
        (outline.path_of(unit).join("."), outline.units[unit].header)
    };
    let mut unmatched: HashMap<_, VecDeque<usize>> = HashMap::default();
    (0..old.units.len())
        .for_each(|unit| unmatched.entry(key(old, unit)).or_default().push_back(unit));
    let (mut found, mut rewritten, mut latest) = (Vec::new(), Vec::new(), None);
    let mut values = HashSet::default();
    let is_again = |own: &Unit| {
        own.kind == Kind::Value
            && own.parent.is_none()
            && !values.insert((own.name().to_owned(), own.surroundings))
    };
    let redefines = old.units.iter().any(is_again);
    for (number, after) in new.units.iter().enumerate() {
        let Some(unit) = unmatched.get_mut(&key(new, number)).and_then(VecDeque::pop_front) else {
            found.push(Difference::New(number));
            continue;
        };
        let before = &old.units[unit];
        // Only a plain function or an import can move without effect, and only if names keep their meaning.
        let is_ordered = redefines
            || !matches!(before.kind, Kind::Function | Kind::Import)
            || !before.decorators.is_empty()
            || new
                .mentions_of(after.name())
                .filter(|own| {
                    new.units[own.unit].name() == after.name()
                        && new.units[own.unit].parent == after.parent
                })
                .any(|own| own.unit != number);
        let overtaken = latest.filter(|&other| is_ordered && other > unit);
        latest = latest.max(is_ordered.then_some(unit));
        if overtaken.is_some() || before.has("yield") != after.has("yield") {
            found.extend(
                overtaken
                    .into_iter()
                    .chain([unit])
                    .map(Difference::Old)
                    .chain([Difference::New(number)]),
            );
        } else if !is_same(&before.body, &after.body) {
            let mut spans = Vec::new();
            let is_traced = narrow(&before.body, &after.body, &mut spans);
            if !is_traced || rebinds(old, before, new, after) {
                let changed =
                    spans.first().map_or(before.body_lines(), |(changed, _)| changed.clone());
                spans = vec![(changed, before.lines())];
            }
            found.extend(spans.into_iter().map(|(changed, reach)| Difference::Body {
                unit,
                changed,
                reach,
            }));
            // A function in which nothing is traced may run unseen.
            found.extend(
                (!before.body.iter().any(|own| own.is_traced)).then_some(Difference::Old(unit)),
            );
            rewritten.push(number);
        }
    }
    let mut gone: Vec<usize> = unmatched.into_values().flatten().collect();
    gone.sort_unstable();
    found.extend(gone.into_iter().map(Difference::Old));
    (found, rewritten)
}

fn is_same(old: &[Statement], new: &[Statement]) -> bool {
    old.iter().map(|own| own.hash).eq(new.iter().map(|own| own.hash))
}

/// Whether a name that both versions use is local in only one, which changes lines that did not change.
fn rebinds(old: &Outline, before: &Unit, new: &Outline, after: &Unit) -> bool {
    let bound = |outline: &Outline, unit: &Unit| -> HashSet<String> {
        unit.bound.iter().map(|&name| outline.names.name(name).to_owned()).collect()
    };
    let mentions =
        |outline: &Outline, unit, name: &str| outline.mentions_in(unit).any(|(own, _)| own == name);
    let declares = |unit: &Unit| ["global", "nonlocal"].iter().any(|keyword| unit.has(keyword));
    declares(before)
        || declares(after)
        || (bound(old, before).symmetric_difference(&bound(new, after)))
            .any(|name| mentions(old, before, name) && mentions(new, after, name))
}

/// Adds (changed lines, lines that tell who got there) for two blocks that differ. False if no lines
/// of the old block can tell.
fn narrow(old: &[Statement], new: &[Statement], spans: &mut Vec<(Lines, Lines)>) -> bool {
    let same = |(a, b): &(&Statement, &Statement)| a.hash == b.hash;
    let start = old.iter().zip(new).take_while(same).count();
    let kept = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(same).count();
    let (gone, come) = (&old[start..old.len() - kept], &new[start..new.len() - kept]);
    let mark = |position: usize, changed: &[Statement], spans: &mut Vec<_>| {
        // What runs just before or after a place stands for it. A label can lead to any later line.
        let anchor = old.iter().take(position + 1).rfind(|own| own.is_traced)?;
        let near = if changed.is_empty() { std::slice::from_ref(anchor) } else { changed };
        let end = |statements: &[Statement]| *statements[statements.len() - 1].lines.end();
        spans.push((*near[0].lines.start()..=end(near), *anchor.lines.start()..=end(old)));
        Some(())
    };
    if gone.iter().chain(come).any(|own| own.leaks) {
        return false;
    } else if gone.len() != come.len() {
        return mark(start, gone, spans).is_some();
    }
    (start..).zip(gone.iter().zip(come)).filter(|(_, pair)| !same(pair)).all(
        |(position, (before, after))| {
            let mut blocks = before.blocks.iter().zip(&after.blocks);
            let is_inside = before.header == after.header
                && before.blocks.len() == after.blocks.len()
                && blocks.all(|(old, new)| {
                    is_same(old, new)
                        || stacker::maybe_grow(64 << 10, 1 << 20, || narrow(old, new, spans))
                });
            is_inside || mark(position, std::slice::from_ref(before), spans).is_some()
        },
    )
}
