//! The result of nMDS, rotated or not.

use std::borrow::Cow;
use std::io;

use ordinate_analysis::{
    DesignSummary, DispersionStatistics, GroupStatistics, GroupTests, Nmds, PermanovaStatistics,
    PreparedDataset, Warning,
};
use ordinate_optim::TerminationReason;
use ordinate_search::{Animation, DegeneracyDiagnosis, SearchRecord, ShepardPair, StartRecord};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::contents::{Contents, Storable, to_json};
use super::ordination::{
    list_ordination_files, read_ordination, store_ordination, validate_ordination,
};
use super::significance::{add_statistics, list_table_files, validate_test};
use super::validation::{Validity, check_condition, check_finite, check_indices, check_length};
use super::writer::TableWriter;
use crate::archive::ArchiveReader;
use crate::error::Result;

const SHEPARD_FILE: &str = "shepard.csv";
const STARTS_FILE: &str = "starts.csv";
const ITERATIONS_FILE: &str = "iterations.csv";
const SHEPARD_COLUMNS: [&str; 5] = ["sample1", "sample2", "dissimilarity", "distance", "fitted"];
const START_COLUMNS: [&str; 8] = [
    "start",
    "origin",
    "stress",
    "iterations",
    "procrustes_rmse",
    "procrustes_max",
    "outcome",
    "stop",
];

/// The serde form of [`GroupTests`].
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum GroupTestsRecord<'a> {
    Completed {
        design: Cow<'a, DesignSummary>,
        permanova: Box<Cow<'a, PermanovaStatistics>>,
        dispersion: Option<Box<Cow<'a, DispersionStatistics>>>,
        warnings: Cow<'a, [Warning]>,
    },
    Failed(Cow<'a, str>),
    Interrupted,
}

impl<'a> From<&'a GroupTests> for GroupTestsRecord<'a> {
    fn from(tests: &'a GroupTests) -> Self {
        match tests {
            GroupTests::Completed(tests) => Self::Completed {
                design: Cow::Borrowed(&tests.design),
                permanova: Box::new(Cow::Borrowed(&tests.permanova)),
                dispersion: tests.dispersion.as_ref().map(Cow::Borrowed).map(Box::new),
                warnings: Cow::Borrowed(&tests.warnings),
            },
            GroupTests::Failed { message } => Self::Failed(message.into()),
            GroupTests::Interrupted => Self::Interrupted,
        }
    }
}

impl From<GroupTestsRecord<'_>> for GroupTests {
    fn from(record: GroupTestsRecord) -> Self {
        match record {
            GroupTestsRecord::Completed { design, permanova, dispersion, warnings } => {
                Self::Completed(Box::new(GroupStatistics {
                    design: design.into_owned(),
                    permanova: permanova.into_owned(),
                    dispersion: dispersion.map(|dispersion| dispersion.into_owned()),
                    warnings: warnings.into(),
                }))
            }
            GroupTestsRecord::Failed(message) => Self::Failed { message: message.into() },
            GroupTestsRecord::Interrupted => Self::Interrupted,
        }
    }
}

