//! Ids, orientation, and columns that are not taxa.

use super::*;

/// Twelve samples of three taxa, between the given cells.
fn create_table(before: &str, after: &str, cells: impl Fn(usize) -> (String, String)) -> String {
    let row = |i: usize| format!("{}{},{},{}{}\n", cells(i).0, i % 3, i % 5, i % 4 * 3, cells(i).1);
    format!("{before}aa,bb,cc{after}\n{}", (0..12).map(row).collect::<String>())
}

fn prepend_column(heading: &str, cell: impl Fn(usize) -> String) -> String {
    create_table(&format!("{heading},"), "", |i| (cell(i) + ",", String::new()))
}

#[test]
fn numeric_ids_are_not_a_taxon() {
    for (text, first) in [
        (prepend_column("Plot no.", |i| (i * 37 % 101).to_string()), "0"),
        (prepend_column("", |i| (i * 37 % 101 + 5).to_string()), "5"),
        (prepend_column("Probe", |i| (101 + i).to_string()), "101"),
        (prepend_column("Probe", |i| format!("{:03}", 7 + i * 9)), "007"),
        (prepend_column("CoreID", |i| (500 - i * 7).to_string()), "500"),
        (prepend_column(",site", |i| format!("{},S{i}", i * 3 + 2)), "S0"),
        (prepend_column(",site", |i| format!("{},{}", i + 1, 90 - i * 2)), "90"),
    ] {
        let table = unwrap_table(read(&text, ""));
        assert_eq!(
            (table.sample_ids()[0].as_str(), table.taxa().concat()),
            (first, "aabbcc".into()),
            "{text}"
        );
    }
    let ambiguous = prepend_column("Probe", |i| (i * i + 3).to_string());
    assert_fails_with(read(&ambiguous, ""), &["'Probe'", "id=1", "id=none"]);
    assert_eq!(unwrap_table(read(&ambiguous, r#""id": "none""#)).taxa().len(), 4);
    assert_eq!(
        unwrap_table(read(prepend_column("APHID", |i| (i % 3 * i).to_string()), "")).taxa().len(),
        4
    );
}

#[test]
fn repeated_ids_are_groups_or_an_error() {
    let grouped = read(prepend_column("site", |i| format!("L{}", i / 3)), "").unwrap();
    assert!(
        grouped.has_generated_ids
            && format_variables(&grouped.metadata).starts_with("site=L0,L0,L0,L1")
    );
    let merged =
        prepend_column("lake,sample", |i| format!("{},S{i}", if i % 4 == 0 { "Tarn" } else { "" }));
    assert_eq!(unwrap_table(read(merged, "")).sample_ids()[11], "S11");
    assert_fails_with(
        read(prepend_column("site", |i| format!("L{}", i % 11)), ""),
        &["'L0'", "line 2", "line 13"],
    );
    assert_fails_with(read("site,a,b\nA,1,0\n,2,4\nC,3,3\n", ""), &["line 3", "no name"]);
    assert_fails_with(read("site,a,b,a\nA,1,0,2\n", ""), &["'a'", "column 2", "column 4"]);
}

#[test]
fn columns_that_may_not_be_taxa_are_refused() {
    let leading = |heading: &str, cell: fn(usize) -> String| {
        (prepend_column(&format!("site,{heading}"), |i| format!("S{i},{}", cell(i))), "columns=3-5")
    };
    for (text, remedy) in [
        leading("Depth (m)", |i| (i % 5).to_string()),
        leading("Jahr", |i| (2019 + i / 5).to_string()),
        leading("Grazing", |i| (1 + i / 4).to_string()),
        leading("DOC", |i| format!("{i}.25")),
        (create_table("site,", ",latitude", |i| (format!("S{i},"), ",45".into())), "columns=2-4"),
        (prepend_column("site,cows,soil", |i| format!("S{i},{},clay", i % 2)), "columns=4-6"),
    ] {
        assert_fails_with(read(&text, ""), &["may not be taxa", remedy]);
        assert_eq!(unwrap_table(read(&text, r#""columns": "aa:cc""#)).taxa().len(), 3);
        assert_eq!(unwrap_table(read(&text, r#""expect": "measurements""#)).taxa().len(), 4);
    }
    let code = prepend_column("site,LAT", |i| format!("S{i},{}", i / 10));
    assert_eq!(unwrap_table(read(code, "")).taxa().len(), 4);
}

#[test]
fn variables_among_features_or_samples_are_refused() {
    let barplot = "index,Unassigned;__,k__A;p__B,k__A;p__C,k__A;p__D,k__A;__,days\nA,0,1,2,3,4,0\nB,1,0,0,2,2,84\n";
    assert_fails_with(read(barplot, ""), &["'days'", "columns=2-6"]);
    assert_fails_with(
        read("OTU,length,N,S\nq,253,1,0\nr,251,2,4\n", ""),
        &["may not be samples: 'length'"],
    );
}

#[test]
fn humann_counts_each_function_once() {
    let text =
        "# Pathway\tN\tS\nUNMAPPED\t9\t9\nPWY-1: q\t3\t0\nPWY-1: q|g__A.s__B\t3\t0\nPWY-2\t2\t4\n";
    assert_eq!(format_table(read(text, "")), "N S | PWY-1: q PWY-2 | 3 2 0 4");
}

#[test]
fn a_taxon_with_codes_is_not_metadata() {
    assert_fails_with(read("site,a,b\nA,1,+\nB,2,r\nC,3,\n", ""), &["'+'", "line 2", "'b'"]);
    assert_fails_with(read("site,a,b\nA,1,lots\nB,2,0\nC,3,4\n", ""), &["'lots'"]);
    assert_fails_with(read("site,a,b\nA,1,<1\nB,2,0\nC,3,4\n", r#""expect": "mixed""#), &["'<1'"]);
}

#[test]
fn columns_are_chosen_by_position_and_name() {
    let text = "site,a,b-1,c,d\nA,1,2,3,4\n";
    assert_eq!(format_table(read(text, r#""columns": "2,c:d""#)), "A | a c d | 1 3 4");
    assert_eq!(format_table(read(text, r#""columns": "b-1""#)), "A | b-1 | 2");
    assert_eq!(format_variables(&read(text, r#""columns": "3-4""#).unwrap().metadata), "a#=1 d#=4");
    assert_fails_with(read(text, r#""columns": "2-9""#), &["'9'", "5 columns"]);
    assert_fails_with(read(text, r#""columns": "4-2""#), &["backwards"]);
}

#[test]
fn blanks_are_absences_only_where_no_cell_is_zero() {
    let text = "site,a,b\nA,1,\nB,,4\n";
    assert_eq!(format_table(read(text, "")), "A B | a b | 1 0 0 4");
    assert_has_note(&read(text, ""), "2 blank cells");
    assert_eq!(format_table(read(text, r#""expect": "measurements""#)), "A B | a b | 1 NaN NaN 4");
    assert_eq!(format_table(read("site,a,b\nA,NA,\nB,0,4\n", "")), "A B | a b | NaN NaN 0 4");
}

#[test]
fn totals_are_dropped_wherever_they_are() {
    let text = "site,Total reads,a,SUM,b\nA,3,1,0,2\nNorth Total,3,1,0,2\nB,9,2,3,4\nSum,12,3,3,6\nMean,6,1.5,1.5,3\n";
    assert_eq!(format_table(read(text, "")), "A B | a SUM b | 1 0 2 2 3 4");
    let unnamed = "plot,a,b,c,d\n1,1,0,2,1\n2,2,3,4,0\n3,0,1,1,5\n4,7,0,0,2\n,10,4,7,8\n";
    assert_eq!(unwrap_table(read(unnamed, "")).sample_ids(), ["1", "2", "3", "4"]);
}

#[test]
fn names_give_the_orientation() {
    let samples = |text: &str, json: &str| unwrap_table(read(text, json)).sample_ids().join(" ");
    for (text, expected) in [
        ("No.,Species,N,S\n1,q,1,0\n2,r,2,4\n", "N S"),
        ("Code,Common name,N,S\nQ,quail,1,0\nR,rail,2,4\n", "N S"),
        ("Taxon,N,S\nBaetis,1,0\nLeuctra,2,4\n", "N S"),
        (",N,S\nCarex nigra,1,0\nPoa annua,2,4\n", "N S"),
        ("id,N,S\nASV_1,1,0\nASV_2,2,4\n", "N S"),
        (",N,S,Phylum,Class\nq,1,0,Aa,Bb\nr,2,4,Cc,Dd\n", "N S"),
        ("Family,Species,N,S\nPoaceae,annua,1,0\nPoaceae,alpina,2,4\n", "N S"),
        (",Site 1,Site 2\nq,1,0\nr,2,4\n", "Site 1 Site 2"),
        ("Species,Carex nigra,Poa annua\nN,1,0\nS,2,4\n", "N S"),
        ("site,q,r\nSP1,1,0\nSP2,2,4\n", "SP1 SP2"),
    ] {
        assert_eq!(samples(text, ""), expected, "{text}");
    }
    let hosts = "host,q,r\nCarex nigra,1,0\nPoa annua,2,4\n";
    assert_fails_with(read(hosts, ""), &["taxa_in_rows", "samples_in_rows"]);
    assert_eq!(samples(hosts, r#""taxa_in_rows": true"#), "q r");
    assert_fails_with(read("Species,q,r\nA1,1,0\nA2,2,4\n", ""), &["taxa_in_rows"]);
    let measured = r#""expect": "measurements""#;
    assert_eq!(samples("species,height,mass\nq,1,0\nr,2,4\n", measured), "q r");
    assert_eq!(samples("species,S1,S2\nq,1,0\nr,2,4\n", measured), "S1 S2");
}

#[test]
fn rows_that_describe_samples_are_metadata() {
    let input = read("taxon,N,S\nHabitat,wet,dry\nDepth,3,9\nq,1,0\nr,2,4\n", "");
    assert_eq!(format_variables(&input.as_ref().unwrap().metadata), "Habitat=wet,dry Depth#=3,9");
    assert_eq!(format_table(input), "N S | q r | 1 2 0 4");
}

#[test]
fn a_header_of_numbers_is_distinguished_from_data() {
    assert_eq!(format_table(read("0,1,2\n5,0,3\n0,4,4\n", "")), "1 2 | 0 1 2 | 5 0 3 0 4 4");
    assert_eq!(format_table(read("5,0,3\n0,4,4\n", "")), "1 2 | V1 V2 V3 | 5 0 3 0 4 4");
    let ambiguous = "north,7,3,9\nsouth,0,4,4\n";
    assert_fails_with(read(ambiguous, ""), &["line 1", "header="]);
    assert_eq!(
        unwrap_table(read(ambiguous, r#""header": false"#)).sample_ids(),
        ["north", "south"]
    );
}

#[test]
fn mixed_columns_keep_their_types() {
    let input = read("site;soil;pH\nA;clay;6,5\nB;sand;NA\n", r#""expect": "mixed""#).unwrap();
    let Data::Mixed { ids, variables: found } = input.data else { panic!("not mixed") };
    assert_eq!(
        (ids.concat(), format_variables(&found)),
        ("AB".into(), "soil=clay,sand pH#=6.5,?".into())
    );
}
