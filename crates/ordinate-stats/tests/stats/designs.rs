//! The scheme and the outcome of every test under each design.

use std::sync::atomic::{AtomicUsize, Ordering};

use ndarray::Array2;
use ordinate_core::{Factor, Observer, Silent, Table, Triangle, Values};
use ordinate_stats::*;
use serde_json::json;

use crate::*;

/// Runs every test of `groups`. For Mantel and protest, the second data set is the group index.
fn run_all_tests(table: &Table, groups: &Groups, design: &PermutationDesign) -> [TestOutcome; 8] {
    let (d, sample_count) = (compute_bray_curtis(table), table.sample_count());
    let points = Array2::from_shape_fn((sample_count, 2), |(i, j)| table.get(i, j));
    let indices = Array2::from_shape_fn((sample_count, 1), |(i, _)| groups.codes()[i] as f64);
    let factor = Values::Factor(Factor::from_labels(
        groups.codes().iter().map(|code| Some(code.to_string())),
    ));
    let contrast =
        compute_simper(table, groups, SimperTies::Ignore, design, &Silent).unwrap().remove(0);
    let matrices = (d.clone(), survey::compute_euclidean(&indices), None);
    [
        run_one_way(&d, groups, design).outcome,
        compute_anosim(&d, groups, design, &Silent).unwrap().r.outcome,
        compute_mrpp(&d, groups, Weighting::Samples, design, &Silent).unwrap().outcome,
        compute_dispersion(&d, groups, Default::default(), design, &Silent).unwrap().outcome,
        TestOutcome { p: contrast.taxa[0].p, ..contrast.outcome },
        compute_envfit(points.view(), &[factor], design, &Silent).unwrap().remove(0).outcome,
        compute_mantel(matrices, Correlation::Pearson, design, &Silent).unwrap().outcome,
        compute_protest(points.view(), indices.view(), design, &Silent)
            .unwrap()
            .correlation
            .outcome,
    ]
}

/// Draws groups that differ strongly in both location and dispersion.
fn draw_separated_table(groups: &Groups) -> Table<'static> {
    let noise = draw_table(groups.sample_count(), 4, 1);
    build_table(groups.sample_count(), 4, |i, j| {
        match (groups.codes()[i], noise.get(i, j) as usize) {
            (0, noise) => [400, 10, 300, 10][j] + noise,
            (_, noise) => [1, 200, 1, 200][j] + noise * [1, 30, 1, 60][j],
        }
    })
}

#[test]
fn no_p_value_is_below_one_over_the_arrangement_count() {
    let equal = Groups::from_fn(32, |i| i / 4);
    let unequal =
        Groups::from_fn(32, |i| [2, 5, 8, 12, 16, 21, 26].partition_point(|&end| end <= i));
    for plots in [equal, unequal] {
        let groups = Groups::from_fn(32, |i| plots.codes()[i] / 4);
        for outcome in
            run_all_tests(&draw_separated_table(&groups), &groups, &create_plot_design(&plots))
        {
            assert_eq!((outcome.arrangement_count, outcome.min_p), (Some(35.0), Some(1.0 / 35.0)));
            assert!((1.0 / 35.0..0.05).contains(&outcome.p.unwrap()), "{outcome:?}");
            assert_eq!(outcome.scheme.unwrap().unit, Unit::Plots);
        }
    }
}

#[test]
fn a_grouping_that_varies_in_some_plots_is_permuted_within_plots() {
    let groups = Groups::from_fn(24, |i| if i < 12 { i / 8 } else { i % 2 });
    let design = create_plot_design(&Groups::from_fn(24, |i| i / 4));
    for outcome in run_all_tests(&draw_table(24, 6, 1), &groups, &design) {
        let scheme = outcome.scheme.unwrap();
        assert_eq!((scheme.unit, scheme.blocks), (Unit::Samples, vec![Unit::Plots]));
        assert_eq!(outcome.arrangement_count, Some(216.0));
    }
}

#[test]
fn untestable_designs_give_no_p_value_in_any_test() {
    let (table, groups) = (draw_table(24, 6, 1), Groups::from_fn(24, |i| i / 12));
    let strata = Some(Vec::from_iter((0..24).map(|i| i / 4)));
    for (design, reason) in [
        (PermutationDesign { strata, ..create_free_design(99) }, Untestable::ConstantWithinStrata),
        (create_free_design(0), Untestable::NoPermutations),
    ] {
        assert_eq!(
            run_all_tests(&table, &groups, &design).to_vec(),
            vec![TestOutcome::from(reason); 8]
        );
    }
    let outcomes = run_all_tests(&table, &groups, &create_plot_design(&groups));
    assert_eq!(
        outcomes[..6],
        vec![TestOutcome::from(Untestable::NoReplication { unit: Unit::Plots }); 6]
    );
    assert_eq!((outcomes[6].p, outcomes[7].p), (None, None));
}

