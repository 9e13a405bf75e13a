//! RDA, CCA and dbRDA.

use ndarray::Array2;
use ordinate_constrained::{FittedModel, ForwardSelection, Response, TermSelection};
use ordinate_core::{ExecutionContext, Table};

use super::model::{ModelRequest, RowBuilder, parse_formula};
use super::statistics::*;
use super::{ConstrainedMethod, ScoreScaling};
use crate::resources::run_with_linalg;
use crate::significance::{PermutationOptions, TestContext, TestResult};
use crate::{Eigenvalues, Error, Ordination, PreparedDataset, Result, SpeciesScores, Warning};

/// The conventional limit of the variance inflation factor.
const MAX_VARIANCE_INFLATION: f64 = 10.0;

/// The maximum number of axes that are tested.
const MAX_TESTED_AXES: usize = 20;

/// The options of [`rda`], [`cca`] and [`dbrda`].
#[derive(Clone, Debug, PartialEq)]
pub struct ConstrainedOptions {
    /// The constraints, as the right-hand side of an R formula. Without any, the ordination is
    /// unconstrained.
    pub terms: Option<String>,
    /// The terms whose effects are removed first.
    pub condition: Option<String>,
    /// Numeric variables whose values are codes of groups.
    pub factors: Vec<String>,
    /// The number of axes: the constrained ones, and then unconstrained ones.
    pub k: usize,
    /// Which scores carry the eigenvalues.
    pub scaling: ScoreScaling,
    /// For RDA, whether to give every column unit variance.
    pub standardise: bool,
    /// The tests of the main table. [`AnovaBy::Axis`] tests up to 20 axes, rather than `k`.
    pub by: AnovaBy,
    /// The largest p value with which forward selection admits a term; `None` keeps every term.
    pub forward: Option<f64>,
    /// The variable by which figures group the samples.
    pub group: Option<String>,
    /// The design.
    pub permutations: PermutationOptions,
}

impl Default for ConstrainedOptions {
    fn default() -> Self {
        let (terms, condition, factors, scaling, by, forward, group, permutations) =
            Default::default();
        Self {
            terms,
            condition,
            factors,
            k: 2,
            scaling,
            standardise: false,
            by,
            forward,
            group,
            permutations,
        }
    }
}

/// The result of [`rda`], [`cca`] or [`dbrda`].
#[derive(Clone, Debug)]
pub struct ConstrainedOrdination<'a> {
    /// The data, the design and the statistics.
    pub test: TestResult<'a, ConstrainedStatistics>,
    /// The site scores that derive from the data (vegan's `wa`), and the species scores.
    pub map: Ordination,
    /// The site scores that are linear combinations of the constraints (vegan's `lc`).
    pub constraint_scores: Array2<f64>,
}

/// Computes the redundancy analysis of the transformed table.
pub fn rda<'a>(
    data: &PreparedDataset<'a>,
    options: &ConstrainedOptions,
    context: &ExecutionContext,
) -> Result<ConstrainedOrdination<'a>> {
    run_with_linalg(context, || compute_ordination(data, ConstrainedMethod::Rda, options, context))
}

/// Computes the canonical correspondence analysis of the transformed table, without its empty
/// samples. Without terms, this is correspondence analysis.
pub fn cca<'a>(
    data: &PreparedDataset<'a>,
    options: &ConstrainedOptions,
    context: &ExecutionContext,
) -> Result<ConstrainedOrdination<'a>> {
    run_with_linalg(context, || compute_ordination(data, ConstrainedMethod::Cca, options, context))
}

/// Computes the distance-based redundancy analysis of the dissimilarities, whose negative
/// eigenvalues are kept.
pub fn dbrda<'a>(
    data: &PreparedDataset<'a>,
    options: &ConstrainedOptions,
    context: &ExecutionContext,
) -> Result<ConstrainedOrdination<'a>> {
    run_with_linalg(context, || {
        compute_ordination(data, ConstrainedMethod::Dbrda, options, context)
    })
}

impl ConstrainedOptions {
    fn validate(&self, method: ConstrainedMethod) -> Result<()> {
        match self.forward {
            _ if self.k == 0 => Err(Error::invalid_parameter("k", 0, "at least 1")),
            _ if self.standardise && method != ConstrainedMethod::Rda => {
                Err(Error::invalid_parameter("scale", method.command_name(), "rda as the method"))
            }
            Some(p_max) if !(p_max > 0.0 && p_max <= 1.0) => {
                Err(Error::invalid_parameter("forward", p_max, "a p value above 0 and at most 1"))
            }
            Some(_) if self.terms.is_none() => Err(Error::invalid_parameter(
                "terms",
                "none",
                "the candidates of forward selection",
            )),
            Some(_) if self.permutations.count == 0 => {
                Err(Error::invalid_parameter("permutations", 0, "at least 1 for forward selection"))
            }
            _ => Ok(()),
        }
    }
}

