//! Stress and its minima against vegan, on the tables in `../shared`.

use ndarray::Array2;
use ordinate::search::{InitialConfiguration, Solution, run_nmds, score_configuration};
use ordinate::{
    ExecutionContext, Input, InputRequirement, Model, SearchOptions, Step, StressCriterion,
    StressFormula, Ties, Triangle,
};
use serde_json::{Map, Value, from_value};

const SHARED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared");

fn load_reference(file: &str) -> Map<String, Value> {
    serde_json::from_slice(&std::fs::read(format!("{SHARED}/reference/{file}.json")).unwrap())
        .unwrap()
}

fn to_points(matrix: &Value) -> Array2<f64> {
    let rows: Vec<Vec<f64>> = from_value(matrix["values"].clone()).unwrap();
    Array2::from_shape_vec((rows.len(), rows[0].len()), rows.concat()).unwrap()
}

/// The dissimilarities under their name in `best_stress.csv`.
fn load_dissimilarities(name: &str) -> Triangle {
    let (file, columns, steps, index) = match name {
        "penguins" => ("penguins", Some("3-6"), "standardize,shift", "euclidean"),
        "penguins_scree" => ("penguins", Some("3-6"), "sqrt,wisconsin", "euclidean"),
        "neon" => ("condensed_order", Some("4-11"), "sqrt,wisconsin", "bray"),
        "oak1" => ("oak_species", None, "max", "bray"),
        "doubs_bray" => ("doubsspe", None, "none", "bray"),
        "doubs_hellinger" => ("doubsspe", None, "none", "hellinger"),
        "varespec" => ("varespec", None, "sqrt,wisconsin", "bray"),
        "varespec_raw" => ("varespec", None, "none", "bray"),
        _ => (name, None, "none", "bray"),
    };
    let mut input = Input::file(format!("{SHARED}/data/textbook/{file}.csv"));
    input.read.columns = columns.map(String::from);
    input.preprocessing.selection.min_occurrence =
        (name == "oak1").then_some(ordinate::analysis::MinOccurrence::Count(3));
    input
        .preprocessing
        .selection
        .conditions
        .extend((file == "penguins").then(|| "sex=female,male".parse().unwrap()));
    if !["roads", "congress"].contains(&name) {
        input.preprocessing.transform =
            Some(steps.split(',').map(|step| step.parse::<Step>().unwrap()).collect());
        input.preprocessing.distance = Some(index.parse().unwrap());
    }
    let context = ExecutionContext::default();
    let data = input.prepare(InputRequirement::Dissimilarities, &context).unwrap();
    data.compute_triangle(&context).unwrap().into_owned()
}

fn find_solution(triangle: &Triangle, options: &SearchOptions) -> Solution {
    run_nmds(triangle, options, &InitialConfiguration::Pcoa, &ExecutionContext::default()).unwrap()
}

/// The criterion that the parts of a name such as `dune/missing/local/strong/stress2` give.
fn parse_criterion(name: &str) -> StressCriterion {
    let hybrid = Model::Hybrid { threshold: 0.8 };
    let models = [
        ("local", Model::Local),
        ("linear", Model::Linear),
        ("hybrid", hybrid),
        ("sammon", Model::Sammon),
    ];
    StressCriterion {
        model: models.into_iter().find(|m| name.contains(m.0)).map_or(Model::Global, |m| m.1),
        ties: if name.contains("strong") { Ties::Strong } else { Ties::Weak },
        formula: if name.contains("stress2") { StressFormula::Two } else { StressFormula::One },
    }
}

