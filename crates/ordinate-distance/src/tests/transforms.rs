use super::{
    apply_steps, assert_close, compute_triangle, create_table, parse_distance, parse_steps,
};
use crate::{
    Distance, Index, InputDomain, Step, TransformNote, TransformPipeline, resolve_autotransform,
    transform_table,
};

/// Every step with both margins, where it has them, and a pseudocount where it needs one. `rclr`
/// is tested with imputation in its own module.
fn get_step_variants() -> Vec<String> {
    let variants = |step: Step| {
        let pseudocount =
            if matches!(step, Step::Clr { .. } | Step::Alr { .. }) { ":0.5" } else { "" };
        let margins: &[&str] = if step.margin().is_some() { &[":rows", ":columns"] } else { &[""] };
        let option = if matches!(step, Step::Rclr { .. }) { ":zero" } else { pseudocount };
        margins.iter().map(move |margin| format!("{step}{margin}{option}"))
    };
    Step::ALL.into_iter().flat_map(variants).collect()
}

#[test]
fn names_round_trip_through_text_and_json() {
    let options = [
        "log:e",
        "alr:1:reference=3",
        "rclr",
        "rclr:columns",
        "rclr:missing",
        "rrank:max",
        "rrank:max:columns",
        "Fourth-Root",
    ]
    .map(String::from);
    for step in parse_steps(&[get_step_variants(), options.to_vec()].concat().join(",")) {
        assert_eq!(step.to_string().parse(), Ok(step));
        assert_eq!(
            serde_json::from_value::<Step>(serde_json::to_value(step).unwrap()).unwrap(),
            step
        );
    }
    for index in Index::ALL
        .into_iter()
        .chain([Index::Aitchison { pseudocount: 0.5 }, Index::RobustAitchison { impute: false }])
    {
        assert_eq!(index.to_string().parse(), Ok(index));
        assert_eq!(
            serde_json::from_value::<Index>(serde_json::to_value(index).unwrap()).unwrap(),
            index
        );
    }
    assert_eq!("Bray-Curtis".parse(), Ok(Index::Bray));
    for invalid in ["", "sqr", "sqrt:rows", "log:1", "clr:-1", "clr:nan", "alr:reference=0"] {
        assert!(invalid.parse::<Step>().is_err(), "{invalid}");
    }
}

#[test]
fn auto_follows_the_maximum_and_the_index() {
    let resolve_steps = |maximum: f64, distance: Distance| {
        let table = create_table(&[[maximum, 1.0]]);
        let steps = transform_table(&table, &[Step::Auto], &distance).unwrap().pipeline.steps();
        assert_eq!(resolve_autotransform(&table, &distance).unwrap(), steps);
        steps
    };
    assert_eq!(resolve_steps(9.0, parse_distance("bray")), []);
    assert_eq!(resolve_steps(50.0, parse_distance("kulczynski")), [Step::Wisconsin]);
    assert_eq!(resolve_steps(51.0, parse_distance("jaccard")), [Step::Sqrt, Step::Wisconsin]);
    for name in ["euclidean", "manhattan", "gower", "mahalanobis", "chao", "hellinger", "raup"] {
        assert_eq!(resolve_steps(99.0, parse_distance(name)), [], "{name}");
    }
    assert_eq!(resolve_steps(99.0, Distance { binary: true, ..parse_distance("bray") }), []);
}

#[test]
fn roots_logs_and_shifts_match_their_formulas() {
    let table = create_table(&[[16.0, 0.0], [81.0, 1.0]]);
    let cells = |text| apply_steps(&table, text).table.to_dense();
    assert_eq!(cells("sqrt"), [4.0, 0.0, 9.0, 1.0]);
    assert_eq!(cells("fourthroot"), [2.0, 0.0, 3.0, 1.0]);
    assert_eq!(cells("shift"), [0.0, 0.0, 65.0, 1.0]);
    assert_close(&cells("log1p"), &[17f64.ln(), 0.0, 82f64.ln(), 2f64.ln()], 1e-15, "log1p");
    assert_close(&cells("standardize,shift"), &[0.0, 0.0, 2f64.sqrt(), 2f64.sqrt()], 1e-15, "");
}

#[test]
fn a_stored_pipeline_reproduces_a_fitted_sample() {
    let table =
        create_table(&[[4.5, 0.0, 1.0], [1.0, 2.0, 0.0], [0.0, 70.0, 3.0], [1.0, 0.25, 3.0]]);
    for text in get_step_variants().into_iter().chain(["alr:1,standardize,shift".into()]) {
        let output = apply_steps(&table, &text);
        let stored: TransformPipeline = serde_json::to_string(&output.pipeline)
            .and_then(|json| serde_json::from_str(&json))
            .unwrap();
        let single_sample = stored.apply(&table.select_samples(&[1])).unwrap();
        assert_eq!(single_sample, output.table.select_samples(&[1]), "{text}");
    }
    let fitted = apply_steps(&table, "max").pipeline;
    assert_eq!(
        fitted.apply(&super::create_table(&[[9.0, 7.0, 0.0]])).unwrap().to_dense(),
        [2.0, 0.1, 0.0]
    );
    assert!(fitted.apply(&super::create_table(&[[9.0]])).is_err());
}

#[test]
fn empty_and_constant_vectors_give_finite_values() {
    let empty = create_table(&[[0.0, 0.0, 0.0], [0.0, 0.1, 2.0], [0.0, 0.3, 0.0]]);
    for table in
        [empty, create_table(&[[0.1; 3]; 3]), create_table(&[[5.0]]), create_table(&[[0.0]])]
    {
        for text in get_step_variants() {
            let values = apply_steps(&table, &text).table.to_dense();
            assert!(values.iter().all(|value| value.is_finite()), "{text}: {values:?}");
        }
    }
    let constant = apply_steps(&create_table(&[[0.1, 1.0], [0.1, 2.0], [0.1, 3.0]]), "standardize");
    assert_eq!(constant.table.to_dense(), [0.0, -1.0, 0.0, 0.0, 0.0, 1.0]);
    assert_eq!(constant.notes[1], TransformNote::ConstantTaxa { taxa: vec!["T1".into()] });
}

