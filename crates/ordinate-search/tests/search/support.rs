use ndarray::{Array2, ArrayView2};
use ordinate_core::{ExecutionContext, Silent, Table, Triangle};
use ordinate_distance::{Distance, Step, transform_table};
use ordinate_optim::{ExactStress, RankedDissimilarities, StressCriterion};
use ordinate_search::{InitialConfiguration, SearchOptions, Solution, run_nmds};
use ordinate_simulate::{Shape, simulate_community};

fn compute_bray_curtis(table: &Table) -> Triangle {
    Triangle::collect(&Distance::default().prepare(table).unwrap())
}

pub fn simulate_dissimilarities(shape: Shape, sample_count: usize) -> Triangle {
    let table = simulate_community(shape, sample_count, 1).table;
    compute_bray_curtis(
        &transform_table(&table, &[Step::Sqrt], &Distance::default()).unwrap().table,
    )
}

/// Bray-Curtis dissimilarities of 30 samples along two gradients. The counts use only integer
/// arithmetic, so R builds the same table.
pub fn create_reference_problem() -> Triangle {
    let compute_count = |i: i32, j: i32| {
        let offset = (i * 7 % 30 - j * 2).abs() / 2 + (i * 11 % 13 - j * 5 % 13).abs() / 2;
        f64::from((6 - offset + (i * i + 3 * j * j + i * j) % 3).max(0))
    };
    let counts: Vec<f64> =
        (0..30).flat_map(|i| (0..14).map(move |j| compute_count(i, j))).collect();
    compute_bray_curtis(&Table::from_dense(
        vec![String::new(); 30],
        vec![String::new(); 14],
        &counts,
    ))
}

/// Options for exactly `tries` random starts.
pub fn create_options(tries: usize) -> SearchOptions {
    SearchOptions::default().with_tries(tries, Some(tries))
}

pub fn run_search(triangle: &Triangle, options: &SearchOptions) -> Solution {
    run_nmds(triangle, options, &InitialConfiguration::Pcoa, &ExecutionContext::default()).unwrap()
}

pub fn compute_exact_stress(triangle: &Triangle, points: ArrayView2<f64>) -> f64 {
    let ranked = RankedDissimilarities::new(triangle, StressCriterion::default(), &Silent).unwrap();
    ExactStress::new(&ranked, None).compute_stress(points).unwrap()
}

pub fn compute_distance(points: &Array2<f64>, i: usize, j: usize) -> f64 {
    (&points.row(i) - &points.row(j)).pow2().sum().sqrt()
}
