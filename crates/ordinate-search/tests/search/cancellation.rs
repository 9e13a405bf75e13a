//! Cancellation in every phase.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use ndarray::s;
use ordinate_core::{ExecutionContext, Observer, Progress};
use ordinate_optim::{Model, StressCriterion};
use ordinate_search::*;
use ordinate_simulate::Shape;

use crate::support::*;

/// Cancels at the first progress report of `stage`.
struct CancelAtStage {
    stage: &'static str,
    is_cancelled: AtomicBool,
}

impl Observer for CancelAtStage {
    fn progress(&self, progress: Progress<'_>) {
        self.is_cancelled.fetch_or(progress.stage == self.stage, Relaxed);
    }

    fn cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }
}

/// Cancels from poll number `limit` on.
struct CancelAtPoll {
    limit: usize,
    poll_count: AtomicUsize,
}

impl Observer for CancelAtPoll {
    fn cancelled(&self) -> bool {
        self.poll_count.fetch_add(1, Relaxed) >= self.limit
    }
}

/// Cancels `job` at six points of its run, and checks that it fails without further work.
fn assert_cancellable<T>(job: impl Fn(&ExecutionContext) -> Result<T, SearchError>) {
    let run_job = |limit: usize| {
        let observer = CancelAtPoll { limit, poll_count: AtomicUsize::new(0) };
        let error = job(&ExecutionContext::new(&observer).with_thread_count(1).unwrap()).err();
        (error, observer.poll_count.into_inner())
    };
    let (error, total_polls) = run_job(usize::MAX);
    assert_eq!(error, None);
    for limit in (0..=5).map(|step| (total_polls - 1) * step / 5) {
        let (error, poll_count) = run_job(limit);
        assert_eq!(error, Some(SearchError::Cancelled), "poll {limit} of {total_polls}");
        // A relocation scan polls once for each sample that it skips.
        assert!(poll_count <= limit + 1100, "{poll_count} polls, cancelled at {limit}");
    }
}

#[test]
fn every_entry_point_is_cancellable_throughout() {
    let triangle = simulate_dissimilarities(Shape::TwoGradients, 1001);
    let (options, initial) = (create_options(1), InitialConfiguration::Pcoa);
    assert_cancellable(|context| {
        run_nmds_with_grace_period(&triangle, &options, &initial, context, Duration::ZERO)
    });
    let points = run_search(&triangle, &options).points;
    for model in [Model::Global, Model::Local, Model::Linear] {
        let criterion = StressCriterion { model, ..Default::default() };
        assert_cancellable(|context| {
            score_configuration(&triangle, points.view(), &criterion, context)
        });
    }
    let reference = points.slice(s![..200, ..]);
    assert_cancellable(|context| {
        project_samples(&triangle, reference, &options.criterion, context)
    });
    let triangle = create_reference_problem();
    assert_cancellable(|context| {
        compute_scree(&triangle, &options, NullModel::PermuteDissimilarities, 9, context)
    });
}

#[test]
fn cancelled_search_returns_a_complete_configuration_within_the_grace_period() {
    let triangle = simulate_dissimilarities(Shape::Sparse, 1001);
    let run_cancelled = |stage, tries, grace_period| {
        let observer = CancelAtStage { stage, is_cancelled: AtomicBool::new(false) };
        let (initial, context) = (InitialConfiguration::Pcoa, ExecutionContext::new(&observer));
        run_nmds_with_grace_period(
            &triangle,
            &create_options(tries),
            &initial,
            &context,
            grace_period,
        )
    };
    assert_eq!(run_cancelled("Dissimilarities", 1, Duration::MAX), Err(SearchError::Cancelled));
    assert_eq!(run_cancelled("Computing stress", 1, Duration::ZERO), Err(SearchError::Cancelled));

    let partial = run_cancelled("Starts", 500, Duration::MAX).unwrap();
    assert!(!partial.search.finished && partial.search.tries < 500);
    assert!(
        (partial.fit.stress - compute_exact_stress(&triangle, partial.points.view())).abs() < 1e-5
    );

    let initial = InitialConfiguration::Given {
        points: partial.points,
        previous_tries: partial.search.tries,
    };
    let resumed =
        run_nmds(&triangle, &create_options(0), &initial, &ExecutionContext::default()).unwrap();
    assert!(resumed.search.finished && resumed.fit.stress < partial.fit.stress);
}
