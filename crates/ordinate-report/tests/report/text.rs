//! Summaries and methods paragraphs.

use ordinate_analysis::*;
use ordinate_core::{ColumnRole, ExecutionContext, SourceColumn};
use ordinate_report::{
    FigureKind, PlotOptions, describe_group_verdict, describe_methods, plot, summarize_data,
};
use ordinate_search::DegeneracyDiagnosis;
use ordinate_simulate::simulate_survey;

use crate::fixtures::*;

#[test]
fn each_analysis_leads_with_its_result_and_has_methods() {
    let expected = [
        ("nmds", "Stress 0.081", "Kruskal 1964"),
        ("rotate", "Axes rotated to oxygen", "first axis follows oxygen"),
        ("scree", "k = 2 is recommended", "number of dimensions"),
        ("describe", "cells are zero", "untransformed table of 120 samples and 40 taxa"),
        ("diversity", "Richness: mean", "Chao1"),
        ("pcoa", "of the total inertia", "not Euclidean"),
        ("pca", "of the total inertia", "covariance matrix"),
        ("rda", "beyond the conditions", "partial redundancy analysis"),
        ("cca", "beyond the conditions", "ter Braak & te Beest 2022"),
        ("dbrda", "beyond the conditions", "Negative eigenvalues were kept"),
        ("varpart", "Unique to X1: significant", "Borcard et al. 1992"),
        ("indval", "Significant at adjusted p", "Dufrêne & Legendre 1997"),
        ("bioenv", "oxygen: significant (Spearman's", "Clarke & Ainsworth 1993"),
        ("cluster", "mean silhouette width", "UPGMA"),
        ("permanova", "habitat: significant (F = ", "Holm 1979"),
        ("dispersion", "(F = ", "spatial median"),
        ("anosim", "habitat: significant (R = ", "Clarke 1993"),
        ("mrpp", "habitat: significant (A = ", "Mielke & Berry 2001"),
        ("simper", "Mean dissimilarity", "not adjusted for multiple testing"),
        ("mantel", "significant (Pearson's r = ", "oxygen (no transformation; Euclidean distance)"),
        ("procrustes", "significant (m² = ", "Peres-Neto & Jackson 2001"),
        ("envfit", "Significant at 0.05", "Kruskal 1964); the stress was 0.081"),
        ("project", "Median stress", "3 new samples"),
    ];
    assert_eq!(expected.len(), RESULTS.len());
    for (name, lead, method) in expected {
        let (summary, methods) =
            (render_summary(get_result(name), false), describe_methods(get_result(name)));
        assert_contains_all(&Vec::from_iter(summary.lines().take(6)).join(" "), &[lead]);
        assert_contains_all(&methods.paragraph, &[method]);
        assert_eq!(methods.references.is_empty(), name == "describe", "{name}");
        let uses_index =
            !["describe", "diversity", "pca", "procrustes", "rda", "cca", "varpart", "indval"]
                .contains(&name);
        assert_eq!(methods.paragraph.contains("Bray-Curtis"), uses_index, "{name}");
        assert!(!summary.contains("NaN") && !summary.contains("--"), "{summary}");
    }
}

#[test]
fn a_default_nmds_summary_with_groups_fits_the_line_budget() {
    let summary = render_summary(get_result("nmds"), false);
    assert!(summary.lines().count() <= 26, "{summary}");
    assert!(summary.lines().all(|line| line.chars().count() <= 100), "{summary}");
    let positions =
        ["Stress", "Best solution repeated", "PERMANOVA: significant", "Residual", "Data:"];
    assert!(positions.map(|phrase| summary.find(phrase).unwrap()).is_sorted(), "{summary}");
    let (ids, data) = (SURVEY.ids(), summarize_data(&SURVEY, &Default::default()).to_string());
    assert_contains_all(
        &data,
        &[&ids[0], &ids[119], "Unionidae", "square root, Wisconsin", "Bray-Curtis"],
    );
    assert!(summary.ends_with(&data) && !summary.contains("Worst-fitting"));
    assert_contains_all(
        &render_summary(get_result("nmds"), true),
        &["Worst-fitting", "half-change", "divided by its maximum"],
    );
    assert_contains_all(
        &describe_group_verdict(&NMDS).unwrap(),
        &["PERMANOVA: significant", "dispersion"],
    );
}

