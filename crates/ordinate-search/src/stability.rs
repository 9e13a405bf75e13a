//! Estimation of the agreement between a solution and that of another seed.

use ndarray::{Array2, ArrayView2, Axis, aview1};
use ordinate_core::{Cancelled, Observer, Progress, SeededRng};
use ordinate_linalg::{Scaling, fit_procrustes};
use rand::RngExt;
use rayon::prelude::*;

use crate::geometry::compute_weighted_centroid;
use crate::multistart::StartResult;
use crate::nmds::SearchResult;
use crate::optimizer::{Configuration, Optimizer, Tolerance};
use crate::options::{InitialConfiguration, SearchOptions};
use crate::policy::SearchPolicy;
use crate::problem::{RandomStream, create_rngs};
use crate::solution::{Stability, StartKind};

/// Forwards cancellation but no progress.
struct CancellationOnly<'a>(&'a dyn Observer);

impl Observer for CancellationOnly<'_> {
    fn cancelled(&self) -> bool {
        self.0.cancelled()
    }
}

impl Optimizer<'_> {
    /// Compares the best configuration with the other independent results of the same search. If
    /// they differ but the search has later phases that may remove the difference, compares it with
    /// replicate searches instead.
    pub fn estimate_stability(
        &self,
        result: &SearchResult,
        initial: &InitialConfiguration,
    ) -> Result<Option<Stability>, Cancelled> {
        let points = result.best.configuration.points.view();
        if self.options.convergence.max_iterations == 0 {
            return Ok(None);
        }
        let mut procrustes_r = result.chain_agreement;
        if procrustes_r.is_none() {
            procrustes_r =
                self.compare_with_starts(points, &result.starts, result.best.start_index)?;
            let is_stable = |r: &f64| *r >= Stability::MIN_STABLE_CORRELATION;
            // Starts on one subsample may agree on what another subsample would not give.
            if let Some(r) = procrustes_r.filter(is_stable)
                && points.nrows() > self.problem.base_sample_count()
            {
                procrustes_r = Some(r.min(self.compare_with_resampled_starts(points)?));
            }
            if procrustes_r.is_some_and(|r| !is_stable(&r)) {
                procrustes_r = self.compare_with_replicates(points, initial)?;
            }
        }
        let procrustes_r = procrustes_r.filter(|_| !self.observer.cancelled());
        Ok(procrustes_r.map(|procrustes_r| Stability { procrustes_r }))
    }

    /// Returns the correlation of `points` with the best of a few starts on a new subsample.
    fn compare_with_resampled_starts(&self, points: ArrayView2<f64>) -> Result<f64, Cancelled> {
        let mut rng = RandomStream::Replicates.create_rng(self.options.seed);
        let sample_count = self.problem.base_sample_count();
        let (indices, quantized) =
            self.problem.resample_codes(self.quantized.stored_count(), sample_count, &mut rng);
        let optimizer = Optimizer { quantized: &quantized, ..*self };
        let run_start = |mut rng: SeededRng| {
            let mut start = optimizer.initialize_from_landmarks(sample_count, &mut rng)?;
            optimizer
                .optimize_with_relocation(&mut start, Tolerance::Coarse, &mut rng)
                .map(|()| start)
        };
        let tasks = create_rngs(SearchPolicy::RESAMPLED_STARTS, &mut rng).into_par_iter();
        let starts: Vec<_> = tasks.with_max_len(1).map(run_start).collect::<Result<_, _>>()?;
        let best =
            starts.iter().min_by(|a, b| a.stress.total_cmp(&b.stress)).expect("at least one start");
        self.compare_subsample(
            points,
            best.points.view(),
            &indices,
            &quantized.compute_weights(sample_count),
        )
    }

    /// Applies [`Self::compare_with_rivals`] to the random starts other than `own_index`.
    pub fn compare_with_starts(
        &self,
        points: ArrayView2<f64>,
        starts: &[StartResult],
        own_index: usize,
    ) -> Result<Option<f64>, Cancelled> {
        let others = starts
            .iter()
            .enumerate()
            .filter(|&(index, start)| index != own_index && start.kind == StartKind::Random);
        self.compare_with_rivals(points, others.map(|(_, start)| &start.configuration).collect())
    }

    /// Returns the expected correlation of `points` with the best of a bootstrap sample of `rivals`.
    pub fn compare_with_rivals(
        &self,
        points: ArrayView2<f64>,
        mut rivals: Vec<&Configuration>,
    ) -> Result<Option<f64>, Cancelled> {
        rivals.sort_by(|a, b| a.stress.total_cmp(&b.stress));
        let count = rivals.len() as f64;
        // The probability that the best of the sample has at least this rank.
        let compute_tail = |rank: usize| (1.0 - rank as f64 / count).powf(count);
        let mut expectation = 0.0;
        for (rank, rival) in rivals.iter().enumerate().take(SearchPolicy::MAX_COMPARED_RIVALS) {
            let weights = self.problem.compute_weights(rival.sample_count().min(points.nrows()));
            let indices = Vec::from_iter(0..weights.len());
            let correlation =
                self.compare_subsample(points, rival.points.view(), &indices, &weights)?;
            expectation += (compute_tail(rank) - compute_tail(rank + 1)) * correlation;
        }
        Ok((!rivals.is_empty()).then_some(expectation.min(1.0)))
    }

    /// Returns the mean correlation of `points` with the results of searches with other seeds.
    fn compare_with_replicates(
        &self,
        points: ArrayView2<f64>,
        initial: &InitialConfiguration,
    ) -> Result<Option<f64>, Cancelled> {
        let observer = CancellationOnly(self.observer);
        let mut rng = RandomStream::Replicates.create_rng(self.options.seed);
        // Given coordinates would make a replicate agree whatever the data.
        let initial = match initial {
            InitialConfiguration::Given { .. } => &InitialConfiguration::Pcoa,
            other => other,
        };
        let mut correlations = Vec::new();
        for index in 0..SearchPolicy::MAX_REPLICATES {
            let fraction = index as f64 / SearchPolicy::MAX_REPLICATES as f64;
            self.observer.progress(Progress { stage: "Stability", fraction, stress: None });
            let (problem, indices) =
                self.problem.resample(SearchPolicy::REPLICATE_MAX_SAMPLES, &mut rng)?;
            let options = SearchOptions { seed: rng.random(), ..self.options.clone() };
            let optimizer =
                Optimizer { bounds: self.bounds, ..Optimizer::new(&problem, &options, &observer) };
            let replicate = optimizer.run_search(initial)?.best.configuration.points;
            if self.observer.cancelled() {
                return Ok(None);
            }
            let weights = problem.compute_weights(replicate.nrows());
            correlations.push(self.compare_subsample(
                points,
                replicate.view(),
                &indices,
                &weights,
            )?);
            if correlations[0] >= SearchPolicy::CONCLUSIVE_CORRELATION {
                break;
            }
        }
        Ok(Some(correlations.iter().sum::<f64>() / correlations.len() as f64))
    }

    /// Returns the weighted Procrustes correlation of `points` with `subsample`, whose rows are
    /// the samples `indices`, within the largest connected component.
    pub fn compare_subsample(
        &self,
        points: ArrayView2<f64>,
        subsample: ArrayView2<f64>,
        indices: &[usize],
        weights: &[f64],
    ) -> Result<f64, Cancelled> {
        let component = self.problem.get_overlap_graph()?.map(|graph| &graph.components[0]);
        let is_connected =
            |&row: &usize| component.is_none_or(|c| c.binary_search(&indices[row]).is_ok());
        let mut rows = Vec::from_iter((0..weights.len()).filter(is_connected));
        if rows.len() <= 2 * self.options.k {
            rows = Vec::from_iter(0..weights.len());
        }
        let weights = Vec::from_iter(rows.iter().map(|&row| weights[row]));
        let factors = aview1(&weights).sqrt().insert_axis(Axis(1));
        // The negated copy keeps the mean at 0, so that the unweighted fit does not centre again.
        let apply_weights = |points: Array2<f64>| {
            let scaled = (&points - compute_weighted_centroid(points.view(), &weights)) * &factors;
            ndarray::concatenate![Axis(0), scaled, -&scaled]
        };
        let target = apply_weights(
            points.select(Axis(0), &Vec::from_iter(rows.iter().map(|&row| indices[row]))),
        );
        let other = apply_weights(subsample.select(Axis(0), &rows));
        let fit = fit_procrustes(target.view(), other.view(), Scaling::Symmetric);
        Ok((1.0 - fit.sum_of_squares).max(0.0).sqrt())
    }
}
