//! The agreement between default nMDS runs with different seeds and row orders.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use flate2::read::MultiGzDecoder;
use serde_json::Value;

use crate::bench::case::Case;
use crate::bench::environment::Environment;
use crate::bench::row::{Cell, Row};
use crate::workspace;

const SEED_COUNT: usize = 10;

/// Each NEON table, with the limit on its median stress: the lowest of release b8f594f.
const NEON_TABLES: [(&str, f64); 7] = [
    ("zooplankton", 0.24246),
    ("fish", 0.0318),
    ("algae", 0.24222),
    ("macroinvertebrates_rich", 0.26511),
    ("macroinvertebrates", 0.23943),
    ("mosquitoes", 0.07396),
    ("beetles", 0.0211),
];

/// A cell of a long table: sample, taxon and value.
type Record = (String, String, f64);

type Point = [f64; 2];

struct Run {
    stress: f64,
    /// The ratio of the disparity bounds, or "none".
    bounds: String,
    reported_correlation: f64,
    /// The samples of the largest connected component, in the order of their ids.
    points: Vec<Point>,
}

pub fn create_cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (name, max_stress) in NEON_TABLES {
        cases.push(Case::new("NEON tables", name, move |environment| {
            let path = environment.inputs.resolve_path(&format!("neon/{name}.csv.gz"))?;
            let records = read_records(MultiGzDecoder::new(File::open(path)?))?;
            measure_agreement(environment, records, Some(max_stress))
        }));
    }
    for (name, shape, is_split) in [
        ("sparse", "sparse", false),
        ("clustered", "clustered", false),
        ("long gradient", "long-gradient", false),
        ("disconnected", "sparse", true),
    ] {
        cases.push(Case::new("Simulated tables of 3,000 samples", name, move |environment| {
            let path = environment.inputs.resolve_path(&format!("sim/{shape}-3000.long.csv"))?;
            let mut records = read_records(File::open(path)?)?;
            if is_split {
                // Three groups, each of a tenth of the samples, get taxa of their own.
                for (sample, taxon, _) in &mut records {
                    *taxon = format!("{taxon}-{}", (compute_hash(&*sample) % 10).min(3));
                }
            }
            measure_agreement(environment, records, None)
        }));
    }
    cases
}

fn compute_hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn read_records(reader: impl Read) -> Result<Vec<Record>> {
    Ok(csv::Reader::from_reader(reader).into_deserialize().collect::<Result<_, _>>()?)
}

fn measure_agreement(
    environment: &Environment<'_>,
    mut records: Vec<Record>,
    max_stress: Option<f64>,
) -> Result<Row> {
    if environment.options.prepare {
        return Ok(Row::default());
    }
    let component = find_largest_component(&records);
    let run_seed = |seed: usize| {
        records.sort_by_cached_key(|(sample, ..)| compute_hash((seed, sample)));
        let directory = tempfile::tempdir_in(environment.inputs.scratch_directory)?;
        let (input, output) = (directory.path().join("table.csv"), directory.path().join("out"));
        let mut writer = csv::Writer::from_path(&input)?;
        writer.write_record(["sample", "taxon", "value"])?;
        records.iter().try_for_each(|record| writer.serialize(record))?;
        writer.flush()?;
        let mut command = Command::new(workspace::get_release_path("ordinate"));
        command.arg("nmds").arg(input).arg("-o").arg(&output).arg("--no-report");
        command.arg(format!("--seed={seed}"));
        command.arg(format!("--threads={}", environment.options.thread_count));
        workspace::capture_output(&mut command)?;
        read_run(&output, &component)
    };
    let runs = (1..=SEED_COUNT).map(run_seed).collect::<Result<Vec<_>>>()?;
    Ok(summarize_runs(&runs, max_stress))
}

fn read_run(directory: &Path, component: &BTreeSet<String>) -> Result<Run> {
    let result: Value = serde_json::from_slice(&fs::read(directory.join("result.json"))?)?;
    let get_number = |pointer: &str| {
        let number = result.pointer(pointer).and_then(Value::as_f64);
        number.with_context(|| format!("result.json has no number at `{pointer}`"))
    };
    let mut points = BTreeMap::new();
    for record in csv::Reader::from_path(directory.join("sites.csv"))?.into_records() {
        let record = record?;
        if component.contains(&record[0]) {
            points.insert(record[0].to_owned(), [record[1].parse()?, record[2].parse()?]);
        }
    }
    Ok(Run {
        stress: get_number("/stress")?,
        bounds: find_bound_ratio(&result).map_or("none".into(), |ratio| ratio.to_string()),
        reported_correlation: get_number("/stability/procrustes_r")?,
        points: points.into_values().collect(),
    })
}

/// Returns the first `band` field of any object nested in `value`.
fn find_bound_ratio(value: &Value) -> Option<f64> {
    let object = value.as_object()?;
    object.get("band").map_or_else(|| object.values().find_map(find_bound_ratio), Value::as_f64)
}

