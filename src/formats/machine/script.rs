//! The part of JavaScript that GraphWalker's guards and actions can be evaluated in: integers,
//! Booleans, and assignments to plain variables.

use crate::error::{Error, Result, excerpt};
use crate::expr::{
    Binary, Code, Declarations, Dialect, Domain, Expr, FAULT, Instruction, Kind, Op, Tokens,
    Update, compile_untyped,
};

const KEYWORDS: [&str; 14] = [
    "if",
    "else",
    "for",
    "while",
    "do",
    "switch",
    "function",
    "return",
    "new",
    "typeof",
    "null",
    "undefined",
    "this",
    "NaN",
];

/// Compiles the scripts of one model. Its variables are its own, but for those named `global.x`.
pub struct Scripts<'a> {
    pub variables: &'a mut Declarations,
    /// What its variables' names start with.
    pub prefix: &'a str,
}

impl Scripts<'_> {
    pub fn guard(&mut self, text: &str) -> Result<Code> {
        self.parse(text, |this, tokens| {
            let code = this.expression(tokens)?;
            tokens.eat(";");
            tokens.end_line()?;
            if tokens.peek().kind == Kind::End {
                Ok(code)
            } else {
                Err(tokens.expected("nothing more"))
            }
        })
    }

    pub fn actions(&mut self, scripts: &[String]) -> Result<Vec<Update>> {
        let mut updates = Vec::new();
        for text in scripts {
            self.parse(text, |this, tokens| {
                while tokens.peek().kind != Kind::End {
                    if !tokens.at(";") {
                        updates.extend(tokens.list(|tokens| this.assignment(tokens))?);
                    }
                    if tokens.eat(";") { tokens.skip_newlines() } else { tokens.end_line()? }
                }
                Ok(())
            })?;
        }
        Ok(updates)
    }

    fn parse<T>(
        &mut self,
        text: &str,
        read: impl FnOnce(&mut Self, &mut Tokens) -> Result<T>,
    ) -> Result<T> {
        let result = Tokens::new(text, Dialect::Script).and_then(|mut tokens| {
            let all = (0..).map(|distance| tokens.ahead(distance));
            let string = all
                .take_while(|token| token.kind != Kind::End)
                .find(|token| token.kind == Kind::Quoted);
            match string {
                Some(string) => {
                    Err(Error::new(format!("\"{}\" is a string", excerpt(string.text))))
                }
                None => read(self, &mut tokens),
            }
        });
        result.map_err(|error| {
            Error::new(format!(
                "the script `{}` is not supported: {}",
                excerpt(text.trim()),
                error.message()
            ))
            .with_remedy(
                "use only integers, Booleans, = += -= ++ --, + - * %, ! && || and comparisons",
            )
        })
    }

    fn assignment(&mut self, tokens: &mut Tokens) -> Result<Update> {
        let _ = ["var", "let", "const"].iter().any(|word| tokens.eat(word));
        let prefix = (tokens.at("++") || tokens.at("--")).then(|| tokens.advance());
        let slot = self.slot(&tokens.dotted_name()?)?;
        let sign = prefix.unwrap_or(tokens.peek());
        if !["=", "+=", "-=", "++", "--"].iter().any(|symbol| sign.is(symbol)) {
            return Err(tokens.expected("an assignment"));
        } else if prefix.is_none() {
            tokens.advance();
        }
        let mut value =
            if sign.text.ends_with('=') { self.expression(tokens)? } else { Code::constant(1) };
        if sign.text != "=" {
            let operator = if sign.text.starts_with('+') { Binary::Add } else { Binary::Subtract };
            value.0.insert(0, Instruction::Slot(slot));
            value.0.push(Instruction::Binary(operator));
        }
        Ok(Update { slot: Code::constant(slot.into()), value })
    }

    fn expression(&mut self, tokens: &mut Tokens) -> Result<Code> {
        let expr = Expr::read(tokens)?;
        // A leading zero makes a number octal.
        let is_octal = |op: &Op| matches!(op, Op::Number(digits) if digits.len() > 1 && digits.starts_with('0') && !digits.contains('.'));
        if expr.ops.iter().any(|(op, _)| is_octal(op)) {
            return Err(Error::new("a number starts with 0"));
        }
        compile_untyped(&expr, |name| self.slot(name))
    }

    fn slot(&mut self, name: &str) -> Result<u32> {
        let own = name.strip_prefix("global.").unwrap_or(name);
        if own.contains('.')
            || own.starts_with(|c: char| c.is_ascii_digit())
            || KEYWORDS.contains(&own)
        {
            return Err(Error::new(format!("`{}` is not a plain variable", excerpt(name))));
        }
        let name = if own == name { format!("{}{name}", self.prefix) } else { name.to_owned() };
        match self.variables.variable(&name) {
            Some(variable) => Ok(variable.first),
            None => self.variables.add_variable(name, Vec::new(), Domain::INTEGERS, FAULT),
        }
    }
}
