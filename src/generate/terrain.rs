//! What paths can do: the unfolded graph, the bound on their length, and the routes within it.

use super::parts::Problem;
use super::result::MaxLength;
use super::routes::Routes;
use super::variants::{GRACE, Variants};
use crate::error::Error;
use crate::machine::{Goals, Graph, TransitionId};
use crate::suite::Objective;
use crate::{Limits, Stop};

/// People must be able to debug a test.
const USUAL_LENGTH: usize = 50;

/// No path that is worth taking is this long.
const ENDLESS: usize = 1 << 27;

pub struct Terrain {
    pub graph: Graph,
    pub routes: Routes,
    pub max_length: Option<usize>,
    pub unreachable: Vec<u32>,
    pub too_far: Vec<u32>,
}

impl Terrain {
    pub fn new(
        goals: &Goals,
        variants: &mut Variants,
        max_length: MaxLength,
        limits: &Limits,
    ) -> Result<Self, Stop> {
        let limits = limits.extended(GRACE);
        let depth =
            if let MaxLength::Steps(steps) = max_length { steps.get() } else { USUAL_LENGTH };
        let graph = Graph::new(goals, depth)?;
        let mut routes = Routes::new(&graph, variants, None, &limits)?;
        let max_length = match (max_length, graph.horizon) {
            (MaxLength::Usual, horizon) => {
                Some(routes.longest.max(depth).min(horizon.unwrap_or(ENDLESS)))
            }
            (MaxLength::Steps(_), horizon) if horizon.is_none_or(|steps| steps >= depth) => {
                Some(depth)
            }
            (_, None) => None,
            (_, Some(steps)) => {
                let error = Error::new(format!(
                    "the variables take too many values for paths of over {steps} steps"
                ));
                let remedy =
                    format!("pass --max-length {steps} or less, or narrow the variables' ranges");
                return Err(error.with_remedy(remedy).in_file(&goals.machine.file).into());
            }
        };
        let all_goals = (0..goals.len() as u32).filter(|&goal| Some(goal) != goals.at_start());
        let unreachable =
            all_goals.clone().filter(|&goal| routes.of[goal as usize].is_empty()).collect();
        let mut too_far = Vec::new();
        if max_length.is_some_and(|bound| bound < routes.longest) {
            let all =
                std::mem::replace(&mut routes, Routes::new(&graph, variants, max_length, &limits)?);
            for goal in all_goals {
                for &route in &all.of[goal as usize] {
                    too_far.extend(
                        variants.witness(route, routes.of[goal as usize].clone())?.map(|_| goal),
                    );
                }
            }
            too_far.dedup();
        }
        Ok(Self { graph, routes, max_length, unreachable, too_far })
    }

    pub fn problem<'a>(&'a self, variants: &'a Variants, objective: Objective) -> Problem<'a> {
        Problem {
            graph: &self.graph,
            routes: &self.routes,
            sets: &variants.sets,
            bound: self.bound(),
            objective,
        }
    }

    pub fn bound(&self) -> usize {
        self.max_length.map_or(ENDLESS, |bound| bound.min(ENDLESS))
    }

    pub fn steps(&self, path: &[u32]) -> Vec<TransitionId> {
        path.iter().map(|&edge| self.graph.edge(edge).transition).collect()
    }
}
