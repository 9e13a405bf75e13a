//! Minimization of stress over one sample's position, with the other samples and d̂ fixed.

use fearless_simd::{Level, dispatch, prelude::*};
use ndarray::{Array1, ArrayView1, ArrayView2};
use ordinate_core::SeededRng;
use rand::RngExt;

use crate::quantized::{DisparityFunction, SegmentTable, TILE_ROWS};
use crate::simd::{
    AlignedVector, LANES, PackedConfiguration, SQUARED_DISTANCE_EPSILON, reciprocal_sqrt,
    specialize_dimensions, with_dimensions,
};
use crate::weights::pack_weights;
use crate::{MISSING_CODE, MonotoneSpline, Multiplicities, Quantizer};

/// The number of candidates that are evaluated together, sharing each load of the targets.
const BATCH_SIZE: usize = 8;

/// Positions within this normalized distance belong to the same basin.
const BASIN_RADIUS: f32 = 0.12;

/// The largest secant curvature of the loss, from a sample to a candidate, that indicates a second
/// basin.
const MAX_SECANT_CURVATURE: f32 = 0.08;

/// The fixed samples of a configuration (anchors), and candidate positions for another sample.
///
/// Internal coordinates are normalized: centred, and divided by the root mean square distance.
#[derive(Debug)]
pub struct Locator {
    simd_level: Level,
    anchors: PackedConfiguration,
    anchor_count: usize,
    anchor_weights: Vec<AlignedVector>,
    total_weight: f32,
    /// The denominator of stress grows with a sample's squared distance from this point.
    anchor_centroid: Vec<f32>,
    segments: SegmentTable,
    squared_stress: f32,
    /// Steps that end beyond this squared distance from `anchor_centroid` are rejected.
    max_squared_radius: f32,
    /// See [`Self::with_min_relative_residual`].
    min_relative_residual: f32,
    /// Row-major coordinates.
    candidates: Vec<f32>,
    /// The term of each candidate's loss that comes from the denominator of stress.
    candidate_offsets: Vec<f32>,
    /// The distances from each batch of candidates to each vector of anchors.
    candidate_distances: Vec<[AlignedVector; BATCH_SIZE]>,
}

/// Reusable scratch space for one sample's disparities to the anchors.
#[derive(Clone, Debug, Default)]
pub struct DisparityTargets {
    codes: Vec<u16>,
    intervals: Vec<[AlignedVector; 2]>,
    candidate_losses: Vec<f32>,
}

/// A position for one sample.
#[derive(Clone, Debug, PartialEq)]
pub struct CandidatePosition {
    /// The coordinates.
    pub point: Array1<f64>,
    /// The sample's contribution to stress² per anchor, up to a constant.
    pub loss: f64,
    /// The stress of its pairs with the anchors.
    pub stress: f64,
    /// The mean squared residual of those pairs, relative to the mean squared distance.
    pub mean_squared_residual: f64,
}

/// A point in normalized coordinates, with its loss.
struct EvaluatedPoint {
    point: Vec<f32>,
    loss: f32,
}

impl Locator {
    /// Uses the first `anchor_count` of `points` as anchors. `spline` and `stress` are those of
    /// the whole configuration.
    pub fn new(
        points: ArrayView2<f64>,
        anchor_count: usize,
        quantizer: &Quantizer,
        spline: &MonotoneSpline,
        stress: f64,
    ) -> Self {
        Self::with_multiplicities(points, anchor_count, quantizer, spline, stress, None)
    }

