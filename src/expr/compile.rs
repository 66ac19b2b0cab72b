//! Resolves an expression's names, and checks its types.

use super::code::{Code, FAULT, Instruction, Update};
use super::declarations::{Declarations, Meaning, Variable};
use super::domain::Domain;
use super::parser::{Binary, Expr, Op};
use crate::error::{Error, Result, counted, excerpt};

/// Each use of a `let` copies it, so a few lines could otherwise fill the memory.
const MAX_INSTRUCTIONS: usize = 20_000;

/// Parameters, each with its name.
pub type Locals = [(String, Domain)];

impl Declarations {
    /// The code of `expr`, and a domain like that of its values.
    pub fn compile(&self, expr: &Expr, locals: &Locals) -> Result<(Code, Domain)> {
        let mut compiler = Compiler { scope: self, locals, code: Vec::new(), operands: Vec::new() };
        for (op, line) in &expr.ops {
            compiler.add(op).map_err(|error| error.on_line((*line).into()))?;
        }
        let domain = compiler.pop().1;
        Ok((Code(compiler.code), domain))
    }

    /// The code of `expr`, whose values must be like those of `wanted`.
    pub fn compile_as(&self, expr: &Expr, locals: &Locals, wanted: &Domain) -> Result<Code> {
        let (code, domain) = self.compile(expr, locals)?;
        let checked = self.expect(&domain, wanted).and_then(|()| self.expect_within(&code, wanted));
        checked.map_err(|error| error.on_line(expr.line()))?;
        Ok(code)
    }

    /// The value of `expr`, which is one of `domain`'s and reads no variable.
    pub fn constant(&self, expr: &Expr, domain: &Domain) -> Result<i64> {
        let code = self.compile_as(expr, &[], domain)?;
        code.as_constant().ok_or_else(|| {
            Error::new("this value depends on a variable")
                .with_remedy("write a constant")
                .on_line(expr.line())
        })
    }

    /// The assignment of `value` to `target`. A constant must be one of the target's values.
    pub fn update(&self, target: &Expr, value: &Expr, locals: &Locals) -> Result<Update> {
        self.compile_as(value, locals, &self.compile(target, locals)?.1)?;
        self.unchecked_update(target, value, locals)
    }

    /// Like [`Self::update`], but any integer may be assigned to a range.
    pub fn unchecked_update(&self, target: &Expr, value: &Expr, locals: &Locals) -> Result<Update> {
        let (Code(mut slot), domain) = self.compile(target, locals)?;
        let names_variable = matches!(
            target.ops.last(),
            Some((Op::Name(name) | Op::Index(name, _), _)) if self.variable(name).is_some()
        );
        match slot.pop().filter(|_| names_variable) {
            Some(Instruction::Slot(number)) => slot.push(Instruction::Constant(number.into())),
            Some(Instruction::Load(_)) => {}
            _ => {
                return Err(Error::new("only a variable can be assigned")
                    .with_remedy("declare it with `var`")
                    .on_line(target.line()));
            }
        }
        let domain = if let Domain::Range(..) = domain { Domain::INTEGERS } else { domain };
        Ok(Update { slot: Code(slot), value: self.compile_as(value, locals, &domain)? })
    }

    fn expect(&self, found: &Domain, wanted: &Domain) -> Result<()> {
        if found.is_like(wanted) {
            return Ok(());
        }
        let kind = |domain: &Domain| match domain {
            Domain::Range(..) => "an integer".to_owned(),
            Domain::Boolean => "a condition".to_owned(),
            Domain::Symbols(symbols) if symbols.len() == 1 => {
                format!("`{}`", self.show(symbols[0], domain))
            }
            Domain::Symbols(_) => format!("one of {}", self.describe(domain)),
        };
        Err(Error::new(format!("expected {}, found {}", kind(wanted), kind(found)))
            .with_remedy("use a value of the right type; `!` binds tighter than a comparison"))
    }

    fn expect_within(&self, code: &Code, domain: &Domain) -> Result<()> {
        match code.as_constant() {
            Some(value) if !domain.contains(value) => {
                Err(Error::new(format!("{value} is not in {}", self.describe(domain)))
                    .with_remedy("use a value of the type, or widen the type"))
            }
            _ => Ok(()),
        }
    }
}

struct Compiler<'a> {
    scope: &'a Declarations,
    locals: &'a Locals,
    code: Vec<Instruction>,
    /// Where the code of each pending operand starts, and its domain.
    operands: Vec<(usize, Domain)>,
}

