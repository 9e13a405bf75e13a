//! Jobs that load their data, print `ready`, and time the rest. They take the peers' flags.

use std::borrow::Cow;
use std::fs;
use std::hint::black_box;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use clap::ValueEnum;
use ordinate::stats::model_matrix::Predictor;
use ordinate::stats::{self, Correlation, Groups, Linkage, PermutationDesign};
use ordinate::{
    BorrowedTable, ExecutionContext, Index, Input, InputRequirement, NmdsOptions, PreparedDataset,
    Silent, Table, Triangle,
};
use ordinate_distance::Distance;
use serde_json::{Value, json};

#[derive(clap::Subcommand)]
pub enum Job {
    /// Read a table
    Read(Flags),
    /// Compute every dissimilarity
    Dist(Flags),
    /// Run nMDS with the default settings
    Nmds(Flags),
    /// Compute two principal coordinates
    Pcoa(Flags),
    /// Build a tree
    Cluster(Flags),
    /// Test one factor
    Permanova(Flags),
    /// Compare the groups' distances to their spatial medians
    Dispersion(Flags),
    /// Compare ranks within and between groups
    Anosim(Flags),
    /// Test the mean dissimilarity within groups
    Mrpp(Flags),
    /// Partition the dissimilarity between groups among taxa
    Simper(Flags),
    /// Correlate the dissimilarities with Euclidean distances between variables
    Mantel(Flags),
    /// Fit a surface of the samples' totals over gradient1 and gradient2
    Surface(Flags),
}

#[derive(clap::Args)]
pub struct Flags {
    table: PathBuf,
    #[arg(long)]
    metadata: Option<PathBuf>,
    /// The output of write-bray; without it, computing the dissimilarities is part of the job
    #[arg(long = "ready")]
    precomputed: Option<PathBuf>,
    #[arg(long, default_value = "bray")]
    distance: Index,
    #[arg(long, alias = "terms")]
    group: Option<String>,
    #[arg(long, value_delimiter = ',')]
    variables: Vec<String>,
    #[arg(long)]
    method: Option<Method>,
    #[arg(long, default_value_t = 999)]
    permutations: usize,
    #[arg(long, default_value_t = 0)]
    threads: usize,
    /// Accepted because the peers take it: every job here is timed in memory
    #[arg(long = "in-memory")]
    _in_memory: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    Single,
    Complete,
    Average,
    Ward,
    Pearson,
    Spearman,
}

impl Job {
    /// Runs the job and returns its report.
    pub fn measure(self) -> Result<Value> {
        match self {
            Self::Read(flags) => {
                flags.start_threads()?;
                let context = ExecutionContext::default();
                let (input, seconds) = measure_time(|| {
                    Ok(ordinate_io::read(&flags.table, &Default::default(), &context)?)
                })?;
                let (sample_count, bytes) =
                    (input.data.sample_ids().len(), fs::metadata(&flags.table)?.len());
                Ok(json!({"timed_seconds": seconds, "samples": sample_count, "input_bytes": bytes}))
            }
            Self::Nmds(flags) => {
                let table = LoadedJob::new(flags)?.table()?.clone();
                let (ordinate::Nmds { data, fit, .. }, seconds) =
                    measure_time(|| Ok(ordinate::nmds(table, NmdsOptions::default(), &Silent)?))?;
                let (sample_count, stress, spread) = (data.ids().len(), fit.stress, fit.spread);
                Ok(
                    json!({"timed_seconds": seconds, "samples": sample_count, "stress": stress, "spread": spread}),
                )
            }
            Self::Dist(flags) => LoadedJob::new(flags)?.measure(LoadedJob::get_triangle),
            Self::Pcoa(flags) => LoadedJob::new(flags)?.measure(|job| {
                let correction = Default::default();
                let options = stats::PcoaOptions {
                    axis_count: 2,
                    correction,
                    all_eigenvalues: false,
                    weights: None,
                };
                Ok(stats::compute_pcoa(&*job.get_triangle()?, options, &Silent)?)
            }),
            Self::Cluster(flags) => {
                let linkage = match flags.method {
                    Some(Method::Single) => Linkage::Single,
                    Some(Method::Complete) => Linkage::Complete,
                    Some(Method::Ward) => Linkage::Ward,
                    _ => Linkage::Average,
                };
                LoadedJob::new(flags)?
                    .measure(|job| Ok(stats::Tree::new(&*job.get_triangle()?, linkage, &Silent)?))
            }
            Self::Permanova(flags) => LoadedJob::new(flags)?.measure_test(|job, groups, design| {
                let formula = stats::Formula::from_variable("group");
                let model = stats::PermanovaModel::new(formula, vec![Predictor::Factor(groups)]);
                Ok(stats::compute_permanova(&*job.get_triangle()?, &model, design, &Silent)?)
            }),
            Self::Dispersion(flags) => {
                LoadedJob::new(flags)?.measure_test(|job, groups, design| {
                    // The peers do not adjust for bias.
                    let options =
                        stats::DispersionOptions { bias_adjust: false, ..Default::default() };
                    Ok(stats::compute_dispersion(
                        &*job.get_triangle()?,
                        &groups,
                        options,
                        design,
                        &Silent,
                    )?)
                })
            }
            Self::Anosim(flags) => LoadedJob::new(flags)?.measure_test(|job, groups, design| {
                Ok(stats::compute_anosim(&*job.get_triangle()?, &groups, design, &Silent)?)
            }),
            Self::Mrpp(flags) => LoadedJob::new(flags)?.measure_test(|job, groups, design| {
                Ok(stats::compute_mrpp(
                    &*job.get_triangle()?,
                    &groups,
                    Default::default(),
                    design,
                    &Silent,
                )?)
            }),
            Self::Simper(flags) => LoadedJob::new(flags)?.measure_test(|job, groups, design| {
                Ok(stats::compute_simper(
                    job.table()?,
                    &groups,
                    Default::default(),
                    design,
                    &Silent,
                )?)
            }),
            Self::Surface(flags) => {
                let job = LoadedJob::new(flags)?;
                let (x, y) = (job.get_numbers("gradient1")?, job.get_numbers("gradient2")?);
                let points = Vec::from_iter(x.iter().zip(y).map(|(&x, &y)| [x, y]));
                let totals =
                    Vec::from_iter(job.table()?.rows().map(|row| row.values.iter().sum::<f64>()));
                let knots = ordinate::SurfaceOptions::default().knots;
                job.measure(|_| Ok(stats::compute_surface(&points, &totals, knots)?))
            }
            Self::Mantel(flags) => {
                let is_spearman = matches!(flags.method, Some(Method::Spearman));
                let method = if is_spearman { Correlation::Spearman } else { Correlation::Pearson };
                let job = LoadedJob::new(flags)?;
                let second = job.compute_variable_distances()?;
                job.measure(|job| {
                    let matrices = (job.get_triangle()?.into_owned(), second, None);
                    Ok(stats::compute_mantel(matrices, method, &job.design(), &Silent)?)
                })
            }
        }
    }
}

