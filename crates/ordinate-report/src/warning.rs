//! The text of warnings, with their remedies.

use ordinate_analysis::{AnalysisResult, SIGNIFICANCE_LEVEL, SkipReason, Warning};
use ordinate_core::Setting;
use ordinate_stats::{Unit, Untestable};

use crate::Notice;
use crate::phrasing::{
    format_count, format_number, format_p_value, format_percent, format_series,
    format_whole_percent,
};
use crate::references::CLARKE_1993;
use crate::transformation::format_step_titles;

/// Returns the warnings of `result`, after those of an ordination that it builds on.
pub(crate) fn collect_warnings(result: &AnalysisResult) -> Vec<Warning> {
    let own = result.collect_warnings();
    let mut warnings = Vec::new();
    if let Some(map) = result.ordination() {
        warnings.extend((!map.is_finished).then_some(Warning::Unfinished));
        warnings.extend(
            map.warnings.iter().filter(|&warning| *warning != Warning::Unfinished).cloned(),
        );
        warnings.retain(|warning| !own.contains(warning));
    }
    [warnings, own].concat()
}

/// Whether `warning` limits the interpretation of a result, and so belongs in its methods.
pub(crate) fn limits_interpretation(warning: &Warning) -> bool {
    use Warning::*;
    !matches!(
        warning,
        DifferentDefaultTransform { .. }
            | PossibleFactor { .. }
            | CentroidsForLargeData { .. }
            | ReplacedVariable { .. }
            | UntestedAxes
    )
}

