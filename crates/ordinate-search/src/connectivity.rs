//! Degrees and connected components of the graph of pairs below a dissimilarity threshold.

use std::cmp::Reverse;
use std::sync::{Mutex, PoisonError};

use ordinate_core::{Cancelled, Observer, find_root};
use ordinate_optim::{QuantizedDissimilarities, check_cancelled};
use rayon::prelude::*;

use crate::policy::SearchPolicy;

const ROWS_PER_TASK: usize = 256;

/// The graph whose edges are the pairs with a code below a threshold.
pub(crate) struct OverlapGraph {
    /// The number of input samples that are adjacent to each vertex. It is an estimate where it is
    /// far too high for the vertex to diverge.
    pub degrees: Vec<f32>,
    /// The connected components, by descending number of input samples.
    pub components: Vec<Vec<usize>>,
}

impl OverlapGraph {
    /// Screens each vertex against the first few. Only one that this leaves outside the largest
    /// component, or with a low degree, is compared with all others.
    pub fn new(
        quantized: &QuantizedDissimilarities,
        threshold: u16,
        observer: &dyn Observer,
    ) -> Result<Self, Cancelled> {
        let n = quantized.sample_count();
        let anchor_count = quantized.stored_count().min(SearchPolicy::CONNECTIVITY_ANCHORS);
        let [weights, mut anchor_weights] = [n, anchor_count].map(|count| {
            Vec::from_iter(quantized.compute_weights(count).into_iter().map(|w| w as f32))
        });
        if quantized.multiplicities().is_none() {
            anchor_weights.fill(n as f32 / anchor_count as f32);
        }
        let mut builder = GraphBuilder { parents: Vec::from_iter(0..n), degrees: vec![0.0; n] };
        // Once the anchors are merged, most other vertices are adjacent to one root.
        for rows in [0..anchor_count, anchor_count..n] {
            let roots = builder.list_roots(anchor_count);
            let screen_rows = |first_row: usize| {
                let mut neighbourhoods = Vec::new();
                let rows = first_row..rows.end.min(first_row + ROWS_PER_TASK);
                quantized.visit_rows(rows, anchor_count, |i, codes| {
                    neighbourhoods.push(Neighbourhood::new(
                        i,
                        codes,
                        threshold,
                        &roots,
                        &anchor_weights,
                    ));
                });
                check_cancelled(observer).map(|()| neighbourhoods)
            };
            let tasks = rows.clone().into_par_iter().step_by(ROWS_PER_TASK).map(screen_rows);
            builder
                .add_edges(tasks.collect::<Result<Vec<_>, _>>()?.into_iter().flatten(), &weights);
        }
        if anchor_count < n {
            let (roots, components) = (builder.list_roots(n), builder.find_components(&weights));
            let mean_degree = builder.degrees.iter().map(|&d| f64::from(d)).sum::<f64>() / n as f64;
            let max_degree = (SearchPolicy::LOW_DEGREE_FRACTION * mean_degree) as f32;
            let is_uncertain =
                |&i: &usize| roots[i] != roots[components[0][0]] || builder.degrees[i] < max_degree;
            let neighbourhoods = Mutex::new(Vec::new());
            let uncertain = Vec::from_iter((0..n).filter(is_uncertain));
            quantized.visit_complete_rows(&uncertain, observer, |i, codes| {
                let neighbourhood = Neighbourhood::new(i, codes, threshold, &roots, &weights);
                neighbourhoods.lock().unwrap_or_else(PoisonError::into_inner).push(neighbourhood);
            })?;
            builder.add_edges(
                neighbourhoods.into_inner().unwrap_or_else(PoisonError::into_inner),
                &weights,
            );
        }
        Ok(Self { components: builder.find_components(&weights), degrees: builder.degrees })
    }

    /// Returns the vertices that lower `stress` by moving arbitrarily far away. At a large distance
    /// d, a sample of degree m adds m·d² to the numerator of stress² and n·d² to its denominator,
    /// so it diverges if m / n < stress².
    pub fn find_diverging(&self, stress: f64, input_count: usize) -> impl Iterator<Item = usize> {
        let min_degree = stress * stress * input_count as f64;
        (0..self.degrees.len()).filter(move |&i| f64::from(self.degrees[i]) < min_degree)
    }
}

/// The edges of one vertex.
struct Neighbourhood {
    vertex: usize,
    degree: f32,
    /// The distinct roots of the adjacent vertices.
    roots: Vec<u32>,
}

