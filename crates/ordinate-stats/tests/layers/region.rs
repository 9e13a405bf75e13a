use ordinate_core::{SeededRng, Silent, create_rng};
use ordinate_stats::compute_mean_region;
use rand::RngExt;

/// Populations whose mean is the origin.
#[derive(Clone, Copy, Debug)]
enum Population {
    /// Elongated and oblique.
    Normal,
    /// Exponential on one axis.
    Skewed,
}

fn draw_point(population: Population, rng: &mut SeededRng) -> [f64; 2] {
    let [u, v, w] = [(); 3].map(|()| 1.0 - rng.random::<f64>());
    let (sin, cos) = (std::f64::consts::TAU * v).sin_cos();
    let [x, y] = [sin, cos].map(|component| component * (-2.0 * u.ln()).sqrt());
    match population {
        Population::Normal => [3.0 * x + y, x - 0.2 * y],
        Population::Skewed => [-w.ln() - 1.0, y],
    }
}

fn simulate_coverage(population: Population, count: usize, level: f64, trial_count: u64) -> f64 {
    let is_covered = |&trial: &u64| {
        let rng = &mut create_rng(count as u64, trial);
        let points = Vec::from_iter((0..count).map(|_| draw_point(population, rng)));
        compute_mean_region(&points, level, 199, trial, &Silent)
            .unwrap()
            .unwrap()
            .contains([0.0; 2])
    };
    (0..trial_count).filter(is_covered).count() as f64 / trial_count as f64
}

#[test]
fn regions_cover_the_population_mean() {
    for population in [Population::Normal, Population::Skewed] {
        for (count, level, max_coverage) in [(4, 0.95, 0.995), (10, 0.95, 0.99), (40, 0.8, 0.85)] {
            let coverage = simulate_coverage(population, count, level, 600);
            let min_coverage = level - 3.0 * (level * (1.0 - level) / 600.0).sqrt();
            assert!(
                (min_coverage..max_coverage).contains(&coverage),
                "{population:?}, n = {count}: {coverage}"
            );
        }
    }
}

#[test]
fn points_on_one_line_have_no_region() {
    for points in [[[1.0, 2.0]; 4], [[0.0, 0.0], [1.0, 2.0], [2.0, 4.0], [5.0, 10.0]]] {
        assert_eq!(compute_mean_region(&points, 0.95, 99, 1, &Silent), Ok(None));
    }
}
