//! The samples, response and model matrix of a constrained analysis.

use std::borrow::Cow;

use ordinate_constrained::{
    ErrorStratum, FittedModel, MAX_COLUMN_COUNT, ModelMatrix, ModelVariable, Response, TermTest,
};
use ordinate_core::{ExecutionContext, Variable};
use ordinate_stats::Formula;
use serde::{Deserialize, Serialize};

use super::AnovaRow;
use crate::significance::variables::{get_levels, resolve_type, to_groups};
use crate::significance::{PermutationOptions, TestContext};
use crate::tiles::PassCount;
use crate::{
    DropReason, Error, InputRequirement, PreparedDataset, ProblemSize, Result, SkipReason, Warning,
};

/// A method of constrained ordination.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ConstrainedMethod {
    /// Redundancy analysis of the table.
    #[default]
    Rda,
    /// Canonical correspondence analysis of the table.
    Cca,
    /// Distance-based redundancy analysis of the dissimilarities.
    Dbrda,
}

impl ConstrainedMethod {
    /// The name of its command.
    pub fn command_name(self) -> &'static str {
        match self {
            Self::Rda => "rda",
            Self::Cca => "cca",
            Self::Dbrda => "dbrda",
        }
    }

    /// The prefixes of its constrained and of its unconstrained axes, as in vegan.
    pub fn axis_prefixes(self) -> [&'static str; 2] {
        match self {
            Self::Rda => ["RDA", "PC"],
            Self::Cca => ["CCA", "CA"],
            Self::Dbrda => ["dbRDA", "MDS"],
        }
    }

    /// What it needs from its input.
    pub fn input_requirement(self) -> InputRequirement {
        match self {
            Self::Rda => InputRequirement::Measurements,
            Self::Cca => InputRequirement::Abundances,
            Self::Dbrda => InputRequirement::Dissimilarities,
        }
    }
}

/// Parses the value of `parameter`, in which a comma stands for `+`. The variables get their exact
/// names.
pub(super) fn parse_formula(
    data: &PreparedDataset,
    parameter: &'static str,
    text: &str,
) -> Result<Formula> {
    // A name such as `depth (m)` needs no backticks when it is the whole formula.
    if let Some(variable) = data.metadata().find(text) {
        return Ok(Formula::from_variable(&variable.name));
    }
    let parts = text.split('`').enumerate();
    let parts = parts
        .map(|(index, part)| if index % 2 == 0 { part.replace(',', "+") } else { part.into() });
    if text.contains("Condition(") {
        return Err(Error::InlineCondition);
    }
    let formula = Formula::parse(&Vec::from_iter(parts).join("`"));
    let formula = formula.map_err(|cause| Error::InvalidFormula { parameter, cause })?;
    let variables =
        formula.variables().iter().map(|name| data.variable(name)).collect::<Result<Vec<_>>>()?;
    if let Some(&index) = formula.nested_variables().first() {
        return Err(Error::NestedTerm { parameter, variable: variables[index].name.clone() });
    }
    let names = Vec::from_iter(variables.into_iter().map(|variable| variable.name.clone()));
    Ok(formula.rename_variables(names))
}

/// What to fit.
pub(super) struct ModelRequest<'r> {
    pub method: ConstrainedMethod,
    /// Whether RDA standardises the columns.
    pub standardise: bool,
    /// The number of axes, which is 0 without an ordination.
    pub axis_count: usize,
    pub formulas: &'r [Formula],
    /// Whether each formula is fitted after those before it, rather than on its own too.
    pub is_sequential: bool,
    pub factors: &'r [String],
    pub permutations: &'r PermutationOptions,
}

