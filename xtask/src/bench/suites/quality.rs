//! How often a default run reaches the lowest known stress.

use anyhow::{Context, Result};
use serde::Deserialize;

use super::jobs::{CONDENSED, OAK, PENGUINS, SCALED_EUCLIDEAN, format_nmds_job};
use crate::bench::case::Case;
use crate::bench::environment::Environment;
use crate::bench::inputs::Inputs;
use crate::bench::row::{Cell, Row};

const SEED_COUNT: usize = 20;
const TOLERANCE: f64 = 1e-5;
const REFERENCE_TABLE: &str = "Real tables, against vegan's best of many starts";
const SIMULATED_TABLE: &str = "Simulated tables, against a long search and vegan";
const SHAPES: [&str; 8] =
    ["sparse", "dense", "wide", "ties", "clustered", "long-gradient", "two-gradients", "noise"];

/// A record of `best_stress.csv`.
#[derive(Deserialize)]
struct ReferenceStress {
    data: String,
    k: usize,
    best_stress: f64,
}

pub fn create_cases(inputs: &Inputs<'_>) -> Vec<Case> {
    let mut cases: Vec<Case> = match read_reference_stresses(inputs) {
        Ok(records) => records.into_iter().map(create_reference_case).collect(),
        // The case repeats the read, so that the runner reports the error as a skipped or failed
        // row.
        Err(_) => vec![Case::new(REFERENCE_TABLE, "best_stress.csv", |environment| {
            read_reference_stresses(&environment.inputs).map(|_| Row::default())
        })],
    };
    cases.push(create_reference_case(ReferenceStress {
        data: "local-minima".into(),
        k: 2,
        best_stress: 0.245659,
    }));
    for shape in SHAPES {
        for (sample_count, k) in [(50, 2), (50, 3), (150, 2)] {
            let arguments = format!("@sim/{shape}-{sample_count}.long.csv -k {k} --collapse keep");
            let name = format!("{shape}, {sample_count} samples, k = {k}");
            cases.push(Case::new(SIMULATED_TABLE, name, move |environment| {
                measure_simulated(environment, &arguments)
            }));
        }
    }
    cases
}

fn read_reference_stresses(inputs: &Inputs<'_>) -> Result<Vec<ReferenceStress>> {
    let reader = csv::Reader::from_path(inputs.resolve_path("reference/best_stress.csv")?)?;
    Ok(reader.into_deserialize().collect::<Result<_, _>>()?)
}

fn get_arguments(data: &str) -> Option<String> {
    Some(match data {
        "penguins" => format!("{PENGUINS} {SCALED_EUCLIDEAN}"),
        "penguins_scree" => format!("{PENGUINS} --transform sqrt,wisconsin --distance euclidean"),
        "neon" => CONDENSED.into(),
        "oak1" => OAK.into(),
        "roads" | "congress" | "dune" | "varespec" => format!("@textbook/{data}.csv"),
        "varespec_raw" => "@textbook/varespec.csv --transform none".into(),
        "doubs_bray" => "@textbook/doubsspe.csv".into(),
        "doubs_hellinger" => "@textbook/doubsspe.csv --transform none --distance hellinger".into(),
        "local-minima" => "@cases/local-minima/table.csv".into(),
        _ => return None,
    })
}

fn create_reference_case(ReferenceStress { data, k, best_stress }: ReferenceStress) -> Case {
    Case::new(REFERENCE_TABLE, format!("{data}, k = {k}"), move |environment| {
        let arguments = get_arguments(&data)
            .with_context(|| format!("no arguments are defined for data set `{data}`"))?;
        Ok(summarize_stresses(
            &measure_seed_stresses(environment, &format!("{arguments} -k {k}"))?,
            best_stress,
        ))
    })
}

fn measure_simulated(environment: &mut Environment<'_>, arguments: &str) -> Result<Row> {
    let stresses = measure_seed_stresses(environment, arguments)?;
    let long_search_stress = environment.measure_stress(&format_nmds_job(&format!(
        "{arguments} --no-report --try 400 --seed 1000"
    )))?;
    let vegan =
        environment.measure_peer(&format!("vegan nmds {arguments} --try 50"), f64::INFINITY)?;
    let vegan = vegan.and_then(|vegan| vegan.report.stress);
    let best_stress = stresses.iter().copied().chain(vegan).fold(long_search_stress, f64::min);
    let mut row = summarize_stresses(&stresses, best_stress);
    row.set_cell("Stress, 400 starts", Cell::from_stress(long_search_stress));
    row.set_cell("vegan stress, 50 starts", vegan.map(Cell::from_stress));
    Ok(row)
}

fn measure_seed_stresses(environment: &mut Environment<'_>, arguments: &str) -> Result<Vec<f64>> {
    let format_job = |seed| format_nmds_job(&format!("{arguments} --no-report --seed {seed}"));
    (1..=SEED_COUNT).map(|seed| environment.measure_stress(&format_job(seed))).collect()
}

fn summarize_stresses(stresses: &[f64], best_stress: f64) -> Row {
    let success_count =
        stresses.iter().filter(|&&stress| stress <= best_stress + TOLERANCE).count();
    let mut row = Row::default();
    row.set_cell("Lowest known stress", Cell::from_stress(best_stress));
    row.set_cell("Successful seeds", Cell::from_count(success_count));
    row.set_cell("Lowest stress", stresses.iter().copied().reduce(f64::min).map(Cell::from_stress));
    row.set_cell(
        "Highest stress",
        stresses.iter().copied().reduce(f64::max).map(Cell::from_stress),
    );
    row.add_target(format!("{} of {SEED_COUNT}", SEED_COUNT - 1), success_count >= SEED_COUNT - 1);
    row
}