/// Returns the survey's nMDS with a stress of 0.022, after `modify`.
fn create_low_stress_nmds(modify: impl Fn(&mut Nmds)) -> Nmds<'static> {
    let mut nmds = Nmds { tests: None, ..NMDS.clone() };
    (nmds.fit.stress, nmds.map.stress) = (0.022, Some(0.022));
    modify(&mut nmds);
    nmds.map.warnings = nmds.diagnose_ordination();
    nmds
}

/// Asserts that `phrase` is in every output of `nmds`, and of an `envfit` of its ordination.
fn assert_limit_is_reported(nmds: Nmds<'static>, phrase: &str) {
    let options = EnvfitOptions { permutations: create_design(None, None), ..Default::default() };
    let fit = envfit(&nmds.data, &nmds.map, &options, &ExecutionContext::default()).unwrap();
    for result in [nmds.into(), fit.into()] {
        let summary = render_summary(&result, false);
        assert!(!summary.contains("excellent"), "{summary}");
        let files =
            ["methods.txt", "ordination.svg", "report.html"].map(|name| render_file(&result, name));
        for text in files.iter().chain([&summary]) {
            assert_contains_all(&text.to_lowercase(), &[phrase]);
        }
    }
}

#[test]
fn a_low_stress_without_limits_is_excellent() {
    assert_contains_all(
        &render_summary(&create_low_stress_nmds(|_| {}).into(), false),
        &["Stress 0.0220: excellent"],
    );
}

#[test]
fn ties_are_reported_with_the_stress() {
    let nmds = create_low_stress_nmds(|nmds| {
        let untied_count = nmds.shepard.len() * 3 / 100;
        nmds.shepard[untied_count..].iter_mut().for_each(|pair| pair.dissimilarity = 1.0);
    });
    let methods = describe_methods(&nmds.clone().into()).paragraph;
    assert_contains_all(&methods, &["stress was 0.022. Stress overstates the fit, because 97%"]);
    let options = PlotOptions { figure: Some(FigureKind::Shepard), ..Default::default() };
    let shepard = plot(&nmds.clone().into(), &options, &ExecutionContext::default()).unwrap();
    assert_contains_all(shepard.figure.svg(), &["97% of"]);
    assert_limit_is_reported(nmds, "97% of");
}

#[test]
fn an_unstable_solution_is_reported_by_every_result_that_builds_on_it() {
    let mut nmds = create_low_stress_nmds(|_| {});
    let warning = Warning::UnstableSolution { procrustes_r: 0.839 };
    nmds.map.warnings.push(warning.clone());
    let results = run_all(&nmds, "habitat", "oxygen").unwrap();
    let derived = results.iter().filter(|result| ["envfit", "project"].contains(&result.name()));
    assert_eq!(derived.clone().count(), 2);
    for result in derived {
        assert!(result.collect_warnings().contains(&warning));
        assert_contains_all(
            &render_file(result, "ordination.svg"),
            &["Unstable configuration (r = 0.83"],
        );
        let methods = describe_methods(result).paragraph;
        assert_contains_all(&methods, &["the stress was 0.022. The configuration is unstable"]);
        assert_eq!(methods.matches("is unstable").count(), 1);
    }
}

#[test]
fn a_degenerate_solution_is_reported_with_its_samples() {
    for bound_ratio in [None, Some(4.0)] {
        let diagnosis = DegeneracyDiagnosis {
            bound_ratio,
            components: vec![],
            outliers: vec![7, 9],
            clusters: vec![],
        };
        let nmds = create_low_stress_nmds(|nmds| nmds.run.degeneracy = Some(diagnosis.clone()));
        let summary = render_summary(&nmds.clone().into(), false);
        assert_contains_all(
            &summary,
            &[
                "2 outliers cause a degenerate solution",
                &SURVEY.ids()[9],
                "[exclude]",
                "[collapse]",
            ],
        );
        assert_limit_is_reported(nmds, "degenerate");
    }
}

#[test]
fn an_unfinished_search_is_reported_with_its_continuation() {
    let nmds = create_low_stress_nmds(|nmds| {
        (nmds.run.search.finished, nmds.map.is_finished) = (false, false)
    });
    assert_contains_all(&render_summary(&nmds.clone().into(), false), &["UNFINISHED", "[start]"]);
    assert_limit_is_reported(nmds, "unfinished");
}

