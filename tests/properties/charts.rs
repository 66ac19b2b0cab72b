//! `simulate` on random specs, against a naive simulator that lists every derivation.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use proptest::prelude::*;
use suitecut::Limits;
use suitecut::formats::read_spec;
use suitecut::lsc::{Bound, Conflict, ConflictKind, Verdict, all_sentences, simulate};

use crate::naive_charts::{
    Chart, Conflicts, EXTERNAL, Element, Event, Kind, MESSAGES, State, Term,
};

const LENGTH: usize = 5;

/// An event, or else a nonterminal. Each grammar's first alternative starts it.
type Symbol = Result<Event, usize>;

/// Letters stand for random events, and digits for nonterminals.
const GRAMMARS: [&[(usize, &str)]; 6] = [
    &[(0, "10"), (0, ""), (1, "p"), (1, "q"), (1, "r")],
    &[(0, "01"), (0, "p"), (1, "q"), (1, "rp")],
    &[(0, "p0q0"), (0, "")],
    &[(0, "p0q"), (0, "1"), (1, "r1"), (1, "r"), (1, "s")],
    &[(0, "00"), (0, "p"), (0, "q1r"), (1, "s"), (1, "")],
    &[(0, "1p1"), (0, "q2"), (1, "0r"), (1, ""), (1, "ssr"), (2, "p2")],
];

fn element(rng: &mut Rng, drives: bool, depth: usize) -> Element {
    let plain =
        |rng: &mut Rng| if rng.bool() { Term::Local(0) } else { Term::Constant(rng.i8(0..=1)) };
    let equal = |rng: &mut Rng| {
        Kind::Equal(
            if rng.u8(..4) > 0 { Term::Attribute(rng.usize(1..=2), 0) } else { Term::Local(0) },
            plain(rng),
        )
    };
    let block = |rng: &mut Rng, least| {
        (0..rng.usize(least..=2)).map(|_| element(rng, drives, depth + 1)).collect()
    };
    let choice = rng.usize(..if depth < 2 { 14 } else { 12 });
    let kind = match choice {
        0 => Kind::Message(
            rng.usize(..EXTERNAL),
            if depth == 0 { Term::Local(rng.usize(..2)) } else { plain(rng) },
        ),
        1..=4 => Kind::Message(rng.usize(EXTERNAL - 1..MESSAGES.len()), plain(rng)),
        5..=8 if drives => Kind::Write(
            rng.usize(1..=2),
            if rng.bool() { plain(rng) } else { Term::Attribute(rng.usize(1..=2), rng.i8(0..=1)) },
        ),
        5..=8 | 10 => Kind::Message(rng.usize(..MESSAGES.len()), plain(rng)),
        9 | 11 => equal(rng),
        12 => Kind::If(Box::new(equal(rng)), block(rng, 1), block(rng, 0)),
        _ => Kind::Loop(rng.u8(1..=2), block(rng, 1)),
    };
    let forbidden = (choice == 10 || choice == 11) && rng.bool();
    Element { id: rng.u32(..), kind, hot: rng.u8(..4) < if drives { 2 } else { 1 }, forbidden }
}

fn text(kind: &Kind) -> String {
    let term = |term: &Term| match term {
        Term::Constant(value) => value.to_string(),
        Term::Local(local) => format!("v{local}"),
        Term::Attribute(object, more) => format!("O{object}.n + {more}"),
    };
    match kind {
        Kind::Message(message, value) => {
            let (from, to, name) = MESSAGES[*message];
            format!("O{from} -> O{to}: {name}({})", term(value))
        }
        Kind::Write(object, value) => format!("O{object}.n := {}", term(value)),
        Kind::Equal(a, b) => format!("{} = {}", term(a), term(b)),
        Kind::If(condition, a, b) => {
            format!("if {} {} else {}", text(condition), block_text(a), block_text(b))
        }
        Kind::Loop(count, body) => format!("loop {count} {}", block_text(body)),
        Kind::Running(..) => unreachable!(),
    }
}

fn block_text(block: &[Element]) -> String {
    let line = |own: &Element| {
        let words =
            [["", "forbid"][usize::from(own.forbidden)], ["cold", "hot"][usize::from(own.hot)]];
        format!("{} {}\n", words.join(" "), text(&own.kind))
    };
    format!("{{\n{}}}", block.iter().map(line).collect::<String>())
}

fn name((message, value): Event) -> String {
    format!("{}({value})", MESSAGES[message].2)
}

struct Case {
    charts: Vec<Chart>,
    productions: Vec<(usize, Vec<Symbol>)>,
}

impl Case {
    fn new(rng: &mut Rng) -> Self {
        let chart = |rng: &mut Rng| {
            let kind = Kind::Message(rng.usize(..MESSAGES.len()), Term::Local(0));
            let mut prechart =
                vec![Element { id: rng.u32(..), kind, hot: false, forbidden: false }];
            prechart.extend((rng.u8(..3) == 0).then(|| element(rng, false, 0)));
            [prechart, (0..rng.usize(1..=3)).map(|_| element(rng, true, 0)).collect()]
        };
        let charts = (0..rng.usize(2..=4)).map(|_| chart(rng)).collect();
        let events: Vec<Event> = (0..4).map(|_| (rng.usize(..EXTERNAL), rng.i8(0..=1))).collect();
        let symbol = |own: u8| {
            if own.is_ascii_digit() {
                Err(usize::from(own - b'0'))
            } else {
                Ok(events[usize::from(own - b'p')])
            }
        };
        let rules = GRAMMARS[rng.usize(..GRAMMARS.len())].iter();
        Self {
            charts,
            productions: rules
                .map(|(head, body)| (*head, body.bytes().map(symbol).collect()))
                .collect(),
        }
    }

