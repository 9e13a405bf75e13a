//! The first start of a search, and the counts of an earlier search that it continues.

use ndarray::Axis;
use ordinate_search::{InitialConfiguration, SearchOptions, Solution, StartKind};

use super::{InitialCoordinates, SearchRun};
use crate::dataset::match_ids;
use crate::{PreparedDataset, Result};

/// Two stresses within this difference may belong to the same solution.
const STRESS_TOLERANCE: f64 = 1e-5;

/// The counts of an earlier search of the same problem.
#[derive(Clone, Copy, Default)]
pub(super) struct PreviousSearch {
    tries: usize,
    repeat_count: usize,
    reserved_tries: usize,
    stress: f64,
}

pub(super) fn resolve_start(
    start: &InitialCoordinates,
    data: &PreparedDataset,
    options: &SearchOptions,
) -> Result<(InitialConfiguration, PreviousSearch)> {
    let mut previous = PreviousSearch::default();
    let points = match start {
        InitialCoordinates::Pcoa => return Ok((InitialConfiguration::Pcoa, previous)),
        InitialCoordinates::Random => return Ok((InitialConfiguration::Random, previous)),
        InitialCoordinates::Points(points) => points.clone(),
        InitialCoordinates::Ordination(ordination) => ordination.select_points(data.ids())?,
        InitialCoordinates::Previous(nmds) => {
            nmds.map.check_samples(&nmds.data)?;
            let get_problem = |o: &SearchOptions| (o.k, o.criterion, o.on_degeneracy);
            if data.is_equivalent(&nmds.data)
                && get_problem(options) == get_problem(&nmds.run.options)
            {
                let SearchRun { tries, repeat_count, reserved_tries, .. } = nmds.run;
                let (reserved_tries, stress) = (reserved_tries.max(tries), nmds.fit.stress);
                previous = PreviousSearch { tries, repeat_count, reserved_tries, stress };
            }
            let indices = match_ids(data.ids(), nmds.data.ids(), "the initial ordination")?;
            nmds.map.points.select(Axis(0), &indices)
        }
    };
    Ok((InitialConfiguration::Given { points, previous_tries: previous.reserved_tries }, previous))
}

impl PreviousSearch {
    /// Returns [`SearchRun::reserved_tries`] after a search with `options`.
    pub(super) fn reserve_tries(self, options: &SearchOptions) -> usize {
        self.reserved_tries + options.tries.max(options.max_tries).max(1)
    }

    /// Returns the tries and repeats of both searches. The earlier repeats count only if their
    /// solution is still the best.
    pub(super) fn add_counts(self, solution: &Solution) -> (usize, usize) {
        let search = &solution.search;
        let given = search.starts.iter().position(|start| start.kind == StartKind::Given);
        let is_still_best = given
            .is_some_and(|i| i == search.best_index || search.starts[i].is_repeat)
            && (solution.fit.stress - self.stress).abs() < STRESS_TOLERANCE;
        let previous_repeats = if is_still_best { self.repeat_count } else { 0 };
        (self.tries + search.tries, search.repeat_count + previous_repeats)
    }
}