#[test]
fn permanova_with_plots_states_denominators_and_schemes() {
    let result = run_permanova("habitat*season", create_design(Some("site"), None));
    let schemes = ["99 permutations of whole plots (site)", "within plots (site)"];
    assert_contains_all(&render_summary(&result, false), &schemes);
    assert_contains_all(
        &render_summary(&result, false),
        &["Denominator Den. df Component Distinct perms", "site 35", "site (random)"],
    );
    assert_contains_all(&render_file(&result, "methods.txt"), &schemes);
    assert_contains_all(
        &render_file(&result, "methods.txt"),
        &["habitat over site", "ter Braak, C. J. F. (2003)"],
    );
}

#[test]
fn an_untestable_term_has_a_reason_and_a_remedy_in_every_output() {
    let result = run_permanova("habitat", create_design(None, Some("site")));
    let (summary, page) = (render_summary(&result, false), render_file(&result, "report.html"));
    for text in [&summary, &page, &render_file(&result, "methods.txt")] {
        assert_contains_all(text, &["p = NA", "constant within each stratum", "as whole plots"]);
    }
    assert_contains_all(&summary, &["NA Residual", "[plots] [strata omitted]"]);
    assert_contains_all(&page, &["<td>NA</td>", "[plots] [strata omitted]"]);
}

#[test]
fn unreachable_significance_is_not_called_not_significant() {
    let result = run_permanova("habitat", PermutationOptions { count: 9, ..Default::default() });
    assert_contains_all(
        &render_summary(&result, false),
        &["inconclusive", "cannot fall below 0.100", "[permutations]"],
    );
    assert_contains_all(&render_file(&result, "methods.txt"), &["cannot fall below 0.100"]);
}

#[test]
fn methods_state_each_preparation_step() {
    let (survey, context) = (simulate_survey(), ExecutionContext::default());
    let mut options = PreprocessingOptions {
        transform: Some(vec!["hellinger".parse().unwrap()]),
        ..Default::default()
    };
    options.selection.conditions = vec!["season=spring,autumn".parse().unwrap()];
    let dataset =
        Dataset::from_table(survey.table).unwrap().with_metadata(survey.metadata).unwrap();
    let data = dataset.prepare(&options, InputRequirement::Dissimilarities, &context).unwrap();
    let methods =
        describe_methods(&pcoa(&data, &Default::default(), &context).unwrap().into()).to_string();
    assert_contains_all(
        &methods,
        &[
            "We kept 80 of 120 samples, selected by season (spring and autumn).",
            "after Hellinger transformation",
            "Legendre, P. & Gallagher, E. D. (2001)",
        ],
    );
}

#[test]
fn describe_lists_the_role_of_every_column() {
    let render = |data_column_count: usize| {
        let mut result = get_result("describe").clone();
        let create_column = |name: String, role| SourceColumn { name, role };
        let columns = &mut result.data_mut().origin_mut().columns;
        columns.push(create_column("plot".into(), ColumnRole::Id));
        columns.extend(
            (1..=data_column_count)
                .map(|number| create_column(format!("sp{number}"), ColumnRole::Data)),
        );
        columns.push(create_column("Total".into(), ColumnRole::Dropped));
        render_summary(&result, false)
    };
    assert_contains_all(
        &render(3),
        &["1 id plot 2 data sp1 3 data sp2 4 data sp3 5 dropped Total"],
    );
    assert_contains_all(
        &render(60),
        &["1 id plot 2-61 data sp1 … sp60 62 dropped Total", "columns.csv"],
    );
}

#[test]
fn imputation_is_reported_with_the_stress() {
    let note = ordinate_distance::TransformNote::ZerosImputed { cell_count: 5, rank: 3 };
    let step = ProvenanceStep::Transformed { note };
    let nmds =
        create_low_stress_nmds(|nmds| nmds.data.origin_mut().provenance.push(step.clone())).into();
    assert_contains_all(&render_summary(&nmds, false), &["Stress 0.0220: lowered by imputation"]);
    assert_contains_all(
        &render_file(&nmds, "methods.txt"),
        &["not comparable with the conventional limits"],
    );
    assert_contains_all(&render_file(&nmds, "ordination.svg"), &["Imputation lowers the stress"]);
}

#[test]
fn a_skipped_autotransform_is_stated_once() {
    let data = prepare(simulate_survey(), InputRequirement::Dissimilarities);
    let options = MrppOptions {
        group: "habitat".into(),
        permutations: create_design(None, None),
        ..Default::default()
    };
    let summary =
        render_summary(&mrpp(&data, &options, &ExecutionContext::default()).unwrap().into(), false);
    assert_eq!(summary.matches("Wisconsin").count(), 1, "{summary}");
}
