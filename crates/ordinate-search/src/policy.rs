//! The thresholds and effort limits of the search.

use std::ops::Range;
use std::time::Duration;

/// The thresholds and effort limits of the search, as associated constants.
///
/// They are part of the algorithm: with the data and the [`SearchOptions`](crate::SearchOptions)
/// they determine the result, so changing one changes seeded results. The size regimes are:
///
/// | Samples | Behaviour | Constant |
/// |---|---|---|
/// | ≤ 100 | Every start ends on exact stress; basin hopping always runs | [`SMALL_PROBLEM_MAX_SAMPLES`](Self::SMALL_PROBLEM_MAX_SAMPLES) |
/// | > 350 | The convergence tolerance grows with the sample count | [`FIXED_TOLERANCE_MAX_SAMPLES`](Self::FIXED_TOLERANCE_MAX_SAMPLES) |
/// | > 640 | Starts run on a subsample, followed by multilevel refinement | [`SINGLE_LEVEL_MAX_SAMPLES`](Self::SINGLE_LEVEL_MAX_SAMPLES) |
/// | > 1,000 | The reported stress comes from quantized dissimilarities | [`EXACT_SCORING_MAX_SAMPLES`](Self::EXACT_SCORING_MAX_SAMPLES) |
/// | ≥ 2,500, ≥ 6,000 | A level keeps at least 2 candidates, then 1, instead of 4 | [`MIN_CANDIDATES_BY_LEVEL_SIZE`](Self::MIN_CANDIDATES_BY_LEVEL_SIZE) |
/// | > 10,000 | Candidates within 10% of the best stress are refined, instead of 5% | [`STRESS_MARGIN_BY_PROBLEM_SIZE`](Self::STRESS_MARGIN_BY_PROBLEM_SIZE) |
/// | > 16,000 | Only the pairs of a subsample are stored | [`FULLY_STORED_MAX_SAMPLES`](Self::FULLY_STORED_MAX_SAMPLES) |
#[derive(Clone, Copy, Debug)]
pub struct SearchPolicy;

/// # Size regimes
impl SearchPolicy {
    /// Up to this size, exact stress has local minima that the spline objective lacks, so every
    /// start ends on exact stress.
    pub const SMALL_PROBLEM_MAX_SAMPLES: usize = 100;
    /// Up to this size, the starts run on all samples.
    pub const SINGLE_LEVEL_MAX_SAMPLES: usize = 640;
    /// The size of the subsample on which the starts of a larger problem run.
    pub const BASE_LEVEL_SAMPLES: usize = 448;
    /// Up to this size, the reported stress comes from pairs in exact rank order.
    pub const EXACT_SCORING_MAX_SAMPLES: usize = 1000;
    /// Identical samples are merged into weighted points, down to this many points. The exact
    /// objective, which smaller problems use, has no weights.
    pub const MIN_MERGED_POINTS: usize = Self::EXACT_SCORING_MAX_SAMPLES + 1;
    /// They are merged if at most this fraction of the samples is distinct.
    pub const MAX_DISTINCT_FRACTION: f64 = 0.9;
}

/// # Storage
///
/// A large problem stores the pairs of a subsample, and computes the others when it needs them.
impl SearchPolicy {
    /// Up to this size, all pairs are stored.
    pub const FULLY_STORED_MAX_SAMPLES: usize = 16_000;
    /// Otherwise the subsample has one sample in this many.
    pub const SAMPLES_PER_STORED_SAMPLE: usize = 3;
    /// The minimum and the maximum size of that subsample.
    pub const STORED_SAMPLE_LIMITS: (usize, usize) = (6_400, 12_000);
    /// A sparse table stores more, so that a sample has this many unsaturated pairs with them.
    pub const STORED_INFORMATIVE_SAMPLES: f64 = 1_000.0;
    /// The limit for such a table.
    pub const MAX_SPARSE_STORED_SAMPLES: usize = 20_000;
    /// All samples are minimized together if their expected relative excess in stress, after
    /// insertion, is more than this multiple of the tolerance.
    pub const MAX_EXCESS_OVER_TOLERANCE: f64 = 4.0;
}

