//! Disjoint sets, stored as each element's parent index.

/// Returns the root of `element`, with path halving. A root is its own parent.
#[inline]
pub fn find_root(parents: &mut [usize], mut element: usize) -> usize {
    while parents[element] != element {
        parents[element] = parents[parents[element]];
        element = parents[element];
    }
    element
}
