//! The alpha diversity of each sample.

use ordinate_analysis::{Diversity, DiversityStatistics, PreparedDataset};

use super::contents::{Contents, Storable, to_names};
use super::validation::{Validity, check_finite, check_length};
use crate::archive::ArchiveReader;
use crate::error::Result;

const DIVERSITY_FILE: &str = "diversity.csv";
const CURVES_FILE: &str = "rarefaction.csv";

impl<'d> Storable<'d> for Diversity<'d> {
    fn list_file_names() -> Vec<String> {
        to_names(&[DIVERSITY_FILE, CURVES_FILE])
    }

    fn store<'a>(&'a self, contents: &mut Contents<'a>) {
        let DiversityStatistics { columns, rarefied_depth, curves } = &self.statistics;
        let (ids, names) =
            (self.data.ids(), Vec::from_iter(columns.iter().map(|c| c.index.name())));
        contents
            .set_fields(&self.options)
            .set_field("indices", &names)
            .set_field("rarefied_depth", rarefied_depth)
            .add_csv(DIVERSITY_FILE, ["sample"].into_iter().chain(names), move |writer| {
                ids.iter().enumerate().try_for_each(|(index, id)| {
                    let values =
                        columns.iter().map(|column| column.values[index].unwrap_or(f64::NAN));
                    writer.write_text(id).write_numbers(values).end_row()
                })
            })
            .archive
            .add_record("options", &self.options)
            .add_record("statistics", &self.statistics)
            .add_record("warnings", &self.warnings);
        if !curves.is_empty() {
            contents.add_csv(CURVES_FILE, ["sample", "depth", "richness"], move |writer| {
                for (id, curve) in ids.iter().zip(curves) {
                    for (&depth, &richness) in curve.depths.iter().zip(&curve.richness) {
                        writer
                            .write_text(id)
                            .write_count(depth as usize)
                            .write_number(richness)
                            .end_row()?;
                    }
                }
                Ok(())
            });
        }
    }

    fn read(archive: &mut ArchiveReader, data: PreparedDataset<'d>) -> Result<Self> {
        Ok(Self {
            options: archive.read_record("options")?,
            statistics: archive.read_record("statistics")?,
            warnings: archive.read_record("warnings")?,
            data,
        })
    }

    fn validate(&self) -> Validity {
        let (sample_count, curves) = (self.data.ids().len(), &self.statistics.curves);
        for column in &self.statistics.columns {
            check_length(column.index.name(), sample_count, column.values.len())?;
            check_finite(column.index.name(), column.values.iter().flatten())?;
        }
        check_finite("curves", curves.iter().flat_map(|curve| &curve.richness))?;
        if curves.is_empty() { Ok(()) } else { check_length("curves", sample_count, curves.len()) }
    }
}
