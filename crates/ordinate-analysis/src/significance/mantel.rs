//! The correlation of two sets of dissimilarities: vegan's `mantel` and `mantel.partial`.

use ndarray::Array2;
use ordinate_core::{ExecutionContext, MemoryBudget, Table, Variable};
use ordinate_distance::{Index, Margin, Step};
use ordinate_stats::{Correlation, MantelMatrix, PointDistances, TestOutcome};
use serde::{Deserialize, Serialize};

use super::variables::check_numeric_cells;
use super::{PermutationOptions, TableSchema, TestContext, TestResult, TestStatistics};
use crate::dataset::match_ids;
use crate::tiles::PassCount;
use crate::{
    Dataset, Error, InputRequirement, PreparedDataset, PreprocessingOptions, ProblemSize,
    ProvenanceStep, Result,
};

const OPERATION: &str = "the Mantel test";
/// The ranks of each matrix are held in double precision, and some in single precision.
const MATRIX_BYTES_PER_PAIR: u64 = 12;
/// With more variables, stored distances are faster than distances computed under each permutation.
const MAX_POINT_VARIABLES: usize = 24;
/// The memory in which dissimilarities are ranked.
const RANKING_BYTES_PER_PAIR: u64 = 16;
/// Kendall's τ also holds the ranks and the order of the pairs of each.
const KENDALL_BYTES_PER_PAIR: u64 = 64;

/// Dissimilarities to correlate with those of the data.
#[derive(Clone, Debug)]
pub enum SecondMatrix<'a> {
    /// Those of another data set, whose samples are matched by id.
    Dataset(Box<PreparedDataset<'a>>),
    /// Those of numeric sample variables. By default, latitude with longitude gives great-circle
    /// distance, and other variables Euclidean distance, standardised if there are several.
    Variables {
        /// The variables.
        names: Vec<String>,
        /// A transformation that replaces the default.
        transform: Option<Vec<Step>>,
        /// An index that replaces the default.
        distance: Option<Index>,
    },
}

/// The options of [`mantel`].
#[derive(Clone, Debug)]
pub struct MantelOptions<'a> {
    /// The second matrix.
    pub second: SecondMatrix<'a>,
    /// A third matrix, which makes the test partial.
    pub control: Option<SecondMatrix<'a>>,
    /// The correlation coefficient.
    pub method: Correlation,
    /// The design.
    pub permutations: PermutationOptions,
}

/// The statistics of [`mantel`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MantelStatistics {
    /// The second matrix.
    pub second: MatrixDescription,
    /// The third matrix of a partial test.
    pub control: Option<MatrixDescription>,
    /// The test.
    #[serde(rename = "mantel")]
    pub test: [MantelRow; 1],
    /// The 90, 95, 97.5 and 99% quantiles of the permuted statistics.
    #[serde(default)]
    pub upper_quantiles: Option<[f64; 4]>,
}

/// The source of a further matrix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[allow(missing_docs, reason = "the variants are documented, and their fields name their values")]
pub enum MatrixDescription {
    /// Another data set.
    Dataset { dataset: String, provenance: Vec<ProvenanceStep> },
    /// Sample variables.
    Variables { variables: Vec<String>, provenance: Vec<ProvenanceStep> },
    /// Great-circle distances in kilometres, from two sample variables.
    GreatCircle { latitude: String, longitude: String },
    /// The text of a stored result that recorded nothing else.
    Recorded(String),
}

/// The test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MantelRow {
    /// The correlation coefficient.
    pub method: Correlation,
    /// Its value.
    pub r: f64,
    /// Its p value.
    #[serde(flatten)]
    pub outcome: TestOutcome,
}

impl TestStatistics for MantelStatistics {
    const NAME: &'static str = "mantel";
    const TABLES: &'static [TableSchema] = &[TableSchema::new("mantel", &["method", "r", "p"])];
}

