//! What a run may replace.

#![cfg(unix)]

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{assert_matches, fs};

use ordinate_analysis::{AnalysisResult, describe, rotate};
use ordinate_core::Diagnostic;
use ordinate_store::{
    Attachments, Destination, Error, OutputPolicy, Result, claim_file, write_file,
};

use crate::support::*;

/// A directory with `table.csv`, and its nMDS in `map`.
struct Workspace {
    root: tempfile::TempDir,
    map: PathBuf,
    nmds: AnalysisResult<'static>,
}

impl Workspace {
    fn new() -> Self {
        let (root, mut data) = (tempfile::tempdir().unwrap(), create_data());
        let (map, table) = (root.path().join("map"), root.path().join("table.csv"));
        fs::write(&table, "raw").unwrap();
        data.origin_mut().sources = vec![table.display().to_string()];
        let nmds = compute_nmds(&data, None).into();
        assert_eq!(save_result(&nmds, &map).replaced, None);
        Self { root, map, nmds }
    }

    fn resolve_path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    /// Asserts that the early check and the write both refuse `result`, and that `map` is intact.
    fn assert_refused(&self, result: &AnalysisResult, policy: OutputPolicy) -> Error {
        let (policy, expected) =
            (OutputPolicy { command: result.name().into(), ..policy }, read_files(&self.map));
        let early_error = policy.check_directory(&(&self.map).into(), &[]).unwrap_err();
        let error = save_with_policy(result, &self.map, &policy).unwrap_err();
        assert_eq!(early_error.to_string(), error.to_string());
        assert!(read_files(&self.map) == expected);
        error
    }
}

fn write_text(path: &Path, policy: &OutputPolicy) -> Result<bool> {
    write_file(path, policy, &create_context(), |output| output.write_all(b"new"))
}

fn create_forced_policy(input: impl AsRef<Path>) -> OutputPolicy {
    OutputPolicy::default().with_inputs([input]).with_force(true)
}

#[test]
fn other_command_needs_force() {
    let (workspace, pcoa) = (Workspace::new(), compute_pcoa(&create_data()));
    let error = workspace.assert_refused(&pcoa, OutputPolicy::default());
    assert_matches!(&error, Error::DifferentCommand { command, .. } if command == "nmds");
    assert!(error.remedies().iter().any(|remedy| remedy.settings[0].parameter == "force"));

    fs::write(workspace.map.join("notes.txt"), "mine").unwrap();
    let saved =
        save_with_policy(&pcoa, &workspace.map, &OutputPolicy::default().with_force(true)).unwrap();
    assert_eq!(saved.replaced.as_deref(), Some("nmds"));
    let files = read_files(&workspace.map);
    assert!(files["notes.txt"] == b"mine" && !files.contains_key("shepard.csv"));
}

#[test]
fn same_command_replaces_result_that_it_reads() {
    let workspace = Workspace::new();
    let loaded = load_result(&workspace.map).unwrap();
    assert_eq!(save_result(&loaded, &workspace.map).replaced.as_deref(), Some("nmds"));
}

#[test]
fn continued_ordination_is_replaced() {
    let workspace = Workspace::new();
    let AnalysisResult::Nmds(nmds) = load_result(&workspace.map).unwrap() else {
        panic!("expected nMDS")
    };
    let rotated = rotate(*nmds, &split_names("oxygen"), &create_context()).unwrap().into();
    let policy = OutputPolicy::default().with_continued(workspace.map.join("result.json"));
    assert_eq!(
        save_with_policy(&rotated, &workspace.map, &policy).unwrap().replaced.as_deref(),
        Some("nmds")
    );
    assert_eq!(
        save_with_policy(&workspace.nmds, &workspace.map, &policy).unwrap().replaced.as_deref(),
        Some("rotate")
    );

    // A continuation does not supersede the tests of envfit.
    let envfit = copy_directory(&get_fixture_path("format-1/envfit"));
    let outcome = save_with_policy(
        &workspace.nmds,
        envfit.path(),
        &OutputPolicy::default().with_continued(&envfit),
    );
    assert_matches!(outcome, Err(Error::DifferentCommand { .. }));
}

#[test]
fn input_result_is_never_replaced_under_any_path() {
    let workspace = Workspace::new();
    symlink(&workspace.map, workspace.resolve_path("link")).unwrap();
    let description = describe(&create_data(), &create_context()).unwrap().into();
    for input in ["map", "map/", "map/.", "map/result.json", "map/../map", "link"] {
        let error = workspace
            .assert_refused(&description, create_forced_policy(workspace.resolve_path(input)));
        assert_matches!(error, Error::OverwritesInput { .. });
    }
    // The destination resolves to `map` only once `new` exists.
    let (destination, policy) =
        (workspace.resolve_path("new/../map"), create_forced_policy(&workspace.map));
    assert_matches!(
        save_with_policy(&description, &destination, &policy),
        Err(Error::OverwritesInput { .. })
    );
    assert!(!workspace.resolve_path("new").exists());

    // The origin of loaded data names the directory, though the policy does not.
    let description =
        describe(load_result(&workspace.map).unwrap().data(), &create_context()).unwrap().into();
    let outcome =
        save_with_policy(&description, &workspace.map, &OutputPolicy::default().with_force(true));
    assert_matches!(outcome, Err(Error::OverwritesInput { .. }));
}

