//! The nMDS of a prepared data set, from validation to the group tests.

use ordinate_core::{ExecutionContext, Progress};
use ordinate_search::{SearchError, SearchOptions};

use super::initialization::resolve_start;
use super::postprocessing::{postprocess, select_species_table};
use super::{GroupTests, Nmds, NmdsOptions, SearchRun};
use crate::resources::{InsufficientMemory, run_with_linalg};
use crate::{Error, PreparedDataset, ProblemSize, Result};

/// Searches for the configuration of lowest stress, scales it, and tests any groups.
///
/// If the job is cancelled once there is a configuration, the result is the best so far, and
/// [`Nmds::is_finished`] is false.
pub fn nmds<'a>(
    data: &PreparedDataset<'a>,
    options: &NmdsOptions,
    context: &ExecutionContext,
) -> Result<Nmds<'a>> {
    run_with_linalg(context, || {
        options.validate()?;
        let group = options.group.as_ref().map(|name| data.variable(name)).transpose()?;
        options.tests.iter().try_for_each(|design| design.resolve(data).map(drop))?;
        check_search(data, &options.search, context)?;
        let species =
            options.species.as_ref().map(|table| select_species_table(table, data)).transpose()?;
        let (start, previous) = resolve_start(&options.start, data, &options.search)?;

        context.observer().progress(Progress {
            stage: "Initializing",
            fraction: 0.0,
            stress: None,
        });
        let (source, search) = (data.dissimilarities(context)?, &options.search);
        let solution = match options.grace_period {
            Some(period) => {
                ordinate_search::run_nmds_with_grace_period(source, search, &start, context, period)
            }
            None => ordinate_search::run_nmds(source, search, &start, context),
        };
        let solution = solution.map_err(|error| name_unlinked_samples(error, data))?;
        tracing::debug!("found a configuration with stress {}", solution.fit.stress);
        let (tries, repeat_count) = previous.add_counts(&solution);
        let scores = postprocess(&solution, data, source, species, options);
        tracing::debug!("scaled the configuration and computed the species scores");

        let tests = group.zip(options.tests.as_ref()).map(|(group, design)| {
            match solution.search.finished {
                true => GroupTests::run(data, group, design, context),
                false => GroupTests::Interrupted,
            }
        });
        let run = SearchRun {
            options: search.clone(),
            search: solution.search,
            tries,
            repeat_count,
            reserved_tries: previous.reserve_tries(search),
            instability: solution.instability,
            stability: solution.stability,
            animation: solution.animation,
            degeneracy: solution.degeneracy,
            unit: scores.unit,
        };
        let mut map = scores.map;
        map.group = group.map(|group| group.name.clone());
        let (fit, shepard, postprocessing) = (scores.fit, scores.shepard, scores.steps);
        let (data, rotated_by) = (data.clone(), Vec::new());
        let mut result = Nmds { data, map, fit, shepard, run, postprocessing, rotated_by, tests };
        result.map.warnings = result.diagnose_ordination();
        Ok(result)
    })
}

/// Rejects a search that cannot succeed or would exceed the memory budget.
pub(crate) fn check_search(
    data: &PreparedDataset,
    options: &SearchOptions,
    context: &ExecutionContext,
) -> Result<()> {
    data.check_connected(context)?;
    data.check_variation(context)?;
    let (sample_count, has_missing_pairs) = (data.ids().len(), data.preprocessing().pairwise);
    let bytes = ordinate_search::estimate_memory(sample_count, has_missing_pairs, options, context);
    Ok(ProblemSize::SamplePairs(sample_count).check_memory("nMDS", bytes, context)?)
}

/// Converts an error of the search, replacing sample indices by ids.
pub(crate) fn name_unlinked_samples(error: SearchError, data: &PreparedDataset) -> Error {
    match error {
        SearchError::Disconnected { sample_indices } => Error::UnlinkedSamples {
            ids: sample_indices.iter().map(|&i| data.ids()[i].clone()).collect(),
        },
        SearchError::Memory { sample_count, shortage } => {
            let size = ProblemSize::SamplePairs(sample_count);
            InsufficientMemory { operation: "nMDS", size, shortage }.into()
        }
        _ => error.into(),
    }
}
