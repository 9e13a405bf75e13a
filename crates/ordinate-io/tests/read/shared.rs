//! The cases and real tables in `../shared`, as far as reading goes.

use std::path::PathBuf;

use ordinate_io::{read_joined, read_metadata};

use super::*;

pub fn get_shared_path(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(name)
}

fn read_case(name: &str, json: &str) -> Result<Input, ReadError> {
    read_shared(&format!("cases/{name}"), json)
}

pub fn read_shared(name: &str, json: &str) -> Result<Input, ReadError> {
    ordinate_io::read(&get_shared_path(name), &parse_options(json), &Default::default())
}

pub fn read_shared_joined(table: &str, metadata: &str) -> Result<Input, ReadError> {
    let context = ExecutionContext::default();
    read_joined(
        &get_shared_path(table),
        &parse_options(""),
        &read_metadata(&get_shared_path(metadata), &context)?,
        &context,
    )
}

#[test]
#[ignore = "needs ../shared"]
fn tables_equal_the_clean_table() {
    let clean = unwrap_table(read_case("clean/table.csv", ""));
    assert_eq!(get_shape(&clean), (24, 15));
    for (name, unit) in [
        ("qiime2-tsv/feature-table.tsv", 1.0),
        ("biom/table-v1.biom", 1.0),
        ("biom/table-v2.biom", 1.0),
        ("biom/table.qza", 1.0),
        ("mothur-shared/final.shared", 1.0),
        ("dada2-seqtab/seqtab.txt", 1.0),
        ("pcord-sheet/main.csv", 1.0),
        ("primer-sheet/abundance.csv", 1.0),
        ("neon-long/inv_taxonomyProcessed.csv", 1.0),
        ("excel-semicolon/density.csv", 2.5),
        ("taxa-in-rows/table.csv", 1.0),
        ("numeric-id-column/table.csv", 1.0),
        ("totals-margins/table.csv", 1.0),
        ("metadata-order/table.csv", 1.0),
        ("missing-cells/blank-for-zero.csv", 1.0),
        ("unit-change/per-m2.csv", 1.0),
        ("unit-change/per-tenth-m2.csv", 0.1),
        ("unit-change/per-dm2.csv", 0.01),
    ] {
        let table = unwrap_table(read_case(name, ""));
        assert_eq!(get_shape(&table), (24, 15), "{name}");
        // Some formats have names of their own, in the same order.
        let find_index = |own: &[String], clean: &[String], at: usize| {
            own.iter().position(|name| *name == clean[at]).unwrap_or(at)
        };
        for (i, j) in (0..24).flat_map(|i| (0..15).map(move |j| (i, j))) {
            let found = table.get(
                find_index(table.sample_ids(), clean.sample_ids(), i),
                find_index(table.taxa(), clean.taxa(), j),
            );
            assert!((found - unit * clean.get(i, j)).abs() < 1e-9, "{name}");
        }
    }
    assert_eq!(unwrap_table(read_case("numeric-id-column/table.csv", "")).sample_ids()[23], "124");
    assert_has_note(
        &read_case("totals-margins/table.csv", ""),
        "column of totals or summaries: 'Total'",
    );
    assert_has_note(
        &read_case("totals-margins/table.csv", ""),
        "row of totals or summaries: 'Total'",
    );
    assert_has_note(&read_case("missing-cells/blank-for-zero.csv", ""), "98 blank cells");
    assert_has_note(&read_case("metaphlan-merged/merged_abundance_table.txt", ""), "rank species");
}

