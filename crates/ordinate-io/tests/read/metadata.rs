use ordinate_io::read_coordinates;

use super::*;

fn join(text: &str, ids: &str, excluded_ids: &[String]) -> Result<String, ReadError> {
    let ids: Vec<String> = ids.split(' ').map(String::from).collect();
    let joined = MetadataFile::from_bytes("sites", text.into(), &Default::default())?
        .join(&ids, excluded_ids)?;
    Ok(format_variables(&joined.metadata))
}

#[test]
fn samples_are_joined_by_id() {
    let qiime = "# a study\n#SampleID\tplot\tpH\n#q2:types\tcategorical\tnumeric\nC\t3\t5\n\n#lost\nB\t2\t\nA\t1\t 6.5\n";
    for (text, ids, expected) in [
        (qiime, "A B", "plot=1,2 pH#=6.5,?"),
        ("\"\",\"soil\"\n\"B\",\"sand\"\n\"A\",\"clay\"\n", "A B", "soil=clay,sand"),
        ("soil;site;pH\nsand;B;5\nclay;A;6,5\n", "A B", "soil=clay,sand pH#=6.5,5"),
        ("id,soil\n001,clay\npond-2,sand\n", "X001 pond.2", "soil=clay,sand"),
        (",site,soil\n1,2,sand\n2,1,clay\n", "1 2", "id#=2,1 soil=clay,sand"),
        ("uid,sampleID,area\nu,A,1\nv,A,1\n", "A", "uid=? area#=1"),
    ] {
        assert_eq!(join(text, ids, &[]).unwrap(), expected);
    }
}

#[test]
fn mismatches_are_named() {
    let text = "site,soil\nS7,clay\nS08,sand\n";
    assert_fails_with(join(text, "S07 S08", &[]), &["'S07'", "'S7'", "exclude="]);
    assert_eq!(join(text, "S07 S08", &["S07".into()]).unwrap(), "soil=?,sand");
    assert_fails_with(join("site,soil\nA,clay\nA,sand\n", "A", &[]), &["lines 2 and 3", "'soil'"]);
}

#[test]
fn metadata_give_the_orientation_and_never_join_by_position() {
    let joined = |text| read_with_metadata(text, "site,soil\nS,sand\nN,clay\n", &parse_options(""));
    let input = joined(",N,S\nq,1,0\nr,2,4\n");
    assert_has_note(&input, "Transposed");
    assert_eq!(format_variables(&input.unwrap().metadata), "soil=clay,sand");
    assert_fails_with(joined("q,r\n1,0\n2,4\n"), &["no ids", "id="]);
}

#[test]
fn coordinates_are_the_axes_of_a_result() {
    let file = write_temporary_file("sample,NMDS1,NMDS2,goodness\nA,1,2,0.1\nB,3,4,0.2\n");
    let points = read_coordinates(file.path(), &Default::default()).unwrap();
    assert_eq!(points.select(&["B".into(), "A".into()]).unwrap(), [3.0, 4.0, 1.0, 2.0]);
    assert_fails_with(points.select(&["C".into()]), &["'C'"]);
    assert_fails_with(
        read_coordinates(write_temporary_file("id,x,y\nA,1,\nB,3,4\n").path(), &Default::default()),
        &["'A'", "'y'"],
    );
}

#[test]
fn types_depend_only_on_the_retained_samples() {
    for extra_row in ["blank,none", "#units,mg/L", "C,high"] {
        let text = format!("sample,dose\n{extra_row}\nA,0\nB,5\n");
        assert_eq!(join(&text, "A B", &[]).unwrap(), "dose#=0,5");
    }
    let text = "sample,dose\nA,0\nB,5\nC,high\n";
    assert_eq!(join(text, "A B C", &["C".into()]).unwrap(), "dose#=0,5,?");
    assert_eq!(join(text, "A B C", &[]).unwrap(), "dose=0,5,high");
    assert_eq!(join("sample,dose\nA,0\nB,Not collected\n", "A B", &[]).unwrap(), "dose#=0,?");
}

#[test]
fn qiime2_directives_are_followed() {
    let header = "# study\n#a\tcomment\twith\ttabs\n#SampleID\tregion\tday\n#q2:types\tCategorical\tNumeric\n";
    let join_rows = |rows: &str| join(&format!("{header}{rows}"), "A B", &[]);
    assert_eq!(
        join_rows("#units\t\tdays\nA\tNA\t01\nB\t\t02\n").unwrap(),
        "region=NA,? day#=01,02"
    );
    assert_eq!(join_rows("A\tmissing\t1\nB\t2\t2\n").unwrap(), "region=missing,2 day#=1,2");
    let insdc = "#q2:missing\tINSDC:missing\tINSDC:missing\nA\tmissing\t1\nB\tEU\tnot provided\n";
    assert_eq!(join_rows(insdc).unwrap(), "region=?,EU day#=1,?");
    assert_fails_with(
        join_rows("A\tEU\t1\nB\tEU\tlate\n"),
        &["line 6", "'late'", "declared numeric"],
    );
    assert_fails_with(
        join_rows("#q2:missing\tno-missing\nA\tEU\t1\nB\t\t2\n"),
        &["line 7", "requires"],
    );
    let comments = "#a\tcomment\n#SampleID\tsoil\nA\tclay\n#too\tmany\tcells\nB\tsand\n";
    assert_eq!(join(comments, "A B", &[]).unwrap(), "soil=clay,sand");
}

#[test]
fn levels_are_merged_unless_case_may_carry_meaning() {
    for (levels, expected) in [
        (["grazed", "Grazed", "Grazed"], "Grazed,Grazed,Grazed"),
        (["wet fen", "wet\u{a0}fen", "wet  fen\u{200b}"], "wet fen,wet fen,wet fen"),
        (["No", "no", "Yes"], "No,No,Yes"),
        (["A", "a", "B"], "A,a,B"),
        (["AA", "Aa", "aa"], "AA,Aa,aa"),
        (["AaBb", "aabb", "AABB"], "AaBb,aabb,AABB"),
    ] {
        let text = format!("sample,g\nA,{}\nB,{}\nC,{}\n", levels[0], levels[1], levels[2]);
        assert_eq!(join(&text, "A B C", &[]).unwrap(), format!("g={expected}"));
    }
}

#[test]
fn compound_keys_are_inferred_from_the_ids() {
    let text = "soil,year,site\nclay,2020,N_1\nsand,2021,N_1\npeat,2020,S\n";
    let joined = join(text, "N_1_2021 S_2020", &[]).unwrap();
    assert_eq!(joined, "soil=sand,peat year#=2021,2020 site=N_1,S");
}

#[test]
fn notes_name_files_without_directories_and_round_trip() {
    let input = read_with_metadata(
        "site,a,b\nN,1,\nS,2,4\n",
        "site,soil\nS,sand\nN,clay\n",
        &parse_options(""),
    );
    assert_has_note(&input, "1 variable from sites.csv by 'site'");
    let notes = input.unwrap().notes;
    assert_eq!(Vec::from_iter(notes.iter().map(|note| note.changes_data())), [false, true, false]);
    let json = serde_json::to_string(&notes).unwrap();
    assert!(json.contains(r#"{"code":"blanks_as_absences","cell_count":1}"#), "{json}");
    assert_eq!(serde_json::from_str::<Vec<ordinate_core::ReadNote>>(&json).unwrap(), notes);
}
