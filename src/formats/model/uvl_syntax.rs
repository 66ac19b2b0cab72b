//! Parses one UVL file. Whatever is above the Boolean level and could change the products is
//! refused by name.

use crate::error::{Error, Result, excerpt};
use crate::expr::{Dialect, Expr, Kind, Tokens};
use crate::features::Group;

const MAX_ATTRIBUTE_DEPTH: usize = 100;

#[derive(Default)]
pub struct Document {
    pub imports: Vec<Import>,
    /// The root first, and each feature before its children.
    pub features: Vec<Feature>,
    pub groups: Vec<FeatureGroup>,
    pub constraints: Vec<(Expr, u64)>,
}

pub struct Import {
    /// Folders and then a file, joined by dots.
    pub path: String,
    pub alias: String,
    pub line: u64,
}

pub struct Feature {
    /// With a dot, this is the root of an import.
    pub name: String,
    pub is_abstract: bool,
    pub line: u64,
}

pub struct FeatureGroup {
    pub parent: usize,
    pub group: Group,
    pub children: Vec<usize>,
    pub line: u64,
}

/// The width of the blanks that `line` starts with. A tab advances to a multiple of 8.
pub fn indentation(line: &str) -> usize {
    let blanks = line.chars().take_while(|character| character.is_whitespace());
    blanks.fold(0, |width, blank| if blank == '\t' { width / 8 * 8 + 8 } else { width + 1 })
}

pub fn parse(text: &str) -> Result<Document> {
    let mut parser =
        Parser { tokens: Tokens::new(text, Dialect::Uvl)?, document: Document::default() };
    while parser.tokens.peek().kind != Kind::End {
        parser.section()?;
    }
    Ok(parser.document)
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    document: Document,
}

