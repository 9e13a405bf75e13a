//! The analyses that read dissimilarities in passes, across bands, tiles, slabs and memory bounds.

use ndarray::Array2;
use ordinate_core::{CondensedMatrix, Silent, TileMemory, TiledDissimilarities, Triangle};
use ordinate_distance::{Distance, Index};
use ordinate_stats::*;

use crate::*;

/// More than one tile of columns, and not a whole number of strips.
const SAMPLE_COUNT: usize = 1061;

fn create_groups(group_count: usize) -> Groups {
    Groups::from_fn(SAMPLE_COUNT, |i| (i * i / 7 + i) % group_count)
}

#[test]
fn results_do_not_depend_on_the_memory_bounds() {
    let (d, groups) = (draw_dissimilarities(SAMPLE_COUNT, 1), create_groups(5));
    let depth = Predictor::Numeric((0..SAMPLE_COUNT).map(|i| (i as f64).sin()).collect());
    let factor = Predictor::Factor(groups.clone());
    let models = [
        create_model("g", std::slice::from_ref(&factor)),
        create_model("g * h", &[factor.clone(), create_factor(SAMPLE_COUNT, |i| i % 2)]),
        create_model("g + depth", &[factor, depth]),
    ];
    let design = create_free_design(70);
    let run = |d: &TiledDissimilarities| {
        let options = PcoaOptions {
            axis_count: 2,
            correction: Correction::None,
            all_eigenvalues: false,
            weights: None,
        };
        let pcoa = compute_pcoa(d, options, &Silent).unwrap();
        let options = DispersionOptions { centre: Centre::Centroid, ..Default::default() };
        (
            (pcoa.points, pcoa.total),
            models.each_ref().map(|model| compute_permanova(d, model, &design, &Silent).unwrap()),
            compute_mrpp(d, &groups, Weighting::Samples, &design, &Silent).unwrap(),
            compute_anosim(d, &groups, &design, &Silent).unwrap(),
            compute_dispersion(d, &groups, options, &design, &Silent).unwrap(),
        )
    };
    let (expected, values) = (run(&(&d).into()), d.to_condensed());
    let source = CondensedMatrix::new(SAMPLE_COUNT, &values).unwrap();
    for (cache_bytes, workspace_bytes) in [(0, 200_000), (1_000_000, 4_000_000)] {
        let memory = TileMemory { cache_bytes, workspace_bytes };
        let tiles = TiledDissimilarities::new(&source).with_memory(memory, &Silent).unwrap();
        assert!(run(&tiles) == expected, "{memory:?}");
    }
}

/// Computes the mean of `values` within and between `groups`, whose labels are permuted.
fn compute_pair_means(values: &Triangle, groups: &Groups, permutation: &[u32]) -> [f64; 2] {
    let get_group = |i: usize| groups.codes()[permutation[i] as usize];
    let mut sums = [[0.0; 2]; 2];
    for (i, j) in (0..SAMPLE_COUNT).flat_map(|i| (0..i).map(move |j| (i, j))) {
        let sums = &mut sums[usize::from(get_group(i) != get_group(j))];
        *sums = [sums[0] + values.get(i, j), sums[1] + 1.0];
    }
    sums.map(|[sum, count]| sum / count)
}

#[test]
fn permuted_sums_follow_their_definitions() {
    // Most pairs share one value in the middle of the range.
    let d = Triangle::from_fn(SAMPLE_COUNT, |i, j| match (i * 31 + j * j) % 1009 {
        ..600 => 800.5,
        value => value as f64,
    });
    let mut sorted = d.values().to_vec();
    sorted.sort_by(f64::total_cmp);
    let ranks = Triangle::from_fn(SAMPLE_COUNT, |i, j| {
        let below = sorted.partition_point(|&x| x < d.get(i, j));
        (below + sorted.partition_point(|&x| x <= d.get(i, j)) + 1) as f64 / 2.0
    });
    let permutations = draw_permutations(SAMPLE_COUNT, 9);
    let (design, identity) =
        (create_supplied_design(permutations.clone()), Vec::from_iter(0..SAMPLE_COUNT as u32));
    for groups in [2, 7, 300].map(create_groups) {
        let compute_r = |permutation: &Vec<u32>| {
            let [within, between] = compute_pair_means(&ranks, &groups, permutation);
            (between - within) / (sorted.len() as f64 / 2.0)
        };
        let actual = compute_anosim(&d, &groups, &design, &Silent).unwrap().r;
        assert_close([compute_r(&identity)], &[actual.statistic]);
        assert_close(permutations.iter().map(compute_r), &actual.permuted_statistics);

        let compute_delta = |permutation: &[u32]| compute_pair_means(&d, &groups, permutation)[0];
        let (actual, delta) = (
            compute_mrpp(&d, &groups, Weighting::Pairs, &design, &Silent).unwrap(),
            compute_delta(&identity),
        );
        let count = permutations.iter().filter(|p| compute_delta(p) <= delta).count();
        assert_close(
            [actual.delta, actual.outcome.p.unwrap()],
            &[delta, (count + 1) as f64 / 10.0],
        );
    }
}

