//! JaCoCo's XML report, as `report.dtd` has it. It counts a line's branches without telling them apart.

use super::recorder::{Criterion, Recorder};
use super::source::Source;
use super::xml::{Node, walk};
use crate::error::Result;

pub fn read(source: Source, recorder: &mut Recorder) -> Result<()> {
    use Criterion::{Function, Line};

    let criteria = recorder.criteria(
        Line,
        &[Line, Function],
        "JaCoCo does not say which branch was taken; change --goal",
    )?;
    let claim = recorder.sole_claim()?;
    let (mut package, mut class, mut file, mut method) = (String::new(), String::new(), None, None);
    walk(&source.into_text()?, |node| {
        let Node::Open(element) = node else { return Ok(()) };
        let mut source_of = |name: String| {
            Some(recorder.source(format!("{package}/{name}").trim_start_matches('/')))
        };
        match (element.name(), file) {
            ("package", _) => package = element.required("name")?,
            ("sourcefile", _) => file = source_of(element.required("name")?),
            ("class", _) => {
                class = element.required("name")?.rsplit('/').next().unwrap_or_default().to_owned();
                file = source_of(
                    element.attribute("sourcefilename")?.unwrap_or_else(|| class.clone()),
                );
            }
            ("method", _) if criteria.contains(&Function) => {
                method = Some(format!(
                    "function:{class}.{}{}",
                    element.required("name")?,
                    element.required("desc")?
                ))
            }
            // A method's own counters come first, and any of them tells whether it ran.
            ("counter", Some(source)) => {
                let has_run = element.number::<u64>("covered")? > 0;
                method
                    .take()
                    .filter(|_| has_run)
                    .into_iter()
                    .for_each(|site| recorder.reached(claim, source, site));
            }
            ("line", Some(source))
                if criteria.contains(&Line)
                    && element.attribute("ci")?.is_some()
                    && element.number::<u64>("ci")? > 0 =>
            {
                recorder.ran(Some(claim), source, element.number("nr")?);
            }
            _ => {}
        }
        Ok(())
    })
}