#[test]
fn input_file_of_earlier_result_is_never_removed() {
    let workspace = Workspace::new();
    symlink(workspace.map.join("sites.csv"), workspace.resolve_path("symbolic.csv")).unwrap();
    fs::hard_link(workspace.map.join("sites.csv"), workspace.resolve_path("hard.csv")).unwrap();
    let description = describe(&create_data(), &create_context()).unwrap().into();
    for input in ["map/sites.csv", "symbolic.csv", "hard.csv"] {
        for result in [&description, &workspace.nmds] {
            let policy =
                create_forced_policy(workspace.resolve_path(input)).with_continued(&workspace.map);
            assert_matches!(
                workspace.assert_refused(result, policy),
                Error::OverwritesInput { .. }
            );
        }
    }
    // An input that merely lies in the directory is not affected.
    fs::write(workspace.map.join("metadata.csv"), "mine").unwrap();
    save_with_policy(
        &workspace.nmds,
        &workspace.map,
        &create_forced_policy(workspace.map.join("metadata.csv")),
    )
    .unwrap();
}

#[test]
fn foreign_file_is_never_overwritten() {
    let workspace = Workspace::new();
    let (pcoa, policy) = (compute_pcoa(&create_data()), OutputPolicy::new("nmds").with_force(true));
    fs::write(workspace.map.join("eigenvalues.csv"), "mine").unwrap();
    assert_matches!(workspace.assert_refused(&pcoa, policy.clone()), Error::ForeignFile { .. });
    let outcome = policy.check_directory(&(&workspace.map).into(), &["eigenvalues.csv"]);
    assert_matches!(outcome, Err(Error::ForeignFile { .. }));

    fs::write(workspace.resolve_path("result.json"), r#"{"files": ["table.csv"]}"#).unwrap();
    assert_matches!(
        save_with_policy(&pcoa, workspace.root.path(), &policy),
        Err(Error::ForeignFile { .. })
    );
    for name in ["table.csv", "table.csv/out"] {
        let outcome = save_with_policy(&pcoa, &workspace.resolve_path(name), &policy);
        assert_matches!(outcome, Err(Error::NotADirectory { .. }));
    }
}

#[test]
fn single_file_never_replaces_input_source_or_result() {
    let workspace = Workspace::new();
    let table = workspace.resolve_path("table.csv");
    symlink(&table, workspace.resolve_path("link.csv")).unwrap();
    fs::hard_link(&table, workspace.resolve_path("hard.csv")).unwrap();
    let reads_map = create_forced_policy(&workspace.map);
    let loaded = OutputPolicy::default()
        .with_origin(&load_result(&workspace.map).unwrap().data().source().origin);
    for name in ["table.csv", "map/../table.csv", "link.csv", "hard.csv"] {
        let path = workspace.resolve_path(name);
        assert_matches!(
            write_text(&path, &create_forced_policy(&table)),
            Err(Error::OverwritesInput { .. })
        );
        assert_matches!(write_text(&path, &reads_map), Err(Error::RecordedSource { .. }));
        assert_matches!(write_text(&path, &loaded), Err(Error::RecordedSource { .. }));
    }
    assert_eq!(fs::read(&table).unwrap(), b"raw");

    fs::remove_file(workspace.map.join("starts.csv")).unwrap();
    for name in ["sites.csv", "starts.csv"] {
        assert_matches!(
            write_text(&workspace.map.join(name), &reads_map),
            Err(Error::ResultFile { .. })
        );
    }
    for name in ["stored.zip", "result.json"] {
        let outcome = write_text(&workspace.map.join(name), &OutputPolicy::default());
        assert_matches!(outcome, Err(Error::ResultFile { .. }));
    }
    // A new file loses nothing, whatever its name.
    assert!(!write_text(&workspace.map.join("table.csv"), &reads_map).unwrap());
}

#[test]
fn metadata_of_version_1_result_is_recorded_source() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("ponds_env.csv");
    fs::write(&path, "raw").unwrap();
    let outcome = write_text(&path, &create_forced_policy(get_fixture_path("format-1/nmds")));
    assert_matches!(outcome, Err(Error::RecordedSource { .. }));
}

#[test]
fn replaced_files_keep_mode_and_symlink() {
    let workspace = Workspace::new();
    let (file, link) = (workspace.resolve_path("table.csv"), workspace.resolve_path("link.csv"));
    let paths = [file.clone(), workspace.map.join("sites.csv")];
    symlink(&file, &link).unwrap();
    paths
        .iter()
        .for_each(|path| fs::set_permissions(path, fs::Permissions::from_mode(0o640)).unwrap());

    assert!(write_text(&link, &OutputPolicy::default()).unwrap());
    save_result(&workspace.nmds, &workspace.map);
    assert!(link.is_symlink() && fs::read(file).unwrap() == b"new");
    assert_eq!(paths.map(|path| path.metadata().unwrap().permissions().mode() & 0o777), [0o640; 2]);
}

#[test]
fn default_names_are_numbered() {
    let (directory, mut data, context) =
        (tempfile::tempdir().unwrap(), create_data(), create_context());
    data.origin_mut().name = "reef.2024.csv.gz".into();
    let (result, destination) = (compute_pcoa(&data), Destination::NewIn(directory.path().into()));
    for _ in 0..2 {
        ordinate_store::save(
            &result,
            Attachments::default(),
            &destination,
            &Default::default(),
            &context,
        )
        .unwrap();
        claim_file(&directory.path().join("a.b"), "csv", &context, |output| {
            output.write_all(b"new")
        })
        .unwrap();
    }
    let files = read_files(directory.path());
    assert_eq!(
        Vec::from_iter(files.keys()),
        ["a.b.csv", "a.b_2.csv", "reef.2024_pcoa", "reef.2024_pcoa_2"]
    );
    assert_eq!(files["a.b_2.csv"], b"new");
}
