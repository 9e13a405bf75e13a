//! Stress against the number of dimensions.

use ordinate_analysis::{PreparedDataset, Scree, ScreeOptions};
use ordinate_search::{ScreeDimension, SearchOptions, recommend_dimensions};
use serde::{Deserialize, Serialize};

use super::contents::{Contents, Storable, to_names};
use super::validation::{Validity, check_condition, check_finite, check_min_length};
use crate::archive::ArchiveReader;
use crate::error::Result;

const SCREE_FILE: &str = "scree.csv";
const SCREE_COLUMNS: [&str; 7] =
    ["k", "stress", "test_stress", "null_min", "null_mean", "null_max", "p"];

/// A scree analysis without the recommendation, which follows from `dimensions`.
#[derive(Serialize, Deserialize)]
pub(crate) struct ScreeRecord {
    randomisations: usize,
    #[serde(rename = "tested_on")]
    tested_sample_count: usize,
    settings: SearchOptions,
    dimensions: Vec<ScreeDimension>,
}

impl ScreeRecord {
    pub fn into_result(self, data: PreparedDataset<'_>) -> Scree<'_> {
        let Self { randomisations, tested_sample_count, settings, dimensions } = self;
        let recommendation = recommend_dimensions(&dimensions);
        let curve = ordinate_search::Scree { dimensions, tested_sample_count, recommendation };
        Scree { data, options: ScreeOptions { search: settings, randomisations }, curve }
    }
}

impl<'d> Storable<'d> for Scree<'d> {
    fn list_file_names() -> Vec<String> {
        to_names(&[SCREE_FILE])
    }

    fn store<'a>(&'a self, contents: &mut Contents<'a>) {
        let Self { options, curve, .. } = self;
        let record = ScreeRecord {
            randomisations: options.randomisations,
            tested_sample_count: curve.tested_sample_count,
            settings: options.search.clone(),
            dimensions: curve.dimensions.clone(),
        };
        let reason = contents.attachments.reason.take();
        contents.set_field("recommended", curve.recommendation.k()).set_field("reason", reason);
        contents.set_fields(&record).archive.add_record("scree", record);
        contents.add_csv(SCREE_FILE, SCREE_COLUMNS, |writer| {
            curve.dimensions.iter().try_for_each(|dimension| {
                let ScreeDimension { k, stress, test_stress, p, .. } = *dimension;
                let null = dimension.null_stress.iter().copied();
                let mean = null.clone().sum::<f64>() / null.len() as f64;
                writer.write_count(k).write_numbers([stress, test_stress.unwrap_or(f64::NAN)]);
                writer.write_numbers([
                    null.clone().fold(f64::NAN, f64::min),
                    mean,
                    null.fold(f64::NAN, f64::max),
                ]);
                writer.write_number(p.unwrap_or(f64::NAN)).end_row()
            })
        });
    }

    fn read(archive: &mut ArchiveReader, data: PreparedDataset<'d>) -> Result<Self> {
        Ok(archive.read_record::<ScreeRecord>("scree")?.into_result(data))
    }

    fn validate(&self) -> Validity {
        let dimensions = &self.curve.dimensions;
        check_min_length("dimensions", 1, dimensions.len())?;
        check_finite("dimensions", dimensions.iter().map(|dimension| &dimension.stress))?;
        let is_consecutive =
            dimensions.iter().map(|dimension| dimension.k).eq(1..=dimensions.len());
        check_condition(is_consecutive, "dimensions", "consecutive values of k from 1")
    }
}
