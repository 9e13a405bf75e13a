//! Every figure except the ordination plot.

pub(crate) mod bars;
pub(crate) mod dendrogram;
pub(crate) mod heat_map;
pub(crate) mod labelled_bars;
pub(crate) mod lines;
pub(crate) mod overlay;
pub(crate) mod pairs;
pub(crate) mod samples;
pub(crate) mod scree;
pub(crate) mod shepard;
pub(crate) mod starts;
pub(crate) mod venn;