#[test]
fn sums_between_cells_give_the_p_values_of_dense_products() {
    let (d, design) = (draw_dissimilarities(SAMPLE_COUNT, 2), create_free_design(199));
    // A numeric variable with two values spans the same columns as a factor.
    let numeric = Predictor::Numeric((0..SAMPLE_COUNT).map(|i| (i / 3 % 2) as f64).collect());
    for by in [By::Terms, By::Margin] {
        let [actual, expected] =
            [create_factor(SAMPLE_COUNT, |i| i / 3 % 2), numeric.clone()].map(|h| {
                let model = create_model("g * h", &[Predictor::Factor(create_groups(5)), h]);
                let table =
                    compute_permanova(&d, &PermanovaModel { by, ..model }, &design, &Silent);
                Vec::from_iter(table.unwrap().rows.iter().map(|row| row.outcome.p.unwrap()))
            });
        assert_eq!(actual, expected);
    }
}

#[test]
fn mantel_gives_one_test_for_points_and_for_their_stored_distances() {
    let table = draw_table(SAMPLE_COUNT, 3, 4);
    let (d, design) = (compute_bray_curtis(&table), create_free_design(40));
    let source = Distance::new(Index::Bray).prepare(&table).unwrap();
    let create_locations = |extent: f64| {
        let get_location = |i: f64| [extent * (i * i).sin(), 40.0 + 2.0 * extent * i.cos()];
        let locations = Vec::from_iter((0..SAMPLE_COUNT).map(|i| get_location((i / 2) as f64)));
        PointDistances::from_locations(&locations).unwrap()
    };
    let points = Array2::from_shape_fn((SAMPLE_COUNT, 5), |(i, j)| 1e9 + (i * i % (j + 9)) as f64);
    let euclidean = PointDistances::from_points(points.view()).unwrap();
    for points in [1e-4, 15.0, 90.0].map(create_locations).into_iter().chain([euclidean]) {
        let run = |x: MantelMatrix, y: MantelMatrix| {
            compute_mantel((x, y, None), Correlation::Pearson, &design, &Silent).unwrap()
        };
        let (stored, read_source) =
            (Triangle::collect(&points), || TiledDissimilarities::new(&source));
        let expected = run(d.clone().into(), stored.clone().into());
        assert_eq!(run(MantelMatrix::Tiles(read_source()), stored.into()), expected);
        let actual = run(MantelMatrix::Tiles(read_source()), MantelMatrix::Points(points));
        assert_eq!((actual.statistic, actual.outcome), (expected.statistic, expected.outcome));
        let mut pairs = actual.permuted_statistics.iter().zip(&expected.permuted_statistics);
        assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-7));
    }
}

#[test]
fn simper_follows_its_definition_for_very_unequal_totals() {
    let table =
        build_table(150, 4, |i, j| ((i * i + j * i + j) % 5 + usize::from(j == 0)) << (i % 23));
    let groups = Groups::from_fn(150, |i| i % 23 / 8);
    let get_total = |i: usize| table.row(i).values.iter().sum::<f64>();
    let contrasts =
        compute_simper(&table, &groups, SimperTies::Count, &create_free_design(0), &Silent);
    let members = groups.collect_members();
    for Contrast { groups: (a, b), taxa, .. } in contrasts.unwrap() {
        for Contribution { taxon_index: taxon, average, sd, .. } in taxa {
            let pairs = members[a].iter().flat_map(|&i| members[b].iter().map(move |&j| (i, j)));
            let compute_contribution = |(i, j)| {
                (table.get(i, taxon) - table.get(j, taxon)).abs() / (get_total(i) + get_total(j))
            };
            let values = ndarray::Array1::from_iter(pairs.map(compute_contribution));
            assert!((average / values.mean().unwrap() - 1.0).abs() < 1e-12);
            assert!((sd / values.std(1.0) - 1.0).abs() < 1e-11);
        }
    }
}

#[test]
fn mantel_sums_between_the_cells_of_a_variable_with_few_values() {
    let (d, rows) = (draw_dissimilarities(200, 5), draw_permutations(200, 6));
    let y = Triangle::from_fn(200, |i, j| (i * i % 11).abs_diff(j * j % 11) as f64);
    for method in [Correlation::Pearson, Correlation::Spearman] {
        let run = |x: Triangle, design| {
            compute_mantel((x, y.clone(), None), method, &design, &Silent).unwrap()
        };
        let compute_expected = |p: &Vec<u32>| {
            let permuted = Triangle::from_fn(200, |i, j| d.get(p[i] as usize, p[j] as usize));
            run(permuted, create_free_design(0)).statistic
        };
        let actual = run(d.clone(), create_supplied_design(rows.clone())).permuted_statistics;
        assert_close(rows.iter().map(compute_expected), &actual);
    }
}
