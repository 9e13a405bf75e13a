//! Simulated community surveys.

use std::f64::consts::TAU;

use ndarray::Array2;
use ordinate_core::{SeededRng, Table, Triangle};
use ordinate_distance::{Distance, Index};
use ordinate_stats::model_matrix::build_term_columns;
use ordinate_stats::{Formula, Groups, Predictor};
use rand::RngExt;

const TAXON_COUNT: usize = 16;
/// The standard deviation of log abundance between replicates.
const RESIDUAL_SD: f64 = 0.5;

/// The levels of the factors `a`, `b` and `c` in each sample.
#[derive(Clone, Copy)]
pub enum Layout {
    /// Groups `a` of these sizes; `b` alternates within them.
    Groups(&'static [usize]),
    /// Groups `a` of plots `b` with these numbers of visits `c`.
    Plots(&'static [&'static [usize]]),
    /// All combinations of these level counts with this many replicates, each kept with this
    /// probability.
    Factorial([usize; 3], usize, f64),
    /// Plots `b` with these levels of `a`.
    Mixed(&'static [&'static [usize]]),
}

/// The samples' variables. Besides the factors: `x` and `u` vary between and within levels of `b`,
/// `w` and `v` only between them. `x` and `w` are correlated with `a`, and `y` with `x`.
pub struct Survey {
    levels: Vec<[usize; 3]>,
    covariates: Vec<(&'static str, Vec<f64>)>,
}

fn draw_normal(rng: &mut SeededRng) -> f64 {
    (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt() * (TAU * rng.random::<f64>()).cos()
}

fn draw_poisson(mean: f64, rng: &mut SeededRng) -> f64 {
    if mean > 30.0 {
        return (mean + mean.sqrt() * draw_normal(rng)).round().max(0.0);
    }
    let arrivals = (0..).scan(0.0, |time, _| {
        *time -= (1.0 - rng.random::<f64>()).ln();
        (*time < mean).then_some(())
    });
    arrivals.count() as f64
}

impl Survey {
    pub fn new(layout: Layout, rng: &mut SeededRng) -> Self {
        let mut levels = Vec::new();
        match layout {
            Layout::Groups(sizes) => {
                for (a, &size) in sizes.iter().enumerate() {
                    levels.extend((0..size).map(|i| [a, i % 2, 0]));
                }
            }
            Layout::Plots(groups) => {
                let plots =
                    (0..).zip(groups).flat_map(|(a, sizes)| sizes.iter().map(move |&n| (a, n)));
                for (b, (a, size)) in plots.enumerate() {
                    levels.extend((0..size).map(|c| [a, b, c]));
                }
            }
            Layout::Factorial([p, q, r], replicate_count, probability) => {
                let all =
                    (0..p * q * r * replicate_count).map(|i| [i % p, i / p % q, i / (p * q) % r]);
                levels.extend(all.filter(|_| rng.random_bool(probability)));
            }
            Layout::Mixed(plots) => {
                for (b, groups) in plots.iter().enumerate() {
                    levels.extend(groups.iter().enumerate().map(|(c, &a)| [a, b, c]));
                }
            }
        }
        let mut draw_covariate = |slope: f64, within_sd: f64| {
            let plot_values = Vec::from_iter(levels.iter().map(|_| draw_normal(rng)));
            let draw = |&[a, b, _]: &[usize; 3]| {
                slope * a as f64 + plot_values[b] + within_sd * draw_normal(rng)
            };
            Vec::from_iter(levels.iter().map(draw))
        };
        let parameters =
            [("x", 1.0, 0.7), ("u", 0.0, 0.7), ("w", 1.0, 0.0), ("v", 0.0, 0.0), ("y", 0.0, 1.0)];
        let mut covariates = parameters.map(|(name, slope, sd)| (name, draw_covariate(slope, sd)));
        let [(_, x), .., (_, y)] = &mut covariates;
        y.iter_mut().zip(x).for_each(|(y, x)| *y += *x);
        Self { levels, covariates: covariates.into() }
    }

    pub fn get_factor(&self, name: &str) -> Groups {
        let index = "abc".find(name).expect("a factor of the layout");
        Groups::from_fn(self.levels.len(), |i| self.levels[i][index])
    }

    pub fn get_covariate(&self, name: &str) -> Option<&Vec<f64>> {
        self.covariates.iter().find(|covariate| covariate.0 == name).map(|covariate| &covariate.1)
    }

    pub fn get_predictors(&self, formula: &Formula) -> Vec<Predictor> {
        let get_predictor = |name: &String| match self.get_covariate(name) {
            Some(values) => Predictor::Numeric(values.clone()),
            None => Predictor::Factor(self.get_factor(name)),
        };
        formula.variables().iter().map(get_predictor).collect()
    }

    /// Draws log abundances, samples × taxa, about `mean`. Each term of each formula in `effects` adds normal
    /// effects with the given standard deviation. The residuals of the first level of `a` are
    /// multiplied by `dispersion_ratio`.
    pub fn draw_log_abundances(
        &self,
        effects: &[(&str, f64)],
        (mean, dispersion_ratio): (f64, f64),
        rng: &mut SeededRng,
    ) -> Array2<f64> {
        let sample_count = self.levels.len();
        let means = Vec::from_iter((0..TAXON_COUNT).map(|_| mean + draw_normal(rng)));
        let mut values = Array2::from_shape_fn((sample_count, TAXON_COUNT), |(i, taxon)| {
            let ratio = if self.levels[i][0] == 0 { dispersion_ratio } else { 1.0 };
            means[taxon] + ratio * RESIDUAL_SD * draw_normal(rng)
        });
        for &(terms, sd) in effects.iter().filter(|effect| !effect.0.is_empty()) {
            let formula = Formula::parse(terms).unwrap();
            for term in
                build_term_columns(&formula, &self.get_predictors(&formula), sample_count).unwrap()
            {
                let shape = (term.cells().group_count(), TAXON_COUNT);
                let coefficients = Array2::from_shape_simple_fn(shape, || sd * draw_normal(rng));
                for ((i, taxon), value) in values.indexed_iter_mut() {
                    *value += term.values()[i] * coefficients[(term.cells().codes()[i], taxon)];
                }
            }
        }
        values
    }
}

/// Draws Poisson counts. The first taxon is always present, so that no sample is empty.
pub fn draw_counts(log_abundances: &Array2<f64>, rng: &mut SeededRng) -> Table<'static> {
    let draw_cell = |((_, taxon), value): ((usize, usize), &f64)| {
        draw_poisson(value.exp(), rng) + f64::from(taxon == 0)
    };
    let cells = Vec::from_iter(log_abundances.indexed_iter().map(draw_cell));
    let create_names = |count: usize| (0..count).map(|i| i.to_string()).collect();
    Table::from_dense(create_names(log_abundances.nrows()), create_names(TAXON_COUNT), &cells)
}

pub fn compute_bray_curtis(table: &Table) -> Triangle {
    Triangle::collect(&Distance::new(Index::Bray).prepare(table).unwrap())
}

pub fn compute_euclidean(points: &Array2<f64>) -> Triangle {
    Triangle::from_fn(points.nrows(), |i, j| (&points.row(i) - &points.row(j)).pow2().sum().sqrt())
}