/// # Input survey
///
/// The survey is the sample of dissimilarities that determines the quantizer. It has all pairs of
/// the first samples, and a few pairs of every other sample so that no outlier is missed.
impl SearchPolicy {
    /// The survey's number of pairs for each of the other samples.
    pub const SURVEY_PAIRS_PER_SAMPLE: usize = 8;
    /// The minimum number of samples whose pairs are all surveyed.
    pub const SURVEY_MIN_COMPLETE_SAMPLES: usize = 128;
    /// Dissimilarities whose range is at most this fraction of their maximum are all equal.
    pub const MIN_RELATIVE_RANGE: f64 = 1e-12;
    /// Dissimilarities that are all at most this are the rounding error of identical samples.
    pub const MAX_ROUNDING_ERROR: f64 = 1e-13;
}

/// # Convergence
///
/// A tolerance is the relative decrease in stress per iteration below which a minimization ends.
impl SearchPolicy {
    /// The tolerance that suffices to reach a basin of attraction.
    pub const COARSE_TOLERANCE: f64 = 1e-3;
    /// The tolerance that suffices to compare configurations.
    pub const MEDIUM_TOLERANCE: f64 = 1e-5;
    /// Above this size, the requested tolerance is multiplied by the sample count over
    /// [`Self::TOLERANCE_SAMPLE_DIVISOR`]: among many samples, a few always keep moving slightly.
    pub const FIXED_TOLERANCE_MAX_SAMPLES: usize = 350;
    /// See [`Self::FIXED_TOLERANCE_MAX_SAMPLES`].
    pub const TOLERANCE_SAMPLE_DIVISOR: f64 = 50.0;
    /// The minimum number of pairs that update the spline at the coarse tolerance.
    pub const COARSE_BINNED_PAIRS: usize = 4000;
    /// The same at the medium tolerance, per sample.
    pub const MEDIUM_BINNED_PAIRS_PER_SAMPLE: usize = 36;
    /// The lower limit of that product.
    pub const MEDIUM_MIN_BINNED_PAIRS: usize = 36 * 256;
}

/// # Initialization
impl SearchPolicy {
    /// The number of spline updates before a minimization from given coordinates.
    pub const INITIAL_SPLINE_PASSES: usize = 6;
    /// A random start first optimizes this many landmarks per dimension, and then inserts the
    /// other samples.
    pub const LANDMARKS_PER_DIMENSION: usize = 16;
    /// The minimum number of landmarks.
    pub const MIN_LANDMARKS: usize = 64;
    /// Landmarks are used only if there are at least this many samples per landmark.
    pub const MIN_SAMPLES_PER_LANDMARK: usize = 2;
    /// The number of candidate positions for inserting samples among landmarks.
    pub const LANDMARK_CANDIDATE_POSITIONS: usize = 16;
    /// An axis whose standard deviation is at most this fraction of the largest is constant.
    pub const CONSTANT_AXIS_TOLERANCE: f64 = 1e-9;
    /// The amplitude of the noise added to a constant axis, relative to that largest deviation.
    pub const CONSTANT_AXIS_JITTER: f64 = 0.05;
}

/// # Comparison of starts
impl SearchPolicy {
    /// A start repeats another if their stresses differ by less than this, and the residuals of a
    /// symmetric Procrustes fit are below the next two limits (vegan's rule).
    pub const REPEAT_MAX_STRESS_DIFFERENCE: f64 = 5e-4;
    /// The limit on the root mean square residual.
    pub const REPEAT_MAX_RMSE: f64 = 0.005;
    /// The limit on the largest residual.
    pub const REPEAT_MAX_RESIDUAL: f64 = 0.01;
    /// Instability is measured over the starts whose stress is at most this multiple of the best
    /// plus [`Self::INSTABILITY_STRESS_OFFSET`].
    pub const INSTABILITY_STRESS_RATIO: f64 = 1.02;
    /// See [`Self::INSTABILITY_STRESS_RATIO`].
    pub const INSTABILITY_STRESS_OFFSET: f64 = 1e-4;
}

