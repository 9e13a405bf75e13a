//! The scores that every ordination has, and the results that add little to them.

use std::borrow::Cow;
use std::io::{self, Write};

use ndarray::Array2;
use ordinate_analysis::{
    EigenOrdination, Eigenvalues, Ordination, PreparedDataset, Projection, SpeciesScores, Warning,
};
use ordinate_io::Scores;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::contents::{Contents, Storable, to_names};
use super::validation::{Validity, check_condition, check_finite, check_length, check_min_length};
use crate::archive::ArchiveReader;
use crate::error::Result;

const SITES_FILE: &str = "sites.csv";
const SPECIES_FILE: &str = "species.csv";
const SCIKIT_BIO_FILE: &str = "ordination.txt";
const EIGENVALUES_FILE: &str = "eigenvalues.csv";
const PROJECTED_FILE: &str = "projected.csv";

/// An ordination without its arrays of scores.
#[derive(Serialize, Deserialize)]
pub(crate) struct OrdinationRecord<'a> {
    pub axes: Cow<'a, [String]>,
    pub species: Option<Cow<'a, [String]>>,
    pub has_goodness: bool,
    pub stress: Option<f64>,
    pub eigenvalues: Option<Eigenvalues>,
    pub is_finished: bool,
    pub group: Option<String>,
    pub warnings: Vec<Warning>,
}

/// Lists the files of any ordination, and `others`.
pub(super) fn list_ordination_files(others: &[&str]) -> Vec<String> {
    to_names(&[&[SITES_FILE, SPECIES_FILE, SCIKIT_BIO_FILE], others].concat())
}

pub(super) fn store_ordination<'a>(
    map: &'a Ordination,
    data: &'a PreparedDataset,
    contents: &mut Contents<'a>,
) {
    let record = OrdinationRecord {
        axes: Cow::Borrowed(&map.axes),
        species: map.species.as_ref().map(|species| Cow::Borrowed(&species.names[..])),
        has_goodness: map.goodness.is_some(),
        stress: map.stress,
        eigenvalues: map.eigenvalues.clone(),
        is_finished: map.is_finished,
        group: map.group.clone(),
        warnings: map.warnings.clone(),
    };
    contents.archive.add_record("map", record).add_numbers("map_sites", map.points.iter().copied());
    contents
        .set_field("k", map.axes.len())
        .set_field("group", &map.group)
        .add_file(SCIKIT_BIO_FILE, |output| write_scikit_bio(output, map, data.ids()))
        .add_csv(SITES_FILE, name_site_columns(map, data), |writer| {
            for (index, (id, point)) in data.ids().iter().zip(map.points.rows()).enumerate() {
                writer.write_text(id).write_numbers(point.iter().copied());
                writer.write_numbers(map.goodness.as_ref().map(|goodness| goodness[index]));
                for variable in &data.metadata().variables {
                    writer.write_variable(variable, index);
                }
                writer.end_row()?;
            }
            Ok(())
        });
    if let Some(goodness) = &map.goodness {
        contents.archive.add_numbers("map_goodness", goodness.iter().copied());
    }
    if let Some(SpeciesScores { names, points }) = &map.species {
        contents.archive.add_numbers("map_species", points.iter().copied());
        let columns = ["taxon"].into_iter().chain(map.axes.iter().map(String::as_str));
        contents.add_csv(SPECIES_FILE, columns, |writer| {
            let mut rows = names.iter().zip(points.rows());
            rows.try_for_each(|(name, point)| {
                writer.write_text(name).write_numbers(point.iter().copied()).end_row()
            })
        });
    }
}

fn name_site_columns(map: &Ordination, data: &PreparedDataset) -> Vec<String> {
    let mut columns = vec!["sample".to_string()];
    columns.extend(map.axes.iter().cloned());
    columns.extend(map.goodness.is_some().then(|| "goodness".into()));
    for variable in &data.metadata().variables {
        let mut name = variable.name.clone();
        while columns.contains(&name) {
            name += "_metadata";
        }
        columns.push(name);
    }
    columns
}

fn write_scikit_bio(output: &mut dyn Write, map: &Ordination, ids: &[String]) -> io::Result<()> {
    let flatten = |points: &Array2<f64>| Vec::from_iter(points.iter().copied());
    let species = map.species.as_ref().map(|species| (&species.names, flatten(&species.points)));
    let ordination = ordinate_io::Ordination {
        axis_count: map.axes.len(),
        eigenvalues: map.eigenvalues.as_ref().map(|e| (&e.values[..], &e.proportions[..])),
        sites: Scores { ids, values: &flatten(&map.points) },
        species: species.as_ref().map(|(ids, values)| Scores { ids, values }).unwrap_or_default(),
    };
    ordinate_io::write_ordination(output, &ordination)
}

pub(super) fn read_ordination(
    archive: &mut ArchiveReader,
    data: &PreparedDataset,
) -> Result<Ordination> {
    restore_ordination(archive.read_record("map")?, archive, data)
}

