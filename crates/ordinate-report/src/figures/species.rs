//! The taxa that an ordination shows.

use std::borrow::Cow;

use ndarray::Axis;
use ordinate_analysis::{Ordination, PreparedDataset, SpeciesScores, count_occurrences};
use ordinate_core::find_name;

use super::columns::{create_name_error, split_names};
use super::error::{NameKind, PlotError};
use super::options::TaxonSelection;
use super::style::Styler;
use crate::analyses::is_pca;

/// Species scores with the criteria by which they are selected for labelling.
pub struct SpeciesLayer<'a> {
    scores: Cow<'a, SpeciesScores>,
    weights: Option<Vec<f64>>,
    max_count: usize,
    as_arrows: bool,
}

impl<'a> SpeciesLayer<'a> {
    pub fn new(
        data: &PreparedDataset,
        map: &'a Ordination,
        selection: &TaxonSelection,
    ) -> Result<Self, PlotError> {
        let scores = map.species.as_ref().ok_or(PlotError::NoSpeciesScores)?;
        let as_arrows = has_loadings(map);
        let format_label = |taxon: &str| data.source().format_taxon_label(taxon);
        let names = match selection {
            TaxonSelection::Named(lists) => {
                split_names(lists, |name| scores.names.iter().any(|taxon| taxon == name))
            }
            &TaxonSelection::TopRanked(max_count) => {
                // A rare taxon has an extreme weighted average by chance; a loading needs no weight.
                let table = [data.source().table(), data.table()]
                    .into_iter()
                    .flatten()
                    .find(|table| !as_arrows && table.taxa() == scores.names);
                let weights = table.map(|table| {
                    count_occurrences(table).into_iter().map(|count| count as f64).collect()
                });
                let mut scores = Cow::Borrowed(scores);
                if data.source().taxonomy().is_some() {
                    scores.to_mut().names.iter_mut().for_each(|name| *name = format_label(name));
                }
                return Ok(Self { scores, weights, max_count, as_arrows });
            }
        };
        let find = |name: &&str| {
            find_name(&scores.names, name)
                .or_else(|| {
                    // A label that several taxa share does not identify one.
                    let mut rows = (0..scores.names.len())
                        .filter(|&row| format_label(&scores.names[row]) == **name);
                    rows.next().filter(|_| rows.next().is_none())
                })
                .ok_or_else(|| create_name_error(data, NameKind::Taxon, name, &scores.names))
        };
        let rows = names.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        let scores = SpeciesScores {
            names: names.into_iter().map(format_label).collect(),
            points: scores.points.select(Axis(0), &rows),
        };
        Ok(Self { scores: Cow::Owned(scores), weights: None, max_count: rows.len(), as_arrows })
    }

    pub(super) fn relabel(mut self, styler: &Styler) -> Self {
        self.scores.to_mut().names.iter_mut().for_each(|name| *name = styler.resolve_label(name));
        self
    }

    pub fn view(&self) -> ordinate_plot::SpeciesScores<'_> {
        let Self { scores, weights, max_count, as_arrows } = self;
        ordinate_plot::SpeciesScores {
            names: &scores.names,
            points: scores.points.view(),
            weights: weights.as_deref(),
            max_count: *max_count,
            as_arrows: *as_arrows,
        }
    }
}

pub fn has_loadings(map: &Ordination) -> bool {
    is_pca(map) && map.axes.len() > 1 && map.species.is_some()
}
