//! Non-metric multidimensional scaling.

use ordinate_analysis::{AxisUnit, GroupStatistics, GroupTests, Nmds, PostprocessingStep, Warning};
use ordinate_core::Setting;
use ordinate_core::text::{format_list, format_truncated};
use ordinate_optim::{Model, StressCriterion, StressFormula, TerminationReason, Ties};
use ordinate_search::{DegeneracyDiagnosis, Stability, StartKind};

use super::group_tests::{describe_dispersion_method, format_distance_title};
use super::permanova::{format_term_verdict, iterate_tested_rows, write_table};
use super::permutations::{format_groups, format_verdict};
use crate::content::ReportContent;
use crate::phrasing::{format_count, format_number, format_percent, format_series};
use crate::provenance::{format_data_size, is_low_rank_completion};
use crate::references::{ANDERSON_2001, FAITH_1987, KRUSKAL_1964, SAMMON_1969, SIBSON_1972};
use crate::transformation::format_step_titles;
use crate::{Notice, describe_warning};

/// Stress grows with the number of samples, and above this number often exceeds 0.2.
const LARGE_SAMPLE_COUNT: usize = 100;
/// The most groups of a degenerate solution that are listed.
const MAX_LISTED_GROUPS: usize = 4;

pub fn write_nmds(content: &mut ReportContent, nmds: &Nmds) {
    let dimensions = format_count(nmds.map.axes.len(), "dimension");
    content.title = format!("nMDS of {} in {dimensions}", format_data_size(&nmds.data));
    content
        .add_finding("Fit", format!("Stress {:.4}: {}.", nmds.fit.stress, interpret_stress(nmds)));
    let criterion = nmds.run.options.criterion;
    if criterion != StressCriterion::default() {
        content.add_finding("Fit", format!("Criterion: {}.", format_criterion(criterion)));
    }
    if !nmds.rotated_by.is_empty() {
        content.add_finding(
            "Fit",
            format!(
                "Axes rotated to {}; the stress is unchanged.",
                format_series(&nmds.rotated_by)
            ),
        );
    }
    content.add_method(format!(
        "We ordinated the samples in {dimensions} by {}.",
        describe_model(criterion)
    ));
    write_search(content, nmds);
    nmds.run.degeneracy.iter().for_each(|diagnosis| write_degeneracy(content, nmds, diagnosis));
    content
        .add_method(format!("The final stress was {}.", format_reported_stress(nmds.fit.stress)))
        .add_caveats(&nmds.map);
    if is_low_rank_completion(&nmds.data) {
        let sentence = "Imputation of zeros reduced the table to rank 3, so stress is not comparable with the \
             conventional limits; with Euclidean distances it is 0 in three or more dimensions.";
        content.add_finding("Imputation", sentence).add_method(sentence);
    }
    for step in &nmds.postprocessing {
        if let PostprocessingStep::NoSpeciesScores { .. } = step {
            let mut notice = Notice::new(describe_postprocessing_step(step));
            // A separate table is accepted only for an input of dissimilarities.
            if nmds.data.table().is_none() {
                notice = notice.with_remedy("To supply one", Setting::placeholder("table", "FILE"));
            }
            content.add_finding("Species scores", notice);
        }
    }
    let is_reported =
        |step: &&PostprocessingStep| !matches!(step, PostprocessingStep::NoSpeciesScores { .. });
    content
        .methods
        .extend(nmds.postprocessing.iter().filter(is_reported).map(describe_postprocessing_step));
    match &nmds.tests {
        Some(GroupTests::Completed(tests)) => write_group_tests(content, tests),
        Some(GroupTests::Interrupted) => _ = content.add_finding("Groups", INTERRUPTED_TESTS),
        // A failure is a warning.
        Some(GroupTests::Failed { .. }) | None => {}
    }
    write_diagnostics(content, nmds);
    content.start_verbose_section("Axes").add_texts(describe_postprocessing(nmds));
}

