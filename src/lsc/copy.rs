//! A live copy of a chart: how it follows an event, and runs its hidden elements.

use fixedbitset::FixedBitSet;

use super::chart::{Argument, Chart, Element, Kind, MAIN, Occurrence, PRECHART};
use super::conflict::ConflictKind;
use super::spec::Event;
use crate::expr::{Code, FAULT};

/// The most rounds of loops that one settling may run.
const MAX_ROUNDS: usize = 1_000_000;

/// Evaluates code on a store, and notes the slots that it reads.
#[derive(Default)]
pub struct Reader {
    pub touched: FixedBitSet,
    stack: Vec<i64>,
}

impl Reader {
    pub fn value(&mut self, code: &Code, store: &[i64], locals: &[i64]) -> i64 {
        code.evaluate(&mut self.stack, locals, |slot| {
            self.touched.grow_and_insert(slot);
            store[slot]
        })
    }
}

/// Why a copy does not go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Finished,
    Dropped,
    /// Its loops run too long to follow.
    Abandoned,
    /// With the element at fault.
    Conflict(ConflictKind, usize),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Copy {
    pub chart: usize,
    /// `FAULT` where unbound.
    pub locals: Vec<i64>,
    /// A bit for each finished element, and then one for each block that is being run. A block that
    /// is left has its members' bits cleared, so equal cuts have equal bits.
    marks: FixedBitSet,
}

/// A copy, with what it needs to move.
pub struct Live<'a> {
    pub copy: &'a mut Copy,
    pub chart: &'a Chart,
    pub store: &'a [i64],
    pub reader: &'a mut Reader,
}

impl Copy {
    /// A copy with the empty cut.
    pub fn new(number: usize, chart: &Chart) -> Self {
        let mut copy = Self::finished(number, chart);
        copy.marks.insert(chart.elements.len() + PRECHART);
        copy
    }

    /// A copy that stands for all finished ones of its chart, and never moves.
    pub fn finished(number: usize, chart: &Chart) -> Self {
        let marks = FixedBitSet::with_capacity(chart.elements.len() + chart.blocks.len());
        Self { chart: number, locals: vec![FAULT; chart.locals.len()], marks }
    }

    pub fn is_finished(&self) -> bool {
        self.marks.is_clear()
    }

    fn is_in(&self, chart: &Chart, block: usize) -> bool {
        self.marks[chart.elements.len() + block]
    }

    pub fn is_active(&self, chart: &Chart) -> bool {
        !chart.is_existential && self.is_in(chart, MAIN)
    }

    fn is_enabled(&self, chart: &Chart, number: usize) -> bool {
        let element = &chart.elements[number];
        !self.marks[number]
            && !element.is_forbidden
            && self.is_in(chart, element.block)
            && element.after.iter().all(|&earlier| self.marks[earlier])
            && !element.kind.blocks().iter().any(|&block| self.is_in(chart, block))
    }

    pub fn enabled<'a>(&'a self, chart: &'a Chart) -> impl Iterator<Item = (usize, &'a Element)> {
        chart.elements.iter().enumerate().filter(|&(number, _)| self.is_enabled(chart, number))
    }

    pub fn can_evaluate(&self, element: &Element) -> bool {
        element.needs.iter().all(|&local| self.locals[local] != FAULT)
    }

    pub fn finish(&mut self, element: usize) {
        self.marks.insert(element);
    }
}

