//! Boolean formulas over numbered variables.

use super::parser::{Binary, Expr, Op};
use crate::error::{Error, Result, excerpt};
use crate::names::Names;

/// A formula in postfix order. One without terms is true.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Formula {
    pub terms: Vec<Term>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Variable(u32),
    Not,
    /// All of this many operands: true if there are none.
    And(u32),
    /// Any of this many operands: false if there are none.
    Or(u32),
    Implies,
    Iff,
    AtMostOne(u32),
}

impl Term {
    pub fn arity(self) -> usize {
        match self {
            Self::Variable(_) => 0,
            Self::Not => 1,
            Self::Implies | Self::Iff => 2,
            Self::And(count) | Self::Or(count) | Self::AtMostOne(count) => count as usize,
        }
    }
}

impl Formula {
    /// Resolves the names of a Boolean `expr`. Anything beyond Boolean logic is refused by name.
    pub fn new(expr: &Expr, mut variable: impl FnMut(&str) -> Result<u32>) -> Result<Self> {
        let beyond = |op: &Op| match op {
            Op::Call(name, _) => Some(format!("the function `{name}`")),
            Op::Index(name, _) => Some(format!("the index on `{name}`")),
            Op::Binary(Binary::And | Binary::Or | Binary::Implies | Binary::Iff) => None,
            Op::Binary(_) | Op::Negate => Some("arithmetic or a comparison".to_owned()),
            Op::Text(_) => Some("a string".to_owned()),
            Op::Number(_) | Op::Name(_) | Op::Not => None,
        };
        if let Some((construct, line)) =
            expr.ops.iter().find_map(|(op, line)| Some((beyond(op)?, *line)))
        {
            return Err(Error::new(format!("{construct} is above the Boolean level, which is all that is supported"))
                .with_remedy("use only features, brackets and ! & | => <=>; put a name with other signs in double quotes")
                .on_line(line.into()));
        }
        let term = |(op, line): &(Op, u32)| match op {
            Op::Name(name) | Op::Number(name) => {
                variable(name).map(Term::Variable).or_else(|unknown| {
                    match name.to_lowercase().as_str() {
                        "true" => Ok(Term::And(0)),
                        "false" => Ok(Term::Or(0)),
                        _ => Err(unknown.on_line((*line).into())),
                    }
                })
            }
            Op::Binary(Binary::And) => Ok(Term::And(2)),
            Op::Binary(Binary::Or) => Ok(Term::Or(2)),
            Op::Binary(Binary::Implies) => Ok(Term::Implies),
            Op::Binary(_) => Ok(Term::Iff),
            _ => Ok(Term::Not),
        };
        Ok(Self { terms: expr.ops.iter().map(term).collect::<Result<_>>()? })
    }

    /// The formula in UVL's syntax, with long parts cut short.
    pub fn display<'a>(&self, name: impl Fn(u32) -> &'a str) -> String {
        self.text(|variable| name(variable).to_owned(), excerpt)
    }

    /// The Boolean `expr` in UVL's syntax, such that it can be joined to another by `&`.
    pub fn conjunct(expr: &Expr) -> Result<String> {
        /// Writing takes time that is quadratic in the depth.
        const MAX_TERMS: usize = 10_000;

        if expr.ops.len() > MAX_TERMS {
            return Err(Error::new("this condition has more than 10,000 terms")
                .with_remedy("move it to the feature model, as a feature of its own"));
        }
        let mut names = Names::default();
        let formula = Self::new(expr, |name| Ok(names.intern(name)))?;
        let quoted = |variable| match names.name(variable) {
            name if name.chars().all(|c| c.is_alphanumeric() || c == '_') => name.to_owned(),
            name => format!("\"{name}\""),
        };
        let text = formula.text(quoted, |text| text);
        let is_loose =
            matches!(formula.terms.last(), Some(Term::Or(_) | Term::Implies | Term::Iff));
        Ok(if is_loose { format!("({text})") } else { text })
    }

    fn text(&self, name: impl Fn(u32) -> String, shorten: fn(String) -> String) -> String {
        // Each text comes with its operator, if it needs brackets as another's operand.
        let mut stack: Vec<(String, Option<Term>)> = Vec::new();
        for &term in &self.terms {
            let chains = |inner| inner == term && matches!(term, Term::And(_) | Term::Or(_));
            let bracketed = |(text, inner): (_, Option<Term>)| {
                if inner.is_none_or(chains) {
                    shorten(text)
                } else {
                    format!("({})", shorten(text))
                }
            };
            let operands: Vec<String> =
                stack.drain(stack.len() - term.arity()..).map(bracketed).collect();
            let text = match term {
                Term::Variable(variable) => name(variable),
                Term::Not => format!("!{}", operands[0]),
                Term::And(0) => "true".to_owned(),
                Term::Or(0) => "false".to_owned(),
                Term::And(_) => operands.join(" & "),
                Term::Or(_) => operands.join(" | "),
                Term::Implies => operands.join(" => "),
                Term::Iff => operands.join(" <=> "),
                Term::AtMostOne(_) => format!("at most one of {}", operands.join(", ")),
            };
            stack.push((text, (operands.len() > 1).then_some(term)));
        }
        stack.pop().map_or("true".to_owned(), |(text, _)| text)
    }

    /// The value on 64 assignments at once, given each variable's 64 values.
    pub fn evaluate(&self, stack: &mut Vec<u64>, variable: impl Fn(u32) -> u64) -> u64 {
        stack.clear();
        for &term in &self.terms {
            let start = stack.len() - term.arity();
            let operands = &stack[start..];
            let value = match term {
                Term::Variable(index) => variable(index),
                Term::Not => !operands[0],
                Term::And(_) => operands.iter().fold(!0, |all, operand| all & operand),
                Term::Or(_) => operands.iter().fold(0, |any, operand| any | operand),
                Term::Implies => !operands[0] | operands[1],
                Term::AtMostOne(_) => {
                    !operands
                        .iter()
                        .fold((0, 0), |(one, two), operand| (one | operand, two | one & operand))
                        .1
                }
                Term::Iff => !(operands[0] ^ operands[1]),
            };
            stack.truncate(start);
            stack.push(value);
        }
        stack.pop().unwrap_or(!0)
    }
}
