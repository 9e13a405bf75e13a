//! A step with the statistics that it estimated from a table.

use ordinate_core::{Observer, Silent, Table};
use serde::{Deserialize, Serialize};

use super::notes::TransformNote;
use super::scaler::Scaler;
use crate::limits::IMPUTATION_RANK;
use crate::optspace::{check_dimensions, complete_log_ratios, expand_factors};
use crate::summary::{
    Summary, compute_count_unit, has_zero_or_missing, map_cells, map_cells_and_zeros,
};
use crate::validation::{
    check_complete, check_dense_size, check_magnitude, check_no_zeros, check_non_negative,
};
use crate::{Error, Margin, Operation, Step, ZeroHandling};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct FittedStep {
    pub step: Step,
    /// One for each taxon, if the step uses column statistics.
    #[serde(rename = "columns", default, skip_serializing_if = "Vec::is_empty")]
    column_scalers: Vec<Scaler>,
    /// The value by which `log` divides first.
    #[serde(rename = "unit", default, skip_serializing_if = "Option::is_none")]
    divisor: Option<f64>,
    /// Whether the fitted table was replaced by its low-rank completion.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_imputed: bool,
}

impl FittedStep {
    pub fn fit(step: Step, table: &Table) -> Result<Self, Error> {
        check_input(step, table)?;
        let column_scalers = get_column_step(step)
            .map_or(Vec::new(), |column_step| fit_rows(column_step, &table.transpose()));
        let divisor = matches!(step, Step::Log { .. })
            .then(|| compute_count_unit(table, table.sample_count()));
        Ok(Self { step, column_scalers, divisor, is_imputed: requires_imputation(step, table) })
    }

    /// Transforms samples to which the step may not have been fitted.
    pub fn apply_to_new(&self, table: &Table) -> Result<Table<'static>, Error> {
        if self.is_imputed || requires_imputation(self.step, table) {
            return Err(Error::ProjectionUnsupported {
                operation: Operation::Transform(self.step),
            });
        }
        let (expected, actual) = (self.column_scalers.len(), table.taxa().len());
        if get_column_step(self.step).is_some() && expected != actual {
            return Err(Error::TaxonCountMismatch { expected, actual });
        }
        // The reference sample of `alr:columns` belongs to the fitted table.
        match self.step {
            Step::Alr { margin: Margin::Columns, .. } => check_values(self.step, table)?,
            step => check_input(step, table)?,
        }
        self.apply(table, &Silent)
    }

    pub fn apply(&self, table: &Table, observer: &dyn Observer) -> Result<Table<'static>, Error> {
        let map_values = |f: &dyn Fn(f64) -> f64| Ok(map_cells(table, |_, _, value| f(value)));
        match self.step {
            Step::Auto | Step::None => Ok(table.clone().into_owned()),
            Step::Sqrt => map_values(&f64::sqrt),
            Step::FourthRoot => map_values(&|x| x.sqrt().sqrt()),
            Step::Log1p => map_values(&f64::ln_1p),
            Step::Pa => map_values(&|_| 1.0),
            Step::Log { base } => {
                map_values(&|x| (x / self.divisor.unwrap_or(1.0)).log(base) + 1.0)
            }
            Step::Wisconsin => {
                transform_rows(Step::Total(Margin::Rows), &self.transform_columns(table)?)
            }
            Step::ChiSquare(margin) => Ok(apply_chi_square(table, &self.column_totals(), margin)),
            step @ Step::Alr { margin: Margin::Rows, reference, .. } => {
                let is_retained: Vec<bool> =
                    (1..=table.taxa().len()).map(|j| j != reference).collect();
                Ok(transform_rows(step, table)?.retain_taxa(&is_retained))
            }
            step if self.is_imputed => impute_log_ratios(step, table, observer),
            step if step.margin() == Some(Margin::Rows) => transform_rows(step, table),
            _ => self.transform_columns(table),
        }
    }

    /// Records the application of this step to `table`, to which it was fitted.
    pub fn create_notes(&self, table: &Table) -> Vec<TransformNote> {
        let step = self.step;
        let reference_name = match step {
            Step::Alr { margin, reference, .. } => {
                Some(get_element_names(table, margin)[reference - 1].clone())
            }
            _ => None,
        };
        let divisor = self.divisor.filter(|&divisor| divisor != 1.0);
        let mut notes = vec![TransformNote::StepApplied { step, divisor, reference_name }];
        if self.is_imputed {
            let observed_count = table.values().iter().filter(|value| !value.is_nan()).count();
            let cell_count = table.sample_count() * table.taxa().len() - observed_count;
            notes.push(TransformNote::ZerosImputed { cell_count, rank: IMPUTATION_RANK });
        }
        let find_constant = |names: &[String], scalers: &[Scaler]| {
            let constant = names.iter().zip(scalers).filter(|(_, scaler)| scaler.is_constant());
            Some(Vec::from_iter(constant.map(|(name, _)| name.clone()))).filter(|v| !v.is_empty())
        };
        if let Step::Range(margin) | Step::Standardize(margin) = step {
            notes.extend(match margin {
                Margin::Rows => find_constant(table.sample_ids(), &fit_rows(step, table))
                    .map(|sample_ids| TransformNote::ConstantSamples { sample_ids }),
                Margin::Columns => find_constant(table.taxa(), &self.column_scalers)
                    .map(|taxa| TransformNote::ConstantTaxa { taxa }),
            });
        }
        notes
    }

    fn transform_columns(&self, table: &Table) -> Result<Table<'static>, Error> {
        let transform_value = |j: usize, x| self.column_scalers[j].apply(self.step, x);
        let dense_taxa: Vec<usize> =
            (0..self.column_scalers.len()).filter(|&j| transform_value(j, 0.0) != 0.0).collect();
        if dense_taxa.is_empty() {
            return Ok(map_cells(table, |_, j, x| transform_value(j, x)));
        }
        check_dense_size(table, dense_taxa.len(), Operation::Transform(self.step))?;
        Ok(map_cells_and_zeros(table, &dense_taxa, |_, j, x| transform_value(j, x)))
    }

    fn column_totals(&self) -> Vec<f64> {
        let get_total = |scaler: &Scaler| match *scaler {
            Scaler::Affine { scale, .. } => scale,
            Scaler::Rank { .. } => 0.0,
        };
        self.column_scalers.iter().map(get_total).collect()
    }
}

