//! Checks that the coverage was measured on the old side of the change.

use base64::Engine;
use md5::{Digest, Md5};

use super::history::History;
use super::project::Project;
use crate::error::{Error, Result};
use crate::suite::Suite;

/// Checks `files`, and says what could not be checked.
pub fn check(
    suite: &Suite,
    project: &Project,
    history: &History,
    files: &[usize],
) -> Result<Option<&'static str>> {
    let misfit = |file: usize, line: u64, why: &str| {
        Error::new(format!("the coverage does not fit the old side of the change: {why}"))
            .with_remedy(
                "measure the coverage again, or compare with the revision that it was measured on",
            )
            .in_file(project.files[file].path.as_ref())
            .on_line(line)
    };
    let mut texts = vec![None; project.files.len()];
    for ((path, line), checksum) in &suite.provenance.checksums {
        let Some(&Some(file)) = history.files.get(path) else { continue };
        let lines: &Vec<&str> =
            texts[file].get_or_insert_with(|| project.files[file].text.lines().collect());
        let text = lines.get((*line as usize).wrapping_sub(1)).copied().unwrap_or_default();
        if !text.contains(char::REPLACEMENT_CHARACTER)
            && base64::prelude::BASE64_STANDARD_NO_PAD.encode(Md5::digest(text))
                != checksum.trim_end_matches('=')
        {
            return Err(misfit(file, *line, "this line has another checksum"));
        }
    }
    for (path, digest) in &suite.provenance.digests {
        let Some(file) = project.exactly(path) else { continue };
        // A diff's old side and git's copy may have other line ends than the file had.
        let text = project.files[file].text.replace("\r\n", "\n");
        let texts = [
            project.files[file].text.clone(),
            text.replace('\n', "\r\n"),
            text.trim_end_matches('\n').to_owned(),
            text,
        ];
        let fits = |text: &String| {
            format!("{:032x}", u128::from_be_bytes(Md5::digest(text).into())) == *digest
        };
        if !texts.iter().any(fits) && !texts[0].contains(char::REPLACEMENT_CHARACTER) {
            return Err(misfit(file, 1, "this file was another when it was recorded"));
        }
    }
    if !suite.provenance.digests.is_empty() {
        return Ok(None);
    }
    for &file in files {
        let Some(outline) = project.files[file].outline() else { continue };
        // Python credits an empty module with line 1. Other tools credit the blank lines of a block.
        let is_code = |line: u32| match project.files[file].language {
            crate::syntax::Language::Rust | crate::syntax::Language::Go => {
                outline.units.iter().any(|unit| unit.lines().contains(&line))
            }
            _ => line == 1 || outline.code.contains(line as usize),
        };
        if let Some(&(line, _)) =
            history.within(file, &(1..=u32::MAX)).iter().find(|&&(line, _)| !is_code(line))
        {
            return Err(misfit(
                file,
                line.into(),
                "it covers this line, which holds no code there",
            ));
        }
    }
    let is_checked = !suite.provenance.checksums.is_empty();
    Ok((!is_checked).then_some("the coverage has no checksums: its lines are code on the old side, and no more could be checked"))
}
