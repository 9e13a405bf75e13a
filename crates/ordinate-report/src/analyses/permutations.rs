//! What the text of all permutation tests shares: verdicts, schemes and pairwise comparisons.

use ordinate_analysis::{DesignSummary, SIGNIFICANCE_LEVEL, VariableRole, VariableSummary};
use ordinate_plot::format_thousands;
use ordinate_stats::{
    Adjustment, Approximation, PermutedData, Scheme, TestOutcome, Unit, Untestable,
};

use crate::content::ReportContent;
use crate::phrasing::{format_count, format_p_value, format_series, format_statistic};
use crate::references::{
    BENJAMINI_HOCHBERG_1995, FREEDMAN_LANE_1983, HOLM_1979, TER_BRAAK_TE_BEEST_2022,
};
use crate::warning::describe_untestable;

/// Formats `subject: significant (F = 4.1, p = 0.002).`
pub fn format_verdict(
    subject: &str,
    statistics: &[(&str, Option<f64>)],
    outcome: &TestOutcome,
) -> String {
    let verdict = match outcome.p {
        None if outcome.untestable == Some(Untestable::NoPermutations) => "not tested",
        None => "not testable",
        Some(..=SIGNIFICANCE_LEVEL) => "significant",
        Some(_) if outcome.min_p > Some(SIGNIFICANCE_LEVEL) => {
            "inconclusive, significance is unreachable"
        }
        Some(_) => "not significant",
    };
    let values = statistics
        .iter()
        .filter_map(|(name, value)| Some(format!("{name} = {}, ", format_statistic((*value)?))));
    format!(
        "{subject}: {verdict} ({}p = {}).",
        String::from_iter(values),
        outcome.p.map_or("NA".into(), format_p_value)
    )
}

/// Formats the name of a variable with its role, as `habitat (5 levels)`.
pub fn format_variable(variable: &VariableSummary) -> String {
    match variable.role {
        VariableRole::Numeric => format!("{} (numeric)", variable.name),
        VariableRole::Factor => {
            format!("{} ({})", variable.name, format_count(variable.levels.len(), "level"))
        }
    }
}

/// Formats the groups of a one-way test, as `the 5 levels of habitat`.
pub fn format_groups(design: &DesignSummary) -> String {
    design.variables.first().map_or("the groups".into(), |variable| {
        format!("the {} of {}", format_count(variable.levels.len(), "level"), variable.name)
    })
}

/// Returns what was done to p values, and its citation in parentheses after a space.
pub fn format_adjustment(adjustment: Option<Adjustment>) -> (&'static str, String) {
    let (name, citation) = match adjustment {
        Some(Adjustment::Holm) => ("adjusted by Holm's method", Some(HOLM_1979)),
        Some(Adjustment::Bonferroni) => ("adjusted by Bonferroni's method", None),
        Some(Adjustment::FalseDiscovery) => {
            ("adjusted for the false discovery rate", Some(BENJAMINI_HOCHBERG_1995))
        }
        Some(Adjustment::None) => ("not adjusted for multiple testing", None),
        None => ("adjusted as recorded in the result", None),
    };
    let citation = citation.map(|citation| format!(" ({citation})")).unwrap_or_default();
    (name, citation)
}

/// Tests that share a permutation scheme.
struct SchemeGroup<'a> {
    scheme: &'a Scheme,
    labels: Vec<String>,
    outcomes: Vec<&'a TestOutcome>,
}

impl SchemeGroup<'_> {
    /// Formats the number of permutations and what they permute.
    fn format_permutations(&self, design: &DesignSummary) -> String {
        let counts = self.outcomes.iter().map(|outcome| outcome.permutation_count);
        let (min_count, max_count) = (counts.clone().min().unwrap_or(0), counts.max().unwrap_or(0));
        let mut text = format_count(max_count, "permutation");
        if min_count < max_count {
            text = format!("{} to {text}", format_thousands(min_count));
        }
        if self.outcomes.iter().all(|outcome| outcome.is_complete) {
            text += " (complete enumeration)";
        }
        let whole = if self.scheme.unit == Unit::Samples { "" } else { "whole " };
        text += &format!(" of {whole}{}", format_unit(&self.scheme.unit, design));
        if !self.scheme.blocks.is_empty() {
            text += &format!(
                " within {}",
                format_series(self.scheme.blocks.iter().map(|unit| format_unit(unit, design)))
            );
        }
        text + match self.scheme.data {
            PermutedData::Raw => "",
            PermutedData::ReducedModelResiduals => ", using reduced-model residuals",
            PermutedData::FullModelResiduals => ", using full-model residuals",
            PermutedData::PredictorResiduals => ", using residualised predictors",
        }
    }
}

fn format_unit(unit: &Unit, design: &DesignSummary) -> String {
    let name = |noun: &str, variable: &Option<String>| {
        variable.as_ref().map_or(noun.into(), |name| format!("{noun} ({name})"))
    };
    match unit {
        Unit::Samples => "samples".into(),
        Unit::ControlClusters => "clusters of the control matrix".into(),
        Unit::Plots => name("plots", &design.permutations.plots),
        Unit::Strata => name("strata", &design.permutations.strata),
        Unit::Term { label } => format!("levels of {label}"),
    }
}

