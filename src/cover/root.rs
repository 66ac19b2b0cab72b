//! The first bounds of a component: multipliers close to the LP's duals, and a cover from them.
//!
//! With very many columns, few are near a zero reduced cost. The ascent then works on a core of
//! those, and all columns are priced only to renew the core. Source: Caprara, Fischetti and
//! Toth, "A heuristic method for the set covering problem" (1999).

use super::certificate::Certificate;
use super::greedy::{greedy, irredundant, lagrangian_greedy};
use super::instance::{Cost, Instance};
use super::volume::{Effort, Estimate, ascend};
use crate::Limits;

/// A core has each row's best columns, this many of them.
const CORE_PER_ROW: usize = 5;

pub struct Root {
    pub cover: Vec<u32>,
    pub lower_bound: Cost,
    pub estimate: Estimate,
    /// The budget for which the estimate's certificate gave that bound.
    pub budget: Cost,
}

impl Root {
    /// `instance` has a row.
    pub fn new(instance: &Instance, limits: &Limits) -> Self {
        let cover = irredundant(instance, greedy(instance));
        let mut root =
            Self { cover, lower_bound: 0, budget: 0, estimate: Estimate::initial(instance) };
        let is_wide = is_wide(instance);
        let (rounds, steps) = if is_wide { (30, 150) } else { (2, 90) };
        let mut working = root.estimate.clone();
        for round in 0..=rounds {
            let Some(budget) = instance.cost_of(&root.cover).checked_sub(1) else { break };
            let certificate = Certificate::new(instance, &working.multipliers, budget);
            if certificate.lower_bound() >= root.lower_bound {
                root.lower_bound = certificate.lower_bound();
                (root.estimate, root.budget) = (working.clone(), budget);
            }
            if root.lower_bound > budget || round == rounds || limits.reached() {
                break;
            }
            let columns = if is_wide {
                core(instance, &certificate, &root.cover)
            } else {
                with_cover(
                    instance.all_columns().filter(|&column| !certificate.forbids(column)).collect(),
                    &root.cover,
                )
            };
            let part = instance.with_columns(columns);
            let mut estimate = working.restricted(&part);
            let blend = if round == 0 { 0.2 } else { 0.065 };
            // Later rounds start near their optimum, which a long first stride would leave.
            let stride = if round < 2 { 0.25 } else { 0.02 };
            let effort = Effort::full(steps, blend, stride);
            ascend(&part.instance, &mut estimate, budget, effort, limits);
            if !limits.reached() {
                let cover =
                    part.original(&lagrangian_greedy(&part.instance, &estimate.multipliers));
                if instance.cost_of(&cover) <= budget {
                    root.cover = cover;
                }
            }
            working.shares.fill(0.0);
            working.update(&part, &estimate);
        }
        root
    }
}

/// Whether a core is a small part of it.
pub fn is_wide(instance: &Instance) -> bool {
    instance.width() > 4 * CORE_PER_ROW * instance.rows
}

/// The columns of `cover` and those with the least reduced costs, in ascending order.
pub fn core(instance: &Instance, certificate: &Certificate, cover: &[u32]) -> Vec<u32> {
    let mut columns: Vec<u32> =
        instance.all_columns().filter(|&column| !certificate.forbids(column)).collect();
    columns.sort_unstable_by_key(|&column| (certificate.reduced[column as usize], column));
    let mut served = vec![0; instance.rows];
    let mut rank = 0;
    columns.retain(|&column| {
        let rows = instance.column(column);
        rank += 1;
        let wanted = rank <= CORE_PER_ROW * instance.rows
            || rows.iter().any(|&row| served[row as usize] < CORE_PER_ROW);
        if wanted {
            rows.iter().for_each(|&row| served[row as usize] += 1);
        }
        wanted
    });
    with_cover(columns, cover)
}

fn with_cover(mut columns: Vec<u32>, cover: &[u32]) -> Vec<u32> {
    columns.extend(cover);
    columns.sort_unstable();
    columns.dedup();
    columns
}
