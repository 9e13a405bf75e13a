//! The optimized algorithms against their definitions, on data with many ties.

use ndarray::{Array1, Array2, ArrayView1, Axis, s};
use ordinate_core::{Silent, Triangle, Values};
use ordinate_stats::model_matrix::{Basis, build_term_columns};
use ordinate_stats::*;
use proptest::prelude::*;

use crate::*;

fn iter_pairs(sample_count: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..sample_count).flat_map(|i| (0..i).map(move |j| (i, j)))
}

fn compute_mean(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.collect();
    values.iter().sum::<f64>() / values.len() as f64
}

fn permute_samples(d: &Triangle, p: &[u32]) -> Triangle {
    Triangle::from_fn(p.len(), |i, j| d.get(p[i] as usize, p[j] as usize))
}

fn compute_pseudo_f(d: &Triangle, groups: &Groups) -> f64 {
    let (codes, sample_count, group_count) =
        (groups.codes(), groups.sample_count(), groups.group_count());
    let total: f64 =
        iter_pairs(sample_count).map(|(i, j)| d.get(i, j).powi(2) / sample_count as f64).sum();
    let within_pairs = iter_pairs(sample_count).filter(|&(i, j)| codes[i] == codes[j]);
    let within: f64 =
        within_pairs.map(|(i, j)| d.get(i, j).powi(2) / groups.sizes()[codes[i]] as f64).sum();
    (total - within) / (group_count - 1) as f64 / (within / (sample_count - group_count) as f64)
}

fn assert_one_way_matches(sample_count: usize, group_count: usize, seed: u64) {
    let (d, groups, rows) = (
        compute_bray_curtis(&draw_table(sample_count, 4, seed)),
        Groups::from_fn(sample_count, |i| i * i / 3 % group_count),
        draw_permutations(sample_count, 9),
    );
    let f = compute_pseudo_f(&d, &groups);
    let extreme_count = rows
        .iter()
        .filter(|p| compute_pseudo_f(&permute_samples(&d, p), &groups) > f - 1e-9)
        .count();
    let actual = run_one_way(&d, &groups, &create_supplied_design(rows));
    let p = ((extreme_count + 1) as f64 / 10.0).max(actual.outcome.min_p.unwrap());
    assert_close([actual.f.unwrap(), actual.outcome.p.unwrap()], &[f, p]);
}

