//! Evidence from the data for the roles of rows and columns.

use ordinate_core::ColumnRole;

use super::*;

const GENERA: [&str; 8] = ["Acer", "Briza", "Carex", "Dryas", "Erica", "Fagus", "Geum", "Holcus"];

fn get_count(i: usize, j: usize) -> usize {
    ((i * i * 7 + j * 11 + i * j * 5) % 23).saturating_sub(8)
}

/// Twelve samples of eight taxa, after a column whose cells are `get_cell(sample, row_total)`.
fn create_table(heading: &str, get_cell: impl Fn(usize, usize) -> String) -> String {
    let format_row = |i| {
        let counts = (0..GENERA.len()).map(|j| get_count(i, j));
        let cells: String = counts.clone().map(|count| format!(",{count}")).collect();
        format!("S{i},{}{cells}\n", get_cell(i, counts.sum()))
    };
    format!("site,{heading},{}\n{}", GENERA.join(","), (0..12).map(format_row).collect::<String>())
}

#[test]
fn columns_unlike_their_neighbors_are_refused() {
    for text in [
        create_table("Water_Depth", |i, _| (i % 3).to_string()),
        create_table("Sward (cm)", |i, _| (i % 3).to_string()),
        create_table("Q", |_, _| "4".into()),
        create_table("Q", |i, total| (total + 100 + i * 9).to_string()),
        create_table("Q", |i, _| (i as i32 - 6).to_string()),
        create_table("Q", |i, _| (7 + i % 2).to_string()),
    ] {
        assert_eq!(list_remedies(read(&text, "")), ["columns=3-10"], "{text}");
        assert_eq!(unwrap_table(read(&text, r#""columns": "2-10""#)).taxa().len(), 9);
    }
    let dominant = create_table("Poa annua", |i, total| (total + 100 + i * 9).to_string());
    assert_eq!(unwrap_table(read(dominant, "")).taxa().len(), 9);
}

#[test]
fn a_variable_amid_the_taxa_splits_the_suggested_range() {
    let text = "site,Poa annua,Poa alpina,elevation,Carex nigra\nA,1,0,300,2\nB,0,4,250,1\n";
    assert_eq!(list_remedies(read(text, "")), ["columns=2-3,5"]);
}

#[test]
fn computed_rows_and_columns_are_dropped_whatever_their_names() {
    let base = create_table("Ilex", |i, _| get_count(i, 8).to_string());
    let format_margin = |label: &str, divisor: f64| {
        let get_value = |j| (0..12).map(|i| get_count(i, j)).sum::<usize>() as f64 / divisor;
        [8].into_iter()
            .chain(0..8)
            .fold(label.to_owned(), |row, j| format!("{row},{:.2}", get_value(j)))
            + "\n"
    };
    let expected = unwrap_table(read(&base, ""));
    for footer in [
        format_margin("Every plot", 12.0),
        format_margin("Yhteensä", 1.0) + &format_margin("Keskiarvo", 12.0),
    ] {
        let input = read(base.clone() + &footer, "");
        assert_has_note(&input, "of totals or summaries");
        assert_eq!(unwrap_table(input), expected);
    }
    assert_eq!(
        unwrap_table(read(create_table("Kaikki", |_, total| total.to_string()), "")).taxa(),
        GENERA
    );
}

#[test]
fn samples_named_like_totals_are_kept_unless_they_are_sums() {
    let text = "river,q,r\nSeine,1,8\nSomme,5,0\nTotal,0,3\nLoire,2,2\nShannon,9,1\n";
    assert_eq!(unwrap_table(read(text, "")).sample_count(), 5);
    let subtotals = "site,q,r\nA,1,8\nB,5,0\nSomme,6,8\nC,0,3\nD,2,2\nSomme,2,5\n";
    assert_eq!(unwrap_table(read(subtotals, "")).sample_ids(), ["A", "B", "C", "D"]);
    assert_eq!(
        unwrap_table(read("taxon,Seine,Loire,Somme\nq,1,8,0\nr,5,0,2\n", "")).sample_count(),
        3
    );
}

#[test]
fn the_orientation_follows_patterns_in_the_names() {
    let create_table = |header: &str, rows: &str| {
        let format_row =
            |(i, name)| format!("\n{name},{},{},{}", get_count(i, 1), i, get_count(i, 3));
        header.to_owned() + &rows.split(',').enumerate().map(format_row).collect::<String>()
    };
    for rows in ["Poa.annua,Carex.nigra", "P. annua,C. nigra", "Baetidae,Elmidae"] {
        assert_eq!(
            unwrap_table(read(create_table(",fen,bog,dune", rows), "")).sample_ids(),
            ["fen", "bog", "dune"]
        );
    }
    for (header, rows) in [
        ("code,R01,R02,R03", "POAN,CANI,JUEF,SACI"),
        ("site,R01,R02,R03", "Poaannu,Carnigr,Juneffu,Salcine,Bromoll"),
        (",fen,bog,dune", "Briza,Carex,Erica,Fagus"),
    ] {
        assert_eq!(
            list_remedies(read(create_table(header, rows), "")),
            ["taxa_in_rows", "samples_in_rows"]
        );
    }
    let percentages = ",K1,K2,K3,K4\n11,50,10,0,25\n27,50,20,5,25\n35,0,30,5,25\n48,0,40,90,25\n";
    assert_eq!(list_remedies(read(percentages, "")), ["taxa_in_rows", "samples_in_rows"]);
}

#[test]
fn everything_after_the_blank_row_of_a_primer_sheet_is_metadata() {
    let data =
        "Estuary\n,K1,K2,P1,P2\nAbra alba,1,0,2,9\nMya arenaria,1,5,0,5\nNereis virens,0,3,3,1\n\n";
    for (footer, expected) in [
        ("Shore,1,2,1,2", "Shore#=1,2,1,2"),
        ("Impact,0,0,1,1", "Impact#=0,0,1,1"),
        ("Creek,R,R,P,P\nMud,12,0,40,3", "Creek=R,R,P,P Mud#=12,0,40,3"),
    ] {
        let input = read(format!("{data}{footer}\n"), "");
        assert_eq!(format_variables(&input.as_ref().unwrap().metadata), expected);
        assert_eq!(unwrap_table(input).taxa().len(), 3);
    }
    for footer in ["Ulva lactuca,1,1,2,2", "Oligochaeta,4,0,7,1"] {
        assert_eq!(unwrap_table(read(format!("{data}{footer}\n"), "")).taxa().len(), 4);
    }
}

#[test]
fn every_column_has_a_role() {
    use ColumnRole::*;
    let list_roles = |text| {
        Vec::from_iter(read(text, "").unwrap().columns.into_iter().map(|column| column.role))
    };
    assert_eq!(
        list_roles("site,soil,a,b,Total\nA,clay,1,0,1\nB,sand,2,4,6\n"),
        [Id, Metadata, Data, Data, Dropped]
    );
    let long = "site,soil,species,stage,count\nA,clay,a,egg,1\nA,clay,b,adult,2\n";
    assert_eq!(list_roles(long), [LongSample, Metadata, LongTaxon, Dropped, LongValue]);
    assert_eq!(list_roles(",A,B\nA,0,1\nB,1,0\n"), [Id, Data, Data]);
}

#[test]
fn a_ubiquitous_taxon_among_presences_is_not_suspect() {
    let format_row = |i: usize| format!("\nS{i},{},1,{},{}", 30 + i * 7 % 5, i % 2, i % 3 / 2);
    let text = "site,depth,aa,bb,cc".to_owned() + &(0..12).map(format_row).collect::<String>();
    assert_eq!(list_remedies(read(text, "")), ["columns=3-5"]);
}