    /// Like [`Self::new`], for `points` that may each represent several samples.
    pub fn with_multiplicities(
        points: ArrayView2<f64>,
        anchor_count: usize,
        quantizer: &Quantizer,
        spline: &MonotoneSpline,
        stress: f64,
        multiplicities: Option<&Multiplicities>,
    ) -> Self {
        let compute_weights = |count| multiplicities.map(|m| m.compute_weights(count));
        let mut anchors = PackedConfiguration::default();
        anchors.load_points(points, compute_weights(points.nrows()).as_deref());
        let weights = compute_weights(anchor_count).unwrap_or_else(|| vec![1.0; anchor_count]);
        let total_weight = weights.iter().sum::<f64>() as f32;
        anchors.vectors.truncate(anchor_count.div_ceil(LANES) * anchors.k);
        let compute_mean = |axis: usize| {
            let coordinates =
                (0..anchor_count).map(|i| weights[i] as f32 * anchors.get_coordinate(i, axis));
            coordinates.sum::<f32>() / total_weight
        };
        Self {
            simd_level: Level::new(),
            anchor_centroid: (0..anchors.k).map(compute_mean).collect(),
            anchors,
            anchor_count,
            anchor_weights: pack_weights(&weights),
            total_weight,
            segments: spline.build_segment_table(quantizer),
            squared_stress: (stress * stress) as f32,
            max_squared_radius: f32::INFINITY,
            min_relative_residual: f32::MIN,
            candidates: Vec::new(),
            candidate_offsets: Vec::new(),
            candidate_distances: Vec::new(),
        }
    }

    /// Overrides the detected instruction set.
    pub fn with_simd_level(self, simd_level: Level) -> Self {
        Self { simd_level, ..self }
    }

    /// Limits a position's squared radius to 1.5 times the largest among the anchors. The loss of a
    /// sample that is similar to no anchor is otherwise unbounded below.
    pub fn with_bounded_radius(mut self) -> Self {
        let squared_radii =
            (0..self.anchor_count).map(|i| self.get_anchor(i).map(|x| x.powi(2)).sum());
        self.max_squared_radius = 1.5 * squared_radii.fold(0.0, f32::max);
        self
    }

    /// Makes [`Self::find_alternative_minimum`] skip a sample whose mean squared residual is below
    /// `min_relative_residual` times the configuration's.
    pub fn with_min_relative_residual(self, min_relative_residual: f32) -> Self {
        Self { min_relative_residual, ..self }
    }

    /// Draws at least `count` candidates from a region slightly larger than the configuration.
    pub fn with_candidates(mut self, count: usize, rng: &mut SeededRng) -> Self {
        let k = self.anchors.k;
        let mut proposals = vec![0.0; 3 * k];
        for _ in 0..count.next_multiple_of(BATCH_SIZE) {
            for proposal in proposals.chunks_mut(k) {
                let (anchor, dilation) =
                    (rng.random_range(0..self.anchor_count), rng.random_range(0.9..1.5));
                for (x, coordinate) in proposal.iter_mut().zip(self.get_anchor(anchor)) {
                    *x = dilation * coordinate + rng.random_range(-0.2..0.2);
                }
            }
            // Best-candidate sampling: the proposal farthest from the earlier candidates.
            let compute_separation = |proposal: &[f32]| {
                let candidates = self.candidates.chunks_exact(k);
                candidates.map(|x| compute_squared_distance(x, proposal)).fold(f32::MAX, f32::min)
            };
            let (farthest, _) = find_minimum(proposals.chunks(k).map(|x| -compute_separation(x)));
            let candidate = &proposals[k * farthest..][..k];
            self.candidate_offsets.push(self.compute_loss(candidate, 0.0));
            self.candidates.extend(candidate);
        }
        dispatch!(self.simd_level, simd => self.compute_candidate_distances(simd));
        self
    }

    #[inline(always)]
    fn compute_candidate_distances<S: Simd>(&mut self, simd: S) {
        let k = self.anchors.k;
        for batch in self.candidates.chunks(BATCH_SIZE * k) {
            for anchors in self.anchors.vectors.chunks(k) {
                let mut distances = [AlignedVector::default(); BATCH_SIZE];
                for (output, candidate) in distances.iter_mut().zip(batch.chunks(k)) {
                    for part in 0..LANES / S::f32s::LEN {
                        let squares = compute_squared_distances(simd, anchors, part, candidate);
                        output.store_part::<S>(part, squares.sqrt());
                    }
                }
                self.candidate_distances.push(distances);
            }
        }
    }

