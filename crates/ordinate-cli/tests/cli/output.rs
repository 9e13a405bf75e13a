//! Result directories: where they go, what they replace, and reading them back.

use std::fs;

use crate::support::*;

#[test]
fn a_run_without_a_destination_overwrites_nothing() {
    let directory = TestDirectory::new();
    directory.run("nmds ponds.csv");
    assert_contains_all(&directory.run_with_status("nmds ponds.csv", 0).1, &["ponds_nmds_2"]);
    directory.assert_same_files("ponds_nmds", "ponds_nmds_2");
}

#[test]
fn only_an_earlier_result_is_replaced() {
    let directory = TestDirectory::new();
    directory.run("nmds ponds.csv -o out");
    directory.write("out/notes.txt", "mine");
    directory.run("dist ponds.csv -o d.csv");
    directory.run("nmds d.csv -o out");
    assert_eq!(directory.read("out/notes.txt"), "mine");
    assert!(
        !directory.path("out/species.csv").exists(),
        "the earlier species belong to another map"
    );
    directory.write("sites.csv", "mine");
    directory.assert_fails_with("nmds ponds.csv -o .", &["sites.csv"]);
    directory.assert_fails_with("nmds ponds.csv -o sites.csv", &["is a file"]);
}

#[test]
fn a_matrix_cannot_overwrite_the_result_that_it_comes_from() {
    let directory = TestDirectory::new();
    directory.run("nmds ponds.csv -o out");
    directory.assert_fails_with("dist out -o out/stored.zip", &["overwrite"]);
}

#[test]
fn a_moved_directory_brings_its_own_dissimilarities() {
    let directory = TestDirectory::new();
    let flags = "--exclude P02 --min-occurrence 13 --transform hellinger --distance euclidean";
    let first = directory.run_json(&format!("nmds ponds.csv {flags} -o map"));
    let expected = directory.run(&format!("dist ponds.csv {flags}"));
    fs::remove_file(directory.path("ponds.csv")).unwrap();
    fs::rename(directory.path("map"), directory.path("moved")).unwrap();
    assert_eq!(directory.run("dist moved"), expected);
    assert_eq!(directory.run_json("nmds moved")["stress"], first["stress"]);
    assert_ne!(directory.run("dist moved --distance manhattan"), expected);
    directory.assert_fails_with("dist moved --columns 2-5", &["result directory"]);
}

#[test]
fn a_damaged_or_later_directory_is_refused() {
    let directory = TestDirectory::new();
    directory.run("nmds ponds.csv -o map");
    let archive = fs::read(directory.path("map/stored.zip")).unwrap();
    directory.write("map/stored.zip", &archive[..archive.len() / 2]);
    directory.assert_fails_with("dist map", &["stored.zip", "damaged"]);
    let later = directory
        .read("map/result.json")
        .replace("\"format_version\": 2", "\"format_version\": 99");
    directory.write("map/result.json", later);
    directory.assert_fails_with("dist map", &["99", "later release"]);
    directory.assert_fails_with("rotate . --by depth", &["not a result directory"]);
}

/// The fixtures of format 1 were written by the first release, and must never be written again.
#[test]
fn every_result_of_format_1_serves_as_an_input() {
    let (directory, vegan) = (TestDirectory::new(), load_vegan_values());
    let fixtures = get_data_path("../../../ordinate-store/tests/data/format-1");
    for fixture in fs::read_dir(fixtures).unwrap().map(Result::unwrap) {
        let name = fixture.file_name().into_string().unwrap();
        fs::create_dir(directory.path(&name)).unwrap();
        for file in fs::read_dir(fixture.path()).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), directory.path(&name).join(file.file_name())).unwrap();
        }
        let stored = read_json(fixture.path().join("result.json"));
        assert_eq!(
            directory.run_json(&format!("describe {name} -o new"))["samples"],
            stored["samples"]
        );
        assert_contains_all(&directory.run(&format!("report {name} -o -")), &["</html>"]);
    }
    let expected = to_matrix(&vegan["dist"]["ponds.csv --transform sqrt,wisconsin"]);
    assert_all_near(
        &parse_numbers(&directory.run("dist nmds"), 18)[..6],
        &expected,
        1e-9,
        "dissimilarities",
    );
    directory.run("rotate nmds --by depth -o rotated");
    assert_same_configuration(
        &directory.read_numbers("rotated/sites.csv", 2),
        &to_matrix(&vegan["rotated"]),
        1e-3,
        "sites",
    );
    assert_eq!(directory.run_json("project nmds ponds.csv")["samples"], 36);
    assert_eq!(directory.run_json("nmds ponds.csv --start nmds")["tries"], 40);
}

