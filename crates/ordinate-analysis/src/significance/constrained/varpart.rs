//! Variation partitioning: vegan's `varpart`.

use ordinate_constrained::{Fraction, MAX_SET_COUNT, MIN_SET_COUNT, TermSelection};
use ordinate_core::ExecutionContext;
use ordinate_stats::TestOutcome;
use serde::{Deserialize, Serialize};

use super::model::{ModelRequest, RowBuilder, parse_formula};
use super::{ConstrainedMethod, FractionKind, InertiaKind};
use crate::resources::run_with_linalg;
use crate::significance::result::unbounded;
use crate::significance::{
    PermutationOptions, TableSchema, TestContext, TestResult, TestStatistics,
};
use crate::{Error, PreparedDataset, Result, Warning};

/// The options of [`varpart`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct VarpartOptions {
    /// Two to four sets of terms, each as the right-hand side of an R formula, optionally after
    /// `name=`.
    pub sets: Vec<String>,
    /// The ordination whose variation is partitioned.
    pub method: ConstrainedMethod,
    /// For RDA, whether to give every column unit variance.
    pub standardise: bool,
    /// Numeric variables whose values are codes of groups.
    pub factors: Vec<String>,
    /// The design.
    pub permutations: PermutationOptions,
}

/// The statistics of [`varpart`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VarpartStatistics {
    /// The ordination whose variation is partitioned.
    pub method: ConstrainedMethod,
    /// The measure of variation.
    pub inertia_kind: InertiaKind,
    /// The total inertia.
    pub total_inertia: f64,
    /// The sets.
    pub sets: Vec<VariableSet>,
    /// The regions of the Venn diagram, the residual, the totals and the conditional fractions.
    pub fractions: Vec<FractionRow>,
}

/// One set of terms.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct VariableSet {
    /// Its name: `X1`, `X2`, … by default.
    pub name: String,
    /// Its terms.
    pub terms: Vec<String>,
}

/// A part of the variation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FractionRow {
    /// The regions of the Venn diagram that it covers, with vegan's letters, as `[a+c]`.
    pub fraction: String,
    /// Its sets, as `X1 | X2` for one given another, or `X1 & X2` for what they share.
    pub description: String,
    /// Its kind.
    pub kind: FractionKind,
    /// The indices of the sets that explain it.
    pub set_indices: Vec<usize>,
    /// Its degrees of freedom, if it is the fit of a model.
    pub df: Option<usize>,
    /// Its fraction of the total inertia.
    pub r2: f64,
    /// The same from adjusted R²; it may be negative.
    pub adjusted_r2: f64,
    /// Whether it is the fit of a model, and so can be tested.
    #[serde(rename = "testable")]
    pub is_testable: bool,
    /// The pseudo-F ratio.
    #[serde(with = "unbounded")]
    pub f: Option<f64>,
    /// Its p value.
    #[serde(flatten)]
    pub outcome: TestOutcome,
    /// The variation that is the denominator of `f`.
    pub denominator: Option<String>,
    /// See [`AnovaRow::is_combined`](super::AnovaRow::is_combined).
    pub is_combined: bool,
}

impl TestStatistics for VarpartStatistics {
    const NAME: &'static str = "varpart";
    #[rustfmt::skip]
    const TABLES: &'static [TableSchema] = &[TableSchema::new("fractions", &[
        "fraction", "description", "kind", "df", "r2", "adjusted_r2", "testable", "f", "p",
        "denominator", "untestable",
    ])];
}

