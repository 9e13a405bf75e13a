//! The result of reading a file.

use ordinate_core::{Metadata, ReadNote, SourceColumn, Table, Taxonomy, Triangle};

/// A file's contents, validated: ids and taxa are distinct, and no value is infinite.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    /// The data.
    pub data: Data,
    /// The variables that are not data, in the order of the samples.
    pub metadata: Metadata,
    /// Whether the file has no ids, so that the samples are numbered.
    pub has_generated_ids: bool,
    /// Whether the format is that of a sequencing pipeline and every value is a whole number.
    pub is_sequence_counts: bool,
    /// Each column of the file with its role. Empty for formats without columns, such as BIOM.
    pub columns: Vec<SourceColumn>,
    /// The lineages of the taxa, if the file has them.
    pub taxonomy: Option<Taxonomy>,
    /// The tree of a phyloseq object, as Newick.
    pub newick: Option<String>,
    /// What was detected and done. The first note gives the layout and the sizes.
    pub notes: Vec<ReadNote>,
}

/// The data of a file.
#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    /// Samples × taxa, whatever the file's orientation. Missing cells are NaN.
    Table(Table<'static>),
    /// Dissimilarities. Missing pairs are NaN.
    Distances {
        /// The sample ids.
        ids: Vec<String>,
        /// The dissimilarities, none negative.
        triangle: Triangle,
    },
    /// Numeric and categorical variables. Only [`Expect::Mixed`](crate::Expect) gives this.
    Mixed {
        /// The sample ids.
        ids: Vec<String>,
        /// The data columns.
        variables: Metadata,
    },
}

impl Data {
    /// The sample ids.
    pub fn sample_ids(&self) -> &[String] {
        match self {
            Self::Table(table) => table.sample_ids(),
            Self::Distances { ids, .. } | Self::Mixed { ids, .. } => ids,
        }
    }
}
