//! Stress against the number of dimensions, with a randomisation test.

use ordinate_core::{ExecutionContext, SeededRng, Silent, Table, TableBuilder, Triangle};
use ordinate_search::{NullModel, SearchOptions};

use crate::nmds::{check_search, name_unlinked_samples};
use crate::resources::run_with_linalg;
use crate::{Dataset, InputRequirement, PreparedDataset, Result};

/// The options of [`scree`].
#[derive(Clone, Debug, PartialEq)]
pub struct ScreeOptions {
    /// The search at each number of dimensions from 1 to its `k`.
    pub search: SearchOptions,
    /// The number of permuted copies of the data; 0 for no test.
    pub randomisations: usize,
}

impl Default for ScreeOptions {
    fn default() -> Self {
        Self { search: SearchOptions { k: 6, ..SearchOptions::default() }, randomisations: 99 }
    }
}

impl ScreeOptions {
    /// Checks what can be checked without the data.
    pub fn validate(&self) -> Result<()> {
        self.search.validate()?;
        Ok(ordinate_search::validate_randomization_count(self.randomisations)?)
    }
}

/// The result of [`scree`].
#[derive(Clone, Debug)]
pub struct Scree<'a> {
    /// The data.
    pub data: PreparedDataset<'a>,
    /// The options.
    pub options: ScreeOptions,
    /// The stresses, the test and the recommendation.
    pub curve: ordinate_search::Scree,
}

/// Finds the lowest stress in each number of dimensions, and compares it with that of copies in
/// which each taxon is permuted across the samples.
pub fn scree<'a>(
    data: &PreparedDataset<'a>,
    options: &ScreeOptions,
    context: &ExecutionContext,
) -> Result<Scree<'a>> {
    run_with_linalg(context, || {
        options.validate()?;
        check_search(data, &options.search, context)?;
        let create_copy = |sample_indices: &[usize], rng: Option<&mut SeededRng>| {
            let table = data.source().table()?.select_samples(sample_indices);
            let permuted = rng.map(|rng| permute_taxa(&table, rng));
            compute_triangle_like(data, permuted.unwrap_or(table)).ok()
        };
        let null_model = match data.table() {
            Some(_) => NullModel::PermuteTaxa(&create_copy),
            None => NullModel::PermuteDissimilarities,
        };
        let source = data.dissimilarities(context)?;
        let curve = ordinate_search::compute_scree(
            source,
            &options.search,
            null_model,
            options.randomisations,
            context,
        )
        .map_err(|error| name_unlinked_samples(error, data))?;
        Ok(Scree { data: data.clone(), options: options.clone(), curve })
    })
}

/// Assigns each taxon's values to random samples.
fn permute_taxa(table: &Table, rng: &mut SeededRng) -> Table<'static> {
    let mut rows = vec![Vec::new(); table.sample_count()];
    for (column, cells) in table.transpose().rows().enumerate() {
        let samples = rand::seq::index::sample(rng, rows.len(), cells.values.len());
        samples.iter().zip(cells.values).for_each(|(i, &value)| rows[i].push((column, value)));
    }
    let mut builder = TableBuilder::new(table.taxa().to_vec());
    table.sample_ids().iter().zip(rows).for_each(|(id, cells)| builder.push(id.clone(), cells));
    builder.finish()
}

/// Computes the dissimilarities of `table` under the preprocessing of `data`.
fn compute_triangle_like(data: &PreparedDataset, table: Table) -> Result<Triangle> {
    // A copy is small, and an error here would be taken for a copy that cannot be ordinated.
    let context = ExecutionContext::new(&Silent);
    let mut dataset = Dataset::from_table(table)?;
    dataset.tree.clone_from(&data.source().tree);
    dataset.drop_empty(data.preprocessing(), InputRequirement::Nmds)?;
    let copy =
        PreparedDataset::restore(dataset, data.preprocessing().clone(), Vec::new(), &context)?;
    Ok(copy.compute_triangle(&context)?.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn permutation_preserves_the_values_of_each_taxon() {
        let table = ordinate_simulate::simulate_survey().table;
        let permuted = permute_taxa(&table, &mut ordinate_core::create_rng(1, 0));
        let sort_columns = |table: &Table| -> Vec<Vec<f64>> {
            let mut columns =
                Vec::from_iter(table.transpose().rows().map(|row| row.values.to_vec()));
            columns.iter_mut().for_each(|column| column.sort_by(f64::total_cmp));
            columns
        };
        assert_ne!(permuted, table);
        assert_eq!(sort_columns(&permuted), sort_columns(&table));
    }
}
