//! Permutational multivariate analysis of variance: vegan's `adonis2`, with random factors.

use ordinate_core::{ExecutionContext, TiledDissimilarities, Variable, find_name};
use ordinate_stats::{
    Adjustment, By, Formula, NamedFactor, PermanovaModel, TestOutcome, Variation,
};
use serde::{Deserialize, Serialize};

use super::result::unbounded;
use super::variables::{
    convert_to_factor, count_repeated_integers, get_levels, resolve_type, to_groups, to_predictor,
};
use super::{PairLabel, PermutationOptions, TableSchema, TestContext, TestResult, TestStatistics};
use crate::resources::run_with_linalg;
use crate::{PreparedDataset, Result, Warning};

/// The options of [`permanova`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PermanovaOptions {
    /// The right-hand side of an R formula, such as `habitat * season + depth`. In `a/b`, the
    /// factor `b` is random.
    pub terms: String,
    /// Numeric variables whose values are codes of groups.
    pub factors: Vec<String>,
    /// Further random factors, which need not be in `terms`.
    pub random: Vec<String>,
    /// Sequential, marginal or overall tests.
    pub by: By,
    /// Pairwise comparisons.
    pub pairwise: Option<PairwiseOptions>,
    /// The design.
    pub permutations: PermutationOptions,
}

/// Which groups to compare two at a time.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PairwiseOptions {
    /// A factor, or `a:b` for the cells of an interaction. The default is the only fixed factor.
    pub term: Option<String>,
    /// A factor inside each of whose levels the comparisons are made.
    pub within: Option<String>,
    /// The adjustment for the number of comparisons.
    pub adjustment: Adjustment,
}

/// The statistics of [`permanova`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PermanovaStatistics {
    /// The terms of the formula.
    pub terms: Vec<String>,
    /// Sequential, marginal or overall tests.
    pub by: By,
    /// The terms that are constant or determined by the others.
    pub aliased: Vec<String>,
    /// The terms and random strata in the order of fitting, then `Residual` and `Total`.
    #[serde(rename = "permanova")]
    pub rows: Vec<PermanovaRow>,
    /// The pairwise comparisons.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pairwise: Vec<PermanovaPair>,
    /// The term whose levels they compare.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pairwise_term: Option<String>,
    /// The factor within whose levels they are made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pairwise_within: Option<String>,
    /// The adjustment of their p values.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adjustment: Option<Adjustment>,
}

/// A row of the PERMANOVA table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PermanovaRow {
    /// The source of variation.
    pub term: String,
    /// Its degrees of freedom.
    pub df: usize,
    /// Its sum of squares.
    pub sum_of_squares: f64,
    /// Its share of the total sum of squares.
    pub r2: f64,
    /// The pseudo-F ratio.
    #[serde(with = "unbounded")]
    pub f: Option<f64>,
    /// Its p value.
    #[serde(flatten)]
    pub outcome: TestOutcome,
    /// The term, or combination of terms, whose mean square is the denominator of `f`.
    pub denominator: Option<String>,
    /// The degrees of freedom of the denominator.
    pub denominator_df: Option<f64>,
    /// The estimated component of variation.
    pub component: Option<f64>,
    /// Whether the term is random.
    #[serde(default)]
    pub is_random: bool,
}

/// The comparison of two levels or cells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PermanovaPair {
    /// The groups.
    #[serde(flatten)]
    pub label: PairLabel,
    /// Their number of samples.
    #[serde(rename = "samples")]
    pub sample_count: usize,
    /// The sum of squares between them.
    pub sum_of_squares: Option<f64>,
    /// Its share of the total of these samples.
    pub r2: Option<f64>,
    /// The pseudo-F ratio.
    #[serde(with = "unbounded")]
    pub f: Option<f64>,
    /// Its p value.
    #[serde(flatten)]
    pub outcome: TestOutcome,
    /// The adjusted p value.
    pub p_adjusted: Option<f64>,
    /// The denominator of `f`.
    pub denominator: Option<String>,
}

