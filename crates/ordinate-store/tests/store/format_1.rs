//! Results of release b8f594f open whole. The fixtures must never be rewritten.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use ordinate_analysis::{AnalysisResult, GroupTests, ProvenanceStep, Warning};
use ordinate_store::ResultDirectory;
use serde_json::Value;

use crate::support::*;

pub fn list_fixtures() -> Vec<PathBuf> {
    let entries =
        ["format-1", "format-1-edge-cases"].map(|name| get_fixture_path(name).read_dir().unwrap());
    entries.into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

pub fn read_members(archive: &[u8]) -> BTreeMap<String, Vec<u8>> {
    let mut zip = zip::ZipArchive::new(Cursor::new(archive)).unwrap();
    let read_member = |index| {
        let (mut member, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        member.read_to_end(&mut bytes).unwrap();
        (String::from_utf8(member.name_raw().to_vec()).unwrap(), bytes)
    };
    (0..zip::ZipArchive::new(Cursor::new(archive)).unwrap().len()).map(read_member).collect()
}

/// Asserts that `actual` has everything in `expected`. Its objects may have more fields.
fn assert_json_subset(expected: &Value, actual: Option<&Value>, location: &str) {
    match (expected, actual) {
        (Value::Object(fields), Some(actual)) => fields.iter().for_each(|(name, value)| {
            assert_json_subset(value, actual.get(name), &format!("{location}.{name}"));
        }),
        (Value::Array(items), Some(Value::Array(actual))) => {
            assert_eq!(items.len(), actual.len(), "{location}");
            items.iter().zip(actual).for_each(|(a, b)| assert_json_subset(a, Some(b), location));
        }
        _ => assert_eq!(Some(expected), actual, "{location}"),
    }
}

/// Asserts that each line of `actual` is that of `expected`, or has further cells.
fn assert_lines_extended(expected: &[u8], actual: &[u8], location: &str) {
    let [expected, actual] = [expected, actual].map(|bytes| str::from_utf8(bytes).unwrap());
    assert_eq!(expected.lines().count(), actual.lines().count(), "{location}");
    for (expected, actual) in expected.lines().zip(actual.lines()) {
        assert!(
            format!("{actual},").starts_with(&format!("{expected},")),
            "{location}: {expected} became {actual}"
        );
    }
}

fn assert_migration_is_lossless(path: &Path) {
    let (stored, context) = (ResultDirectory::open(path).unwrap(), create_context());
    assert_eq!(stored.header().format_version, 1);
    let (result, copy) = (stored.load(&context).unwrap(), tempfile::tempdir().unwrap());
    let attachments = stored.load_attachments().unwrap();
    ordinate_store::save(&result, attachments, &copy.path().into(), &Default::default(), &context)
        .unwrap();
    assert_eq!(format_result(&load_result(copy.path()).unwrap()), format_result(&result));
    assert_eq!(ResultDirectory::open(&copy).unwrap().header().sources, stored.header().sources);

    let saved_files = read_files(copy.path());
    for (name, bytes) in read_files(path) {
        let location = path.join(&name).display().to_string();
        match name.rsplit('.').next().unwrap() {
            "svg" => {}
            "json" => {
                let [mut expected, actual] = [&bytes, &saved_files[&name]]
                    .map(|b| serde_json::from_slice::<Value>(b).unwrap());
                expected["format_version"] = 2.into();
                expected
                    .as_object_mut()
                    .unwrap()
                    .retain(|name, _| name != "files" && name != "version");
                assert_json_subset(&expected, Some(&actual), &location);
            }
            "zip" => {
                let saved_members = read_members(&saved_files[&name]);
                for (member, bytes) in
                    read_members(&bytes).iter().filter(|m| !m.0.ends_with(".json"))
                {
                    assert!(*bytes == saved_members[member], "{location}: {member}");
                }
            }
            _ => assert_lines_extended(&bytes, &saved_files[&name], &location),
        }
    }
}

#[test]
fn every_fixture_is_saved_as_version_2_with_same_numbers() {
    let fixtures = list_fixtures();
    assert_eq!(fixtures.len(), 31);
    fixtures.iter().for_each(|path| assert_migration_is_lossless(path));
}

#[test]
fn sentences_become_recorded_steps() {
    for path in list_fixtures() {
        let stored = ResultDirectory::open(&path).unwrap();
        let data = stored.load_data(&create_context()).unwrap();
        let mut actual = Vec::from_iter(data.provenance().flat_map(|step| match step {
            ProvenanceStep::Recorded { sentences, .. } => sentences.clone(),
            other => panic!("expected a recorded step, found {other:?}"),
        }));
        let mut expected = stored.load_attachments().unwrap().steps;
        // A later join of metadata moves before the transformation.
        if path.ends_with("envfit-joined") {
            actual.sort();
            expected.sort();
        }
        assert_eq!(actual, expected);
    }
}

#[test]
fn sources_are_found_in_sentences() {
    let read_sources =
        |name| ResultDirectory::open(get_fixture_path(name)).unwrap().header().sources.clone();
    assert_eq!(read_sources("format-1/rotate"), ["ponds.csv", "ponds_env.csv"]);
    assert_eq!(read_sources("format-1/pcoa-distances"), ["distances.csv"]);
}

#[test]
fn edge_cases_have_typed_values() {
    let load_case =
        |name| load_result(&get_fixture_path("format-1-edge-cases").join(name)).unwrap();
    let degenerate = Warning::DegenerateSolution { is_constrained: true };
    assert!(load_case("degenerate").ordination().unwrap().warnings.contains(&degenerate));
    let unfinished = load_case("unfinished");
    assert!(!unfinished.is_finished() && !unfinished.ordination().unwrap().is_finished);

    let AnalysisResult::Permanova(test) = load_case("infinite-f") else {
        panic!("expected PERMANOVA")
    };
    assert_eq!(
        [test.statistics.rows[0].f, test.statistics.pairwise[0].f],
        [Some(f64::INFINITY); 2]
    );
    assert_eq!(test.warnings, [Warning::AliasedTerms { terms: split_names("one") }]);
    assert!(test.statistics.rows[0].outcome.is_complete);

    let AnalysisResult::Nmds(nmds) = load_case("failed-tests") else { panic!("expected nMDS") };
    std::assert_matches!(&nmds.tests, Some(GroupTests::Failed { message }) if message.starts_with("depth looks"));
    let envfit_stress = load_case("envfit-joined").ordination().unwrap().stress.unwrap();
    assert!((envfit_stress - nmds.fit.stress).abs() < 1e-12);
}

#[test]
fn csv_files_may_be_sorted_edited_or_absent() {
    for (fixture, file) in [
        ("format-1/cluster", "clusters.csv"),
        ("format-1/dispersion", "dispersion_distances.csv"),
        ("format-1-edge-cases/many-contrasts", "simper.csv"),
    ] {
        let copy = copy_directory(&get_fixture_path(fixture));
        let (path, format_copy) =
            (copy.path().join(file), || format_result(&load_result(copy.path()).unwrap()));
        let (expected, text) = (format_copy(), fs::read_to_string(&path).unwrap());
        let mut lines = Vec::from_iter(text.lines());
        lines[1..].reverse();
        fs::write(&path, lines.join("\r\n")).unwrap();
        assert_eq!(format_copy(), expected);

        fs::write(&path, text.replace(',', ";")).unwrap();
        let without_table = format_copy();
        fs::remove_file(&path).unwrap();
        assert!(format_copy() == without_table && without_table != expected);
    }
}
