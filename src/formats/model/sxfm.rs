//! SXFM, the format of SPLOT: an indented tree and clauses, as text inside two XML elements.
//!
//! Features may lack ids and may repeat names. A feature goes by its name where no other has it,
//! then by its id, and else by its name and line.

use foldhash::HashMap;

use super::uvl_syntax::indentation;
use crate::error::{Error, Result, excerpt, truncated};
use crate::expr::{Formula, Term};
use crate::features::{FeatureId, Group, ModelBuilder};
use crate::formats::source::line_at;

pub fn read(text: &str, model: &mut ModelBuilder) -> Result<()> {
    if !text.contains("</feature_model>") {
        return Err(truncated("there is no </feature_model>")
            .on_line(line_at(text.as_bytes(), text.trim_end().len())));
    }
    let entries = section(text, "feature_tree")
        .map(|(line, text)| Entry::parse(line, text))
        .collect::<Result<Vec<_>>>()?;
    let ids = read_tree(&entries, model)?;
    for (line, text) in section(text, "constraints") {
        let mut terms = Vec::new();
        let clause =
            text.split_once(':').map_or(text, |(_, clause)| clause).replace(" OR ", " or ");
        let literals: Vec<&str> = clause.split(" or ").map(str::trim).collect();
        for literal in &literals {
            let id = literal.trim_start_matches('~').trim();
            let feature = match ids.get(id) {
                Some(feature) => feature.ok_or_else(|| {
                    Error::new(format!("two features have the id `{}`", excerpt(id)))
                        .with_remedy("change one")
                }),
                None => model.find(id),
            };
            terms.push(Term::Variable(feature.map_err(|error| error.on_line(line))?.0));
            terms.extend(literal.starts_with('~').then_some(Term::Not));
        }
        terms.push(Term::Or(literals.len() as u32));
        model.constraint(Formula { terms }, line);
    }
    Ok(())
}

/// The lines inside an element that are not blank. SPLOT does not escape names, so published files
/// are often not well-formed XML.
fn section<'a>(text: &'a str, name: &str) -> impl Iterator<Item = (u64, &'a str)> {
    let start = text.find(&format!("<{name}>")).map_or(text.len(), |tag| tag + name.len() + 2);
    let inside = text[start..].split(&format!("</{name}>")).next().unwrap_or_default();
    (line_at(text.as_bytes(), start)..)
        .zip(inside.lines())
        .filter(|(_, line)| !line.trim().is_empty())
}

struct Entry<'a> {
    line: u64,
    depth: usize,
    /// `r`, `m`, `o`, `g`, or nothing for a member of a group.
    kind: &'a str,
    name: &'a str,
    id: Option<&'a str>,
}

impl<'a> Entry<'a> {
    fn parse(line: u64, text: &'a str) -> Result<Self> {
        let body = text.trim().strip_prefix(':').ok_or_else(|| misplaced(line, text))?;
        let (kind, label) = body.split_once([' ', '\t']).ok_or_else(|| misplaced(line, text))?;
        let with_id = label.strip_suffix(')').and_then(|label| label.rsplit_once('('));
        let (name, id) = with_id.map_or((label, None), |(name, id)| (name, Some(id.trim())));
        Ok(Self { line, depth: indentation(text), kind, name: name.trim(), id })
    }

    fn cardinality(&self) -> Option<Group> {
        let (least, most) = self.name.rsplit_once('[')?.1.strip_suffix(']')?.split_once(',')?;
        let most = if matches!(most.trim(), "*" | "-1") {
            usize::MAX
        } else {
            most.trim().parse().ok()?
        };
        Some(Group::Between(least.trim().parse().ok()?, most))
    }
}

/// Returns each id's feature, or `None` where two have it.
fn read_tree<'a>(
    entries: &[Entry<'a>],
    model: &mut ModelBuilder,
) -> Result<HashMap<&'a str, Option<FeatureId>>> {
    let mut uses: HashMap<&str, usize> = HashMap::default();
    entries.iter().for_each(|entry| *uses.entry(entry.name).or_default() += 1);
    let mut ids = HashMap::default();
    let mut groups = Vec::new();
    // The open entries: each one's depth, its feature or its parent's, and its group if it is one.
    let mut stack: Vec<(usize, FeatureId, Option<usize>)> = Vec::new();
    for entry @ &Entry { line, depth, kind, name, id } in entries {
        while stack.pop_if(|&mut (open, ..)| open >= depth).is_some() {}
        let above = stack.last().map(|&(_, parent, group)| (parent, group));
        if let ("g", Some((parent, None)), Some(group)) = (kind, above, entry.cardinality()) {
            stack.push((depth, parent, Some(groups.len())));
            groups.push((parent, group, Vec::new(), line));
            continue;
        }
        let own = Some(name)
            .filter(|name| !name.is_empty() && uses[name] == 1)
            .or(id.filter(|id| !uses.contains_key(id) && !model.has(id)));
        let is_first = model.is_empty();
        let feature = model
            .feature(&own.map_or(format!("{name}#{line}"), str::to_owned), false)
            .map_err(|error| error.on_line(line))?;
        if let Some(id) = id {
            ids.entry(id).and_modify(|known| *known = None).or_insert(Some(feature));
        }
        match (kind, above) {
            ("r", None) if is_first => model.root(feature, line),
            ("m", Some((parent, None))) => {
                model.group(parent, Group::Mandatory, &[(feature, line)], line)?
            }
            ("o", Some((parent, None))) => {
                model.group(parent, Group::OPTIONAL, &[(feature, line)], line)?
            }
            // Some files mark the members of a group `:m` or `:o`, which means nothing there.
            ("" | "m" | "o", Some((_, Some(group)))) => groups[group].2.push((feature, line)),
            _ => return Err(misplaced(line, name)),
        }
        stack.push((depth, feature, None));
    }
    groups.into_iter().try_for_each(|(parent, group, children, line)| {
        model.group(parent, group, &children, line)
    })?;
    Ok(ids)
}

fn misplaced(line: u64, text: &str) -> Error {
    Error::new(format!("`{}` does not fit here in the tree", excerpt(text.trim())))
        .with_remedy("indent `:m`, `:o` and `:g [1,*]` under a feature, and `:` under a group")
        .on_line(line)
}