#[test]
fn small_designs_are_enumerated_and_ties_count_as_extreme() {
    // Of the ten splits of six samples, the observed one separates them best.
    let groups = Groups::from_fn(6, |i| i / 3);
    let outcomes = run_all_tests(&draw_separated_table(&groups), &groups, &create_free_design(99));
    assert!(outcomes.iter().all(|outcome| outcome.is_complete && outcome.permutation_count == 719));
    assert!(outcomes[..3].iter().all(|outcome| outcome.p == Some(0.1)));
}

#[test]
fn pairwise_comparisons_report_their_smallest_attainable_p() {
    let (d, groups, design) =
        (draw_dissimilarities(12, 1), Groups::from_fn(12, |i| i / 3), create_free_design(999));
    let model = create_model("g", &[Predictor::Factor(groups.clone())]);
    let options = DispersionOptions { pairwise: Some(Adjustment::Holm), ..Default::default() };
    fn assert_floor<T>(pairs: Vec<Comparison<T>>) {
        assert_close(pairs.iter().flat_map(|pair| pair.outcome.min_p), &[0.1; 6]);
        assert_close(pairs.iter().flat_map(|pair| pair.min_p_adjusted), &[0.6; 6]);
        assert!(pairs.iter().all(|pair| pair.p_adjusted >= pair.min_p_adjusted));
    }
    assert_floor(
        compute_pairwise_permanova(&d, &model, &Default::default(), &design, &Silent).unwrap(),
    );
    assert_floor(compute_pairwise_anosim(&d, &groups, Adjustment::Holm, &design, &Silent).unwrap());
    assert_floor(compute_dispersion(&d, &groups, options, &design, &Silent).unwrap().pairs);
}

#[test]
fn dispersion_excludes_groups_of_one_sample() {
    let (d, groups) =
        (draw_dissimilarities(13, 1), Groups::from_fn(13, |i| if i == 12 { 1 } else { i % 2 * 2 }));
    let options = DispersionOptions { pairwise: Some(Adjustment::Holm), ..Default::default() };
    let run = |d: &Triangle, groups: &Groups| {
        compute_dispersion(d, groups, options, &create_free_design(99), &Silent).unwrap()
    };
    let actual = run(&d, &groups);
    let expected = run(&Triangle::from_fn(12, |i, j| d.get(i, j)), &Groups::from_fn(12, |i| i % 2));
    assert_eq!((actual.f, actual.outcome), (expected.f, expected.outcome));
    assert_eq!(
        (actual.excluded_groups, actual.distances[12], actual.means[1]),
        (vec![1], None, None)
    );
    assert_eq!(actual.pairs[0].levels, [[0], [2]]);
}

#[test]
fn parametric_p_values_need_independent_samples() {
    let (d, groups) = (draw_dissimilarities(24, 1), Groups::from_fn(24, |i| i / 12));
    let options = DispersionOptions { pairwise: Some(Adjustment::Holm), ..Default::default() };
    for (design, is_free) in [
        (create_free_design(9), true),
        (create_plot_design(&Groups::from_fn(24, |i| i / 2)), false),
    ] {
        let result = compute_dispersion(&d, &groups, options, &design, &Silent).unwrap();
        assert_eq!(result.p_parametric.is_some(), is_free);
        assert_eq!(result.pairs[0].result.unwrap().p_parametric.is_some(), is_free);
    }
}

#[test]
fn envfit_selects_the_samples_and_the_scheme_of_each_variable() {
    let points = Array2::from_shape_vec((24, 2), draw_table(24, 2, 1).to_dense()).unwrap();
    let create_variable =
        |get_value: fn(i32) -> f64| Values::Numeric((0..24).map(get_value).collect());
    let variables = [
        create_variable(|i| if i == 5 { f64::NAN } else { f64::from(i / 3) }),
        create_variable(|i| f64::from(i % 3)),
        create_variable(|i| f64::from(i / 3)),
        create_variable(|_| 1.0),
    ];
    let fits = compute_envfit(
        points.view(),
        &variables,
        &create_plot_design(&Groups::from_fn(24, |i| i / 3)),
        &Silent,
    );
    let describe_fit = |fit: VariableFit| {
        (fit.sample_count, fit.outcome.scheme.map(|s| (s.unit, s.approximation)))
    };
    let expected = [
        (23, Some((Unit::Plots, Some(Approximation::WeightedUnits)))),
        (24, Some((Unit::Samples, None))),
        (24, Some((Unit::Plots, None))),
        (24, None),
    ];
    assert_eq!(Vec::from_iter(fits.unwrap().into_iter().map(describe_fit)), expected);
}