/// Computes the Freedman-Lane p value of the `tested` term's vectors on explicit residuals.
fn compute_residual_p(
    y: &Array2<f64>,
    model: &PermanovaModel,
    term_order: [usize; 3],
    tested: usize,
    rows: &[Vec<u32>],
) -> f64 {
    let terms = build_term_columns(&model.formula, &model.predictors, y.nrows()).unwrap();
    let mut basis = Basis::with_intercept(y.nrows());
    let ranges = term_order.map(|term| basis.add_terms([&terms[term]], &Silent).unwrap());
    let (vectors, y) = (basis.vectors(), y - y.mean_axis(Axis(0)).unwrap());
    let term_vectors = vectors.slice(s![ranges[tested].clone(), ..]);
    let residuals =
        &y - vectors.t().dot(&vectors.dot(&y)) + term_vectors.t().dot(&term_vectors.dot(&y));
    let compute_ratio = |y: &Array2<f64>| {
        term_vectors.dot(y).pow2().sum() / (y.pow2().sum() - vectors.dot(y).pow2().sum())
    };
    let permute_rows =
        |p: &Vec<u32>| Array2::from_shape_fn(y.dim(), |(i, j)| residuals[(p[i] as usize, j)]);
    let extreme_count =
        rows.iter().filter(|p| compute_ratio(&permute_rows(p)) >= compute_ratio(&y)).count();
    (extreme_count + 1) as f64 / (rows.len() + 1) as f64
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn one_way_permanova_follows_its_definition(sample_count in 10..70_usize, group_count in 2..8_usize, seed: u64) {
        assert_one_way_matches(sample_count, group_count, seed);
    }

    #[test]
    fn reduced_model_residuals_follow_their_definition(sample_count in 16..40_usize, seed: u64) {
        let y = Array2::from_shape_vec((sample_count, 5), draw_table(sample_count, 5, seed).to_dense()).unwrap();
        let x = Predictor::Numeric((0..sample_count).map(|i| (i as f64).sqrt()).collect());
        let model = create_model("a + x + b", &[create_factor(sample_count, |i| i % 3), x, create_factor(sample_count, |i| i * i % 5)]);
        let (d, rows) = (survey::compute_euclidean(&y), draw_permutations(sample_count, 99));
        for by in [By::Terms, By::Margin] {
            let design = create_supplied_design(rows.clone());
            let table = compute_permanova(&d, &PermanovaModel { by, ..model.clone() }, &design, &Silent).unwrap();
            let expected = [0, 1, 2].map(|term| match by {
                By::Terms => compute_residual_p(&y, &model, [0, 1, 2], term, &rows),
                _ => compute_residual_p(&y, &model, [(term + 1) % 3, (term + 2) % 3, term], 2, &rows),
            });
            assert_close(table.rows.iter().flat_map(|row| row.outcome.p), &expected);
        }
    }

    #[test]
    fn mantel_sums_every_pair(sample_count in 8..50_usize, seed: u64) {
        let (x, y, rows) = (compute_bray_curtis(&draw_table(sample_count, 3, seed)), compute_bray_curtis(&draw_table(sample_count, 3, !seed)), draw_permutations(sample_count, 5));
        let correlate = |x: &Triangle| {
            let centre = |d: &Triangle| &ndarray::aview1(d.values()) - compute_mean(d.values().iter().copied());
            let (x, y) = (centre(x), centre(&y));
            x.dot(&y) / (x.dot(&x) * y.dot(&y)).sqrt()
        };
        let expected: Vec<f64> = rows.iter().map(|p| correlate(&permute_samples(&x, p))).collect();
        assert_close(compute_mantel((x, y, None), Correlation::Pearson, &create_supplied_design(rows), &Silent).unwrap().permuted_statistics, &expected);
    }

    #[test]
    fn simper_averages_every_pair(sample_count in 8..30_usize, seed: u64) {
        let (table, groups) = (draw_table(sample_count, 5, seed), Groups::from_fn(sample_count, |i| i % 3));
        let get_total = |i: usize| table.row(i).values.iter().sum::<f64>();
        for contrast in compute_simper(&table, &groups, SimperTies::Count, &create_free_design(0), &Silent).unwrap() {
            let (a, b) = contrast.groups;
            let between_pairs = iter_pairs(sample_count).filter(|&(i, j)| [(a, b), (b, a)].contains(&(i % 3, j % 3)));
            for Contribution { taxon_index: taxon,  average, .. } in contrast.taxa {
                let compute_distance = |i, j| (table.get(i, taxon) - table.get(j, taxon)).abs();
                assert_close([average], &[compute_mean(between_pairs.clone().map(|(i, j)| compute_distance(i, j) / (get_total(i) + get_total(j))))]);
            }
        }
    }

    #[test]
    fn silhouettes_follow_their_definition(sample_count in 8..150_usize, seed: u64) {
        let d = compute_bray_curtis(&draw_table(sample_count, 4, seed));
        let tree = Tree::new(&d, Linkage::Ward, &Silent).unwrap();
        let cut = tree.cut_into_groups(3);
        let compute_width = |i: usize| {
            let compute_mean_to = |g| compute_mean((0..sample_count).filter(|&j| j != i && cut[j] == g).map(|j| d.get(i, j)));
            let (within, nearest) = (compute_mean_to(cut[i]), compute_mean_to((cut[i] + 1) % 3).min(compute_mean_to((cut[i] + 2) % 3)));
            if within.is_nan() { 0.0 } else { (nearest - within) / nearest.max(within) }
        };
        assert_close(compute_silhouettes(&d, &tree, &[3, 6], &Silent).unwrap().remove(0).widths, &(0..sample_count).map(compute_width).collect::<Vec<_>>());
    }
}

#[test]
fn single_precision_does_not_change_the_mantel_p_value() {
    let sample_count = 301;
    let [x, y, z] = [1, 2, 3].map(|seed| compute_bray_curtis(&draw_table(sample_count, 3, seed)));
    // Exchanging two samples that are identical in `x` ties with the observed arrangement.
    let identical = iter_pairs(sample_count).filter(|&(i, j)| x.get(i, j) == 0.0).take(5);
    let swap_pair = |(i, j)| {
        let mut row: Vec<u32> = (0..sample_count as u32).collect();
        row.swap(i, j);
        row
    };
    let rows: Vec<_> =
        identical.map(swap_pair).chain(draw_permutations(sample_count, 14)).collect();
    let design = create_supplied_design(rows.clone());
    for control in [None, Some(z)] {
        let run = |x, design: &_| {
            compute_mantel((x, y.clone(), control.clone()), Correlation::Pearson, design, &Silent)
                .unwrap()
        };
        let actual = run(x.clone(), &design);
        let exact: Vec<f64> = rows
            .iter()
            .map(|p| run(permute_samples(&x, p), &create_free_design(0)).statistic)
            .collect();
        assert!(actual.permuted_statistics.iter().zip(&exact).all(|(a, b)| (a - b).abs() < 1e-7));
        assert!(
            actual.permuted_statistics[..5].iter().all(|r| (r - actual.statistic).abs() < 1e-15)
        );
        let extreme_count = exact.iter().filter(|&&r| r > actual.statistic - 1e-12).count();
        assert_eq!(actual.outcome.p, Some((extreme_count + 1) as f64 / 20.0));
    }
}

