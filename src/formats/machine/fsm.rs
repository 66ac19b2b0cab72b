//! Our own format: declarations, `start STATE`, and a line for each transition.

use indexmap::IndexSet;

use crate::error::{Error, Result, excerpt};
use crate::expr::{Dialect, Domain, Expr, Kind, Op, Tokens};
use crate::machine::{MachineBuilder, Rule, StateId, Transition};

pub fn read(text: &str, machine: &mut MachineBuilder) -> Result<()> {
    let mut tokens = Tokens::new(text, Dialect::Spec)?;
    let (mut ids, mut sources, mut start) = (IndexSet::new(), IndexSet::new(), None);
    while tokens.peek().kind != Kind::End {
        let first = tokens.peek();
        if machine.variables.read(&mut tokens)? {
        } else if first.is("start") && tokens.ahead(1).kind != Kind::Symbol {
            tokens.advance();
            if start.replace(tokens.peek()).is_some() {
                return Err(first.error("there are two start states").with_remedy("keep one"));
            }
            machine.start = Some(state(&mut tokens, machine)?);
        } else {
            let id = tokens.ahead(1).is(":").then(|| (tokens.advance().text, tokens.advance()).0);
            if id.is_some_and(|id| !ids.insert(id)) {
                let error =
                    first.error(format!("two transitions are named `{}`", excerpt(first.text)));
                return Err(error.with_remedy("give each a name of its own"));
            }
            sources.insert(tokens.peek().text);
            transition(id, &mut tokens, machine)
                .map_err(|error| error.or_on_line(first.line.into()))?;
        }
        tokens.end_line()?;
    }
    match start.filter(|start| !sources.is_empty() && !sources.contains(start.text)) {
        Some(start) => Err(start
            .error(format!("no transition leaves the start state `{}`", excerpt(start.text)))
            .suggesting(start.text, sources, "add one")),
        None => Ok(()),
    }
}

fn state(tokens: &mut Tokens, machine: &mut MachineBuilder) -> Result<StateId> {
    let name =
        if tokens.peek().kind == Kind::Number { tokens.advance().text } else { tokens.name()? };
    Ok(machine.state(name, name))
}

/// `FROM -> TO`, and then `for FEATURES`, `when GUARD` and `do UPDATES` if it has them.
fn transition(id: Option<&str>, tokens: &mut Tokens, machine: &mut MachineBuilder) -> Result<()> {
    let line = tokens.peek().line.into();
    let from = state(tokens, machine)?;
    tokens.expect("->")?;
    let to = state(tokens, machine)?;
    let (mut features, mut rule) = (None, Rule::default());
    while !matches!(tokens.peek().kind, Kind::Newline | Kind::End) {
        let variables = &machine.variables;
        if features.is_none() && tokens.eat("for") {
            let expr = features.insert(Expr::read(tokens)?);
            if expr
                .ops
                .iter()
                .any(|(op, _)| matches!(op, Op::Name(name) if variables.variable(name).is_some()))
            {
                return Err(Error::new("`for` takes features, but this names a variable")
                    .with_remedy("test variables after `when`"));
            }
        } else if rule.guard.is_none() && tokens.eat("when") {
            let (guard, text) = tokens.quoting(Expr::read)?;
            rule.guard =
                Some((variables.compile_as(&guard, &[], &Domain::Boolean)?, text.to_owned()));
        } else if rule.updates.is_empty() && tokens.eat("do") {
            rule.updates = tokens.list(|tokens| {
                let target = Expr::read_sum(tokens)?;
                tokens.expect(":=")?;
                variables.update(&target, &Expr::read(tokens)?, &[])
            })?;
        } else {
            return Err(tokens.expected("one `for`, one `when`, one `do` or the end of the line"));
        }
    }
    let condition = features.map(|expr| machine.condition(&expr)).transpose()?.flatten();
    let action = id.unwrap_or_default().to_owned();
    machine.transition(id, Transition { from, to, action, condition, rule, line });
    Ok(())
}
