//! What is kept of a parsed file.

use std::ops::RangeInclusive;

use fixedbitset::FixedBitSet;

use crate::cover::Sets;
use crate::names::Names;

/// Counted from 1.
pub type Lines = RangeInclusive<u32>;

#[derive(Debug, Default)]
pub struct Outline {
    /// In the order of the file, each class before its members.
    pub units: Vec<Unit>,
    /// In the order of their units.
    pub mentions: Vec<Mention>,
    pub names: Names,
    /// For each name, its mentions.
    pub(super) mentions_by_name: Sets,
    /// The lines that hold some token.
    pub code: FixedBitSet,
    pub has_errors: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Kind {
    Function,
    Class,
    /// A variable, constant, type, macro or declaration, or a statement that changes a variable.
    #[default]
    Value,
    Import,
    /// A statement outside any function, whose effect is not known.
    Effect,
    /// A docstring.
    Doc,
    /// Code that runs only when the file is run as a script.
    Script,
}

/// A definition or statement outside any function.
#[derive(Debug, Default)]
pub struct Unit {
    pub kind: Kind,
    /// The names that it defines or changes. The first is its own.
    pub names: Vec<String>,
    pub parent: Option<usize>,
    /// The type that a method is declared apart from.
    pub receiver: Option<String>,
    pub first_line: u32,
    pub last_line: u32,
    /// The hash of its tokens outside its body, and of the conditions around it.
    pub header: u64,
    /// The hash of those conditions alone.
    pub surroundings: u64,
    pub body: Vec<Statement>,
    /// Each decorator, attribute or annotation, without blanks.
    pub decorators: Vec<String>,
    /// The keywords that tell how it is scoped or run, such as `yield` and `static`.
    pub keywords: Vec<&'static str>,
    /// The local names that a Python function binds.
    pub bound: Vec<u32>,
    pub stores: Vec<Store>,
    pub imports: Vec<Import>,
    /// Whether it calls anything, outside its body.
    pub calls: bool,
    pub mentions: std::ops::Range<usize>,
}

#[derive(Debug)]
pub struct Statement {
    pub hash: u64,
    /// The hash without its blocks.
    pub header: u64,
    pub lines: Lines,
    /// Whether coverage has one of its lines whenever it runs.
    pub is_traced: bool,
    /// Whether it matters beyond its block: by a name as in a `case` or an `#if`, a label, or a type.
    pub leaks: bool,
    pub blocks: Vec<Vec<Statement>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// In Python, a function's parameter, or a use of it.
    Parameter,
    /// Before a dot.
    Object,
    /// After a dot.
    Member,
    /// A string, as reflection takes it.
    Text,
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub name: u32,
    pub form: Form,
    /// The plain name before its dot, if there is one.
    pub object: Option<u32>,
    pub unit: usize,
    pub line: u32,
    /// In a function's body: lines of which coverage has one whenever this is evaluated.
    pub run_with: Option<Lines>,
}

/// An assignment, or a call of a method such as `append`.
#[derive(Clone, Debug)]
pub struct Store {
    /// For `a.b.c[i]`, these are `a` and `b`. A Python method's first parameter is `self` or `cls`.
    pub root: String,
    pub member: Option<String>,
    /// Whether the target is just that name or member, which is thus rebound rather than changed.
    pub rebinds: bool,
    pub is_in_closure: bool,
    pub lines: Lines,
}

/// In Python, `import module as alias`, or `from module import name as alias`.
#[derive(Clone, Debug)]
pub struct Import {
    pub module: String,
    pub name: Option<String>,
    pub alias: String,
}

impl Outline {
    pub fn mentions_of(&self, name: &str) -> impl Iterator<Item = &Mention> {
        let found =
            self.names.find(name).map_or(&[][..], |name| &self.mentions_by_name[name as usize]);
        found.iter().map(|&mention| &self.mentions[mention as usize])
    }

    pub fn mentions_in(&self, unit: &Unit) -> impl Iterator<Item = (&str, &Mention)> {
        self.mentions[unit.mentions.clone()]
            .iter()
            .map(|mention| (self.names.name(mention.name), mention))
    }

    /// The names from the outermost class down to `unit`.
    pub fn path_of(&self, unit: usize) -> Vec<&str> {
        let chain = std::iter::successors(Some(unit), |&own| self.units[own].parent);
        let mut names: Vec<&str> = chain.map(|own| self.units[own].name()).collect();
        names.reverse();
        names
    }
}

impl Unit {
    pub fn name(&self) -> &str {
        self.names.first().map_or("", String::as_str)
    }

    pub fn lines(&self) -> Lines {
        self.first_line..=self.last_line
    }

    pub fn body_lines(&self) -> Lines {
        self.body.first().map_or(self.last_line, |first| *first.lines.start())..=self.last_line
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.keywords.contains(&keyword)
    }

    pub fn defines(&self, name: &str) -> bool {
        self.names.iter().any(|own| own == name)
    }
}
