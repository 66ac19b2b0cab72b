//! The charts of an `.lsc` file.

use fixedbitset::FixedBitSet;

use super::{Parser, check_count, check_distinct, parameter};
use crate::error::{Error, Result, declared_twice, excerpt};
use crate::expr::{self, Binary, Code, Domain, Expr, Instruction, Op};
use crate::lsc::{Argument, Block, Chart, Element, Kind, Occurrence};

const MAX_ELEMENTS: usize = 2000;
const MAX_DEPTH: usize = 200;

struct Builder<'p, 'a> {
    parser: &'p mut Parser<'a>,
    chart: Chart,
    /// The locals, with no name for those that are out of scope.
    visible: Vec<(String, Domain)>,
    /// The locals that an earlier element binds.
    bound: FixedBitSet,
    /// Whether the elements drive the system, as in a main chart, or only watch.
    drives: bool,
    depth: usize,
}

/// An element in the making.
#[derive(Default)]
struct Uses {
    lifelines: FixedBitSet,
    locals: Vec<usize>,
}

impl Parser<'_> {
    pub(super) fn chart(&mut self) -> Result<()> {
        let (line, is_existential) =
            (self.tokens.peek().line.into(), self.tokens.eat("existential"));
        self.tokens.eat("chart");
        let name = self.tokens.name()?.to_owned();
        if self.spec.charts.iter().any(|other| other.name == name) {
            return Err(Error::new(format!("there are two charts named `{}`", excerpt(name)))
                .with_remedy("rename one"));
        }
        let locals = self.bracketed(parameter)?;
        check_distinct(&locals)?;
        let (visible, elements, blocks) = (locals.clone(), Vec::new(), vec![Block::default(); 2]);
        let chart = Chart { name, is_existential, locals, elements, blocks };
        let mut builder = Builder {
            parser: self,
            chart,
            visible,
            bound: FixedBitSet::new(),
            drives: false,
            depth: 0,
        };
        let has_prechart = !is_existential || builder.parser.tokens.at("when");
        if has_prechart {
            builder.parser.tokens.skip_newlines();
            builder.parser.tokens.expect("when")?;
        }
        builder.members(0)?;
        if has_prechart {
            builder.parser.tokens.skip_newlines();
            builder.parser.tokens.expect("then")?;
            builder.drives = !is_existential;
            builder.members(1)?;
        }
        let chart = builder.chart;
        if chart.minimal_messages().next().is_none() {
            self.note(
                line,
                &format!(
                    "the chart `{}` never starts, as no message comes first in it",
                    excerpt(&chart.name)
                ),
            );
        }
        self.spec.charts.push(chart);
        Ok(())
    }
}

impl Builder<'_, '_> {
    /// Reads `{ ... }` into `block`, and returns the lifelines that it has.
    fn members(&mut self, block: usize) -> Result<FixedBitSet> {
        self.parser.tokens.skip_newlines();
        self.parser.tokens.expect("{")?;
        let mut last = vec![None; self.parser.spec.objects.len()];
        loop {
            while self.parser.tokens.eat(";")
                || self.parser.tokens.peek().kind == expr::Kind::Newline
            {
                self.parser.tokens.skip_newlines();
            }
            if self.parser.tokens.eat("}") {
                return Ok((0..last.len()).filter(|&object| last[object].is_some()).collect());
            }
            self.element(block, &mut last)?;
            if !self.parser.tokens.at("}") && !self.parser.tokens.at(";") {
                self.parser.tokens.end_line()?;
            }
        }
    }

    /// `last` has the block's last member on each lifeline.
    fn element(&mut self, block: usize, last: &mut [Option<usize>]) -> Result<()> {
        let tokens = &mut self.parser.tokens;
        let (first, number) = (tokens.peek(), self.chart.elements.len());
        if number == MAX_ELEMENTS {
            return Err(first
                .error("the chart has more than 2,000 elements")
                .with_remedy("split it"));
        }
        let (mut is_hot, mut is_forbidden) = (self.drives, false);
        while let Some(word) = ["hot", "cold", "forbid"].into_iter().find(|word| tokens.eat(word)) {
            if word == "forbid" { is_forbidden = true } else { is_hot = word == "hot" }
        }
        let head = tokens.source[first.start..].lines().next().unwrap_or_default();
        let text = head.split(['{', '}', '#', ';']).next().unwrap_or_default().trim().to_owned();
        let (line, after, needs) = (first.line.into(), Vec::new(), Vec::new());
        let kind = Kind::Condition(Code::constant(1));
        self.chart.elements.push(Element {
            kind,
            is_hot,
            is_forbidden,
            block,
            after,
            needs,
            line,
            text,
        });
        let mut uses = Uses::default();
        let kind = self.kind(number, &mut uses).map_err(|error| error.or_on_line(line))?;
        let element = &mut self.chart.elements[number];
        if is_forbidden && !matches!(kind, Kind::Message(_) | Kind::Condition(_)) {
            return Err(first
                .error("only a message or a condition can be forbidden")
                .with_remedy("remove `forbid`"));
        } else if is_forbidden {
            self.chart.blocks[block].forbidden.push(number);
        } else {
            self.chart.blocks[block].members.push(number);
            element.after =
                uses.lifelines.ones().filter_map(|object| last[object].replace(number)).collect();
        }
        (element.kind, element.needs) = (kind, uses.locals);
        Ok(())
    }

