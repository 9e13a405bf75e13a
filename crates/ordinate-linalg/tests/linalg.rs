//! The decompositions against their definitions.

use ndarray::{Array2, Axis, array, s};
use ordinate_core::{Observer, Silent, Triangle, create_rng};
use ordinate_linalg::*;
use rand::RngExt;

fn create_random_matrix(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    let mut rng = create_rng(seed, 0);
    Array2::from_shape_fn((rows, columns), |_| f64::from(rng.random_range(0..5)))
}

fn compute_minkowski_distances(points: &Array2<f64>, power: f64) -> Triangle {
    Triangle::from_fn(points.nrows(), |i, j| {
        (&points.row(i) - &points.row(j)).mapv(|x| x.abs().powf(power)).sum().powf(1.0 / power)
    })
}

#[track_caller]
fn assert_close(actual: &Array2<f64>, expected: &Array2<f64>, tolerance: f64) {
    assert_eq!(actual.dim(), expected.dim());
    let is_close = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_close, "{actual}\ndiffers from\n{expected}");
}

#[test]
fn products_accept_views_of_any_layout() {
    let (a, b) = (create_random_matrix(9, 12, 1), create_random_matrix(12, 12, 2));
    for (a, b) in [
        (a.view(), b.t()),
        (a.slice(s![..;2, ..6]), b.slice(s![..;-2, ..;3])),
        (a.slice(s![.., 2..3]).reversed_axes(), b.slice(s![..9, 1..2])),
        (a.slice(s![.., ..0]), b.slice(s![..0, ..])),
    ] {
        assert_eq!(multiply_matrices(a, b), a.dot(&b));
    }
}

#[test]
fn decompositions_reconstruct_their_matrix() {
    for (rows, columns) in [(7, 4), (4, 7), (1, 3), (3, 1), (1, 1), (257, 9), (400, 9)] {
        let a = create_random_matrix(rows, columns, 3);
        let Svd { u, values, vt } = compute_svd(a.view()).unwrap();
        assert_close(&(u * &ndarray::arr1(&values)).dot(&vt), &a, 1e-12);
        let square = a.dot(&a.t());
        let Eigen { values, vectors } = compute_eigenpairs(square.view()).unwrap();
        assert!(values.is_sorted_by(|a, b| a >= b));
        assert_close(
            &(&vectors * &ndarray::arr1(&values)).dot(&vectors.t()),
            &square,
            1e-11 * (rows / 8 + 1) as f64,
        );
    }
    assert_eq!(compute_eigenpairs(array![[f64::NAN]].view()).unwrap_err(), Error::NotFinite);
}

#[test]
fn the_triangle_product_is_that_of_the_square_matrix() {
    for (n, count) in [(1, 1), (2, 4), (17, 5), (40, 9), (1100, 2), (1100, 19)] {
        let d = Triangle::from_fn(n, |i, j| ((i * 7 + j * 3) % 5) as f64);
        let square =
            Array2::from_shape_fn((n, n), |(i, j)| (2.0 * d.get(i, j) - 1.0) * d.get(i, j));
        let x = create_random_matrix(count, n, 4);
        let actual = multiply_triangle(
            &(&d).into(),
            Quadratic { square: 2.0, linear: -1.0 },
            x.view(),
            &Silent,
        )
        .unwrap();
        assert_eq!(actual, multiply_matrices(x.view(), square.view()));
    }
}

#[test]
fn iteration_finds_both_ends_of_the_spectrum() {
    let grid = Array2::from_shape_fn((100, 2), |(i, axis)| [i / 10, i % 10][axis] as f64);
    let equidistant = Triangle::from_fn(70, |_, _| 1.0);
    let random_distances =
        [61, 200].map(|n| compute_minkowski_distances(&create_random_matrix(n, 30, 5), 1.0));
    for d in random_distances.into_iter().chain([
        compute_minkowski_distances(&grid, 1.0),
        compute_minkowski_distances(&grid, 2.0),
        equidistant,
    ]) {
        let (n, gower) = (ordinate_core::Dissimilarities::sample_count(&d), Gower::new(&d));
        let spectrum =
            compute_eigenpairs(gower.apply(Array2::eye(n).view(), &Silent).unwrap().view())
                .unwrap();
        let options =
            EigenSolverOptions { leading_count: 3, tolerance: 1e-11, lowest_tolerance: 1e-8 };
        let result =
            compute_extreme_eigenpairs::<Error>(n, options, |x| gower.apply(x, &Silent)).unwrap();
        let is_close = |a: f64, b: f64| (a - b).abs() <= 1e-10 * spectrum.values[0];
        assert!(result.leading.values.iter().zip(&spectrum.values).all(|(&a, &b)| is_close(a, b)));
        assert!(is_close(result.lowest, spectrum.values[n - 1]));
        assert!(is_close(gower.compute_trace(&Silent).unwrap(), spectrum.values.iter().sum()));
    }
}

#[test]
fn principal_coordinates_of_euclidean_distances_are_principal_axes() {
    for n in [12, 300] {
        let points = create_random_matrix(n, 2, 6) * &array![3.0, 1.0];
        let result = compute_principal_coordinates(&compute_minkowski_distances(&points, 2.0), 3);
        assert_close(
            &result.slice(s![.., ..2]).to_owned(),
            &rotate_to_principal_axes(points.view()),
            1e-9,
        );
        assert!(result.column(2).iter().all(|&value| value == 0.0));
    }
    for (n, value) in [(0, 0.0), (3, 0.0), (90, 0.0), (90, f64::NAN)] {
        let result = compute_principal_coordinates(&Triangle::from_fn(n, |_, _| value), 4);
        assert_eq!(result, Array2::<f64>::zeros((n, 4)));
    }
}

#[test]
fn procrustes_inverts_a_similarity_transformation() {
    let target = create_random_matrix(10, 2, 7);
    let moving = target.dot(&array![[0.6, 0.8, 0.0], [0.0, 0.0, -1.0]]) * 4.0 + 2.0;
    let fit = fit_procrustes(target.view(), moving.view(), Scaling::Fit);
    assert!(fit.rmse < 1e-12 && (fit.scale - 0.25).abs() < 1e-12);
    let restored = moving.dot(&fit.rotation) * fit.scale + ndarray::arr1(&fit.translation);
    assert_close(&restored.select(Axis(1), &[0, 1]), &target, 1e-12);
    assert!(fit_procrustes(target.view(), moving.view(), Scaling::None).rmse > 1.0);
    let degenerate_fit =
        fit_procrustes(target.view(), Array2::ones((10, 2)).view(), Scaling::Symmetric);
    assert!((degenerate_fit.sum_of_squares - 1.0).abs() < 1e-12);
}

#[test]
fn solvers_can_be_cancelled() {
    struct Cancelling;
    impl Observer for Cancelling {
        fn cancelled(&self) -> bool {
            true
        }
    }
    let dissimilarities = compute_minkowski_distances(&create_random_matrix(90, 5, 8), 1.0);
    let result = try_compute_principal_coordinates(&dissimilarities, 2, &Cancelling);
    assert_eq!(result, Err(Error::Cancelled));
    let (solver, matrix) =
        (DenseSolver::new(&Cancelling), Gower::new(&dissimilarities).to_dense(&Silent).unwrap());
    assert_eq!(solver.compute_cross_product(matrix.view()), Err(Error::Cancelled));
    assert_eq!(solver.compute_eigenvalues(matrix), Err(Error::Cancelled));
    let result = solver.compute_selected_eigenpairs(Array2::eye(3), |_| 0..1);
    assert_eq!(result.unwrap_err(), Error::Cancelled);
}
