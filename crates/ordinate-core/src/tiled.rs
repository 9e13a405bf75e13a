//! Passes over all pairs in memory that is linear in the sample count.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::prelude::*;

use crate::{
    Cancelled, Dissimilarities, Observer, Progress, Triangle, allocate_zeroed, pair_count,
};

/// The most memory that the inputs of one pass, such as a batch of permutations, occupy.
const MAX_BATCH_BYTES: usize = 1 << 28;

/// Why a pass over the dissimilarities ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PassError {
    /// The observer requested cancellation.
    #[error("{Cancelled}")]
    Cancelled,
    /// A dissimilarity is NaN, or its square is infinite.
    #[error("a dissimilarity is missing or infinite")]
    NotFinite,
}

/// The memory of a [`TiledDissimilarities`]. It affects time, and never a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TileMemory {
    /// The bound on the stored dissimilarities, including those of a selection.
    pub cache_bytes: usize,
    /// The bound on the bands and the inputs of a pass, as far as one of each fits.
    pub workspace_bytes: usize,
}

/// Consecutive rows of the strict lower triangle.
#[derive(Clone, Debug)]
pub struct Band<'a> {
    /// The indices of the rows.
    pub rows: Range<usize>,
    /// Their values, in triangle order.
    pub values: &'a [f64],
}

impl<'a> Band<'a> {
    /// The dissimilarities of sample `i`, which is in `rows`, to samples `0..i`.
    #[inline]
    pub fn row(&self, i: usize) -> &'a [f64] {
        &self.values[pair_count(i) - pair_count(self.rows.start)..][..i]
    }
}

/// Dissimilarities that are read a band of rows at a time. The leading rows come from a cache, and
/// the others are computed again in each pass. A `&Triangle` converts to one without a copy.
///
/// ```
/// use ordinate_core::{CondensedMatrix, PassError, Silent, TiledDissimilarities};
///
/// let matrix = CondensedMatrix::new(3, &[1.0, 2.0, 4.0])?;
/// let (tiles, mut sum) = (TiledDissimilarities::new(&matrix), 0.0);
/// tiles.fold_bands(&Silent, |band| Ok::<f64, PassError>(band.values.iter().sum()), |x| sum += x)?;
/// assert_eq!(sum, 7.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct TiledDissimilarities<'a> {
    source: Source<'a>,
    /// The triangle of the leading samples.
    cache: Cow<'a, Triangle>,
    /// `cache_bytes` is what `cache` leaves unused.
    memory: TileMemory,
    shared: Arc<SharedState>,
}

enum Source<'a> {
    Borrowed(&'a dyn Dissimilarities),
    Owned(Box<dyn Dissimilarities + 'a>),
}

#[derive(Default)]
struct SharedState {
    /// Band buffers, which are reused so that their pages are mapped only once.
    buffers: Mutex<Vec<Vec<f64>>>,
    /// The sums of the values and of their squares, from the first complete pass.
    sums: OnceLock<[f64; 2]>,
}

impl<'a> From<&'a Triangle> for TiledDissimilarities<'a> {
    fn from(triangle: &'a Triangle) -> Self {
        Self::new(triangle)
    }
}

impl<'a> From<&'a TiledDissimilarities<'_>> for TiledDissimilarities<'a> {
    fn from(tiles: &'a TiledDissimilarities<'_>) -> Self {
        let (source, cache) = (Source::Borrowed(tiles.source()), Cow::Borrowed(&*tiles.cache));
        Self { source, cache, memory: tiles.memory, shared: Arc::clone(&tiles.shared) }
    }
}

impl<'a> TiledDissimilarities<'a> {
    /// The number of rows of a band of [`Self::fold_bands`].
    pub const BAND_ROW_COUNT: usize = 128;

    /// Reads `source` without a cache.
    pub fn new(source: &'a dyn Dissimilarities) -> Self {
        let mut tiles = Self::from_source(Source::Borrowed(source));
        if let Some(triangle) = source.as_triangle() {
            tiles.cache = Cow::Borrowed(triangle);
            tiles.memory.cache_bytes = size_of_val(triangle.values());
        }
        tiles
    }

    /// Reads `source`, such as a selection of samples, without a cache.
    pub fn from_boxed(source: Box<dyn Dissimilarities + 'a>) -> Self {
        Self::from_source(Source::Owned(source))
    }

    fn from_source(source: Source<'a>) -> Self {
        let memory = TileMemory { cache_bytes: 0, workspace_bytes: usize::MAX };
        let cache = Cow::Owned(Triangle::new(0, Vec::new()));
        Self { source, cache, memory, shared: Arc::default() }
    }

    /// Sets the memory bounds, and computes the rows that fit in the cache.
    pub fn with_memory(
        mut self,
        memory: TileMemory,
        observer: &dyn Observer,
    ) -> Result<Self, Cancelled> {
        self.memory = memory;
        let fitting_count = (memory.cache_bytes / 4).isqrt();
        let row_count = match 8 * pair_count(self.sample_count()) <= memory.cache_bytes {
            true => self.sample_count(),
            false => fitting_count - fitting_count % Self::BAND_ROW_COUNT,
        };
        if row_count > self.cache.sample_count() {
            let mut cache = Triangle::new(row_count, allocate_zeroed(pair_count(row_count)));
            cache.try_update_bands(observer, |rows, band| self.source().fill(rows, band))?;
            self.memory.cache_bytes -= size_of_val(cache.values());
            self.cache = Cow::Owned(cache);
        }
        Ok(self)
    }

