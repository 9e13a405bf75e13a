/// The merge of two nodes. With n samples, nodes `0..n` are the samples and merge `m` creates node
/// `n + m`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Merge {
    /// The node with the lower index.
    pub left: usize,
    /// The other node.
    pub right: usize,
    /// Their dissimilarity.
    pub height: f64,
}