/// Tests for a positive correlation between two sets of dissimilarities of the same samples.
pub fn mantel<'a>(
    data: &PreparedDataset<'a>,
    options: &MantelOptions,
    context: &ExecutionContext,
) -> Result<TestResult<'a, MantelStatistics>> {
    let MantelOptions { second, control, method, permutations } = options;
    context.install(|| {
        let mut test = TestContext::new(data, permutations, context)?;
        [second]
            .into_iter()
            .chain(control)
            .try_for_each(|matrix| matrix.require_samples(&mut test))?;
        let matrix_count = 1 + u64::from(control.is_some());
        let ranking_bytes = 8 + MATRIX_BYTES_PER_PAIR * matrix_count;
        let bytes_per_pair = match method {
            // A partial test may cluster the samples by the control matrix.
            Correlation::Pearson => 16 * (matrix_count - 1),
            Correlation::Spearman => ranking_bytes + RANKING_BYTES_PER_PAIR,
            Correlation::Kendall => ranking_bytes + KENDALL_BYTES_PER_PAIR * matrix_count,
        };
        ProblemSize::check_pair_memory(
            test.sample_indices.len(),
            OPERATION,
            bytes_per_pair,
            context,
        )?;
        let (y, second) = second.prepare_source(&test)?;
        let (z, control) = control.as_ref().map(|z| z.prepare_source(&test)).transpose()?.unzip();
        let x = read_dataset(data, &test.sample_indices, *method, context)?;
        let (y, z) = (
            y.read_matrix(&test, *method)?,
            z.as_ref().map(|z| z.read_matrix(&test, *method)).transpose()?,
        );
        let result = test.run(|design| {
            ordinate_stats::compute_mantel((x, y, z), *method, design, context.observer())
        })?;
        test.check_outcome("the correlation", &result.outcome);
        let upper_quantiles = compute_upper_quantiles(result.permuted_statistics);
        let row = MantelRow { method: *method, r: result.statistic, outcome: result.outcome };
        Ok(test.finish(MantelStatistics { second, control, test: [row], upper_quantiles }))
    })
}

/// What a further matrix is computed from.
enum MatrixSource<'a> {
    Dataset(Box<PreparedDataset<'a>>),
    Points(PointDistances),
}

impl MatrixSource<'_> {
    fn read_matrix(&self, test: &TestContext, method: Correlation) -> Result<MantelMatrix<'_>> {
        match self {
            Self::Points(points) => Ok(MantelMatrix::Points(points.clone())),
            Self::Dataset(data) => {
                let indices = match_ids(&test.ids(), data.ids(), data.name())?;
                read_dataset(data, &indices, method, test.execution)
            }
        }
    }
}

fn read_dataset<'d>(
    data: &'d PreparedDataset,
    indices: &[usize],
    method: Correlation,
    context: &ExecutionContext,
) -> Result<MantelMatrix<'d>> {
    if method != Correlation::Pearson {
        return Ok(data.select_triangle(indices, OPERATION, 0, context)?.into_owned().into());
    }
    // Up to three matrices share the budget.
    let memory = context.memory().limit_bytes().map(|limit| MemoryBudget::with_limit(limit / 3));
    let context = context.clone().with_memory(memory.unwrap_or_default());
    data.create_tiles(indices, OPERATION, PassCount::Few, &context).map(MantelMatrix::Tiles)
}

impl<'a> SecondMatrix<'a> {
    /// Excludes the samples that this matrix does not cover.
    fn require_samples(&self, test: &mut TestContext) -> Result<()> {
        match self {
            Self::Dataset(other) => test.require_matches(other.ids(), other.name()),
            Self::Variables { names, .. } if names.is_empty() => {
                Err(Error::invalid_parameter("variables", "none", "at least one variable"))
            }
            Self::Variables { names, .. } => names.iter().try_for_each(|name| {
                let variable = test.data.variable(name)?;
                check_numeric_cells(test.data, variable, false)?;
                if !variable.is_numeric() {
                    return Err(Error::NonNumericVariable { variable: variable.name.clone() });
                }
                test.require_values(variable)
            }),
        }
    }

