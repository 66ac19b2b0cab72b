//! Parses an expression into postfix order, by the shunting-yard algorithm.

use super::lexer::{Dialect, Kind, Tokens};
use crate::error::{Error, Result, excerpt};

/// An expression as it was written. Its names are not yet resolved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr {
    /// Each operation after its operands, with its line.
    pub ops: Vec<(Op, u32)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Op {
    Number(String),
    Text(String),
    Name(String),
    /// `name(...)`, with this many arguments.
    Call(String, usize),
    /// `name[...]`, with this many indices.
    Index(String, usize),
    Not,
    Negate,
    Binary(Binary),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Iff,
    Implies,
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Never negative.
    Remainder,
    /// JavaScript's, which has the sign of the left side.
    SignedRemainder,
}

impl Binary {
    /// The operator and how tightly it binds. All associate to the left, as in UVL.
    fn parse(symbol: &str, dialect: Dialect) -> Option<(Self, u8)> {
        Some(match symbol {
            // In JavaScript these mean something else.
            "<=>" | "=>" | "|" | "&" | "=" | "/" if dialect == Dialect::Script => return None,
            "%" if dialect == Dialect::Script => (Self::SignedRemainder, 9),
            "===" if dialect == Dialect::Script => (Self::Equal, 6),
            "!==" if dialect == Dialect::Script => (Self::Unequal, 6),
            "<" | "<=" | ">" | ">=" if dialect == Dialect::Script => {
                (Self::parse(symbol, Dialect::Spec)?.0, 7)
            }
            "&" | "&&" if dialect == Dialect::Fts => (Self::And, 3),
            "<=>" => (Self::Iff, 1),
            "=>" => (Self::Implies, 2),
            "|" | "||" => (Self::Or, 3),
            "&" | "&&" => (Self::And, AND_POWER),
            "=" | "==" => (Self::Equal, 6),
            "!=" => (Self::Unequal, 6),
            "<" => (Self::Less, 6),
            "<=" => (Self::AtMost, 6),
            ">" => (Self::Greater, 6),
            ">=" => (Self::AtLeast, 6),
            "+" => (Self::Add, SUM_POWER),
            "-" => (Self::Subtract, SUM_POWER),
            "*" => (Self::Multiply, 9),
            "/" => (Self::Divide, 9),
            "%" => (Self::Remainder, 9),
            _ => return None,
        })
    }
}

const AND_POWER: u8 = 4;
const SUM_POWER: u8 = 8;
const PREFIX_POWER: u8 = 10;

enum Pending {
    Operator(Op, u32, u8),
    /// An open bracket, with the call or index that it belongs to.
    Bracket {
        closer: &'static str,
        owner: Option<(Op, u32)>,
    },
}

#[derive(Default)]
struct Parser {
    ops: Vec<(Op, u32)>,
    pending: Vec<Pending>,
    depth: usize,
    /// Outside brackets, an operator that binds less than this ends the expression.
    least_power: u8,
}

impl Expr {
    /// Parses a condition on features, and quotes it in any error.
    pub fn condition(text: &str) -> Result<Self> {
        Self::parse(text, Dialect::Uvl).map_err(|error| {
            Error::new(format!("in the condition `{}`: {}", excerpt(text), error.message()))
                .with_remedy("join features with ! & | => <=> and brackets, and put a name with other signs in double quotes")
        })
    }

    /// Parses all of `text`, in which line breaks mean nothing.
    pub fn parse(text: &str, dialect: Dialect) -> Result<Self> {
        let text = text.replace(['\r', '\n'], " ");
        let mut tokens = Tokens::new(&text, dialect)?;
        let expr = Self::read(&mut tokens)?;
        if tokens.peek().kind == Kind::End { Ok(expr) } else { Err(tokens.expected("an operator")) }
    }

    /// Reads the longest expression at the cursor. It goes on over line breaks inside brackets.
    pub fn read(tokens: &mut Tokens) -> Result<Self> {
        Self::read_down_to(tokens, 0)
    }