    /// The number of samples.
    pub fn sample_count(&self) -> usize {
        self.source().sample_count()
    }

    /// The cache if it is complete, and otherwise the source.
    pub fn source(&self) -> &dyn Dissimilarities {
        let source = match &self.source {
            Source::Borrowed(source) => *source,
            Source::Owned(source) => &**source,
        };
        if self.cache.sample_count() == source.sample_count() { &*self.cache } else { source }
    }

    /// The memory for the inputs of one pass, such as a batch of permutations.
    pub fn batch_bytes(&self) -> usize {
        MAX_BATCH_BYTES.min(self.memory.workspace_bytes / 2)
    }

    /// Returns the dissimilarities of the listed samples, cached within the unused budget.
    pub fn select_samples(
        &self,
        sample_indices: &[usize],
        observer: &dyn Observer,
    ) -> Result<TiledDissimilarities<'_>, Cancelled> {
        TiledDissimilarities::from_boxed(self.source().select(sample_indices))
            .with_memory(self.memory, observer)
    }

    /// Returns all dissimilarities, at 8 bytes a pair unless they are cached.
    pub fn collect_triangle(
        &self,
        observer: &dyn Observer,
    ) -> Result<Cow<'_, Triangle>, Cancelled> {
        match self.source().as_triangle() {
            Some(triangle) => Ok(Cow::Borrowed(triangle)),
            None => Triangle::try_collect(self.source(), observer).map(Cow::Owned),
        }
    }

    /// Calls `read` with the values of `rows`, on the calling thread.
    pub fn read_band<T>(&self, rows: Range<usize>, read: impl FnOnce(Band) -> T) -> T {
        let cells = pair_count(rows.start)..pair_count(rows.end);
        if let Some(values) = self.cache.values().get(cells.clone()) {
            return read(Band { rows, values });
        }
        let lock_buffers = || self.shared.buffers.lock().unwrap_or_else(PoisonError::into_inner);
        let mut buffer = lock_buffers().pop().unwrap_or_default();
        if buffer.len() < cells.len() {
            buffer = allocate_zeroed(rows.len() * self.sample_count());
        }
        let values = &mut buffer[..cells.len()];
        self.source().fill(rows.clone(), values);
        let result = read(Band { rows, values });
        lock_buffers().push(buffer);
        result
    }

    /// Applies `map` to each band in parallel, and `consume` to the results in the order of the rows.
    /// Fails before `map` is given a value that is not finite.
    pub fn fold_bands<T: Send, E: From<PassError> + Send>(
        &self,
        observer: &dyn Observer,
        map: impl Fn(&Band) -> Result<T, E> + Sync,
        mut consume: impl FnMut(T),
    ) -> Result<(), E> {
        let (sample_count, needs_sums) = (self.sample_count(), self.shared.sums.get().is_none());
        let map_band = |&first_row: &usize| {
            if observer.cancelled() {
                return Err(PassError::Cancelled.into());
            }
            self.read_band(first_row..sample_count.min(first_row + Self::BAND_ROW_COUNT), |band| {
                let sums = if needs_sums { sum_powers(band.values) } else { [0.0; 2] };
                if sums[1].is_finite() {
                    Ok((sums, map(&band)?))
                } else {
                    Err(E::from(PassError::NotFinite))
                }
            })
        };
        let band_bytes = 8 * Self::BAND_ROW_COUNT * sample_count.max(1);
        let concurrent_count = (self.memory.workspace_bytes / 2 / band_bytes)
            .clamp(1, 8 * rayon::current_num_threads());
        let first_rows = Vec::from_iter((0..sample_count).step_by(Self::BAND_ROW_COUNT));
        let mut totals = [0.0; 2];
        for first_rows in first_rows.chunks(concurrent_count) {
            let fraction = (first_rows[0] as f64 / sample_count as f64).powi(2);
            if fraction > 0.0 {
                observer.progress(Progress { stage: "Summing pairs", fraction, stress: None });
            }
            // The longest rows start first.
            let results = first_rows.par_iter().rev().with_max_len(1).map(map_band);
            for (sums, result) in results.collect::<Result<Vec<_>, E>>()?.into_iter().rev() {
                totals = [totals[0] + sums[0], totals[1] + sums[1]];
                consume(result);
            }
        }
        if needs_sums {
            self.shared.sums.get_or_init(|| totals);
        }
        Ok(())
    }

    /// Returns the sum of all dissimilarities and that of their squares, and fails if one is not
    /// finite. After any call of [`Self::fold_bands`] this needs no pass.
    pub fn compute_sums(&self, observer: &dyn Observer) -> Result<[f64; 2], PassError> {
        loop {
            match self.shared.sums.get() {
                Some(&sums) => return Ok(sums),
                None => self.fold_bands(observer, |_| Ok::<_, PassError>(()), drop)?,
            }
        }
    }
}

fn sum_powers(values: &[f64]) -> [f64; 2] {
    const LANES: usize = 8;
    let mut totals = [0.0; 2];
    for values in values.chunks(1 << 12) {
        let (chunks, remainder) = values.as_chunks::<LANES>();
        let (mut sums, mut squares) = ([0.0; LANES], [0.0; LANES]);
        for chunk in chunks {
            for lane in 0..LANES {
                sums[lane] += chunk[lane];
                squares[lane] += chunk[lane] * chunk[lane];
            }
        }
        totals[0] += sums.iter().chain(remainder).sum::<f64>();
        totals[1] += squares.into_iter().chain(remainder.iter().map(|x| x * x)).sum::<f64>();
    }
    totals
}