impl Live<'_> {
    fn value(&mut self, code: &Code) -> i64 {
        self.reader.value(code, self.store, &self.copy.locals)
    }

    /// The locals after matching, if `event` matches.
    fn matching(&mut self, occurrence: &Occurrence, event: &Event) -> Option<Vec<i64>> {
        if occurrence.message != event.message {
            return None;
        }
        let mut locals = self.copy.locals.clone();
        for (argument, &value) in occurrence.arguments.iter().zip(&event.values) {
            match argument {
                None => {}
                &Some(Argument::Local(local)) if locals[local] == value => {}
                &Some(Argument::Local(local))
                    if locals[local] == FAULT && self.chart.locals[local].1.contains(value) =>
                {
                    locals[local] = value;
                }
                Some(Argument::Value(code))
                    if self.reader.value(code, self.store, &locals) == value => {}
                _ => return None,
            }
        }
        Some(locals)
    }

    /// Passes the message `element` if `event` matches it.
    pub fn advance(&mut self, element: usize, event: &Event) -> bool {
        let Kind::Message(occurrence) = &self.chart.elements[element].kind else { return false };
        let Some(locals) = self.matching(occurrence, event) else { return false };
        self.copy.locals = locals;
        self.copy.finish(element);
        true
    }

    /// Advances on `event`, is violated by it, or ignores it.
    pub fn follow(&mut self, event: &Event) -> Result<(), End> {
        let (chart, mut violated) = (self.chart, None);
        for (number, element) in chart.elements.iter().enumerate() {
            let Kind::Message(occurrence) = &element.kind else { continue };
            if occurrence.message != event.message {
            } else if self.copy.is_enabled(chart, number) {
                if self.advance(number, event) {
                    return Ok(());
                }
            } else if (!element.is_forbidden || self.copy.is_in(chart, element.block))
                && self.matching(occurrence, event).is_some_and(|locals| locals == self.copy.locals)
                && (violated.is_none() || (element.is_forbidden && element.is_hot))
            {
                violated = Some(number);
            }
        }
        violated.map_or(Ok(()), |element| Err(self.violation(element)))
    }

    fn violation(&self, number: usize) -> End {
        let (chart, element) = (self.chart, &self.chart.elements[number]);
        let hot =
            self.copy.enabled(chart).find(|(_, own)| own.is_hot && self.copy.is_active(chart));
        match hot {
            _ if element.is_forbidden && element.is_hot => {
                self.conflict(ConflictKind::Violation, number)
            }
            Some((awaited, _)) => self.conflict(ConflictKind::Violation, awaited),
            None => End::Dropped,
        }
    }

    fn conflict(&self, kind: ConflictKind, element: usize) -> End {
        if self.chart.is_existential { End::Dropped } else { End::Conflict(kind, element) }
    }

    /// Runs hidden elements until none can move. Notes in `entered` if the main chart begins.
    pub fn settle(&mut self, entered: &mut bool) -> Result<(), End> {
        let (chart, mut rounds, mut seen) = (self.chart, 0usize, None);
        'again: loop {
            for (number, block) in chart.blocks.iter().enumerate() {
                for &forbidden in block
                    .forbidden
                    .iter()
                    .filter(|_| self.copy.is_in(chart, number))
                    .collect::<Vec<_>>()
                {
                    if let Kind::Condition(code) = &chart.elements[forbidden].kind
                        && self.copy.can_evaluate(&chart.elements[forbidden])
                        && self.test(code, forbidden)?
                    {
                        return Err(self.violation(forbidden));
                    }
                }
            }
            for (number, block) in chart.blocks.iter().enumerate() {
                if !self.copy.is_in(chart, number)
                    || !block.members.iter().all(|&member| self.copy.marks[member])
                {
                    continue;
                } else if number == MAIN {
                    return Err(End::Finished);
                }
                self.leave(number);
                match block.owner {
                    None => {
                        self.enter(MAIN);
                        *entered = true;
                    }
                    Some(owner) if matches!(chart.elements[owner].kind, Kind::If { .. }) => {
                        self.copy.finish(owner)
                    }
                    Some(owner) => {
                        rounds += 1;
                        // Brent's method finds a repeat with one saved copy.
                        if seen.as_ref() == Some(&*self.copy) {
                            return Err(self.conflict(ConflictKind::Divergence, owner));
                        } else if rounds > MAX_ROUNDS {
                            return Err(End::Abandoned);
                        } else if rounds.is_power_of_two() {
                            seen = Some(self.copy.clone());
                        }
                    }
                }
                continue 'again;
            }
            for number in 0..chart.elements.len() {
                if self.copy.is_enabled(chart, number) && self.run_hidden(number)? {
                    continue 'again;
                }
            }
            return Ok(());
        }
    }

    fn test(&mut self, code: &Code, element: usize) -> Result<bool, End> {
        match self.value(code) {
            FAULT => Err(self.conflict(ConflictKind::Domain, element)),
            value => Ok(value != 0),
        }
    }

    /// Whether the enabled element moved.
    fn run_hidden(&mut self, number: usize) -> Result<bool, End> {
        let element = &self.chart.elements[number];
        match &element.kind {
            Kind::Message(_) | Kind::Write(_) => return Ok(false),
            _ if !self.copy.can_evaluate(element) => return Ok(false),
            Kind::Let(local, code) => {
                self.test(code, number)?;
                self.copy.locals[*local] = self.value(code);
                self.copy.finish(number);
            }
            Kind::Condition(code) => {
                match (self.test(code, number)?, self.chart.blocks[element.block].owner) {
                    (true, _) => self.copy.finish(number),
                    _ if element.is_hot => return Ok(false),
                    (_, None) => return Err(End::Dropped),
                    (_, Some(owner)) => {
                        self.leave(element.block);
                        self.finish_compound(owner);
                    }
                }
            }
            Kind::If { condition, blocks } => {
                let holds = self.test(condition, number)?;
                self.enter(blocks[usize::from(!holds)]);
            }
            Kind::Loop { condition, counter, body } => {
                counter
                    .iter()
                    .for_each(|&own| self.copy.locals[own] = self.copy.locals[own].max(-1) + 1);
                if self.test(condition, number)? {
                    self.enter(*body)
                } else {
                    self.finish_compound(number)
                }
            }
        }
        Ok(true)
    }

    fn enter(&mut self, block: usize) {
        self.copy.marks.insert(self.chart.elements.len() + block);
    }

    fn finish_compound(&mut self, element: usize) {
        self.reset_counter(element);
        self.copy.finish(element);
    }

    fn reset_counter(&mut self, element: usize) {
        if let Kind::Loop { counter: Some(counter), .. } = self.chart.elements[element].kind {
            self.copy.locals[counter] = FAULT;
        }
    }

    fn leave(&mut self, block: usize) {
        let chart = self.chart;
        self.copy.marks.remove(chart.elements.len() + block);
        chart.blocks[block].own_locals.iter().for_each(|&local| self.copy.locals[local] = FAULT);
        for &member in &chart.blocks[block].members {
            self.copy.marks.remove(member);
            self.reset_counter(member);
            chart.elements[member].kind.blocks().iter().for_each(|&inner| self.leave(inner));
        }
    }
}