    fn kind(&mut self, number: usize, uses: &mut Uses) -> Result<Kind> {
        let tokens = &mut self.parser.tokens;
        if tokens.ahead(1).is("->") {
            return self.message(self.chart.elements[number].is_forbidden, uses).map(Kind::Message);
        } else if tokens.eat("if") {
            return self.branches(number, uses);
        } else if tokens.at("while") || tokens.at("loop") {
            return self.repetition(number, uses);
        } else if tokens.eat("let") {
            let name = tokens.name()?.to_owned();
            tokens.expect("=")?;
            let (code, domain) = self
                .parser
                .spec
                .variables
                .compile(&Expr::read(&mut self.parser.tokens)?, &self.visible)?;
            self.evaluates(&code, uses)?;
            let domain = if let Domain::Range(..) = domain { Domain::INTEGERS } else { domain };
            return Ok(Kind::Let(self.add_local(name, domain)?, code));
        }
        let expr = Expr::read(tokens)?;
        if !tokens.eat(":=") {
            return self.condition(&expr, uses).map(Kind::Condition);
        } else if !self.drives {
            return Err(Error::new("only a main chart can write")
                .with_remedy("move the write after `then`, or compare with `=`"));
        }
        let variables = &self.parser.spec.variables;
        let update = variables.unchecked_update(
            &expr,
            &Expr::read(&mut self.parser.tokens)?,
            &self.visible,
        )?;
        self.needs(&update.slot, uses)?;
        self.needs(&update.value, uses)?;
        // The code of a slot starts with one of its variable's.
        if let Some(&Instruction::Constant(slot)) = update.slot.0.first() {
            uses.lifelines.grow_and_insert(self.parser.owner(slot as usize)? as usize);
        }
        Ok(Kind::Write(update))
    }

    fn add_local(&mut self, name: String, domain: Domain) -> Result<usize> {
        if !name.is_empty() && self.visible.iter().any(|(other, _)| *other == name) {
            return Err(declared_twice(&name));
        }
        self.bound.grow_and_insert(self.visible.len());
        self.visible.push((name.clone(), domain.clone()));
        self.chart.locals.push((name, domain));
        Ok(self.visible.len() - 1)
    }

    fn needs(&self, code: &Code, uses: &mut Uses) -> Result<()> {
        for instruction in &code.0 {
            let &Instruction::Local(local) = instruction else { continue };
            if !self.bound.contains(local as usize) {
                let name = excerpt(&self.visible[local as usize].0);
                return Err(Error::new(format!("`{name}` is not bound here")).with_remedy(
                    "make it an argument of an earlier message that is external or in the prechart",
                ));
            }
            uses.locals.push(local as usize);
        }
        Ok(())
    }

    /// Puts an element on the lifelines of the objects that `code` mentions, or else on all.
    fn evaluates(&self, code: &Code, uses: &mut Uses) -> Result<()> {
        for instruction in &code.0 {
            if let &(Instruction::Slot(slot) | Instruction::Load(slot)) = instruction {
                uses.lifelines.grow_and_insert(self.parser.owner(slot as usize)? as usize);
            }
        }
        if uses.lifelines.is_clear() {
            uses.lifelines.extend(0..self.parser.spec.objects.len());
        }
        self.needs(code, uses)
    }

    fn condition(&mut self, expr: &Expr, uses: &mut Uses) -> Result<Code> {
        let code = self.parser.spec.variables.compile_as(expr, &self.visible, &Domain::Boolean)?;
        self.evaluates(&code, uses).map(|()| code)
    }

