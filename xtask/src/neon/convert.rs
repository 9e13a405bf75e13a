//! Converts neonDivData's observations to a long table and sample metadata.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use indexmap::IndexMap;

use super::frame::DataFrame;

type Records = Vec<Vec<String>>;

/// The positive observations of a frame, in order of first appearance.
pub struct Survey<'a> {
    frame: &'a DataFrame,
    totals: IndexMap<(&'a str, &'a str), f64>,
    first_rows: IndexMap<&'a str, usize>,
}

impl<'a> Survey<'a> {
    pub fn new(frame: &'a DataFrame) -> Result<Self> {
        let (samples, taxa) =
            (frame.get_strings("unique_sample_id")?, frame.get_strings("taxon_id")?);
        let mut survey = Self { frame, totals: IndexMap::new(), first_rows: IndexMap::new() };
        for (row, &value) in frame.get_numbers("value")?.iter().enumerate() {
            if let (Some(sample), Some(taxon)) = (&samples[row], &taxa[row])
                && value > 0.0
            {
                *survey.totals.entry((sample, taxon)).or_default() += value;
                survey.first_rows.entry(sample).or_insert(row);
            }
        }
        Ok(survey)
    }

    /// The long table of the samples that have at least `min_richness` taxa.
    pub fn build_long_table(&self, min_richness: usize) -> Records {
        let mut richness: HashMap<&str, usize> = HashMap::new();
        self.totals.keys().for_each(|(sample, _)| *richness.entry(sample).or_default() += 1);
        let mut records = vec![["sample", "taxon", "value"].map(String::from).to_vec()];
        for (&(sample, taxon), &total) in &self.totals {
            if richness[sample] >= min_richness {
                records.push(vec![
                    sample.into(),
                    taxon.into(),
                    round_to_six_digits(total).to_string(),
                ]);
            }
        }
        records
    }

    /// Each sample's variables, from its first row and its site.
    pub fn build_sample_table(&self, sites: &DataFrame, variables: &[&str]) -> Result<Records> {
        let position = ["latitude", "longitude", "elevation"];
        let names = [&["sample", "siteID", "domain", "date"], variables, &position].concat();
        let columns: Records =
            names.iter().map(|name| self.extract_variable(name, sites)).collect::<Result<_>>()?;
        let mut records = vec![names.into_iter().map(String::from).collect()];
        for i in 0..self.first_rows.len() {
            records.push(columns.iter().map(|column| column[i].clone()).collect());
        }
        Ok(records)
    }

    fn extract_variable(&self, name: &str, sites: &DataFrame) -> Result<Vec<String>> {
        let rows = self.first_rows.values().copied();
        let format_text = |cell: &Option<Arc<str>>| cell.as_deref().unwrap_or_default().to_string();
        Ok(match name {
            "sample" => self.first_rows.keys().map(|&id| id.into()).collect(),
            "domain" | "waterBody" => {
                let cells = sites.get_strings(if name == "domain" {
                    "domainID"
                } else {
                    "Site Subtype"
                })?;
                let by_site: HashMap<_, _> =
                    sites.get_strings("siteID")?.iter().zip(cells).collect();
                let site = self.frame.get_strings("siteID")?;
                rows.map(|row| {
                    by_site.get(&site[row]).map_or_else(String::new, |&c| format_text(c))
                })
                .collect()
            }
            "date" => {
                let seconds = self.frame.get_timestamps("observation_datetime")?;
                let to_timestamp = |row| jiff::Timestamp::from_second(seconds[row] as i64);
                let dates =
                    rows.map(|row: usize| Ok(to_timestamp(row)?.strftime("%F").to_string()));
                dates.collect::<Result<_>>()?
            }
            "latitude" | "longitude" | "elevation" => {
                let cells = self.frame.get_numbers(name)?;
                let format_number =
                    |cell: f64| if cell.is_nan() { String::new() } else { cell.to_string() };
                rows.map(|row| format_number(cells[row])).collect()
            }
            _ => {
                let cells = self.frame.get_strings(name)?;
                rows.map(|row| format_text(&cells[row])).collect()
            }
        })
    }
}

/// Rounds a positive number as R's `signif(value, 6)` does.
fn round_to_six_digits(value: f64) -> f64 {
    let decimal_count = 5 - value.log10().floor() as i32;
    // Only a positive power of ten is exact.
    let power = 10f64.powi(decimal_count.abs());
    if decimal_count >= 0 {
        (value * power).round_ties_even() / power
    } else {
        (value / power).round_ties_even() * power
    }
}

pub fn write_csv(path: &Path, records: &Records) -> Result<()> {
    let file = GzEncoder::new(File::create(path)?, Compression::default());
    let mut writer = csv::Writer::from_writer(file);
    records.iter().try_for_each(|record| writer.write_record(record))?;
    writer.into_inner()?.finish()?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_keeps_six_significant_digits() {
        let rounded = [1.0 / 14.0, 2000.0 / 3.0, 1_234_565.0, 3.0].map(round_to_six_digits);
        assert_eq!(rounded, [0.0714286, 666.667, 1_234_560.0, 3.0]);
    }
}
