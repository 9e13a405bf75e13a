//! The content that BIOM 1.0, BIOM 2.1 and phyloseq have in common.

use ordinate_core::{SourceFormat, Taxonomy};

use crate::error::Problem;
use crate::records::Record;

/// A BIOM file's content, not yet validated.
pub struct Biom {
    pub format: SourceFormat,
    pub sample_ids: Vec<String>,
    pub taxa: Vec<String>,
    pub records: Vec<Record>,
    /// The name and cells of each sample variable.
    pub variables: Vec<(String, Vec<String>)>,
    pub taxonomy: Option<Taxonomy>,
    /// The tree of a phyloseq object.
    pub newick: Option<String>,
}

/// Returns the taxonomy of `taxa`, unless all their `lineages` are empty.
pub fn create_taxonomy(taxa: &[String], lineages: &[String]) -> Option<Taxonomy> {
    let lineages =
        taxa.iter().zip(lineages).map(|(taxon, lineage)| (taxon.trim(), lineage.as_str()));
    lineages
        .clone()
        .any(|(_, lineage)| !lineage.is_empty())
        .then(|| Taxonomy::from_lineages(lineages))
}

pub const FORMAT_NAME: &str = "BIOM file";

pub fn create_error(detail: impl std::fmt::Display) -> Problem {
    Problem::damaged(FORMAT_NAME, detail)
}
