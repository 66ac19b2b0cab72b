//! The `type`, `var` and `let` lines that `.fsm` and `.lsc` files share.

use indexmap::{IndexMap, IndexSet};

use super::code::Code;
use super::compile::Locals;
use super::domain::Domain;
use super::lexer::Tokens;
use super::parser::Expr;
use crate::error::{Error, Result, declared_twice, excerpt};
use crate::names::Names;

/// The most values that a store holds, over all variables and their indices.
const MAX_SLOTS: usize = 10_000;

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    /// Its first slot. The last index varies fastest.
    pub first: u32,
    pub indices: Vec<Domain>,
    pub domain: Domain,
}

#[derive(Clone, Debug)]
pub enum Meaning {
    /// A symbol or a `let`.
    Value(Code, Domain),
    Variable(usize),
}

/// Names and what they stand for. A store has a slot for each variable, or each of its elements.
#[derive(Clone, Debug)]
pub struct Declarations {
    meanings: IndexMap<String, Meaning>,
    types: IndexMap<String, Domain>,
    symbols: Names,
    enumerations: IndexSet<Domain>,
    variables: Vec<Variable>,
    /// For each slot, its variable.
    owners: Vec<usize>,
    /// The store at the start.
    pub initial: Vec<i64>,
}

impl Default for Declarations {
    fn default() -> Self {
        let truth = |value: bool| {
            (value.to_string(), Meaning::Value(Code::constant(value.into()), Domain::Boolean))
        };
        Self {
            meanings: [false, true].map(truth).into(),
            types: [("bool".to_owned(), Domain::Boolean)].into(),
            symbols: Names::default(),
            enumerations: IndexSet::new(),
            variables: Vec::new(),
            owners: Vec::new(),
            initial: Vec::new(),
        }
    }
}

impl Declarations {
    /// Reads a declaration, if one is at the cursor.
    pub fn read(&mut self, tokens: &mut Tokens) -> Result<bool> {
        let keyword = tokens.peek();
        if !(["type", "var", "let"].iter().any(|word| keyword.is(word))
            && tokens.ahead(1).is_name())
        {
            return Ok(false);
        }
        tokens.advance();
        let name = tokens.dotted_name()?;
        let declared = if keyword.is("var") {
            self.read_variable(name, tokens)
        } else if keyword.is("let") {
            tokens.expect("=")?;
            let (code, domain) = self.compile(&Expr::read(tokens)?, &[])?;
            self.define(name, Meaning::Value(code, domain))
        } else {
            tokens.expect("=")?;
            let domain = self.read_domain(tokens)?;
            self.types.insert(name.clone(), domain).map_or(Ok(()), |_| Err(declared_twice(&name)))
        };
        declared.map(|()| true).map_err(|error| error.or_on_line(keyword.line.into()))
    }

    fn read_variable(&mut self, name: String, tokens: &mut Tokens) -> Result<()> {
        let mut indices = Vec::new();
        if tokens.eat("[") {
            indices = tokens.list(|tokens| self.read_domain(tokens))?;
            tokens.expect("]")?;
        }
        tokens.expect(":")?;
        let domain = self.read_domain(tokens)?;
        let initial = match tokens.eat("=") || tokens.eat(":=") {
            true => self.constant(&Expr::read(tokens)?, &domain)?,
            false => domain.value(0),
        };
        self.add_variable(name, indices, domain, initial).map(drop)
    }

    /// Returns the variable's first slot.
    pub fn add_variable(
        &mut self,
        name: String,
        indices: Vec<Domain>,
        domain: Domain,
        initial: i64,
    ) -> Result<u32> {
        let first = self.initial.len();
        let size = indices.iter().fold(1, |size: usize, index| size.saturating_mul(index.size()));
        if size > MAX_SLOTS - first {
            return Err(Error::new("the variables hold more than 10,000 values together")
                .with_remedy("use fewer variables, or smaller index types"));
        }
        self.define(name.clone(), Meaning::Variable(self.variables.len()))?;
        self.initial.resize(first + size, initial);
        self.owners.resize(first + size, self.variables.len());
        self.variables.push(Variable { name, first: first as u32, indices, domain });
        Ok(first as u32)
    }

