//! The date, commit and hardware of a benchmark run.

use std::process::Command;
use std::{env, fs, thread};

use serde::{Deserialize, Serialize};

use super::row::Cell;
use crate::workspace::{self, try_capture_output};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunMetadata {
    pub date: String,
    pub commit: String,
    pub hardware: String,
    pub threads: usize,
}

impl RunMetadata {
    pub fn now(threads: usize) -> Self {
        let mut git = Command::new("git");
        git.current_dir(workspace::get_root_directory()).args(["describe", "--always", "--dirty"]);
        let date = jiff::Timestamp::now().strftime("%FT%TZ").to_string();
        Self {
            date,
            commit: try_capture_output(&mut git).unwrap_or_default(),
            hardware: describe_hardware(),
            threads,
        }
    }
}

fn describe_hardware() -> String {
    let read_field = |file: &str, name: &str| {
        let text = fs::read_to_string(file).ok()?;
        let line = text.lines().find(|line| line.starts_with(name))?;
        Some(line.split_once(':')?.1.trim().to_string())
    };
    let sysctl = |name: &str| try_capture_output(Command::new("sysctl").args(["-n", name]));
    let processor =
        read_field("/proc/cpuinfo", "model name").or_else(|| sysctl("machdep.cpu.brand_string"));
    let memory = read_field("/proc/meminfo", "MemTotal")
        .and_then(|kib| Some(1024.0 * kib.trim_end_matches(" kB").parse::<f64>().ok()?))
        .or_else(|| sysctl("hw.memsize")?.parse().ok());
    let parts = [
        processor,
        Some(format!("{} cores", count_cores())),
        memory.map(|bytes| Cell::from_bytes(bytes).text),
        Some(format!("{} {}", env::consts::ARCH, env::consts::OS)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub fn count_cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}
