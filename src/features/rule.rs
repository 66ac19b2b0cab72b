//! The statements of a model: what each means as clauses, and how it reads.

use super::model::FeatureId;
use crate::error::some_of;
use crate::expr::Formula;
use crate::names::{Names, id};
use crate::sat::{Cnf, Lit};

id! {
    /// A statement of a feature model: a constraint, or a piece of its tree.
    RuleId
}

/// How many children of a group a product with their parent has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Mandatory,
    Between(usize, usize),
}

impl Group {
    pub const OPTIONAL: Self = Self::Between(0, usize::MAX);
    pub const OR: Self = Self::Between(1, usize::MAX);
    pub const ALTERNATIVE: Self = Self::Between(1, 1);
}

#[derive(Clone, Debug)]
pub enum Rule {
    Root(FeatureId),
    Child { child: FeatureId, parent: FeatureId, mandatory: bool },
    Group { parent: FeatureId, children: Vec<FeatureId>, least: usize, most: usize },
    Constraint(Formula),
}

impl Rule {
    /// Its clauses. Only the definitions of their helpers are added to `cnf`.
    pub fn encode(&self, cnf: &mut Cnf) -> Vec<Vec<Lit>> {
        match *self {
            Self::Root(root) => vec![vec![root.literal()]],
            Self::Child { child, parent, mandatory } => {
                let (child, parent) = (child.literal(), parent.literal());
                [vec![!child, parent]]
                    .into_iter()
                    .chain(mandatory.then(|| vec![child, !parent]))
                    .collect()
            }
            Self::Group { parent, ref children, least, most } => {
                let literals: Vec<Lit> = children.iter().map(|child| child.literal()).collect();
                let mut clauses = cnf.at_least(&literals, least);
                clauses.iter_mut().for_each(|clause| clause.push(!parent.literal()));
                clauses.extend(cnf.at_most(&literals, most));
                clauses
            }
            Self::Constraint(ref formula) => cnf.encode(formula),
        }
    }

    pub fn describe(&self, names: &Names) -> String {
        let name = |feature: &FeatureId| names.name(feature.0);
        match self {
            Self::Root(root) => format!("`{}` is the root", name(root)),
            Self::Child { child, parent, mandatory } => {
                format!(
                    "`{}` is a {}child of `{}`",
                    name(child),
                    if *mandatory { "mandatory " } else { "" },
                    name(parent)
                )
            }
            Self::Group { parent, children, least, most } => {
                let count = match (least, most) {
                    _ if least == most => format!("exactly {least}"),
                    _ if *most >= children.len() => format!("at least {least}"),
                    _ => format!("{least} to {most}"),
                };
                format!("`{}` has {count} of {}", name(parent), some_of(children.iter().map(name)))
            }
            Self::Constraint(formula) => formula.display(|feature| {
                if (feature as usize) < names.len() { names.name(feature) } else { "helper" }
            }),
        }
    }
}
