//! Remedies are verified by reading with them.

use super::*;

#[test]
fn a_long_table_is_recognized_by_its_dependencies() {
    let format_row = |k: usize| {
        let (taxon, sample) = (k / 4, k % 4);
        format!(
            "\nZotu{taxon},R{sample},{},{}aceae,0.{taxon}",
            k * k % 13 + 1,
            ["Po", "Ros"][taxon % 2]
        )
    };
    let text = "Variant,Library,Size,Family,Support".to_owned()
        + &(0..24).map(format_row).collect::<String>();
    assert_eq!(list_remedies(read(text, "")), ["long=Library,Variant,Size"]);
}

#[test]
fn visits_are_offered_as_part_of_the_key() {
    let text = "site,year,species,count\nA,1,a,1\nA,2,a,2\nB,1,b,4\n";
    assert_eq!(
        list_remedies(read(text, "")),
        ["long=site+year,species,count", "long=site,species,count"]
    );
}

#[test]
fn a_remedy_includes_the_setting_that_it_requires() {
    let text = "Lake,North,North,South\nPoa annua,1,0,3\nCarex nigra,2,4,0\n";
    assert_eq!(list_remedies(read(text, ""))[0], "taxa_in_rows header=no");
    assert_eq!(list_remedies(read(text, r#""taxa_in_rows": true"#)), ["header=no"]);
    let input = read(text, r#""taxa_in_rows": true, "header": false"#);
    assert_eq!(format_variables(&input.as_ref().unwrap().metadata), "Lake=North,North,South");
    assert_eq!(get_shape(&unwrap_table(input)), (3, 2));
}

#[test]
fn remedies_that_fail_are_omitted_or_marked() {
    assert!(list_remedies(read("site;a;b\nA;1,5;0\nB;2.5;4\n", "")).is_empty());
    assert_fails_with(read("site,a,b\nA,+,0\nB,2,?\n", ""), &["unverified", "cover_scale=domin"]);
}

#[test]
fn a_metadata_file_gets_no_remedy_that_applies_to_the_table() {
    let outcome = read_with_metadata("site,a\nA,1\n", "site,soil\nA,\"clay\n", &parse_options(""));
    assert!(outcome.as_ref().unwrap_err().file.ends_with("sites.csv"));
    assert!(list_remedies(outcome).is_empty());
}

#[test]
fn a_table_of_measurements_gets_no_column_range() {
    let text = "site,Ca,Mg,Fe,pH\nA,519.4,90,40.9,2.7\nB,356.7,70.7,39,2.8\n";
    assert_eq!(list_remedies(read(text, "")), ["columns=COLUMNS", "distance=euclidean"]);
}