/// # Refinement of candidates
///
/// A table `[(size, value)]` gives the value of the last row whose size is reached.
impl SearchPolicy {
    /// The maximum number of starts that a single-level search refines.
    pub const SINGLE_LEVEL_MAX_CANDIDATES: usize = 4;
    /// Their maximum relative excess over the lowest stress.
    pub const SINGLE_LEVEL_STRESS_MARGIN: f64 = 0.002;
    /// Their maximum absolute excess, unless the problem is small.
    pub const SINGLE_LEVEL_MAX_STRESS_EXCESS: f64 = 1e-5;
    /// The maximum relative excess in a multilevel search, by total sample count. The ranking of
    /// dissimilar candidates can change as samples are added.
    pub const STRESS_MARGIN_BY_PROBLEM_SIZE: [(usize, f64); 2] = [(0, 0.05), (10_001, 0.1)];
    /// The minimum symmetric Procrustes distance between the candidates of a multilevel search.
    pub const MIN_CANDIDATE_DISTANCE: f64 = 0.3;
    /// The ratio of the sizes of successive levels.
    pub const LEVEL_GROWTH_FACTOR: usize = 3;
    /// The next level has all samples if that is less than this multiple of the current size.
    pub const MAX_FINAL_GROWTH_FACTOR: usize = 5;
    /// The candidates of a level together have at most the total number of pairs divided by this,
    /// subject to the next two limits.
    pub const LEVEL_COST_DIVISOR: usize = 16;
    /// The number of candidates that a level may keep regardless of cost, by its sample count.
    pub const MIN_CANDIDATES_BY_LEVEL_SIZE: [(usize, usize); 3] = [(0, 4), (2500, 2), (6000, 1)];
    /// The maximum number of candidates of a level.
    pub const MAX_CANDIDATES_PER_LEVEL: usize = 16;
    /// Candidates whose stresses have a smaller relative difference are duplicates.
    pub const DUPLICATE_STRESS_TOLERANCE: f64 = 1e-4;
}

/// # Insertion and relocation of single samples
///
/// A gain is a predicted relative decrease in stress².
impl SearchPolicy {
    /// The target number of anchors with an unsaturated dissimilarity to the located sample.
    pub const INFORMATIVE_ANCHORS: usize = 640;
    /// The maximum factor by which saturated dissimilarities raise the number of anchors.
    pub const MAX_ANCHOR_MULTIPLIER: usize = 12;
    /// At least one sample in this many is an anchor.
    pub const MAX_SAMPLES_PER_ANCHOR: usize = 16;
    /// Relocation evaluates this multiple of k² candidate positions; insertion, half as many.
    pub const CANDIDATE_POSITION_FACTOR: usize = 8;
    /// The minimum number of candidate positions for relocation.
    pub const MIN_CANDIDATE_POSITIONS: usize = 24;
    /// The maximum number of candidate positions for relocation.
    pub const MAX_CANDIDATE_POSITIONS: usize = 128;
    /// Unless the problem is small, a sample is relocated only if its mean squared residual is at
    /// least this fraction of the average.
    pub const MIN_RELATIVE_RESIDUAL: f32 = 0.9;
    /// A position whose loss on the anchors exceeds the current one by this multiple of stress² is
    /// not evaluated on all samples.
    pub const MAX_RELATIVE_LOSS_INCREASE: f64 = 0.4;
    /// The number of gradient steps that refine an alternative position.
    pub const RELOCATION_REFINEMENT_STEPS: usize = 8;
    /// A position that refinement brings below this fraction of its displacement is in the sample's
    /// current basin.
    pub const MIN_RETAINED_DISPLACEMENT: f64 = 0.3;
    /// The other samples' adjustment to a relocation is predicted to remove this multiple of
    /// k / n of the sample's mean squared residual.
    pub const RELAXATION_FACTOR: f64 = 4.0;
    /// The maximum number of relocation rounds in one optimization.
    pub const MAX_RELOCATION_ROUNDS: usize = 12;
    /// Rounds end when the total gain is below this or below twice the tolerance.
    pub const MIN_RELOCATION_GAIN: f64 = 1e-5;
    /// After a larger total gain, further relocations are likely, so the coarse tolerance applies.
    pub const COARSE_RELOCATION_GAIN: f64 = 5e-3;
    /// After a larger relative decrease in stress, the next round examines all samples again.
    pub const RESCAN_STRESS_DECREASE: f64 = 2e-3;
}