impl Parser<'_> {
    fn section(&mut self) -> Result<()> {
        let (depth, keyword) = (self.depth(), self.tokens.peek());
        if !["namespace", "include", "imports", "features", "constraints"]
            .iter()
            .any(|word| self.tokens.eat(word))
        {
            return Err(self
                .tokens
                .expected("`features`, `constraints` or another section")
                .with_remedy("indent what belongs to a section"));
        } else if keyword.is("namespace") {
            self.tokens.dotted_name()?;
        }
        self.end_line()?;
        // The open features and groups, alternating from the root, with their depths.
        let mut open: Vec<(usize, usize)> = Vec::new();
        while self.tokens.peek().kind != Kind::End && self.depth() > depth {
            let line = u64::from(self.tokens.peek().line);
            match keyword.text {
                "features" => self.tree_line(&mut open, line)?,
                "constraints" => self.constraint()?,
                "imports" => {
                    let path = self.tokens.dotted_name()?;
                    let alias = if self.tokens.eat("as") {
                        self.tokens.dotted_name()?
                    } else {
                        path.clone()
                    };
                    self.document.imports.push(Import { path, alias, line });
                }
                // A language level only permits constructs, and each is judged where it is used.
                "include" => {
                    while !matches!(self.tokens.peek().kind, Kind::Newline | Kind::End) {
                        self.tokens.advance();
                    }
                }
                _ => break,
            }
            self.end_line()?;
        }
        Ok(())
    }

    fn depth(&self) -> usize {
        let before = &self.tokens.source[..self.tokens.peek().start];
        indentation(before.rsplit(['\n', '\r']).next().unwrap_or(before))
    }

    fn end_line(&mut self) -> Result<()> {
        if !matches!(self.tokens.peek().kind, Kind::Newline | Kind::End) {
            return Err(self
                .tokens
                .expected("the end of the line")
                .with_remedy("put a name with spaces or signs in double quotes"));
        }
        self.tokens.advance();
        Ok(())
    }

    fn tree_line(&mut self, open: &mut Vec<(usize, usize)>, line: u64) -> Result<()> {
        let depth = self.depth();
        let mut sibling = None;
        while let Some((closed, _)) = open.pop_if(|&mut (above, _)| above >= depth) {
            sibling = Some(closed);
        }
        if sibling.is_some_and(|sibling| sibling != depth)
            || (open.is_empty() && !self.document.features.is_empty())
        {
            let error = Error::new("this line's indentation fits neither a child nor a sibling");
            return Err(error
                .with_remedy(
                    "keep one root, and indent groups under features and features under groups",
                )
                .on_line(line));
        }
        let above = open.last().map(|&(_, index)| index);
        if let Some(parent) = above.filter(|_| open.len() % 2 == 1) {
            let group = self.group()?;
            open.push((depth, self.document.groups.len()));
            self.document.groups.push(FeatureGroup { parent, group, children: Vec::new(), line });
        } else {
            let (index, feature) = (self.document.features.len(), self.feature(line)?);
            above.into_iter().for_each(|group| self.document.groups[group].children.push(index));
            open.push((depth, index));
            self.document.features.push(feature);
        }
        Ok(())
    }

    fn group(&mut self) -> Result<Group> {
        let kinds = [
            ("mandatory", Group::Mandatory),
            ("optional", Group::OPTIONAL),
            ("or", Group::OR),
            ("alternative", Group::ALTERNATIVE),
        ];
        match kinds.into_iter().find(|(word, _)| self.tokens.eat(word)) {
            Some((_, group)) => Ok(group),
            None if self.tokens.at("[") => self.cardinality(),
            None => Err(self.tokens.expected("a group").with_remedy(
                "write mandatory, optional, or, alternative or [1..2] above the children",
            )),
        }
    }

    fn cardinality(&mut self) -> Result<Group> {
        let number = |tokens: &mut Tokens| {
            let number =
                tokens.peek().text.parse().map_err(|_| tokens.expected("a whole number"))?;
            tokens.advance();
            Ok::<usize, Error>(number)
        };
        let tokens = &mut self.tokens;
        tokens.expect("[")?;
        let least = number(tokens)?;
        let most = if !tokens.eat("..") {
            least
        } else if tokens.eat("*") {
            usize::MAX
        } else {
            number(tokens)?
        };
        tokens.expect("]").map(|()| Group::Between(least, most))
    }

    fn feature(&mut self, line: u64) -> Result<Feature> {
        let above_level = |construct: String| {
            Error::new(format!(
                "{construct} is above UVL's Boolean level, which is all that is supported"
            ))
            .with_remedy("model its values as Boolean features")
            .on_line(line)
        };
        let kind = self.tokens.peek();
        if self.tokens.ahead(1).is_name()
            && !self.tokens.eat("Boolean")
            && ["Integer", "Real", "String"].iter().any(|word| kind.is(word))
        {
            return Err(above_level(format!("a feature of type {}", kind.text)));
        }
        let first = self.tokens.peek();
        let is_keyword =
            ["mandatory", "optional", "or", "alternative"].iter().any(|word| first.is(word));
        if is_keyword
            || first.kind == Kind::Word && first.text.starts_with(|c: char| c.is_ascii_digit())
        {
            return Err(self
                .tokens
                .expected("a feature")
                .with_remedy("check the indentation, or put the name in double quotes"));
        } else if first.text.contains('.') || first.text.is_empty() {
            return Err(first
                .error(format!("the name `{}` is empty or has a dot", excerpt(first.text)))
                .with_remedy("rename the feature"));
        }
        let mut feature = Feature { name: self.tokens.dotted_name()?, is_abstract: false, line };
        if self.tokens.eat("cardinality") && self.cardinality()? != Group::ALTERNATIVE {
            return Err(above_level("a feature cardinality".to_owned()));
        }
        if self.tokens.eat("{") {
            self.list("}", |parser| {
                parser.attribute(0).map(|is_abstract| feature.is_abstract |= is_abstract)
            })?;
        }
        Ok(feature)
    }

    /// Items separated by commas, up to `closer`. Line breaks mean nothing here.
    fn list(&mut self, closer: &str, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        loop {
            self.tokens.skip_newlines();
            if self.tokens.eat(closer) {
                return Ok(());
            }
            item(self)?;
            self.tokens.skip_newlines();
            if !self.tokens.eat(",") {
                return self.tokens.expect(closer);
            }
        }
    }

    /// Whether the attribute marks its feature as abstract.
    fn attribute(&mut self, depth: usize) -> Result<bool> {
        if self.tokens.eat("constraint") {
            return self.constraint().map(|()| false);
        } else if self.tokens.eat("constraints") {
            self.tokens.skip_newlines();
            self.tokens.expect("[")?;
            return self.list("]", Self::constraint).map(|()| false);
        }
        let is_abstract = self.tokens.name()? == "abstract";
        self.tokens.skip_newlines();
        let is_set = !self.tokens.at("false");
        if !self.tokens.at(",") && !self.tokens.at("}") {
            self.value(depth)?;
        }
        Ok(is_abstract && is_set && depth == 0)
    }

    fn value(&mut self, depth: usize) -> Result<()> {
        if depth > MAX_ATTRIBUTE_DEPTH {
            return Err(self
                .tokens
                .peek()
                .error("attributes are nested more than 100 deep")
                .with_remedy("flatten them"));
        } else if self.tokens.eat("{") {
            return self.list("}", |parser| parser.attribute(depth + 1).map(drop));
        } else if self.tokens.eat("[") {
            return self.list("]", |parser| parser.value(depth + 1));
        }
        self.tokens.eat("-");
        self.tokens.eat(".");
        if matches!(self.tokens.peek().kind, Kind::Symbol | Kind::Newline | Kind::End) {
            return Err(self.tokens.expected("a value"));
        }
        self.tokens.advance();
        Ok(())
    }

    fn constraint(&mut self) -> Result<()> {
        let line = self.tokens.peek().line.into();
        self.document.constraints.push((Expr::read(&mut self.tokens)?, line));
        Ok(())
    }
}
