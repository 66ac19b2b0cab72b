//! Proofs that a formula has no model: varisat's own, and LRAT for other checkers.

use std::io::{self, Read, Write};

use varisat::checker::{CheckedProofStep, Checker, CheckerData, ProofProcessor};
use varisat::{ExtendFormula, ProofFormat};
use varisat_lrat::WriteLrat;

use super::cnf::Cnf;

/// Notes whether a checked proof derives the empty clause.
#[derive(Default)]
struct Outcome {
    is_refuted: bool,
}

impl ProofProcessor for Outcome {
    fn process_step(&mut self, step: &CheckedProofStep, _: CheckerData) -> anyhow::Result<()> {
        use CheckedProofStep::{AddClause, AtClause};
        self.is_refuted |=
            matches!(step, AddClause { clause: [], .. } | AtClause { clause: [], .. });
        Ok(())
    }
}

impl Cnf {
    /// Writes it in the DIMACS format.
    pub fn write_clauses(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "p cnf {} {}", self.variables, self.clauses.len())?;
        self.clauses.iter().try_for_each(|clause| {
            clause.iter().try_for_each(|literal| write!(out, "{literal} "))?;
            writeln!(out, "0")
        })
    }

    /// Writes varisat's proof, and says whether it is one of unsatisfiability.
    pub fn refute(&self, out: impl Write) -> io::Result<bool> {
        let mut solver = varisat::Solver::new();
        solver.write_proof(out, ProofFormat::Varisat);
        solver.add_formula(&self.formula());
        let has_model = solver.solve().map_err(io::Error::other)?;
        solver.close_proof().map_err(io::Error::other)?;
        Ok(!has_model)
    }

    /// Checks varisat's `proof` that this has no model. What it checks is written to `lrat`.
    pub fn check_refutation(
        &self,
        proof: impl Read,
        lrat: Option<&mut dyn Write>,
    ) -> Result<(), String> {
        let (mut outcome, mut lrat) =
            (Outcome::default(), lrat.map(|out| WriteLrat::new(out, false)));
        let mut checker = Checker::new();
        checker.add_processor(&mut outcome);
        lrat.iter_mut().for_each(|lrat| checker.add_processor(lrat));
        checker
            .add_formula(&self.formula())
            .and_then(|()| checker.check_proof(proof))
            .map_err(|error| error.to_string())?;
        drop(checker);
        lrat.iter_mut().try_for_each(WriteLrat::flush).map_err(|error| error.to_string())?;
        if outcome.is_refuted {
            Ok(())
        } else {
            Err("it does not derive the empty clause".to_owned())
        }
    }

    fn formula(&self) -> varisat::CnfFormula {
        let mut formula = varisat::CnfFormula::new();
        self.clauses.iter().for_each(|clause| formula.add_clause(clause));
        formula
    }
}