/// # Sparse and disconnected tables
impl SearchPolicy {
    /// The minimum fraction of saturated pairs for which a bounded search runs chains.
    pub const CHAIN_MIN_SATURATED_FRACTION: f64 = 0.5;
    /// The numbers of representatives that are tried for the coarse level of annealed chains.
    pub const COARSE_LEVEL_SIZES: [usize; 2] = [192, 320];
    /// The largest root mean square scaled dissimilarity of a sample to its representative.
    pub const MAX_COVERAGE_ERROR: f64 = 0.2;
    /// The number of annealed chains.
    pub const ANNEALED_CHAINS: usize = 24;
    /// The number that are extended, of twice as many whose clusters are relocated.
    pub const EXTENDED_CHAINS: usize = 4;
    /// Chains end on all samples up to this number, and on at most twice as many.
    pub const CHAIN_LEVEL_SAMPLES: usize = 2016;
    /// The expected number of edges in the graph of a geodesic start, at most.
    pub const GEODESIC_EDGES: f64 = 5e6;
    /// The start is preferred only if its stress is lower by this fraction, as it depends on the seed.
    pub const CHAIN_STRESS_MARGIN: f64 = 0.01;
    /// The noise on the members of a group, relative to the standard deviation of the coordinates.
    pub const EXPANSION_JITTER: f64 = 1e-3;
    /// The number of axes that a chain adds and then removes.
    pub const EXTRA_AXES: usize = 2;
    /// The first penalty on their share of the variance, as a multiple of stress².
    pub const INITIAL_PENALTY: f64 = 2.0;
    /// The ratio of successive penalties.
    pub const PENALTY_GROWTH_FACTOR: f64 = 3.0;
    /// The penalty grows until that share is at most this.
    pub const MAX_EXTRA_VARIANCE: f64 = 0.01;
    /// The limit of that penalty, in units of stress².
    pub const MAX_PENALTY: f64 = 10.0;
    /// Added to the scaled dissimilarity of each edge of a geodesic path.
    pub const GEODESIC_EDGE_OFFSET: f64 = 0.3;
    /// The number of pivots of a geodesic start. It exceeds the maximum number of dimensions.
    pub const GEODESIC_PIVOTS: usize = 128;
    /// The mean similarities at which the average-linkage tree is cut into clusters.
    pub const CLUSTER_SIMILARITIES: [f32; 5] = [0.1, 0.03, 0.01, 0.002, 1e-5];
    /// The share of all samples that a relocated cluster has.
    pub const CLUSTER_WEIGHT_SHARES: Range<f64> = 0.01..0.4;
    /// The number of random rigid moves that are drawn for a cluster.
    pub const MOVES_PER_CLUSTER: usize = 48;
    /// Their minimum displacement, relative to the root mean square radius.
    pub const MIN_CLUSTER_DISPLACEMENT: f64 = 0.6;
    /// The best move is tried unless it raises the cluster's loss by this multiple of stress².
    pub const MAX_CLUSTER_LOSS_INCREASE: f64 = 4.0;
    /// The maximum number of rounds over all clusters.
    pub const MAX_CLUSTER_ROUNDS: usize = 3;
    /// The relative increase in stress that the placement of disconnected components may cause.
    pub const PLACEMENT_STRESS_MARGIN: f64 = 0.002;
    /// The number of a group's members on which a rigid move is evaluated.
    pub const PROBED_MEMBERS: usize = 8;
    /// The numbers of directions and of radii at which a disconnected component is evaluated.
    pub const COMPONENT_GRID_SHAPE: [usize; 2] = [24, 8];
    /// The maximum number of anchors for that evaluation.
    pub const COMPONENT_ANCHORS: usize = 2048;
}

