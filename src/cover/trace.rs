//! Turns what the tree search did into steps of a VeriPB proof.
//!
//! The steps refute the variable under which the constraint `@budget` says that the component costs less
//! than its final bound. Each prune held for a budget at least as large, so it holds for that one. A certificate is
//! one linear combination of rows and the budget. At a leaf, unit propagation on the certificates
//! above it redoes their fixings and ends in a conflict, which gives the clause against its decisions.
//! Two siblings' clauses give their parent's, and are then deleted with its certificates.

use std::fmt::Write as _;
use std::io::{self, Seek, Write};

use foldhash::HashMap;
use tempfile::SpooledTempFile;

/// Steps go to disk once they take this many bytes.
const IN_MEMORY: usize = 64 << 10;

/// Rows and columns are the component's. A node keeps its number until it is split.
pub enum Event {
    /// Rows with their multipliers, which are scaled by 2 to the power of `shift`.
    Bound {
        node: u64,
        prices: Vec<(u32, i64)>,
        shift: i32,
    },
    /// These rows have one column left, or none.
    Short {
        node: u64,
        rows: Vec<u32>,
    },
    /// Into the nodes without `column` and with it.
    Split {
        node: u64,
        column: u32,
        children: [u64; 2],
    },
    Closed {
        node: u64,
    },
}

#[derive(Default)]
struct Open {
    parent: Option<u64>,
    /// The clause against its decisions, and the constraints that propagate on the way here.
    clause: String,
    hints: String,
    /// The labels of its certificates and of its closed children's clauses.
    bounds: String,
    children: Vec<u64>,
}

pub struct Trace {
    /// Each column's number in the whole problem.
    variables: Vec<u32>,
    open: HashMap<u64, Open>,
    bounds: usize,
    text: String,
    spool: io::Result<SpooledTempFile>,
}

impl Trace {
    /// The root is node 0.
    pub fn new(component: usize, variables: Vec<u32>) -> Self {
        let root = Open { clause: format!("1 ~b{component} "), ..Open::default() };
        let (open, spool) = (HashMap::from_iter([(0, root)]), Ok(SpooledTempFile::new(IN_MEMORY)));
        Self { variables, open, bounds: 0, text: String::new(), spool }
    }

    pub fn extend(&mut self, events: impl IntoIterator<Item = Event>) {
        events.into_iter().for_each(|event| self.add(event).expect("a string takes any text"));
        if let Ok(spool) = &mut self.spool
            && let Err(error) = spool.write_all(self.text.as_bytes())
        {
            self.spool = Err(error);
        }
        self.text.clear();
    }

    fn add(&mut self, event: Event) -> std::fmt::Result {
        match event {
            Event::Bound { node, prices, shift } => {
                self.bounds += 1;
                let (label, mut number) = (format!(" @k{}", self.bounds), itoa::Buffer::new());
                write!(self.text, "{} pol @budget {} *", &label[1..], 1u64 << shift.max(0))?;
                for (row, price) in prices {
                    self.text.extend([" @r", number.format(row), " "]);
                    self.text.extend([number.format((price as u128) << (-shift).max(0)), " * +"]);
                }
                self.text.push_str(";\n");
                let open = self.open.entry(node).or_default();
                open.hints.push_str(&label);
                open.bounds.push_str(&label);
            }
            Event::Short { node, rows } => {
                let hints = &mut self.open.entry(node).or_default().hints;
                rows.iter().try_for_each(|row| write!(hints, " @r{row}"))?;
            }
            Event::Split { node, column, children } => {
                for (child, sign) in children.into_iter().zip(["", "~"]) {
                    let clause = format!("1 {sign}x{} ", self.variables[column as usize] + 1);
                    self.open.insert(child, Open { parent: Some(node), clause, ..Open::default() });
                }
            }
            Event::Closed { node } => {
                let mut next = Some(node);
                while let Some(node) = next {
                    next = self.close(node)?;
                }
            }
        }
        Ok(())
    }

    /// Derives the clause of `node`. Returns its parent if that has no open child left.
    fn close(&mut self, node: u64) -> Result<Option<u64>, std::fmt::Error> {
        let path: Vec<&Open> =
            std::iter::successors(self.open.get(&node), |own| self.open.get(&own.parent?))
                .collect();
        let children: String = path[0].children.iter().map(|child| format!(" @c{child}")).collect();
        write!(self.text, "@c{node} rup ")?;
        self.text.extend(path.iter().map(|own| own.clause.as_str()));
        self.text.push_str(">= 1 : ~");
        if children.is_empty() {
            self.text.push_str(" @budget");
            self.text.extend(path.iter().rev().map(|own| own.hints.as_str()));
        }
        writeln!(self.text, "{children};")?;
        let Open { parent, bounds, .. } = self.open.remove(&node).unwrap_or_default();
        if !bounds.is_empty() || !children.is_empty() {
            writeln!(self.text, "del id{bounds}{children};")?;
        }
        Ok(parent.filter(|parent| {
            let closed = &mut self.open.entry(*parent).or_default().children;
            closed.push(node);
            closed.len() == 2
        }))
    }

    /// Writes all steps. The root has been closed, so they end in its clause `@c0`.
    pub fn copy_to(self, out: &mut dyn Write) -> io::Result<()> {
        let mut spool = self.spool?;
        spool.rewind()?;
        io::copy(&mut spool, out).map(drop)
    }
}