impl ModelRequest<'_> {
    /// Returns the variables of the formulas, each once.
    fn resolve_variables(&self, data: &PreparedDataset) -> Result<Vec<Variable>> {
        let blocks = self.permutations.plots.iter().chain(&self.permutations.strata);
        let factors = Vec::from_iter(self.factors.iter().chain(blocks).cloned());
        let mut variables: Vec<Variable> = Vec::new();
        for name in self.formulas.iter().flat_map(Formula::variables) {
            if variables.iter().all(|variable| variable.name != *name) {
                variables.push(resolve_type(data, data.variable(name)?, &factors)?);
            }
        }
        Ok(variables)
    }

    /// Returns the data without the samples that cannot be ordinated, and the warnings about them.
    /// An ordination has scores for every sample of its data.
    pub fn select_samples<'d, 'a>(
        &self,
        data: &'d PreparedDataset<'a>,
        context: &ExecutionContext,
    ) -> Result<(Cow<'d, PreparedDataset<'a>>, Vec<Warning>)> {
        let mut test = TestContext::new(data, self.permutations, context)?;
        self.resolve_variables(data)?
            .iter()
            .try_for_each(|variable| test.require_values(variable))?;
        let table = data.table().filter(|_| self.method == ConstrainedMethod::Cca);
        let is_empty = |index: usize| table.is_some_and(|table| table.row(index).values.is_empty());
        let is_excluded = |index: usize| test.sample_indices.binary_search(&index).is_err();
        if !(0..data.ids().len()).any(|index| is_excluded(index) || is_empty(index)) {
            return Ok((Cow::Borrowed(data), Vec::new()));
        }
        let mut source = data.source().clone();
        source.drop_samples(is_excluded, DropReason::Excluded)?;
        source
            .drop_samples(|index| is_empty(test.sample_indices[index]), DropReason::EmptySample)?;
        let requirement = self.method.input_requirement();
        let selected = source.prepare_like(
            Some(data.preprocessing()),
            &Default::default(),
            requirement,
            context,
        )?;
        Ok((Cow::Owned(selected), test.warnings))
    }

    /// Fits the model to the samples of `test`, whose variables it sets, and calls `analyse` with
    /// the response and the term indices of each formula.
    pub fn fit<T>(
        &self,
        test: &mut TestContext,
        analyse: impl FnOnce(&FittedModel, &Response, &[Vec<usize>]) -> Result<T, ordinate_stats::Error>,
    ) -> Result<T> {
        let (data, context, sample_count) = (test.data, test.execution, test.sample_indices.len());
        test.set_variables(&self.resolve_variables(data)?)?;
        let constant_names = Vec::from_iter(
            test.variables.iter().filter(|v| is_constant(v)).map(|v| v.name.clone()),
        );
        if !constant_names.is_empty() {
            test.warnings.push(Warning::SkippedVariables {
                reason: SkipReason::Constant,
                names: constant_names,
            });
        }
        if let Some(variable) = test.variables.iter().find(|v| get_levels(v).len() == sample_count)
        {
            return Err(Error::SingletonGroups { variable: variable.name.clone() });
        }
        let mut matrix = ModelMatrix::new(test.variables.iter().map(to_model_variable).collect());
        let mut term_sets: Vec<Vec<usize>> = Vec::new();
        for formula in self.formulas {
            let fitted_terms = if self.is_sequential { term_sets.concat() } else { Vec::new() };
            term_sets.push(matrix.add_formula(formula, &fitted_terms).map_err(
                |error| match error {
                    ordinate_stats::Error::TooManyColumns { column_count, .. } => {
                        Error::TooManyModelColumns { column_count, limit: MAX_COLUMN_COUNT }
                    }
                    error => error.into(),
                },
            )?);
        }
        let column_count = matrix.column_count();
        self.check_memory(test, column_count)?;
        let tiles;
        let response = match self.method {
            ConstrainedMethod::Rda => {
                Response::from_table(require_complete_table(data, "RDA")?, self.standardise)
            }
            ConstrainedMethod::Cca => {
                Response::from_abundances(require_complete_table(data, "CCA")?)
            }
            ConstrainedMethod::Dbrda => {
                tiles =
                    data.create_tiles(&test.sample_indices, "dbRDA", PassCount::Many, context)?;
                Response::from_dissimilarities(&tiles, context.observer())
            }
        }?;
        let result = test.run(|design| {
            analyse(
                &FittedModel::new(&response, matrix, design, context.observer())?,
                &response,
                &term_sets,
            )
        });
        result.map_err(|error| match error {
            Error::Stats(ordinate_stats::Error::NoReplication) => {
                Error::SaturatedModel { column_count, sample_count }
            }
            error => error,
        })
    }

    fn check_memory(&self, test: &TestContext, column_count: usize) -> Result<()> {
        /// The vectors of one batch of permutations.
        const BATCH_VECTOR_COUNT: usize = 400;
        let (sample_count, operation) = (test.sample_indices.len(), "constrained ordination");
        let taxon_count = test
            .data
            .taxon_count()
            .filter(|_| self.method != ConstrainedMethod::Dbrda)
            .unwrap_or(0);
        let plots =
            self.permutations.plots.as_ref().map(|name| test.data.variable(name)).transpose()?;
        let plot_count = plots.map_or(0, |plots| plots.to_factor().levels().len());
        // The iteration for unconstrained axes holds a few arrays of up to 40 vectors for each.
        let iteration_count = 6 * sample_count.min(self.axis_count.saturating_mul(40));
        let vector_count =
            3 * taxon_count + 8 * column_count + iteration_count + BATCH_VECTOR_COUNT;
        let bytes = 8 * (sample_count * vector_count + 5 * plot_count * plot_count);
        let size = ProblemSize::Cells(sample_count, test.data.taxon_count().unwrap_or(0));
        Ok(size.check_memory(operation, bytes as u64, test.execution)?)
    }
}