    fn text(&self) -> String {
        let mut text = "environment O0\nsystem O1, O2\nvar O1.n: 0..2\nvar O2.n: 0..2\n".to_owned();
        MESSAGES.iter().for_each(|(from, to, name)| {
            text += &format!("event O{from} -> O{to}: {name}(0..1)\n")
        });
        for (number, [prechart, main]) in self.charts.iter().enumerate() {
            text += &format!(
                "chart C{number}(v0: 0..1, v1: 0..1) when {} then {}\n",
                block_text(prechart),
                block_text(main)
            );
        }
        let symbol =
            |own: &Symbol| own.map_or_else(|inner| format!("N{inner} "), |event| name(event) + " ");
        let rule = |(head, body): &(usize, Vec<Symbol>)| {
            format!("N{head} -> empty {}\n", body.iter().map(symbol).collect::<String>())
        };
        format!("{text}grammar {{\n{}}}", self.productions.iter().map(rule).collect::<String>())
    }

    /// The sentence of each leftmost derivation. No form that matters has very many nonterminals.
    fn sentences(&self) -> Vec<Vec<Event>> {
        let (mut sentences, mut pending) = (Vec::new(), vec![vec![Err(0)]]);
        while let Some(form) = pending.pop() {
            match form.iter().position(Symbol::is_err) {
                _ if form.iter().flatten().count() > LENGTH || form.len() > 2 * LENGTH + 2 => {}
                None => sentences.push(form.into_iter().flatten().collect()),
                Some(at) => {
                    let bodies = self.productions.iter().filter(|(head, _)| form[at] == Err(*head));
                    pending.extend(
                        bodies.map(|(_, body)| [&form[..at], body, &form[at + 1..]].concat()),
                    );
                }
            }
        }
        sentences
    }

    /// The conflicts of `sentence`. Its stable states are added to `seen`.
    fn run(&self, sentence: &[Event], seen: &mut BTreeSet<State>) -> Conflicts {
        let (mut states, mut conflicts) = (BTreeSet::from([State::default()]), Conflicts::new());
        for &event in sentence {
            states = states
                .iter()
                .flat_map(|state| state.super_step(&self.charts, event, &mut conflicts))
                .collect();
            seen.extend(states.clone());
        }
        conflicts.into_iter().chain(states.iter().flat_map(State::at_end)).collect()
    }
}

fn key(conflict: &Conflict) -> (String, usize) {
    let chart = if conflict.kind == ConflictKind::Divergence {
        0
    } else {
        conflict.chart[1..].parse().unwrap()
    };
    (format!("{:?}", conflict.kind), chart)
}

proptest! {
    #![proptest_config(crate::cases(400))]

    #[test]
    fn simulating_equals_running_every_derivation(seed: u64) {
        let case = Case::new(&mut Rng::with_seed(seed));
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, case.text()).unwrap();
        let spec = read_spec(file.path(), &mut Vec::new()).unwrap();
        let (sentences, mut seen) = (case.sentences(), BTreeSet::from([State::default()]));
        let distinct: BTreeSet<&Vec<Event>> = sentences.iter().collect();
        let runs: BTreeMap<_, _> = distinct.into_iter().map(|own| (own, case.run(own, &mut seen))).collect();
        let mut shortest = BTreeMap::new();
        for (sentence, &(kind, chart)) in runs.iter().flat_map(|(sentence, found)| found.iter().map(move |own| (sentence, own))) {
            let length = shortest.entry((kind.to_owned(), chart)).or_insert(LENGTH);
            *length = sentence.len().min(*length);
        }

        let [bounded, whole] = [Some(LENGTH), None].map(|max_length| simulate(&spec, Bound { max_length, ..Bound::default() }, &Limits::default()));
        let conflicting = sentences.iter().filter(|own| !runs[own].is_empty()).count();
        let counts = bounded.checked.clone().unwrap().1;
        prop_assert_eq!((bounded.states, counts.sentences, counts.conflicting), (seen.len(), Some(sentences.len().into()), Some(conflicting.into())), "{}", case.text());
        prop_assert_eq!(bounded.verdict == Verdict::Consistent, conflicting == 0);
        for result in [&bounded, &whole] {
            let within = result.conflicts.iter().rev().filter(|own| own.sentence.len() <= LENGTH);
            prop_assert_eq!(&within.map(|own| (key(own), own.sentence.len())).collect::<BTreeMap<_, _>>(), &shortest, "{}", case.text());
            for conflict in &result.conflicts {
                let events = (0..EXTERNAL).flat_map(|message| [(message, 0), (message, 1)]);
                let event = |word: &String| events.clone().find(|&own| name(own) == *word).unwrap();
                let (trace, sentence): (Vec<_>, Vec<_>) = (conflict.trace.iter().map(event).collect(), conflict.sentence.iter().map(event).collect());
                prop_assert!(sentence.starts_with(&trace) && (sentence.len() > LENGTH || runs.contains_key(&sentence)));
                prop_assert!(case.run(&trace, &mut seen).iter().any(|&(kind, chart)| (kind.to_owned(), chart) == key(conflict)));
            }
        }
        let mut listed = all_sentences(&spec, LENGTH, &Limits::default()).unwrap();
        listed.sort();
        prop_assert_eq!(listed, Vec::from_iter(runs.keys().map(|own| own.iter().copied().map(name).collect()).collect::<BTreeSet<Vec<_>>>()));
    }
}