    /// Loads one sample into `targets`. `write_codes` writes its quantized dissimilarity to each
    /// anchor.
    pub fn load_targets(
        &self,
        targets: &mut DisparityTargets,
        write_codes: impl FnOnce(&mut [u16]),
    ) {
        let vector_count = self.anchor_count.div_ceil(LANES);
        let padded_count = vector_count.next_multiple_of(TILE_ROWS);
        targets.codes.resize(padded_count * LANES, MISSING_CODE);
        targets.codes[self.anchor_count..].fill(MISSING_CODE);
        write_codes(&mut targets.codes[..self.anchor_count]);
        targets.intervals.resize(padded_count, Default::default());
        let tiles = targets.codes.as_chunks().0.as_chunks().0;
        dispatch!(self.simd_level, simd => {
            for (tile, output) in tiles.iter().zip(targets.intervals.as_chunks_mut().0) {
                self.segments.load_tile_intervals(simd, tile, output);
            }
        });
    }

    /// Returns the approximate global minimum for a sample that has no position yet.
    pub fn find_initial_position(&self, targets: &mut DisparityTargets) -> CandidatePosition {
        self.evaluate_candidates(targets);
        let (best_index, best_loss) = find_minimum(targets.candidate_losses.iter().copied());
        // A narrow basin may contain no candidate, but it contains the least dissimilar anchor.
        let min_code = targets.codes.iter().copied().fold(MISSING_CODE, u16::min);
        let nearest_index = targets.codes.iter().position(|&code| code == min_code).unwrap_or(0);
        let nearest: Vec<f32> = self.get_anchor(nearest_index).collect();
        let is_anchor_better = self.minimize_loss(targets, &nearest, None, 0).loss < best_loss;
        let initial = if is_anchor_better { &nearest } else { self.get_candidate(best_index) };
        self.denormalize_point(self.minimize_loss(targets, initial, None, 3))
    }

    /// Returns the approximate minimum of the best basin other than that of `point`, if any.
    pub fn find_alternative_minimum(
        &self,
        targets: &mut DisparityTargets,
        point: ArrayView1<f64>,
    ) -> Option<CandidatePosition> {
        let current = self.normalize_point(point);
        let current_loss = self.minimize_loss(targets, &current, None, 0).loss;
        let residual = self.compute_mean_squared_residual(&current, current_loss);
        if residual < self.min_relative_residual * self.squared_stress {
            return None;
        }
        self.evaluate_candidates(targets);
        // The loss grows quadratically within a basin, so a low secant curvature indicates another.
        let compute_curvature = |(candidate, loss): (&[f32], &f32)| {
            let squared_distance = compute_squared_distance(candidate, &current);
            if squared_distance < 4.0 * BASIN_RADIUS * BASIN_RADIUS {
                f32::MAX
            } else {
                (loss - current_loss + 0.002) / squared_distance
            }
        };
        let (best_index, curvature) = with_dimensions!(self.anchors.k, K => {
            let candidates = self.candidates.chunks_exact(specialize_dimensions::<K>(self.anchors.k));
            find_minimum(candidates.zip(&targets.candidate_losses).map(compute_curvature))
        });
        if curvature > MAX_SECANT_CURVATURE {
            return None;
        }
        let minimum =
            self.minimize_loss(targets, self.get_candidate(best_index), Some(&current), 6);
        (compute_squared_distance(&minimum.point, &current) > BASIN_RADIUS * BASIN_RADIUS)
            .then(|| self.denormalize_point(minimum))
    }

    /// Runs at most `max_steps` of gradient descent from `point`. With 0, only evaluates `point`.
    pub fn refine_position(
        &self,
        targets: &DisparityTargets,
        point: ArrayView1<f64>,
        max_steps: usize,
    ) -> CandidatePosition {
        let initial = self.normalize_point(point);
        self.denormalize_point(self.minimize_loss(targets, &initial, None, max_steps))
    }

    fn get_anchor(&self, index: usize) -> impl Iterator<Item = f32> {
        (0..self.anchors.k).map(move |axis| self.anchors.get_coordinate(index, axis))
    }

    fn get_candidate(&self, index: usize) -> &[f32] {
        &self.candidates[index * self.anchors.k..][..self.anchors.k]
    }

