//! A progress bar on a terminal, and an occasional log line elsewhere.

use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use ordinate::{Observer, Progress};

use crate::definition::GlobalArgs;
use crate::interrupt::Interrupts;

/// Shorter jobs show no bar.
const BAR_DELAY: Duration = Duration::from_millis(400);
const BAR_INTERVAL: Duration = Duration::from_millis(100);
const LOG_INTERVAL: Duration = Duration::from_secs(10);
const BAR_STEPS: u64 = 1000;

/// Shows a job's progress on standard error.
pub struct ProgressReporter {
    display: Option<Mutex<ProgressDisplay>>,
    interrupts: Interrupts,
}

struct ProgressDisplay {
    is_terminal: bool,
    bar: Option<ProgressBar>,
    stage: String,
    /// The last reported fraction.
    fraction: f64,
    /// The time and the fraction from which the remaining time is estimated.
    baseline: (Instant, f64),
    next_update: Instant,
}

impl ProgressReporter {
    pub fn new(global: &GlobalArgs, interrupts: Interrupts) -> Self {
        // The lines of the trace would corrupt a bar.
        let is_terminal = io::stderr().is_terminal() && global.verbose == 0;
        let now = Instant::now();
        let next_update = now + if is_terminal { BAR_DELAY } else { LOG_INTERVAL };
        let display = ProgressDisplay {
            is_terminal,
            bar: None,
            stage: String::new(),
            fraction: 0.0,
            baseline: (now, 0.0),
            next_update,
        };
        Self { display: (!global.quiet).then(|| Mutex::new(display)), interrupts }
    }

    /// Removes the bar from the terminal.
    pub fn clear(&self) {
        let display = self.display.as_ref().and_then(|display| display.lock().ok());
        if let Some(bar) = display.and_then(|mut display| display.bar.take()) {
            bar.finish_and_clear();
        }
    }
}

impl Drop for ProgressReporter {
    fn drop(&mut self) {
        self.clear();
    }
}

impl Observer for ProgressReporter {
    fn progress(&self, progress: Progress<'_>) {
        self.interrupts.note_progress();
        // Workers never wait for the terminal: a dropped report is soon followed by another.
        if let Some(Ok(mut display)) = self.display.as_ref().map(Mutex::try_lock) {
            display.update(progress, self.cancelled());
        }
    }

    fn cancelled(&self) -> bool {
        self.interrupts.is_requested()
    }
}

impl ProgressDisplay {
    fn update(&mut self, progress: Progress<'_>, is_stopping: bool) {
        let now = Instant::now();
        // A stage may restart; reports from threads are out of order by less than 0.1.
        if progress.stage != self.stage || progress.fraction < self.fraction - 0.1 {
            tracing::debug!("{}", progress.stage);
            (self.stage, self.baseline) = (progress.stage.into(), (now, progress.fraction));
        }
        self.fraction = progress.fraction;
        if now < self.next_update {
            return;
        }
        self.next_update = now + if self.is_terminal { BAR_INTERVAL } else { LOG_INTERVAL };
        let mut message =
            format_status(progress, progress.fraction - self.baseline.1, now - self.baseline.0);
        if is_stopping {
            message.insert_str(0, "Stopping. ");
        }
        if self.is_terminal {
            let bar = self.bar.get_or_insert_with(create_bar);
            bar.set_position((progress.fraction * BAR_STEPS as f64) as u64);
            bar.set_message(message);
        } else {
            let _ = writeln!(io::stderr(), "{message}");
        }
    }
}

fn create_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:20} {wide_msg}").expect("a valid template");
    ProgressBar::new(BAR_STEPS).with_style(style)
}

/// `completed` is the fraction of the stage that was completed in `elapsed`.
fn format_status(
    Progress { stage, fraction, stress }: Progress<'_>,
    completed: f64,
    elapsed: Duration,
) -> String {
    let mut text = format!("{stage}: {:.0}%", 100.0 * fraction);
    if let Some(stress) = stress {
        text += &format!(", stress {stress:.4}");
    }
    // An earlier estimate would be unreliable.
    if completed >= 0.02 && fraction < 1.0 && elapsed > BAR_INTERVAL {
        let remaining = elapsed.mul_f64((1.0 - fraction) / completed).max(Duration::from_secs(1));
        text += &format!(", about {} left", HumanDuration(remaining));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_status_gives_stage_stress_and_time_left() {
        let progress = Progress { stage: "Refining", fraction: 0.25, stress: Some(0.24253) };
        let expected = "Refining: 25%, stress 0.2425, about 30 seconds left";
        assert_eq!(format_status(progress, 0.25, Duration::from_secs(10)), expected);
    }
}
