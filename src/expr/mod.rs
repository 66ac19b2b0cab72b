//! Expressions: one lexer and one parser for every language that suitecut reads.
//!
//! Expressions are kept in postfix order and are parsed and evaluated with explicit stacks, so
//! no depth of nesting can overflow the call stack.

mod code;
mod compile;
mod declarations;
mod domain;
mod formula;
mod lexer;
mod parser;

pub(crate) use code::{Code, FAULT, Instruction, Update};
pub(crate) use compile::compile_untyped;
pub(crate) use declarations::Declarations;
pub(crate) use domain::Domain;
pub(crate) use formula::{Formula, Term};
pub(crate) use lexer::{Dialect, Kind, Tokens};
pub(crate) use parser::{Binary, Expr, Op};