    fn normalize_point(&self, point: ArrayView1<f64>) -> Vec<f32> {
        let PackedConfiguration { centroid, rms_distance, .. } = &self.anchors;
        point.iter().zip(centroid).map(|(x, mean)| ((x - mean) / rms_distance) as f32).collect()
    }

    fn denormalize_point(&self, evaluated: EvaluatedPoint) -> CandidatePosition {
        let EvaluatedPoint { point, loss } = evaluated;
        let PackedConfiguration { centroid, rms_distance, .. } = &self.anchors;
        let coordinates = point.iter().zip(centroid);
        // The anchors' mean squared distance from their centroid is about ½.
        let mean_squared_distance = compute_squared_distance(&point, &self.anchor_centroid) + 0.5;
        let residual = self.compute_mean_squared_residual(&point, loss);
        CandidatePosition {
            point: coordinates.map(|(&x, mean)| f64::from(x) * rms_distance + mean).collect(),
            loss: loss.into(),
            stress: (residual.max(0.0) / mean_squared_distance).sqrt().into(),
            mean_squared_residual: residual.into(),
        }
    }

    /// Linearizes stress² in its numerator and denominator.
    fn compute_loss(&self, point: &[f32], residual_sum_of_squares: f32) -> f32 {
        residual_sum_of_squares / self.total_weight
            - self.squared_stress * compute_squared_distance(point, &self.anchor_centroid)
    }

    /// Removes the denominator's term from `loss`.
    fn compute_mean_squared_residual(&self, point: &[f32], loss: f32) -> f32 {
        loss + self.squared_stress * compute_squared_distance(point, &self.anchor_centroid)
    }

    fn evaluate_candidates(&self, targets: &mut DisparityTargets) {
        targets.candidate_losses.clear();
        let batch_distances = self.candidate_distances.chunks(self.anchor_weights.len());
        let batches = batch_distances.zip(self.candidate_offsets.chunks(BATCH_SIZE));
        let anchor_weight = 1.0 / self.total_weight;
        dispatch!(self.simd_level, simd => {
            for (distances, offsets) in batches {
                let sums = self.sum_batch_residuals(simd, distances, &targets.intervals);
                let losses = sums.into_iter().zip(offsets).map(|(sum, offset)| sum * anchor_weight + offset);
                targets.candidate_losses.extend(losses);
            }
        });
    }

    /// Returns the residual sum of squares of each candidate of a batch.
    #[inline(always)]
    fn sum_batch_residuals<S: Simd>(
        &self,
        simd: S,
        distances: &[[AlignedVector; BATCH_SIZE]],
        intervals: &[[AlignedVector; 2]],
    ) -> [f32; BATCH_SIZE] {
        let mut sums = [S::f32s::splat(simd, 0.0); BATCH_SIZE];
        for (distances, ([lower, upper], weights)) in
            distances.iter().zip(intervals.iter().zip(&self.anchor_weights))
        {
            for part in 0..LANES / S::f32s::LEN {
                let load = |vector: &AlignedVector| vector.load_part(simd, part);
                for (sum, d) in sums.iter_mut().zip(distances) {
                    let residual = load(d) - load(d).max(load(lower)).min(load(upper));
                    *sum = (residual * load(weights)).mul_add(residual, *sum);
                }
            }
        }
        let mut totals = [0.0; BATCH_SIZE];
        totals.iter_mut().zip(sums).for_each(|(total, sum)| *total = sum.reduce_sum());
        totals
    }