#[test]
fn inconsistent_designs_are_errors() {
    let run = |design| {
        compute_anosim(&draw_dissimilarities(3, 1), &Groups::new(&[0, 0, 1]), &design, &Silent)
    };
    let design = PermutationDesign {
        strata: Some(vec![0, 0, 1]),
        ..create_plot_design(&Groups::new(&[0, 1, 1]))
    };
    assert_eq!(run(design), Err(Error::PlotAcrossStrata { sample_index: 2 }));
    assert_eq!(
        run(create_supplied_design(vec![vec![1, 1, 0]])),
        Err(Error::InvalidPermutation { row_index: 0 })
    );
    let design = create_plot_design(&Groups::new(&[0, 1]));
    assert_eq!(run(design), Err(Error::SampleCountMismatch { expected: 3, actual: 2 }));
}

#[test]
fn results_do_not_depend_on_the_thread_count() {
    let (d, groups) = (draw_dissimilarities(1100, 1), Groups::from_fn(1100, |i| i / 70 % 5));
    let depth = Predictor::Numeric((0..1100).map(f64::from).collect());
    let model = create_model("depth + g", &[depth, Predictor::Factor(groups.clone())]);
    let plot_design = PermutationDesign {
        permutation_count: 70,
        ..create_plot_design(&Groups::from_fn(1100, |i| i / 70))
    };
    let options = PcoaOptions {
        axis_count: 3,
        correction: Correction::None,
        all_eigenvalues: false,
        weights: None,
    };
    let run = |thread_count| {
        rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap().install(|| {
            let pcoa = compute_pcoa(&d, options, &Silent).unwrap();
            let scale = compute_configuration_scale(pcoa.points.view(), &d, Some(1.0), 1);
            let table = compute_permanova(&d, &model, &plot_design, &Silent).unwrap();
            let mrpp =
                compute_mrpp(&d, &groups, Weighting::Samples, &create_free_design(70), &Silent);
            (pcoa.points, pcoa.total, scale, table, mrpp.unwrap())
        })
    };
    assert_eq!(run(1), run(3));
}

#[test]
fn every_job_can_be_cancelled_after_it_has_started() {
    struct CancelOnSecondPoll(AtomicUsize);
    impl Observer for CancelOnSecondPoll {
        fn cancelled(&self) -> bool {
            self.0.fetch_add(1, Ordering::Relaxed) > 0
        }
    }
    let (table, groups, design) =
        (draw_table(80, 6, 1), Groups::from_fn(80, |i| i % 3), create_free_design(99));
    let (d, model) =
        (compute_bray_curtis(&table), create_model("g", &[Predictor::Factor(groups.clone())]));
    let points = Array2::from_shape_vec((80, 6), table.to_dense()).unwrap();
    let tree = Tree::new(&d, Linkage::Average, &Silent).unwrap();
    let options = PcoaOptions {
        axis_count: 2,
        correction: Correction::None,
        all_eigenvalues: true,
        weights: None,
    };
    let create_observer = || CancelOnSecondPoll(AtomicUsize::new(0));
    let errors = [
        compute_permanova(&d, &model, &design, &create_observer()).err(),
        compute_pairwise_permanova(&d, &model, &Default::default(), &design, &create_observer())
            .err(),
        compute_anosim(&d, &groups, &design, &create_observer()).err(),
        compute_mrpp(&d, &groups, Weighting::Samples, &design, &create_observer()).err(),
        compute_dispersion(&d, &groups, Default::default(), &design, &create_observer()).err(),
        compute_simper(&table, &groups, SimperTies::Count, &design, &create_observer()).err(),
        compute_taxon_envfit(points.view(), &table, &design, &create_observer()).err(),
        compute_mantel(
            (d.clone(), d.clone(), None),
            Correlation::Kendall,
            &design,
            &create_observer(),
        )
        .err(),
        compute_protest(points.view(), points.view(), &design, &create_observer()).err(),
        compute_pca(&table, 2, false, &create_observer()).err(),
        compute_pcoa(&d, options, &create_observer()).err(),
        Tree::new(&d, Linkage::Ward, &create_observer()).err(),
        Tree::new(&d, Linkage::Single, &CancelOnSecondPoll(AtomicUsize::new(1))).err(),
        compute_cophenetic_correlation(&d, &tree, &create_observer()).err(),
        compute_silhouettes(&d, &tree, &[2], &create_observer()).err(),
    ];
    assert_eq!(errors.to_vec(), vec![Some(Error::Cancelled); 15]);
}

#[test]
fn options_and_reasons_keep_their_stored_forms() {
    let values = (
        (By::Terms, Centre::Median, Weighting::DegreesOfFreedom, Linkage::Average),
        (
            Correction::Lingoes,
            Correlation::Pearson,
            PcaScaling::Species,
            Adjustment::FalseDiscovery,
        ),
        Untestable::NoReplication { unit: Unit::Plots },
    );
    let expected = json!([
        ["terms", "spatial median", "n - 1", "average"],
        ["lingoes", "Pearson's r", 2, "fdr"],
        {"code": "no_replication", "unit": {"code": "plots"}},
    ]);
    assert_eq!(serde_json::to_value(&values).unwrap(), expected);
    assert_eq!(values, serde_json::from_value(expected).unwrap());
    assert!(serde_json::from_value::<PcaScaling>(json!(3)).is_err());
}
