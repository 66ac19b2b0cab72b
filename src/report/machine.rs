//! A behaviour model as a diagram.

use super::diagram::{Diagram, Mark};
use crate::error::counted;
use crate::generate::Test;
use crate::machine::Machine;

/// Draws `machine`. With a `suite`, each transition shows how many of its paths take it, and what
/// none reaches is red and dashed.
pub fn draw_machine(machine: &Machine, suite: Option<&[Test]>) -> Diagram {
    let mut takers = vec![0; machine.transitions().len()];
    let mut is_reached = vec![suite.is_none(); machine.states().len()];
    for path in suite.into_iter().flatten().filter_map(|test| test.path.as_ref()) {
        for &step in path.iter().collect::<foldhash::HashSet<_>>() {
            takers[step.index()] += 1;
            is_reached[machine.transition(step).to.index()] = true;
        }
    }
    let mut diagram = Diagram::default();
    for state in machine.states() {
        let mark = match is_reached[state.index()] {
            _ if state == machine.start() => Mark::Start,
            true => Mark::Plain,
            false => Mark::Bad,
        };
        diagram.node(vec![machine.state_name(state).to_owned()], mark);
    }
    for (step, takers) in machine.transitions().zip(takers) {
        let (id, transition) = (machine.id(step), machine.transition(step));
        let mut lines = vec![match transition.action.as_str() {
            action if action.is_empty() || action == id => id.to_owned(),
            action => format!("{id}: {action}"),
        }];
        lines.extend(machine.condition(step).map(|condition| format!("for {condition}")));
        lines.extend(machine.guard(step).map(|guard| format!("when {guard}")));
        lines.extend(suite.map(|_| counted(takers, "test")));
        let mark = suite.map_or(Mark::Plain, |_| if takers > 0 { Mark::Good } else { Mark::Bad });
        diagram.edge(transition.from.index(), transition.to.index(), lines, mark);
    }
    diagram
}