/// Formats a stress to the three decimals of a publication.
pub fn format_reported_stress(stress: f64) -> String {
    if stress < 0.001 { "below 0.001".into() } else { format!("{stress:.3}") }
}

/// Rates the stress by the limits of Clarke (1993), where they apply.
fn interpret_stress(nmds: &Nmds) -> &'static str {
    let warnings = nmds.collect_warnings();
    let is_tied =
        warnings.iter().any(|warning| matches!(warning, Warning::TiedDissimilarities { .. }));
    let is_near_zero =
        warnings.iter().any(|warning| matches!(warning, Warning::NearZeroStress { .. }));
    let is_constrained =
        nmds.run.degeneracy.as_ref().map(|diagnosis| diagnosis.bound_ratio.is_some());
    match nmds.fit.stress {
        _ if !nmds.run.search.finished => {
            "UNFINISHED; the best configuration before the interruption"
        }
        _ if is_constrained == Some(false) => "degenerate solution; not a measure of fit",
        _ if is_low_rank_completion(&nmds.data) => {
            "lowered by imputation; the conventional limits do not apply"
        }
        _ if !nmds.has_standard_stress() => {
            "the conventional limits apply only to stress 1 of the global model"
        }
        0.2.. if nmds.data.ids().len() > LARGE_SAMPLE_COUNT => {
            "high, as is common with many samples; a scree analysis tests it against permuted data"
        }
        0.3.. => "close to that of a random configuration; a scree analysis tests it",
        0.2.. => "poor fit, which may mislead; a scree analysis helps to choose the dimensions",
        _ if is_tied => "lowered by tied dissimilarities; the conventional limits do not apply",
        _ if is_constrained.is_some() => {
            "lowered by distant samples or groups; the rest may fit less well"
        }
        _ if is_near_zero => "nearly zero; the configuration may be underdetermined",
        ..0.05 => "excellent fit",
        ..0.1 => "good fit, with little risk of misinterpretation",
        _ => "usable fit; interpret the broad pattern, not the fine detail",
    }
}

fn format_criterion(StressCriterion { model, ties, formula }: StressCriterion) -> String {
    let formula = if formula == StressFormula::One { 1 } else { 2 };
    let ties = if ties == Ties::Weak { "weak" } else { "strong" };
    let model = match model {
        Model::Sammon => return "Sammon's mapping".into(),
        Model::Linear => "linear model".into(),
        Model::Global => format!("global model, {ties} ties"),
        Model::Local => format!("local model, {ties} ties"),
        Model::Hybrid { threshold } => {
            format!("hybrid model, linear below {threshold}, {ties} ties")
        }
    };
    format!("Kruskal's stress {formula}, {model}")
}

/// Names the method, with its criterion and citation.
pub fn describe_model(criterion: StressCriterion) -> String {
    let (kind, citation) = match criterion.model {
        Model::Global => ("non-metric", KRUSKAL_1964),
        Model::Local => ("non-metric", SIBSON_1972),
        Model::Hybrid { .. } => ("hybrid", FAITH_1987),
        Model::Linear => ("metric", KRUSKAL_1964),
        Model::Sammon => ("metric", SAMMON_1969),
    };
    let abbreviation = if kind == "non-metric" { "nMDS; " } else { "" };
    let options = format_criterion(criterion);
    format!("{kind} multidimensional scaling ({abbreviation}{options}; {citation})")
}