    fn prepare_source(&self, test: &TestContext) -> Result<(MatrixSource<'a>, MatrixDescription)> {
        let (names, transform, distance) = match self {
            Self::Dataset(other) => {
                let (dataset, provenance) =
                    (other.name().into(), other.provenance().cloned().collect());
                return Ok((
                    MatrixSource::Dataset(other.clone()),
                    MatrixDescription::Dataset { dataset, provenance },
                ));
            }
            Self::Variables { names, transform, distance } => (names, transform, *distance),
        };
        let select =
            |name: &String| Ok(test.data.variable(name)?.select_samples(&test.sample_indices));
        let variables = names.iter().map(select).collect::<Result<Vec<_>>>()?;
        if let (None, None, Some(coordinates)) = (transform, distance, find_coordinates(&variables))
        {
            return compute_great_circle(test, coordinates);
        }
        let shape = (test.sample_indices.len(), variables.len());
        let values = Array2::from_shape_fn(shape, |(i, j)| get_number(&variables[j], i));
        let variables: Vec<String> = variables.into_iter().map(|variable| variable.name).collect();
        let table = Table::from_array(test.ids(), variables.clone(), values.view())?;
        let distance = distance.unwrap_or(Index::Euclidean);
        let is_standardized =
            variables.len() > 1 && matches!(distance, Index::Euclidean | Index::Manhattan);
        let default_transform =
            Vec::from_iter(is_standardized.then_some(Step::Standardize(Margin::Columns)));
        let options = PreprocessingOptions {
            transform: Some(transform.clone().unwrap_or(default_transform)),
            distance: Some(distance),
            ..PreprocessingOptions::default()
        };
        let data = Dataset::from_table(table)?.prepare(
            &options,
            InputRequirement::Dissimilarities,
            test.execution,
        )?;
        // The first step records only that the table was given in memory.
        let provenance = data.provenance().skip(1).cloned().collect();
        data.check_variation(test.execution)?;
        let source = match data.table() {
            Some(table)
                if distance == Index::Euclidean && table.taxa().len() <= MAX_POINT_VARIABLES =>
            {
                let points =
                    Array2::from_shape_fn((table.sample_count(), table.taxa().len()), |(i, j)| {
                        table.get(i, j)
                    });
                MatrixSource::Points(PointDistances::from_points(points.view())?)
            }
            _ => MatrixSource::Dataset(data.into()),
        };
        Ok((source, MatrixDescription::Variables { variables, provenance }))
    }
}

fn get_number(variable: &Variable, sample_index: usize) -> f64 {
    variable.numbers().map_or(f64::NAN, |numbers| numbers[sample_index])
}

/// Returns `variables` as [latitude, longitude], if they are two and so named.
fn find_coordinates(variables: &[Variable]) -> Option<[&Variable; 2]> {
    let find = |word: &str, abbreviations: &[&str]| {
        variables.iter().position(|variable| {
            let name = variable.name.to_lowercase();
            let mut tokens = name.split(|c: char| !c.is_alphabetic());
            name.contains(word) || tokens.any(|token| abbreviations.contains(&token))
        })
    };
    let indices = [find("latitud", &["lat"])?, find("longitud", &["lon", "long", "lng"])?];
    (variables.len() == 2 && indices[0] != indices[1]).then(|| indices.map(|i| &variables[i]))
}

fn compute_great_circle(
    test: &TestContext,
    variables: [&Variable; 2],
) -> Result<(MatrixSource<'static>, MatrixDescription)> {
    let samples = 0..test.sample_indices.len();
    for (variable, limit) in variables.into_iter().zip([90.0, 360.0]) {
        if let Some(index) = samples.clone().find(|&i| get_number(variable, i).abs() > limit) {
            let (sample, value) = (test.ids().swap_remove(index), get_number(variable, index));
            return Err(Error::InvalidCoordinate {
                variable: variable.name.clone(),
                sample,
                value,
                limit,
            });
        }
    }
    let coordinates = Vec::from_iter(samples.map(|i| variables.map(|v| get_number(v, i))));
    let [latitude, longitude] = variables.map(|variable| variable.name.clone());
    let source = MatrixSource::Points(PointDistances::from_locations(&coordinates)?);
    Ok((source, MatrixDescription::GreatCircle { latitude, longitude }))
}

/// Interpolates as R's `quantile` does by default.
fn compute_upper_quantiles(mut values: Vec<f64>) -> Option<[f64; 4]> {
    values.retain(|value| value.is_finite());
    values.sort_by(f64::total_cmp);
    let last_index = values.len().checked_sub(1)? as f64;
    Some([0.9, 0.95, 0.975, 0.99].map(|probability| {
        let rank: f64 = last_index * probability;
        let (lower, upper) = (values[rank.floor() as usize], values[rank.ceil() as usize]);
        lower + (upper - lower) * rank.fract()
    }))
}
