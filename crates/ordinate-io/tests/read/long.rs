use std::collections::BTreeMap;

use super::*;

#[test]
fn common_headers_need_no_option() {
    for text in [
        "Sample ID,ACCEPTED_TAXON_ID,estimated total count,stage\n,,per m2,\nA,a,1.5,1\nB,b,4,1\nB,a,1,1\nB,a,1,2\n",
        "Species;Site;Count\na;A;1,5\nb;B;4\na;B;2\n",
        ",sample,variable,value\n0,A,a,1.5\n1,B,a,2\n2,A,b,0\n3,B,b,4\n",
        "sample,taxon,value\nA,a,1\nB,b,4\nA,a,0.5\nB,a,2\nB,a,NA\nB,Total,6\nTotal,,7.5\n",
        "OTU,Sample,Abundance,Genus\na,A,1.5,Poa\nb,B,4,Carex\na,B,2,Poa\n",
    ] {
        assert_eq!(format_table(read(text, "")), "A B | a b | 1.5 0 2 4", "{text}");
    }
}

#[test]
fn two_spellings_are_merged_if_they_look_the_same_and_else_noted() {
    let input =
        read("sample,taxon,value\nA,Isoëtes,1\nB,Isoe\u{308}tes,2\nA,Poa sp,3\nB,poa  sp.,4\n", "");
    assert_has_note(&input, "'Poa sp' and 'poa sp.' as distinct taxa");
    assert_eq!(unwrap_table(input).to_dense(), [1.0, 3.0, 0.0, 2.0, 0.0, 4.0]);
    assert_has_note(
        &read("site,soil,a,b\nA,clay,1,0\nB,Clay,2,4\n", ""),
        "Merged levels of 'soil'",
    );
}