/// # Basin hopping on exact stress
impl SearchPolicy {
    /// The minimum decrease in stress for which a trial is accepted.
    pub const MIN_ACCEPTED_DECREASE: f64 = 2e-6;
    /// The number of single-sample relocations that each start of a small problem tries per round.
    pub const RELOCATION_TRIALS_PER_START: usize = 2;
    /// The same for each candidate that is refined.
    pub const RELOCATION_TRIALS_PER_CANDIDATE: usize = 8;
    /// The number of random perturbations per round.
    pub const PERTURBATIONS_PER_ROUND: usize = 8;
    /// The number of consecutive rounds without improvement that ends basin hopping.
    pub const MAX_FAILED_ROUNDS: usize = 3;
    /// The same for a small problem with k = 1, where each order of samples is a local minimum.
    pub const MAX_FAILED_ROUNDS_1D: usize = 40;
    /// The minimum expected number of samples that a perturbation moves.
    pub const MIN_PERTURBED_SAMPLES: f64 = 2.0;
    /// The amplitude of a perturbation of all samples, relative to the root mean square radius.
    pub const PERTURBATION_AMPLITUDE: Range<f64> = 0.12..0.4;
}

/// # Degenerate solutions
///
/// The spread at a quantile is the maximum over pairs divided by that quantile. A configuration is
/// degenerate if a spread of its distances exceeds both a limit and that of the dissimilarities.
impl SearchPolicy {
    /// The limit at the median, which detects an outlier.
    pub const MAX_MEDIAN_SPREAD: f64 = 10.0;
    /// `(quantile, limit)`. The lower quantiles detect clusters that each contract to a point.
    pub const MAX_SPREAD_BY_QUANTILE: [(f64, f64); 5] = [
        (0.5, Self::MAX_MEDIAN_SPREAD),
        (0.25, 50.0),
        (0.1, 200.0),
        (0.03, 1000.0),
        (0.01, 4000.0),
    ];
    /// Multiplies the quantile for the dissimilarities, to allow for the survey's sampling error.
    pub const SURVEY_QUANTILE_FACTOR: f64 = 0.7;
    /// The spread of the distances must exceed that of the dissimilarities by a factor of the limit
    /// divided by this, up to the reciprocal of [`Self::MIN_SPREAD_RATIO`].
    pub const SPREAD_EXCESS_DIVISOR: f64 = 3.0;
    /// See [`Self::SPREAD_EXCESS_DIVISOR`].
    pub const MIN_SPREAD_RATIO: f64 = 0.1;
    /// The number of samples whose distances a check of a final configuration uses.
    pub const FINAL_CHECK_SAMPLES: usize = 256;
    /// The same for a check during a minimization.
    pub const ITERATION_CHECK_SAMPLES: usize = 32;
    /// Multiplies the limits during a minimization, to avoid false positives.
    pub const ITERATION_LIMIT_FACTOR: f64 = 2.5;
    /// The bounds limit the largest disparity to this multiple of the median one.
    pub const MAX_BOUNDED_SPREAD: f64 = 8.0;
    /// These quantiles of the survey enclose the median of all pairs.
    pub const MEDIAN_CONFIDENCE_QUANTILES: [f64; 2] = [0.35, 0.65];
    /// The stress of the solution is at least this multiple of that of the first start.
    pub const MIN_FINAL_STRESS_RATIO: f64 = 0.8;
    /// The number of samples against which the connectivity of every sample is screened.
    pub const CONNECTIVITY_ANCHORS: usize = 512;
    /// A degree that this estimates below this fraction of the mean is counted exactly.
    pub const LOW_DEGREE_FRACTION: f64 = 0.15;
    /// An index that does not saturate determines large distances, so κ is at least this.
    pub const MIN_UNSATURATED_BOUND_RATIO: f64 = 2.0;
    /// The number of iterations between checks, by sample count.
    pub const CHECK_INTERVAL_BY_SIZE: [(usize, usize); 2] = [(0, 16), (1001, 2)];
    /// The ratios κ of the disparity bounds. The first that satisfies
    /// [`Self::MAX_BOUNDED_SPREAD`] is used.
    pub const BOUND_RATIOS: [f64; 5] = [6.0, 4.0, 3.0, 2.0, 1.3];
    /// κ for a spline that only initializes the minimization of another criterion.
    pub const SURROGATE_BOUND_RATIO: f64 = 4.0;
    /// The diagnosis clusters the samples within the diameter divided by this.
    pub const CLUSTER_RADIUS_DIVISOR: f64 = 5.0;
    /// A cluster of at most the sample count divided by this consists of outliers.
    pub const OUTLIER_CLUSTER_DIVISOR: usize = 20;
    /// So does a cluster of at most this size.
    pub const OUTLIER_CLUSTER_SIZE: usize = 2;
}

