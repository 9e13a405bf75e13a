//! Locates the peers' interpreters, or installs them in the target directory.

use std::cell::OnceCell;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow};

use crate::workspace::{self, is_on_path, try_capture_output};

/// A language that peers run in.
struct Language {
    /// The environment variable that names its interpreter.
    environment_variable: &'static str,
    program: &'static str,
    /// The file name in `benches/peers`. Its `versions` task fails if a package is missing or
    /// outdated.
    script: &'static str,
    install: fn(&Path) -> Result<()>,
}

const LANGUAGES: [Language; 2] = [
    Language {
        environment_variable: "BENCH_RSCRIPT",
        program: "Rscript",
        script: "peer.R",
        install: install_r,
    },
    Language {
        environment_variable: "BENCH_PYTHON",
        program: "python3",
        script: "peer.py",
        install: install_python,
    },
];

struct Interpreter {
    path: PathBuf,
    versions: String,
}

/// Locates each interpreter lazily, at most once.
#[derive(Default)]
pub struct Peers([OnceCell<Result<Interpreter>>; 2]);

impl Peers {
    /// The command that runs the script of a package's language.
    pub fn create_command(&self, package: &str) -> Result<Command> {
        let language = usize::from(
            !["R", "vegan", "parallelDist", "MASS", "rbiom", "indicspecies"].contains(&package),
        );
        let mut command = self.create_script_command(language, LANGUAGES[language].script)?;
        command.arg(package);
        Ok(command)
    }

    /// The command that runs another Python script in `benches/peers`.
    pub fn create_python_command(&self, script: &str) -> Result<Command> {
        self.create_script_command(1, script)
    }

    /// The versions of the packages in each language that has been used.
    pub fn versions(&self) -> Vec<String> {
        let interpreters = self.0.iter().filter_map(|cell| cell.get()?.as_ref().ok());
        interpreters.map(|interpreter| interpreter.versions.clone()).collect()
    }

    fn create_script_command(&self, language: usize, script: &str) -> Result<Command> {
        let interpreter = self.0[language].get_or_init(|| LANGUAGES[language].find_or_install());
        let mut command =
            Command::new(&interpreter.as_ref().map_err(|error| anyhow!("{error:#}"))?.path);
        // Overrides for the system's OpenBLAS would slow down the peers' bundled builds.
        command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
        command.arg(get_script_directory().join(script));
        Ok(command)
    }
}

fn get_script_directory() -> PathBuf {
    workspace::get_root_directory().join("benches/peers")
}

impl Language {
    fn find_or_install(&self) -> Result<Interpreter> {
        let Self { environment_variable, program, script, install } = self;
        let probe_interpreter = |path: PathBuf| {
            let versions = try_capture_output(
                Command::new(&path).arg(get_script_directory().join(script)).arg("versions"),
            )?;
            Some(Interpreter { path, versions })
        };
        if let Some(path) = env::var_os(environment_variable) {
            let message = format!(
                "{environment_variable} is not a {program} with the packages that {script} requires"
            );
            return probe_interpreter(path.into()).context(message);
        }
        let install_directory =
            workspace::get_target_directory().join("peers").join(program.to_lowercase());
        let installed_path = install_directory.join("bin").join(program);
        if let Some(interpreter) =
            probe_interpreter(program.into()).or_else(|| probe_interpreter(installed_path.clone()))
        {
            return Ok(interpreter);
        }
        eprintln!(
            "Found no {program} with the peer packages. Installing them in {}",
            install_directory.display()
        );
        install(&install_directory)
            .with_context(|| format!("could not install the peers; set {environment_variable}"))?;
        probe_interpreter(installed_path).context("the installed peers failed the version check")
    }
}

fn install_r(install_directory: &Path) -> Result<()> {
    let manager = ["micromamba", "mamba", "conda"].into_iter().find(|name| is_on_path(name));
    let mut create = Command::new(manager.context("R needs micromamba, mamba or conda")?);
    create.args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]);
    let packages =
        ["r-vegan>=2.7_5", "r-paralleldist", "r-mass", "r-rbiom=2", "r-jsonlite", "r-indicspecies"];
    workspace::run_command(create.arg("--prefix").arg(install_directory).args(packages))
}

fn install_python(install_directory: &Path) -> Result<()> {
    workspace::run_command(Command::new("python3").args(["-m", "venv"]).arg(install_directory))?;
    let mut pip = Command::new(install_directory.join("bin/pip"));
    workspace::run_command(
        pip.args(["install", "--quiet", "-r"]).arg(get_script_directory().join("requirements.txt")),
    )
}
