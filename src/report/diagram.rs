//! Directed graphs as DOT and as Mermaid, in which users' text stays text.

use std::io::{self, Write};
use std::path::Path;

use super::printable;

/// A language for diagrams.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Notation {
    /// Graphviz
    #[default]
    Dot,
    /// Mermaid
    Mermaid,
}

impl Notation {
    /// Mermaid for `*.mmd` and `*.mermaid`, and else DOT.
    pub fn of_file(path: &Path) -> Self {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension == "mmd" || extension == "mermaid" { Self::Mermaid } else { Self::Dot }
    }
}

/// How a node or an edge stands out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Mark {
    #[default]
    Plain,
    Start,
    Good,
    Bad,
}

impl Mark {
    fn dot(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::Start => ", peripheries=2",
            Self::Good => ", color=\"#1a7f37\"",
            Self::Bad => ", color=\"#cf222e\", fontcolor=\"#cf222e\", style=dashed",
        }
    }

    fn mermaid(self) -> Option<&'static str> {
        match self {
            Self::Plain => None,
            Self::Start => Some("stroke-width:4px"),
            Self::Good => Some("stroke:#1a7f37"),
            Self::Bad => Some("stroke:#cf222e,stroke-dasharray:4"),
        }
    }
}

/// Labelled nodes, and labelled edges between them.
#[derive(Clone, Debug, Default)]
pub struct Diagram {
    nodes: Vec<(Vec<String>, Mark)>,
    edges: Vec<(usize, usize, Vec<String>, Mark)>,
}

impl Diagram {
    /// Adds a node whose label has these `lines`, and returns its number.
    pub(super) fn node(&mut self, lines: Vec<String>, mark: Mark) -> usize {
        self.nodes.push((lines, mark));
        self.nodes.len() - 1
    }

    pub(super) fn edge(&mut self, from: usize, to: usize, lines: Vec<String>, mark: Mark) {
        self.edges.push((from, to, lines, mark));
    }

    /// Writes it in `notation`.
    pub fn write(&self, out: &mut dyn Write, notation: Notation) -> io::Result<()> {
        match notation {
            Notation::Dot => self.write_dot(out),
            Notation::Mermaid => self.write_mermaid(out),
        }
    }

    fn write_dot(&self, out: &mut dyn Write) -> io::Result<()> {
        let escaped = |line: &String| {
            printable(line).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
        };
        let label = |lines: &[String]| lines.iter().map(escaped).collect::<Vec<_>>().join("\\n");
        writeln!(out, "digraph {{\n  node [shape=box];")?;
        for (number, (lines, mark)) in self.nodes.iter().enumerate() {
            writeln!(out, "  n{number} [label=\"{}\"{}];", label(lines), mark.dot())?;
        }
        for (from, to, lines, mark) in &self.edges {
            writeln!(out, "  n{from} -> n{to} [label=\"{}\"{}];", label(lines), mark.dot())?;
        }
        writeln!(out, "}}")
    }

    fn write_mermaid(&self, out: &mut dyn Write) -> io::Result<()> {
        let label = |lines: &[String]| {
            let text = lines.iter().map(|line| mermaid_text(line)).collect::<Vec<_>>().join("<br>");
            if text.is_empty() { " ".to_owned() } else { text }
        };
        writeln!(out, "flowchart TD")?;
        for (number, (lines, mark)) in self.nodes.iter().enumerate() {
            writeln!(out, "  n{number}[\"{}\"]", label(lines))?;
            mark.mermaid().map_or(Ok(()), |style| writeln!(out, "  style n{number} {style}"))?;
        }
        for (number, (from, to, lines, mark)) in self.edges.iter().enumerate() {
            writeln!(out, "  n{from} -->|\"{}\"| n{to}", label(lines))?;
            mark.mermaid().map_or(Ok(()), |style| writeln!(out, "  linkStyle {number} {style}"))?;
        }
        Ok(())
    }
}

/// `text` with an entity for each sign that Mermaid, Markdown or HTML could act on.
pub(super) fn mermaid_text(text: &str) -> String {
    let is_inert = |c: char| c.is_alphanumeric() || " _.,=!?/+-()".contains(c);
    let entity = |c: char| if is_inert(c) { c.to_string() } else { format!("#{};", u32::from(c)) };
    printable(text).chars().map(entity).collect()
}