#[test]
fn permanova_across_tiles() {
    assert_one_way_matches(700, 3, 1);
}

#[test]
fn iteration_gives_the_pcoa_of_the_full_decomposition() {
    let d = compute_bray_curtis(&draw_table(150, 12, 1));
    for correction in [Correction::None, Correction::Lingoes, Correction::Cailliez] {
        let run = |all_eigenvalues| {
            compute_pcoa(
                &d,
                PcoaOptions { axis_count: 3, correction, all_eigenvalues, weights: None },
                &Silent,
            )
            .unwrap()
        };
        let (full, iterated) = (run(true), run(false));
        assert_eq!(full.min_eigenvalue < 0.0, correction == Correction::None);
        assert_close(
            [iterated.total, iterated.min_eigenvalue],
            &[full.eigenvalues.iter().sum(), full.min_eigenvalue],
        );
        assert_close(iterated.points, full.points.as_slice().unwrap());
    }
}

#[test]
fn medians_of_euclidean_data_are_those_of_the_coordinates() {
    let points = Array2::from_shape_vec((60, 6), draw_table(60, 6, 1).to_dense()).unwrap();
    let compute_distance =
        |i: usize, point: ArrayView1<f64>| (&points.row(i) - &point).mapv(|x| x * x).sum().sqrt();
    let find_median = |group: usize| {
        let update_median = |median: Array1<f64>, _| {
            let get_weight = |i: usize| {
                if i % 2 == group { compute_distance(i, median.view()).recip() } else { 0.0 }
            };
            let weights = Array1::from_shape_fn(60, get_weight);
            weights.dot(&points) / weights.sum()
        };
        (0..200).fold(Array1::from_elem(6, 0.5), update_median)
    };
    let (d, medians) =
        (Triangle::from_fn(60, |i, j| compute_distance(i, points.row(j))), [0, 1].map(find_median));
    let actual = compute_dispersion(
        &d,
        &Groups::from_fn(60, |i| i % 2),
        DispersionOptions { bias_adjust: false, ..Default::default() },
        &create_free_design(0),
        &Silent,
    );
    let expected: Vec<f64> = (0..60).map(|i| compute_distance(i, medians[i % 2].view())).collect();
    assert_close(actual.unwrap().distances.into_iter().flatten(), &expected);
}

#[test]
fn imaginary_axes_make_the_dissimilarities_euclidean() {
    // Enough axes to be computed in several blocks.
    let d = compute_bray_curtis(&draw_table(600, 12, 1));
    let axes = compute_imaginary_axes(&d, &Silent).unwrap();
    assert!(axes.ncols() > 256);
    let compute_distance = |i: usize, j: usize| (&axes.row(i) - &axes.row(j)).mapv(|x| x * x).sum();
    let real = Triangle::from_fn(600, |i, j| (d.get(i, j).powi(2) + compute_distance(i, j)).sqrt());
    let [before, after] = [&d, &real].map(|d| {
        let correction = Correction::None;
        compute_pcoa(
            d,
            PcoaOptions { axis_count: 2, correction, all_eigenvalues: true, weights: None },
            &Silent,
        )
        .unwrap()
    });
    assert_close(
        after.eigenvalues,
        &before.eigenvalues.iter().map(|x| x.max(0.0)).collect::<Vec<_>>(),
    );
}

#[test]
fn pca_of_a_wide_table_keeps_distances() {
    let table = draw_table(5, 9, 1);
    let actual = compute_pca(&table, 9, false, &Silent).unwrap();
    let sites = actual.compute_scores(PcaScaling::Sites).0 * actual.constant;
    assert_eq!(sites.ncols(), 4);
    let expected = (0..9).map(|j| (table.get(0, j) - table.get(1, j)).powi(2)).sum();
    assert_close([(&sites.row(0) - &sites.row(1)).mapv(|x| x * x).sum()], &[expected]);
}

#[test]
fn rotation_aligns_a_gradient_with_the_first_axis() {
    let points = Array2::from_shape_vec((20, 3), draw_table(20, 3, 1).to_dense()).unwrap();
    let mut gradient = points.dot(&ndarray::array![2.0, -1.0, 2.0]).to_vec();
    gradient[4] = f64::NAN;
    let rotation = compute_rotation(points.view(), &[Values::Numeric(gradient)]).unwrap();
    assert_close(&rotation.column(0) * 3.0, &[2.0, -1.0, 2.0]);
    assert_close(rotation.t().dot(&rotation), Array2::eye(3).as_slice().unwrap());
}