/// # Stability
impl SearchPolicy {
    /// The number of best rivals that are compared. The others have a total probability below 10⁻⁵.
    pub const MAX_COMPARED_RIVALS: usize = 12;
    /// The number of starts on a second subsample that check the agreement of those on the first.
    pub const RESAMPLED_STARTS: usize = 4;
    /// The maximum number of replicate searches.
    pub const MAX_REPLICATES: usize = 3;
    /// A first replicate with at least this correlation is the only one.
    pub const CONCLUSIVE_CORRELATION: f64 = 0.98;
    /// A replicate of a larger problem runs on a subsample of this size.
    pub const REPLICATE_MAX_SAMPLES: usize = 2000;
}

/// # Scoring
impl SearchPolicy {
    /// The maximum number of pairs in a Shepard diagram.
    pub const MAX_SHEPARD_PAIRS: usize = 10_000;
    /// The upper limit of the reported spread, which keeps it finite.
    pub const MAX_REPORTED_SPREAD: f64 = 1e15;
    /// The number of spline updates after the disparity bounds are removed for scoring.
    pub const UNBOUNDED_SPLINE_PASSES: usize = 4;
    /// Ties of a large problem are detected among the pairs of one sample in this many.
    pub const TIE_DETECTION_DIVISOR: usize = 8;
    /// The minimum size of that subsample.
    pub const TIE_DETECTION_MIN_SAMPLES: usize = 720;
    /// The maximum size of that subsample.
    pub const TIE_DETECTION_MAX_SAMPLES: usize = 2000;
    /// A large configuration is polished on binned isotonic stress if that is below the spline
    /// stress by this fraction. The attainable decrease is of second order in that gap.
    pub const POLISH_MIN_RELATIVE_GAP: f64 = 2e-3;
    /// Polishing ends when a round lowers the stress by less than this.
    pub const POLISH_MIN_DECREASE: f64 = 1e-5;
    /// The maximum number of polishing rounds.
    pub const MAX_POLISH_ROUNDS: usize = 8;
    /// The iteration limit of one polishing round.
    pub const POLISH_ITERATIONS: usize = 6;
    /// The time after cancellation in which [`run_nmds`](crate::run_nmds) may complete and score
    /// its best configuration, above [`Self::EXACT_SCORING_MAX_SAMPLES`].
    pub const CANCELLATION_GRACE_PERIOD: Duration = Duration::from_millis(700);
}

/// # Scree analysis
impl SearchPolicy {
    /// The maximum number of samples in the randomization test.
    pub const SCREE_MAX_TESTED_SAMPLES: usize = 400;
    /// The reduction in stress that justifies another dimension (McCune and Grace 2002).
    pub const SCREE_MIN_STRESS_REDUCTION: f64 = 0.05;
    /// The significance level, unless the smallest attainable p is larger.
    pub const SCREE_SIGNIFICANCE_LEVEL: f64 = 0.05;
    /// Stresses that differ by less than this are equal.
    pub const SCREE_STRESS_TOLERANCE: f64 = 1e-5;
}

/// # Projection of new samples
impl SearchPolicy {
    /// The maximum number of reference samples on which the regression is refitted.
    pub const PROJECTION_MAX_REGRESSION_SAMPLES: usize = 1500;
    /// The number of candidate positions per dimension.
    pub const PROJECTION_CANDIDATES_PER_DIMENSION: usize = 64;
    /// The maximum number of candidate positions.
    pub const PROJECTION_MAX_CANDIDATES: usize = 256;
    /// The maximum number of gradient steps per sample.
    pub const PROJECTION_REFINEMENT_STEPS: usize = 50;
}

/// Returns the value of the last row of `table` whose size is at most `sample_count`.
pub(crate) fn look_up_by_size<T: Copy>(table: &[(usize, T)], sample_count: usize) -> T {
    table.iter().rfind(|row| row.0 <= sample_count).expect("the first row has size 0").1
}
