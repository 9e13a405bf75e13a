//! A loaded result equals the computed one, and its files are deterministic.

use std::fs;

use ordinate_analysis::*;
use ordinate_core::{ColumnRole, CondensedMatrix, Factor, Metadata, SourceColumn, Table, Variable};
use ordinate_distance::Index;
use ordinate_store::{
    Attachments, ColumnValues, OutputPolicy, ResultDirectory, collect_fields, collect_tables,
};
use serde_json::{Value, json};

use crate::support::*;

/// Returns the directory and its `result.json`.
fn assert_round_trip(result: impl Into<AnalysisResult<'static>>) -> (tempfile::TempDir, Value) {
    let (result, directory) = (result.into(), tempfile::tempdir().unwrap());
    let saved = save_result(&result, directory.path());
    assert_eq!(format_result(&load_result(directory.path()).unwrap()), format_result(&result));
    (directory, serde_json::from_str(&saved.json).unwrap())
}

fn read_text(directory: &tempfile::TempDir, name: &str) -> String {
    fs::read_to_string(directory.path().join(name)).unwrap()
}

#[test]
fn every_result_round_trips() {
    for result in compute_all_results().unwrap() {
        let (directory, json) = assert_round_trip(result.clone());
        assert_eq!((&json["command"], &json["format_version"]), (&json!(result.name()), &json!(2)));
        assert_eq!(json["warnings"], json!(result.collect_warnings()));
        assert_eq!(json["files"], json!(Vec::from_iter(read_files(directory.path()).keys())));
    }
}

#[test]
fn bytes_are_independent_of_thread_count_and_destination() {
    for result in compute_all_results().unwrap() {
        let files = [1, 3].map(|thread_count| {
            let context = create_context().with_thread_count(thread_count).unwrap();
            let directory = tempfile::tempdir().unwrap();
            let (destination, policy) = (directory.path().into(), OutputPolicy::default());
            ordinate_store::save(&result, Attachments::default(), &destination, &policy, &context)
                .unwrap();
            read_files(directory.path())
        });
        assert!(files[0] == files[1], "{}", result.name());
    }
}

#[test]
fn check_before_job_knows_every_file() {
    for result in compute_all_results().unwrap() {
        let policy = OutputPolicy::new(result.name());
        for name in read_files(assert_round_trip(result).0.path()).keys() {
            let directory = tempfile::tempdir().unwrap();
            fs::write(directory.path().join(name), "foreign").unwrap();
            assert!(policy.check_directory(&directory.path().into(), &[]).is_err(), "{name}");
        }
    }
}

#[test]
fn tables_and_fields_in_memory_match_files() {
    for result in compute_all_results().unwrap() {
        let (directory, mut json) = assert_round_trip(result.clone());
        json.as_object_mut().unwrap().shift_remove("files");
        assert_eq!(Value::Object(collect_fields(&result, &Attachments::default())), json);

        let tables = collect_tables(&result);
        assert_eq!(
            tables.len(),
            read_files(directory.path()).keys().filter(|n| n.ends_with(".csv")).count()
        );
        for table in tables {
            let mut reader =
                csv::Reader::from_path(directory.path().join(table.name + ".csv")).unwrap();
            assert!(
                reader
                    .headers()
                    .unwrap()
                    .iter()
                    .eq(table.columns.iter().map(|column| &column.name))
            );
            let rows = Vec::from_iter(reader.records().map(|row| row.unwrap()));
            for (index, column) in table.columns.iter().enumerate() {
                let cells = rows.iter().map(|row| Some(&row[index]).filter(|&cell| cell != "NA"));
                let is_equal = match &column.values {
                    ColumnValues::Text(texts) => cells.eq(texts.iter().map(Option::as_deref)),
                    ColumnValues::Counts(counts) => {
                        cells.map(|c| c?.parse().ok()).eq(counts.iter().copied())
                    }
                    ColumnValues::Numbers(numbers) => cells
                        .map(|c| c?.parse().ok())
                        .eq(numbers.iter().map(|&x| (!x.is_nan()).then_some(x))),
                };
                assert!(is_equal, "{}: {column:?}", result.name());
                match &*column.name {
                    "df" | "samples" | "iterations" | "left" => {
                        std::assert_matches!(column.values, ColumnValues::Counts(_))
                    }
                    "oxygen" | "p" | "NMDS1" => {
                        std::assert_matches!(column.values, ColumnValues::Numbers(_))
                    }
                    _ => {}
                }
            }
        }
    }
}