/// Returns the standardization whose column statistics `step` uses.
fn get_column_step(step: Step) -> Option<Step> {
    match step {
        Step::Wisconsin => Some(Step::Max(Margin::Columns)),
        Step::ChiSquare(_) => Some(Step::Total(Margin::Columns)),
        _ => (step.margin() == Some(Margin::Columns)).then_some(step),
    }
}

/// Returns the names of the elements of one row or one column.
fn get_element_names<'a>(table: &'a Table, margin: Margin) -> &'a [String] {
    if margin == Margin::Rows { table.taxa() } else { table.sample_ids() }
}

fn fit_rows(step: Step, table: &Table) -> Vec<Scaler> {
    table.rows().map(|row| Scaler::fit(step, row, table.taxa().len())).collect()
}

/// Applies a step that operates within each sample, to validated input.
pub(crate) fn transform_rows(step: Step, table: &Table) -> Result<Table<'static>, Error> {
    let scalers = fit_rows(step, table);
    let transform_value = |i: usize, _, x| scalers[i].apply(step, x);
    let taxon_count = table.taxa().len();
    let preserves_zeros =
        |i| table.row(i).values.len() == taxon_count || transform_value(i, 0, 0.0) == 0.0;
    if (0..scalers.len()).all(preserves_zeros) {
        return Ok(map_cells(table, transform_value));
    }
    check_dense_size(table, taxon_count, Operation::Transform(step))?;
    Ok(map_cells_and_zeros(table, &Vec::from_iter(0..taxon_count), transform_value))
}

/// Applies Legendre and Gallagher's chi-square transformation. Taxa with a zero total become zero.
pub(crate) fn apply_chi_square(
    table: &Table,
    column_totals: &[f64],
    margin: Margin,
) -> Table<'static> {
    let grand_total: f64 = column_totals.iter().sum();
    let row_totals: Vec<f64> = table
        .rows()
        .map(|row| Summary::from_values(row.values, column_totals.len()).total)
        .collect();
    map_cells(table, |i, j, x| match margin {
        _ if column_totals[j] == 0.0 => 0.0,
        Margin::Rows => x / row_totals[i] / (column_totals[j] / grand_total).sqrt(),
        Margin::Columns => x / column_totals[j] / (row_totals[i] / grand_total).sqrt(),
    })
}

fn requires_imputation(step: Step, table: &Table) -> bool {
    matches!(step, Step::Rclr { zeros: ZeroHandling::Impute, .. }) && has_zero_or_missing(table)
}

fn impute_log_ratios(
    step: Step,
    table: &Table,
    observer: &dyn Observer,
) -> Result<Table<'static>, Error> {
    check_dimensions(table, Operation::Transform(step))?;
    check_dense_size(table, table.taxa().len(), Operation::Transform(step))?;
    if step.margin() == Some(Margin::Rows) {
        let completion = complete_log_ratios(table, observer)?;
        expand_factors(table, &completion.row_scores, &completion.column_loadings, observer)
    } else {
        let completion = complete_log_ratios(&table.transpose(), observer)?;
        expand_factors(table, &completion.column_loadings, &completion.row_scores, observer)
    }
}

fn check_input(step: Step, table: &Table) -> Result<(), Error> {
    check_values(step, table)?;
    if let Step::Alr { margin, reference, .. } = step {
        let max_reference = get_element_names(table, margin).len();
        if !(1..=max_reference).contains(&reference) {
            return Err(Error::ReferenceOutOfRange { reference, max_reference });
        }
    }
    Ok(())
}

fn check_values(step: Step, table: &Table) -> Result<(), Error> {
    check_magnitude(table)?;
    if matches!(step, Step::Normalize(_) | Step::Range(_) | Step::Standardize(_) | Step::Shift(_)) {
        return Ok(());
    }
    let operation = Operation::Transform(step);
    check_non_negative(table, operation)?;
    if matches!(step, Step::Alr { .. }) {
        check_complete(table, operation)?;
    }
    if matches!(step, Step::Clr { pseudocount: 0.0, .. } | Step::Alr { pseudocount: 0.0, .. }) {
        check_no_zeros(table, operation)?;
    }
    Ok(())
}