    /// Runs gradient descent with Barzilai-Borwein step sizes from `initial`. Terminates early
    /// within [`BASIN_RADIUS`] of `known_minimum`.
    fn minimize_loss(
        &self,
        targets: &DisparityTargets,
        initial: &[f32],
        known_minimum: Option<&[f32]>,
        max_steps: usize,
    ) -> EvaluatedPoint {
        with_dimensions!(self.anchors.k, K => dispatch!(self.simd_level, simd => {
            let k = specialize_dimensions::<K>(self.anchors.k);
            let mut point = [0.0; K];
            point[..k].copy_from_slice(initial);
            let (mut loss, mut gradient) = self.evaluate_point::<_, K>(simd, targets, &point);
            let mut step_size = 1.5f32;
            for _ in 0..max_steps {
                let squared_norm: f32 = gradient[..k].iter().map(|g| g * g).sum();
                step_size = step_size.min(0.5 / squared_norm.sqrt());
                let is_same_basin = |other: &[f32]| {
                    compute_squared_distance(&point[..k], other) < BASIN_RADIUS * BASIN_RADIUS
                };
                if step_size * squared_norm < 1e-7 || known_minimum.is_some_and(is_same_basin) {
                    break;
                }
                let mut next = point;
                (0..k).for_each(|axis| next[axis] -= step_size * gradient[axis]);
                let (next_loss, next_gradient) = self.evaluate_point::<_, K>(simd, targets, &next);
                if next_loss < loss
                    && compute_squared_distance(&next[..k], &self.anchor_centroid) < self.max_squared_radius
                {
                    let product: f32 = (0..k).map(|axis| gradient[axis] * next_gradient[axis]).sum();
                    step_size = (step_size / (1.0 - product / squared_norm).max(0.25)).max(1.0);
                    (point, loss, gradient) = (next, next_loss, next_gradient);
                } else {
                    step_size /= 3.0;
                }
            }
            EvaluatedPoint { point: point[..k].to_vec(), loss }
        }))
    }

    /// Returns the loss at `point` and half its gradient.
    #[inline(always)]
    fn evaluate_point<S: Simd, const K: usize>(
        &self,
        simd: S,
        targets: &DisparityTargets,
        point: &[f32; K],
    ) -> (f32, [f32; K]) {
        let k = specialize_dimensions::<K>(self.anchors.k);
        let mut residual_sum_of_squares = S::f32s::splat(simd, 0.0);
        let mut sums = [residual_sum_of_squares; K];
        let anchors = self.anchors.vectors.chunks_exact(k).zip(&self.anchor_weights);
        for ((anchors, weights), [lower, upper]) in anchors.zip(&targets.intervals) {
            for part in 0..LANES / S::f32s::LEN {
                let load = |vector: &AlignedVector| vector.load_part(simd, part);
                let squared_distance = compute_squared_distances(simd, anchors, part, &point[..k]);
                let reciprocal = reciprocal_sqrt(simd, squared_distance);
                let d = squared_distance * reciprocal;
                let residual = d - d.max(load(lower)).min(load(upper));
                let weighted = residual * load(weights);
                residual_sum_of_squares = weighted.mul_add(residual, residual_sum_of_squares);
                for axis in 0..k {
                    let delta = load(&anchors[axis]) - point[axis];
                    sums[axis] = (weighted * reciprocal).mul_add(delta, sums[axis]);
                }
            }
        }
        let mut gradient = [0.0; K];
        for axis in 0..k {
            let denominator_term = self.squared_stress * (point[axis] - self.anchor_centroid[axis]);
            gradient[axis] = -sums[axis].reduce_sum() / self.total_weight - denominator_term;
        }
        (self.compute_loss(&point[..k], residual_sum_of_squares.reduce_sum()), gradient)
    }
}

/// Returns the squared distances from `point` to one `part` of sixteen anchors.
#[inline(always)]
fn compute_squared_distances<S: Simd>(
    simd: S,
    anchors: &[AlignedVector],
    part: usize,
    point: &[f32],
) -> S::f32s {
    let mut sum = S::f32s::splat(simd, SQUARED_DISTANCE_EPSILON);
    for (anchors, &x) in anchors.iter().zip(point) {
        let delta = anchors.load_part(simd, part) - x;
        sum = delta.mul_add(delta, sum);
    }
    sum
}

#[inline(always)]
fn compute_squared_distance(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// Returns the index and the value of the first minimum.
#[inline(always)]
fn find_minimum(values: impl Iterator<Item = f32>) -> (usize, f32) {
    values
        .enumerate()
        .fold((0, f32::INFINITY), |best, next| if next.1 < best.1 { next } else { best })
}
