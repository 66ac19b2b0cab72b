//! Feature models: UVL, FeatureIDE's XML, SXFM and DIMACS.

mod dimacs;
mod featureide;
mod sxfm;
mod uvl;
mod uvl_syntax;

use std::path::Path;

pub use dimacs::write_dimacs;

use super::Notes;
use super::source::Source;
use crate::error::{Error, Result};
use crate::features::{FeatureModel, ModelBuilder};

/// Reads a feature model, whose format is told from its content.
pub fn read_model(path: &Path, notes: &mut Notes) -> Result<FeatureModel> {
    Source::read(path, |source| {
        let ends_lines_with_return = source.line_end() == b'\r';
        let (mut text, mut model) = (source.into_text()?, ModelBuilder::default());
        if ends_lines_with_return {
            text = text.replace('\r', "\n");
        }
        model.enter(path);
        if text.trim_start().starts_with('<') {
            if text.contains("<feature_tree") {
                sxfm::read(&text, &mut model)?
            } else {
                featureide::read(&text, &mut model)?
            }
        } else if text.split_whitespace().next().is_some_and(|first| first == "c" || first == "p") {
            notes.extend(
                dimacs::read(&text, &mut model)?.map(|note| format!("{}: {note}", path.display())),
            );
        } else {
            uvl::read(path, &text, &mut model)?;
        }
        if model.is_empty() {
            return Err(Error::new("there are no features here")
                .with_remedy("pass a model in UVL, FeatureIDE XML, SXFM or DIMACS"));
        }
        Ok(model.finish())
    })
}