fn compute_ordination<'a>(
    data: &PreparedDataset<'a>,
    method: ConstrainedMethod,
    options: &ConstrainedOptions,
    context: &ExecutionContext,
) -> Result<ConstrainedOrdination<'a>> {
    options.validate(method)?;
    let group =
        options.group.as_ref().map(|name| data.variable(name)).transpose()?.map(|v| v.name.clone());
    let texts = [("condition", &options.condition), ("terms", &options.terms)];
    let formulas = texts
        .into_iter()
        .filter_map(|(parameter, text)| Some(parse_formula(data, parameter, text.as_ref()?)));
    let request = ModelRequest {
        method,
        standardise: options.standardise,
        formulas: &formulas.collect::<Result<Vec<_>>>()?,
        axis_count: options.k,
        is_sequential: true,
        factors: &options.factors,
        permutations: &options.permutations,
    };
    let (data, warnings) = request.select_samples(data, context)?;
    let mut test = TestContext::new(&data, &options.permutations, context)?;
    if !warnings.is_empty() {
        test.warnings = warnings;
    }
    let (table, plot_name) = (data.table(), test.plot_name().map(String::from));
    let taxa = table.filter(|table| !table.values().iter().any(|value| value.is_nan()));
    let output = request.fit(&mut test, |model, response, term_sets| {
        let mut term_sets = term_sets.iter().cloned();
        let [conditions, constraints] =
            texts.map(|(_, text)| text.as_ref().and_then(|_| term_sets.next()).unwrap_or_default());
        let rows =
            RowBuilder { total_inertia: response.total_inertia(), plot_name: plot_name.as_deref() };
        OutputBuilder { method, options, model, response, rows }
            .build_output(TermSelection { conditions, constraints }, taxa)
    });
    let Output { statistics, mut map, constraint_scores, warnings } =
        output.map_err(|error| match error {
            Error::Stats(ordinate_stats::Error::NoEstimableTerm) => Error::NoEstimableConstraint {
                terms: request
                    .formulas
                    .last()
                    .map(|formula| formula.format_labels())
                    .unwrap_or_default(),
            },
            error => error,
        })?;
    let rows = statistics
        .selection
        .iter()
        .map(|step| &step.row)
        .chain(statistics.tests.iter().map(|test| &test.row));
    let mut checked = std::collections::HashSet::new();
    for row in rows.filter(|row| checked.insert((&row.term, row.outcome.p.is_some()))) {
        test.check_outcome(&row.term, &row.outcome);
    }
    // The terms of a constant variable have a warning of their own.
    let constant_names = Vec::from_iter(
        test.variables.iter().filter(|v| super::is_constant(v)).map(|v| v.name.clone()),
    );
    for mut warning in warnings {
        if let Warning::AliasedTerms { terms: names } | Warning::AliasedColumns { columns: names } =
            &mut warning
        {
            names.retain(|name| !constant_names.contains(name));
            if names.is_empty() {
                continue;
            }
        }
        test.warnings.push(warning);
    }
    map.group = group;
    Ok(ConstrainedOrdination { test: test.finish(statistics), map, constraint_scores })
}

struct Output {
    statistics: ConstrainedStatistics,
    map: Ordination,
    constraint_scores: Array2<f64>,
    warnings: Vec<Warning>,
}

/// Labels the numbers of a fitted model.
struct OutputBuilder<'b, 'm> {
    method: ConstrainedMethod,
    options: &'b ConstrainedOptions,
    model: &'b FittedModel<'m>,
    response: &'b Response<'b>,
    rows: RowBuilder<'b>,
}

type Fit = ordinate_constrained::ConstrainedOrdination;

impl OutputBuilder<'_, '_> {
    fn format_labels(&self, terms: &[usize]) -> Vec<String> {
        terms.iter().map(|&term| self.model.matrix().label(term).into()).collect()
    }

