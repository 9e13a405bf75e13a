//! Shortest paths through the unsaturated pairs.

use fearless_simd::{Level, dispatch};
use ordinate_core::{Cancelled, Observer};
use rayon::prelude::*;

use super::dissimilarities::QuantizedDissimilarities;
use crate::check_cancelled;

/// The number of sources whose paths are relaxed together, as one cache line for each vertex.
const SOURCES_PER_BATCH: usize = 32;

/// The length of an edge is its low byte.
const LENGTH_BITS: u32 = 8;

/// The graph of the unsaturated pairs.
pub struct NeighbourGraph {
    /// For each vertex, its neighbours of lower index, packed with the lengths of the edges.
    edges: Vec<Vec<u32>>,
}

#[derive(Clone, Copy, PartialEq)]
#[repr(align(64))]
struct PathLengths([u16; SOURCES_PER_BATCH]);

impl NeighbourGraph {
    /// The path length to a vertex that is unreachable, or farther than this.
    pub const UNREACHABLE: u16 = u16::MAX;

    /// Builds the graph of the first `sample_count` samples, which are stored. `compute_length` maps a dissimilarity,
    /// divided by the largest, to the length of its edge.
    pub fn new(
        quantized: &QuantizedDissimilarities,
        sample_count: usize,
        compute_length: impl Fn(f64) -> u8,
    ) -> Self {
        let quantizer = quantized.quantizer();
        let threshold = quantizer.saturation_code().unwrap_or(0);
        let lengths = Vec::from_iter(
            (0..threshold).map(|code| compute_length(quantizer.decode_scaled(code))),
        );
        let find_edges = |(codes, edges): &mut (Vec<u16>, Vec<u32>), i: usize| {
            quantized.copy_row(i, &mut codes[..i]);
            let mut edge_count = 0;
            for (j, &code) in (0..).zip(&codes[..i]) {
                edges[edge_count] = j;
                edge_count += usize::from(code < threshold);
            }
            let pack_edge =
                |&j: &u32| j << LENGTH_BITS | u32::from(lengths[usize::from(codes[j as usize])]);
            edges[..edge_count].iter().map(pack_edge).collect()
        };
        let create_buffers = || (vec![0; sample_count], vec![0; sample_count]);
        Self {
            edges: (0..sample_count).into_par_iter().map_init(create_buffers, find_edges).collect(),
        }
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.edges.len()
    }

    /// Returns, for each of `sources`, the length of the shortest path to every vertex.
    pub fn compute_path_lengths(
        &self,
        sources: &[usize],
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<u16>>, Cancelled> {
        let compute_batch = |sources: &[usize]| {
            let mut lengths = vec![PathLengths([Self::UNREACHABLE; _]); self.vertex_count()];
            sources.iter().enumerate().for_each(|(lane, &source)| lengths[source].0[lane] = 0);
            let mut previous = Vec::new();
            // The Bellman-Ford algorithm. It needs at most one sweep for each edge of a path.
            while lengths != previous {
                check_cancelled(observer)?;
                previous.clone_from(&lengths);
                dispatch!(Level::new(), _ => self.relax_edges(&mut lengths));
            }
            let get_column = |lane: usize| lengths.iter().map(|lengths| lengths.0[lane]).collect();
            Ok(Vec::from_iter((0..sources.len()).map(get_column)))
        };
        let batches = sources.par_chunks(SOURCES_PER_BATCH).map(compute_batch);
        Ok(batches.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }

    /// Relaxes every edge upwards in ascending order, then downwards in descending order.
    #[inline(always)]
    fn relax_edges(&self, lengths: &mut [PathLengths]) {
        #[inline(always)]
        fn relax(target: &mut PathLengths, source: &PathLengths, edge: u32) {
            for (target, source) in target.0.iter_mut().zip(source.0) {
                *target = source.saturating_add(u16::from(edge as u8)).min(*target);
            }
        }
        for (i, edges) in self.edges.iter().enumerate() {
            let mut own = lengths[i];
            for &edge in edges {
                relax(&mut own, &lengths[(edge >> LENGTH_BITS) as usize], edge);
            }
            lengths[i] = own;
        }
        for (i, edges) in self.edges.iter().enumerate().rev() {
            let own = lengths[i];
            for &edge in edges {
                relax(&mut lengths[(edge >> LENGTH_BITS) as usize], &own, edge);
            }
        }
    }
}
