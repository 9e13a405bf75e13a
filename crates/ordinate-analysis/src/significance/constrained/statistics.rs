//! The numbers and tables of a constrained ordination.

use ordinate_stats::TestOutcome;
use serde::{Deserialize, Serialize};

use super::{ConstrainedMethod, InertiaKind, ScoreScaling, StopReason};
use crate::significance::result::unbounded;
use crate::{TableSchema, TestStatistics};

/// What each row of a table of tests tests; vegan's `by`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AnovaBy {
    /// All constraints together.
    Model,
    /// Each term after those before it.
    #[default]
    Terms,
    /// Each term after all others, unless an interaction contains it.
    Margin,
    /// Each constrained axis after those before it.
    Axis,
}

/// The statistics of [`rda`](super::rda), [`cca`](super::cca) and [`dbrda`](super::dbrda).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConstrainedStatistics {
    /// The method.
    pub method: ConstrainedMethod,
    /// The terms that constrain the axes; after forward selection, the selected ones.
    pub terms: Vec<String>,
    /// The terms whose effects were removed first.
    pub conditions: Vec<String>,
    /// The measure of variation.
    pub inertia_kind: InertiaKind,
    /// The total inertia.
    pub total_inertia: f64,
    /// The constraints' fraction of the total inertia; `None` without constraints.
    pub r2: Option<f64>,
    /// The same, adjusted for the number of constraints.
    pub adjusted_r2: Option<f64>,
    /// Which scores carry the eigenvalues.
    pub scaling: ScoreScaling,
    /// The factor by which unit eigenvectors are multiplied.
    pub constant: f64,
    /// The number of the ordination's axes that are constrained.
    #[serde(rename = "constrained_axes")]
    pub constrained_axis_count: usize,
    /// Whether `eigenvalues` has every unconstrained one, rather than only those of the axes.
    #[serde(rename = "all_eigenvalues")]
    pub has_all_eigenvalues: bool,
    /// The columns of the model matrix that are constant or determined by those before them.
    pub aliased: Vec<String>,
    /// The tests in `anova`.
    pub by: AnovaBy,
    /// The parts of the inertia.
    pub inertia: Vec<InertiaRow>,
    /// The constrained eigenvalues that are not zero, then the unconstrained.
    pub eigenvalues: Vec<EigenvalueRow>,
    /// The tests that `by` selects, then `Conditions` if there are any, `Residual` and `Total`.
    pub anova: Vec<AnovaRow>,
    /// The tests of the model, the terms, the margins and the axes.
    pub tests: Vec<LabelledTest>,
    /// The variance inflation factors.
    pub vif: Vec<VifRow>,
    /// The arrows of the constraints.
    pub biplot: Vec<BiplotScores>,
    /// The levels of the factors among the constraints.
    pub centroids: Vec<CentroidScores>,
    /// The rule and outcome of forward selection.
    pub forward: Option<SelectionSummary>,
    /// The test of all candidates, then each step of forward selection.
    pub selection: Vec<SelectionRow>,
}

/// A part of the inertia.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InertiaPart {
    /// What the conditions explain.
    Conditional,
    /// What the constraints explain beyond them.
    Constrained,
    /// The residual.
    Unconstrained,
    /// The sum of the parts.
    Total,
}

/// The inertia of one part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InertiaRow {
    /// The part.
    pub part: InertiaPart,
    /// Its degrees of freedom.
    pub df: usize,
    /// Its inertia.
    pub inertia: f64,
    /// Its fraction of the total.
    pub proportion: f64,
}

/// The eigenvalue of one axis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EigenvalueRow {
    /// The axis. As in vegan, the name of one with a negative eigenvalue starts with `i`.
    pub axis: String,
    /// The eigenvalue.
    pub eigenvalue: f64,
    /// Its fraction of the total inertia.
    pub proportion: f64,
    /// The sum of the fractions up to this one.
    pub cumulative: f64,
    /// Whether the axis is constrained.
    pub part: InertiaPart,
}

/// A source of variation with its test.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AnovaRow {
    /// The source.
    pub term: String,
    /// Its degrees of freedom.
    pub df: usize,
    /// Its inertia.
    pub sum_of_squares: f64,
    /// Its fraction of the total inertia.
    pub r2: f64,
    /// The pseudo-F ratio.
    #[serde(with = "unbounded")]
    pub f: Option<f64>,
    /// Its p value.
    #[serde(flatten)]
    pub outcome: TestOutcome,
    /// The variation that is the denominator of `f`.
    pub denominator: Option<String>,
    /// The degrees of freedom of the denominator.
    pub denominator_df: Option<usize>,
    /// Whether some of its terms were tested between plots and others within them. p is then twice
    /// the smaller of the two, and `f` is that test's.
    pub is_combined: bool,
}

/// A test with its kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LabelledTest {
    /// The kind.
    pub by: AnovaBy,
    /// The test.
    #[serde(flatten)]
    pub row: AnovaRow,
}

/// The collinearity of one column of the model matrix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VifRow {
    /// The column, named as in R.
    pub variable: String,
    /// Its variance inflation factor; `None` if it is aliased.
    pub vif: Option<f64>,
}

/// The arrow of one column of the model matrix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BiplotScores {
    /// The column, named as in R.
    pub variable: String,
    /// Whether it is a level of a factor, which a figure shows by its centroid.
    pub is_level: bool,
    /// Its score on each axis.
    pub scores: Vec<f64>,
}

/// The centroid of one level of a factor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CentroidScores {
    /// The factor.
    pub variable: String,
    /// The level.
    pub level: String,
    /// Its score on each axis.
    pub scores: Vec<f64>,
}

/// The rule and outcome of forward selection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SelectionSummary {
    /// The candidate terms.
    pub candidates: Vec<String>,
    /// The largest p value of a selected term.
    pub p_max: f64,
    /// Why selection stopped.
    pub stop_reason: StopReason,
}

/// One step of forward selection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SelectionRow {
    /// The best candidate, tested after the terms selected before it.
    #[serde(flatten)]
    pub row: AnovaRow,
    /// The adjusted R² of the model with it.
    pub adjusted_r2: f64,
    /// Whether it was selected; `None` for the test of all candidates.
    #[serde(rename = "selected")]
    pub is_selected: Option<bool>,
}

impl ConstrainedStatistics {
    /// Iterates over the tests of one kind.
    pub fn iter_tests(&self, by: AnovaBy) -> impl Iterator<Item = &AnovaRow> + Clone {
        self.tests.iter().filter(move |test| test.by == by).map(|test| &test.row)
    }
}

impl TestStatistics for ConstrainedStatistics {
    const NAME: &'static str = "constrained";
    #[rustfmt::skip]
    const TABLES: &'static [TableSchema] = &[
        TableSchema::new("inertia", &["part", "df", "inertia", "proportion"]),
        TableSchema::large("eigenvalues", &["axis", "eigenvalue", "proportion", "cumulative", "part"]),
        TableSchema::new("anova", &[
            "term", "df", "sum_of_squares", "r2", "f", "p", "denominator", "denominator_df",
            "arrangement_count", "untestable",
        ]),
        TableSchema::new("tests", &[
            "by", "term", "df", "sum_of_squares", "r2", "f", "p", "denominator", "denominator_df",
            "arrangement_count", "untestable",
        ]),
        TableSchema::new("vif", &["variable", "vif"]),
        TableSchema::new("selection", &["term", "df", "adjusted_r2", "f", "p", "selected"]),
    ];
}
