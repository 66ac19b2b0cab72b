//! FeatureIDE's XML.

use crate::error::{Error, Result, excerpt};
use crate::expr::{Formula, Term};
use crate::features::{FeatureId, Group, ModelBuilder};
use crate::formats::xml::{Element, Node, walk};

/// An element that is open.
enum Frame {
    Document,
    Struct,
    Constraints,
    /// `group` is `None` under `and`, where each child says whether it is mandatory.
    Feature {
        feature: FeatureId,
        group: Option<Group>,
        children: Vec<(FeatureId, u64)>,
        line: u64,
    },
    Operator {
        name: String,
        operands: u32,
        line: u64,
    },
    Variable(String),
    Ignored,
}

pub fn read(text: &str, model: &mut ModelBuilder) -> Result<()> {
    let mut reader = Reader { model, stack: Vec::new(), terms: Vec::new() };
    walk(text, |node| match node {
        Node::Open(element) => reader.open(&element).map(|frame| reader.stack.push(frame)),
        Node::Close => reader.close(),
        Node::Text(piece) => {
            if let Some(Frame::Variable(name)) = reader.stack.last_mut() {
                name.push_str(piece);
            }
            Ok(())
        }
    })
}

struct Reader<'a> {
    model: &'a mut ModelBuilder,
    stack: Vec<Frame>,
    terms: Vec<Term>,
}

impl Reader<'_> {
    fn open(&mut self, element: &Element) -> Result<Frame> {
        let (name, line) = (element.name(), element.line);
        let operator = || Frame::Operator { name: name.to_owned(), operands: 0, line };
        Ok(match (self.stack.last_mut(), name) {
            (None, "featureModel" | "extendedFeatureModel") => Frame::Document,
            (None, _) => {
                return Err(Error::new(format!("<{name}> is not a feature model"))
                    .with_remedy("pass FeatureIDE's model.xml, or SXFM"));
            }
            (Some(Frame::Document), "struct") => Frame::Struct,
            (Some(Frame::Document), "constraints") => Frame::Constraints,
            (Some(Frame::Document | Frame::Ignored), _)
            | (_, "description" | "graphics" | "attribute" | "property" | "properties" | "tags") => {
                Frame::Ignored
            }
            (Some(Frame::Struct | Frame::Feature { .. }), "and" | "or" | "alt" | "feature") => {
                self.feature(element)?
            }
            (Some(Frame::Constraints), "rule") => operator(),
            (
                Some(Frame::Operator { operands, .. }),
                "var" | "not" | "conj" | "disj" | "imp" | "eq" | "atmost1",
            ) => {
                *operands += 1;
                if name == "var" { Frame::Variable(String::new()) } else { operator() }
            }
            _ => {
                return Err(Error::new(format!("<{}> is not supported here", excerpt(name)))
                    .with_remedy("only features, and Boolean constraints that each stand in a <rule>, are read"));
            }
        })
    }

    fn feature(&mut self, element: &Element) -> Result<Frame> {
        let flag = |name| {
            element
                .attribute(name)
                .map(|value| value.is_some_and(|value| value.eq_ignore_ascii_case("true")))
        };
        let (feature, line) =
            (self.model.feature(&element.required("name")?, flag("abstract")?)?, element.line);
        match self.stack.last_mut() {
            Some(Frame::Feature { group: Some(_), children, .. }) => children.push((feature, line)),
            Some(Frame::Feature { feature: parent, .. }) => {
                let group = if flag("mandatory")? { Group::Mandatory } else { Group::OPTIONAL };
                self.model.group(*parent, group, &[(feature, line)], line)?;
            }
            _ => self.model.root(feature, line),
        }
        let group = [("or", Group::OR), ("alt", Group::ALTERNATIVE)]
            .into_iter()
            .find(|&(name, _)| name == element.name());
        Ok(Frame::Feature {
            feature,
            group: group.map(|(_, group)| group),
            children: Vec::new(),
            line,
        })
    }

    fn close(&mut self) -> Result<()> {
        match self.stack.pop() {
            Some(Frame::Feature { feature, group: Some(group), children, line })
                if !children.is_empty() =>
            {
                self.model.group(
                    feature,
                    if children.len() == 1 { Group::Mandatory } else { group },
                    &children,
                    line,
                )?;
            }
            Some(Frame::Variable(name)) => {
                let feature = self.model.find(&name).or_else(|_| self.model.find(name.trim()))?;
                self.terms.push(Term::Variable(feature.0));
            }
            Some(Frame::Operator { name, operands, line }) => match (name.as_str(), operands) {
                ("rule", 1) => {
                    self.model.constraint(Formula { terms: std::mem::take(&mut self.terms) }, line)
                }
                ("not", 1) => self.terms.push(Term::Not),
                ("imp", 2) => self.terms.push(Term::Implies),
                ("eq", 2) => self.terms.push(Term::Iff),
                ("conj", _) => self.terms.push(Term::And(operands)),
                ("disj", _) => self.terms.push(Term::Or(operands)),
                ("atmost1", _) => self.terms.push(Term::AtMostOne(operands)),
                _ => {
                    let error = Error::new(format!("<{name}> cannot have {operands} operands"));
                    return Err(error
                        .with_remedy("<rule> and <not> take one, <imp> and <eq> two")
                        .on_line(line));
                }
            },
            _ => {}
        }
        Ok(())
    }
}