    /// Reads a type: its name, `0..9`, or `{open, closed}`.
    pub fn read_domain(&mut self, tokens: &mut Tokens) -> Result<Domain> {
        let first = tokens.peek();
        if tokens.eat("{") {
            tokens.skip_newlines();
            let names = tokens.list(Tokens::name)?;
            tokens.skip_newlines();
            tokens.expect("}")?;
            return self.enumeration(&names).map_err(|error| error.on_line(first.line.into()));
        }
        if let Some(domain) = self.types.get(first.text).filter(|_| first.is_name()) {
            tokens.advance();
            return Ok(domain.clone());
        } else if first.is_name() && !self.meanings.contains_key(first.text) {
            return Err(first.error(format!("unknown type `{}`", excerpt(first.text))).suggesting(
                first.text,
                self.types.keys().map(String::as_str),
                "declare it above with `type`, or write `0..9`, `bool` or `{a, b}`",
            ));
        }
        let least = self.constant(&Expr::read_sum(tokens)?, &Domain::INTEGERS)?;
        tokens.expect("..")?;
        let most = self.constant(&Expr::read_sum(tokens)?, &Domain::INTEGERS)?;
        if least > most {
            let error = first.error(format!("the range {least}..{most} is empty"));
            return Err(error.with_remedy("write the smaller end first"));
        }
        Ok(Domain::Range(least, most))
    }

    fn enumeration(&mut self, names: &[&str]) -> Result<Domain> {
        const MAX_SYMBOLS: usize = 1000;

        if names.len() > MAX_SYMBOLS {
            return Err(
                Error::new("this type has more than 1,000 names").with_remedy("use a range")
            );
        }
        let mut symbols = Vec::new();
        for &name in names {
            if let Some(new) = self.symbols.add_new(name).map(i64::from) {
                let meaning = Meaning::Value(Code::constant(new), Domain::Symbols([new].into()));
                self.define(name.to_owned(), meaning)?;
            }
            let symbol = self.symbols.intern(name).into();
            if symbols.contains(&symbol) {
                return Err(declared_twice(name));
            }
            symbols.push(symbol);
        }
        let domain = Domain::Symbols(symbols.into());
        self.enumerations.insert(domain.clone());
        Ok(domain)
    }

    fn define(&mut self, name: String, meaning: Meaning) -> Result<()> {
        self.meanings.insert(name.clone(), meaning).map_or(Ok(()), |_| Err(declared_twice(&name)))
    }

    pub(super) fn meaning(&self, name: &str, locals: &Locals) -> Result<&Meaning> {
        self.meanings.get(name).ok_or_else(|| {
            let known = self.meanings.keys().chain(locals.iter().map(|(name, _)| name));
            Error::new(format!("unknown name `{}`", excerpt(name))).suggesting(
                name,
                known.map(String::as_str),
                "declare it above",
            )
        })
    }

    pub fn variable(&self, name: &str) -> Option<&Variable> {
        match self.meanings.get(name)? {
            Meaning::Variable(number) => Some(&self.variables[*number]),
            Meaning::Value(..) => None,
        }
    }

    /// All integers for a range, and for symbols all that share a type with one.
    pub fn widened(&self, domain: &Domain) -> Domain {
        let Domain::Symbols(_) = domain else {
            return if *domain == Domain::Boolean { Domain::Boolean } else { Domain::INTEGERS };
        };
        let types = self.enumerations.iter().filter(|own| own.is_like(domain));
        let symbols = types.flat_map(|own| (0..own.size()).map(|position| own.value(position)));
        Domain::Symbols(symbols.collect::<IndexSet<_>>().into_iter().collect())
    }

    /// The variable that `slot` belongs to.
    pub fn owner(&self, slot: usize) -> &Variable {
        &self.variables[self.owners[slot]]
    }

    /// Such as `seats[2]`.
    pub fn slot_name(&self, slot: usize) -> String {
        let Variable { name, first, indices, .. } = self.owner(slot);
        let mut rest = slot - *first as usize;
        let mut shown = Vec::new();
        for index in indices.iter().rev() {
            shown.insert(0, self.show(index.value(rest % index.size()), index));
            rest /= index.size();
        }
        if shown.is_empty() { name.clone() } else { format!("{name}[{}]", shown.join(", ")) }
    }

    /// A value, as a user writes one of `domain`.
    pub fn show(&self, value: i64, domain: &Domain) -> String {
        match domain {
            _ if value == super::FAULT => "undefined".to_owned(),
            Domain::Range(..) => value.to_string(),
            Domain::Boolean => (value != 0).to_string(),
            Domain::Symbols(_) => self.symbols.name(value as u32).to_owned(),
        }
    }

    /// The value in `slot`, such as `seats[2] = free`.
    pub fn show_slot(&self, slot: usize, value: i64) -> String {
        format!("{} = {}", self.slot_name(slot), self.show(value, &self.owner(slot).domain))
    }

    pub fn describe(&self, domain: &Domain) -> String {
        match domain {
            Domain::Range(least, most) => format!("{least}..{most}"),
            Domain::Boolean => "bool".to_owned(),
            Domain::Symbols(symbols) => {
                let names: Vec<_> =
                    symbols.iter().map(|&symbol| self.show(symbol, domain)).collect();
                format!("{{{}}}", excerpt(names.join(", ")))
            }
        }
    }
}