impl<'d> Storable<'d> for Nmds<'d> {
    fn list_file_names() -> Vec<String> {
        let mut names = list_ordination_files(&[SHEPARD_FILE, STARTS_FILE, ITERATIONS_FILE]);
        names.extend(list_table_files::<PermanovaStatistics>());
        names.extend(list_table_files::<DispersionStatistics>());
        names.retain(|name| name != "pairwise.csv");
        names
    }

    fn store<'a>(&'a self, contents: &mut Contents<'a>) {
        let Self { data, map, fit, shepard, run, postprocessing, rotated_by, tests } = self;
        if !rotated_by.is_empty() {
            contents.set_field("rotated_by", rotated_by);
        }
        store_ordination(map, data, contents);
        set_search_fields(self, contents);
        if let Some(tests) = tests {
            add_group_tests(tests, contents);
        }
        let get_values = |pair: &ShepardPair| [pair.dissimilarity, pair.distance, pair.disparity];
        contents
            .add_csv(SHEPARD_FILE, SHEPARD_COLUMNS, move |writer| {
                shepard.iter().try_for_each(|pair| {
                    writer.write_texts(pair.sample_indices.map(|index| &data.ids()[index]));
                    writer.write_numbers(get_values(pair)).end_row()
                })
            })
            .add_csv(STARTS_FILE, START_COLUMNS, |writer| write_starts(writer, &run.search))
            .add_csv(ITERATIONS_FILE, ["start", "iteration", "stress"], |writer| {
                write_iterations(writer, &run.search)
            })
            .archive
            .add_record("fit", fit)
            .add_record("run", run)
            .add_record("postprocessing", postprocessing)
            .add_record("rotated_by", rotated_by)
            .add_record("group_tests", tests.as_ref().map(GroupTestsRecord::from))
            .add_indices("shepard_samples", shepard.iter().flat_map(|pair| pair.sample_indices))
            .add_numbers("shepard_values", shepard.iter().flat_map(get_values));
    }

    fn read(archive: &mut ArchiveReader, data: PreparedDataset<'d>) -> Result<Self> {
        Ok(Self {
            map: read_ordination(archive, &data)?,
            fit: archive.read_record("fit")?,
            shepard: read_shepard(archive)?,
            run: archive.read_record("run")?,
            postprocessing: archive.read_record("postprocessing")?,
            rotated_by: archive.read_record("rotated_by")?,
            tests: archive.read_record::<Option<GroupTestsRecord>>("group_tests")?.map(Into::into),
            data,
        })
    }

    fn validate(&self) -> Validity {
        let Self { data, map, fit, shepard, run, tests, .. } = self;
        let (sample_count, axis_count) = (data.ids().len(), map.axes.len());
        validate_ordination(map, data)?;
        run.options.validate().map_err(|error| format!("`settings`: {error}"))?;
        check_length("axes", run.options.k, axis_count)?;
        check_condition(map.goodness.is_some(), "map", "goodness of fit")?;
        check_length("cumulative_r2", axis_count, fit.cumulative_r2.len())?;
        check_length("instability", sample_count, run.instability.len())?;
        check_indices("best", [&run.search.best_index], run.search.starts.len())?;
        let Animation { sample_indices, frames } = &run.animation;
        check_indices("animation", sample_indices, sample_count)?;
        for frame in frames {
            check_length("animation", sample_indices.len() * axis_count, frame.coordinates.len())?;
        }
        // A continuation adds to these counts.
        check_indices(
            "tries",
            [&run.tries, &run.repeat_count, &run.reserved_tries],
            u32::MAX as usize,
        )?;
        check_indices(
            "shepard_samples",
            shepard.iter().flat_map(|pair| &pair.sample_indices),
            sample_count,
        )?;
        check_finite(
            "shepard_values",
            shepard.iter().flat_map(|pair| [&pair.dissimilarity, &pair.distance]),
        )?;
        if let Some(DegeneracyDiagnosis { components, outliers, clusters, .. }) = &run.degeneracy {
            check_indices(
                "collapse",
                components.iter().chain(clusters).flatten().chain(outliers),
                sample_count,
            )?;
        }
        if let Some(GroupTests::Completed(tests)) = tests {
            check_condition(map.group.is_some(), "group", "the tested variable")?;
            validate_test(&tests.design, &tests.permanova, data)?;
            tests
                .dispersion
                .iter()
                .try_for_each(|test| validate_test(&tests.design, test, data))?;
        }
        Ok(())
    }
}

pub(crate) fn read_shepard(archive: &mut ArchiveReader) -> Result<Vec<ShepardPair>> {
    let indices = archive.read_indices("shepard_samples", None)?;
    let pairs = indices.as_chunks::<2>().0;
    let values = archive.read_numbers("shepard_values", 3 * pairs.len())?;
    let to_pair =
        |(indices, &[dissimilarity, distance, disparity]): (&[u32; 2], &[f64; 3])| ShepardPair {
            sample_indices: indices.map(|index| index as usize),
            dissimilarity,
            distance,
            disparity,
        };
    Ok(pairs.iter().zip(values.as_chunks().0).map(to_pair).collect())
}

