use ndarray::Array2;
use ordinate_core::{Dissimilarities, Silent, Triangle, create_rng, pair_count};
use proptest::prelude::*;

use super::quantizer::{CODES_PER_SEGMENT, OFFSET_BITS};
use super::*;
use crate::test_support::*;
use crate::{
    DisparityTargets, ExactStress, Locator, Objective, RankedDissimilarities, StressCriterion,
    Ties, detect_simd_levels,
};

fn quantize_triangle(triangle: &Triangle, ties: Ties) -> QuantizedDissimilarities<'static> {
    QuantizedDissimilarities::new(triangle, Quantizer::new(triangle.values(), ties), &Silent)
        .unwrap()
}

fn fit_spline(quantized: &QuantizedDissimilarities, points: &Array2<f64>) -> MonotoneSpline {
    let initial = MonotoneSpline::linear(quantized.quantizer(), None);
    let mut objective = SplineStress::new(quantized, points.nrows(), initial);
    for _ in 0..5 {
        objective.refit_spline(points.view()).unwrap();
    }
    objective.spline
}

/// The scalar reference for d − d̂ of one pair.
fn compute_reference_residual(code: u16, d: f64, knot_values: &[f64]) -> f64 {
    let (segment, offset) = (usize::from(code >> OFFSET_BITS), u32::from(code) % CODES_PER_SEGMENT);
    let (start, end) = (knot_values[segment], knot_values[segment + 1]);
    if offset > 0 {
        return d - start - f64::from(offset) / f64::from(CODES_PER_SEGMENT) * (end - start);
    }
    let lower = if segment == 0 { 0.0 } else { start };
    let upper = if segment + 2 == knot_values.len() { f64::MAX } else { end };
    d - d.clamp(lower, upper)
}

/// The scalar reference for stress².
fn evaluate_reference(quantized: &QuantizedDissimilarities, parameters: &[f64], k: usize) -> f64 {
    let n = quantized.sample_count();
    let (coordinates, knot_values) = parameters.split_at(n * k);
    let points = Array2::from_shape_vec((n, k), coordinates.to_vec()).unwrap();
    let (mut numerator, mut denominator) = (0.0, 0.0);
    for (i, j) in iterate_pairs(n) {
        let d = compute_distance(&points, i, j);
        numerator += compute_reference_residual(quantized.get_code(i, j), d, knot_values).powi(2);
        denominator += d * d;
    }
    numerator / denominator
}

proptest! {
    #![proptest_config(create_proptest_config(24))]

    #[test]
    fn quantization_preserves_order_and_ties(
        n in 3..70usize, level_count in 1..3000u32, exponent in -9..9i32, seed: u64,
    ) {
        let mut triangle = generate_tied_problem(n, 2, level_count, seed).1;
        triangle.values_mut().iter_mut().for_each(|value| *value *= 10f64.powi(exponent));
        let quantized = quantize_triangle(&triangle, Ties::Weak);
        let mut pairs = Vec::new();
        for i in 0..n {
            let (mut row, mut encoded) = (vec![0; n], vec![0; i]);
            quantized.copy_row(i, &mut row);
            quantized.quantizer().encode(triangle.row(i), &mut encoded);
            prop_assert!((0..n).all(|j| row[j] == quantized.get_code(i, j)));
            prop_assert!(row[i] == MISSING_CODE && row[..i] == encoded);
            pairs.extend(triangle.row(i).iter().copied().zip(encoded));
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        prop_assert!(pairs.array_windows().all(|[a, b]| a.1 <= b.1 && (a.0 != b.0 || a.1 == b.1)));
        prop_assert!(pairs[pairs.len() - 1].1 < MISSING_CODE);
    }

    #[test]
    fn kernel_matches_the_scalar_reference(
        n in 5..36usize, k in 1..7usize, level_count in 2..60u32, seed: u64,
    ) {
        let (points, triangle) = generate_tied_problem(n, k, level_count, seed);
        let quantized = quantize_triangle(&triangle, Ties::Weak);
        let spline = fit_spline(&quantized, &points);
        let create_objective = || SplineStress::new(&quantized, n, spline.clone());
        let mut parameters: Vec<f64> = points.iter().copied().collect();
        create_objective().initialize_parameters(points.view(), &mut parameters).unwrap();
        let (coordinates, knot_values) = parameters.split_at(n * k);
        let expected = compute_numerical_gradient(coordinates, |coordinates| {
            evaluate_reference(&quantized, &[coordinates, knot_values].concat(), k)
        });
        for (name, level) in detect_simd_levels() {
            let mut objective = create_objective().with_simd_level(level);
            let (value, gradient) = evaluate_objective(&mut objective, &mut parameters.clone());
            prop_assert!((value - evaluate_reference(&quantized, &parameters, k)).abs() < 1e-6, "{name}");
            prop_assert!(gradient.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-6), "{name}");
        }
    }

    #[test]
    fn binned_stress_matches_exact_stress(
        n in 30..90usize, k in 1..4usize, level_count in 2..200u32, is_strong: bool, seed: u64,
    ) {
        let (points, triangle) = generate_tied_problem(n, k, level_count, seed);
        let ties = if is_strong { Ties::Strong } else { Ties::Weak };
        let criterion = StressCriterion { ties, ..StressCriterion::default() };
        let ranked = RankedDissimilarities::new(&triangle, criterion, &Silent).unwrap();
        let expected = ExactStress::new(&ranked, None).decompose_stress(points.view()).unwrap();
        let quantized = quantize_triangle(&triangle, ties);
        let spline = fit_spline(&quantized, &points);
        for (name, level) in detect_simd_levels() {
            let objective = BinnedIsotonicStress::new(&quantized, &spline, triangle.values(), ties);
            let actual = objective.with_simd_level(level).decompose_stress(points.view()).unwrap();
            prop_assert!((actual.stress - expected.stress).abs() < 1e-5, "{name} {actual:?} {expected:?}");
            prop_assert!((actual.linear_r2 - expected.linear_r2).abs() < 1e-3, "{name}");
            let mut goodness = actual.goodness.iter().zip(&expected.goodness);
            prop_assert!(goodness.all(|(a, b)| (a - b).abs() < 2e-4), "{name}");
        }
    }

    #[test]
    fn locator_is_no_worse_than_grid_search(n in 20..60usize, level_count in 3..40u32, seed: u64) {
        let (points, triangle) = generate_tied_problem(n + 1, 2, level_count, seed);
        let quantized = quantize_triangle(&triangle, Ties::Weak);
        let spline = fit_spline(&quantized, &points);
        let squares = iterate_pairs(n + 1).map(|(i, j)| compute_distance(&points, i, j).powi(2));
        let rms_distance = (squares.sum::<f64>() / pair_count(n + 1) as f64).sqrt();
        let compute_reference_loss = |x: f64, y: f64| {
            let residuals = (0..n).map(|j| {
                let d = (points[[j, 0]] - x).hypot(points[[j, 1]] - y) / rms_distance;
                compute_reference_residual(quantized.get_code(n, j), d, &spline.knot_values)
            });
            residuals.map(|residual| residual.powi(2)).sum::<f64>() / n as f64
        };
        let grid_minimum = (0..1600)
            .map(|i| compute_reference_loss(f64::from(i / 40) / 13.0 - 1.5, f64::from(i % 40) / 13.0 - 1.5))
            .fold(f64::MAX, f64::min);
        for (name, level) in detect_simd_levels() {
            let locator = Locator::new(points.view(), n, quantized.quantizer(), &spline, 0.0)
                .with_simd_level(level)
                .with_candidates(48, &mut create_rng(1, 1));
            let mut targets = DisparityTargets::default();
            locator.load_targets(&mut targets, |codes| quantized.copy_row(n, codes));
            let initial = locator.find_initial_position(&mut targets);
            let refined = locator.refine_position(&targets, initial.point.view(), 20);
            let expected_loss = compute_reference_loss(refined.point[0], refined.point[1]);
            prop_assert!((refined.loss - expected_loss).abs() < 1e-6, "{name}");
            prop_assert!(refined.loss < grid_minimum + 1e-4, "{name} {} {grid_minimum}", refined.loss);
        }
    }
}