/// Returns the message of `warning`, with the settings that address it.
pub fn describe_warning(warning: &Warning) -> Notice {
    use Warning::*;
    let continuation = Setting::placeholder("start", "RESULT");
    let format_samples =
        |ids: &[String]| format!("{} ({})", format_count(ids.len(), "sample"), format_series(ids));
    match warning {
        Unfinished => Notice::new("The nMDS was interrupted, so the result is unfinished: it is only the best so far.")
            .with_remedy("To continue from its result directory", continuation),
        DegenerateSolution { is_constrained: true } => Notice::new(
            "The solution of lowest stress was degenerate, so it was refitted with disparities bounded \
             around the dissimilarities. This uses their values as well as their ranks; stress is \
             reported without the bounds.",
        )
        .with_remedy("To keep the degenerate solution", Setting::literal("collapse", "keep")),
        DegenerateSolution { is_constrained: false } => Notice::new(
            "The solution is degenerate: most samples coincide, and its low stress does not indicate a good fit.",
        )
        .with_remedy("To constrain it", Setting::literal("collapse", "fix")),
        UnequalDepths { min_total, max_total } => Notice::new(format!(
            "Sequencing depth ranged from {} to {} reads, and observed richness, Chao1 and Faith's PD \
             increase with depth.",
            format_number(*min_total),
            format_number(*max_total)
        ))
        .with_remedy("To compare them at equal depth", Setting::placeholder("rarefy", "DEPTH")),
        NoSingletons => Notice::new(
            "No count in the input is 1, as after denoising or filtering, so Chao1 does not estimate unseen taxa.",
        ),
        NearZeroStress { .. } => Notice::new(
            "Stress is nearly zero, so the samples may be too few to determine the configuration; a \
             metric ordination (PCoA) may be more reliable.",
        )
        .with_remedy("To use fewer dimensions", Setting::placeholder("k", "N")),
        HighStress { .. } => Notice::new(format!(
            "Stress exceeds the conventional limit of 0.2 ({CLARKE_1993}), so at most the broad pattern can be interpreted."
        ))
        .with_remedy("To use more dimensions", Setting::placeholder("k", "N")),
        TiedDissimilarities { share } => Notice::new(format!(
            "Stress overstates the fit, because {} of the pairs of samples are tied at the largest \
             dissimilarity and any large distance fits them. The ordination shows which samples are \
             neighbours, not how far apart the others are.",
            format_whole_percent(*share)
        ))
        .with_remedy("For a table, to replace the ties by path lengths", Setting::present("noshare")),
        UnstableSolution { procrustes_r } => Notice::new(format!(
            "The configuration is unstable: others fit about equally well, and its expected \
             Procrustes correlation with that of another seed is {:.2}. Its overall layout should \
             not be interpreted.",
            (procrustes_r * 100.0).floor() / 100.0
        ))
        .with_remedy("To use more dimensions", Setting::placeholder("k", "N"))
        .with_remedy("To run more starts", Setting::placeholder("try", "N")),
        SolutionNotRepeated => Notice::new("No other start repeated the best solution, so one of lower stress may exist.")
            .with_remedy("To run more starts", Setting::placeholder("try", "N"))
            .with_remedy("To continue from this result", continuation),
        GroupTestsFailed { message } => {
            format!("The groups were not tested: {}.", message.trim_end_matches('.')).into()
        }
        DifferentDefaultTransform { steps } => Notice::new(format!(
            "These dissimilarities differ from those of a default nMDS, which transforms the table ({}).",
            format_step_titles(steps)
        ))
        .with_remedy(
            "To match it",
            Setting::literal("transform", Vec::from_iter(steps.iter().map(ToString::to_string)).join(",")),
        ),
        ExcludedMissing { variable, ids } => {
            format!("For lack of a value of {variable}, the test excludes {}.", format_samples(ids)).into()
        }
        ExcludedUnmatched { dataset, ids } => {
            format!("The test excludes {} absent from {dataset}.", format_samples(ids)).into()
        }
        UnusedSamples { dataset, ids } => {
            format!("The test excludes {} present only in {dataset}.", format_samples(ids)).into()
        }
        PossibleFactor { variable, value_count } => Notice::new(format!(
            "{variable} is treated as a quantity, but holds only {}.",
            format_count(*value_count, "distinct whole number")
        ))
        .with_remedy("If they are codes of groups", Setting::literal("factor", variable)),
        Untestable { terms, reason } => describe_untestable(&format_series(terms), reason),
        UnreachableSignificance { terms, min_p, is_complete } => {
            describe_unreachable(&format!("for {}: p", format_series(terms)), *min_p, *is_complete)
        }
        UnreachableAdjustedSignificance { comparison_count, min_p, is_complete } => {
            let subject = format!("for the {}: the adjusted p", format_count(*comparison_count, "pairwise comparison"));
            describe_unreachable(&subject, *min_p, *is_complete)
                .with_remedy("For a less strict method than Holm's or Bonferroni's", Setting::literal("adjust", "fdr"))
        }
        AliasedTerms { terms } => format!(
            "No test is possible for {}: aliased terms are constant or determined by the other terms.",
            format_series(terms)
        )
        .into(),
        AliasedColumns { columns } => format!(
            "Aliased columns of the model, which are constant or collinear with those before them, add nothing to the fit: {}.",
            format_series(columns)
        )
        .into(),
        CollinearTerms { terms, max_vif } => Notice::new(format!(
            "The constraints are collinear: the variance inflation factor exceeds 10 for {} (maximum {}), so the separate \
             effect of each is poorly determined.",
            format_series(terms),
            format_number(*max_vif)
        ))
        .with_remedy("To select among the terms", Setting::present("forward")),
        SelectedTerms => "The terms were selected on these data, so the p values of the selected model are too small; only the \
             test of all candidates holds its level."
            .into(),
        UntestedAxes => Notice::new(
            "The axes were not tested, because they combine terms that are constant within plots with terms that vary within them.",
        )
        .with_remedy("To ordinate one kind of term, given the other", Setting::placeholder("condition", "FORMULA")),
        UnreplicatedGroups { levels } => {
            format!("The dispersion test excludes groups of one sample or one plot: {}.", format_series(levels)).into()
        }
        SmallGroups { levels, min_sample_count } => format!(
            "The dispersion test excludes groups of fewer than {min_sample_count} samples: {}.",
            format_series(levels)
        )
        .into(),
        NegativeSquaredDistances { ids } => format!(
            "The dissimilarities are not Euclidean; a negative squared distance to the group centre was set to 0 for {}.",
            format_samples(ids)
        )
        .into(),
        CentroidsForLargeData { max_sample_count } => Notice::new(format!(
            "With more than {}, dispersion is measured from centroids, not spatial medians.",
            format_count(*max_sample_count, "sample")
        ))
        .with_remedy("For medians, in a separate and slower dispersion test", Setting::literal("type", "median")),
        UnequalDispersion { p, is_unbalanced } => format!(
            "The groups differ in dispersion (p = {}), which alone can make PERMANOVA significant{}.",
            format_p_value(*p),
            if *is_unbalanced { ", especially as their sizes are unequal" } else { "" }
        )
        .into(),
        SkippedVariables { reason, names } => {
            let cause = match reason {
                SkipReason::Identifier => "are empty or identify each sample",
                SkipReason::MixedTypes => "mix numbers with text",
                SkipReason::Constant => "are constant",
            };
            format!("Variables that {cause} were not fitted: {}.", format_series(names)).into()
        }
        DependentVariables { names } => format!(
            "The ordination was computed from {}, so those p values are not independent tests.",
            format_series(names)
        )
        .into(),
        NegativeEigenvalues { min_eigenvalue, ratio } => Notice::new(format!(
            "The dissimilarities are not Euclidean: the lowest eigenvalue ({}) is {} of the first in \
             size. Axes with smaller eigenvalues are not interpretable, and the positive proportions \
             sum to more than 1.",
            format_number(*min_eigenvalue),
            format_percent(*ratio)
        ))
        .with_remedy("To remove negative eigenvalues", Setting::placeholder("correction", "lingoes|cailliez")),
        FewerAxes { requested_count, axis_count } => {
            format!("The ordination has {axis_count} of the {requested_count} requested axes; no others have a positive eigenvalue.").into()
        }
        PaddedAxes { axis_counts: [first, second] } => {
            format!("The ordinations have {first} and {second} axes, so the smaller was padded with zeros.").into()
        }
        ReplacedVariable { name } => format!("The groups replace the earlier variable '{name}' in this result.").into(),
        ProjectedByGlobalModel => {
            "New samples were placed under the global model, although the ordination used another.".into()
        }
    }
}

