//! Out-of-sample projection onto a fixed configuration.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ndarray::{Array2, ArrayView2, Axis};
use ordinate_core::{Cancelled, Dissimilarities, ExecutionContext, Progress};
use ordinate_optim::{DisparityTargets, Locator, StressCriterion};
use rayon::prelude::*;

use crate::error::SearchError;
use crate::optimizer::Optimizer;
use crate::options::SearchOptions;
use crate::policy::SearchPolicy;
use crate::problem::{
    Problem, RandomStream, check_coordinates, check_sample_count, shuffle_indices,
};

/// The number of samples between progress reports.
const PROGRESS_INTERVAL: usize = 256;

/// The positions of new samples in an existing ordination.
#[derive(Clone, Debug, PartialEq)]
pub struct Projection {
    /// New samples × dimensions, in the units of the reference configuration.
    pub points: Array2<f64>,
    /// The stress of each new sample's pairs with the reference samples.
    pub stress: Vec<f64>,
}

/// Minimizes stress over the position of each new sample independently, with the reference
/// configuration `points` and its monotone regression fixed. Only `criterion.ties` is used.
///
/// `dissimilarities` has the reference samples first, one per row of `points`, then the new ones.
pub fn project_samples(
    dissimilarities: &dyn Dissimilarities,
    points: ArrayView2<f64>,
    criterion: &StressCriterion,
    context: &ExecutionContext,
) -> Result<Projection, SearchError> {
    let (reference_count, k) = points.dim();
    let criterion = StressCriterion { ties: criterion.ties, ..Default::default() };
    let options = SearchOptions { k, criterion, ..Default::default() };
    options.validate()?;
    check_sample_count(reference_count, k)?;
    check_coordinates(points, reference_count.min(dissimilarities.sample_count()))?;
    let observer = context.observer();
    context.install(|| {
        let mut subsample = shuffle_indices(reference_count, options.seed);
        subsample.truncate(SearchPolicy::PROJECTION_MAX_REGRESSION_SAMPLES);
        let selection = dissimilarities.select(&subsample);
        let problem = Problem::without_merging(&*selection, &options, context)?;
        let subsample_points = problem.shuffle_rows(points.select(Axis(0), &subsample).view());
        let reference = Optimizer::new(&problem, &options, observer)
            .initialize_from_coordinates(subsample_points)?;
        let quantizer = problem.quantized.quantizer();
        let candidate_count = (SearchPolicy::PROJECTION_CANDIDATES_PER_DIMENSION * k)
            .min(SearchPolicy::PROJECTION_MAX_CANDIDATES);
        let locator =
            Locator::new(points, reference_count, quantizer, &reference.spline, reference.stress)
                .with_bounded_radius()
                .with_candidates(
                    candidate_count,
                    &mut RandomStream::Refinement.create_rng(options.seed),
                );

        let new_indices = reference_count..dissimilarities.sample_count();
        let (new_count, started_count) = (new_indices.len(), AtomicUsize::new(0));
        let create_buffers = || (vec![0.0; reference_count], DisparityTargets::default());
        let positions =
            new_indices.into_par_iter().map_init(create_buffers, |(values, targets), i| {
                let previous_count = started_count.fetch_add(1, Relaxed);
                if previous_count.is_multiple_of(PROGRESS_INTERVAL) {
                    let fraction = previous_count as f64 / new_count as f64;
                    observer.progress(Progress {
                        stage: "Projecting samples",
                        fraction,
                        stress: None,
                    });
                }
                context.check_cancelled()?;
                dissimilarities.fill_block(i..i + 1, reference_count, values);
                locator.load_targets(targets, |codes| quantizer.encode(values, codes));
                let initial = locator.find_initial_position(targets);
                Ok(locator.refine_position(
                    targets,
                    initial.point.view(),
                    SearchPolicy::PROJECTION_REFINEMENT_STEPS,
                ))
            });
        let positions = positions.collect::<Result<Vec<_>, Cancelled>>()?;
        Ok(Projection {
            points: Array2::from_shape_fn((new_count, k), |(i, axis)| positions[i].point[axis]),
            stress: positions.iter().map(|position| position.stress).collect(),
        })
    })
}
