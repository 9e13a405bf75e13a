//! Permutation tests, which are stored by their [`TestStatistics`] schema.

use std::sync::Arc;

use ndarray::Array2;
use ordinate_analysis::{
    DesignSummary, PreparedDataset, Procrustes, ProcrustesStatistics, TestResult, TestStatistics,
};
use serde_json::Value;

use super::contents::{Contents, Storable};
use super::data::truncate_lists;
use super::rows::{count_rows, split_fields, write_rows};
use super::validation::{Validity, check_finite, check_length, check_min_length};
use crate::archive::{ArchiveReader, encode_record};
use crate::error::Result;

/// Up to this many `contrasts`, the large tables of a test are in `result.json` too.
const MAX_LISTED_CONTRASTS: u32 = 15;
const RESIDUALS_FILE: &str = "residuals.csv";
const PROCRUSTES_MEMBERS: [&str; 2] = ["procrustes_target", "procrustes_rotated"];

pub(super) fn list_table_files<T: TestStatistics>() -> Vec<String> {
    T::TABLES.iter().map(|table| format!("{}.csv", table.name)).collect()
}

/// Adds the fields of `statistics` to `result.json`, and each of its tables as a CSV file.
pub(super) fn add_statistics<T: TestStatistics>(statistics: &T, contents: &mut Contents) {
    let encoded = Arc::new(encode_record(statistics));
    let fields = split_fields(&encoded);
    let has_few_contrasts = fields
        .iter()
        .any(|&(name, rows)| name == "contrasts" && count_rows(rows) <= MAX_LISTED_CONTRASTS);
    for (name, bytes) in fields {
        let table = T::TABLES.iter().find(|table| table.name == name);
        if table.is_some() && count_rows(bytes) == 0 {
            continue;
        }
        if has_few_contrasts || table.is_none_or(|table| !table.is_large) {
            let mut value: Value = rmp_serde::from_slice(bytes).expect("every map has text keys");
            value.get_mut("provenance").into_iter().for_each(truncate_lists);
            contents.fields.insert(name.into(), value);
        }
        if let Some(table) = table {
            let range = encoded.subslice_range(bytes).expect("each field is part of the struct");
            let encoded = Arc::clone(&encoded);
            contents.add_csv(&format!("{name}.csv"), table.columns, move |writer| {
                write_rows(writer, table.columns, &encoded[range])
            });
        }
    }
}

pub(super) fn validate_design(design: &DesignSummary, data: &PreparedDataset) -> Validity {
    let sample_count = design.sample_count.saturating_add(design.excluded_ids.len());
    check_length("tested_samples", data.ids().len(), sample_count)?;
    let mut variables = design.variables.iter().filter(|variable| !variable.level_sizes.is_empty());
    variables.try_for_each(|v| check_length("level_sizes", v.levels.len(), v.level_sizes.len()))
}

pub(super) fn validate_test<T: TestStatistics>(
    design: &DesignSummary,
    statistics: &T,
    data: &PreparedDataset,
) -> Validity {
    validate_design(design, data)?;
    // The least numbers of variables and of rows in the first table.
    let (variable_count, row_count) = match T::NAME {
        "mantel" | "procrustes" => (0, 1),
        // A term, `Residual` and `Total`.
        "permanova" => (1, 3),
        _ => (1, 1),
    };
    check_min_length("variables", variable_count, design.variables.len())?;
    let encoded = encode_record(statistics);
    let first_table = split_fields(&encoded).into_iter().find(|field| field.0 == T::TABLES[0].name);
    check_min_length(
        T::TABLES[0].name,
        row_count,
        first_table.map_or(0, |(_, rows)| count_rows(rows)) as usize,
    )
}

impl<'d, T: TestStatistics> Storable<'d> for TestResult<'d, T> {
    fn list_file_names() -> Vec<String> {
        list_table_files::<T>()
    }

    fn store<'a>(&'a self, contents: &mut Contents<'a>) {
        let Self { design, statistics, warnings, .. } = self;
        add_statistics(statistics, contents.set_fields(design));
        contents
            .archive
            .add_record("design", design)
            .add_record("statistics", statistics)
            .add_record("warnings", warnings);
    }

    fn read(archive: &mut ArchiveReader, data: PreparedDataset<'d>) -> Result<Self> {
        Ok(Self {
            design: archive.read_record("design")?,
            statistics: archive.read_record("statistics")?,
            warnings: archive.read_record("warnings")?,
            data,
        })
    }

    fn validate(&self) -> Validity {
        validate_test(&self.design, &self.statistics, &self.data)
    }
}

impl<'d> Storable<'d> for Procrustes<'d> {
    fn list_file_names() -> Vec<String> {
        [list_table_files::<ProcrustesStatistics>(), vec![RESIDUALS_FILE.into()]].concat()
    }

    fn store<'a>(&'a self, contents: &mut Contents<'a>) {
        let Self { test, ids, points, residuals } = self;
        test.store(contents);
        contents.archive.add_record("procrustes_ids", ids).add_record("residuals", residuals);
        for (name, points) in PROCRUSTES_MEMBERS.iter().zip(points) {
            contents.archive.add_numbers(name, points.iter().copied());
        }
        let axis_count = points[0].ncols();
        let name_axes =
            move |prefix| (1..=axis_count).map(move |number| format!("{prefix}{number}"));
        let columns = ["sample", "residual"].map(String::from).into_iter();
        let columns = columns.chain(name_axes("target")).chain(name_axes("rotated"));
        contents.set_field("k", axis_count).add_csv(RESIDUALS_FILE, columns, move |writer| {
            ids.iter().zip(residuals).enumerate().try_for_each(|(index, (id, &residual))| {
                writer.write_text(id).write_number(residual);
                writer
                    .write_numbers(points.iter().flat_map(|points| points.row(index)).copied())
                    .end_row()
            })
        });
    }

    fn read(archive: &mut ArchiveReader, data: PreparedDataset<'d>) -> Result<Self> {
        let test = TestResult::read(archive, data)?;
        let ids: Vec<String> = archive.read_record("procrustes_ids")?;
        let points = read_procrustes_points(archive, &test.statistics, ids.len())?;
        Ok(Self { test, ids, points, residuals: archive.read_record("residuals")? })
    }

    fn validate(&self) -> Validity {
        let Self { test, ids, points, residuals } = self;
        let (statistics, axis_count) = (&test.statistics, points[0].ncols());
        test.validate()?;
        check_min_length("rotation", 1, axis_count)?;
        check_min_length("procrustes_ids", 1, ids.len())?;
        check_length("procrustes_ids", test.design.sample_count, ids.len())?;
        check_length("residuals", ids.len(), residuals.len())?;
        check_length("translation", axis_count, statistics.translation.len())?;
        statistics
            .rotation
            .iter()
            .try_for_each(|row| check_length("rotation", axis_count, row.len()))?;
        PROCRUSTES_MEMBERS
            .iter()
            .zip(points)
            .try_for_each(|(name, points)| check_finite(name, points))
    }
}

pub(crate) fn read_procrustes_points(
    archive: &mut ArchiveReader,
    statistics: &ProcrustesStatistics,
    sample_count: usize,
) -> Result<[Array2<f64>; 2]> {
    let shape = (sample_count, statistics.rotation.len());
    let [target, rotated] = PROCRUSTES_MEMBERS.map(|name| archive.read_matrix(name, shape));
    Ok([target?, rotated?])
}
