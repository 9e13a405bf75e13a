//! Filtering and collapsing of taxa by their lineages.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use ordinate_core::text::format_list;
use ordinate_core::{TableBuilder, Taxonomy, is_lineage};

use super::sequencing::is_feature_name;
use super::{Dataset, Selection, count_occurrences};
use crate::{DropReason, Error, ProvenanceStep, Result};

impl Dataset<'_> {
    /// Sets the lineages of the taxa, without recording a step.
    pub fn with_taxonomy(mut self, taxonomy: Taxonomy) -> Self {
        self.taxonomy = Some(Arc::new(taxonomy));
        self
    }

    /// Sets the lineages of the taxa, some of which must be in `taxonomy`, and records their `source`.
    pub fn join_taxonomy(mut self, source: &str, taxonomy: Taxonomy) -> Result<Self> {
        let taxa = self.require_table("a taxonomy")?.taxa();
        if taxa.iter().all(|taxon| taxonomy.lineage(taxon).is_none()) {
            return Err(Error::MissingLineages {
                names: taxa.to_vec(),
                available: format_list(taxonomy.taxa()),
            });
        }
        let ranks = taxonomy.ranks().to_vec();
        self.record(ProvenanceStep::JoinedTaxonomy { source: source.into(), ranks });
        Ok(self.with_taxonomy(taxonomy))
    }

    /// The lineages of the taxa, including those from before a collapse.
    pub fn taxonomy(&self) -> Option<&Taxonomy> {
        self.taxonomy.as_deref()
    }

    /// Returns the last informative name in the lineage of `taxon`, if that is a code or a lineage,
    /// and otherwise `taxon` itself.
    pub fn format_taxon_label(&self, taxon: &str) -> String {
        let is_opaque = is_lineage(taxon)
            || is_feature_name(taxon)
            || (taxon.contains(|c: char| c.is_ascii_digit()) && !taxon.contains(' '));
        let label =
            self.taxonomy().filter(|_| is_opaque).and_then(|taxonomy| taxonomy.format_label(taxon));
        label.unwrap_or_else(|| taxon.into())
    }

    /// Restricts the taxonomy to the table's taxa. Without one, uses names that are lineages.
    pub(crate) fn resolve_taxonomy(&mut self) {
        let Some(taxa) = self.content.table().map(|table| table.taxa()) else { return };
        if let Some(taxonomy) = &mut self.taxonomy {
            let taxa: HashSet<&String> = taxa.iter().collect();
            Arc::make_mut(taxonomy).retain_taxa(|taxon| taxa.contains(taxon));
        } else if 2 * taxa.iter().filter(|name| is_lineage(name)).count() > taxa.len() {
            let lineages = taxa.iter().map(|name| (name.as_str(), name.as_str()));
            self.taxonomy = Some(Arc::new(Taxonomy::from_lineages(lineages)));
        }
    }

    /// Fails if `selection` needs a lineage that a non-empty taxon lacks.
    pub(super) fn check_lineages(&self, selection: &Selection) -> Result<()> {
        let mut queries = selection.include_taxa.iter().chain(&selection.exclude_taxa).peekable();
        if queries.peek().is_none() && selection.rank.is_none() {
            return Ok(());
        }
        let table = self.require_table("selecting taxa")?;
        let lineage_query = queries.find(|query| !table.taxa().contains(query));
        let Some(query) = selection.rank.as_ref().or(lineage_query) else { return Ok(()) };
        let Some(taxonomy) = self.taxonomy() else {
            return Err(Error::TaxonomyRequired {
                name: query.clone(),
                is_rank: selection.rank.is_some(),
            });
        };
        let missing =
            table.taxa().iter().zip(count_occurrences(table)).filter(|&(taxon, count)| {
                count > 0
                    && taxonomy.lineage(taxon).is_none()
                    && !selection.exclude_taxa.contains(taxon)
            });
        let names = Vec::from_iter(missing.map(|(taxon, _)| taxon.clone()));
        if names.is_empty() {
            return Ok(());
        }
        Err(Error::MissingLineages { names, available: format_list(taxonomy.taxa()) })
    }

    /// Keeps, or if `is_excluded` drops, the taxa that are or belong to one of `queries`.
    pub(super) fn filter_taxa(&mut self, queries: &[String], is_excluded: bool) -> Result<()> {
        if queries.is_empty() {
            return Ok(());
        }
        let table = self.require_table("selecting taxa")?;
        let (mut is_kept, mut unmatched) = (vec![is_excluded; table.taxa().len()], Vec::new());
        for query in queries {
            let mut has_match = false;
            for (taxon, is_kept) in table.taxa().iter().zip(&mut is_kept) {
                if taxon == query || self.taxonomy().is_some_and(|t| t.is_member(taxon, query)) {
                    (*is_kept, has_match) = (!is_excluded, true);
                }
            }
            unmatched.extend((!has_match).then(|| query.clone()));
        }
        self.record(ProvenanceStep::FilteredTaxa {
            queries: queries.to_vec(),
            is_excluded,
            unmatched,
        });
        self.retain_taxa(&is_kept, DropReason::TaxonFilter)
    }

    /// Sums the taxa whose lineages agree down to `rank`. One without a lineage stays as it is.
    pub(super) fn collapse_taxa(&mut self, rank: &str) -> Result<()> {
        let taxonomy = self.taxonomy.take();
        let mut taxonomy =
            taxonomy.ok_or_else(|| Error::TaxonomyRequired { name: rank.into(), is_rank: true })?;
        let rank_index = taxonomy.find_rank(rank).ok_or_else(|| {
            Error::invalid_parameter(
                "rank",
                rank,
                format!("one of {}", taxonomy.ranks().join(", ")),
            )
        })?;
        let table = self.require_table("collapsing taxa")?;
        let (mut names, mut group_indices) = (Vec::new(), HashMap::new());
        let mut find_group = |taxon: &String| {
            let ancestor = Arc::make_mut(&mut taxonomy).insert_ancestor(taxon, rank_index);
            *group_indices.entry(ancestor.unwrap_or_else(|| taxon.clone())).or_insert_with_key(
                |name| {
                    names.push(name.clone());
                    names.len() - 1
                },
            )
        };
        let groups = Vec::from_iter(table.taxa().iter().map(&mut find_group));
        let step = ProvenanceStep::CollapsedTaxa {
            rank: taxonomy.ranks()[rank_index].clone(),
            taxon_count: groups.len(),
            group_count: names.len(),
        };
        let mut builder = TableBuilder::new(names);
        for (id, row) in table.sample_ids().iter().zip(table.rows()) {
            builder.push_unsorted(id.clone(), row.iter().map(|(j, x)| (groups[j], x)).collect());
        }
        self.replace_table(builder.finish());
        self.record(step);
        self.taxonomy = Some(taxonomy);
        Ok(())
    }
}
