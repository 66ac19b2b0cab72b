//! Diagrams of what charts do: conflicts, the simulation tree and the transition system.

use indexmap::IndexSet;

use super::diagram::{Diagram, Mark, mermaid_text};
use crate::lsc::{Action, Conflict, System, TreeNode};

/// A Mermaid sequence diagram with a section for each conflict.
pub fn sequence_diagram(conflicts: &[Conflict]) -> String {
    let (mut objects, mut lines) = (IndexSet::new(), Vec::new());
    for conflict in conflicts {
        lines.push(format!("  opt {}", mermaid_text(&conflict.sentence.join(" "))));
        let mut number = |object| objects.insert_full(object).0;
        for action in &conflict.actions {
            lines.push(match action {
                Action::Message { from, to, message, .. } => {
                    format!("    o{}->>o{}: {}", number(from), number(to), mermaid_text(message))
                }
                Action::Write { object, write } => {
                    format!("    Note over o{}: {}", number(object), mermaid_text(write))
                }
            });
        }
        lines.push(format!(
            "    Note over o0,o{}: {}\n  end",
            objects.len().max(1) - 1,
            mermaid_text(&conflict.summary())
        ));
    }
    let objects = objects
        .iter()
        .enumerate()
        .map(|(number, name)| format!("  participant o{number} as {}", mermaid_text(name)));
    ["sequenceDiagram".to_owned()]
        .into_iter()
        .chain(objects)
        .chain(lines)
        .map(|line| line + "\n")
        .collect()
}

/// Conflicts are red and dashed, and sentences that end well are green.
pub fn draw_tree(nodes: &[TreeNode]) -> Diagram {
    let mut diagram = Diagram::default();
    for TreeNode { parent, state, rest, conflicts } in nodes {
        let mark = match (conflicts.is_empty(), rest.is_empty()) {
            (false, _) => Mark::Bad,
            (true, true) => Mark::Good,
            (true, false) => Mark::Plain,
        };
        let rest = if rest.is_empty() { "empty".to_owned() } else { rest.join(" ") };
        let conflicts = conflicts.iter().map(|(chart, kind)| {
            format!("conflict in {chart}: {}", format!("{kind:?}").to_lowercase())
        });
        let node = diagram
            .node([rest].into_iter().chain(state.iter().cloned()).chain(conflicts).collect(), mark);
        if let Some((parent, event)) = parent {
            diagram.edge(*parent, node, Vec::from_iter(event.clone()), Mark::Plain);
        }
    }
    diagram
}

/// The states are named `s0`, `s1` and so on, as in the goals of a suite.
pub fn draw_system(system: &System) -> Diagram {
    let mut diagram = Diagram::default();
    for (number, lines) in system.states.iter().enumerate() {
        let lines = [format!("s{number}")].into_iter().chain(lines.iter().cloned()).collect();
        diagram.node(lines, if number == 0 { Mark::Start } else { Mark::Plain });
    }
    for (from, event, to) in &system.transitions {
        diagram.edge(*from as usize, *to as usize, vec![event.clone()], Mark::Plain);
    }
    diagram
}
