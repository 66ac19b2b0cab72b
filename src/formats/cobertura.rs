//! Cobertura XML, as `coverage-04.dtd` has it. It counts a line's branches without telling them apart.

use super::recorder::{Criterion, Recorder};
use super::source::Source;
use super::xml::{Node, walk};
use crate::error::Result;

pub fn read(source: Source, recorder: &mut Recorder) -> Result<()> {
    use Criterion::{Function, Line};

    let criteria = recorder.criteria(
        Line,
        &[Line, Function],
        "Cobertura does not say which branch was taken; change --goal",
    )?;
    let (claim, mut depth) = (recorder.sole_claim()?, 0);
    // The open class with its source, and the open method with the depth of its element.
    let (mut class, mut method) = (None, None);
    walk(&source.into_text()?, |node| {
        match node {
            Node::Open(element) => {
                depth += 1;
                match (element.name(), &class) {
                    ("class", _) => {
                        class = Some((
                            element.attribute("name")?.unwrap_or_default(),
                            recorder.source(&element.required("filename")?),
                        ))
                    }
                    ("method", Some((class, _))) if criteria.contains(&Function) => {
                        let signature = element.attribute("signature")?.unwrap_or_default();
                        method = Some((
                            format!("function:{class}.{}{signature}", element.required("name")?),
                            depth,
                        ));
                    }
                    ("line", &Some((_, source))) if element.number::<f64>("hits")? > 0.0 => {
                        if criteria.contains(&Line) {
                            recorder.ran(Some(claim), source, element.number("number")?);
                        }
                        method
                            .take()
                            .into_iter()
                            .for_each(|(site, _)| recorder.reached(claim, source, site));
                    }
                    _ => {}
                }
            }
            Node::Close => {
                method.take_if(|(_, own)| *own == depth);
                depth -= 1;
            }
            Node::Text(_) => {}
        }
        Ok(())
    })
}
