//! DIMACS CNF, with comments `c NUMBER NAME` for the features' names.

use std::io::{self, Write};

use foldhash::HashMap;

use crate::error::{Error, Result, excerpt, truncated};
use crate::expr::{Formula, Term};
use crate::features::{FeatureModel, ModelBuilder};

/// The comment by which an export says that its last variables are not features.
const HELPERS: &str = "c helper variables, which the features determine:";

const MAX_VARIABLES: usize = 20_000_000;

/// Returns a note if the header's number of clauses is wrong, as some exporters have it.
pub fn read(text: &str, model: &mut ModelBuilder) -> Result<Option<String>> {
    let mut names: HashMap<usize, &str> = HashMap::default();
    let mut header: Option<(usize, usize, u64)> = None;
    let (mut terms, mut literals, mut clauses, mut last_line) = (Vec::new(), 0, 0, 0);
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        let mut words = line.split_whitespace();
        let fault =
            |message: String, remedy: &str| Error::new(message).with_remedy(remedy).on_line(number);
        match (words.next(), header) {
            (None, _) => {}
            (Some("%"), _) => break,
            (Some("c"), _) if line.starts_with(HELPERS) => {
                model.helpers = line[HELPERS.len()..].trim().parse().unwrap_or(0)
            }
            (Some("c"), _) => {
                let index = words.next().unwrap_or_default();
                if let Ok(variable) = index.trim_end_matches('$').parse() {
                    // A remark can start with a number too, so of two the one with fewer words is the name.
                    let text = line[1..].trim_start()[index.len()..].trim();
                    let name = names.entry(variable).or_insert(text);
                    if name_in(text).matches(' ').count() < name_in(name).matches(' ').count() {
                        *name = text;
                    }
                }
            }
            (Some("p"), None) => {
                match (words.next(), words.next().map(str::parse), words.next().map(str::parse)) {
                    (Some("cnf"), Some(Ok(variables @ ..=MAX_VARIABLES)), Some(Ok(clauses))) => {
                        header = Some((variables, clauses, number))
                    }
                    _ => {
                        return Err(fault(
                            "this header is not valid".into(),
                            "write `p cnf VARIABLES CLAUSES`, with at most 20 million variables",
                        ));
                    }
                }
            }
            (Some(_), None) => {
                return Err(fault(
                    "the header is missing".into(),
                    "write `p cnf VARIABLES CLAUSES` above the clauses",
                ));
            }
            (Some(_), Some((variables, ..))) => {
                last_line = number;
                for word in line.split_ascii_whitespace() {
                    match word
                        .parse::<i64>()
                        .ok()
                        .filter(|literal| literal.unsigned_abs() <= variables as u64)
                    {
                        None => {
                            return Err(fault(
                                format!("`{}` is not a literal", excerpt(word)),
                                &format!("use the variables 1 to {variables}"),
                            ));
                        }
                        Some(0) => {
                            terms.push(Term::Or(std::mem::take(&mut literals)));
                            model.constraint(Formula { terms: std::mem::take(&mut terms) }, number);
                            clauses += 1;
                        }
                        Some(literal) => {
                            terms.push(Term::Variable(literal.unsigned_abs() as u32 - 1));
                            terms.extend((literal < 0).then_some(Term::Not));
                            literals += 1;
                        }
                    }
                }
            }
        }
    }
    let (variables, announced, line) =
        header.ok_or_else(|| truncated("there is no header `p cnf`"))?;
    if literals > 0 {
        return Err(truncated("the last clause does not end with 0").on_line(last_line));
    }
    model.helpers = model.helpers.min(variables);
    for variable in 1..=variables - model.helpers {
        let name = names
            .get(&variable)
            .filter(|name| !name.is_empty())
            .map_or(variable.to_string(), |text| name_in(text).to_owned());
        let name = if model.has(&name) { format!("{name}#{variable}") } else { name };
        model.feature(&name, false).map_err(|error| error.on_line(line))?;
    }
    Ok((clauses != announced).then(|| format!("the header announces {announced} clauses, but there are {clauses}; check that the file is whole")))
}

/// A name may have spaces, but Kconfig exports write a type after it.
fn name_in(comment: &str) -> &str {
    match comment.split_once(' ') {
        Some((name, rest))
            if ["bool", "nonbool", "choice_bool", "tristate"]
                .contains(&rest.split(' ').next().unwrap_or(rest)) =>
        {
            name
        }
        _ => comment.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(comment),
    }
}

/// Writes the model's clauses. They have exactly one solution for each product.
pub fn write_dimacs(out: &mut dyn Write, model: &FeatureModel) -> io::Result<()> {
    for feature in model.features() {
        writeln!(
            out,
            "c {} {}",
            feature.index() + 1,
            model.name(feature).replace(['\r', '\n'], " ")
        )?;
    }
    let cnf = &model.cnf;
    if cnf.variables > model.features().len() {
        writeln!(out, "{HELPERS} {}", cnf.variables - model.features().len())?;
    }
    cnf.write_clauses(out)
}
