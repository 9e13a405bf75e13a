//! A damaged directory is an error, and whatever loads can be used.

use std::io::Write;
use std::path::Path;
use std::{assert_matches, fs};

use ordinate_core::MemoryBudget;
use ordinate_store::{Error, ResultDirectory, collect_tables};
use serde_json::Value;

use crate::format_1::{list_fixtures, read_members};
use crate::support::*;

/// Returns copies of `value` in each of which one list or integer is changed. Only the first
/// element of a list is visited.
fn create_mutations(value: &Value) -> Vec<Value> {
    let mut mutations = Vec::new();
    let mut mutate_child = |pointer: String, child| {
        mutations.extend(create_mutations(child).into_iter().map(|mutation| {
            let mut copy = value.clone();
            *copy.pointer_mut(&pointer).unwrap() = mutation;
            copy
        }));
    };
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, child)| mutate_child(format!("/{name}"), child))
        }
        Value::Array(items) if !items.is_empty() => {
            mutate_child("/0".into(), &items[0]);
            mutations.extend([
                items[..0].into(),
                items[1..].into(),
                [items, &items[..1]].concat().into(),
            ]);
        }
        Value::Number(number) if number.is_u64() => mutations.extend([0.into(), u64::MAX.into()]),
        _ => {}
    }
    mutations
}

/// Returns changed versions of the member `name`.
fn mutate_member(name: &str, bytes: &[u8]) -> Vec<Vec<u8>> {
    if name.ends_with(".msgpack") {
        let mutations = create_mutations(&rmp_serde::from_slice(bytes).unwrap());
        mutations.iter().map(|value| rmp_serde::to_vec(value).unwrap()).collect()
    } else if name.ends_with(".json") {
        let mutations = create_mutations(&serde_json::from_slice(bytes).unwrap());
        mutations.iter().map(|value| value.to_string().into()).collect()
    } else {
        vec![bytes[8..].into(), bytes[1..].into(), [&[0xff; 8], &bytes[8..]].concat()]
    }
}

/// Loads each mutation of `directory`, and renders whatever loads. Returns the number of errors.
fn count_rejected_mutations(directory: &Path, mutates_data: bool) -> usize {
    let (files, context) = (read_files(directory), create_context().with_thread_count(1).unwrap());
    let mut error_count = 0;
    let mut try_file = |name: &str, content: &[u8]| {
        fs::write(directory.join(name), content).unwrap();
        match ResultDirectory::open(directory).and_then(|stored| stored.load(&context)) {
            Ok(result) => {
                assert!(!collect_tables(&result).is_empty() || result.name() == "describe")
            }
            Err(Error::Damaged { .. }) => error_count += 1,
            Err(error) => panic!("expected damage, found {error}"),
        }
        fs::write(directory.join(name), &files[name]).unwrap();
    };
    let members = read_members(&files["stored.zip"]);
    let is_data = |name: &str| name.starts_with("data") || name.starts_with("table");
    for (target, bytes) in members.iter().filter(|(name, _)| mutates_data || !is_data(name)) {
        for mutation in mutate_member(target, bytes) {
            let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
            for (name, bytes) in &members {
                let options = zip::write::SimpleFileOptions::DEFAULT;
                zip.start_file(name, options.compression_method(zip::CompressionMethod::Stored))
                    .unwrap();
                zip.write_all(if name == target { &mutation } else { bytes }).unwrap();
            }
            try_file("stored.zip", &zip.finish().unwrap().into_inner());
        }
    }
    // Version 2 reads only the header from `result.json`.
    if members.contains_key("data.json") {
        for mutation in mutate_member("result.json", &files["result.json"]) {
            try_file("result.json", &mutation);
        }
    }
    error_count
}

#[test]
fn changed_lengths_and_indices_never_panic() {
    for result in compute_all_results().unwrap().iter().filter(|result| result.name() != "rotate") {
        let directory = tempfile::tempdir().unwrap();
        save_result(result, directory.path());
        let mutates_data = matches!(result.name(), "describe" | "project");
        assert!(count_rejected_mutations(directory.path(), mutates_data) > 0, "{}", result.name());
    }
}

#[test]
fn changed_lengths_and_indices_of_version_1_never_panic() {
    let is_selected = |path: &Path| {
        path.parent().unwrap().ends_with("format-1")
            && !path.ends_with("rotate")
            && !path.ends_with("nmds")
    };
    for path in list_fixtures().iter().filter(|path| is_selected(path)) {
        let mutates_data = path.ends_with("cluster-mixed") || path.ends_with("pcoa-distances");
        assert!(
            count_rejected_mutations(copy_directory(path).path(), mutates_data) > 0,
            "{path:?}"
        );
    }
}

#[test]
fn corrupt_or_absent_files_are_damage() {
    let directory = tempfile::tempdir().unwrap();
    save_result(&compute_pcoa(&create_data()), directory.path());
    let files = read_files(directory.path());
    let (archive, json) = (&files["stored.zip"], &files["result.json"]);
    let mut flipped = archive.clone();
    flipped[archive.len() / 4] ^= 1;
    for (name, content) in [
        ("stored.zip", &flipped[..]),
        ("stored.zip", &archive[..500]),
        ("result.json", &json[..500]),
    ] {
        let copy = copy_directory(directory.path());
        fs::write(copy.path().join(name), content).unwrap();
        assert_matches!(load_result(copy.path()), Err(Error::Damaged { .. }));
    }
    fs::remove_file(directory.path().join("stored.zip")).unwrap();
    assert_matches!(load_result(directory.path()), Err(Error::Damaged { .. }));
}

#[test]
fn absent_and_later_results_have_their_own_errors() {
    let directory = tempfile::tempdir().unwrap();
    let (path, json_path) = (directory.path(), directory.path().join("result.json"));
    assert_matches!(load_result(path), Err(Error::NotAResult { exists: true, .. }));
    assert_matches!(
        load_result(&path.join("absent")),
        Err(Error::NotAResult { exists: false, .. })
    );

    let json = save_result(&compute_pcoa(&create_data()), path).json;
    fs::write(&json_path, json.replace("\"pcoa\"", "\"future\"")).unwrap();
    assert_matches!(load_result(path), Err(Error::UnknownCommand { .. }));
    ResultDirectory::open(path).unwrap().load_data(&create_context()).unwrap();
    fs::write(&json_path, r#"{"format_version": 3}"#).unwrap();
    assert_matches!(load_result(path), Err(Error::UnsupportedVersion { version: 3, .. }));
}

#[test]
fn loading_obeys_memory_budget() {
    let directory = tempfile::tempdir().unwrap();
    save_result(&compute_pcoa(&create_data()), directory.path());
    for path in [directory.path(), &get_fixture_path("format-1/pcoa-distances")] {
        let load_within = |bytes| {
            ResultDirectory::open(path)?
                .load(&create_context().with_memory(MemoryBudget::with_limit(bytes)))
        };
        assert_matches!(load_within(5_000), Err(Error::Memory { .. }));
        load_within(200_000).unwrap();
    }
}