    fn build_output(
        &self,
        mut selection: TermSelection,
        taxa: Option<&Table>,
    ) -> Result<Output, ordinate_stats::Error> {
        let Self { method, options, model, response, rows } = *self;
        let (mut warnings, mut forward, mut steps) = (Vec::new(), None, Vec::new());
        if !selection.constraints.is_empty() && model.count_constraints(&selection)? == 0 {
            return Err(ordinate_stats::Error::NoEstimableTerm);
        }
        if let Some(p_max) = options.forward {
            let result = model.select_forward(&selection, p_max)?;
            let (candidates, stop_reason) =
                (self.format_labels(&selection.constraints), result.stop_reason);
            forward = Some(SelectionSummary { candidates, p_max, stop_reason });
            (steps, selection) = (self.build_selection_rows(&result), result.selection);
            warnings.extend((!selection.constraints.is_empty()).then_some(Warning::SelectedTerms));
        }
        let fit = model.compute_ordination(&selection, options.k, options.scaling, taxa)?;
        if fit.sites.ncols() == 0 {
            return Err(ordinate_stats::Error::NoVariation(ordinate_stats::ConstantInput::Samples));
        }
        let eigenvalues = self.build_eigenvalue_rows(&fit);
        let (mut tests, mut anova, mut r_squared) = (Vec::new(), Vec::new(), None);
        let total = (response.sample_count() - 1, rows.total_inertia);
        if !selection.constraints.is_empty() {
            r_squared = Some(model.compute_r_squared(&selection)?);
            tests = self.build_tests(&selection, &mut warnings)?;
            anova.extend(
                tests.iter().filter(|test| test.by == options.by).map(|test| test.row.clone()),
            );
            anova.extend(
                (fit.conditional.0 > 0)
                    .then(|| rows.build_untested_row("Conditions", fit.conditional)),
            );
            anova.extend([
                rows.build_untested_row("Residual", fit.unconstrained),
                rows.build_untested_row("Total", total),
            ]);
        }
        let parts = [
            (InertiaPart::Conditional, fit.conditional),
            (InertiaPart::Constrained, fit.constrained),
            (InertiaPart::Unconstrained, fit.unconstrained),
            (InertiaPart::Total, total),
        ];
        let inertia = parts.into_iter().filter(|(_, (df, _))| *df > 0);
        let inertia = inertia.map(|(part, (df, inertia))| InertiaRow {
            part,
            df,
            inertia,
            proportion: inertia / total.1,
        });
        warnings.extend(self.check_collinearity(&fit, &selection));
        let map = build_map(&fit, &eigenvalues, taxa);
        if map.axes.len() < options.k {
            warnings.push(Warning::FewerAxes {
                requested_count: options.k,
                axis_count: map.axes.len(),
            });
        }
        let Fit { columns, centroids, .. } = fit;
        let biplot = columns.iter().filter_map(|column| {
            Some(BiplotScores {
                variable: column.name.clone(),
                is_level: column.is_level,
                scores: column.scores.clone()?,
            })
        });
        let statistics = ConstrainedStatistics {
            method,
            terms: self.format_labels(&selection.constraints),
            conditions: self.format_labels(&selection.conditions),
            inertia_kind: response.kind(),
            total_inertia: total.1,
            r2: r_squared.map(|pair| pair.0),
            adjusted_r2: r_squared.map(|pair| pair.1),
            scaling: options.scaling,
            constant: fit.constant,
            constrained_axis_count: fit.constrained_axis_count,
            has_all_eigenvalues: fit.has_all_eigenvalues,
            aliased: columns
                .iter()
                .filter(|c| c.variance_inflation.is_none())
                .map(|c| c.name.clone())
                .collect(),
            by: options.by,
            inertia: inertia.collect(),
            eigenvalues,
            anova,
            tests,
            vif: columns
                .iter()
                .map(|c| VifRow { variable: c.name.clone(), vif: c.variance_inflation })
                .collect(),
            biplot: biplot.collect(),
            centroids: centroids
                .into_iter()
                .map(|c| CentroidScores { variable: c.variable, level: c.level, scores: c.scores })
                .collect(),
            forward,
            selection: steps,
        };
        Ok(Output { statistics, map, constraint_scores: fit.constraints, warnings })
    }

    fn build_selection_rows(&self, result: &ForwardSelection) -> Vec<SelectionRow> {
        let global = SelectionRow {
            row: self.rows.build_row("All candidates", result.global_test.clone()),
            adjusted_r2: result.global_adjusted_r_squared,
            is_selected: None,
        };
        let steps = result.steps.iter().map(|step| SelectionRow {
            row: self.rows.build_row(self.model.matrix().label(step.term), step.test.clone()),
            adjusted_r2: step.adjusted_r_squared,
            is_selected: Some(result.selection.constraints.contains(&step.term)),
        });
        [global].into_iter().chain(steps).collect()
    }