#[test]
#[ignore = "needs ../shared"]
fn given_configurations_score_as_in_monomds() {
    let (inputs, cases) = (load_reference("inputs"), load_reference("stress"));
    assert_eq!(cases.len(), 66);
    for (name, case) in cases {
        let data = name.split('/').next().unwrap();
        let points = to_points(
            &inputs[&format!("{data}_{}", if name.ends_with("fitted") { "fit" } else { "start" })],
        );
        let mut values = load_dissimilarities(&data.replace("spec", "spec_raw")).to_condensed();
        if name.contains("missing") {
            values.iter_mut().skip(4).step_by(7).for_each(|value| *value = f64::NAN);
        }
        let triangle = Triangle::from_condensed(points.nrows(), &values);
        let fit = score_configuration(
            &triangle,
            points.view(),
            &parse_criterion(&name),
            &Default::default(),
        )
        .unwrap();

        let sort_values = |mut values: Vec<f64>| {
            values.sort_by(f64::total_cmp);
            values
        };
        // The local model's groups are its samples. The hybrid's two follow from other cases.
        let root = (points.nrows() as f64).sqrt();
        let rows = name.contains("local").then(|| {
            ("group_stress", sort_values(fit.goodness.iter().map(|part| part * root).collect()))
        });
        let fields = [
            ("stress", vec![fit.stress]),
            ("goodness", fit.goodness),
            ("r2_nonmetric", vec![1.0 - fit.stress * fit.stress]),
            ("r2_linear", vec![fit.linear_r2]),
            ("dist", sort_values(fit.shepard.iter().map(|pair| pair.distance).collect())),
            ("dhat", sort_values(fit.shepard.iter().map(|pair| pair.disparity).collect())),
        ];
        for (field, actual) in fields.into_iter().chain(rows) {
            let expected: Vec<f64> = match &case[field] {
                Value::Null => continue,
                Value::Number(number) => vec![number.as_f64().unwrap()],
                list if field == "goodness" => from_value(list.clone()).unwrap(),
                list => sort_values(from_value(list.clone()).unwrap()),
            };
            assert_eq!(actual.len(), expected.len(), "{name} {field}");
            for (actual, expected) in actual.into_iter().zip(expected) {
                assert!(
                    (actual - expected).abs() <= 1e-12 * expected.max(1.0),
                    "{name} {field}: {actual} {expected}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_best_known_configurations_are_scored_equally_and_found() {
    for (name, case) in load_reference("best_configurations") {
        let (points, best) = (to_points(&case["points"]), case["stress"].as_f64().unwrap());
        let triangle = load_dissimilarities(name.split('/').next().unwrap());
        let scored =
            score_configuration(&triangle, points.view(), &Default::default(), &Default::default())
                .unwrap()
                .stress;
        // vegan's absolute tolerance ties a few penguin pairs that differ. It matters most here,
        // where this is vegan's score for the same dissimilarities times 10,000.
        let best = if name == "penguins_scree/k1" { 0.18034152981 } else { best };
        let tolerance = if name.starts_with("penguins") { 1e-7 } else { 1e-9 };
        assert!((scored - best).abs() < tolerance, "{name}: {scored} {best}");

        let options = SearchOptions { k: points.ncols(), ..SearchOptions::default() };
        let solution = find_solution(&triangle, &options);
        assert!(solution.fit.stress < best + 1e-5, "{name}: {} {best}", solution.fit.stress);
        assert_eq!(solution.degeneracy, None, "{name}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn each_model_is_as_low_as_the_best_of_a_hundred_starts_in_r() {
    let triangles = ["dune", "varespec", "oak1"].map(load_dissimilarities);
    for (name, lowest) in [
        ("global", [0.1183186, 0.1825658, 0.2260899]),
        ("strong", [0.1202200, 0.1825658, 0.2260899]),
        ("stress2", [0.2674205, 0.3953271, 0.4649911]),
        ("local", [0.0759674, 0.1432694, 0.1944680]),
        ("linear", [0.1361303, 0.2061545, 0.2565740]),
        ("hybrid", [0.1365511, 0.1952360, 0.2604682]),
        ("sammon", [0.0414882, 0.0800677, 0.1092180]),
    ] {
        let options =
            SearchOptions { criterion: parse_criterion(name), ..SearchOptions::default() };
        for (triangle, lowest) in triangles.iter().zip(lowest) {
            let stress = find_solution(triangle, &options).fit.stress;
            assert!(stress < lowest + 1e-7, "{name}: {stress} {lowest}");
        }
    }
}