fn require_complete_table<'d, 'a>(
    data: &'d PreparedDataset<'a>,
    operation: &'static str,
) -> Result<&'d ordinate_core::Table<'a>> {
    let table = data.require_table(operation)?;
    match table.rows().position(|row| row.values.iter().any(|value| value.is_nan())) {
        Some(index) => {
            Err(Error::IncompleteSample { operation, sample: data.ids()[index].clone() })
        }
        None => Ok(table),
    }
}

pub(in crate::significance) fn is_constant(variable: &Variable) -> bool {
    match variable.numbers() {
        Some(numbers) => numbers.iter().all(|&number| number == numbers[0]),
        None => get_levels(variable).len() < 2,
    }
}

fn to_model_variable(variable: &Variable) -> ModelVariable {
    match variable.numbers() {
        Some(numbers) => ModelVariable::from_numbers(&variable.name, numbers.to_vec()),
        None => ModelVariable::from_groups(
            &variable.name,
            to_groups(variable),
            get_levels(variable).to_vec(),
        ),
    }
}

/// Converts tests to rows.
#[derive(Clone, Copy)]
pub(super) struct RowBuilder<'r> {
    pub total_inertia: f64,
    pub plot_name: Option<&'r str>,
}

impl RowBuilder<'_> {
    pub fn build_untested_row(self, term: &str, (df, inertia): (usize, f64)) -> AnovaRow {
        let r2 = inertia / self.total_inertia;
        AnovaRow { term: term.into(), df, sum_of_squares: inertia, r2, ..AnovaRow::default() }
    }

    pub fn build_row(self, term: &str, test: TermTest) -> AnovaRow {
        let plots = self.plot_name.unwrap_or_default();
        let denominator = match test.stratum {
            ErrorStratum::Residual => "Residual".into(),
            ErrorStratum::BetweenPlots => plots.into(),
            ErrorStratum::WithinPlots => format!("Residual within {plots}"),
            ErrorStratum::BetweenAndWithinPlots => format!("Between and within {plots}"),
        };
        AnovaRow {
            f: test.f,
            outcome: test.outcome,
            denominator: Some(denominator),
            denominator_df: Some(test.denominator_df),
            is_combined: test.stratum == ErrorStratum::BetweenAndWithinPlots,
            ..self.build_untested_row(term, (test.df, test.inertia))
        }
    }
}
