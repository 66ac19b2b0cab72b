//! A solver that stops after a counted amount of work, so that a search can share its time and
//! still repeat exactly. varisat cannot be stopped, so this is batsat.

pub use batsat::Lit;
use batsat::{Callbacks, SolverInterface, SolverOpts, lbool};

/// In the set-cover search's units of about a third of a nanosecond.
const WORK_PER_PROPAGATION: usize = 200;
const WORK_PER_CONFLICT: usize = 60_000;

pub struct Metered {
    solver: batsat::Solver<Allowance>,
    calls_work: usize,
}

pub enum Answer {
    Model,
    /// The negations of some assumptions, one of which holds.
    Core(Vec<Lit>),
    Unknown,
}

/// The conflicts that are left to a call.
#[derive(Default)]
struct Allowance(usize);

impl Callbacks for Allowance {
    fn on_new_clause(&mut self, _: &[Lit], _: batsat::ClauseKind) {
        self.0 = self.0.saturating_sub(1);
    }

    fn stop(&self) -> bool {
        self.0 == 0
    }
}

impl Default for Metered {
    fn default() -> Self {
        Self {
            solver: batsat::Solver::new(SolverOpts::default(), Allowance::default()),
            calls_work: 0,
        }
    }
}

impl Metered {
    pub fn new_literal(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    pub fn add(&mut self, clause: impl IntoIterator<Item = Lit>) {
        self.solver.add_clause_reuse(&mut clause.into_iter().collect());
    }

    /// All that it has done.
    pub fn work(&self) -> usize {
        self.calls_work + WORK_PER_PROPAGATION * self.solver.num_propagations() as usize
    }

    /// Gives up after about `work` units.
    pub fn solve(&mut self, assumed: &[Lit], work: usize) -> Answer {
        self.calls_work += 20 * self.solver.num_vars() as usize;
        self.solver.cb_mut().0 = 1 + work / WORK_PER_CONFLICT;
        match self.solver.solve_limited(assumed) {
            answer if answer == lbool::TRUE => Answer::Model,
            answer if answer == lbool::FALSE => Answer::Core(self.solver.unsat_core().to_vec()),
            _ => Answer::Unknown,
        }
    }

    /// In the last model.
    pub fn holds(&self, literal: Lit) -> bool {
        self.solver.value_lit(literal) == lbool::TRUE
    }
}