fn describe_approximation(approximation: Approximation) -> &'static str {
    match approximation {
        Approximation::ResidualPermutation => "residuals are only asymptotically exchangeable",
        Approximation::WeightedUnits => {
            "the units differ in size or composition, so p is that of a weighted F of their centroids"
        }
        Approximation::QuasiF => {
            "the denominator combines random terms (quasi-F), and p is conservative"
        }
        Approximation::PlotMeans => "the plots differ in size, so p is that of the plot means",
        Approximation::EstimatedCentres => "the group centres are estimated",
        Approximation::PartialCorrelation => {
            "permutation does not fully preserve the association with the control matrix"
        }
    }
}

impl ReportContent {
    /// States the scheme and approximation of each labelled p value, in the current section and
    /// in the methods.
    pub(super) fn add_schemes<'a>(
        &mut self,
        design: &DesignSummary,
        tests: impl IntoIterator<Item = (impl ToString, &'a TestOutcome)>,
    ) -> &mut Self {
        let (mut groups, mut test_count, mut has_unknown_scheme) =
            (Vec::<SchemeGroup>::new(), 0, false);
        for (label, outcome) in tests {
            match (&outcome.untestable, &outcome.scheme) {
                (Some(reason @ Untestable::NoPermutations), _) => {
                    let notice = describe_untestable("", reason);
                    return self.add_method(&notice.message).add_text(notice);
                }
                (Some(Untestable::NotInFormula), _) => continue,
                (Some(_), _) => {}
                (None, None) => has_unknown_scheme = true,
                (None, Some(scheme)) => {
                    let index = groups
                        .iter()
                        .position(|group| group.scheme == scheme)
                        .unwrap_or_else(|| {
                            groups.push(SchemeGroup {
                                scheme,
                                labels: Vec::new(),
                                outcomes: Vec::new(),
                            });
                            groups.len() - 1
                        });
                    groups[index].labels.push(label.to_string());
                    groups[index].outcomes.push(outcome);
                }
            }
            test_count += 1;
        }
        let seed = design.permutations.seed;
        // A stored result of format 1 records only the design.
        if has_unknown_scheme && groups.is_empty() && design.permutations.count > 0 {
            let summary = &design.permutations;
            let scheme = Scheme {
                unit: if summary.plots.is_some() { Unit::Plots } else { Unit::Samples },
                blocks: Vec::from_iter(summary.strata.as_ref().map(|_| Unit::Strata)),
                data: PermutedData::Raw,
                approximation: None,
            };
            let outcome = TestOutcome {
                permutation_count: summary.count,
                is_complete: summary.is_complete,
                ..Default::default()
            };
            let text =
                SchemeGroup { scheme: &scheme, labels: Vec::new(), outcomes: vec![&outcome] }
                    .format_permutations(design);
            self.add_text(format!("{text}."))
                .add_method(format!("Significance was assessed by {text}, with seed {seed}."));
        }
        let subject = if self.is_pairwise { "Their significance" } else { "Significance" };
        for (index, group) in groups.iter().enumerate() {
            let permutations = group.format_permutations(design);
            let labels = (group.labels.len() < test_count).then(|| format_series(&group.labels));
            let approximation = group.scheme.approximation.map(describe_approximation);
            self.add_text(format!(
                "{}{permutations}; {}.",
                labels.as_ref().map(|labels| format!("{labels}: ")).unwrap_or_default(),
                approximation.map_or("exact test".into(), |cause| format!("approximate: {cause}"))
            ));
            let citation = match group.scheme.data {
                PermutedData::ReducedModelResiduals => format!(" ({FREEDMAN_LANE_1983})"),
                PermutedData::PredictorResiduals => format!(" ({TER_BRAAK_TE_BEEST_2022})"),
                _ => String::new(),
            };
            self.add_method(format!(
                "{} was assessed by {permutations}{}{}{}.",
                labels.map_or(subject.into(), |labels| format!("For {labels}, significance")),
                citation,
                if index == 0 && !self.is_pairwise {
                    format!(", with seed {seed}")
                } else {
                    String::new()
                },
                approximation
                    .map(|cause| format!("; this test is approximate, because {cause}"))
                    .unwrap_or_default()
            ));
        }
        self
    }

    /// Starts the section of the pairwise comparisons of `subject`, and states their adjustment.
    pub(super) fn start_pairwise_section(
        &mut self,
        subject: &str,
        adjustment: Option<Adjustment>,
    ) -> &mut Self {
        let (name, citation) = format_adjustment(adjustment);
        self.is_pairwise = true;
        self.start_section(format!("Pairwise comparisons: {subject} (p {name})")).add_method(
            format!(
                "Levels of {subject} were also compared in pairs, with p values {name}{citation}."
            ),
        )
    }
}
