//! The description of a data set, which is recomputed on loading.

use ordinate_analysis::{Description, PreparedDataset};

use super::contents::{Contents, Storable, to_json, to_names};
use super::validation::Validity;
use crate::archive::ArchiveReader;
use crate::error::{Error, Result};

const SAMPLES_FILE: &str = "samples.csv";
const COLUMNS_FILE: &str = "columns.csv";
const TAXA_FILE: &str = "taxa.csv";

impl<'d> Storable<'d> for Description<'d> {
    fn list_file_names() -> Vec<String> {
        to_names(&[SAMPLES_FILE, TAXA_FILE, COLUMNS_FILE])
    }

    fn store<'a>(&'a self, contents: &mut Contents<'a>) {
        contents.set_field("table", &self.table).set_field("matrix", &self.matrix);
        let columns = &self.data.source().origin.columns;
        if !columns.is_empty() {
            contents.add_csv(COLUMNS_FILE, ["column", "name", "role"], move |writer| {
                (1..).zip(columns).try_for_each(|(number, column)| {
                    writer.write_count(number).write_text(&column.name);
                    writer.write_text(to_json(column.role).as_str().unwrap_or_default()).end_row()
                })
            });
        }
        let Some((statistics, table)) = self.table.as_ref().zip(self.data.source().table()) else {
            return;
        };
        contents.add_csv(
            SAMPLES_FILE,
            ["sample", "richness", "total", "connected_group"],
            |writer| {
                table.sample_ids().iter().enumerate().try_for_each(|(i, id)| {
                    let component = statistics.component_indices[i].map(|index| index + 1);
                    writer.write_text(id).write_count(statistics.richness[i]);
                    writer
                        .write_number(statistics.sample_totals[i])
                        .write_count(component)
                        .end_row()
                })
            },
        );
        contents.add_csv(TAXA_FILE, ["taxon", "frequency", "total"], |writer| {
            table.taxa().iter().enumerate().try_for_each(|(j, name)| {
                writer
                    .write_text(name)
                    .write_count(statistics.frequency[j])
                    .write_number(statistics.taxon_totals[j])
                    .end_row()
            })
        });
    }

    fn read(archive: &mut ArchiveReader, data: PreparedDataset<'d>) -> Result<Self> {
        ordinate_analysis::describe(&data, archive.context)
            .map_err(|error| Error::from_analysis(&archive.path(), error))
    }

    fn validate(&self) -> Validity {
        Ok(())
    }
}
