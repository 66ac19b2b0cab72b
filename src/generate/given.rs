//! Tests that a user gives, checked against the machine.

use indexmap::IndexMap;

use super::ledger::Entry;
use super::result::Test;
use super::variants::Variants;
use crate::error::{Error, Place, excerpt};
use crate::expr::{Expr, Formula};
use crate::machine::{Criterion, Goals, Machine};
use crate::suite::Products;
use crate::{Limits, Stop};

/// A test as a table has it.
#[derive(Clone, Debug, Default)]
pub struct Given {
    /// Its name.
    pub name: String,
    /// A condition on features, beyond those of its transitions.
    pub condition: Option<String>,
    /// The goals that it is said to cover.
    pub covers: Vec<String>,
    /// Its transitions' ids. Without them, `covers` is tried as a path.
    pub path: Option<Vec<String>>,
    /// Where it is written.
    pub place: Place,
}

/// Each path's condition and goals. An error names the first step that cannot fire.
pub fn replay(
    machine: &Machine,
    products: Products,
    criterion: Criterion,
    tests: &[Given],
) -> Result<Vec<Test>, Stop> {
    let as_path = |given: &Given| Given {
        path: Some(given.path.clone().unwrap_or_else(|| given.covers.clone())),
        covers: Vec::new(),
        ..given.clone()
    };
    let tests: Vec<Given> = tests.iter().map(as_path).collect();
    let (_, tests) =
        resolve(&Goals::new(machine, criterion)?, products, &tests, &Limits::default())?;
    Ok(tests.into_iter().map(|(test, _)| test).collect())
}

/// A test, and what it covers where, unless it runs on no product.
pub(super) type Resolved = (Test, Option<Entry>);

pub(super) fn resolve(
    goals: &Goals,
    products: Products,
    tests: &[Given],
    limits: &Limits,
) -> Result<(Variants, Vec<Resolved>), Stop> {
    let machine = goals.machine;
    let mut conditions: IndexMap<String, Place> =
        machine.conditions.iter().map(|text| (text.to_owned(), Place::default())).collect();
    let mut numbers = Vec::new();
    for Given { condition, place, .. } in tests {
        let text = condition.as_deref().map(|text| Formula::conjunct(&Expr::condition(text)?));
        numbers.push(text.transpose().map_err(|error| error.at(place))?.map(|text| {
            let number = conditions.get_index_of(&text);
            number.unwrap_or_else(|| conditions.insert_full(text, place.clone()).0)
        }));
    }
    let more = conditions.iter().skip(machine.conditions.len());
    let more: Vec<_> = more.map(|(text, place)| (text.as_str(), place.clone())).collect();
    let mut variants = Variants::new(machine, &more, products, limits)?;
    let one = |(given, number): (&Given, Option<usize>)| {
        let condition = number
            .and_then(|number| Some((number as u32, conditions.get_index(number)?.0.as_str())));
        resolve_one(goals, given, condition, &mut variants).map_err(|stop| match stop {
            Stop::BadInput(error) if error.place().file.is_none() => {
                error.within(format!("the test `{}`", excerpt(&given.name))).at(&given.place).into()
            }
            other => other,
        })
    };
    let tests = tests.iter().zip(numbers).map(one).collect::<Result<_, _>>()?;
    Ok((variants, tests))
}

fn resolve_one(
    goals: &Goals,
    given: &Given,
    condition: Option<(u32, &str)>,
    variants: &mut Variants,
) -> Result<Resolved, Stop> {
    let machine = goals.machine;
    let replayed = |ids: &[String]| machine.replay(ids.iter().map(String::as_str));
    if given.path.as_ref().is_some_and(Vec::is_empty) {
        return Err(Error::new("it has no path")
            .with_remedy("fill in its `path`, or remove its row")
            .into());
    }
    let path = match &given.path {
        Some(ids) => Some(replayed(ids)?),
        None if goals.criterion == Criterion::Transitions => replayed(&given.covers).ok(),
        None => None,
    };
    let find = |name: &String| {
        goals.find(name).ok_or_else(|| {
            Error::new(format!("`{}` is not a goal of the model", excerpt(name))).with_remedy(
                "check the name, and that --criterion is the one that the suite was made for",
            )
        })
    };
    let claimed = given.covers.iter().map(find).collect::<Result<indexmap::IndexSet<u32>, _>>()?;
    let (number, text) = condition.unzip();
    let mut set = variants.with(variants.everywhere, number.unwrap_or(crate::machine::NONE))?;
    let Some(path) = path else {
        let (name, condition) = (given.name.clone(), text.unwrap_or_default().to_owned());
        let test = Test { name, condition, goals: given.covers.clone(), path: None };
        return Ok((test, set.map(|set| Entry { set, goals: claimed.into_iter().collect() })));
    };
    let mut adds_condition = false;
    for (position, &step) in path.iter().enumerate() {
        let (Some(before), Some(condition)) = (set, machine.transition(step).condition) else {
            continue;
        };
        set = variants.with(before, condition)?;
        adds_condition |= set != Some(before);
        if set.is_none() {
            let needed = excerpt(machine.conditions.name(condition));
            let why = format!("it needs `{needed}`, which holds on no product that gets this far");
            return Err(machine.cannot_fire(position, step, &why).into());
        }
    }
    let own = goals.of_path(&path);
    if let Some(&goal) = claimed.iter().find(|goal| !own.contains(goal)) {
        let error = Error::new(format!("its path does not cover `{}`", excerpt(goals.name(goal))));
        return Err(error.with_remedy("correct its `path` or its `covers`").into());
    }
    let mut test = Test::of_path(goals, given.name.clone(), text, path);
    if let Some(text) = text.filter(|_| !adds_condition) {
        text.clone_into(&mut test.condition);
    }
    Ok((test, set.map(|set| Entry { set, goals: own })))
}