fn write_search(content: &mut ReportContent, nmds: &Nmds) {
    let (run, sample_count) = (&nmds.run, nmds.data.ids().len());
    let first_start = match run.search.starts.first().map(|start| start.kind) {
        Some(StartKind::Pcoa) => " and one from principal coordinates",
        Some(StartKind::Given) => " and one from given coordinates",
        _ => "",
    };
    let earlier_count = run.tries.saturating_sub(run.search.tries);
    let mut starts = format_count(run.search.starts.len() + earlier_count, "start");
    if earlier_count > 0 {
        starts += &format!(" ({earlier_count} in earlier runs)");
    }
    let repeats = match run.repeat_count {
        0 => "not repeated".into(),
        count => format!("repeated {}", format_count(count, "time")),
    };
    let is_subsampled = run.search.compared_sample_count < sample_count;
    let subsample = format!(
        "a random subsample of {}",
        format_count(run.search.compared_sample_count, "sample")
    );
    let stable_r =
        run.stability.filter(Stability::is_stable).map(|stability| stability.procrustes_r);
    let verdict =
        stable_r.map(|r| format!("Stable (Procrustes r = {r:.2} expected between seeds). "));
    let scope = if is_subsampled { format!(" on {subsample}") } else { String::new() };
    content.add_finding(
        "Stability",
        format!("{}Best solution {repeats} in {starts}{scope}.", verdict.unwrap_or_default()),
    );
    let search = format!(
        "We ran {}{first_start} (seed {})",
        format_count(run.tries, "random start"),
        run.options.seed
    );
    if is_subsampled {
        content.add_method(format!("{search} on {subsample}, and then fitted all samples."));
    } else if nmds.map.warnings.contains(&Warning::SolutionNotRepeated) {
        content.add_method(format!("{search} and kept the solution of lowest stress."));
    } else {
        content.add_method(format!(
            "{search} and kept the solution of lowest stress, which was {repeats}."
        ));
    }
    if let Some(r) = stable_r {
        content.add_method(format!(
            "The configuration was stable: its expected Procrustes correlation with that of another seed was {r:.2}."
        ));
    }
    if run.search.termination == TerminationReason::IterationLimit {
        let limit = format_count(run.options.convergence.max_iterations, "iteration");
        let sentence =
            format!("The final minimization reached its limit of {limit} before converging.");
        content.add_finding(
            "Stability",
            Notice::new(&sentence).with_remedy("To raise it", Setting::placeholder("maxit", "N")),
        );
        content.add_method(sentence);
    }
    let unstable = nmds.find_unstable();
    if !unstable.is_empty() {
        let samples = format_shares(&unstable);
        content.add_finding(
            "Stability",
            format!("Unstable samples (movement between good starts, over the radius): {samples}."),
        );
    }
}

fn write_degeneracy(content: &mut ReportContent, nmds: &Nmds, diagnosis: &DegeneracyDiagnosis) {
    const TOPIC: &str = "Degenerate solution";
    let DegeneracyDiagnosis { bound_ratio, components, outliers, clusters } = diagnosis;
    let format_ids =
        |indices: &[usize]| format_truncated(indices, 8, |&index| &nmds.data.ids()[index]);
    // The first group is the largest, and its members are not listed.
    let format_groups = |groups: &[Vec<usize>]| {
        format_truncated(groups.iter().enumerate(), MAX_LISTED_GROUPS, |(index, group)| match index
        {
            0 => format_count(group.len(), "sample"),
            _ => format!("{} ({})", format_count(group.len(), "sample"), format_ids(group)),
        })
    };
    let mut causes = Vec::new();
    if !components.is_empty() {
        let gap = if nmds.data.table().is_some() {
            "share no taxon"
        } else {
            "are separated by the largest dissimilarity"
        };
        let cause = format!("{} that {gap}", format_count(components.len(), "disconnected group"));
        content.add_finding(TOPIC, format!(
            "{cause} cause a degenerate solution: {}. Their relative positions are arbitrary; ordinate each separately.",
            format_groups(components)
        ));
        causes.push(format!("{cause}, whose relative positions are arbitrary"));
    }
    if !outliers.is_empty() {
        let (cause, verb) = (
            format_count(outliers.len(), "outlier"),
            if outliers.len() == 1 { "causes" } else { "cause" },
        );
        let mut notice =
            Notice::new(format!("{cause} {verb} a degenerate solution: {}.", format_ids(outliers)))
                .with_remedy("To exclude samples by id", Setting::placeholder("exclude", "ID,…"));
        if nmds.data.table().is_some() {
            notice = notice.with_remedy(
                "To exclude samples with few taxa",
                Setting::placeholder("min_richness", "N"),
            );
        }
        content.add_finding(TOPIC, notice);
        causes.push(cause);
    }
    if !clusters.is_empty() {
        let cause = format_count(clusters.len(), "well-separated cluster");
        content.add_finding(
            TOPIC,
            format!("{cause} cause a degenerate solution: {}.", format_groups(clusters)),
        );
        causes.push(cause);
    }
    if !causes.is_empty() {
        content.add_method(format!("A degenerate solution arose from {}.", causes.join("; and ")));
    }
    if let Some(ratio) = bound_ratio.map(format_number) {
        let sentence = format!(
            "Disparities were constrained to a {ratio}-fold band around the dissimilarities."
        );
        content.add_finding(TOPIC, &*sentence).add_method(sentence);
    }
}

