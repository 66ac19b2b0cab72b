//! VIBeS's featured transition systems. Namespaces vary between files, so only local names count.

use crate::error::{Error, Result, excerpt};
use crate::expr::{Dialect, Expr};
use crate::formats::xml::{Element, Node, walk};
use crate::machine::{MachineBuilder, Rule, StateId, Transition};

pub fn read(text: &str, machine: &mut MachineBuilder) -> Result<()> {
    let (mut open, mut from) = (Vec::new(), None);
    let (mut start, mut start_line, mut declared) = (String::new(), 0, Vec::new());
    walk(text, |node| {
        match node {
            Node::Open(element) => {
                match element.name() {
                    name if open.is_empty() && !matches!(name, "fts" | "ts") => {
                        return Err(Error::new(format!("<{}> is not a transition system", excerpt(name)))
                            .with_remedy("pass a VIBeS file, whose root is <fts>; pass a feature model with --model"));
                    }
                    "start" => start_line = element.line,
                    "state" => {
                        let id = element.required("id")?;
                        from = Some(machine.state(&id, &id));
                        declared.push(id);
                    }
                    "transition" => transition(&element, from, machine)?,
                    _ => {}
                }
                open.push(element.name().to_owned());
            }
            Node::Close => {
                let closed = open.pop();
                from = from.filter(|_| closed.as_deref() != Some("state"));
            }
            Node::Text(piece) if open.last().is_some_and(|name| name == "start") => {
                start.push_str(piece)
            }
            Node::Text(_) => {}
        }
        Ok(())
    })?;
    match declared.iter().find(|id| **id == start || *id == start.trim()) {
        Some(id) => machine.start = Some(machine.state(id, id)),
        None if start_line == 0 => {}
        None => {
            return Err(Error::new(format!(
                "the start state `{}` has no <state>",
                excerpt(start.trim())
            ))
            .suggesting(start.trim(), declared.iter().map(String::as_str), "add it")
            .on_line(start_line));
        }
    }
    Ok(())
}

fn transition(
    element: &Element,
    from: Option<StateId>,
    machine: &mut MachineBuilder,
) -> Result<()> {
    let from = from.ok_or_else(|| {
        Error::new("this <transition> is outside any <state>")
            .with_remedy("move it into the one that it leaves")
    })?;
    let target = element.required("target")?;
    let condition = match element.attribute("fexpression")?.filter(|text| !text.trim().is_empty()) {
        Some(text) => (Expr::parse(&text, Dialect::Fts).and_then(|expr| machine.condition(&expr)))
            .map_err(|error| {
                error.within(format!("in `{}`", excerpt(&text))).on_line(element.line)
            })?,
        None => None,
    };
    let (to, action) =
        (machine.state(&target, &target), element.attribute("action")?.unwrap_or_default());
    let transition =
        Transition { from, to, action, condition, rule: Rule::default(), line: element.line };
    machine.transition(element.attribute("id")?.as_deref(), transition);
    Ok(())
}