impl TestStatistics for PermanovaStatistics {
    const NAME: &'static str = "permanova";
    #[rustfmt::skip]
    const TABLES: &'static [TableSchema] = &[
        TableSchema::new("permanova", &[
            "term", "df", "sum_of_squares", "r2", "f", "p", "denominator", "denominator_df",
            "component", "arrangement_count", "untestable",
        ]),
        TableSchema::new("pairwise", &[
            "group1", "group2", "samples", "sum_of_squares", "r2", "f", "p", "p_adjusted", "within",
            "denominator", "untestable",
        ]),
    ];
}

/// Partitions the dissimilarities among the terms of a model, and tests each over the denominator
/// that its expected mean square calls for.
pub fn permanova<'a>(
    data: &PreparedDataset<'a>,
    options: &PermanovaOptions,
    context: &ExecutionContext,
) -> Result<TestResult<'a, PermanovaStatistics>> {
    run_with_linalg(context, || {
        let mut test = TestContext::new(data, &options.permutations, context)?;
        let within = options.pairwise.as_ref().and_then(|pairwise| pairwise.within.as_ref());
        let within = within.map(|name| data.variable(name)).transpose()?;
        within.into_iter().try_for_each(|variable| test.require_values(variable))?;
        let model = build_model(&mut test, options)?;
        let within = within.map(|v| convert_to_factor(&v.select_samples(&test.sample_indices)));
        let pairwise = options.pairwise.as_ref().map(|pairwise| ordinate_stats::PairwiseOptions {
            factors: split_term(pairwise.term.as_deref(), &test.variables),
            within: within.as_ref().map(to_named_factor),
            adjustment: pairwise.adjustment,
        });
        let compared = pairwise.as_ref().map(|p| model.resolve_compared_factors(p)).transpose()?;
        let tiles = test.create_tiles("PERMANOVA")?;
        let mut statistics = compute_table(&mut test, &tiles, &model)?;
        if let Some((pairwise, compared)) = pairwise.zip(compared) {
            let comparisons = test.run(|design| {
                let observer = context.observer();
                ordinate_stats::compute_pairwise_permanova(
                    &tiles, &model, &pairwise, design, observer,
                )
            })?;
            let factors = || compared.iter().map(|&index| &test.variables[index]);
            let levels: Vec<&[String]> = factors().map(get_levels).collect();
            let labels = Vec::from_iter(comparisons.iter().map(|comparison| {
                let level = within.as_ref().zip(comparison.within_level);
                let within = level.map(|(variable, level)| get_levels(variable)[level].clone());
                PairLabel { within, ..PairLabel::new(&comparison.levels, &levels) }
            }));
            statistics.pairwise_term = Some(Vec::from_iter(factors().map(|v| &*v.name)).join(":"));
            statistics.pairwise_within = within.map(|variable| variable.name);
            statistics.adjustment = Some(pairwise.adjustment);
            test.check_comparisons(&comparisons, &labels);
            statistics.pairwise = comparisons.into_iter().zip(labels).map(to_pair).collect();
        }
        Ok(test.finish(statistics))
    })
}

/// Parses the formula, sets the variables of `test`, and excludes the samples that lack any.
fn build_model(test: &mut TestContext, options: &PermanovaOptions) -> Result<PermanovaModel> {
    let data = test.data;
    // A name such as `depth (m)` needs no backticks when it is the whole formula.
    let formula = match data.metadata().find(&options.terms) {
        Some(variable) => Formula::from_variable(&variable.name),
        None => Formula::parse(&options.terms)?,
    };
    let random =
        options.random.iter().map(|name| data.variable(name)).collect::<Result<Vec<_>>>()?;
    random.iter().try_for_each(|variable| test.require_values(variable))?;
    let blocks = options.permutations.plots.iter().chain(&options.permutations.strata);
    let factors =
        Vec::from_iter(options.factors.iter().chain(&options.random).chain(blocks).cloned());
    let nested = formula.nested_variables();
    let resolve = |(index, name): (usize, &String)| match data.variable(name)? {
        // Nested units, such as sites, are often numbered.
        variable if nested.contains(&index) && count_repeated_integers(variable).is_some() => {
            Ok(convert_to_factor(variable))
        }
        variable => resolve_type(data, variable, &factors),
    };
    let variables =
        formula.variables().iter().enumerate().map(resolve).collect::<Result<Vec<_>>>()?;
    test.set_variables(&variables)?;
    let formula = formula.rename_variables(variables.into_iter().map(|variable| variable.name));
    let select =
        |variable: &Variable| to_named_factor(&variable.select_samples(&test.sample_indices));
    let random_factors = random.into_iter().map(select).collect();
    Ok(PermanovaModel { random_factors, by: options.by, ..create_model(test, formula) })
}

