//! Work on a finished map: `rotate` and `project`.

use crate::support::*;

#[test]
fn rotation_is_vegans_and_rotates_the_species_too() {
    let directory = TestDirectory::new();
    let before = directory.run_json("nmds ponds.csv -o map");
    let after = directory.run_json("rotate map --metadata ponds_env.csv --by depth -o turned");
    assert_eq!(before["stress"], after["stress"]);
    assert_same_configuration(
        &directory.read_numbers("turned/sites.csv", 2),
        &to_matrix(&load_vegan_values()["rotated"]),
        1e-3,
        "sites",
    );
    let [a, b] = ["map", "turned"].map(|subdirectory| {
        let [sites, species] = ["sites", "species"]
            .map(|f| directory.read_numbers(&format!("{subdirectory}/{f}.csv"), 2));
        compute_distance(&sites[0], &species[3])
    });
    assert_near(a, b, 1e-12, "from a sample to a species");
    directory.assert_fails_with("rotate turned --by depth,shade", &["-k"]);
    directory.assert_fails_with("rotate turned --by dept", &["dept", "depth, shade, farm"]);
}

/// The header and the listed rows of the ponds.
fn select_pond_rows(directory: &TestDirectory, rows: &[usize]) -> String {
    let text = directory.read("ponds.csv");
    [0].iter().chain(rows).map(|&row| format!("{}\n", text.lines().nth(row).unwrap())).collect()
}

#[test]
fn a_copy_of_an_old_sample_is_projected_onto_it() {
    let directory = TestDirectory::new();
    directory.run("nmds ponds.csv -o map");
    // New column maxima, or columns matched by position, would move the copy.
    directory.write("new.csv", "pond,spX,spI,spG,spF,spE,spD,spB,spA\ncopy,0,7,14,23,27,3,148,4\nhuge,900,900,900,0,0,0,0,0\n");
    let result = directory.run_json("project map new.csv -o both");
    let (old, all) = (
        directory.read_numbers_by_id("map/sites.csv", 2),
        directory.read_numbers_by_id("both/sites.csv", 2),
    );
    assert!(old.iter().all(|(id, point)| all[id] == *point));
    assert!(compute_distance(&all["copy"], &old["P01"]) < 0.03, "{all:?}");
    assert_near(to_number(&result["projected"][1]["unmatched"]), 1.0 / 3.0, 1e-12, "unmatched");
    let d = parse_numbers(&directory.run("dist both"), 20);
    assert!(d[18][0] < 1e-12);
    assert_near(d[1][0], parse_numbers(&directory.run("dist map"), 18)[1][0], 1e-12, "an old pair");
    assert_contains_all(&directory.run("project map new.csv"), &["2 new samples", "spX"]);
}

#[test]
fn a_sample_left_out_is_projected_equally_from_a_table_and_from_distances() {
    let directory = TestDirectory::new();
    directory.write("new.csv", select_pond_rows(&directory, &[5]));
    directory.run("dist ponds.csv -o d.csv");
    directory.run("nmds ponds.csv --transform none --exclude P05 --scaling rms -o table");
    directory.run("nmds d.csv --exclude P05 --scaling rms -o pairs");
    directory.run("project table new.csv -o a");
    directory.run("project pairs d.csv -o b");
    assert_all_near(
        &directory.read_numbers("a/projected.csv", 3),
        &directory.read_numbers("b/projected.csv", 3),
        1e-3,
        "P05",
    );
    directory.assert_fails_with("project pairs new.csv", &["matrix"]);
}

#[test]
fn ids_that_the_ordination_has_stay_distinct() {
    let directory = TestDirectory::new();
    directory.run("nmds ponds.csv -o map");
    directory.run("project map ponds.csv -o both");
    assert_eq!(directory.read_numbers_by_id("both/sites.csv", 2).len(), 36);
    assert!(
        directory
            .read_numbers_by_id("both/projected.csv", 2)
            .keys()
            .eq(directory.read_numbers_by_id("map/sites.csv", 2).keys())
    );
}

#[test]
fn new_samples_must_have_the_ordinations_columns() {
    let directory = TestDirectory::new();
    directory.run("nmds ponds.csv --transform standardize --distance euclidean -o measured");
    directory.write("few.csv", "pond,spA,spB\nx,1,2\n");
    directory.assert_fails_with("project measured few.csv", &["spC", "--missing zero"]);
    directory.write("other.csv", "pond,eel,pike\nx,1,2\n");
    directory.assert_fails_with("project measured other.csv", &["none of the map's taxa"]);
}

#[test]
fn mixed_columns_are_matched_by_name() {
    let directory = TestDirectory::new();
    directory.run("nmds ponds_env.csv --distance gower -o map");
    directory.write("new.csv", "pond,farm,shade,depth\ncopy,F2,open,5.1\n");
    directory.run("project map new.csv -o both");
    assert_eq!(parse_numbers(&directory.run("dist both"), 1)[18], [0.0]);
}
