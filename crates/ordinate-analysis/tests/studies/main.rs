//! Selection, taxonomy, rarefaction, UniFrac and alpha diversity.

mod peers;
mod selection;

use ordinate_analysis::{Dataset, InputRequirement, PreparedDataset, PreprocessingOptions, Result};
use ordinate_core::ExecutionContext;

fn prepare_dataset(
    dataset: &Dataset<'static>,
    configure: impl FnOnce(&mut PreprocessingOptions),
) -> Result<PreparedDataset<'static>> {
    let mut options = PreprocessingOptions::default();
    configure(&mut options);
    dataset.clone().prepare(
        &options,
        InputRequirement::Dissimilarities,
        &ExecutionContext::default(),
    )
}