const INTERRUPTED_TESTS: &str = "The groups were not tested, because the run was interrupted.";

/// Returns the conclusions of the group tests of `nmds`, or why there are none. `None` if no tests
/// were requested.
pub fn describe_group_verdict(nmds: &Nmds) -> Option<String> {
    Some(match nmds.tests.as_ref()? {
        GroupTests::Completed(tests) => {
            let warnings = tests.warnings.iter().filter(|warning| {
                matches!(
                    warning,
                    Warning::UnequalDispersion { .. }
                        | Warning::Untestable { .. }
                        | Warning::UnreachableSignificance { .. }
                )
            });
            let warnings = warnings.map(|warning| describe_warning(warning).message);
            Vec::from_iter(format_group_verdicts(tests).into_iter().chain(warnings)).join(" ")
        }
        GroupTests::Failed { message } => {
            describe_warning(&Warning::GroupTestsFailed { message: message.clone() }).message
        }
        GroupTests::Interrupted => INTERRUPTED_TESTS.into(),
    })
}

fn format_group_verdicts(tests: &GroupStatistics) -> Vec<String> {
    let location =
        iterate_tested_rows(&tests.permanova).map(|row| format_term_verdict("PERMANOVA", row));
    let dispersion = match tests.dispersion.as_ref().map(|dispersion| &dispersion.anova[0]) {
        Some(row) => format_verdict("Difference in dispersion", &[("F", row.f)], &row.outcome),
        None => "Difference in dispersion: not testable (p = NA); a test requires two replicated groups.".into(),
    };
    location.chain([dispersion]).collect()
}

fn write_group_tests(content: &mut ReportContent, tests: &GroupStatistics) {
    let GroupStatistics { design, permanova, dispersion, .. } = tests;
    for verdict in format_group_verdicts(tests) {
        content.add_finding("Groups", verdict);
    }
    content.start_section(format!("Tests of {}", permanova.terms.join(" + "))).add_method(format!(
        "Differences among {} were tested on the same dissimilarities by PERMANOVA ({ANDERSON_2001}).",
        format_groups(design)
    ));
    write_table(content, permanova, design);
    content
        .methods
        .extend(dispersion.iter().map(|statistics| describe_dispersion_method(statistics, design)));
    let location_tests = iterate_tested_rows(permanova).map(|row| ("PERMANOVA", &row.outcome));
    let dispersion_test =
        dispersion.iter().map(|statistics| ("PERMDISP", &statistics.anova[0].outcome));
    content.add_schemes(design, location_tests.chain(dispersion_test));
    if let Some(statistics) = dispersion {
        content
            .start_verbose_section("Dispersion test (PERMDISP)")
            .add_dispersion_anova(statistics)
            .start_verbose_section(format_distance_title(statistics))
            .add_dispersion_means(statistics);
    }
}

