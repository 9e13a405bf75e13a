use std::fmt::Write;

use ordinate_core::{Metadata, Table, Variable};

/// A simulated table with the variables that describe its samples.
///
/// No name or cell holds a comma or a quote, so the CSV forms need no quoting.
#[derive(Clone, Debug, PartialEq)]
pub struct Community {
    /// Samples × taxa. No sample is empty; a taxon may be.
    pub table: Table<'static>,
    /// One value per sample, none missing.
    pub metadata: Metadata,
}

impl Community {
    /// The table as CSV, with a row per sample and a column per taxon.
    pub fn to_wide_csv(&self) -> String {
        let taxa = self.table.taxa();
        let mut text = format!("sample,{}\n", taxa.join(","));
        for (sample, row) in self.table.sample_ids().iter().zip(self.table.rows()) {
            text += sample;
            let mut next_taxon = 0;
            for (taxon, value) in row.iter() {
                let _ = write!(text, "{},{value}", ",0".repeat(taxon - next_taxon));
                next_taxon = taxon + 1;
            }
            let _ = writeln!(text, "{}", ",0".repeat(taxa.len() - next_taxon));
        }
        text
    }

    /// The non-zero cells as CSV with the header `sample,taxon,value`.
    pub fn to_long_csv(&self) -> String {
        let mut text = String::from("sample,taxon,value\n");
        for (sample, row) in self.table.sample_ids().iter().zip(self.table.rows()) {
            for (taxon, value) in row.iter() {
                let _ = writeln!(text, "{sample},{},{value}", self.table.taxa()[taxon]);
            }
        }
        text
    }

    /// The metadata as CSV, with the ids first.
    pub fn to_metadata_csv(&self) -> String {
        let variables = &self.metadata.variables;
        let names: Vec<&str> = variables.iter().map(|variable| variable.name.as_str()).collect();
        let mut text = format!("sample,{}\n", names.join(","));
        for (i, sample) in self.table.sample_ids().iter().enumerate() {
            let cells: Vec<_> = variables.iter().filter_map(|v| v.label(i)).collect();
            let _ = writeln!(text, "{sample},{}", cells.join(","));
        }
        text
    }
}

/// Builds metadata from one row of labels for each sample. The first `factor_count` columns are
/// factors.
pub(crate) fn build_metadata<const N: usize>(
    names: [&str; N],
    factor_count: usize,
    rows: &[[String; N]],
) -> Metadata {
    let variable = |column: usize| {
        let labels = rows.iter().map(|row| Some(&row[column]));
        Variable::from_labels(names[column], labels, column >= factor_count)
    };
    Metadata { variables: (0..N).map(variable).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_csv_forms_hold_every_cell() {
        let names = |names: &str| names.chars().map(String::from).collect();
        let community = Community {
            table: Table::from_dense(names("ab"), names("xyz"), &[0.0, 1.5, 0.0, 2.0, 0.0, 3.0]),
            metadata: build_metadata(["g"], 1, &[["wet".into()], ["dry".into()]]),
        };
        assert_eq!(community.to_wide_csv(), "sample,x,y,z\na,0,1.5,0\nb,2,0,3\n");
        assert_eq!(community.to_long_csv(), "sample,taxon,value\na,y,1.5\nb,x,2\nb,z,3\n");
        assert_eq!(community.to_metadata_csv(), "sample,g\na,wet\nb,dry\n");
    }
}