impl Flags {
    fn start_threads(&self) -> Result<()> {
        Ok(rayon::ThreadPoolBuilder::new()
            .use_current_thread()
            .num_threads(self.threads)
            .build_global()?)
    }
}

/// A job whose inputs are in memory.
struct LoadedJob {
    flags: Flags,
    data: PreparedDataset<'static>,
    precomputed: Option<Triangle>,
}

impl LoadedJob {
    fn new(flags: Flags) -> Result<Self> {
        flags.start_threads()?;
        let mut input = Input::file(&flags.table);
        input.metadata = flags.metadata.as_ref().map(Into::into);
        input.preprocessing.distance = Some(flags.distance);
        let data = input.prepare(InputRequirement::Abundances, &ExecutionContext::default())?;
        let decode = |bytes: Vec<u8>| {
            let values: Vec<f64> =
                bytes.as_chunks().0.iter().map(|&b| f64::from_le_bytes(b)).collect();
            Triangle::from_condensed(data.ids().len(), &values)
        };
        let precomputed = flags.precomputed.as_ref().map(fs::read).transpose()?.map(decode);
        Ok(Self { flags, data, precomputed })
    }

    fn table(&self) -> Result<&Table> {
        Ok(self.data.require_table("this benchmark")?)
    }

    fn design(&self) -> PermutationDesign {
        PermutationDesign::free(self.flags.permutations, 1)
    }

    fn get_triangle(&self) -> Result<Cow<'_, Triangle>> {
        Ok(match &self.precomputed {
            Some(triangle) => Cow::Borrowed(triangle),
            None => Cow::Owned(compute_triangle(self.table()?, self.flags.distance)?),
        })
    }

    fn get_numbers(&self, name: &str) -> Result<&[f64]> {
        self.data.variable(name)?.numbers().with_context(|| format!("{name} is not numeric"))
    }

    fn compute_variable_distances(&self) -> Result<Triangle> {
        let columns = self
            .flags
            .variables
            .iter()
            .map(|name| self.get_numbers(name))
            .collect::<Result<Vec<_>>>()?;
        let sum_squares =
            |i: usize, j: usize| columns.iter().map(|x| (x[i] - x[j]).powi(2)).sum::<f64>();
        Ok(Triangle::from_fn(self.data.ids().len(), |i, j| sum_squares(i, j).sqrt()))
    }

    fn measure<'a, T>(&'a self, run: impl FnOnce(&'a Self) -> Result<T>) -> Result<Value> {
        let (_, seconds) = measure_time(|| run(self))?;
        Ok(json!({"timed_seconds": seconds, "samples": self.data.ids().len()}))
    }

    fn measure_test<T>(
        &self,
        run: impl FnOnce(&Self, Groups, &PermutationDesign) -> Result<T>,
    ) -> Result<Value> {
        let group = self.data.variable(self.flags.group.as_ref().context("expected --group")?)?;
        self.measure(|job| run(job, Groups::new(group.to_factor().codes()), &job.design()))
    }
}

pub fn measure_time<T>(run: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    writeln!(io::stdout(), "ready")?;
    let start_time = Instant::now();
    let result = black_box(run()?);
    Ok((result, start_time.elapsed().as_secs_f64()))
}

pub fn compute_triangle(table: &BorrowedTable, index: Index) -> Result<Triangle> {
    Ok(Triangle::collect(&Distance::new(index).prepare(table)?))
}

pub fn write_bray(table: &Path, output: &Path) -> Result<()> {
    let context = ExecutionContext::default();
    let data = Input::file(table).prepare(InputRequirement::Dissimilarities, &context)?;
    let values = data.compute_triangle(&context)?.to_condensed();
    Ok(fs::write(output, values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())?)
}
