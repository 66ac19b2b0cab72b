//! The semantics of charts once more, as plainly as can be: a copy is what remains of its chart.

use std::collections::BTreeSet;

/// Objects are 0 for the environment, and 1 and 2, which each have an attribute in `0..2`.
pub const MESSAGES: [(usize, usize, &str); 5] =
    [(0, 1, "a"), (0, 2, "b"), (0, 1, "c"), (1, 2, "x"), (1, 1, "y")];
pub const EXTERNAL: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    Constant(i8),
    Local(usize),
    /// An object's attribute, plus a number.
    Attribute(usize, i8),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Message(usize, Term),
    Write(usize, Term),
    Equal(Term, Term),
    If(Box<Kind>, Vec<Element>, Vec<Element>),
    Loop(u8, Vec<Element>),
    /// A block that is being run, with its lifelines and the loop that follows it.
    Running(u8, Vec<Element>, Option<Box<Kind>>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Element {
    pub id: u32,
    pub kind: Kind,
    pub hot: bool,
    pub forbidden: bool,
}

pub type Chart = [Vec<Element>; 2];
pub type Event = (usize, i8);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Copy {
    chart: usize,
    active: bool,
    locals: [Option<i8>; 2],
    rest: Vec<Element>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct State {
    store: [i8; 3],
    copies: BTreeSet<Copy>,
}

/// Each a kind and a chart. A divergence has no one chart.
pub type Conflicts = BTreeSet<(&'static str, usize)>;

fn lifelines(kind: &Kind) -> u8 {
    let all = |block: &[Element]| {
        block.iter().filter(|own| !own.forbidden).fold(0, |all, own| all | lifelines(&own.kind))
    };
    let object = |term: &Term| if let Term::Attribute(object, _) = term { 1 << object } else { 0 };
    match kind {
        Kind::Message(message, _) => 1 << MESSAGES[*message].0 | 1 << MESSAGES[*message].1,
        Kind::Write(object, _) => 1 << object,
        Kind::Equal(a, b) => Some(object(a) | object(b)).filter(|&own| own != 0).unwrap_or(7),
        Kind::If(condition, a, b) => lifelines(condition) | all(a) | all(b),
        Kind::Loop(_, body) => all(body),
        Kind::Running(own, ..) => *own,
    }
}

/// The enabled elements, or else the forbidden ones in scope.
fn current(block: &[Element], forbidden: bool) -> Vec<Element> {
    let (mut found, mut busy) = (Vec::new(), 0);
    for element in block {
        match &element.kind {
            Kind::Running(_, inner, _) => found.extend(current(inner, forbidden)),
            kind if element.forbidden == forbidden
                && (forbidden || busy & lifelines(kind) == 0) =>
            {
                found.push(element.clone())
            }
            _ => {}
        }
        busy |= if element.forbidden { 0 } else { lifelines(&element.kind) };
    }
    found
}

/// Replaces the element `id` by `with`, or with `leave` drops the block that holds it.
fn rewrite(block: &mut Vec<Element>, id: u32, with: Option<&Kind>, leave: bool) {
    block.retain_mut(|element| match &mut element.kind {
        kind if element.id == id => with.map(|with| kind.clone_from(with)).is_some(),
        Kind::Running(_, inner, _) if leave && inner.iter().any(|own| own.id == id) => false,
        Kind::Running(_, inner, _) => {
            rewrite(inner, id, with, leave);
            true
        }
        _ => true,
    });
}

/// A running block that has nothing left to do, with what follows it.
fn ended(block: &[Element]) -> Option<(u32, Option<Box<Kind>>)> {
    block.iter().find_map(|element| match &element.kind {
        Kind::Running(_, inner, next) if inner.iter().all(|own| own.forbidden) => {
            Some((element.id, next.clone()))
        }
        Kind::Running(_, inner, _) => ended(inner),
        _ => None,
    })
}

fn plain_messages(block: &[Element]) -> Vec<Element> {
    let inner = |element: &Element| match &element.kind {
        Kind::If(_, a, b) => [plain_messages(a), plain_messages(b)].concat(),
        Kind::Loop(_, body) => plain_messages(body),
        _ => Vec::from_iter((!element.forbidden).then(|| element.clone())),
    };
    block.iter().flat_map(inner).collect()
}

impl Copy {
    fn value(&self, term: Term, store: &[i8; 3]) -> Option<i8> {
        match term {
            Term::Constant(value) => Some(value),
            Term::Local(local) => self.locals[local],
            Term::Attribute(object, more) => Some(store[object] + more),
        }
    }

    fn holds(&self, kind: &Kind, store: &[i8; 3]) -> bool {
        matches!(*kind, Kind::Equal(a, b) if self.value(a, store) == self.value(b, store))
    }

    fn awaited(&self) -> Vec<Element> {
        current(&self.rest, false).into_iter().filter(|own| own.hot && self.active).collect()
    }

    fn advanced(&self, (message, value): Event, store: &[i8; 3]) -> Option<Self> {
        current(&self.rest, false).into_iter().find_map(|element| {
            let Kind::Message(own, term) = element.kind else { return None };
            let mut next = self.clone();
            if let Term::Local(local) = term {
                next.locals[local].get_or_insert(value);
            }
            rewrite(&mut next.rest, element.id, None, false);
            (own == message && next.value(term, store) == Some(value)).then_some(next)
        })
    }

    /// `Err` for a conflict, and `None` if the copy is dropped.
    fn violated(self, by: &[Element]) -> Result<Option<Self>, usize> {
        match by {
            [] => Ok(Some(self)),
            _ if by.iter().any(|own| own.forbidden && own.hot) || !self.awaited().is_empty() => {
                Err(self.chart)
            }
            _ => Ok(None),
        }
    }

    fn settled(mut self, charts: &[Chart], store: &[i8; 3]) -> Result<Option<Self>, usize> {
        loop {
            if let Some(forbidden) =
                current(&self.rest, true).into_iter().find(|own| self.holds(&own.kind, store))
            {
                return self.violated(&[forbidden]);
            } else if self.rest.iter().all(|own| own.forbidden) {
                if std::mem::replace(&mut self.active, true) {
                    return Ok(None);
                }
                self.rest = charts[self.chart][1].clone();
            } else if let Some((id, next)) = ended(&self.rest) {
                rewrite(&mut self.rest, id, next.as_deref(), false);
            } else {
                let can_move = |own: &Element| match own.kind {
                    Kind::Equal(..) => !own.hot || self.holds(&own.kind, store),
                    _ => matches!(own.kind, Kind::If(..) | Kind::Loop(..)),
                };
                let Some(Element { id, kind, .. }) =
                    current(&self.rest, false).into_iter().find(can_move)
                else {
                    return Ok(Some(self));
                };
                let leaves = matches!(kind, Kind::Equal(..)) && !self.holds(&kind, store);
                let run = |block: &Vec<Element>, next| {
                    Some(Kind::Running(lifelines(&kind), block.clone(), next))
                };
                let with = match &kind {
                    _ if leaves && self.rest.iter().any(|own| own.id == id) => return Ok(None),
                    Kind::If(condition, a, b) => {
                        run(if self.holds(condition, store) { a } else { b }, None)
                    }
                    Kind::Loop(count @ 1.., body) => {
                        run(body, Some(Box::new(Kind::Loop(count - 1, body.clone()))))
                    }
                    _ => None,
                };
                rewrite(&mut self.rest, id, with.as_ref(), leaves);
            }
        }
    }
}

impl State {
    fn each(
        mut self,
        change: impl Fn(Copy) -> Result<Option<Copy>, usize>,
    ) -> Result<Self, Conflicts> {
        let results: Vec<_> = self.copies.iter().cloned().map(change).collect();
        let conflicts: Conflicts =
            results.iter().filter_map(|own| Some(("Violation", own.clone().err()?))).collect();
        self.copies = results.into_iter().flatten().flatten().collect();
        if conflicts.is_empty() { Ok(self) } else { Err(conflicts) }
    }

    fn send(&self, charts: &[Chart], event: Event) -> Result<Self, Conflicts> {
        let store = &self.store;
        let mut next = self.clone().each(|copy| match copy.advanced(event, store) {
            Some(advanced) => Ok(Some(advanced)),
            None => {
                let mut others = [plain_messages(&charts[copy.chart].concat()), current(&copy.rest, true)].concat();
                others.retain(|own| matches!(own.kind, Kind::Message(message, term) if (message, copy.value(term, store)) == (event.0, Some(event.1))));
                copy.violated(&others)
            }
        })?;
        for (chart, [prechart, _]) in charts.iter().enumerate() {
            next.copies.extend(
                Copy { chart, active: false, locals: [None; 2], rest: prechart.clone() }
                    .advanced(event, store),
            );
        }
        next.each(|copy| copy.settled(charts, store))
    }

    /// The stable states after `event`. Conflicts are added to `conflicts`.
    pub fn super_step(
        &self,
        charts: &[Chart],
        event: Event,
        conflicts: &mut Conflicts,
    ) -> BTreeSet<Self> {
        let (mut stable, mut seen) = (BTreeSet::new(), BTreeSet::new());
        match self.send(charts, event) {
            Ok(next) => next.explore(charts, &mut Vec::new(), &mut seen, &mut stable, conflicts),
            Err(found) => conflicts.extend(found),
        }
        stable
    }

    fn explore(
        self,
        charts: &[Chart],
        path: &mut Vec<Self>,
        seen: &mut BTreeSet<Self>,
        stable: &mut BTreeSet<Self>,
        conflicts: &mut Conflicts,
    ) {
        conflicts.extend(path.contains(&self).then_some(("Divergence", 0)));
        if !seen.insert(self.clone()) {
            return;
        }
        path.push(self.clone());
        let (mut can_move, mut stuck) = (false, Conflicts::new());
        for copy in self.copies.iter().filter(|copy| copy.active) {
            for element in current(&copy.rest, false) {
                let next = match element.kind {
                    Kind::Message(..EXTERNAL, _) => continue,
                    Kind::Message(message, term) => {
                        self.send(charts, (message, copy.value(term, &self.store).unwrap())).ok()
                    }
                    Kind::Write(object, term) => {
                        let (mut next, mut moved) = (self.clone(), copy.clone());
                        next.store[object] = copy.value(term, &self.store).unwrap();
                        if !(0..=2).contains(&next.store[object]) {
                            conflicts.insert(("Domain", copy.chart));
                            can_move = true;
                            continue;
                        }
                        rewrite(&mut moved.rest, element.id, None, false);
                        next.copies.remove(copy);
                        next.copies.insert(moved);
                        let store = next.store;
                        next.each(|copy| copy.settled(charts, &store)).ok()
                    }
                    _ => None,
                };
                stuck.extend(element.hot.then_some(("Stuck", copy.chart)));
                can_move |=
                    next.map(|next| next.explore(charts, path, seen, stable, conflicts)).is_some();
            }
        }
        path.pop();
        if !can_move {
            stable.extend(stuck.is_empty().then_some(self));
            conflicts.extend(stuck);
        }
    }

    pub fn at_end(&self) -> Conflicts {
        self.copies
            .iter()
            .filter(|copy| !copy.awaited().is_empty())
            .map(|copy| ("Unfinished", copy.chart))
            .collect()
    }
}