#[test]
fn non_finite_numbers_round_trip() {
    let rows = [[5., 0., 1.]; 3].into_iter().chain([[0., 4., 2.]; 3]);
    let table = Table::from_dense(
        split_names("a b c d e f"),
        split_names("x y z"),
        &Vec::from_iter(rows.flatten()),
    );
    let group =
        Variable::from_labels("g", ["Inf", "Inf", "Inf", "=1", "=1", "=1"].map(Some), false);
    let dataset =
        Dataset::from_table(table).unwrap().with_metadata(Metadata::from_iter([group])).unwrap();
    let (data, context) = (prepare_dataset(dataset, &Default::default()), create_context());

    let test =
        permanova(&data, &PermanovaOptions { terms: "g".into(), ..Default::default() }, &context)
            .unwrap();
    assert_eq!(test.statistics.rows[0].f, Some(f64::INFINITY));
    let (directory, json) = assert_round_trip(test);
    assert_eq!(json["permanova"][0]["f"], "Inf");
    assert!(read_text(&directory, "permanova.csv").contains(",Inf,0.1,Residual,"));

    let mut test =
        mrpp(&data, &MrppOptions { group: "g".into(), ..Default::default() }, &context).unwrap();
    test.statistics.test[0].agreement = f64::NAN;
    let (directory, json) = assert_round_trip(test);
    assert_eq!(json["mrpp"][0]["a"], Value::Null);
    assert_eq!(read_text(&directory, "groups.csv"), "group,samples,delta\n'=1,3,0\nInf,3,0\n");

    let options = ClusterOptions { cut: TreeCut::GroupCount(1), ..Default::default() };
    let clustering = cluster(&data, &options, &context).unwrap();
    assert!(clustering.silhouette_widths[0].is_nan());
    assert_round_trip(clustering);
}

#[test]
fn untestable_reason_is_written_as_its_code() {
    let mut options = PermanovaOptions { terms: "habitat".into(), ..Default::default() };
    options.permutations.strata = Some("habitat".into());
    let (directory, json) =
        assert_round_trip(permanova(&create_data(), &options, &create_context()).unwrap());
    let code = json["permanova"][0]["untestable"]["code"].as_str().unwrap();
    assert!(
        read_text(&directory, "permanova.csv")
            .lines()
            .nth(1)
            .unwrap()
            .ends_with(&format!(",{code}"))
    );
}

#[test]
fn simper_rows_are_in_json_up_to_15_contrasts() {
    for (level_count, is_listed) in [(6, true), (7, false)] {
        let mut data = create_data();
        let codes = (0..data.ids().len()).map(|index| (index % level_count) as f64);
        data.add_variables(Metadata::from_iter([Variable::from_numbers("g", codes)])).unwrap();
        let mut options = SimperOptions { group: "g".into(), ..Default::default() };
        options.permutations.count = 9;
        let test = simper(&data, &options, &create_context()).unwrap();
        let row_count = test.statistics.rows.len();
        let (directory, json) = assert_round_trip(test);
        assert_eq!(json["simper"].as_array().map(Vec::len), is_listed.then_some(row_count));
        assert_eq!(read_text(&directory, "simper.csv").lines().count(), row_count + 1);
    }
}

fn create_variables() -> Metadata {
    let levels =
        Factor::new(split_names("low mid high"), vec![Some(2), Some(0), Some(1), None, Some(0)]);
    Metadata::from_iter([
        Variable::from_factor("dose", levels.unwrap()),
        Variable::from_labels(
            "code",
            [Some("007"), Some("1.50"), None, Some("2"), Some("2")],
            true,
        ),
        Variable::from_numbers("depth", [0.1 + 0.2, f64::NAN, 1e-300, -4.0, 2.0]),
    ])
}

#[test]
fn missing_cells_and_typed_variables_round_trip() {
    let cells = [1., 2., 3., f64::NAN, 0., 4., 5., 1., 0., 2., 2., 9., 7., 0., 1.];
    let table = Table::from_dense(split_names("a b c d e"), split_names("x y z"), &cells);
    let dataset = Dataset::from_table(table).unwrap().with_metadata(create_variables()).unwrap();
    let mut options = PreprocessingOptions::default();
    options.selection.missing = Some(MissingPolicy::Pairwise);
    let (directory, _) = assert_round_trip(compute_pcoa(&prepare_dataset(dataset, &options)));
    assert!(read_text(&directory, "sites.csv").contains(",high,007,0.30000000000000004\n"));
}

#[test]
fn mixed_variables_with_gower_options_round_trip() {
    let content =
        SampleData::Mixed { ids: split_names("a b c d e"), variables: create_variables() };
    let mut options = PreprocessingOptions { distance: Some(Index::Gower), ..Default::default() };
    options.selection.missing = Some(MissingPolicy::Pairwise);
    options.gower.weights.insert("depth".into(), 2.0);
    assert_round_trip(compute_pcoa(&prepare_dataset(
        Dataset::from_content(content).unwrap(),
        &options,
    )));
}

