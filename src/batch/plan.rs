//! The runs of a batch, each identified by all that decides its result.

use std::collections::HashMap;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use rayon::prelude::*;

use super::row::{Position, Row};
use crate::cover::Algorithm;
use crate::formats::{DataSet, Digest, Inputs, read_model, write_dimacs};

/// Something that minimizes suites.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contender {
    /// One that keeps the coverage on every product.
    Aware(Algorithm),
    /// The exact search on the union of all products, which may lose pairs.
    Blind,
}

impl Contender {
    /// Its name on the command line.
    pub fn name(self) -> String {
        match self {
            Self::Aware(algorithm) => algorithm.name(),
            Self::Blind => "blind".to_owned(),
        }
    }
}

/// One of several parts of a batch, written `2/5`. It has every fifth data set, from the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shard = || {
            let (number, count) = text.split_once('/')?;
            Some(Self { number: number.parse().ok()?, count: count.parse().ok()? })
        };
        shard()
            .filter(|own| (1..=own.count).contains(&own.number))
            .ok_or("expected I/N with I from 1 to N, such as 2/5")
    }
}

/// Data sets, and the runs to make on each.
#[derive(Clone, Debug)]
pub struct Batch {
    /// The data sets.
    pub sets: Vec<DataSet>,
    /// What to run on each.
    pub contenders: Vec<Contender>,
    /// Each runs once with each of these.
    pub seeds: Vec<u64>,
    /// The limit of one run.
    pub time_limit: Duration,
    /// How often each pair is to be covered.
    pub redundancy: u32,
}

/// The rows of a batch: those that are known, and those still to be filled in.
#[derive(Debug, Default)]
pub struct Plan {
    /// The earlier rows that still hold.
    pub done: Vec<Row>,
    /// The number of earlier results that do not.
    pub stale: usize,
    pub(super) waiting: Vec<(Contender, Row)>,
}

impl Plan {
    /// The number of runs to make.
    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }
}

impl Batch {
    /// The rows of `shard`, or of all. Of the `earlier` rows those are kept whose inputs and settings
    /// are unchanged, and that are no errors.
    pub fn plan(&self, shard: Option<Shard>, earlier: Vec<Row>) -> Plan {
        let settings =
            format!("{} {:?} {}", env!("CARGO_PKG_VERSION"), self.time_limit, self.redundancy);
        let names: Vec<_> = self.sets.iter().map(|set| (&set.name, set.objective)).collect();
        let batch =
            Digest::of(format!("{settings} {names:?} {:?} {:?}", self.contenders, self.seeds))
                .short('b', 8);
        let mut occurrences = HashMap::new();
        let repeats: Vec<u32> = (self.sets.iter())
            .map(|set| {
                *occurrences
                    .entry((&set.name, set.objective.map(|own| own.name())))
                    .and_modify(|count| *count += 1)
                    .or_default()
            })
            .collect();
        let is_own = |&index: &usize| shard.is_none_or(|own| index % own.count + 1 == own.number);
        let contents: Vec<_> = (0..self.sets.len())
            .into_par_iter()
            .filter(is_own)
            .map(|index| (index, content(&self.sets[index])))
            .collect();

        let mut earlier: HashMap<String, Row> = earlier
            .into_iter()
            .filter(|row| row.result.is_ok())
            .map(|row| (row.run.clone(), row))
            .collect();
        let (mut plan, runs) = (Plan::default(), self.contenders.len() * self.seeds.len());
        for (index, content) in contents {
            let set = &self.sets[index];
            let each = self
                .contenders
                .iter()
                .flat_map(|&contender| self.seeds.iter().map(move |&seed| (contender, seed)));
            for (row, (contender, seed)) in (index * runs + 1..).zip(each) {
                let algorithm = contender.name();
                let row = Row {
                    run: Digest::of(format!(
                        "{settings} {content} {} {algorithm} {seed}",
                        repeats[index]
                    ))
                    .short('r', 20),
                    dataset: set.name.clone(),
                    minimized: set.objective.map_or("", |own| own.name()).to_owned(),
                    algorithm,
                    seed,
                    result: Err(String::new()),
                    gap: None,
                    best_known: set.best_known.clone(),
                    carried: set.carried.clone(),
                    position: Position {
                        batch: batch.clone(),
                        set: index + 1,
                        row,
                        rows: self.sets.len() * runs,
                    },
                };
                match earlier.remove(&row.run) {
                    Some(Row { result, minimized, .. }) => {
                        plan.done.push(Row { result, minimized, ..row })
                    }
                    None => plan.waiting.push((contender, row)),
                }
            }
        }
        Plan { stale: earlier.len(), ..plan }
    }
}

/// A hash of a data set's name, options and files. A model counts as its clauses, which its imports are in.
fn content(set: &DataSet) -> String {
    let Inputs { coverage, model, products, costs, default_cost, format, criteria, merge, .. } =
        &set.inputs;
    let options = (
        &set.name,
        set.objective,
        set.flaw.is_some(),
        default_cost.as_ref().map(ToString::to_string),
        format,
        criteria,
        merge,
    );
    let mut digest = Digest::of(format!("{options:?}"));
    let roles =
        [&coverage[..], products.as_slice(), costs, set.faults.as_slice(), model.as_slice()];
    for (role, paths) in roles.into_iter().enumerate() {
        digest.add(role.to_string());
        paths.iter().for_each(|path| digest.add_files(path));
    }
    let clauses = |path: &Path| {
        let mut text = Vec::new();
        write_dimacs(&mut text, &read_model(path, &mut Vec::new()).ok()?).ok().map(|()| text)
    };
    digest.add(model.as_deref().and_then(clauses).unwrap_or_default());
    digest.short('d', 32)
}
