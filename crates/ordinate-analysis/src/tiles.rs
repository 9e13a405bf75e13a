//! The dissimilarities of an analysis that reads them in passes, with a cache that fits the budget.

use ordinate_core::{
    Band, ExecutionContext, PassError, TileMemory, TiledDissimilarities, pair_count,
};
use rayon::prelude::*;

use crate::{Error, PreparedDataset, ProblemSize, Result};

/// From this many samples, dissimilarities are cached only under an explicit memory limit.
const MIN_UNCACHED_SAMPLES: usize = 20_000;

/// How often an analysis reads each pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PassCount {
    /// Stored dissimilarities are read in place.
    Few,
    /// Stored dissimilarities are cached too, unless they are in triangle order.
    Many,
}

impl PreparedDataset<'_> {
    /// Returns the dissimilarities of the samples at `indices`, none missing, for `operation`.
    pub(crate) fn create_tiles(
        &self,
        indices: &[usize],
        operation: &'static str,
        pass_count: PassCount,
        context: &ExecutionContext,
    ) -> Result<TiledDissimilarities<'_>> {
        let (sample_count, budget) = (indices.len(), context.memory());
        let band_pairs =
            pair_count(sample_count).min(TiledDissimilarities::BAND_ROW_COUNT * sample_count);
        ProblemSize::SamplePairs(sample_count).check_memory(
            operation,
            8 * band_pairs as u64,
            context,
        )?;
        self.check_variation(context)?;
        let source = self.dissimilarities(context)?;
        // Half of the budget is for the cache, which may hold a selection too, and a quarter for passes.
        let triangle_bytes = 8 * pair_count(sample_count);
        let available_bytes = match budget.check(4 * triangle_bytes as u64) {
            Ok(()) => budget.limit_bytes().unwrap_or(u64::MAX),
            Err(shortage) => shortage.available_bytes,
        };
        let available_bytes = usize::try_from(available_bytes).unwrap_or(usize::MAX);
        let is_cached = (sample_count < MIN_UNCACHED_SAMPLES || budget.limit_bytes().is_some())
            && (pass_count == PassCount::Many || !source.is_stored());
        let memory = TileMemory {
            cache_bytes: if is_cached { available_bytes / 2 } else { 0 },
            workspace_bytes: available_bytes / 4,
        };
        let tiles = match indices.iter().copied().eq(0..self.ids().len()) {
            true => TiledDissimilarities::new(source),
            false => TiledDissimilarities::from_boxed(source.select(indices)),
        };
        let tiles = tiles.with_memory(memory, context.observer())?;
        tracing::debug!("computed the dissimilarities");
        // Only these options can leave a pair missing.
        if (self.preprocessing().pairwise || self.preprocessing().step_across.is_some())
            && tiles.compute_sums(context.observer()) == Err(PassError::NotFinite)
            && let Some(pair) = find_missing_pair(&tiles, context)
        {
            let pair = pair.map(|index| self.ids()[indices[index]].clone());
            return Err(Error::MissingDissimilarity { operation, pair });
        }
        Ok(tiles)
    }
}

fn find_missing_pair(
    tiles: &TiledDissimilarities,
    context: &ExecutionContext,
) -> Option<[usize; 2]> {
    let find_in_row =
        |band: Band| Some([band.values.iter().position(|d| d.is_nan())?, band.rows.start]);
    let rows =
        (0..tiles.sample_count()).into_par_iter().filter(|_| !context.observer().cancelled());
    rows.find_map_first(|i| tiles.read_band(i..i + 1, find_in_row))
}