fn set_search_fields(nmds: &Nmds, contents: &mut Contents) {
    let Nmds { data, fit, run, .. } = nmds;
    let collapse = match &run.degeneracy {
        None => "none",
        Some(DegeneracyDiagnosis { bound_ratio: Some(_), .. }) => "fixed",
        Some(_) => "kept",
    };
    let to_ids =
        |indices: &Vec<usize>| Vec::from_iter(indices.iter().map(|&index| &data.ids()[index]));
    let collapse_cause = run.degeneracy.as_ref().map(|cause| {
        json!({
            "band": cause.bound_ratio,
            "outliers": to_ids(&cause.outliers),
            "disconnected": Vec::from_iter(cause.components.iter().map(to_ids)),
            "clusters": Vec::from_iter(cause.clusters.iter().map(to_ids)),
        })
    });
    let to_rows = |samples: Vec<(&str, f64)>, measure: &str| -> Value {
        samples.into_iter().map(|(id, value)| json!({"sample": id, measure: value})).collect()
    };
    let summarize_start = |start: &StartRecord| {
        json!({
            "origin": start.kind,
            "stress": start.stress,
            "iterations": start.trace.len(),
            "stop": start.termination,
            "procrustes_rmse": start.procrustes_rmse,
            "procrustes_max": start.procrustes_max,
            "repeat": start.is_repeat,
        })
    };
    let stability = run.stability.map(|stability| {
        let verdict = if stability.is_stable() { "stable" } else { "unstable" };
        json!({"procrustes_r": stability.procrustes_r, "verdict": verdict})
    });
    let map_steps = std::mem::take(&mut contents.attachments.map_steps);
    contents
        .set_field("stress", fit.stress)
        .set_field("tries", run.tries)
        .set_field("repeats", run.repeat_count)
        .set_field("compared_on", run.search.compared_sample_count)
        .set_field("stability", stability)
        .set_field("collapse", collapse)
        .set_field("collapse_cause", collapse_cause)
        .set_field("nonmetric_r2", nmds.nonmetric_r2())
        .set_field("linear_r2", fit.linear_r2)
        .set_field("cumulative_r2", &fit.cumulative_r2)
        .set_field("spread", fit.spread)
        .set_field("worst_fitting", to_rows(nmds.find_worst_fitting(), "share"))
        .set_field("unstable", to_rows(nmds.find_unstable(), "movement"))
        .set_field("unit", run.unit)
        .set_field("map_steps", map_steps)
        .set_field("postprocessing", &nmds.postprocessing)
        .set_field("settings", &run.options)
        .set_field("best_start", run.search.best_index + 1)
        .set_field("stop", run.search.termination)
        .set_field("starts", Value::from_iter(run.search.starts.iter().map(summarize_start)));
}

fn add_group_tests<'a>(tests: &'a GroupTests, contents: &mut Contents<'a>) {
    let mut is_confounded = false;
    if let GroupTests::Completed(tests) = tests {
        add_statistics(&tests.permanova, contents.set_fields(&tests.design));
        tests.dispersion.iter().for_each(|dispersion| add_statistics(dispersion, contents));
        is_confounded =
            tests.warnings.iter().any(|w| matches!(w, Warning::UnequalDispersion { .. }));
    }
    let verdict = contents.attachments.group_verdict.take();
    contents
        .set_field("group_verdict", verdict)
        .set_field("dispersion_clouds_permanova", is_confounded);
}

fn write_starts(writer: &mut TableWriter, search: &SearchRecord) -> io::Result<()> {
    for (index, start) in search.starts.iter().enumerate() {
        let outcome = match start.is_repeat {
            _ if index == search.best_index => "best",
            true => "repeat",
            false => "other",
        };
        // These phrases are the values of the column since format version 1.
        let termination = match start.termination {
            TerminationReason::PerfectFit => "stress is nearly zero",
            TerminationReason::SmallGradient => "no small move lowers the stress",
            TerminationReason::Converged => "stress stopped falling",
            TerminationReason::IterationLimit => "reached the limit on iterations",
            TerminationReason::Cancelled => "was interrupted",
        };
        writer.write_count(index + 1).write_text(to_json(start.kind).as_str().unwrap_or_default());
        writer.write_number(start.stress).write_count(start.trace.len());
        writer.write_numbers([start.procrustes_rmse, start.procrustes_max]);
        writer.write_texts([outcome, termination]).end_row()?;
    }
    Ok(())
}

fn write_iterations(writer: &mut TableWriter, search: &SearchRecord) -> io::Result<()> {
    for (start_number, start) in (1..).zip(&search.starts) {
        for (iteration, &stress) in (1..).zip(&start.trace) {
            // The trace is in single precision, so further digits are not significant.
            let stress = (f64::from(stress) * 1e7).round() / 1e7;
            writer
                .write_count(start_number)
                .write_count(iteration)
                .write_number(stress)
                .end_row()?;
        }
    }
    Ok(())
}