#[test]
fn distances_round_trip_in_either_layout() {
    let (table, context) =
        (prepare_dataset(create_dataset(0, 1), &Default::default()), create_context());
    let (ids, triangle) =
        (table.ids().to_vec(), table.compute_triangle(&context).unwrap().into_owned());
    let values = triangle.to_condensed();
    let condensed = DistanceMatrix::Condensed(CondensedMatrix::new(ids.len(), &values).unwrap());
    let condensed = prepare_dataset(
        Dataset::from_distances(ids.clone(), condensed).unwrap(),
        &Default::default(),
    );
    let owned = Dataset::from_distances(ids, DistanceMatrix::Triangle(triangle)).unwrap();

    let (expected, _) = assert_round_trip(
        describe(&prepare_dataset(owned, &Default::default()), &context).unwrap(),
    );
    let directory = tempfile::tempdir().unwrap();
    save_result(&describe(&condensed, &context).unwrap().into(), directory.path());
    assert!(
        read_files(directory.path())["stored.zip"] == read_files(expected.path())["stored.zip"]
    );
}

#[test]
fn every_state_of_group_tests_round_trips() {
    let data = create_data();
    let failed = compute_nmds(&data, Some("oxygen"));
    std::assert_matches!(failed.tests, Some(GroupTests::Failed { .. }));
    let (_, json) =
        assert_round_trip(Nmds { tests: Some(GroupTests::Interrupted), ..failed.clone() });
    assert_eq!(json["finished"], false);
    assert_round_trip(failed);

    let mut completed = compute_nmds(&data, Some("habitat"));
    let Some(GroupTests::Completed(tests)) = &mut completed.tests else {
        panic!("expected completed tests")
    };
    tests.warnings = vec![Warning::UnequalDispersion { p: 0.01, is_unbalanced: true }];
    assert_eq!(assert_round_trip(completed).1["dispersion_clouds_permanova"], true);
}

#[test]
fn long_lists_are_truncated_only_in_json() {
    let mut dataset = create_dataset(0, 1);
    dataset.origin.columns = vec![SourceColumn { name: "site".into(), role: ColumnRole::Id }];
    let mut options = PreprocessingOptions::default();
    options.selection.exclude = dataset.ids()[..50].to_vec();
    let (directory, json) = assert_round_trip(
        describe(&prepare_dataset(dataset, &options), &create_context()).unwrap(),
    );
    let step = &json["provenance"][1];
    assert_eq!((step["ids"].as_array().unwrap().len(), &step["ids_count"]), (20, &json!(50)));
    assert_eq!(read_text(&directory, "dropped.csv").matches("excluded by id").count(), 50);
    assert_eq!(read_text(&directory, "columns.csv"), "column,name,role\n1,site,id\n");
}

#[test]
fn attachments_and_source_names_are_recorded() {
    let (directory, mut data) = (tempfile::tempdir().unwrap(), create_data());
    let path = directory.path().join("map");
    let table_path = directory.path().join("table.csv").display().to_string();
    data.origin_mut().sources =
        vec![table_path, "sites.tsv".into(), directory.path().display().to_string()];
    let mut attachments = Attachments {
        steps: vec!["Read.".into()],
        map_steps: vec!["Centred.".into()],
        group_verdict: Some("Significant.".into()),
        command_line: Some("true".into()),
        ..Default::default()
    };
    attachments.add_file("report.html", |output| output.write_all(b"<p>"));
    let result = compute_nmds(&data, Some("habitat")).into();
    ordinate_store::save(
        &result,
        attachments,
        &(&path).into(),
        &Default::default(),
        &create_context(),
    )
    .unwrap();

    let stored = ResultDirectory::open(path.join("result.json")).unwrap();
    assert!(stored.header().has_report());
    assert_eq!(stored.header().command_line.as_deref(), Some("true"));
    let Attachments { steps, map_steps, group_verdict, .. } = stored.load_attachments().unwrap();
    assert_eq!(
        [&steps[0], &map_steps[0], &group_verdict.unwrap()],
        ["Read.", "Centred.", "Significant."]
    );
    let loaded = stored.load_data(&create_context()).unwrap();
    assert_eq!(loaded.source().origin.sources, ["sites.tsv", "table.csv", path.to_str().unwrap()]);
}

#[test]
fn invalid_attachment_names_are_rejected() {
    let (parent, result) = (tempfile::tempdir().unwrap(), compute_pcoa(&create_data()));
    for name in ["../figure.svg", "sites.csv", "result.json", ".replaced.json"] {
        let mut attachments = Attachments::default();
        attachments.add_file(name, |_| Ok(()));
        let destination = parent.path().join("out").into();
        let outcome = ordinate_store::save(
            &result,
            attachments,
            &destination,
            &Default::default(),
            &create_context(),
        );
        std::assert_matches!(outcome, Err(ordinate_store::Error::Write { .. }));
        assert!(read_files(parent.path()).is_empty());
    }
}