fn create_model(test: &TestContext, formula: Formula) -> PermanovaModel {
    let mut model = PermanovaModel::new(formula, test.variables.iter().map(to_predictor).collect());
    if let Some(name) = test.plot_name() {
        model.plot_label = name.into();
    }
    model
}

/// Splits `a:b` into the names of `variables` that it stands for.
fn split_term(term: Option<&str>, variables: &[Variable]) -> Vec<String> {
    let find = |name: &str| {
        let names = variables.iter().map(|variable| &variable.name);
        find_name(names, name.trim().trim_matches('`')).map(|index| variables[index].name.clone())
    };
    let split = |term: &str| match find(term) {
        Some(name) => vec![name],
        None => term.split([':', '*']).map(|name| find(name).unwrap_or(name.into())).collect(),
    };
    term.map(split).unwrap_or_default()
}

fn to_named_factor(variable: &Variable) -> NamedFactor {
    NamedFactor { name: variable.name.clone(), groups: to_groups(variable) }
}

fn to_pair(
    (comparison, label): (ordinate_stats::Comparison<ordinate_stats::PermanovaRow>, PairLabel),
) -> PermanovaPair {
    let row = comparison.result.as_ref();
    PermanovaPair {
        label,
        sample_count: comparison.sample_count,
        sum_of_squares: row.map(|row| row.variation.sum_of_squares),
        r2: row.map(|row| row.r_squared),
        f: row.and_then(|row| row.f),
        denominator: row.and_then(|row| Some(row.denominator.as_ref()?.format_label())),
        outcome: comparison.outcome,
        p_adjusted: comparison.p_adjusted,
    }
}

/// Tests the groups of a test created by [`TestContext::with_groups`].
pub(crate) fn compute_one_way_permanova(
    test: &mut TestContext,
    tiles: &TiledDissimilarities,
) -> Result<PermanovaStatistics> {
    let model = create_model(test, Formula::from_variable(test.group_name()));
    compute_table(test, tiles, &model)
}

fn compute_table(
    test: &mut TestContext,
    tiles: &TiledDissimilarities,
    model: &PermanovaModel,
) -> Result<PermanovaStatistics> {
    let observer = test.execution.observer();
    let table =
        test.run(|design| ordinate_stats::compute_permanova(tiles, model, design, observer))?;
    table.rows.iter().for_each(|row| test.check_outcome(&row.label, &row.outcome));
    if !table.aliased_terms.is_empty() {
        test.warnings.push(Warning::AliasedTerms { terms: table.aliased_terms.clone() });
    }
    let to_row = |term: &str, Variation { df, sum_of_squares }| {
        let r2 = sum_of_squares / table.total.sum_of_squares;
        PermanovaRow { term: term.into(), df, sum_of_squares, r2, ..PermanovaRow::default() }
    };
    let terms = table.rows.iter().map(|row| PermanovaRow {
        f: row.f,
        outcome: row.outcome.clone(),
        denominator: row.denominator.as_ref().map(|denominator| denominator.format_label()),
        denominator_df: row.denominator.as_ref().map(|denominator| denominator.df),
        component: row.component,
        is_random: row.is_random,
        ..to_row(&row.label, row.variation)
    });
    let component = (table.residual.df > 0).then(|| table.residual.mean_square());
    let residual = PermanovaRow { component, ..to_row("Residual", table.residual) };
    let rows = terms.chain([residual, to_row("Total", table.total)]).collect();
    Ok(PermanovaStatistics {
        terms: model.formula.format_labels(),
        by: model.by,
        aliased: table.aliased_terms,
        rows,
        pairwise: Vec::new(),
        pairwise_term: None,
        pairwise_within: None,
        adjustment: None,
    })
}
