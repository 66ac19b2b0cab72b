//! Expressions: one lexer and one parser for every language that suitecut reads.
//!
//! Expressions are kept in postfix order and are parsed and evaluated with explicit stacks, so
//! no depth of nesting can overflow the call stack.

mod formula;
mod lexer;
mod parser;

pub(crate) use formula::{Formula, Term};
pub(crate) use lexer::{Kind, Tokens};
pub(crate) use parser::Expr;
