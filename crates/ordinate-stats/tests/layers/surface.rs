use ndarray::{Array1, aview1};
use ordinate_stats::{SurfaceError, compute_surface};
use serde::Deserialize;

/// A fit by `ordisurf.R`.
#[derive(Deserialize)]
struct Case {
    count: usize,
    knots: usize,
    shape: String,
    noise: f64,
    deviance_explained: f64,
    effective_df: f64,
    fitted: Vec<f64>,
}

fn generate_samples(count: usize, shape: &str, noise: f64) -> (Vec<[f64; 2]>, Vec<f64>) {
    let generate_sample = |index: usize| {
        let draw = |step: f64| (index.pow(2) as f64 * step).fract();
        let x = 2.0 * (2.0 * draw(0.754_877_666_2) - 1.0).powi(3);
        let y = draw(0.569_840_291_0) - 0.5 + 0.2 * x * x;
        let signal = match shape {
            "plane" => x - 2.0 * y,
            "dome" => (-x * x - 4.0 * y * y).exp(),
            _ => (2.0 * x).sin() + y * y,
        };
        ([x, y], signal + noise * (draw(0.414_213_562_4) - 0.5))
    };
    (1..=count).map(generate_sample).unzip()
}

/// Returns the root mean square of the differences over the standard deviation of `expected`.
fn compute_relative_error(actual: &[f64], expected: &[f64]) -> f64 {
    let differences: Array1<f64> = &aview1(actual) - &aview1(expected);
    differences.pow2().mean().unwrap().sqrt() / aview1(expected).std(0.0)
}

#[test]
fn surfaces_match_ordisurf() {
    for case in serde_json::from_str::<Vec<Case>>(include_str!("ordisurf.json")).unwrap() {
        let (points, values) = generate_samples(case.count, &case.shape, case.noise);
        let fit = compute_surface(&points, &values, case.knots).unwrap();
        // Above 64 samples the basis is approximate. An error of 0.05 implies r > 0.998.
        let tolerance = if case.count <= 64 { 1e-3 } else { 0.05 };
        let errors = [
            compute_relative_error(&fit.fitted_values[..case.fitted.len()], &case.fitted),
            fit.deviance_explained / case.deviance_explained - 1.0,
            fit.effective_df / case.effective_df - 1.0,
        ];
        assert!(
            errors.iter().all(|error| error.abs() < tolerance),
            "{} of {}: {errors:?}",
            case.shape,
            case.count
        );
        let evaluated = Vec::from_iter(points.iter().map(|&point| fit.spline.evaluate(point)));
        assert!(compute_relative_error(&evaluated, &fit.fitted_values) < 1e-9);
    }
}

#[test]
fn a_plane_is_recovered_at_any_scale_and_with_duplicate_points() {
    let (points, values) = generate_samples(90, "plane", 0.0);
    for scale in [1e-9, 1.0, 1e9] {
        let points =
            Vec::from_iter(points.repeat(2).into_iter().map(|p| p.map(|x| scale * (x + 5.0))));
        let values = Vec::from_iter(values.repeat(2).into_iter().map(|value| value / scale));
        let fit = compute_surface(&points, &values, 10).unwrap();
        assert!(compute_relative_error(&fit.fitted_values, &values) < 1e-5, "{scale}");
    }
}

#[test]
fn the_fit_does_not_depend_on_the_threads() {
    let (points, values) = generate_samples(2000, "wave", 1.0);
    let [serial, parallel] = [1, 3].map(|count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap();
        pool.install(|| compute_surface(&points, &values, 10).unwrap())
    });
    assert_eq!(serial, parallel);
}

#[test]
fn degenerate_inputs_are_errors() {
    let (points, values) = generate_samples(20, "wave", 1.0);
    let line = Vec::from_iter(points.iter().map(|point| [point[0], 1.0 - 2.0 * point[0]]));
    let too_few = |actual| SurfaceError::TooFewPositions { minimum: 10, actual };
    for (points, values, basis_size, expected) in [
        (&points[..], &values[..], 3, SurfaceError::InvalidBasisSize { basis_size: 3 }),
        (&points[..5].repeat(4), &values, 10, too_few(5)),
        (&[], &[], 10, too_few(0)),
        (&points, &[0.1; 20], 10, SurfaceError::ConstantValues),
        (&line, &values, 10, SurfaceError::CollinearPositions),
    ] {
        assert_eq!(compute_surface(points, values, basis_size), Err(expected));
    }
}