/// Partitions the variation among two to four sets of terms by adjusted R², and tests each fraction
/// that is the fit of a model.
pub fn varpart<'a>(
    data: &PreparedDataset<'a>,
    options: &VarpartOptions,
    context: &ExecutionContext,
) -> Result<TestResult<'a, VarpartStatistics>> {
    let VarpartOptions { method, standardise, .. } = *options;
    if !(MIN_SET_COUNT..=MAX_SET_COUNT).contains(&options.sets.len()) {
        let expected = format!("from {MIN_SET_COUNT} to {MAX_SET_COUNT} sets");
        return Err(Error::invalid_parameter("set", options.sets.len(), expected));
    } else if standardise && method != ConstrainedMethod::Rda {
        return Err(Error::invalid_parameter("scale", method.command_name(), "rda as the method"));
    }
    let (mut sets, mut formulas) = (Vec::<VariableSet>::new(), Vec::new());
    for (text, number) in options.sets.iter().zip(1..) {
        let named = text
            .split_once('=')
            .filter(|(name, _)| !name.contains('`') && data.metadata().find(text).is_none());
        let (name, text) = named
            .map_or((format!("X{number}"), &**text), |(name, text)| (name.trim().into(), text));
        if name.is_empty() || sets.iter().any(|set| set.name == name) {
            return Err(Error::invalid_parameter(
                "set",
                format!("the name '{name}'"),
                "a distinct name for each set",
            ));
        }
        let formula = parse_formula(data, "set", text)?;
        sets.push(VariableSet { name, terms: formula.format_labels() });
        formulas.push(formula);
    }
    let (factors, permutations) = (&options.factors, &options.permutations);
    let request = ModelRequest {
        method,
        standardise,
        formulas: &formulas,
        axis_count: 0,
        is_sequential: false,
        factors,
        permutations,
    };
    run_with_linalg(context, || {
        let (data, warnings) = request.select_samples(data, context)?;
        let mut test = TestContext::new(&data, permutations, context)?;
        if !warnings.is_empty() {
            test.warnings = warnings;
        }
        let (fractions, aliased, inertia_kind, total_inertia) =
            request.fit(&mut test, |model, response, term_sets| {
                let aliased = model.find_aliased_columns(&TermSelection {
                    conditions: Vec::new(),
                    constraints: term_sets.concat(),
                });
                Ok((
                    model.partition_variation(term_sets)?,
                    aliased,
                    response.kind(),
                    response.total_inertia(),
                ))
            })?;
        let is_empty = |f: &&Fraction| {
            f.kind == FractionKind::Total && f.test.as_ref().is_some_and(|test| test.df == 0)
        };
        if let Some(fraction) = fractions.iter().find(is_empty) {
            return Err(Error::NoEstimableConstraint {
                terms: sets[fraction.sets[0]].terms.clone(),
            });
        }
        let is_varying = |name: &String| {
            !test.variables.iter().any(|v| v.name == *name && super::is_constant(v))
        };
        let columns = Vec::from_iter(aliased.into_iter().filter(is_varying));
        test.warnings.extend((!columns.is_empty()).then_some(Warning::AliasedColumns { columns }));
        let rows = RowBuilder { total_inertia, plot_name: test.plot_name() };
        let fractions =
            Vec::from_iter(fractions.into_iter().map(|fraction| build_row(fraction, &sets, rows)));
        fractions.iter().for_each(|row| test.check_outcome(&row.description, &row.outcome));
        Ok(test.finish(VarpartStatistics { method, inertia_kind, total_inertia, sets, fractions }))
    })
}

fn build_row(fraction: Fraction, sets: &[VariableSet], rows: RowBuilder) -> FractionRow {
    let join = |indices: &[usize], separator| {
        Vec::from_iter(indices.iter().map(|&index| &*sets[index].name)).join(separator)
    };
    let mut description = match fraction.kind {
        FractionKind::Residual => "Residual".into(),
        FractionKind::Shared => join(&fraction.sets, " & "),
        _ => join(&fraction.sets, " + "),
    };
    if fraction.kind != FractionKind::Residual && !fraction.conditioning_sets.is_empty() {
        description += &format!(" | {}", join(&fraction.conditioning_sets, " + "));
    }
    let df = fraction.test.as_ref().map(|test| test.df);
    let row = fraction.test.map(|test| rows.build_row("", test)).unwrap_or_default();
    FractionRow {
        fraction: format!(
            "[{}]",
            Vec::from_iter(fraction.regions.iter().map(char::to_string)).join("+")
        ),
        description,
        kind: fraction.kind,
        set_indices: fraction.sets,
        df,
        r2: fraction.r_squared,
        adjusted_r2: fraction.adjusted_r_squared,
        is_testable: df.is_some(),
        f: row.f,
        outcome: row.outcome,
        denominator: row.denominator,
        is_combined: row.is_combined,
    }
}
