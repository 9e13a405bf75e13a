//! Measures the time and peak memory of one process, with a timeout.

#![allow(unsafe_code, reason = "std reports neither a child's peak memory nor its CPU time")]

use std::io::{self, BufRead, BufReader, Read, Seek};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// The process group that is being timed, or 0.
static ACTIVE_PROCESS_GROUP: AtomicI32 = AtomicI32::new(0);

/// The time after which a process is killed.
#[derive(Clone, Copy)]
pub struct Timeout {
    pub seconds: f64,
    /// Whether the timeout starts when the process prints `ready`, after loading its data.
    pub starts_at_ready: bool,
}

pub struct Timing {
    pub seconds: f64,
    pub cpu_seconds: f64,
    /// The maximum resident set size. On Linux it is at least the parent's, so xtask must not load
    /// large tables.
    pub peak_bytes: f64,
    /// The last line of standard output, if that was piped.
    pub last_line: String,
    pub timed_out: bool,
}

enum Event {
    Line(String),
    Exit(io::Result<(ExitStatus, Box<libc::rusage>)>, Instant),
}

pub fn time_process(command: &mut Command, timeout: Timeout) -> Result<Timing> {
    let mut stderr_file = tempfile::tempfile()?;
    // A separate process group lets `killpg` terminate a peer together with its forked workers.
    command.process_group(0).stdin(Stdio::null()).stderr(stderr_file.try_clone()?);
    let start_time = Instant::now();
    let events = spawn_process(command)?;
    let mut timeout_start = (!timeout.starts_at_ready).then_some(start_time);
    let (mut last_line, mut timed_out, mut exit) = (String::new(), false, None);
    loop {
        let remaining = timeout_start.map(|since| timeout.seconds - since.elapsed().as_secs_f64());
        let remaining =
            remaining.and_then(|remaining| Duration::try_from_secs_f64(remaining.max(0.0)).ok());
        match events.recv_timeout(remaining.unwrap_or(Duration::MAX)) {
            Ok(Event::Line(line)) if line == "ready" => timeout_start = Some(Instant::now()),
            Ok(Event::Line(line)) => last_line = line,
            Ok(Event::Exit(outcome, exit_time)) => {
                (exit, timeout_start) = (Some((outcome, exit_time)), None)
            }
            Err(RecvTimeoutError::Timeout) => {
                kill_process_group();
                (timed_out, timeout_start) = (true, None);
            }
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    ACTIVE_PROCESS_GROUP.store(0, Ordering::SeqCst);
    let (outcome, exit_time) = exit.context("no exit status was received")?;
    let (status, usage) = outcome?;
    ensure!(timed_out || status.success(), "{status}: {}", read_last_lines(&mut stderr_file)?);
    let to_seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    Ok(Timing {
        seconds: if timed_out { timeout.seconds } else { (exit_time - start_time).as_secs_f64() },
        cpu_seconds: to_seconds(usage.ru_utime) + to_seconds(usage.ru_stime),
        peak_bytes: usage.ru_maxrss as f64 * if cfg!(target_os = "macos") { 1.0 } else { 1024.0 },
        last_line,
        timed_out,
    })
}

fn spawn_process(command: &mut Command) -> Result<mpsc::Receiver<Event>> {
    let mut child = command.spawn().context("could not spawn the process")?;
    let pid = child.id() as i32;
    ACTIVE_PROCESS_GROUP.store(pid, Ordering::SeqCst);
    let (sender, events) = mpsc::channel();
    if let Some(stdout) = child.stdout.take() {
        let (lines, sender) = (BufReader::new(stdout).lines(), sender.clone());
        thread::spawn(move || {
            lines.map_while(Result::ok).try_for_each(|l| sender.send(Event::Line(l)))
        });
    }
    thread::spawn(move || sender.send(Event::Exit(wait_for_exit(pid), Instant::now())));
    Ok(events)
}

fn wait_for_exit(pid: i32) -> io::Result<(ExitStatus, Box<libc::rusage>)> {
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, and `wait4` writes only through the two live pointers.
    unsafe {
        let mut usage = std::mem::zeroed();
        if libc::wait4(pid, &mut status, 0, &mut usage) < 0 {
            return Err(io::Error::last_os_error());
        }
        Ok((ExitStatus::from_raw(status), Box::new(usage)))
    }
}

fn kill_process_group() {
    let group = ACTIVE_PROCESS_GROUP.load(Ordering::SeqCst);
    if group > 0 {
        // SAFETY: takes no pointers; the group is that of our own child.
        unsafe { libc::killpg(group, libc::SIGKILL) };
    }
}

/// Makes SIGINT and SIGTERM also kill the timed process, whose group does not receive them.
pub fn forward_interrupts() -> io::Result<()> {
    use signal_hook::{consts, low_level};
    for signal in [consts::SIGINT, consts::SIGTERM] {
        let action = move || {
            kill_process_group();
            low_level::exit(128 + signal);
        };
        // SAFETY: an atomic load, `killpg` and `_exit` are all safe in a signal handler.
        unsafe { low_level::register(signal, action) }?;
    }
    Ok(())
}

/// Returns the last three non-empty lines of `file`, joined by spaces.
fn read_last_lines(file: &mut std::fs::File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    Ok(lines[lines.len().saturating_sub(3)..].join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn time_shell_script(script: &str, seconds: f64, starts_at_ready: bool) -> Result<Timing> {
        let mut command = Command::new("sh");
        time_process(
            command.args(["-c", script]).stdout(Stdio::piped()),
            Timeout { seconds, starts_at_ready },
        )
    }

    /// One test, because only one process is timed at once.
    #[test]
    fn a_process_succeeds_fails_or_times_out_with_its_children() {
        let finished = time_shell_script("echo one; echo two", f64::INFINITY, false).unwrap();
        assert_eq!((finished.last_line.as_str(), finished.timed_out), ("two", false));
        assert!(finished.peak_bytes > 1e5);

        let failed =
            time_shell_script("echo broken >&2; exit 3", f64::INFINITY, false).err().unwrap();
        assert_eq!(failed.to_string(), "exit status: 3: broken");

        let script = "sleep 0.1; echo loaded; echo ready; (sleep 60; echo survived) & wait";
        let timed_out = time_shell_script(script, 0.02, true).unwrap();
        assert_eq!((timed_out.last_line.as_str(), timed_out.timed_out), ("loaded", true));
        assert_eq!(timed_out.seconds, 0.02);
    }
}
