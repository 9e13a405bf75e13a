//! Prints the coverage of 95% bootstrap regions on the nMDS of simulated studies.
//!
//! Each study has six groups. The true mean of a group is that of 300 other samples of its
//! population, projected into the study's ordination. The argument is the number of studies.

use std::error::Error;
use std::io::{self, Write};

use ordinate_analysis::{
    Dataset, InputRequirement, NmdsOptions, RegionOptions, bootstrap_regions, nmds, project,
};
use ordinate_core::{ExecutionContext, Variable};
use ordinate_simulate::{Community, Shape, simulate_community};

/// Sample `i` of a simulated community is in group `i % GROUP_COUNT`.
const GROUP_COUNT: usize = 6;
const REFERENCE_COUNT: usize = 300 * GROUP_COUNT;
/// The samples from which a study is drawn follow the reference samples.
const SAMPLE_COUNT: usize = 2 * REFERENCE_COUNT;

/// Returns the samples of each plot in turn: a random one, and its nearest neighbours on the gradients.
fn select_samples(community: &Community, plot_count: usize, plot_size: usize) -> Vec<usize> {
    let gradients = ["gradient1", "gradient2"].map(|name| {
        community.metadata.get(name).and_then(Variable::numbers).expect("a numeric gradient")
    });
    let centres = REFERENCE_COUNT..REFERENCE_COUNT + plot_count * GROUP_COUNT;
    let mut unused = Vec::from_iter(centres.end..SAMPLE_COUNT);
    let mut samples = Vec::new();
    for centre in centres {
        let measure = |&index: &usize| match index % GROUP_COUNT == centre % GROUP_COUNT {
            true => gradients.iter().map(|values| (values[index] - values[centre]).powi(2)).sum(),
            false => f64::INFINITY,
        };
        unused.sort_by(|a, b| measure(a).total_cmp(&measure(b)));
        samples.push(centre);
        samples.extend(unused.drain(..plot_size - 1));
    }
    samples
}

/// Returns the number of groups whose region holds the true mean, by resampling plots and by
/// resampling samples.
fn count_covered(
    plot_count: usize,
    plot_size: usize,
    seed: u64,
) -> Result<[usize; 2], Box<dyn Error>> {
    let context = &ExecutionContext::default();
    let community = simulate_community(Shape::TwoGradients, SAMPLE_COUNT, seed);
    let samples = select_samples(&community, plot_count, plot_size);
    let mut metadata = community.metadata.select_samples(&samples);
    let plots = (0..samples.len()).map(|index| (index / plot_size) as f64);
    metadata.variables.push(Variable::from_numbers("plot", plots));
    let data = Dataset::from_table(community.table.select_samples(&samples))?
        .with_metadata(metadata)?
        .prepare(&Default::default(), InputRequirement::Nmds, context)?;
    let ordination = nmds(&data, &NmdsOptions::default(), context)?;

    let reference = community.table.select_samples(&Vec::from_iter(0..REFERENCE_COUNT));
    let projection =
        project(&ordination, Dataset::from_table(reference)?, &Default::default(), context)?;
    assert_eq!(projection.projected.len(), REFERENCE_COUNT);
    let compute_true_mean = |group: usize| {
        let members = projection.projected.iter().skip(group).step_by(GROUP_COUNT);
        [0, 1].map(|axis| {
            members.clone().map(|sample| sample.point[axis]).sum::<f64>() / members.len() as f64
        })
    };
    let count = |plots: Option<&str>| {
        let options = RegionOptions {
            group: "group".into(),
            plots: plots.map(String::from),
            seed,
            ..Default::default()
        };
        let groups = bootstrap_regions(&data, &ordination.map, &options, context)?.groups;
        let is_covered = |&index: &usize| {
            groups[index].region.is_some_and(|region| region.contains(compute_true_mean(index)))
        };
        Ok::<_, ordinate_analysis::Error>((0..GROUP_COUNT).filter(is_covered).count())
    };
    Ok([count(Some("plot"))?, count(None)?])
}

fn main() -> Result<(), Box<dyn Error>> {
    let study_count: u64 = std::env::args().nth(1).map_or(Ok(100), |text| text.parse())?;
    let mut output = io::stdout();
    writeln!(output, "plots,samples_per_plot,coverage,coverage_ignoring_plots")?;
    for (plot_count, plot_size) in [(4, 1), (6, 1), (10, 1), (20, 1), (4, 4), (8, 4)] {
        let mut totals = [0; 2];
        for seed in 0..study_count {
            let counts = count_covered(plot_count, plot_size, seed)?;
            totals = [totals[0] + counts[0], totals[1] + counts[1]];
        }
        let [by_plot, by_sample] =
            totals.map(|total| total as f64 / (GROUP_COUNT as f64 * study_count as f64));
        writeln!(output, "{plot_count},{plot_size},{by_plot:.3},{by_sample:.3}")?;
    }
    Ok(())
}
