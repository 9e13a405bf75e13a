//! Measures the rejection rate of every test of a constrained ordination, on simulated communities.
//!
//! Arguments: the number of null data sets for each row (default 1,000), and a text that a row must
//! contain. Prints a Markdown table, and exits with status 1 if a rate exceeds 0.07.

mod scenarios;
#[path = "../../../ordinate-stats/examples/validity/survey.rs"]
#[allow(dead_code, reason = "the example of ordinate-stats uses the rest")]
mod survey;

use std::error::Error;
use std::io::Write;
use std::process::ExitCode;

const MAX_REJECTION_RATE: f64 = 0.07;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let data_set_count: u64 = arguments.next().map_or(Ok(1000), |count| count.parse())?;
    let filter = arguments.next().unwrap_or_default().to_lowercase();
    let mut output = std::io::stdout();
    writeln!(
        output,
        "| Method | Test | Model | Design | Other effects | Rate | Power |\n|---|---|---|---|---|---|---|"
    )?;
    let mut exit_code = ExitCode::SUCCESS;
    for scenario in scenarios::list_scenarios() {
        let description = scenario.format_cells().join(" | ");
        if description.to_lowercase().contains(&filter) {
            let rate = scenario.measure_rejection_rate(data_set_count, false);
            let power = scenario.measure_rejection_rate(data_set_count.div_ceil(4), true);
            writeln!(output, "| {description} | {rate:.3} | {power:.2} |")?;
            if rate > MAX_REJECTION_RATE {
                exit_code = ExitCode::FAILURE;
            }
        }
    }
    Ok(exit_code)
}