    /// Reads a block of `owner` with `read`. Returns it, and what is bound at its end.
    fn block(
        &mut self,
        owner: usize,
        uses: &mut Uses,
        read: impl FnOnce(&mut Self, usize) -> Result<FixedBitSet>,
    ) -> Result<(usize, FixedBitSet)> {
        let (block, locals, before) =
            (self.chart.blocks.len(), self.visible.len(), self.bound.clone());
        self.chart.blocks.push(Block { owner: Some(owner), ..Block::default() });
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(
                Error::new("blocks are nested more than 200 deep").with_remedy("split the chart")
            );
        }
        uses.lifelines.union_with(&read(self, block)?);
        self.depth -= 1;
        self.visible[locals..].iter_mut().for_each(|(name, _)| name.clear());
        self.chart.blocks[block].own_locals.extend(locals..self.visible.len());
        Ok((block, std::mem::replace(&mut self.bound, before)))
    }

    fn branches(&mut self, number: usize, uses: &mut Uses) -> Result<Kind> {
        let expr = Expr::read(&mut self.parser.tokens)?;
        let condition = self.condition(&expr, uses)?;
        let (then, bound) = self.block(number, uses, Self::members)?;
        let (otherwise, also_bound) = self.block(number, uses, |this, block| {
            let tokens = &mut this.parser.tokens;
            if tokens.ahead(1).is("else") {
                tokens.skip_newlines();
            }
            if !tokens.eat("else") {
                return Ok(FixedBitSet::new());
            } else if !tokens.at("if") {
                return this.members(block);
            }
            let mut last = vec![None; this.parser.spec.objects.len()];
            this.element(block, &mut last)?;
            Ok((0..last.len()).filter(|&object| last[object].is_some()).collect())
        })?;
        self.bound = &bound & &also_bound;
        Ok(Kind::If { condition, blocks: [then, otherwise] })
    }

    /// `while CONDITION { }`, `loop COUNT { }`, or `loop { }`, which only a cold condition ends.
    fn repetition(&mut self, number: usize, uses: &mut Uses) -> Result<Kind> {
        let tokens = &mut self.parser.tokens;
        let is_while = tokens.advance().is("while");
        let expr = (is_while || !tokens.at("{")).then(|| Expr::read(tokens)).transpose()?;
        let (mut condition, mut counter) = (Code::constant(1), None);
        if let Some(expr) = expr.as_ref().filter(|_| is_while) {
            condition = self.condition(expr, uses)?;
        } else if let Some(expr) = expr {
            condition =
                self.parser.spec.variables.compile_as(&expr, &self.visible, &Domain::INTEGERS)?;
            self.needs(&condition, uses)?;
            let local = self.add_local(String::new(), Domain::INTEGERS)?;
            condition
                .0
                .extend([Instruction::Local(local as u32), Instruction::Binary(Binary::Greater)]);
            counter = Some(local);
        }
        let (body, bound) = self.block(number, uses, Self::members)?;
        self.chart.blocks[body].own_locals.extend(bound.difference(&self.bound));
        Ok(Kind::Loop { condition, counter, body })
    }

    fn message(&mut self, is_forbidden: bool, uses: &mut Uses) -> Result<Occurrence> {
        let key @ (sender, receiver, name) = self.parser.heading()?;
        let exprs = self.parser.bracketed(|tokens, _| Expr::read(tokens))?;
        let is_wildcard =
            |expr: &Expr| matches!(&expr.ops[..], [(Op::Name(name), _)] if name == "_");
        let is_external = self.parser.is_environment[sender as usize];
        let is_sent = self.drives && !is_external && !is_forbidden;
        let message = match self.parser.numbers.get(&key) {
            Some(&known) => known,
            None if is_external || exprs.iter().any(is_wildcard) => {
                let names = self
                    .parser
                    .spec
                    .messages
                    .iter()
                    .map(|own| own.name.as_str())
                    .filter(|&other| other != name);
                return Err(Error::new(format!(
                    "no event `{}` is declared between these objects",
                    excerpt(name)
                ))
                .suggesting(name, names, "declare it above, with `event`"));
            }
            None => {
                let variables = &self.parser.spec.variables;
                let domain =
                    |expr| Ok(variables.widened(&variables.compile(expr, &self.visible)?.1));
                let parameters = exprs.iter().map(domain).collect::<Result<_>>()?;
                self.parser.add_message(key, parameters)
            }
        };
        let spec = &self.parser.spec;
        check_count(name, exprs.len(), spec.messages[message].parameters.len())?;
        let mut arguments = Vec::new();
        for (expr, domain) in exprs.iter().zip(&spec.messages[message].parameters) {
            if is_wildcard(expr) && !is_sent {
                arguments.push(None);
                continue;
            }
            let code = spec.variables.compile_as(expr, &self.visible, domain)?;
            let local = if let [Instruction::Local(local)] = code.0[..] {
                Some(local as usize)
            } else {
                None
            };
            match local.filter(|_| !is_sent) {
                Some(local) if !is_forbidden => self.bound.grow_and_insert(local),
                Some(_) => {}
                None => self.needs(&code, uses)?,
            }
            arguments.push(Some(local.map_or(Argument::Value(code), Argument::Local)));
        }
        uses.lifelines.extend([sender as usize, receiver as usize]);
        Ok(Occurrence { message, arguments })
    }
}