#[test]
fn multi_chunk_prefix_matches_the_scalar_reference() {
    let (points, triangle) = generate_tied_problem(803, 2, 40, 3);
    let quantized = quantize_triangle(&triangle, Ties::Weak);
    let prefix = points.slice(ndarray::s![..700, ..]);
    let mut parameters: Vec<f64> = prefix.iter().copied().collect();
    let mut objective = SplineStress::new(&quantized, 700, fit_spline(&quantized, &points));
    objective.initialize_parameters(prefix, &mut parameters).unwrap();
    let actual = evaluate_objective(&mut objective, &mut parameters).0;
    let selected = quantized.select_samples(&Vec::from_iter(0..700));
    assert!((actual - evaluate_reference(&selected, &parameters, 2)).abs() < 1e-7);
}

#[test]
fn streamed_pairs_give_the_results_of_stored_ones() {
    let (points, triangle) = generate_tied_problem(803, 2, 300, 5);
    let stored = quantize_triangle(&triangle, Ties::Weak);
    let (source, quantizer) =
        (triangle.select(&Vec::from_iter(0..803)), stored.quantizer().clone());
    let streamed =
        QuantizedDissimilarities::with_streamed_rows(source, 272, quantizer, &Silent).unwrap();
    let spline = fit_spline(&stored, &points);
    let [expected, actual] = [&stored, &streamed].map(|quantized| {
        let mut parameters: Vec<f64> = points.iter().copied().collect();
        let mut objective = SplineStress::new(quantized, 803, spline.clone());
        objective.initialize_parameters(points.view(), &mut parameters).unwrap();
        evaluate_objective(&mut objective, &mut parameters)
    });
    assert_eq!(actual, expected);

    let ranked =
        RankedDissimilarities::new(&triangle, StressCriterion::default(), &Silent).unwrap();
    let expected = ExactStress::new(&ranked, None).compute_stress(points.view()).unwrap();
    let mut objective =
        BinnedIsotonicStress::new(&streamed, &spline, triangle.values(), Ties::Weak);
    assert!((objective.decompose_stress(points.view()).unwrap().stress - expected).abs() < 1e-5);
    streamed.visit_rows(260..300, 272, |i, codes| {
        assert!(codes.iter().enumerate().all(|(j, &code)| code == stored.get_code(i, j)));
    });
}

#[test]
fn path_lengths_count_the_steps_along_a_chain() {
    // Sample 40 is isolated.
    let is_edge = |i: usize, j: usize| i.max(j) < 40 && (i * 7 % 40).abs_diff(j * 7 % 40) == 1;
    let triangle = Triangle::from_fn(41, |i, j| if is_edge(i, j) { 0.5 } else { 1.0 });
    let graph = NeighbourGraph::new(&quantize_triangle(&triangle, Ties::Weak), 41, |_| 3);
    let lengths = graph.compute_path_lengths(&Vec::from_iter(0..40), &Silent).unwrap();
    for (source, lengths) in lengths.iter().enumerate() {
        assert!(
            (0..40).all(|i| usize::from(lengths[i]) == 3 * (i * 7 % 40).abs_diff(source * 7 % 40))
        );
        assert_eq!(lengths[40], NeighbourGraph::UNREACHABLE);
    }
}
