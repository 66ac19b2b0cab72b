//! A chart: elements in nested blocks, partly ordered by their lifelines.

use crate::expr::{Code, Domain, Update};

/// The blocks that every chart has.
pub const PRECHART: usize = 0;
pub const MAIN: usize = 1;

#[derive(Clone, Debug)]
pub struct Chart {
    pub name: String,
    pub is_existential: bool,
    /// Parameters and `let`s. A loop's counter has no name.
    pub locals: Vec<(String, Domain)>,
    pub elements: Vec<Element>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// The `if` or loop whose part it is.
    pub owner: Option<usize>,
    pub members: Vec<usize>,
    pub forbidden: Vec<usize>,
    /// The locals that are unbound again when it ends.
    pub own_locals: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Element {
    pub kind: Kind,
    pub is_hot: bool,
    pub is_forbidden: bool,
    pub block: usize,
    /// The last earlier member of its block on each of its lifelines.
    pub after: Vec<usize>,
    /// The locals that must be bound before it can happen.
    pub needs: Vec<usize>,
    pub line: u64,
    /// As it was written, without any blocks.
    pub text: String,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Message(Occurrence),
    Write(Update),
    Let(usize, Code),
    Condition(Code),
    If {
        condition: Code,
        blocks: [usize; 2],
    },
    /// Runs while `condition` holds, which may read the count of rounds in the local `counter`.
    Loop {
        condition: Code,
        counter: Option<usize>,
        body: usize,
    },
}

/// A message in a chart.
#[derive(Clone, Debug)]
pub struct Occurrence {
    pub message: usize,
    /// `None` matches any value.
    pub arguments: Vec<Option<Argument>>,
}

#[derive(Clone, Debug)]
pub enum Argument {
    /// A local, which matching binds if it is not bound yet.
    Local(usize),
    Value(Code),
}

impl Kind {
    pub fn blocks(&self) -> &[usize] {
        match self {
            Self::If { blocks, .. } => blocks,
            Self::Loop { body, .. } => std::slice::from_ref(body),
            _ => &[],
        }
    }
}

impl Chart {
    /// The messages that are enabled in the empty cut, each with its element.
    pub fn minimal_messages(&self) -> impl Iterator<Item = (usize, &Occurrence)> {
        self.blocks[PRECHART].members.iter().filter_map(|&number| match &self.elements[number] {
            Element { kind: Kind::Message(message), after, .. } if after.is_empty() => {
                Some((number, message))
            }
            _ => None,
        })
    }
}