    fn build_eigenvalue_rows(&self, fit: &Fit) -> Vec<EigenvalueRow> {
        let parts = [
            (InertiaPart::Constrained, &fit.constrained_eigenvalues),
            (InertiaPart::Unconstrained, &fit.unconstrained_eigenvalues),
        ];
        let (mut rows, mut cumulative) = (Vec::new(), 0.0);
        for ((part, values), prefix) in parts.into_iter().zip(self.method.axis_prefixes()) {
            let positive_count = values.partition_point(|&value| value > 0.0);
            for (index, &eigenvalue) in values.iter().enumerate() {
                let axis = match index.checked_sub(positive_count) {
                    Some(offset) => format!("i{prefix}{}", offset + 1),
                    None => format!("{prefix}{}", index + 1),
                };
                let proportion = eigenvalue / self.rows.total_inertia;
                cumulative += proportion;
                rows.push(EigenvalueRow { axis, eigenvalue, proportion, cumulative, part });
            }
        }
        rows
    }

    fn build_tests(
        &self,
        selection: &TermSelection,
        warnings: &mut Vec<Warning>,
    ) -> Result<Vec<LabelledTest>, ordinate_stats::Error> {
        let is_by_axis = self.options.by == AnovaBy::Axis;
        let axis_count =
            if is_by_axis { MAX_TESTED_AXES } else { self.options.k.min(MAX_TESTED_AXES) };
        let anova = self.model.compute_anova(selection, axis_count)?;
        let is_aliased = |term: &usize| anova.terms.iter().all(|row| row.0 != *term);
        let aliased = Vec::from_iter(selection.constraints.iter().copied().filter(is_aliased));
        warnings.push(Warning::AliasedTerms { terms: self.format_labels(&aliased) });
        warnings.extend(anova.axes.is_none().then_some(Warning::UntestedAxes));
        let label =
            |by, term: &str, test| LabelledTest { by, row: self.rows.build_row(term, test) };
        let mut tests = vec![label(AnovaBy::Model, "Model", anova.model)];
        for (by, rows) in [(AnovaBy::Terms, anova.terms), (AnovaBy::Margin, anova.margins)] {
            tests.extend(
                rows.into_iter()
                    .map(|(term, test)| label(by, self.model.matrix().label(term), test)),
            );
        }
        let prefix = self.method.axis_prefixes()[0];
        let axes = anova.axes.into_iter().flatten().zip(1..);
        tests.extend(
            axes.map(|(test, number)| label(AnovaBy::Axis, &format!("{prefix}{number}"), test)),
        );
        Ok(tests)
    }

    /// Names the aliased columns, apart from those of wholly aliased constraints, and the collinear
    /// quantities.
    fn check_collinearity(&self, fit: &Fit, selection: &TermSelection) -> Vec<Warning> {
        let is_named = |term: usize| {
            selection.conditions.contains(&term)
                || fit.columns.iter().any(|c| c.term == term && c.variance_inflation.is_some())
        };
        let aliased = fit
            .columns
            .iter()
            .filter(|column| column.variance_inflation.is_none() && is_named(column.term));
        let mut warnings = vec![Warning::AliasedColumns {
            columns: aliased.map(|column| column.name.clone()).collect(),
        }];
        // Indicators and products have large factors whatever the data.
        let inflated = fit.columns.iter().filter(|column| {
            column.is_quantity
                && column.scores.is_some()
                && column.variance_inflation > Some(MAX_VARIANCE_INFLATION)
        });
        if let Some(max_vif) =
            inflated.clone().filter_map(|column| column.variance_inflation).reduce(f64::max)
        {
            warnings.push(Warning::CollinearTerms {
                terms: inflated.map(|column| column.name.clone()).collect(),
                max_vif,
            });
        }
        warnings
    }
}

fn build_map(fit: &Fit, eigenvalues: &[EigenvalueRow], taxa: Option<&Table>) -> Ordination {
    let real_axes = || eigenvalues.iter().filter(|row| row.eigenvalue > 0.0);
    let species = taxa
        .zip(fit.species.clone())
        .map(|(table, points)| SpeciesScores { names: table.taxa().to_vec(), points });
    Ordination {
        axes: real_axes().take(fit.sites.ncols()).map(|row| row.axis.clone()).collect(),
        species,
        eigenvalues: Some(Eigenvalues {
            values: real_axes().map(|row| row.eigenvalue).collect(),
            proportions: real_axes().map(|row| row.proportion).collect(),
        }),
        ..Ordination::new("", fit.sites.clone())
    }
}
