//! Resolves a name in the options to a variable, a taxon, an axis or the goodness of fit.

use std::borrow::Cow;

use ordinate_analysis::{Ordination, PreparedDataset, ProvenanceStep, check_numeric_cells};
use ordinate_core::{Table, Variable, find_name};

use super::error::{NameKind, PlotError};

/// Everything that has one value for each sample.
#[derive(Clone, Copy)]
pub struct ColumnResolver<'a> {
    pub data: &'a PreparedDataset<'a>,
    pub map: Option<&'a Ordination>,
}

impl<'a> ColumnResolver<'a> {
    /// Splits `lists` at commas, except within the name of a variable or taxon.
    pub fn split_names(self, lists: &[String]) -> Vec<&str> {
        split_names(lists, |name| {
            self.find_variable(name).is_some() || self.find_taxon(name).is_some()
        })
    }

    /// Returns the variable `name`, or else any numbers of that name.
    pub fn resolve_variable(self, name: &str) -> Result<Cow<'a, Variable>, PlotError> {
        if let Some(variable) = self.find_variable(name) {
            check_numeric_cells(self.data, variable, false)?;
            return Ok(Cow::Borrowed(variable));
        }
        Ok(Cow::Owned(Variable::from_numbers(name, self.resolve_numbers(name)?)))
    }

    /// Returns the untransformed abundances of the taxon `name`, or else any numbers of that name.
    pub fn resolve_numbers(self, name: &str) -> Result<Vec<f64>, PlotError> {
        if let Some((table, column)) = self.data.source().table().zip(self.find_taxon(name)) {
            return Ok((0..table.sample_count()).map(|row| table.get(row, column)).collect());
        }
        if let Some(variable) = self.find_variable(name) {
            check_numeric_cells(self.data, variable, false)?;
            return variable
                .numbers()
                .map(Vec::from)
                .ok_or(PlotError::NonNumericVariable { name: name.into() });
        }
        self.find_scores(name).ok_or_else(|| {
            let variables = self.data.metadata().variables.iter().map(|variable| &variable.name);
            create_name_error(self.data, NameKind::Column, name, variables.chain(self.taxa()))
        })
    }

    pub fn taxa(self) -> &'a [String] {
        self.data.source().table().map_or(&[], Table::taxa)
    }

    /// An exact match of any kind takes precedence over a match that ignores case and spacing.
    fn find_variable(self, name: &str) -> Option<&'a Variable> {
        let has_other_match =
            self.taxa().iter().any(|taxon| taxon == name) || self.find_scores(name).is_some();
        self.data.variable(name).ok().filter(|variable| variable.name == name || !has_other_match)
    }

    fn find_taxon(self, name: &str) -> Option<usize> {
        let is_variable = self.data.metadata().get(name).is_some();
        find_name(self.taxa(), name).filter(|&index| self.taxa()[index] == name || !is_variable)
    }

    fn find_scores(self, name: &str) -> Option<Vec<f64>> {
        let map = self.map?;
        match map.axes.iter().position(|axis| axis == name) {
            Some(axis) => Some(map.points.column(axis).to_vec()),
            None => map.goodness.as_ref().filter(|_| name == "goodness").cloned(),
        }
    }
}

/// Splits each of `lists` at commas, unless it is a known name.
pub fn split_names(lists: &[String], is_known: impl Fn(&str) -> bool) -> Vec<&str> {
    let mut names = Vec::new();
    for list in lists {
        if is_known(list) {
            names.push(list.as_str());
        } else {
            names.extend(list.split(',').map(str::trim).filter(|name| !name.is_empty()));
        }
    }
    names
}

/// Creates the error for a `name` that is not among `available`.
pub fn create_name_error<'n>(
    data: &PreparedDataset,
    kind: NameKind,
    name: &str,
    available: impl IntoIterator<Item = &'n String>,
) -> PlotError {
    let dropped = data.provenance().find_map(|step| match step {
        ProvenanceStep::DroppedTaxa { reason, names } => {
            names.iter().any(|taxon| taxon == name).then_some(*reason)
        }
        _ => None,
    });
    let (available, query) = (Vec::from_iter(available.into_iter().cloned()), name.to_lowercase());
    let similar =
        available.iter().filter(|known| known.to_lowercase().contains(&query)).cloned().collect();
    PlotError::UnknownName { kind, name: name.into(), dropped, similar, available }
}
