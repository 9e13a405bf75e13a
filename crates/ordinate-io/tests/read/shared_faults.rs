//! The inputs in `../shared/faults`, as far as reading goes.

use super::shared::{read_shared, read_shared_joined};
use super::*;

fn read_fault(name: &str, json: &str) -> Result<Input, ReadError> {
    read_shared(&format!("faults/{name}"), json)
}

fn join_fault(directory: &str, table: &str, metadata: &str) -> Input {
    read_shared_joined(
        &format!("faults/{directory}/{table}"),
        &format!("faults/{directory}/{metadata}"),
    )
    .unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn tables_equal_their_clean_form() {
    for (name, json) in [
        ("taxa-in-rows-unnoticed/table.tsv", ""),
        ("variables-as-taxa/table.csv", r#""columns": "5-18""#),
        ("mean-row-as-sample/table.csv", ""),
        ("formula-filler-rows/fish.csv", r#""long": "site,species,count""#),
        ("cover-codes/releves.csv", r#""presence_only": true"#),
        ("repeated-taxon-names/otu.tsv", r#""duplicate_taxa": "sum""#),
        ("bracken-num-frac/combined.tsv", ""),
        ("canoco-cep/table.cep", ""),
        ("long-table-wrong-advice/esv.csv", r#""long": "SampleName,GlobalESV,ESVsize""#),
        ("groups-as-sample-headings/table.tsv", r#""taxa_in_rows": true, "header": false"#),
    ] {
        let list_cells = |table: Table| {
            let rows = table.sample_ids().iter().zip(table.rows());
            let cells = rows
                .flat_map(|(id, row)| row.iter().map(move |(j, value)| (id, j, value.to_bits())));
            std::collections::BTreeSet::from_iter(
                cells.map(|(id, j, bits)| (id.clone(), table.taxa()[j].clone(), bits)),
            )
        };
        let clean = read_fault(&format!("{}/clean.csv", name.split('/').next().unwrap()), "");
        assert_eq!(
            list_cells(unwrap_table(read_fault(name, json))),
            list_cells(unwrap_table(clean)),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn tables_have_their_sizes() {
    for (names, json, expected) in [
        ("named-like-total/names.csv", "", (18, 10)),
        ("partial-key/a.xlsx", r#""long": "site+date,species,count""#, (6, 2)),
        ("case-variants/case2.csv", "", (24, 43)),
        ("primer-factors/numeric.csv coded.csv both.csv letters.csv words.csv", "", (8, 5)),
        ("humann4/v3.tsv v4.tsv v4path.tsv", "", (6, 4)),
        ("stacked-ranks/ncbi.txt gtdb.txt m.biom", "", (6, 4)),
        ("mothur-tables/a.tax.summary comp.count_table full.count_table", "", (6, 4)),
        ("neon-portal-zip/NEON_inverts-macro.zip", "", (6, 3)),
        ("ecocomdp-dates/na.csv", "", (9, 3)),
        ("../data/textbook/varechem.csv", r#""expect": "measurements""#, (24, 14)),
    ] {
        let (directory, files) = names.rsplit_once('/').unwrap();
        let tables = Vec::from_iter(
            files
                .split(' ')
                .map(|file| unwrap_table(read_fault(&format!("{directory}/{file}"), json))),
        );
        assert_eq!(get_shape(&tables[0]), expected, "{names}");
        assert!(tables.iter().all(|table| table.to_dense() == tables[0].to_dense()), "{names}");
    }
    assert_eq!(unwrap_pairs(read_fault("matrix-id-last/dm.csv", "")).0.len(), 12);
}

#[test]
#[ignore = "needs ../shared"]
fn refusals_have_the_expected_remedies() {
    for (name, json, expected) in [
        ("taxa-in-rows-unnoticed/codes.csv", "", "taxa_in_rows | samples_in_rows"),
        ("variables-as-taxa/table.csv", "", "columns=5-18"),
        ("similarity-triangle/sim.csv", "", "input=similarities | input=distances"),
        ("cover-codes/releves.csv", "", "cover_scale=braun-blanquet | binary | recode=CODE=VALUE"),
        ("repeated-taxon-names/otu.tsv", "", "duplicate_taxa=sum | duplicate_taxa=keep"),
        ("long-table-wrong-advice/esv.csv", "", "long=SampleName,GlobalESV,ESVsize"),
        ("groups-as-sample-headings/table.tsv", r#""taxa_in_rows": true"#, "header=no"),
        ("../data/textbook/Oak_data_47x216.csv", "", "columns=29-217"),
        ("../data/textbook/condensed_order.csv", "", "columns=4-11"),
        ("../data/textbook/varechem.csv", "", "columns=COLUMNS | distance=euclidean"),
        ("../data/textbook/penguins.csv", "", "columns=COLUMNS | distance=euclidean"),
    ] {
        assert_eq!(list_remedies(read_fault(name, json)).join(" | "), expected, "{name}");
    }
    assert_fails_with(
        read_fault("partial-key/a.csv", r#""long": "site+date,species,count""#),
        &["line 3"],
    );
    for case in
        ["c.xlsx C2", "pct.xlsx C2", "err.ods C3", "uncached.xlsx C2", "col.xlsx E3", "row.xlsx B8"]
    {
        let (file, cell) = case.split_once(' ').unwrap();
        assert_fails_with(
            read_fault(&format!("workbook-cells/{file}"), ""),
            &[&format!("cell {cell}")],
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn metadata_have_their_types_and_levels() {
    let summarize = |input: Input| {
        let summarize_variable = |variable: &ordinate_core::Variable| {
            let kind = if variable.is_numeric() {
                "#".into()
            } else {
                format!(":{}", variable.to_factor().levels().len())
            };
            format!("{}{kind}{}", variable.name, "?".repeat(variable.missing_count()))
        };
        Vec::from_iter(input.metadata.variables.iter().map(summarize_variable)).join(" ")
    };
    for (directory, table, files, expected) in [
        ("case-variants", "y.csv", "mc.csv", "g:2"),
        ("nbsp-level", "wide.csv", "meta.csv", "habitat:5 current# oxygen#"),
        ("metadata-extra-row", "t.tsv", "clean.tsv blank.tsv comment.tsv declared.tsv", "dose#"),
        ("q2-missing", "t.tsv", "m.tsv", "site:2???? dose#??"),
        ("q2-na-level", "t.tsv", "m.tsv", "continent:3"),
        ("q2-comments", "t.tsv", "m.tsv m2.tsv", "g:3 n#"),
    ] {
        for file in files.split(' ') {
            assert_eq!(
                summarize(join_fault(directory, table, file)),
                expected,
                "{directory}/{file}"
            );
        }
    }
    assert_eq!(summarize(read_fault("biom-metadata/none.json", "").unwrap()), "ph#? g:2?");
    let variables = summarize(read_fault("biom-metadata/a.biom", "").unwrap());
    assert!(variables.contains("N/P#") && variables.contains("wet:2"), "{variables}");
}

#[test]
#[ignore = "needs ../shared"]
fn neon_tables_are_corrected() {
    let densities = unwrap_table(Ok(join_fault("neon-area", "inv.csv", "field.csv")));
    assert_eq!(densities.to_dense(), [1000.0, 2000.0, 1000.0, 2000.0, 200.0, 40.0]);
    let birds = join_fault("neon-birds", "count.csv", "perpoint.csv");
    assert!(birds.metadata.get("nlcdClass").is_some());
    assert_eq!(unwrap_table(Ok(birds)).taxa(), ["AMRO", "DEJU", "HETH"]);
    assert_has_note(&read_fault("neon-duplicate-uid/inv.csv", ""), "9 rows with the uid");
}