#[test]
#[ignore = "needs ../shared"]
fn other_tables_have_their_sizes() {
    for (name, json, expected) in [
        ("cases/metaphlan-merged/merged_abundance_table.txt", "", (24, 15)),
        ("cases/square-table/table.csv", "", (15, 15)),
        ("cases/empty-samples/one-empty.csv", "", (25, 15)),
        ("cases/empty-samples/two-empty.csv", "", (26, 15)),
        ("cases/empty-samples/empty-taxon.csv", "", (24, 16)),
        ("cases/negative-values/clr.csv", r#""expect": "measurements""#, (24, 15)),
        ("cases/duplicate-samples/same-counts.csv", "", (26, 15)),
        ("cases/outlier-collapse/table.csv", "", (25, 17)),
        ("cases/disconnected-groups/table.csv", "", (32, 21)),
        ("cases/too-few-samples/table.csv", "", (4, 15)),
        ("cases/local-minima/table.csv", "", (50, 40)),
        ("data/textbook/condensed_order.csv", r#""columns": "4-11""#, (303, 8)),
        ("data/textbook/penguins.csv", r#""columns": "3-6", "expect": "measurements""#, (344, 4)),
        ("data/textbook/Oak_data_47x216.csv", r#""columns": "29-217""#, (47, 189)),
        ("data/textbook/oak_species.csv", "", (47, 189)),
        ("data/textbook/doubsspe.csv", "", (30, 27)),
        ("data/textbook/dune.csv", "", (20, 30)),
        ("data/textbook/varespec.csv", "", (24, 44)),
        ("data/neon/algae.csv.gz", "", (2862, 2278)),
        ("data/neon/beetles.csv.gz", "", (48471, 818)),
    ] {
        assert_eq!(get_shape(&unwrap_table(read_shared(name, json))), expected, "{name}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn distances_agree() {
    let (ids, square) = unwrap_pairs(read_case("qiime2-distance/distance-matrix.tsv", ""));
    assert_eq!(ids.len(), 24);
    for (name, json) in [
        ("mothur-dist/phylip.lt.dist", ""),
        ("mothur-dist/column.dist", ""),
        ("lower-triangle/blank-filled.csv", ""),
        ("lower-triangle/zero-filled.csv", ""),
        ("similarity-matrix/similarity.csv", r#""input": "similarities""#),
    ] {
        let (own, triangle) = unwrap_pairs(read_case(name, json));
        assert_eq!(own, ids, "{name}");
        assert!(
            triangle.values().iter().zip(square.values()).all(|(a, b)| (a - b).abs() < 1e-6),
            "{name}"
        );
    }
    for (name, samples) in [("data/textbook/roads.csv", 13), ("data/textbook/congress.csv", 15)] {
        assert_eq!(unwrap_pairs(read_shared(name, "")).0.len(), samples);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn invalid_cases_are_refused_or_preserved() {
    assert_fails_with(
        read_case("similarity-matrix/similarity.csv", ""),
        &["similarities", "row 'S01', column 'S01' is 100"],
    );
    assert_fails_with(read_case("missing-cells/text.csv", ""), &["'<1'", "S14", "spK"]);
    assert_fails_with(
        read_case("duplicate-samples/same-id.csv", ""),
        &["S05", "line 6", "line 20"],
    );
    assert_fails_with(
        read_case("../data/textbook/condensed_order.csv", ""),
        &["decimalLatitude", "elevation", "columns=4-11"],
    );
    assert!(unwrap_table(read_case("missing-cells/na.csv", "")).get(8, 3).is_nan());
    assert_eq!(unwrap_table(read_case("negative-values/missing-code.csv", "")).get(10, 5), -999.0);
}

#[test]
#[ignore = "needs ../shared"]
fn metadata_are_joined_by_id() {
    let clean = read_shared_joined("cases/clean/table.csv", "cases/clean/metadata.csv").unwrap();
    let table = "cases/metadata-order/table.csv";
    assert_eq!(
        read_shared_joined(table, "cases/metadata-order/metadata.tsv").unwrap().metadata,
        clean.metadata
    );
    assert_fails_with(
        read_shared_joined(table, "cases/metadata-order/metadata-mismatch.tsv"),
        &["'S07'"],
    );
    let transposed =
        read_shared_joined("cases/taxa-in-rows/table.csv", "cases/taxa-in-rows/metadata.csv");
    assert_has_note(&transposed, "Transposed");
    assert_eq!(transposed.unwrap().data, clean.data);
}

#[test]
#[ignore = "needs ../shared"]
fn the_portal_table_needs_no_option() {
    let input = read_shared_joined(
        "data/portal/inv_taxonomyProcessed.csv.gz",
        "data/portal/inv_fieldData.csv.gz",
    );
    let areas = input.as_ref().unwrap().metadata.get("benthicArea").unwrap().clone();
    let densities = unwrap_table(input);
    let counts = unwrap_table(read_shared("data/portal/inv_taxonomyProcessed.csv.gz", ""));
    assert_eq!((get_shape(&counts), counts.values().len()), ((48, 265), 2024));
    assert_eq!(counts.values().iter().sum::<f64>(), 75373.0);
    let rows = counts.rows().zip(areas.numbers().unwrap());
    let expected = rows.flat_map(|(row, area)| row.values.iter().map(move |count| count / area));
    assert!(expected.eq(densities.values().iter().copied()));
}