/// Reads the arrays that belong to `record`.
pub(crate) fn restore_ordination(
    record: OrdinationRecord,
    archive: &mut ArchiveReader,
    data: &PreparedDataset,
) -> Result<Ordination> {
    let OrdinationRecord {
        axes,
        species,
        has_goodness,
        stress,
        eigenvalues,
        is_finished,
        group,
        warnings,
    } = record;
    let (sample_count, axis_count) = (data.ids().len(), axes.len());
    let points = archive.read_matrix("map_sites", (sample_count, axis_count))?;
    let goodness =
        has_goodness.then(|| archive.read_numbers("map_goodness", sample_count)).transpose()?;
    let read_species = |names: Cow<[String]>| {
        let points = archive.read_matrix("map_species", (names.len(), axis_count));
        points.map(|points| SpeciesScores { names: names.into(), points })
    };
    let species = species.map(read_species).transpose()?;
    Ok(Ordination {
        axes: axes.into(),
        points,
        species,
        goodness,
        stress,
        eigenvalues,
        is_finished,
        group,
        warnings,
    })
}

/// Checks what [`restore_ordination`] does not.
pub(super) fn validate_ordination(map: &Ordination, data: &PreparedDataset) -> Validity {
    check_min_length("axes", 1, map.axes.len())?;
    check_finite("map_sites", &map.points)?;
    if let Some(Eigenvalues { values, proportions }) = &map.eigenvalues {
        check_min_length("eigenvalues", map.axes.len(), values.len())?;
        check_length("proportions", values.len(), proportions.len())?;
    }
    let has_group = map.group.as_ref().is_none_or(|name| data.metadata().find(name).is_some());
    check_condition(has_group, "group", "the name of a sample variable")
}

impl<'d, T: Serialize + DeserializeOwned + Sync> Storable<'d> for EigenOrdination<'d, T> {
    fn list_file_names() -> Vec<String> {
        list_ordination_files(&[EIGENVALUES_FILE])
    }

    fn store<'a>(&'a self, contents: &mut Contents<'a>) {
        let Self { data, map, total_inertia, statistics, warnings } = self;
        contents.set_field("total_inertia", total_inertia);
        if let Some(Eigenvalues { values, proportions }) = &map.eigenvalues {
            contents.set_field("eigenvalues", values).set_field("proportions", proportions);
            contents.add_csv(
                EIGENVALUES_FILE,
                ["axis", "eigenvalue", "proportion", "cumulative"],
                move |writer| {
                    let prefix = map.axes.first().map_or("", |axis| axis.trim_end_matches('1'));
                    let mut cumulative = 0.0;
                    (1..).zip(values).zip(proportions).try_for_each(
                        |((number, &value), &proportion)| {
                            cumulative += proportion;
                            writer.write_text(&format!("{prefix}{number}"));
                            writer.write_numbers([value, proportion, cumulative]).end_row()
                        },
                    )
                },
            );
        }
        store_ordination(map, data, contents.set_fields(statistics));
        contents
            .archive
            .add_record("total_inertia", total_inertia)
            .add_record("statistics", statistics)
            .add_record("warnings", warnings);
    }

    fn read(archive: &mut ArchiveReader, data: PreparedDataset<'d>) -> Result<Self> {
        Ok(Self {
            map: read_ordination(archive, &data)?,
            total_inertia: archive.read_record("total_inertia")?,
            statistics: archive.read_record("statistics")?,
            warnings: archive.read_record("warnings")?,
            data,
        })
    }

    fn validate(&self) -> Validity {
        check_condition(self.map.eigenvalues.is_some(), "map", "eigenvalues")?;
        validate_ordination(&self.map, &self.data)
    }
}

impl<'d> Storable<'d> for Projection<'d> {
    fn list_file_names() -> Vec<String> {
        list_ordination_files(&[PROJECTED_FILE])
    }

    fn store<'a>(&'a self, contents: &mut Contents<'a>) {
        let Self { data, map, projected, warnings } = self;
        store_ordination(map, data, contents);
        contents.archive.add_record("projected", projected).add_record("warnings", warnings);
        let has_shares = projected.iter().any(|sample| sample.unmatched_share.is_some());
        let columns = ["sample"].into_iter().chain(map.axes.iter().map(String::as_str));
        let columns = columns.chain(["stress"]).chain(has_shares.then_some("unmatched"));
        contents.set_field("map_stress", map.stress).set_field("projected", projected);
        contents.add_csv(PROJECTED_FILE, columns, move |writer| {
            projected.iter().try_for_each(|new| {
                writer.write_text(&new.sample).write_numbers(new.point.iter().copied());
                writer.write_number(new.stress.unwrap_or(f64::NAN));
                writer
                    .write_numbers(has_shares.then(|| new.unmatched_share.unwrap_or(f64::NAN)))
                    .end_row()
            })
        });
    }

    fn read(archive: &mut ArchiveReader, data: PreparedDataset<'d>) -> Result<Self> {
        Ok(Self {
            map: read_ordination(archive, &data)?,
            projected: archive.read_record("projected")?,
            warnings: archive.read_record("warnings")?,
            data,
        })
    }

    fn validate(&self) -> Validity {
        let Self { data, map, projected, .. } = self;
        let new_count = data.source().reference_count().map_or(0, |count| data.ids().len() - count);
        check_min_length("projected", 1, projected.len())?;
        check_length("projected", new_count, projected.len())?;
        projected
            .iter()
            .try_for_each(|new| check_length("point", map.axes.len(), new.point.len()))?;
        validate_ordination(map, data)
    }
}