fn describe_unreachable(subject: &str, min_p: f64, is_complete: bool) -> Notice {
    let cause = if is_complete {
        "the design allows too few permutations"
    } else {
        "too few permutations were run"
    };
    let notice = Notice::new(format!(
        "Significance at {SIGNIFICANCE_LEVEL} is unreachable {subject} cannot fall below {}, because {cause}.",
        format_p_value(min_p)
    ));
    if is_complete {
        notice
    } else {
        notice.with_remedy("To run more", Setting::placeholder("permutations", "N"))
    }
}

/// Gives the reason that `subject` has no p value, and what a test would require.
pub(crate) fn describe_untestable(subject: &str, reason: &Untestable) -> Notice {
    let create = |cause: &str, requirement: &str| {
        Notice::new(format!(
            "No test is possible for {subject} (p = NA): {cause}. A test requires {requirement}."
        ))
    };
    match reason {
        Untestable::NoPermutations => Notice::new("No permutations were run (p = NA).")
            .with_remedy("To obtain p values", Setting::placeholder("permutations", "N")),
        Untestable::ConstantWithinStrata => {
            let mut notice = create(
                "the values are constant within each stratum",
                "permuting the strata as whole plots",
            )
            .with_remedy("To declare the strata as plots", Setting::placeholder("plots", "COL"));
            notice.remedies[0].settings.push(Setting::absent("strata"));
            notice
        }
        Untestable::NoReplication { unit } => {
            let units = match unit {
                Unit::Samples => "samples".into(),
                Unit::ControlClusters => "clusters of the control matrix".into(),
                Unit::Plots => "plots".into(),
                Unit::Strata => "strata".into(),
                Unit::Term { label } => format!("levels of {label}"),
            };
            let notice = create(
                &format!("the {units} leave no residual degrees of freedom"),
                &format!("more {units} or fewer terms"),
            );
            match unit {
                Unit::Plots => {
                    notice.with_remedy("To compare the plots themselves", Setting::absent("plots"))
                }
                _ => notice,
            }
        }
        Untestable::SingleArrangement => create(
            "every allowed permutation gives the observed arrangement",
            "more units in each block",
        ),
        Untestable::Confounded => create(
            "the effect is confounded with the blocks or with other terms",
            "a model without the confounding term",
        ),
        Untestable::NoVariation => create(
            "the tested values or the residuals are constant",
            "variation within groups, and for dispersion at least three samples in a group",
        ),
        Untestable::RandomSlope { term } => create(
            &format!("the denominator {term} is a random slope, which has no exchangeable units"),
            "treating its numeric variable as a factor",
        )
        .with_remedy("To declare the factor", Setting::placeholder("factor", "COL")),
        Untestable::NotInFormula => {
            create("it is an error stratum", "naming it in the model as a nested or random factor")
        }
    }
}