impl Neighbourhood {
    fn new(vertex: usize, codes: &[u16], threshold: u16, roots: &[u32], weights: &[f32]) -> Self {
        let first_index = codes.iter().position(|&code| code < threshold);
        let first_root = first_index.map_or(0, |j| roots[j]);
        // Branchless fast path: nearly always, all neighbours have the first one's root.
        let (mut degree, mut has_other_root) = (0.0f32, false);
        for ((&code, &root), &weight) in codes.iter().zip(roots).zip(weights) {
            degree = degree.algebraic_add(if code < threshold { weight } else { 0.0 });
            has_other_root |= (code < threshold) & (root != first_root);
        }
        let mut adjacent = Vec::from_iter(first_index.map(|_| first_root));
        if has_other_root {
            let edges = codes
                .iter()
                .zip(roots)
                .filter(|&(&code, &root)| code < threshold && root != first_root);
            adjacent.extend(edges.map(|edge| *edge.1));
            adjacent.sort_unstable();
            adjacent.dedup();
        }
        Self { vertex, degree, roots: adjacent }
    }
}

struct GraphBuilder {
    /// A disjoint-set forest in which each root is its component's lowest index.
    parents: Vec<usize>,
    degrees: Vec<f32>,
}

impl GraphBuilder {
    fn add_edges(
        &mut self,
        neighbourhoods: impl IntoIterator<Item = Neighbourhood>,
        weights: &[f32],
    ) {
        for Neighbourhood { vertex, degree, roots } in neighbourhoods {
            self.degrees[vertex] = degree + weights[vertex] - 1.0;
            for root in roots {
                let [a, b] = [vertex, root as usize].map(|i| find_root(&mut self.parents, i));
                self.parents[a.max(b)] = a.min(b);
            }
        }
    }

    fn list_roots(&mut self, vertex_count: usize) -> Vec<u32> {
        (0..vertex_count).map(|i| find_root(&mut self.parents, i) as u32).collect()
    }

    fn find_components(&mut self, weights: &[f32]) -> Vec<Vec<usize>> {
        let mut components = vec![Vec::new(); self.parents.len()];
        (0..components.len()).for_each(|i| components[find_root(&mut self.parents, i)].push(i));
        components.retain(|component| !component.is_empty());
        components
            .sort_by_cached_key(|c| Reverse(c.iter().map(|&i| weights[i] as u64).sum::<u64>()));
        components
    }
}

#[cfg(test)]
mod tests {
    use ordinate_core::{Dissimilarities, Silent, Triangle, create_rng};
    use ordinate_optim::{Quantizer, Ties};
    use rand::RngExt;

    use super::*;

    #[test]
    fn random_graphs_match_label_propagation() {
        const N: usize = 700;
        for (seed, density) in (0..).zip([0.0005, 0.001, 0.002, 0.005, 0.1]) {
            let mut rng = create_rng(seed, 0);
            let triangle =
                Triangle::from_fn(N, |_, _| if rng.random_bool(density) { 0.5 } else { 1.0 });
            let get_neighbours =
                |i: usize| Vec::from_iter((0..N).filter(|&j| triangle.get(i, j) == 0.5));
            let neighbours = Vec::from_iter((0..N).map(get_neighbours));
            let mut labels = Vec::from_iter(0..N);
            for i in (0..100 * N).map(|step| step % N) {
                labels[i] = neighbours[i].iter().map(|&j| labels[j]).fold(labels[i], usize::min);
            }

            let quantizer = Quantizer::new(triangle.values(), Ties::Weak);
            let threshold = quantizer.saturation_code().unwrap();
            let source = triangle.select(&Vec::from_iter(0..N));
            let quantized = match seed % 2 {
                0 => QuantizedDissimilarities::new(&triangle, quantizer, &Silent),
                _ => QuantizedDissimilarities::with_streamed_rows(source, 96, quantizer, &Silent),
            };
            let graph = OverlapGraph::new(&quantized.unwrap(), threshold, &Silent).unwrap();
            assert!((0..N).all(|i| (graph.degrees[i] == 0.0) == neighbours[i].is_empty()));
            for component in graph.components {
                assert_eq!(
                    component,
                    Vec::from_iter((0..N).filter(|&i| labels[i] == component[0]))
                );
            }
        }
    }
}
