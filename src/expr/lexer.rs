//! Splits text into tokens, and lets a parser walk over them.

use crate::error::{Error, Result, excerpt};

/// The languages differ in their names, comments and operators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Uvl,
    /// VIBeS's feature expressions, where `&&` and `||` bind equally.
    Fts,
    /// `.fsm` and `.lsc` files, where `#` starts a comment.
    Spec,
    /// GraphWalker's JavaScript.
    Script,
}

impl Dialect {
    fn continues_name(self, character: char) -> bool {
        let signs = if matches!(self, Self::Uvl | Self::Fts) { "_#§%?\\';" } else { "_" };
        character.is_alphanumeric() || signs.contains(character)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A name in double quotes.
    Quoted,
    /// A string in single quotes.
    Text,
    Number,
    Symbol,
    /// The end of a line that holds a token.
    Newline,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// Without any quotes.
    pub text: &'a str,
    pub line: u32,
    /// The bytes of the source that it spans.
    pub start: usize,
    pub end: usize,
}

/// Longer symbols come before those that they start with.
const SYMBOLS: [&str; 40] = [
    "(", ")", ",", "{", "}", "[", "]", "!==", "===", "!=", "!", "&&", "&", "||", "|", "<=>", "=>",
    "<=", ">=", "==", "..", ".", ":=", "->", "+=", "-=", "++", "--", "<", ">", "=", "+", "-", "*",
    "/", "%", ":", ";", "?", "~",
];

/// A cursor over the tokens of one text.
pub struct Tokens<'a> {
    pub source: &'a str,
    pub dialect: Dialect,
    tokens: Vec<Token<'a>>,
    position: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str, dialect: Dialect) -> Result<Self> {
        let mut tokens: Vec<Token> = Vec::new();
        let (mut start, mut line) = (0, 1);
        while let Some(first) = source[start..].chars().next() {
            let rest = &source[start..];
            let (kind, length) =
                scan(rest, first, dialect).map_err(|error| error.on_line(line.into()))?;
            let blank_line = kind == Some(Kind::Newline)
                && tokens.last().is_none_or(|last| last.kind == Kind::Newline);
            if let Some(kind) = kind.filter(|_| !blank_line) {
                let quotes = usize::from(matches!(kind, Kind::Quoted | Kind::Text));
                tokens.push(Token {
                    kind,
                    text: &rest[quotes..length - quotes],
                    line,
                    start,
                    end: start + length,
                });
            }
            line += match kind {
                Some(Kind::Newline) => 1,
                Some(_) => 0,
                None => rest[..length].bytes().filter(|&byte| byte == b'\n').count() as u32,
            };
            start += length;
        }
        let line = tokens.last().map_or(1, |last| last.line);
        tokens.push(Token { kind: Kind::End, text: "", line, start, end: start });
        Ok(Self { source, dialect, tokens, position: 0 })
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.position = (self.position + 1).min(self.tokens.len() - 1);
        token
    }

    /// Whether the next token is this symbol or keyword.
    pub fn at(&self, text: &str) -> bool {
        self.peek().is(text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        self.position += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn skip_newlines(&mut self) {
        self.position += usize::from(self.peek().kind == Kind::Newline);
    }

    /// Passes the end of a statement.
    pub fn end_line(&mut self) -> Result<()> {
        if !matches!(self.peek().kind, Kind::Newline | Kind::End) {
            return Err(self.expected("the end of the line"));
        }
        self.skip_newlines();
        Ok(())
    }

    /// One or more of what `item` reads, with commas between.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            self.skip_newlines();
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// What `read` gives, and the source text that it passed.
    pub fn quoting<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, &'a str)> {
        let start = self.peek().start;
        let value = read(self)?;
        let end = self.tokens[self.position.saturating_sub(1)].end;
        Ok((value, &self.source[start..end.max(start)]))
    }

    /// A name, plain or quoted, and any more that dots join to it.
    pub fn dotted_name(&mut self) -> Result<String> {
        let mut name = self.name()?.to_owned();
        while self.at(".") && self.ahead(1).is_name() {
            self.advance();
            name.push('.');
            name.push_str(self.advance().text);
        }
        Ok(name)
    }

    pub fn name(&mut self) -> Result<&'a str> {
        if self.peek().is_name() { Ok(self.advance().text) } else { Err(self.expected("a name")) }
    }

    /// The error for finding the next token where `wanted` should be.
    pub fn expected(&self, wanted: &str) -> Error {
        let token = self.peek();
        let found = match token.kind {
            Kind::Newline => "the end of the line".to_owned(),
            Kind::End => "nothing more".to_owned(),
            _ => format!("`{}`", excerpt(&self.source[token.start..token.end])),
        };
        let before = self.tokens[self.position.saturating_sub(1)];
        let splits_name = token.is("-") && before.kind == Kind::Word && before.end == token.start;
        let remedy = if splits_name {
            "put a name with `-` in double quotes"
        } else {
            "correct the syntax here"
        };
        token.error(format!("expected {wanted}, found {found}")).with_remedy(remedy)
    }
}

impl Token<'_> {
    pub fn is(&self, text: &str) -> bool {
        matches!(self.kind, Kind::Symbol | Kind::Word) && self.text == text
    }

    pub fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Quoted)
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(message).on_line(self.line.into())
    }
}

/// The kind and length of the token that `rest` starts with. Blanks and comments have no kind.
fn scan(rest: &str, first: char, dialect: Dialect) -> Result<(Option<Kind>, usize)> {
    let run = |from: usize, belongs: &dyn Fn(char) -> bool| {
        rest[from..]
            .find(|character| !belongs(character))
            .map_or(rest.len(), |length| from + length)
    };
    let ends_line = |character| matches!(character, '\n' | '\r');
    Ok(match first {
        '\r' | '\n' => (Some(Kind::Newline), 1 + usize::from(rest.starts_with("\r\n"))),
        _ if first.is_whitespace() => (None, run(0, &|c| c.is_whitespace() && !ends_line(c))),
        _ if first.is_alphanumeric() || first == '_' => {
            let (word, digits) =
                (run(0, &|c| dialect.continues_name(c)), run(0, &|c| c.is_ascii_digit()));
            match rest.as_bytes()[digits..] {
                _ if word > digits => (Some(Kind::Word), word),
                [b'.', b'0'..=b'9', ..] => {
                    (Some(Kind::Number), run(digits + 1, &|c| c.is_ascii_digit()))
                }
                _ => (Some(Kind::Number), digits),
            }
        }
        '"' | '\'' => {
            let end = run(1, &|c| c != first && !ends_line(c));
            if !rest[end..].starts_with(first) {
                return Err(Error::new("a quote is not closed")
                    .with_remedy(format!("add the closing {first}")));
            }
            (Some(if first == '"' { Kind::Quoted } else { Kind::Text }), end + 1)
        }
        _ if rest.starts_with("//") || (first == '#' && dialect == Dialect::Spec) => {
            (None, run(0, &|c| !ends_line(c)))
        }
        _ if rest.starts_with("/*") => match rest[2..].find("*/") {
            Some(length) => (None, length + 4),
            None => {
                return Err(Error::new("a comment is not closed").with_remedy("add the closing */"));
            }
        },
        _ => match SYMBOLS.iter().find(|&&symbol| rest.starts_with(symbol)) {
            Some(symbol) => (Some(Kind::Symbol), symbol.len()),
            None => {
                return Err(Error::new(format!("unexpected character `{}`", first.escape_debug()))
                    .with_remedy("remove it, or put the name that holds it in double quotes"));
            }
        },
    })
}