    /// Reads arithmetic alone, so that `5` ends before `= 0` in `0..5 = 0`.
    pub fn read_sum(tokens: &mut Tokens) -> Result<Self> {
        Self::read_down_to(tokens, SUM_POWER)
    }

    /// Reads up to a `|` outside brackets, which then starts a grammar's next alternative.
    pub fn read_conjunction(tokens: &mut Tokens) -> Result<Self> {
        Self::read_down_to(tokens, AND_POWER)
    }

    /// The line on which it starts.
    pub fn line(&self) -> u64 {
        self.ops[0].1.into()
    }

    fn read_down_to(tokens: &mut Tokens, least_power: u8) -> Result<Self> {
        let mut parser = Parser { least_power, ..Parser::default() };
        loop {
            parser.operand(tokens)?;
            if !parser.operator(tokens)? {
                return Ok(Self { ops: parser.ops });
            }
        }
    }
}

impl Parser {
    /// Reads prefix operators and opening brackets, up to and including one plain operand.
    fn operand(&mut self, tokens: &mut Tokens) -> Result<()> {
        loop {
            if self.depth > 0 {
                tokens.skip_newlines();
            }
            let token = tokens.peek();
            let op = match (token.kind, token.text) {
                (Kind::Symbol, "!" | "-") => {
                    let op = if tokens.advance().is("!") { Op::Not } else { Op::Negate };
                    self.pending.push(Pending::Operator(op, token.line, PREFIX_POWER));
                    continue;
                }
                (Kind::Symbol, "(") => {
                    tokens.advance();
                    self.open(")", None);
                    continue;
                }
                (Kind::Number, _) => Op::Number(tokens.advance().text.to_owned()),
                (Kind::Text, _) => Op::Text(tokens.advance().text.to_owned()),
                (Kind::Word | Kind::Quoted, _) => {
                    let name = tokens.dotted_name()?;
                    if tokens.eat("(") {
                        self.open(")", Some((Op::Call(name, 1), token.line)));
                        continue;
                    } else if tokens.eat("[") {
                        self.open("]", Some((Op::Index(name, 1), token.line)));
                        continue;
                    }
                    Op::Name(name)
                }
                _ => return Err(tokens.expected("a name or `(`")),
            };
            self.ops.push((op, token.line));
            return Ok(());
        }
    }

    /// Reads closing brackets and then an operator or comma. False if the expression ends here.
    fn operator(&mut self, tokens: &mut Tokens) -> Result<bool> {
        loop {
            if self.depth > 0 {
                tokens.skip_newlines();
            }
            let token = tokens.peek();
            if token.kind == Kind::Symbol
                && let Some((operator, power)) = Binary::parse(token.text, tokens.dialect)
                && (self.depth > 0 || power >= self.least_power)
            {
                tokens.advance();
                if tokens.dialect == Dialect::Spec {
                    tokens.skip_newlines();
                }
                self.emit_down_to(power);
                self.pending.push(Pending::Operator(Op::Binary(operator), token.line, power));
                return Ok(true);
            }
            self.emit_down_to(0);
            let Some(Pending::Bracket { closer, mut owner }) = self.pending.pop() else {
                return Ok(false);
            };
            self.depth -= 1;
            if let Some((Op::Call(_, count) | Op::Index(_, count), _)) = &mut owner
                && tokens.eat(",")
            {
                *count += 1;
                self.open(closer, owner);
                return Ok(true);
            }
            tokens.expect(closer)?;
            self.ops.extend(owner);
        }
    }

    fn open(&mut self, closer: &'static str, owner: Option<(Op, u32)>) {
        self.depth += 1;
        self.pending.push(Pending::Bracket { closer, owner });
    }

    fn emit_down_to(&mut self, least: u8) {
        let binds = |pending: &mut Pending| matches!(*pending, Pending::Operator(_, _, power) if power >= least);
        while let Some(Pending::Operator(op, line, _)) = self.pending.pop_if(binds) {
            self.ops.push((op, line));
        }
    }
}