fn summarize_runs(runs: &[Run], max_stress: Option<f64>) -> Row {
    let (mut min_correlation, mut max_error) = (1.0f64, 0.0f64);
    for run in runs {
        let others = runs.iter().filter(|&other| !std::ptr::eq(run, other));
        let correlations: Vec<f64> =
            others.map(|other| compute_procrustes_r(&run.points, &other.points)).collect();
        let mean = correlations.iter().sum::<f64>() / correlations.len() as f64;
        min_correlation = correlations.into_iter().fold(min_correlation, f64::min);
        max_error = max_error.max((run.reported_correlation - mean).abs());
    }
    let mut stresses: Vec<f64> = runs.iter().map(|run| run.stress).collect();
    stresses.sort_by(f64::total_cmp);
    let median = stresses[(runs.len() - 1) / 2].midpoint(stresses[runs.len() / 2]);
    let stress_range = stresses[runs.len() - 1] / stresses[0] - 1.0;
    let bounds = Vec::from_iter(BTreeSet::from_iter(runs.iter().map(|run| run.bounds.as_str())));

    let mut row = Row::default();
    row.set_cell("Bounds", Cell::from_text(bounds.join(", ")));
    row.set_cell("Median stress", Cell::from_stress(median));
    row.set_cell("Stress range", Cell::from_fraction(stress_range));
    row.set_cell("Lowest r", Cell::from_number(min_correlation));
    row.set_cell("Largest error of the reported r", Cell::from_number(max_error));
    row.add_target("same bounds", bounds.len() == 1);
    row.add_target("stress within 1%", stress_range <= 0.01);
    row.add_target("r ≥ 0.95", min_correlation >= 0.95);
    row.add_target("reported r within 0.1", max_error <= 0.1);
    if let Some(max_stress) = max_stress {
        row.add_target(format!("stress ≤ {max_stress}"), median <= max_stress);
    }
    row
}

/// Returns the ids of the largest set of samples that shared taxa connect.
fn find_largest_component(records: &[Record]) -> BTreeSet<String> {
    let mut taxa_by_sample = BTreeMap::<_, Vec<_>>::new();
    let mut samples_by_taxon = BTreeMap::<_, Vec<_>>::new();
    for (sample, taxon, _) in records {
        taxa_by_sample.entry(sample).or_default().push(taxon);
        samples_by_taxon.entry(taxon).or_default().push(sample);
    }
    let mut largest = BTreeSet::new();
    while let Some((&first, _)) = taxa_by_sample.first_key_value() {
        let (mut component, mut pending) = (BTreeSet::new(), vec![first]);
        while let Some(sample) = pending.pop() {
            if let Some(taxa) = taxa_by_sample.remove(sample) {
                component.insert(sample.clone());
                pending.extend(taxa.iter().filter_map(|t| samples_by_taxon.remove(t)).flatten());
            }
        }
        largest = std::cmp::max_by_key(largest, component, BTreeSet::len);
    }
    largest
}

/// Returns the symmetric Procrustes correlation of two planar configurations, in closed form.
fn compute_procrustes_r(a: &[Point], b: &[Point]) -> f64 {
    let compute_covariance = |a: &[Point], i: usize, b: &[Point], j: usize| {
        let sum_axis = |points: &[Point], axis: usize| points.iter().map(|p| p[axis]).sum::<f64>();
        let product: f64 = a.iter().zip(b).map(|(a, b)| a[i] * b[j]).sum();
        product - sum_axis(a, i) * sum_axis(b, j) / a.len() as f64
    };
    let compute_variance = |x| compute_covariance(x, 0, x, 0) + compute_covariance(x, 1, x, 1);
    let [xx, xy, yx, yy] =
        [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(i, j)| compute_covariance(a, i, b, j));
    let (rotated, reflected) = ((xx + yy).hypot(xy - yx), (xx - yy).hypot(xy + yx));
    rotated.max(reflected) / (compute_variance(a) * compute_variance(b)).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn procrustes_r_ignores_similarity_transforms() {
        let square = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
        let reflected = square.map(|[x, y]| [3.0 * y + 1.0, 3.0 * x - 2.0]);
        assert!((compute_procrustes_r(&square, &reflected) - 1.0).abs() < 1e-12);
        let projected = square.map(|[x, _]| [x, 0.0]);
        assert!((compute_procrustes_r(&square, &projected) - 0.5f64.sqrt()).abs() < 1e-12);
    }

    #[test]
    fn largest_component_follows_shared_taxa() {
        let cells = [("a", "x"), ("b", "y"), ("c", "y"), ("c", "z"), ("d", "z")];
        let records = cells.map(|(sample, taxon)| (sample.into(), taxon.into(), 1.0));
        assert_eq!(Vec::from_iter(find_largest_component(&records)), ["b", "c", "d"]);
    }
}
