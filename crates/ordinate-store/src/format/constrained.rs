//! RDA, CCA and dbRDA.

use ordinate_analysis::{
    ConstrainedOrdination, ConstrainedStatistics, PreparedDataset, TestResult,
};

use super::contents::{Contents, Storable};
use super::ordination::{
    list_ordination_files, read_ordination, store_ordination, validate_ordination,
};
use super::significance::{list_table_files, validate_design};
use super::validation::{Validity, check_condition, check_finite, check_length, check_min_length};
use crate::archive::ArchiveReader;
use crate::error::Result;

const CONSTRAINTS_FILE: &str = "constraints.csv";
const BIPLOT_FILE: &str = "biplot.csv";
const CENTROIDS_FILE: &str = "centroids.csv";
const CONSTRAINTS_MEMBER: &str = "constraint_scores";

impl<'d> Storable<'d> for ConstrainedOrdination<'d> {
    fn list_file_names() -> Vec<String> {
        let score_files = list_ordination_files(&[CONSTRAINTS_FILE, BIPLOT_FILE, CENTROIDS_FILE]);
        [score_files, list_table_files::<ConstrainedStatistics>()].concat()
    }

    fn store<'a>(&'a self, contents: &mut Contents<'a>) {
        let Self { test, map, constraint_scores } = self;
        let ConstrainedStatistics { eigenvalues, biplot, centroids, .. } = &test.statistics;
        test.store(contents);
        store_ordination(map, &test.data, contents);
        contents
            .set_field("eigenvalues", Vec::from_iter(eigenvalues.iter().map(|row| row.eigenvalue)))
            .set_field("proportions", Vec::from_iter(eigenvalues.iter().map(|row| row.proportion)))
            .archive
            .add_numbers(CONSTRAINTS_MEMBER, constraint_scores.iter().copied());
        let name_columns = |labels: &[&'a str]| {
            [labels, &Vec::from_iter(map.axes.iter().map(String::as_str))].concat()
        };
        if !biplot.is_empty() {
            contents.add_csv(CONSTRAINTS_FILE, name_columns(&["sample"]), |writer| {
                let mut rows = test.data.ids().iter().zip(constraint_scores.rows());
                rows.try_for_each(|(id, scores)| {
                    writer.write_text(id).write_numbers(scores.iter().copied()).end_row()
                })
            });
            contents.add_csv(BIPLOT_FILE, name_columns(&["variable"]), move |writer| {
                biplot.iter().try_for_each(|row| {
                    writer
                        .write_text(&row.variable)
                        .write_numbers(row.scores.iter().copied())
                        .end_row()
                })
            });
        }
        if !centroids.is_empty() {
            contents.add_csv(CENTROIDS_FILE, name_columns(&["variable", "level"]), move |writer| {
                centroids.iter().try_for_each(|row| {
                    writer
                        .write_texts([&row.variable, &row.level])
                        .write_numbers(row.scores.iter().copied())
                        .end_row()
                })
            });
        }
    }

    fn read(archive: &mut ArchiveReader, data: PreparedDataset<'d>) -> Result<Self> {
        let map = read_ordination(archive, &data)?;
        let constraint_scores = archive.read_matrix(CONSTRAINTS_MEMBER, map.points.dim())?;
        Ok(Self { test: TestResult::read(archive, data)?, map, constraint_scores })
    }

    fn validate(&self) -> Validity {
        let Self { test: TestResult { data, design, statistics, .. }, map, constraint_scores } =
            self;
        let axis_count = map.axes.len();
        validate_ordination(map, data)?;
        validate_design(design, data)?;
        check_condition(map.eigenvalues.is_some(), "map", "eigenvalues")?;
        check_finite(CONSTRAINTS_MEMBER, constraint_scores)?;
        check_min_length("eigenvalues", axis_count, statistics.eigenvalues.len())?;
        statistics
            .biplot
            .iter()
            .try_for_each(|row| check_length("biplot", axis_count, row.scores.len()))?;
        statistics
            .centroids
            .iter()
            .try_for_each(|row| check_length("centroids", axis_count, row.scores.len()))
    }
}
