//! Monotonic basin hopping on exact stress, for single-level problems.

use ndarray::Axis;
use ordinate_core::{Cancelled, SeededRng};
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::optimizer::{Configuration, Optimizer, Tolerance};
use crate::policy::SearchPolicy;

impl Optimizer<'_> {
    /// Minimizes exact stress from `trial`, and returns the result if it improves on `incumbent`.
    fn evaluate_trial(
        &self,
        mut trial: Configuration,
        incumbent: &Configuration,
    ) -> Result<Option<Configuration>, Cancelled> {
        self.minimize_exact_stress(&mut trial, Tolerance::Medium)?;
        Ok((trial.stress < incumbent.stress - SearchPolicy::MIN_ACCEPTED_DECREASE).then_some(trial))
    }

    /// Tries the `trial_count` best relocations one at a time, and repeats after each success. Those
    /// of negative gain are included, because the other samples may adjust.
    pub fn try_single_relocations(
        &self,
        configuration: &mut Configuration,
        trial_count: usize,
        rng: &mut SeededRng,
    ) -> Result<(), Cancelled> {
        'rounds: while !configuration.is_terminal() {
            let refitted = self.initialize_from_coordinates(configuration.points.clone())?;
            let relocations = self.find_relocations(&refitted, 0..refitted.sample_count(), rng);
            for relocation in relocations.iter().take(trial_count) {
                let mut trial = configuration.clone();
                relocation.apply_to(&mut trial);
                if let Some(improved) = self.evaluate_trial(trial, configuration)? {
                    *configuration = improved;
                    continue 'rounds;
                }
            }
            break;
        }
        Ok(())
    }

    /// Minimizes from random perturbations of `configuration`, until several consecutive rounds fail.
    pub fn run_basin_hopping(
        &self,
        configuration: &mut Configuration,
        rng: &mut SeededRng,
    ) -> Result<(), Cancelled> {
        let max_failed_rounds = match self.options.k == 1 && configuration.is_small() {
            true => SearchPolicy::MAX_FAILED_ROUNDS_1D,
            false => SearchPolicy::MAX_FAILED_ROUNDS,
        };
        let mut failed_rounds = 0;
        while failed_rounds < max_failed_rounds
            && !configuration.is_terminal()
            && !self.observer.cancelled()
        {
            let rngs: Vec<SeededRng> = (0..SearchPolicy::PERTURBATIONS_PER_ROUND)
                .map(|_| SeededRng::from_rng(rng))
                .collect();
            let run_trial = |mut rng: SeededRng| {
                let mut trial = configuration.clone();
                perturb_configuration(&mut trial, &mut rng);
                if !trial.is_small() {
                    self.optimize_with_relocation(&mut trial, Tolerance::Medium, &mut rng)?;
                }
                self.evaluate_trial(trial, configuration)
            };
            let trials: Vec<_> = rngs.into_par_iter().map(run_trial).collect::<Result<_, _>>()?;
            match trials.into_iter().flatten().min_by(|a, b| a.stress.total_cmp(&b.stress)) {
                Some(improved) => (*configuration, failed_rounds) = (improved, 0),
                None => failed_rounds += 1,
            }
        }
        Ok(())
    }
}

/// Adds uniform noise to a random fraction of the samples: the smaller the fraction, the larger the
/// amplitude.
fn perturb_configuration(configuration: &mut Configuration, rng: &mut SeededRng) {
    let radius = configuration.points.var_axis(Axis(0), 0.0).sum().sqrt();
    let min_fraction = SearchPolicy::MIN_PERTURBED_SAMPLES / configuration.sample_count() as f64;
    let fraction = rng.random_range(0.0..1.0f64).powi(2).max(min_fraction).min(1.0);
    let amplitude =
        radius * rng.random_range(SearchPolicy::PERTURBATION_AMPLITUDE) / fraction.sqrt();
    for mut point in configuration.points.rows_mut() {
        if rng.random_bool(fraction) {
            point.iter_mut().for_each(|x| *x += amplitude * rng.random_range(-1.0..1.0));
        }
    }
}
