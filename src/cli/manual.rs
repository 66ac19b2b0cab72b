//! `suitecut completions` and `suitecut man`.

use std::path::PathBuf;

use super::{Exit, Stop, output};
use crate::error::Error;

/// Print a script that completes commands and options in a shell
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  suitecut completions bash > ~/.local/share/bash-completion/completions/suitecut"
)]
pub struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

/// Print the man page, or write one for each command
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  suitecut man | man -l -\n  suitecut man ~/.local/share/man/man1"
)]
pub struct Man {
    /// The folder for all pages
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

impl Completions {
    pub fn run(&self, mut command: clap::Command) -> Result<Exit, Stop> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "suitecut", &mut script);
        output::print(|out| out.write_all(&script))?;
        Ok(Exit::Done)
    }
}

impl Man {
    pub fn run(&self, command: clap::Command) -> Result<Exit, Stop> {
        match &self.folder {
            None => output::print(|out| clap_mangen::Man::new(command).render(out))?,
            Some(folder) => std::fs::create_dir_all(folder)
                .and_then(|()| clap_mangen::generate_to(command, folder))
                .map_err(|error| Error::from(error).in_file(folder))?,
        }
        Ok(Exit::Done)
    }
}
