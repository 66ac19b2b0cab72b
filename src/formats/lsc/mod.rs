//! `.lsc` files: objects, variables, events, charts and a grammar.

mod chart;
mod grammar;

use std::path::Path;

use super::Notes;
use super::source::Source;
use crate::error::{Error, Place, Result, declared_twice, excerpt};
use crate::expr::{Dialect, Domain, Kind, Tokens};
use crate::lsc::{Message, Spec};

/// Reads charts and their grammar. What is odd but not wrong goes into `notes`.
pub fn read_spec(path: &Path, notes: &mut Notes) -> Result<Spec> {
    Source::read(path, |source| {
        let text = source.into_text()?;
        let spec = Spec { file: path.to_owned(), ..Spec::default() };
        let tokens = Tokens::new(&text, Dialect::Spec)?;
        Parser { tokens, spec, is_environment: Vec::new(), numbers: Default::default(), notes }
            .spec()
    })
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    spec: Spec,
    /// For each object.
    is_environment: Vec<bool>,
    /// Each message's number, by its sender, receiver and name.
    numbers: foldhash::HashMap<(u32, u32, &'a str), usize>,
    notes: &'a mut Notes,
}

impl<'a> Parser<'a> {
    fn spec(mut self) -> Result<Spec> {
        let mut rules = Vec::new();
        while self.tokens.peek().kind != Kind::End {
            let first = self.tokens.peek();
            let read = if first.is("grammar") {
                self.rules().map(|own| rules.extend(own))
            } else {
                self.item()
            };
            read.and_then(|()| self.tokens.end_line())
                .map_err(|error| error.or_on_line(first.line.into()))?;
        }
        if self.spec.charts.is_empty() && rules.is_empty() {
            return Err(Error::new("there is no chart and no grammar here")
                .with_remedy("add `chart Name when { ... } then { ... }`"));
        }
        self.spec.grammar = self.ground(&rules)?;
        self.spec.triggers = vec![Vec::new(); self.spec.messages.len()];
        for (number, chart) in self.spec.charts.iter().enumerate() {
            for (element, occurrence) in chart.minimal_messages() {
                self.spec.triggers[occurrence.message].push((number, element));
            }
        }
        Ok(self.spec)
    }

    fn note(&mut self, line: u64, note: &str) {
        self.notes.push(format!("{}: {note}", Place::new(&self.spec.file, line)));
    }

    fn item(&mut self) -> Result<()> {
        let (first, slots) = (self.tokens.peek(), self.spec.variables.initial.len());
        if self.spec.variables.read(&mut self.tokens)? {
            (slots..self.spec.variables.initial.len())
                .take(1)
                .try_for_each(|slot| self.owner(slot).map(drop))
        } else if self.tokens.eat("environment") || self.tokens.eat("system") {
            for name in self.tokens.list(Tokens::name)? {
                self.spec.objects.add_new(name).ok_or_else(|| declared_twice(name))?;
                self.is_environment.push(first.is("environment"));
            }
            Ok(())
        } else if self.tokens.eat("event") {
            self.event()
        } else if first.is("chart") || first.is("existential") {
            self.chart()
        } else {
            Err(self.tokens.expected("`environment`, `system`, `type`, `var`, `let`, `event`, `chart`, `existential` or `grammar`"))
        }
    }

    fn object(&self, name: &str) -> Result<u32> {
        self.spec.objects.find(name).ok_or_else(|| {
            let error = Error::new(format!("unknown object `{}`", excerpt(name)));
            error.suggesting(
                name,
                self.spec.objects.iter(),
                "declare it above, with `system` or `environment`",
            )
        })
    }

    /// The object whose attribute is in `slot`.
    fn owner(&self, slot: usize) -> Result<u32> {
        let name = &self.spec.variables.owner(slot).name;
        let (object, _) = name.split_once('.').ok_or_else(|| {
            Error::new(format!("the variable `{}` belongs to no object", excerpt(name)))
                .with_remedy("name it `Object.attribute`")
        })?;
        self.object(object)
    }

    /// `SENDER -> RECEIVER: NAME`.
    fn heading(&mut self) -> Result<(u32, u32, &'a str)> {
        let sender = self.tokens.name()?;
        self.tokens.expect("->")?;
        let receiver = self.tokens.name()?;
        self.tokens.expect(":")?;
        Ok((self.object(sender)?, self.object(receiver)?, self.tokens.name()?))
    }

    /// What `item` reads in brackets, if a bracket is next.
    fn bracketed<T>(
        &mut self,
        mut item: impl FnMut(&mut Tokens<'a>, &mut Spec) -> Result<T>,
    ) -> Result<Vec<T>> {
        if !self.tokens.eat("(") || self.tokens.eat(")") {
            return Ok(Vec::new());
        }
        let items = self.tokens.list(|tokens| item(tokens, &mut self.spec))?;
        self.tokens.expect(")").map(|()| items)
    }

    fn event(&mut self) -> Result<()> {
        let key = self.heading()?;
        let parameters = self.bracketed(|tokens, spec| {
            if tokens.ahead(1).is(":") {
                tokens.name().and_then(|_| tokens.expect(":"))?;
            }
            spec.variables.read_domain(tokens)
        })?;
        let is_external = self.is_environment[key.0 as usize];
        let clashes = |other: &Message| is_external && other.is_external && other.name == key.2;
        if self.numbers.contains_key(&key) || self.spec.messages.iter().any(clashes) {
            return Err(Error::new(format!("there already is an event `{}`", excerpt(key.2)))
                .with_remedy("declare each event once, before its use; the grammar knows it by its name alone"));
        }
        self.add_message(key, parameters);
        Ok(())
    }

    fn add_message(
        &mut self,
        key @ (sender, receiver, name): (u32, u32, &'a str),
        parameters: Vec<Domain>,
    ) -> usize {
        let (name, is_external) = (name.to_owned(), self.is_environment[sender as usize]);
        self.numbers.insert(key, self.spec.messages.len());
        self.spec.messages.push(Message { sender, receiver, name, parameters, is_external });
        self.spec.messages.len() - 1
    }
}

/// `NAME: TYPE`.
fn parameter(tokens: &mut Tokens, spec: &mut Spec) -> Result<(String, Domain)> {
    let name = tokens.name()?.to_owned();
    tokens.expect(":")?;
    Ok((name, spec.variables.read_domain(tokens)?))
}

fn check_distinct(parameters: &[(String, Domain)]) -> Result<()> {
    let mut names = foldhash::HashSet::default();
    parameters
        .iter()
        .find(|(name, _)| !names.insert(name))
        .map_or(Ok(()), |(name, _)| Err(declared_twice(name)))
}

fn check_count(name: &str, found: usize, wanted: usize) -> Result<()> {
    if found == wanted {
        return Ok(());
    }
    let takes = crate::error::counted(wanted, "argument");
    Err(Error::new(format!("`{}` takes {takes}, not {found}", excerpt(name)))
        .with_remedy("write it as it is declared or first used"))
}
