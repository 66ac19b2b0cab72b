//! Selections for a test runner: one file, and one beside it for each product or shard.

use std::path::PathBuf;

use super::output::OutputFile;
use crate::error::Result;
use crate::formats::{Emission, Runner};

/// What to write, with any parts by their tags.
pub struct Emitted<'a> {
    pub runner: Runner,
    pub whole: Emission<'a>,
    pub parts: Vec<(String, Vec<&'a str>)>,
}

impl Emitted<'_> {
    /// A stream gets only the whole. Nothing is written unless all can be.
    pub fn write<'a>(
        &self,
        file: &OutputFile,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<()> {
        let (inputs, extension) = (Vec::from_iter(inputs), file.extension());
        let text = |emission: &Emission| {
            let mut text = Vec::new();
            emission.write(&mut text, self.runner, &extension).map(|()| text)
        };
        let (whole, mut parts) = (text(&self.whole)?, Vec::new());
        for (tag, chosen) in self.parts.iter().filter(|_| !file.is_stream()) {
            let is_chosen = foldhash::HashSet::from_iter(chosen);
            let left_out = self
                .whole
                .chosen
                .iter()
                .chain(&self.whole.left_out)
                .filter(|name| !is_chosen.contains(name));
            let part = Emission {
                chosen: chosen.clone(),
                left_out: left_out.copied().collect(),
                ..self.whole
            };
            parts.push((file.sibling(tag, inputs.iter().copied())?, text(&part)?));
        }
        parts.iter().try_for_each(|(file, text)| file.write(|out| out.write_all(text)))?;
        file.write(|out| out.write_all(&whole))
    }
}