#[test]
fn the_result_of_another_command_is_replaced_only_with_force() {
    let directory = TestDirectory::new();
    directory.run("nmds ponds.csv -o out");
    let permanova = "permanova ponds.csv --metadata ponds_env.csv --terms shade -o out";
    directory.assert_fails_with(permanova, &["nmds", "--force"]);
    assert!(directory.path("out/sites.csv").exists());
    let (_, messages) = directory.run_with_status(&format!("{permanova} --force"), 0);
    assert_contains_all(&messages, &["replaced the earlier result of nmds"]);
    assert!(!directory.path("out/sites.csv").exists());
}

#[test]
fn no_input_is_replaced_even_with_force() {
    let directory = TestDirectory::new();
    directory.run("nmds ponds.csv --metadata ponds_env.csv -o out");
    directory.run("nmds ponds.csv --metadata ponds_env.csv -o copy");
    for command in [
        "describe out",
        "permanova ponds.csv --metadata out/sites.csv --terms shade",
        "nmds ponds.csv --metadata out/sites.csv",
        "nmds ponds.csv --start out/sites.csv",
        "mantel ponds.csv ponds.csv --control out",
        "procrustes copy out/sites.csv",
    ] {
        directory.assert_fails_with(&format!("{command} -o out --force"), &["out"]);
        directory.assert_same_files("out", "copy");
    }
    directory.run("rotate out --by depth -o out");
    directory.run("nmds out --start out -o out");
}

#[test]
fn a_file_never_replaces_a_source_of_the_result_and_keeps_its_mode() {
    let directory = TestDirectory::new();
    directory.run("nmds ponds.csv --metadata ponds_env.csv -o first");
    directory.run("pcoa first -o second");
    for line in ["dist first -o ponds.csv", "transform second -o ponds_env.csv"] {
        directory.assert_fails_with(line, &["ponds"]);
    }
    assert_eq!(
        directory.read("ponds.csv"),
        fs::read_to_string(get_data_path("ponds.csv")).unwrap()
    );
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        directory.write("private.csv", "earlier");
        fs::set_permissions(directory.path("private.csv"), fs::Permissions::from_mode(0o600))
            .unwrap();
        assert_contains_all(
            &directory.run_with_status("dist first -o private.csv", 0).1,
            &["replaced"],
        );
        assert_eq!(
            fs::metadata(directory.path("private.csv")).unwrap().permissions().mode() & 0o777,
            0o600
        );
    }
}

#[test]
#[cfg(unix)]
fn the_recorded_command_repeats_a_chain_of_runs_in_a_clean_directory() {
    let [first, second] = [(); 2].map(|()| {
        let directory = TestDirectory::new();
        fs::create_dir(directory.path("raw's")).unwrap();
        for name in ["ponds.csv", "ponds_env.csv"] {
            directory.write(&format!("raw's/{name}"), directory.read(name).replace("P03", "-neg"));
        }
        directory
    });
    first.run("nmds raw's/ponds.csv --metadata raw's/ponds_env.csv --exclude=-neg --seed 4 -o map");
    first.run("rotate map --by depth -o rotated");
    first.run("pcoa map -o metric");
    let result = first.run_json("procrustes rotated metric -o out");
    let command = result["command_line"].as_str().unwrap();
    let script = format!("ordinate() {{ \"$0\" \"$@\"; }}; {command} -o out");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_ordinate")]).current_dir(second.path(""));
    assert!(shell.output().unwrap().status.success(), "{command}");
    for name in ["rotated/sites.csv", "out/residuals.csv", "out/result.json"] {
        assert_eq!(first.read(name), second.read(name), "{name}");
    }
}
