//! The grammar of an `.lsc` file, and its productions for each value of the parameters.

use indexmap::{IndexMap, IndexSet};

use super::{Parser, check_count, check_distinct, parameter};
use crate::error::{Error, Result, excerpt};
use crate::expr::{Code, Domain, Expr, FAULT, Kind};
use crate::lsc::{Event, Grammar, Production, Symbol};

/// The most symbols and productions together, and the most steps of a shortest derivation.
const MAX_SIZE: usize = 2_000_000;

/// One alternative of a rule, as it is written.
pub struct Rule<'a> {
    head: &'a str,
    /// Those of the head, and then those of `for`.
    parameters: Vec<(String, Domain)>,
    arity: usize,
    body: Vec<(&'a str, Vec<Expr>)>,
    guard: Option<Expr>,
    line: u64,
}

/// An event's message, or a rule's head.
#[derive(Clone, Copy)]
enum Callee {
    Message(usize),
    Head(usize),
}

struct Compiled<'r> {
    rule: &'r Rule<'r>,
    body: Vec<(Callee, Vec<(Code, Domain)>)>,
    guard: Code,
}

impl<'a> Parser<'a> {
    pub(super) fn rules(&mut self) -> Result<Vec<Rule<'a>>> {
        self.tokens.advance();
        self.tokens.skip_newlines();
        self.tokens.expect("{")?;
        self.tokens.skip_newlines();
        let mut rules = Vec::new();
        while !self.tokens.eat("}") {
            let (head, parameters) = (self.tokens.name()?, self.bracketed(parameter)?);
            self.tokens.expect("->")?;
            loop {
                self.tokens.skip_newlines();
                rules.push(self.alternative(head, &parameters)?);
                if self.tokens.ahead(1).is("|") {
                    self.tokens.skip_newlines();
                }
                if !self.tokens.eat("|") {
                    break;
                }
            }
            if !self.tokens.eat(";") && !self.tokens.at("}") {
                self.tokens.end_line()?;
            }
            self.tokens.skip_newlines();
        }
        Ok(rules)
    }

    fn alternative(&mut self, head: &'a str, own: &[(String, Domain)]) -> Result<Rule<'a>> {
        let line = self.tokens.peek().line.into();
        let mut rule = Rule {
            head,
            parameters: own.to_vec(),
            arity: own.len(),
            body: Vec::new(),
            guard: None,
            line,
        };
        if !self.tokens.peek().is_name() {
            let error = self.tokens.expected("an event, a nonterminal or `empty`");
            return Err(error
                .with_remedy("write repeats and groups as rules, such as `G -> a b G | empty`"));
        }
        while self.tokens.peek().is_name() && !self.tokens.at("for") && !self.tokens.at("if") {
            if !self.tokens.eat("empty") {
                rule.body
                    .push((self.tokens.name()?, self.bracketed(|tokens, _| Expr::read(tokens))?));
            }
        }
        while self.tokens.eat("for") {
            rule.parameters.extend(self.tokens.list(|tokens| parameter(tokens, &mut self.spec))?);
        }
        if self.tokens.eat("if") {
            rule.guard = Some(Expr::read_conjunction(&mut self.tokens)?);
        }
        check_distinct(&rule.parameters).map_err(|error| error.on_line(line))?;
        if self.tokens.peek().kind == Kind::End {
            Err(self.tokens.expected("`}`"))
        } else {
            Ok(rule)
        }
    }

    /// The grammar of `rules` or, without any, that of all events in any order.
    pub(super) fn ground(&mut self, rules: &[Rule]) -> Result<Grammar> {
        if !self.spec.messages.iter().any(|message| message.is_external) {
            return Err(Error::new("there is no external event, so nothing can happen")
                .with_remedy(
                    "declare one, as in `event User -> Shop: buy`, where `User` is `environment`",
                ));
        }
        let mut heads: IndexMap<&str, Vec<&Rule>> = IndexMap::new();
        rules.iter().for_each(|rule| heads.entry(rule.head).or_default().push(rule));
        let compile =
            |rule| self.compile(rule, &heads).map_err(|error| error.or_on_line(rule.line));
        let compiled = heads.values().map(|own| own.iter().copied().map(compile).collect());
        let compiled: Vec<Vec<Compiled>> = compiled.collect::<Result<_>>()?;
        let mut grounding = Grounding { room: MAX_SIZE, ..Grounding::default() };
        grounding.nonterminals.insert((0, Vec::new()));
        if rules.is_empty() {
            self.notes.push(format!(
                "{}: there is no grammar, so the events come in any order",
                self.spec.file.display()
            ));
            let Grounding { events, productions, .. } = self.any_order(grounding)?;
            return Ok(Grammar::new(events, vec!["Any".to_owned()], productions));
        } else if rules[0].arity > 0 {
            let error = Error::new(format!(
                "the first rule starts the grammar, so `{}` can have no parameters",
                excerpt(rules[0].head)
            ));
            return Err(error
                .with_remedy("put a rule such as `Start -> X(f) for f: Fare` first")
                .on_line(rules[0].line));
        }
        let mut names = Vec::new();
        while let Some((head, values)) = grounding.nonterminals.get_index(names.len()).cloned() {
            for own in &compiled[head] {
                self.instantiate(own, names.len() as u32, &values, &mut grounding)
                    .map_err(|error| error.on_line(own.rule.line))?;
            }
            names.push(self.spec.show_call(
                heads[head][0].head,
                &values,
                &domains(&heads[head][0].parameters),
            ));
        }
        let Grounding { events, nonterminals, productions, .. } = grounding;
        let grammar = Grammar::new(events, names, productions);
        let mut is_noted = vec![false; heads.len()];
        for ((&(head, _), name), shortest) in
            nonterminals.iter().zip(&grammar.names).zip(&grammar.shortest)
        {
            let (line, name) = (heads[head][0].line, excerpt(name));
            let error = match shortest {
                Some(own) if own.size.max(own.length) <= MAX_SIZE => continue,
                Some(_) => Error::new(format!(
                    "the shortest sentence of `{name}` takes over 2 million steps"
                ))
                .with_remedy("use recursion for repeats"),
                None if head == 0 => {
                    Error::new(format!("`{name}` derives nothing, so the grammar has no sentence"))
                        .with_remedy("give each recursion an alternative that ends it")
                }
                None if std::mem::replace(&mut is_noted[head], true) => continue,
                None => {
                    self.note(line, &format!("`{name}` derives nothing, so no sentence uses it"));
                    continue;
                }
            };
            return Err(error.on_line(line));
        }
        let used: IndexSet<usize> = nonterminals.iter().map(|&(head, _)| head).collect();
        for rule in (0..heads.len()).filter(|head| !used.contains(head)).map(|head| heads[head][0])
        {
            self.note(rule.line, &format!("the start never leads to `{}`", excerpt(rule.head)));
        }
        Ok(grammar)
    }

    fn compile<'r>(
        &self,
        rule: &'r Rule,
        heads: &IndexMap<&str, Vec<&Rule>>,
    ) -> Result<Compiled<'r>> {
        let spec = &self.spec;
        let event =
            |name: &str| spec.messages.iter().position(|own| own.is_external && own.name == name);
        let signature = |rule: &Rule| domains(&rule.parameters[..rule.arity]);
        if event(rule.head).is_some() || signature(rule) != signature(heads[rule.head][0]) {
            return Err(Error::new(format!(
                "`{}` is already an event, or a rule with other parameters",
                excerpt(rule.head)
            ))
            .with_remedy("rename it"));
        }
        let code = |expr: &Expr, domain: &Domain| {
            let code = spec.variables.compile_as(expr, &rule.parameters, domain)?;
            let error = Error::new("the grammar cannot read a variable")
                .with_remedy("use parameters and constants");
            if code.ignores_store() { Ok(code) } else { Err(error) }
        };
        let mut body = Vec::new();
        for (name, arguments) in &rule.body {
            let (callee, domains) = match (heads.get_full(name), event(name)) {
                (Some((head, _, rules)), _) => (Callee::Head(head), signature(rules[0])),
                (_, Some(message)) => {
                    (Callee::Message(message), spec.messages[message].parameters.clone())
                }
                _ => {
                    let events = spec
                        .messages
                        .iter()
                        .filter(|own| own.is_external)
                        .map(|own| own.name.as_str());
                    return Err(Error::new(format!(
                        "`{}` is no external event, and has no rule",
                        excerpt(name)
                    ))
                    .suggesting(
                        name,
                        events.chain(heads.keys().copied()),
                        "declare the event, or add a rule",
                    ));
                }
            };
            check_count(name, arguments.len(), domains.len())?;
            let arguments = arguments
                .iter()
                .zip(domains)
                .map(|(expr, domain)| Ok((code(expr, &domain)?, domain)));
            body.push((callee, arguments.collect::<Result<_>>()?));
        }
        let guard = rule
            .guard
            .as_ref()
            .map_or(Ok(Code::constant(1)), |guard| code(guard, &Domain::Boolean))?;
        Ok(Compiled { rule, body, guard })
    }

    fn instantiate(
        &self,
        own: &Compiled,
        head: u32,
        given: &[i64],
        grounding: &mut Grounding,
    ) -> Result<()> {
        let variables = &self.spec.variables;
        for more in
            grounding.combinations(&domains(&own.rule.parameters[given.len()..]), own.body.len())?
        {
            let locals = [given, &more].concat();
            let value = |code: &Code| code.evaluate(&mut Vec::new(), &locals, |_| FAULT);
            let checked = |(code, domain): &(Code, Domain)| match value(code) {
                value if domain.contains(value) => Ok(value),
                value => Err(Error::new(format!(
                    "a value here can be {}, which is not in {}",
                    variables.show(value, domain),
                    variables.describe(domain)
                ))
                .with_remedy("end the alternative with a condition such as `if n > 0`")),
            };
            if checked(&(own.guard.clone(), Domain::Boolean))? == 0 {
                continue;
            }
            let symbol = |(callee, arguments): &(Callee, Vec<_>)| {
                Ok(grounding.symbol(*callee, arguments.iter().map(checked).collect::<Result<_>>()?))
            };
            let body = own.body.iter().map(symbol).collect::<Result<_>>()?;
            grounding.productions.push(Production { head, body });
        }
        Ok(())
    }

    fn any_order(&self, mut grounding: Grounding) -> Result<Grounding> {
        for (number, message) in
            self.spec.messages.iter().enumerate().filter(|(_, own)| own.is_external)
        {
            for values in grounding.combinations(&message.parameters, 2)? {
                let body =
                    vec![grounding.symbol(Callee::Message(number), values), Symbol::Nonterminal(0)];
                grounding.productions.push(Production { head: 0, body });
            }
        }
        grounding.productions.push(Production { head: 0, body: Vec::new() });
        Ok(grounding)
    }
}

