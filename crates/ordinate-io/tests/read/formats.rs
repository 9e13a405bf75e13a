//! The details of other programs' formats. `samples` reads one table in each of them.

use super::*;

const INVERTEBRATES: &str =
    "uid,sampleID,acceptedTaxonID,estimatedTotalCount\n1,A,a,10\n2,B,a,10\n";

#[test]
fn neon_amounts_are_divided_by_effort() {
    let read_joined =
        |field_data: &str, options| read_with_metadata(INVERTEBRATES, field_data, &options);
    let complete = "sampleID,benthicArea\nB,0.25\nA,0.5\n";
    assert_eq!(format_table(read_joined(complete, parse_options(""))), "A B | a | 20 40");
    assert_eq!(
        format_table(read_joined(complete, parse_options(r#""no_effort": true"#))),
        "A B | a | 10 10"
    );
    let incomplete = "sampleID,benthicArea\nB,NA\nA,0.5\n";
    assert_eq!(
        list_remedies(read_joined(incomplete, parse_options(""))),
        ["no_effort", "exclude=IDS"]
    );
    let options = ReadOptions { excluded_sample_ids: vec!["B".into()], ..Default::default() };
    assert_eq!(format_table(read_joined(incomplete, options)), "A B | a | 20 NaN");
    assert_has_note(&read(INVERTEBRATES, ""), "not divided");
    let zooplankton = "sampleID,taxonID,adjCountPerBottle,towsTrapsVolume\nA,a,10,5\n";
    assert_eq!(format_table(read(zooplankton, "")), "A | a | 2");
}

#[test]
fn a_repeated_neon_uid_counts_once() {
    let input = read(format!("{INVERTEBRATES}1,A,a,10\n3,A,a,10\n"), "");
    assert_has_note(&input, "1 row with the uid");
    assert_eq!(format_table(input), "A B | a | 20 10");
    assert_fails_with(read(format!("{INVERTEBRATES}1,A,a,11\n"), ""), &["lines 2 and 4"]);
    let other = read("uid,site,species,n\nkim,A,a,1\nkim,A,a,1\n", r#""long": "site,species,n""#);
    assert_eq!(format_table(other), "A | a | 2");
}

#[test]
fn neon_birds_omit_incidentals_and_join_by_the_compound_key() {
    let counts = "plotID,pointID,eventID,pointCountMinute,taxonID,clusterSize\n\
                  P_1,A,e,1,a,1\nP_1,A,e,88,b,40\nP_1,B,e,2,a,3\n";
    let points = "uid,eventID,plotID,pointID,cover\n1,e,P_1,B,open\n2,e,P_1,A,wood\n";
    let input = read_with_metadata(counts, points, &parse_options(""));
    assert!(format_variables(&input.as_ref().unwrap().metadata).contains("cover=wood,open"));
    assert_eq!(format_table(input), "P_1_A_e P_1_B_e | a | 1 3");
}

#[test]
fn a_neon_download_is_stacked_by_column_name_and_latest_publication() {
    let get_name = |month, year| {
        format!("d/NEON.D01.S.DP1.20120.001.inv_taxonomyProcessed.{month}.basic.{year}.csv")
    };
    let archive = create_zip(&[
        (&get_name("2021-07", 2024), INVERTEBRATES),
        (
            &get_name("2021-07", 2022),
            "uid,sampleID,acceptedTaxonID,estimatedTotalCount\n9,A,a,99\n",
        ),
        (
            &get_name("2021-08", 2024),
            "sampleID,uid,remarks,estimatedTotalCount,acceptedTaxonID\nC,3,\"x,y\",5,b\n",
        ),
        ("d/readme.txt", ""),
    ]);
    let input = read(archive, "");
    assert_has_note(&input, "Stacked 2 files");
    assert_eq!(format_table(input), "A B C | a b | 10 0 10 0 0 5");
}

#[test]
fn ranks_are_unstacked_only_if_parents_hold_their_children() {
    let create_table =
        |parent| format!("id,S1,S2\nk__A,{parent},5\nk__A;p__B,3,5\nk__A;p__C,4,0\n");
    assert_eq!(format_table(read(create_table(7), "")), "S1 S2 | B C | 3 4 5 0");
    assert_eq!(format_table(read(create_table(7), r#""rank": "kingdom""#)), "S1 S2 | A | 7 5");
    assert_eq!(unwrap_table(read(create_table(1), "")).taxa().len(), 3);
    let biom = r#"{"rows": [{"id": "k__A"}, {"id": "k__A|p__B"}, {"id": "k__A|p__C"}], "columns": [{"id": "S"}],
        "matrix_type": "dense", "data": [[100], [60], [40]]}"#;
    assert!(!read(biom, "").unwrap().is_sequence_counts);
    assert_eq!(format_table(read(biom, "")), "S | B C | 60 40");
}

#[test]
fn a_mothur_summary_keeps_short_lineages_and_distinguishes_names() {
    let text = "taxlevel\trankID\ttaxon\tdaughterlevels\ttotal\tS\n0\t0\tRoot\t3\t7\t7\n1\t0.1\tA\t1\t1\t1\n\
                2\t0.1.1\tother\t0\t1\t1\n1\t0.2\tB\t1\t2\t2\n2\t0.2.1\tother\t0\t2\t2\n1\t0.3\tC\t0\t4\t4\n";
    assert_eq!(format_table(read(text, "")), "S | other (0.1.1) other (0.2.1) C | 1 2 4");
    assert_eq!(format_table(read(text, r#""rank": "kingdom""#)), "S | A B C | 1 2 4");
    let truncated =
        "#Compressed Format\n#1,A\t2,B\nRepresentative_Sequence\ttotal\tA\tB\nq\t9\t1,4\n";
    assert_fails_with(read(truncated, ""), &["mothur count table", "truncated"]);
}

#[test]
fn canoco_has_strict_and_free_forms() {
    let names = "Poa ann Carex   unused  \nA               C\n";
    let strict = format!("Title\n(I2,2(I3,F3.0))      2\n 1  1  4  2  5\n 3  2  6\n00\n{names}");
    assert_eq!(format_table(read(&strict, "")), "A C | Poa ann Carex | 4 5 0 6");
    assert_eq!(
        format_table(read(&strict, r#""cover_scale": "domin""#)),
        "A C | Poa ann Carex | 7 18 0 29.5"
    );
    assert_eq!(
        format_table(read("Title\nFREE\n2 2\n4 5\n0\n6\na       b\nA       B\n", "")),
        "A B | a b | 4 5 0 6"
    );
    assert_fails_with(read("Title\n(I2,2F3.0)\n2\n 1  4  5\n", ""), &["CANOCO", "truncated"]);
}

#[test]
fn sequencing_formats_with_whole_numbers_are_counts() {
    let is_counts = |name: &str| {
        read(std::fs::read(format!("tests/samples/table/{name}")).unwrap(), "")
            .unwrap()
            .is_sequence_counts
    };
    let counts =
        ["table.qza", "classic.tsv", "mothur.shared", "compressed.count_table", "bracken.tsv"];
    assert!(counts.into_iter().all(is_counts));
    assert!(!["plain.csv", "metaphlan.txt", "humann4.tsv"].into_iter().any(is_counts));
    assert!(!read("#OTU ID\tA\tB\nq\t2.5\t1\n", "").unwrap().is_sequence_counts);
    let dada2 = format!("\"{0}A\" \"{0}C\"\n\"S1\" 5 0\n\"S2\" 2 9\n", "ACGT".repeat(20));
    assert!(read(dada2, "").unwrap().is_sequence_counts);
}