fn write_diagnostics(content: &mut ReportContent, nmds: &Nmds) {
    let linear_r2 = nmds.fit.linear_r2.map(|r2| format!(", linear R² {r2:.3}")).unwrap_or_default();
    let axes = nmds
        .map
        .axes
        .iter()
        .zip(&nmds.fit.cumulative_r2)
        .map(|(axis, r2)| format!("{axis} {r2:.3}"));
    let worst_samples = Some(nmds.find_worst_fitting()).filter(|samples| !samples.is_empty());
    content
        .start_verbose_section("Diagnostics")
        .add_text(format!("Stress {:.7} ({}).", nmds.fit.stress, format_criterion(nmds.run.options.criterion)))
        .add_text(format!("Shepard diagram: non-metric R² {:.3}{linear_r2}.", nmds.nonmetric_r2()))
        .add_text(format!(
            "Squared correlation of distances with dissimilarities, cumulative by axis (not variance explained): {}.",
            format_list(axes)
        ))
        .add_texts(worst_samples.map(|samples| format!("Worst-fitting samples (share of squared stress): {}.", format_shares(&samples))))
        .add_text(format!("Final minimization: {}.", describe_termination(nmds.run.search.termination)));
}

fn format_shares(samples: &[(&str, f64)]) -> String {
    let format_share = |share: f64| {
        if share < 0.01 { format!("{:.2}%", 100.0 * share) } else { format_percent(share) }
    };
    format_list(samples.iter().map(|&(id, share)| format!("{id} ({})", format_share(share))))
}

/// Describes why a minimization ended.
fn describe_termination(reason: TerminationReason) -> &'static str {
    match reason {
        TerminationReason::PerfectFit => "stress is nearly zero",
        TerminationReason::SmallGradient => "gradient is nearly zero",
        TerminationReason::Converged => "stress converged",
        TerminationReason::IterationLimit => "reached the iteration limit",
        TerminationReason::Cancelled => "interrupted",
    }
}

/// Returns one sentence for each step between the search's configuration and the reported scores.
pub fn describe_postprocessing(nmds: &Nmds) -> Vec<String> {
    nmds.postprocessing.iter().map(describe_postprocessing_step).collect()
}

fn describe_postprocessing_step(step: &PostprocessingStep) -> String {
    match step {
        PostprocessingStep::Centred { principal_axes: true } => {
            "The configuration was centred and rotated to its principal components.".into()
        }
        PostprocessingStep::Centred { principal_axes: false } => "The configuration was centred.".into(),
        PostprocessingStep::Scaled { unit } => match unit {
            AxisUnit::HalfChange => "Axes were scaled to half-change units: one unit halves the similarity of two samples.",
            AxisUnit::Range => "Axes were scaled so that the largest distance equals the largest dissimilarity.",
            AxisUnit::Rms => "Axes were scaled to a root mean square distance of 1 from the centroid.",
            AxisUnit::Dissimilarity => "Axes are in the unit of the dissimilarities.",
        }
        .into(),
        PostprocessingStep::SpeciesScores { source, is_expanded } => format!(
            "Species scores are weighted averages of the site scores{}{}.",
            source.as_ref().map_or(String::new(), |source| {
                format!(", with weights from {} (transformation: {})", source.name, format_step_titles(&source.transform))
            }),
            if *is_expanded { ", expanded to the same variance" } else { "" }
        ),
        PostprocessingStep::NoSpeciesScores { has_table } => format!(
            "No species scores, because {}.",
            if *has_table { "the table has negative values" } else { "they require a table of abundances" }
        ),
        PostprocessingStep::Rotated { variables, missing_counts } => {
            let variables = variables.iter().zip(missing_counts).map(|(name, &count)| match count {
                0 => name.clone(),
                _ => format!("{name} (missing for {})", format_count(count, "sample")),
            });
            let axes = if variables.len() == 1 { "first axis follows" } else { "first axes follow" };
            format!("The configuration was then rotated so that its {axes} {}.", format_series(variables))
        }
        PostprocessingStep::Recorded { sentence } => sentence.clone(),
    }
}