#[test]
fn visits_are_pooled_only_on_request() {
    let text = "site,soil,year,species,count\nA,clay,1,a,1\nA,clay,2,a,2\nB,sand,1,b,4\n";
    assert_fails_with(read(text, ""), &["'year'", "long=site,species,count"]);
    let pooled = read(text, r#""long": "site,species,count""#);
    assert_eq!(format_variables(&pooled.as_ref().unwrap().metadata), "soil=clay,sand");
    assert_eq!(format_table(pooled), "A B | a b | 3 0 0 4");
    let apart = read(text, r#""long": "site+year,species,5""#);
    assert_eq!(
        format_variables(&apart.as_ref().unwrap().metadata),
        "site=A,A,B soil=clay,clay,sand year#=1,2,1"
    );
    assert_eq!(format_table(apart), "A_1 A_2 B_1 | a b | 1 0 2 0 0 4");
    assert_eq!(format_table(read(text, r#""long": "site,species""#)), "A B | a b | 2 0 0 1");
}

#[test]
fn an_unknown_long_table_is_not_read_as_wide() {
    for text in ["Var1,Var2,Freq\nA,a,1\nB,a,2\nA,b,3\n", "Ort,Tier,Zahl\nA,a,1\nB,a,2\nA,b,3\n"] {
        assert_fails_with(read(text, ""), &["long="]);
    }
}

#[test]
fn errors_give_their_location() {
    for (rows, fragments) in [
        ("A,a,1\n,b,2\n", &["line 3", "no sample"][..]),
        ("A,a,1\nA,,2\n", &["line 3", "no taxon"]),
        ("A,a,1\nA,b,few\n", &["'few'", "line 3"]),
        ("A,a,1\nA,b,2,5\n", &["line 3", "4 cells"]),
        ("A,a,1e308\nA,a,1e308\n", &["infinite"]),
    ] {
        assert_fails_with(read(format!("sample,taxon,value\n{rows}"), ""), fragments);
    }
    let clash = "p,q,t,v\na_b,c,x,1\na,b_c,x,1\n";
    assert_fails_with(read(clash, r#""long": "p+q,t,v""#), &["'a_b_c'"]);
}

#[test]
fn an_empty_neon_sample_is_kept_for_the_analysis_to_name() {
    let text = "uid,sampleID,acceptedTaxonID,estimatedTotalCount\nu,A,a,3\nv,B,NA,NA\nw,C,a,\n";
    assert_eq!(format_table(read(text, "")), "A B C | a | 3 0 NaN");
}

#[test]
fn ecocomdp_keeps_locations_and_measures_apart() {
    let text = "event_id,location_id,taxon_id,variable_name,value,unit\ne,N,a,count,1,n\ne,S,a,count,2,n\n";
    assert_eq!(format_table(read(text, "")), "e_N e_S | a | 1 2");
    assert_fails_with(read(format!("{text}e,S,a,mass,9,g\n"), ""), &["'count', 'mass'"]);
}

#[test]
fn many_shuffled_rows_sum_as_a_map_does() {
    let mut sums = BTreeMap::new();
    let mut text = String::from("sample,taxon,value\n");
    for k in 0..40_000usize {
        // Names of every length that is packed, and longer.
        let (sample, taxon) = (k * k % 211, k * 31 % 97 + k % 60);
        let key = (format!("S{}{sample}", "x".repeat(sample % 20)), format!("t{taxon}"));
        text += &format!("{},{},{}\n", key.0, key.1, k % 9 + 1);
        *sums.entry(key).or_insert(0.0) += (k % 9 + 1) as f64;
    }
    let table = unwrap_table(read(text, ""));
    let mut found = BTreeMap::new();
    for (id, row) in table.sample_ids().iter().zip(table.rows()) {
        found.extend(row.iter().map(|(j, value)| ((id.clone(), table.taxa()[j].clone()), value)));
    }
    assert_eq!(found, sums);
    assert_eq!(table.sample_ids()[..3], ["S0", "Sx1", "Sxxxx4"]);
}

#[test]
fn a_partial_sample_key_is_refused() {
    for site in ["", "NA"] {
        let text = format!("site,date,species,count\nA,May,a,1\n{site},May,b,2\n");
        let outcome = read(text, r#""long": "site+date,species,count""#);
        assert_fails_with(outcome, &["line 3", "column 1 ('site')", "no sample"]);
    }
}

#[test]
fn filler_rows_are_skipped() {
    let text =
        "site,species,count,ratio\nA,a,1,0.5\n,,,#N/A\nB,b,2,1\n,,0,#DIV/0!\n0,#N/A,#DIV/0!,0\n";
    let input = read(text, r#""long": "site,species,count""#);
    assert_has_note(&input, "3 rows without a name");
    assert_eq!(format_variables(&input.as_ref().unwrap().metadata), "ratio#=0.5,1");
    assert_eq!(format_table(input), "A B | a b | 1 0 0 2");
    assert_eq!(
        format_table(read("site,a,b\nA,1,0\nB,2,4\n,0,0\n,0,#N/A\n", "")),
        "A B | a b | 1 0 2 4"
    );
}

#[test]
fn keys_are_normalized_for_spacing_and_only_taxa_for_case() {
    let text = "sample,taxon,value\nP 1,Poa annua,1\nP\u{a0}1,Poa  annua,2\np 1,POA ANNUA,4\n";
    let input = read(text, "");
    assert_has_note(&input, "'Poa annua' = 'POA ANNUA'");
    assert_has_note(&input, "'P 1' and 'p 1' as distinct samples");
    assert_eq!(format_table(input), "P 1 p 1 | Poa annua | 3 4");
}

#[test]
fn ecocomdp_without_events_separates_dates() {
    let text = "event_id,location_id,datetime,taxon_id,variable_name,value\nNA,N,2020,a,n,1\nNA,N,2021,a,n,2\n";
    assert_eq!(format_table(read(text, "")), "N_2020 N_2021 | a | 1 2");
    let mixed = format!("{text}e,N,2022,a,n,3\n");
    assert_eq!(format_table(read(mixed, "")), "NA_N_2020 NA_N_2021 e_N_2022 | a | 1 2 3");
}

#[test]
fn the_finest_taxon_column_is_read() {
    let named = "Site,Family,Binomial,Count\nA,Poaceae,Poa annua,1\nA,Poaceae,Poa alpina,2\n";
    assert_eq!(format_table(read(named, "")), "A | Poa annua Poa alpina | 1 2");
    let epithets = "Site,Genus,Species,Count\nA,Salix,alba,1\nA,Sinapis,alba,2\n";
    assert_eq!(format_table(read(epithets, "")), "A | Salix_alba Sinapis_alba | 1 2");
}
