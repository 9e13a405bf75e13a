//! Transformations and standardizations of a table.

mod fitted_step;
mod notes;
mod scaler;

use std::borrow::Cow;

use ordinate_core::{Observer, Silent, Table};
use serde::{Deserialize, Serialize};

use self::fitted_step::FittedStep;
pub(crate) use self::fitted_step::{apply_chi_square, transform_rows};
pub use self::notes::TransformNote;
use crate::validation::{check_cancelled, check_non_negative};
use crate::{Distance, Error, Operation, Step};

/// The autotransform thresholds of vegan's `metaMDS`, on the largest value of the table.
const SQRT_THRESHOLD: f64 = 50.0;
const WISCONSIN_THRESHOLD: f64 = 9.0;

/// The result of [`transform_table`].
#[derive(Clone, Debug, PartialEq)]
pub struct TransformOutput {
    /// The transformed table. It has the same samples and taxa, except the reference of `alr`.
    pub table: Table<'static>,
    /// What was done, in order.
    pub notes: Vec<TransformNote>,
    /// The same transformation, for new samples.
    pub pipeline: TransformPipeline,
}

/// Steps with the statistics that they estimated from a table, such as its column maxima.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TransformPipeline(Vec<FittedStep>);

impl TransformPipeline {
    /// The applied steps, with `auto` resolved and `none` omitted.
    pub fn steps(&self) -> Vec<Step> {
        self.0.iter().map(|fitted| fitted.step).collect()
    }

    /// Transforms samples that have the taxa of the original table, in the same order. A sample of
    /// the original table gets its original result. Fails if a step involves imputation.
    pub fn apply(&self, table: &Table) -> Result<Table<'static>, Error> {
        self.0.iter().try_fold(table.clone().into_owned(), |table, step| step.apply_to_new(&table))
    }
}

/// Applies `steps` in order. `distance` is the index that follows, which determines `auto`.
///
/// Missing cells are excluded from every statistic, and stay missing unless `rclr` imputes them.
pub fn transform_table(
    table: &Table,
    steps: &[Step],
    distance: &Distance,
) -> Result<TransformOutput, Error> {
    transform_table_with_observer(table, steps, distance, &Silent)
}

/// Like [`transform_table`], with cancellation.
pub fn transform_table_with_observer(
    table: &Table,
    steps: &[Step],
    distance: &Distance,
    observer: &dyn Observer,
) -> Result<TransformOutput, Error> {
    let mut transformed = Cow::Borrowed(table);
    let (mut notes, mut fitted_steps) = (Vec::new(), Vec::new());
    for &step in steps {
        let resolved_steps = match step {
            Step::None => Vec::new(),
            Step::Auto if distance.supports_autotransform() => {
                let steps = resolve_autotransform(&transformed, distance)?;
                // An infinite maximum is rejected by the first of `steps`.
                let maximum = find_maximum(&transformed);
                notes.push(TransformNote::Autotransform { maximum, steps: steps.clone() });
                steps
            }
            Step::Auto => {
                notes.push(TransformNote::AutotransformSkipped { distance: *distance });
                Vec::new()
            }
            step => vec![step],
        };
        for step in resolved_steps {
            check_cancelled(observer)?;
            let fitted = FittedStep::fit(step, &transformed)?;
            notes.extend(fitted.create_notes(&transformed));
            transformed = Cow::Owned(fitted.apply(&transformed, observer)?);
            fitted_steps.push(fitted);
        }
    }
    let table = transformed.into_owned().into_owned();
    Ok(TransformOutput { table, notes, pipeline: TransformPipeline(fitted_steps) })
}

/// Returns the steps that [`Step::Auto`] selects for `table`, without applying them: the rule of
/// vegan's `metaMDS`, restricted to [`Distance::supports_autotransform`].
pub fn resolve_autotransform(table: &Table, distance: &Distance) -> Result<Vec<Step>, Error> {
    if !distance.supports_autotransform() {
        return Ok(Vec::new());
    }
    check_non_negative(table, Operation::Distance(*distance))?;
    Ok(match find_maximum(table) {
        maximum if maximum > SQRT_THRESHOLD => vec![Step::Sqrt, Step::Wisconsin],
        maximum if maximum > WISCONSIN_THRESHOLD => vec![Step::Wisconsin],
        _ => Vec::new(),
    })
}

fn find_maximum(table: &Table) -> f64 {
    table.values().iter().copied().fold(0.0, f64::max)
}
