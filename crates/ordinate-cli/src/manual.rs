//! `ordinate completions` and `ordinate man`

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct CompletionArgs {
    /// The shell
    shell: clap_complete::Shell,
}

impl CompletionArgs {
    pub fn run(self, mut program: clap::Command) -> Result<()> {
        // The generator panics if it cannot write, as on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "ordinate", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}

#[derive(clap::Args)]
pub struct ManArgs {
    /// The command whose page to print, as in `ordinate man nmds | man -l -`
    command: Option<String>,
    /// Write every page into this directory instead
    #[arg(short, long, value_name = "DIR", conflicts_with = "command")]
    output: Option<PathBuf>,
}

impl ManArgs {
    pub fn run(self, program: clap::Command) -> Result<()> {
        let mut program = program.disable_help_subcommand(true);
        if let Some(path) = self.output {
            let outcome =
                fs::create_dir_all(&path).and_then(|()| clap_mangen::generate_to(program, &path));
            return Ok(outcome.map_err(|source| ordinate::store::Error::Write { path, source })?);
        }
        program.build();
        let page = match &self.command {
            Some(name) => program
                .find_subcommand(name)
                .ok_or_else(|| Error::Usage(format!("there is no command '{name}'")))?,
            None => &program,
        };
        Ok(clap_mangen::Man::new(page.clone()).render(&mut io::stdout().lock())?)
    }
}
