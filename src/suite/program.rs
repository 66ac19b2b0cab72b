//! A request as one set-cover ILP, for export.

use super::coverage::{Claim, TestId};
use super::minimize::{Job, Objective, Request};
use super::relation::{Pair, Suite};
use super::roles::Role;
use super::rows::{Class, Rows};
use crate::Limits;
use crate::cover::Instance;
use crate::error::Result;
use crate::features::ProductId;

/// The problem before any reasoning beyond merging equal rows.
pub struct Program {
    pub(crate) objective: Objective,
    pub(crate) instance: Instance,
    /// Each column's test. For `executions` a column is a run, and also has its product.
    pub(crate) columns: Vec<(TestId, Option<ProductId>)>,
    pub(crate) pairs: Vec<Pair>,
    /// For each row, how many pairs it stands for.
    pub(crate) weights: Vec<u64>,
    /// The columns that must be chosen.
    pub(crate) kept: Vec<u32>,
}

pub(crate) fn program(suite: &Suite, request: &Request, limits: &Limits) -> Result<Program> {
    Ok(Job::new(suite, request, limits)?.program())
}

impl Job<'_> {
    pub fn program(&self) -> Program {
        match self.objective {
            Objective::Executions => self.program_of_runs(),
            Objective::Tests | Objective::Cost => self.program_of(self.joint_rows()),
        }
    }

    /// The program whose columns are the tests.
    pub fn program_of(&self, rows: Rows) -> Program {
        self.with_columns(rows, self.suite.tests().map(|test| (test, None)).collect())
    }

    /// The program with a column for each test on each class of products.
    pub fn program_of_runs(&self) -> Program {
        let (mut all, mut columns) = (Rows::default(), Vec::new());
        let of_class = |class: &Class, claims: &[&Claim]| {
            let mut tests: Vec<TestId> = claims.iter().map(|claim| claim.test).collect();
            tests.dedup();
            (Rows::of_product(self.suite, class.product, claims, &self.roles), tests)
        };
        self.classes.for_each(self.suite, of_class, |class, (rows, tests)| {
            let first_row = all.instance.rows as u32;
            for test in tests {
                let own = rows.instance.column(test.0).iter().map(|row| first_row + row);
                all.instance.columns.push(own);
                all.instance.costs.push(class.size.into());
                columns.push((test, Some(class.product)));
            }
            all.instance.rows += rows.pairs.len();
            all.pairs.extend(rows.pairs);
            all.weights.extend(rows.weights.iter().map(|weight| weight * class.size));
        });
        self.with_columns(all, columns)
    }

    fn with_columns(&self, rows: Rows, columns: Vec<(TestId, Option<ProductId>)>) -> Program {
        let kept = (0..).zip(&columns).filter(|(_, (test, _))| self.roles.of(*test) == Role::Kept);
        let kept = kept.map(|(column, _)| column).collect();
        let Rows { instance, pairs, weights, .. } = rows;
        Program { objective: self.objective, instance, columns, pairs, weights, kept }
    }
}