impl Compiler<'_> {
    fn pop(&mut self) -> (usize, Domain) {
        self.operands.pop().expect("the parser gives each operator its operands")
    }

    fn add(&mut self, op: &Op) -> Result<()> {
        let end = self.code.len();
        let (start, domain) = match op {
            Op::Name(name) => (end, self.name(name)?),
            Op::Index(name, count) => self.element(name, *count)?,
            Op::Number(_) | Op::Text(_) | Op::Call(..) => {
                self.code.push(plain(op)?);
                (end, Domain::INTEGERS)
            }
            Op::Not | Op::Negate => {
                let wanted = if *op == Op::Not { Domain::Boolean } else { Domain::INTEGERS };
                let (start, operand) = self.pop();
                self.scope.expect(&operand, &wanted)?;
                self.code.push(plain(op)?);
                (start, wanted)
            }
            Op::Binary(operator) => self.binary(*operator)?,
        };
        if self.code.len() > MAX_INSTRUCTIONS {
            return Err(Error::new("with its `let`s written out, this has over 20,000 terms")
                .with_remedy("simplify it"));
        }
        self.fold(start)?;
        self.operands.push((start, domain));
        Ok(())
    }

    /// Evaluates the operation that starts at `start`, if its operands are constants.
    fn fold(&mut self, start: usize) -> Result<()> {
        use Instruction::{Binary, Constant, Negate, Not};
        if let [Constant(_), Not | Negate] | [Constant(_), Constant(_), Binary(_)] =
            self.code[start..]
        {
            let value = Code(self.code.split_off(start)).evaluate(&mut Vec::new(), &[], |_| FAULT);
            if value == FAULT {
                return Err(
                    Error::new("this divides by zero or overflows").with_remedy("correct it")
                );
            }
            self.code.push(Constant(value));
        }
        Ok(())
    }

    fn binary(&mut self, operator: Binary) -> Result<(usize, Domain)> {
        let ((_, right), (start, left)) = (self.pop(), self.pop());
        let (operand, result) = match operator {
            Binary::Equal | Binary::Unequal => (left.clone(), Domain::Boolean),
            Binary::And | Binary::Or | Binary::Implies | Binary::Iff => {
                (Domain::Boolean, Domain::Boolean)
            }
            _ if operator.is_comparison() => (Domain::INTEGERS, Domain::Boolean),
            _ => (Domain::INTEGERS, Domain::INTEGERS),
        };
        self.scope.expect(&left, &operand)?;
        self.scope.expect(&right, &operand)?;
        self.code.push(Instruction::Binary(operator));
        Ok((start, result))
    }

    fn name(&mut self, name: &str) -> Result<Domain> {
        if let Some(local) = self.locals.iter().position(|(own, _)| own == name) {
            self.code.push(Instruction::Local(local as u32));
            return Ok(self.locals[local].1.clone());
        }
        match self.scope.meaning(name, self.locals)? {
            Meaning::Value(code, domain) => {
                self.code.extend_from_slice(&code.0);
                Ok(domain.clone())
            }
            Meaning::Variable(_) => self.element(name, 0).map(|(_, domain)| domain),
        }
    }

    fn element(&mut self, name: &str, count: usize) -> Result<(usize, Domain)> {
        let is_local = self.locals.iter().any(|(own, _)| own == name);
        if !is_local {
            self.scope.meaning(name, self.locals)?;
        }
        let variable = self.scope.variable(name);
        let Some(Variable { first, indices, domain, .. }) =
            variable.filter(|variable| variable.indices.len() == count)
        else {
            let takes = counted(variable.map_or(0, |own| own.indices.len()), "index");
            return Err(Error::new(format!(
                "`{}` takes {}",
                excerpt(name),
                takes.replace("xs", "ces")
            ))
            .with_remedy("write it as it is declared"));
        };
        let (mut fixed, mut stride, mut offsets) = (i64::from(*first), 1, Vec::new());
        for index in indices.iter().rev() {
            let (start, found) = self.pop();
            let mut code = Code(self.code.split_off(start));
            self.scope.expect(&found, index)?;
            self.scope.expect_within(&code, index)?;
            match code.as_constant().and_then(|value| index.position(value)) {
                Some(position) => fixed += position as i64 * stride,
                None => {
                    offsets.append(&mut code.0);
                    offsets.push(Instruction::Offset(index.clone(), stride));
                    offsets.push(Instruction::Binary(Binary::Add));
                }
            }
            stride *= index.size() as i64;
        }
        let start = self.code.len();
        if offsets.is_empty() {
            self.code.push(Instruction::Slot(fixed as u32));
        } else {
            self.code.push(Instruction::Constant(fixed));
            self.code.append(&mut offsets);
            self.code.push(Instruction::Load(*first));
        }
        Ok((start, domain.clone()))
    }
}

/// The code of an expression of a language without types, in which `slot` numbers the variables.
pub fn compile_untyped(expr: &Expr, mut slot: impl FnMut(&str) -> Result<u32>) -> Result<Code> {
    let instruction = |(op, _): &(Op, u32)| match op {
        Op::Name(name) if name == "true" || name == "false" => {
            Ok(Instruction::Constant((name == "true").into()))
        }
        Op::Name(name) => slot(name).map(Instruction::Slot),
        _ => plain(op),
    };
    expr.ops.iter().map(instruction).collect::<Result<_>>().map(Code)
}

/// The instruction of an operation that names nothing.
fn plain(op: &Op) -> Result<Instruction> {
    let construct = match op {
        Op::Not => return Ok(Instruction::Not),
        Op::Negate => return Ok(Instruction::Negate),
        Op::Binary(operator) => return Ok(Instruction::Binary(*operator)),
        Op::Number(digits) => match digits.parse() {
            Ok(value) if Domain::INTEGERS.contains(value) => {
                return Ok(Instruction::Constant(value));
            }
            _ => format!("the number `{}`", excerpt(digits)),
        },
        Op::Text(text) => format!("the string '{}'", excerpt(text)),
        Op::Call(name, _) => format!("the function `{}`", excerpt(name)),
        Op::Index(name, _) | Op::Name(name) => format!("the array `{}`", excerpt(name)),
    };
    Err(Error::new(format!("{construct} cannot be evaluated"))
        .with_remedy("use only variables, Booleans and integers up to 2^53"))
}
