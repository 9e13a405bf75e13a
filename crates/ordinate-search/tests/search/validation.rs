//! Options, their parsed and serialized forms, and invalid input.

use std::assert_matches;

use ndarray::Array2;
use ordinate_core::{Diagnostic, ExecutionContext, Setting, Triangle};
use ordinate_optim::{Model, StressFormula, Ties, VariantNames};
use ordinate_search::*;
use serde_json::json;

use crate::support::*;

fn get_search_error(triangle: &Triangle, k: usize, initial: InitialConfiguration) -> SearchError {
    let options = SearchOptions { k, ..create_options(2) };
    run_nmds(triangle, &options, &initial, &ExecutionContext::default()).unwrap_err()
}

#[test]
fn invalid_options_name_their_parameter() {
    let assert_rejected = |parameter: &str, modify: fn(&mut SearchOptions)| {
        let mut options = SearchOptions::default();
        modify(&mut options);
        let error = options.validate().unwrap_err();
        assert_eq!((error.parameter(), error.is_invalid_option()), (Some(parameter), true));
    };
    assert_rejected("k", |options| options.k = 0);
    assert_rejected("k", |options| options.k = 65);
    assert_rejected("try", |options| options.tries = usize::MAX);
    assert_rejected("trymax", |options| options.max_tries = 1_000_001);
    assert_rejected("smin", |options| options.convergence.min_stress = -0.1);
    assert_rejected("sfgrmin", |options| options.convergence.min_gradient = f64::NAN);
    assert_rejected("sratmax", |options| options.convergence.max_stress_ratio = 1.5);
    assert_rejected("threshold", |options| {
        options.criterion.model = Model::Hybrid { threshold: 0.0 }
    });
    assert_rejected("stress", |options| {
        (options.criterion.model, options.criterion.formula) = (Model::Sammon, StressFormula::Two);
    });
    assert_eq!(
        validate_randomization_count(2_000_000).unwrap_err().render(&Setting::to_string),
        "`randomisations`: invalid value 2000000; expected an integer from 0 to 1000000"
    );
}

#[test]
fn dependent_options_are_resolved() {
    for (tries, max_tries, expected) in
        [(5, None, (5, 20)), (50, None, (50, 50)), (20, Some(3), (3, 3))]
    {
        let options = SearchOptions::default().with_tries(tries, max_tries);
        assert_eq!((options.tries, options.max_tries), expected);
    }
    let mut options = SearchOptions::default();
    assert_eq!(
        options.clone().with_hybrid_threshold(Some(0.5)),
        Err(SearchError::ThresholdWithoutHybrid)
    );
    options.criterion.model = "hybrid".parse().unwrap();
    for (given, threshold) in [(None, 0.8), (Some(0.5), 0.5)] {
        let model = options.clone().with_hybrid_threshold(given).unwrap().criterion.model;
        assert_eq!(model, Model::Hybrid { threshold });
    }
}

#[test]
fn option_enums_parse_their_names() {
    assert_eq!(Model::VARIANTS, ["global", "local", "linear", "hybrid", "sammon"]);
    for name in Model::VARIANTS {
        assert_eq!(name.parse::<Model>().unwrap().to_string(), *name);
    }
    assert_eq!("strong".parse(), Ok(Ties::Strong));
    assert_eq!("2".parse(), Ok(StressFormula::Two));
    assert_eq!("fix".parse(), Ok(DegeneracyHandling::Constrain));
    let error = "constrain".parse::<DegeneracyHandling>().unwrap_err();
    assert_eq!(error.to_string(), "unknown value 'constrain'; expected one of fix, keep");
}

#[test]
fn format_1_records_round_trip() {
    let options = json!({
        "k": 2, "tries": 20, "max_tries": 20,
        "criterion": {"model": {"hybrid": {"threshold": 0.8}}, "ties": "weak", "formula": "1"},
        "stopping": {"max_iterations": 500, "min_stress": 1e-6, "min_gradient": 1e-9, "max_ratio": 0.5},
        "collapse": "fix", "seed": 1,
    });
    let start = json!({
        "origin": "pcoa", "stress": 0.25, "trace": [0.5], "stop": "flat_gradient",
        "procrustes_rmse": 0.0, "procrustes_max": 0.0, "repeat": false,
    });
    let search = json!({
        "starts": [start], "best": 0, "tries": 0, "repeats": 0, "compared_on": 30,
        "stop": "settled", "finished": true,
    });
    let diagnosis =
        json!({"band": 6.0, "disconnected": [[0], [1]], "outliers": [2], "clusters": []});
    let dimension = json!({
        "k": 1, "stress": 0.25, "collapsed": true, "test_stress": null, "null_stress": [], "p": null,
    });
    let expected = json!([options, search, diagnosis, dimension]);
    let parsed: (SearchOptions, SearchRecord, DegeneracyDiagnosis, ScreeDimension) =
        serde_json::from_value(expected.clone()).unwrap();
    assert_eq!(serde_json::to_value(parsed).unwrap(), expected);
}

#[test]
fn underdetermined_problems_are_rejected() {
    let triangle = create_reference_problem();
    let error = get_search_error(&triangle, 15, InitialConfiguration::Pcoa);
    assert_eq!(error, SearchError::TooFewSamples { sample_count: 30, k: 15 });
    assert_eq!(error.remedies()[0].settings, [Setting::literal("k", 14)]);
    let disconnected =
        Triangle::from_fn(30, |i, j| if i == 29 { f64::NAN } else { triangle.get(i, j) });
    assert_eq!(
        get_search_error(&disconnected, 2, InitialConfiguration::Pcoa),
        SearchError::Disconnected { sample_indices: vec![29] }
    );
}

#[test]
fn dissimilarities_that_differ_by_rounding_error_are_rejected() {
    for sample_count in [9, 700] {
        for (value, error) in
            [(0.5, 0.0), (1.0, 1e-15), (1e9, 1e-5), (0.0, 0.0), (0.0, f64::EPSILON)]
        {
            let triangle =
                Triangle::from_fn(sample_count, |i, j| value + error * ((i + j) % 3) as f64);
            assert_matches!(
                get_search_error(&triangle, 2, InitialConfiguration::Pcoa),
                SearchError::AllEqual { value: Some(actual) } if (actual - value).abs() <= 1e-12 * value
            );
        }
    }
}

#[test]
fn invalid_initial_coordinates_are_rejected() {
    let get_error = |points| {
        get_search_error(
            &create_reference_problem(),
            2,
            InitialConfiguration::Given { points, previous_tries: 0 },
        )
    };
    assert_eq!(
        get_error(Array2::eye(4)),
        SearchError::CoordinateRowCount { expected: 30, actual: 4 }
    );
    let mut points = Array2::ones((30, 2));
    assert_eq!(get_error(points.clone()), SearchError::CoincidentCoordinates);
    points[[7, 1]] = f64::INFINITY;
    assert_eq!(
        get_error(points),
        SearchError::InvalidCoordinate { row: 7, column: 1, value: f64::INFINITY }
    );
}
