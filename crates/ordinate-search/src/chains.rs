//! The search for sparse tables, whose clusters have many arrangements of similar stress.
//!
//! A chain is a search that avoids most of their local minima. If a few representatives cover all
//! samples, many chains run on those, each from extra dimensions that are then removed. Otherwise
//! one chain begins from geodesic distances, which depend little on the seed.

use std::cmp::Reverse;

use ndarray::{Axis, s};
use ordinate_core::{Cancelled, SeededRng};
use ordinate_optim::{MAX_DIMENSIONS, QuantizedDissimilarities};
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::clusters::find_clusters;
use crate::coarsening::{CoarseLevel, Coverage};
use crate::multistart::{StartResult, find_best_start};
use crate::optimizer::{Configuration, Optimizer, ProgressStage, Tolerance};
use crate::policy::SearchPolicy;
use crate::problem::create_rngs;
use crate::refinement::Candidate;

/// The candidate that the chains and the best start lead to.
pub(crate) struct ChainResult {
    pub best: Candidate,
    /// The expected Procrustes correlation with another seed, unless the start was better.
    pub agreement: Option<f64>,
}

impl Optimizer<'_> {
    /// Whether the problem is multilevel and mostly saturated.
    pub fn is_sparse(&self) -> bool {
        self.is_subsampled()
            && self.problem.compute_saturated_fraction()
                >= SearchPolicy::CHAIN_MIN_SATURATED_FRACTION
            && self.options.k + SearchPolicy::EXTRA_AXES <= MAX_DIMENSIONS
    }

    /// Whether the problem is sparse and its `starts` disagree.
    pub fn requires_chains(&self, starts: &[StartResult]) -> Result<bool, Cancelled> {
        if !self.is_sparse() || self.observer.cancelled() {
            return Ok(false);
        }
        let (best_index, best) = find_best_start(starts);
        let agreement = self.compare_with_starts(best.points.view(), starts, best_index)?;
        Ok(agreement.is_some_and(|r| r < SearchPolicy::CONCLUSIVE_CORRELATION))
    }

    /// Runs the chains, and compares the best ones with the best start on a common level.
    pub fn run_chains(
        &self,
        starts: &[StartResult],
        rng: &mut SeededRng,
    ) -> Result<ChainResult, Cancelled> {
        let stage = ProgressStage::new("Arranging clusters".into());
        let optimizer = Optimizer { stage: Some(&stage), ..*self };
        let level_size = match self.quantized.stored_count() {
            count @ ..=SearchPolicy::CHAIN_LEVEL_SAMPLES => count,
            count => (count / SearchPolicy::LEVEL_GROWTH_FACTOR)
                .clamp(SearchPolicy::CHAIN_LEVEL_SAMPLES, 2 * SearchPolicy::CHAIN_LEVEL_SAMPLES)
                .next_multiple_of(QuantizedDissimilarities::PREFIX_ALIGNMENT),
        };
        let (start_index, best_start) = find_best_start(starts);
        let (mut start, mut start_rng) = (best_start.clone(), SeededRng::from_rng(rng));
        let (chain, start_status) = rayon::join(
            || match self.create_coarse_level()? {
                Some(coarse_level) => optimizer.run_annealed_chains(&coarse_level, level_size, rng),
                None => optimizer.run_geodesic_chain(level_size, rng),
            },
            || {
                optimizer.insert_samples(&mut start, level_size, &mut start_rng)?;
                optimizer.optimize_with_relocation(&mut start, Tolerance::Coarse, &mut start_rng)
            },
        );
        let (mut configuration, mut agreement) = start_status.and(chain)?;
        tracing::debug!(
            level_size,
            configuration.stress,
            start.stress,
            agreement,
            "chains completed"
        );
        if start.stress * (1.0 + SearchPolicy::CHAIN_STRESS_MARGIN) < configuration.stress {
            optimizer.optimize_with_relocation(&mut start, Tolerance::Medium, rng)?;
            (configuration, agreement) = (start, None);
        }
        optimizer.try_component_placement(&mut configuration, Tolerance::Medium, rng)?;
        // A chain has no start of its own, and is recorded under the best one.
        Ok(ChainResult { best: Candidate { start_index, configuration }, agreement })
    }

    /// Returns the smallest level whose representatives are close to all stored samples, if any.
    fn create_coarse_level(&self) -> Result<Option<CoarseLevel<'_>>, Cancelled> {
        let mut coverage = Coverage::new(self.quantized);
        for size in SearchPolicy::COARSE_LEVEL_SIZES {
            coverage.extend_to(size, self.problem.abort_signal)?;
            if coverage.compute_rms_error() <= SearchPolicy::MAX_COVERAGE_ERROR {
                return Ok(Some(coverage.create_level()));
            }
        }
        Ok(None)
    }

    /// Returns the best chain, extended to `level_size` samples, and its agreement with the others.
    fn run_annealed_chains(
        &self,
        coarse_level: &CoarseLevel,
        level_size: usize,
        rng: &mut SeededRng,
    ) -> Result<(Configuration, Option<f64>), Cancelled> {
        let mut chains =
            Optimizer { quantized: &coarse_level.quantized, ..*self }.search_coarse_level(rng)?;
        chains.truncate(SearchPolicy::EXTENDED_CHAINS);
        chains
            .iter_mut()
            .for_each(|chain| chain.points = coarse_level.expand_points(chain.points.view()));
        let extend_chain = |(index, mut rng): (usize, SeededRng)| {
            let mut configuration = chains[index].clone();
            configuration.points = configuration.points.slice(s![..level_size, ..]).to_owned();
            // The members of a group coincide, and have no direction in which to separate.
            let amplitude = SearchPolicy::EXPANSION_JITTER * configuration.points.std(0.0);
            configuration
                .points
                .iter_mut()
                .for_each(|x| *x += amplitude * rng.random_range(-1.0..1.0));
            self.optimize_with_relocation(&mut configuration, Tolerance::Medium, &mut rng)?;
            Ok(configuration)
        };
        let tasks = create_rngs(chains.len(), rng).into_par_iter().enumerate().with_max_len(1);
        let mut extended: Vec<_> = tasks.map(extend_chain).collect::<Result<_, _>>()?;
        extended.sort_by(|a, b| a.stress.total_cmp(&b.stress));
        let best = extended.remove(0);
        let agreement = self.compare_with_rivals(best.points.view(), extended.iter().collect())?;
        Ok((best, agreement))
    }

    /// Runs the annealed chains on `self.quantized`, and returns them by ascending stress.
    fn search_coarse_level(&self, rng: &mut SeededRng) -> Result<Vec<Configuration>, Cancelled> {
        let run_chain = |mut rng: SeededRng| {
            let mut chain = self.anneal_dimensions(&mut rng)?;
            self.optimize_with_relocation(&mut chain, Tolerance::Coarse, &mut rng).map(|()| chain)
        };
        let tasks = create_rngs(SearchPolicy::ANNEALED_CHAINS, rng).into_par_iter().with_max_len(1);
        let mut chains: Vec<_> = tasks.map(run_chain).collect::<Result<_, _>>()?;
        chains.sort_by(|a, b| a.stress.total_cmp(&b.stress));
        let clusters = self.find_movable_clusters()?;
        let tasks = chains.par_iter_mut().zip(create_rngs(2 * SearchPolicy::EXTENDED_CHAINS, rng));
        tasks.with_max_len(1).try_for_each(|(chain, mut rng)| {
            self.optimize_with_relocation(chain, Tolerance::Medium, &mut rng)?;
            self.relocate_clusters(chain, &clusters, &mut rng)
        })?;
        chains.sort_by(|a, b| a.stress.total_cmp(&b.stress));
        Ok(chains)
    }

    /// Returns the chain on the first `level_size` samples, and its agreement with one from other
    /// pivots on another subsample.
    fn run_geodesic_chain(
        &self,
        level_size: usize,
        rng: &mut SeededRng,
    ) -> Result<(Configuration, Option<f64>), Cancelled> {
        let graph = self.build_neighbour_graph(level_size);
        let (indices, resampled) =
            self.problem.resample_codes(graph.vertex_count(), level_size, rng);
        let prefix = Vec::from_iter(0..level_size);
        let run_chain = |(index, mut rng): (usize, SeededRng)| {
            let (quantized, indices) = [(self.quantized, &prefix), (&resampled, &indices)][index];
            let points = self.compute_geodesic_start(&graph, &mut rng)?.select(Axis(0), indices);
            let optimizer = Optimizer { quantized, ..*self };
            let mut chain =
                optimizer.create_configuration(points.as_standard_layout().into_owned());
            optimizer
                .optimize_with_relocation(&mut chain, Tolerance::Medium, &mut rng)
                .map(|()| chain)
        };
        let tasks = create_rngs(2, rng).into_par_iter().enumerate();
        let mut chains: Vec<_> = tasks.map(run_chain).collect::<Result<_, _>>()?;
        let (replicate, chain) = (chains.remove(1), chains.remove(0));
        let shared_rows = Vec::from_iter((0..level_size).filter(|&row| indices[row] < level_size));
        let weights = self.quantized.compute_weights(level_size);
        let shared_indices = Vec::from_iter(shared_rows.iter().map(|&row| indices[row]));
        let agreement = self.compare_subsample(
            chain.points.view(),
            replicate.points.select(Axis(0), &shared_rows).view(),
            &shared_indices,
            &Vec::from_iter(shared_indices.iter().map(|&i| weights[i])),
        )?;
        Ok((chain, Some(agreement)))
    }

    /// Returns the clusters within [`SearchPolicy::CLUSTER_WEIGHT_SHARES`], largest first.
    fn find_movable_clusters(&self) -> Result<Vec<Vec<usize>>, Cancelled> {
        let weights = self.quantized.compute_weights(self.quantized.sample_count());
        let total_weight: f64 = weights.iter().sum();
        let mut clusters = find_clusters(self.quantized, &weights, self.problem.abort_signal)?;
        clusters.retain(|cluster| {
            let share = cluster.iter().map(|&i| weights[i]).sum::<f64>() / total_weight;
            SearchPolicy::CLUSTER_WEIGHT_SHARES.contains(&share)
        });
        clusters.sort_by_key(|cluster| Reverse(cluster.len()));
        Ok(clusters)
    }
}
