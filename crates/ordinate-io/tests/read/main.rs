//! Files as R, Excel, pandas and people write them.

mod advice;
mod binary;
mod codes;
mod formats;
mod generated;
mod limits;
mod long;
mod metadata;
mod pairs;
mod resources;
mod roles;
mod samples;
mod shared;
mod shared_faults;
mod text;
mod wide;
mod write;

use std::io::{Cursor, Write};

use ordinate_core::{Diagnostic, ExecutionContext, Setting, SettingValue, Table, Triangle};
use ordinate_io::{Data, Input, MetadataFile, ReadError, ReadOptions, read_bytes};
use proptest::test_runner::{Config, RngSeed};

/// Options from the inside of a JSON object, such as `"id": "none"`.
fn parse_options(json: &str) -> ReadOptions {
    serde_json::from_str(&format!("{{{json}}}")).unwrap()
}

fn read(bytes: impl AsRef<[u8]>, json: &str) -> Result<Input, ReadError> {
    read_named("file", bytes.as_ref().to_vec(), json)
}

fn read_named(name: &str, bytes: Vec<u8>, json: &str) -> Result<Input, ReadError> {
    read_bytes(name, bytes, &parse_options(json), &ExecutionContext::default())
}

fn write_temporary_file(bytes: impl AsRef<[u8]>) -> tempfile::NamedTempFile {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    file
}

fn read_with_metadata(
    table: &str,
    metadata: &str,
    options: &ReadOptions,
) -> Result<Input, ReadError> {
    let context = ExecutionContext::default();
    let metadata = MetadataFile::from_bytes("data/sites.csv", metadata.into(), &context)?;
    ordinate_io::read_joined(write_temporary_file(table).path(), options, &metadata, &context)
}

fn format_setting(setting: &Setting) -> String {
    match &setting.value {
        SettingValue::Literal(value) => format!("{}={value}", setting.parameter),
        SettingValue::Placeholder(form) => format!("{}={form}", setting.parameter),
        SettingValue::Present | SettingValue::Absent => setting.parameter.into(),
    }
}

/// Each remedy of an error as its settings, such as `taxa_in_rows header=no`.
#[track_caller]
fn list_remedies(outcome: Result<Input, ReadError>) -> Vec<String> {
    let remedies = outcome.unwrap_err().remedies();
    assert!(!remedies.iter().any(|remedy| remedy.purpose.contains("unverified")), "{remedies:?}");
    remedies
        .iter()
        .map(|r| Vec::from_iter(r.settings.iter().map(format_setting)).join(" "))
        .collect()
}

fn get_shape(table: &Table) -> (usize, usize) {
    (table.sample_count(), table.taxa().len())
}

#[track_caller]
fn unwrap_table(input: Result<Input, ReadError>) -> Table<'static> {
    match input.unwrap().data {
        Data::Table(table) => table,
        other => panic!("not a table: {other:?}"),
    }
}

#[track_caller]
fn unwrap_pairs(input: Result<Input, ReadError>) -> (Vec<String>, Triangle) {
    match input.unwrap().data {
        Data::Distances { ids, triangle } => (ids, triangle),
        other => panic!("not distances: {other:?}"),
    }
}

/// A table as `samples | taxa | cells`.
#[track_caller]
fn format_table(input: Result<Input, ReadError>) -> String {
    let table = unwrap_table(input);
    let cells: Vec<String> = table.to_dense().iter().map(f64::to_string).collect();
    [table.sample_ids(), table.taxa(), &cells].map(|part| part.join(" ")).join(" | ")
}

/// Variables as `name=cell,cell`, with `#` after the name of a numeric one and `?` where missing.
fn format_variables(metadata: &ordinate_core::Metadata) -> String {
    let format_variable = |variable: &ordinate_core::Variable| {
        let cells: Vec<_> = variable.labels().map(|label| label.unwrap_or("?".into())).collect();
        format!(
            "{}{}={}",
            variable.name,
            if variable.is_numeric() { "#" } else { "" },
            cells.join(",")
        )
    };
    metadata.variables.iter().map(format_variable).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_fails_with<T: std::fmt::Debug>(outcome: Result<T, ReadError>, fragments: &[&str]) {
    let message = outcome.unwrap_err().render(&format_setting);
    assert!(
        fragments.iter().all(|fragment| message.contains(fragment)),
        "{message}\nlacks one of {fragments:?}"
    );
}

#[track_caller]
fn assert_has_note(input: &Result<Input, ReadError>, fragment: &str) {
    let notes =
        Vec::from_iter(input.as_ref().unwrap().notes.iter().map(ToString::to_string)).join(" ");
    assert!(notes.contains(fragment), "{notes}\nlacks {fragment}");
}

fn create_zip(members: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn compress_gzip(bytes: &[u8]) -> Vec<u8> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    gzip.write_all(bytes).unwrap();
    gzip.finish().unwrap()
}

fn create_proptest_config() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(200) }
}
