//! `varisat` on a thread of its own. It cannot be interrupted, so at the limit it is abandoned.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use varisat::{ExtendFormula, Lit};

use super::cnf::{Assignment, Cnf};
use crate::{Limits, OutOfTime};

/// A model, or else assumptions that cannot all hold.
pub type Answer = Result<Assignment, Vec<Lit>>;

/// Assumptions, and clauses that hold for this call only.
type Call = (Vec<Lit>, Vec<Vec<Lit>>);

pub struct Solver {
    cnf: Arc<Cnf>,
    /// Started at the first call, as many jobs need none.
    worker: Option<(Sender<Call>, Receiver<Answer>)>,
}

impl Solver {
    pub fn new(cnf: Arc<Cnf>) -> Self {
        Self { cnf, worker: None }
    }

    pub fn solve(
        &mut self,
        assumed: &[Lit],
        clauses: &[Vec<Lit>],
        limits: &Limits,
    ) -> Result<Answer, OutOfTime> {
        limits.check()?;
        let (calls, answers) = self.worker.take().unwrap_or_else(|| {
            let (cnf, (calls, inbox), (outbox, answers)) = (self.cnf.clone(), channel(), channel());
            std::thread::spawn(move || serve(&cnf, &inbox, &outbox));
            (calls, answers)
        });
        calls.send((assumed.to_vec(), clauses.to_vec())).expect("the solver's thread is waiting");
        let answer = limits.wait_for(&answers)?;
        self.worker = Some((calls, answers));
        Ok(answer)
    }
}

fn serve(cnf: &Cnf, calls: &Receiver<Call>, answers: &Sender<Answer>) {
    let mut solver = varisat::Solver::new();
    solver.new_var_iter(cnf.variables).for_each(drop);
    cnf.clauses.iter().for_each(|clause| solver.add_clause(clause));
    for (mut assumed, clauses) in calls {
        let switch = (!clauses.is_empty()).then(|| solver.new_lit());
        for mut clause in clauses {
            clause.extend(switch.map(|switch| !switch));
            solver.add_clause(&clause);
        }
        assumed.extend(switch);
        solver.assume(&assumed);
        let is_own = |literal: &Lit| literal.index() < cnf.variables;
        let answer = if solver.solve().expect("only writing a proof can fail") {
            let mut model = Assignment::all_false(cnf.variables);
            let literals = solver.model().unwrap_or_default().into_iter();
            model.flip(
                &literals
                    .filter(|literal| literal.is_positive() && is_own(literal))
                    .collect::<Vec<_>>(),
            );
            Ok(model)
        } else {
            Err(solver.failed_core().unwrap_or_default().iter().copied().filter(is_own).collect())
        };
        switch.into_iter().for_each(|switch| solver.add_clause(&[!switch]));
        if answers.send(answer).is_err() {
            return;
        }
    }
}
