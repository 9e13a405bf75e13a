//! Cover codes, recoding and repeated taxon names.

use ordinate_io::Recoding;

use super::*;

const RELEVES: &str = "species,R1,R2,R3\nPoa annua,+,.,2a\nCarex nigra,5,r,2\n";

#[test]
fn cover_codes_need_a_scale_or_an_analysis_of_presences() {
    assert_eq!(
        list_remedies(read(RELEVES, "")),
        ["cover_scale=braun-blanquet", "binary", "recode=CODE=VALUE"]
    );
    let read_values = |text, json| unwrap_table(read(text, json)).to_dense();
    assert_eq!(
        read_values(RELEVES, r#""cover_scale": "braun-blanquet""#),
        [0.5, 87.5, 0.0, 0.1, 10.0, 15.0]
    );
    assert_eq!(read_values(RELEVES, r#""presence_only": true"#), [1.0, 1.0, 0.0, 1.0, 1.0, 1.0]);
    let long = "plot,species,cover\nA,a,10\nA,b,+\nB,a,4\n";
    assert_eq!(read_values(long, r#""cover_scale": "domin""#), [95.5, 0.1, 7.0, 0.0]);
    assert_fails_with(
        read(long, r#""cover_scale": "braun-blanquet""#),
        &["line 2", "'10' is not a code"],
    );
}

#[test]
fn codes_are_replaced_before_columns_are_classified() {
    let recode: Recoding = "T=0.1, NC=NA,-999=NA,few=2".parse().unwrap();
    assert_eq!(recode.to_string(), "T=0.1,NC=NA,-999=NA,few=2");
    let json = format!(r#""recode": {}"#, serde_json::to_string(&recode).unwrap());
    let input = read("site,a,b,c\nA,T,few,0\nB,-999.0,NC,3\n", &json);
    assert_has_note(&input, "'NC' as missing");
    assert_eq!(format_table(input), "A B | a b c | 0.1 2 0 NaN NaN 3");
    assert!(["T", "T=x", "T=inf", "T=1,T=2"].iter().all(|text| text.parse::<Recoding>().is_err()));
}

#[test]
fn repeated_taxon_names_are_summed_or_kept_on_request() {
    for text in ["site,q,r,q\nA1,1,0,2\nA2,3,4,0\n", "taxon,A1,A2\nq,1,3\nr,0,4\nq,2,0\n"] {
        assert_eq!(list_remedies(read(text, "")), ["duplicate_taxa=sum", "duplicate_taxa=keep"]);
        assert_eq!(format_table(read(text, r#""duplicate_taxa": "sum""#)), "A1 A2 | q r | 3 0 3 4");
        assert_eq!(
            format_table(read(text, r#""duplicate_taxa": "keep""#)),
            "A1 A2 | q r q.1 | 1 0 2 3 4 0"
        );
    }
}

#[test]
fn taxa_that_differ_in_case_are_merged_unless_kept() {
    let text = "site,Carex,CAR,CAREX,Car\nA,1,5,2,6\n";
    assert_eq!(format_table(read(text, "")), "A | Carex CAR Car | 3 5 6");
    for json in [r#""duplicate_taxa": "keep""#, r#""expect": "measurements""#] {
        assert_eq!(unwrap_table(read(text, json)).taxa().len(), 4);
    }
}

#[test]
fn default_options_serialize_without_the_optional_fields() {
    let value = serde_json::to_value(ReadOptions::default()).unwrap();
    let keys = Vec::from_iter(value.as_object().unwrap().keys().cloned()).join(" ");
    assert_eq!(keys, "input expect columns id taxa_in_rows long sheet rank label decimal header");
}