fn domains(parameters: &[(String, Domain)]) -> Vec<Domain> {
    parameters.iter().map(|(_, domain)| domain.clone()).collect()
}

#[derive(Default)]
struct Grounding {
    events: IndexSet<Event>,
    /// Each a head, with values.
    nonterminals: IndexSet<(usize, Vec<i64>)>,
    productions: Vec<Production>,
    room: usize,
}

impl Grounding {
    fn symbol(&mut self, callee: Callee, values: Vec<i64>) -> Symbol {
        match callee {
            Callee::Message(message) => {
                Symbol::Event(self.events.insert_full(Event { message, values }).0 as u32)
            }
            Callee::Head(head) => {
                Symbol::Nonterminal(self.nonterminals.insert_full((head, values)).0 as u32)
            }
        }
    }

    /// Every choice of values, each for a production of so many `symbols`.
    fn combinations(&mut self, domains: &[Domain], symbols: usize) -> Result<Vec<Vec<i64>>> {
        let size =
            domains.iter().fold(symbols + 1, |size, domain| size.saturating_mul(domain.size()));
        self.room = self.room.checked_sub(size).ok_or_else(|| {
            Error::new("with all values of its parameters, the grammar has over 2 million symbols")
                .with_remedy("narrow the types")
        })?;
        Ok(domains.iter().fold(vec![Vec::new()], |all, domain| {
            let longer =
                |values: &Vec<i64>, position| [&values[..], &[domain.value(position)]].concat();
            all.iter()
                .flat_map(|values| (0..domain.size()).map(move |position| longer(values, position)))
                .collect()
        }))
    }
}
