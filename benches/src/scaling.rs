//! The plot of time and memory against samples.

use std::path::Path;

use anyhow::{Result, bail};
use ordinate_plot::{LineChart, Page, Series};

/// Each of `runs` is `SAMPLES,SECONDS,BYTES`.
pub fn plot_scaling(runs: &[String], output: &Path) -> Result<()> {
    let mut series =
        ["Time, s", "Peak memory, GB"].map(|name| Series { name: name.into(), points: Vec::new() });
    for run in runs {
        let numbers = run.split(',').map(str::parse).collect::<Result<Vec<f64>, _>>()?;
        let [sample_count, seconds, bytes] = numbers[..] else {
            bail!("{run} is not three numbers")
        };
        series[0].points.push([sample_count, seconds]);
        series[1].points.push([sample_count, bytes / 1e9]);
    }
    let chart =
        LineChart { titles: ["Samples", "Seconds or GB"], logarithmic: [true; 2], series: &series };
    let page = Page { height: 100.0 * Page::MILLIMETRE, ..Page::default() };
    Ok(std::fs::write(output, chart.draw(&page)?.svg())?)
}