#[test]
fn a_missing_cell_stays_missing_and_affects_no_statistic() {
    let incomplete = create_table(&[[f64::NAN, 1.0], [2.0, 0.0], [6.0, 3.0], [0.0, 3.0]]);
    for text in get_step_variants().iter().filter(|text| !text.starts_with("alr")) {
        let cells = apply_steps(&incomplete, text).table.to_dense();
        assert!(cells[0].is_nan() && cells[1..].iter().all(|cell| cell.is_finite()), "{text}");
    }
    let first_taxon = |table| apply_steps(table, "standardize").table.retain_taxa(&[true, false]);
    let observed = incomplete.select_samples(&[1, 2, 3]);
    assert_eq!(first_taxon(&incomplete).select_samples(&[1, 2, 3]), first_taxon(&observed));
}

/// Result directories hold this form, so it must stay readable.
#[test]
fn a_pipeline_stored_in_format_one_is_read() {
    let stored = r#"[
        {"step": "log", "unit": 0.5},
        {"step": "range", "columns": [{"centre": 1.0, "scale": 4.0}, {"centre": 0.0, "scale": 1.0}]},
        {"step": "rank:columns", "columns": [{"sorted": [0.25, 0.5]}, {"sorted": [1.0, 3.0]}]}
    ]"#;
    let fitted: TransformPipeline = serde_json::from_str(stored).unwrap();
    assert_eq!(fitted.apply(&create_table(&[[2.0, 1.0]])).unwrap().to_dense(), [2.0, 1.5]);
}

#[test]
fn names_stored_in_format_one_keep_their_meaning() {
    for (stored, text) in [
        ("rrank", "rrank:max"),
        ("rrank:columns", "rrank:columns:max"),
        ("rclr", "rclr:zero"),
        ("rclr:columns", "rclr:columns:zero"),
        ("rclr:missing", "rclr:missing"),
    ] {
        let step: Step = serde_json::from_value(stored.into()).unwrap();
        assert_eq!(step.to_string(), text);
        assert_eq!(serde_json::to_value(step).unwrap(), stored);
    }
    let index: Index = serde_json::from_value("robust.aitchison".into()).unwrap();
    assert_eq!(index, Index::RobustAitchison { impute: false });
    assert_eq!(serde_json::to_value(index).unwrap(), "robust.aitchison");

    let pipeline: TransformPipeline = serde_json::from_str(r#"[{"step": "rrank"}]"#).unwrap();
    let transformed = pipeline.apply(&create_table(&[[5.0, 5.0, 1.0]])).unwrap();
    assert_eq!(transformed.to_dense(), [1.0, 1.0, 0.4]);
}

#[test]
fn notes_serialize_as_codes_with_values() {
    let notes = apply_steps(&create_table(&[[16.0, 0.0], [4.0, 4.0]]), "auto,log,alr:1").notes;
    let expected = serde_json::json!([
        {"code": "autotransform", "maximum": 16.0, "steps": ["wisconsin"]},
        {"code": "step_applied", "step": "wisconsin"},
        {"code": "step_applied", "step": "log", "divisor": 0.2},
        {"code": "step_applied", "step": "alr:1", "reference_name": "T1"},
    ]);
    assert_eq!(serde_json::to_value(&notes).unwrap(), expected);
    assert_eq!(serde_json::from_value::<Vec<TransformNote>>(expected).unwrap(), notes);
}

#[test]
fn jaccard_is_titled_by_its_form() {
    let jaccard = parse_distance("Jaccard");
    assert_eq!(jaccard.title(), "Ružička (quantitative Jaccard) dissimilarity");
    assert_eq!(jaccard.title_for_table(&create_table(&[[2.0, 0.0]])), jaccard.title());
    assert_eq!(jaccard.title_for_table(&create_table(&[[1.0, 0.0]])), "Jaccard dissimilarity");
    assert_eq!(Distance { binary: true, ..jaccard }.title(), "Jaccard dissimilarity");
}

/// The first two samples differ only in their totals.
const PROPORTIONAL_ROWS: [[f64; 3]; 3] = [[1.0, 2.0, 5.0], [4.0, 8.0, 20.0], [7.0, 3.0, 2.0]];

#[test]
fn dependence_on_totals_matches_the_behaviour_of_each_abundance_index() {
    for distance in Index::ALL.map(Distance::new) {
        let is_abundance_index = distance.index.input_domain() == InputDomain::Abundances
            || distance.supports_autotransform();
        let expected = is_abundance_index
            && compute_triangle(distance, &create_table(&PROPORTIONAL_ROWS)).get(0, 1) > 1e-7;
        assert_eq!(distance.depends_on_sample_totals(), expected, "{distance:?}");
        assert!(!Distance { binary: true, ..distance }.depends_on_sample_totals());
    }
}

#[test]
fn normalization_of_totals_matches_the_behaviour_of_each_step() {
    for text in get_step_variants()
        .iter()
        .map(|text| text.replace(":0.5", ""))
        .filter(|text| text != "auto")
    {
        let table = apply_steps(&create_table(&PROPORTIONAL_ROWS), &text).table;
        let expected = compute_triangle(parse_distance("manhattan"), &table).get(0, 1) < 1e-12;
        assert_eq!(parse_steps(&text)[0].normalizes_sample_totals(), expected, "{text}");
    }
}
