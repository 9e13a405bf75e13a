use super::*;

const SIMILARITIES: &str = r#""input": "similarities""#;

#[track_caller]
fn format_pairs(text: &str, json: &str) -> String {
    format!("{:?}", unwrap_pairs(read(text, json)).1.values())
}

#[test]
fn a_missing_pair_is_not_zero() {
    for text in [",A,B,C\nA,0,1,NA\nB,1,0,3\nC,NA,3,0\n", ",A,B,C\nA,0,,\nB,1,0,\nC,,3,0\n"] {
        assert_eq!(format_pairs(text, ""), "[1.0, NaN, 3.0]");
        assert_has_note(&read(text, ""), "1 pair");
    }
    assert_eq!(format_pairs("A B 1\nB C 3\nC D 6\n", ""), "[1.0, NaN, 3.0, NaN, NaN, 6.0]");
}

#[test]
fn a_nearly_symmetric_matrix_is_never_a_table() {
    let rows = ["0,1,2,4", "1,0,3,5", "2,3,0,6", "4,7,6,0"];
    let labelled = |ids: [&str; 4]| {
        ids.iter().zip(rows).map(|(id, row)| format!("\n{id},{row}")).collect::<String>()
    };
    let named = ",A,B,C,D".to_owned() + &labelled(["A", "B", "C", "D"]);
    assert_fails_with(read(&named, ""), &["row 'D', column 'B' is 7", "row 'B', column 'D' is 5"]);
    assert_eq!(unwrap_table(read(&named, r#""input": "table""#)).taxa().len(), 4);
    assert_fails_with(
        read(",V1,V2,V3,V4".to_owned() + &labelled(["1", "2", "3", "4"]), ""),
        &["not symmetric"],
    );
    assert_fails_with(read(rows.join("\n"), ""), &["not symmetric"]);
    assert_eq!(format_pairs(",A,B\nA,0,0.30000000000000004\nB,0.3,1e-17\n", ""), "[0.3]");
}

#[test]
fn a_square_table_of_taxa_stays_a_table() {
    for text in [
        ",1,2,3,4\n1,0,5,0,2\n2,1,0,0,9\n3,4,4,0,0\n4,0,1,7,0\n",
        ",a,b,c,d\nA,1,1,1,1\nB,1,1,1,1\nC,1,1,1,0\nD,1,1,1,1\n",
        ",a,b,c,d\nA,1,0,0,0\nB,1,1,0,0\nC,1,1,1,0\nD,1,1,1,1\n",
    ] {
        assert_eq!(unwrap_table(read(text, "")).taxa().len(), 4, "{text}");
    }
    assert_fails_with(read("site,a,b\nA,1,0\nB,2,4\nC,1,1\n", SIMILARITIES), &["not a square"]);
}

#[test]
fn similarities_are_read_only_on_request() {
    let square = ",A,B,C\nA,100,75,50\nB,75,100,0\nC,50,0,100\n";
    let primer = "Marsh\n,A,B,C\nA,,,\nB,75,,\nC,50,0,\n\nHabitat,wet,dry,wet\n";
    let titled = "Jaccard similarity\n,A,B,C\nA,,,\nB,0.75,,\nC,0.5,0,\n";
    let listed = "a,b,similarity\nA,B,0.75\nA,C,0.5\nB,C,0\n";
    assert_fails_with(read(square, r#""input": "distances""#), &["row 'A', column 'A' is 100"]);
    for text in [square, primer, titled, listed] {
        assert_fails_with(read(text, ""), &["input=similarities"]);
        assert_eq!(format_pairs(text, SIMILARITIES), "[0.25, 0.5, 1.0]");
    }
    assert_eq!(
        format_variables(&read(primer, SIMILARITIES).unwrap().metadata),
        "Habitat=wet,dry,wet"
    );
}

#[test]
fn totals_are_not_a_sample() {
    let text = ",A,B,C,Total\nA,0,1,2,3\nB,1,0,3,4\nC,2,3,0,5\nTotal,3,4,5,12\n";
    assert_eq!(format_pairs(text, ""), "[1.0, 2.0, 3.0]");
    assert_fails_with(
        read(",A,B,C\nA,0,1,2\nB,1,0,3\nC,2,3,0\nZ,3,4,5\n", ""),
        &["Rows without a column: 'Z'"],
    );
}

#[test]
fn names_that_r_rewrote_still_match() {
    let (ids, _) = unwrap_pairs(read(",X01,pond.2,c\n01,0,1,2\npond-2,1,0,3\nc,2,3,0\n", ""));
    assert_eq!(ids, ["01", "pond-2", "c"]);
    let (ids, _) = unwrap_pairs(read("3\n7\n8 1\n9 2 3\n", ""));
    assert_eq!(ids, ["7", "8", "9"]);
}

#[test]
fn errors_give_their_location() {
    for (text, fragments) in [
        (",A,B,C\nA,0,1,2\nB,1,0,-3\nC,2,-3,0\n", &["'B' and 'C'", "negative"][..]),
        (",A,B,C\nA,0,1,2\nB,1,1,3\nC,2,3,0\n", &["diagonal", "row 'B'"]),
        (",A,B,C\nA,0,1,2\nb,1,0,3\nC,2,3,0\n", &["'b'", "'B'"]),
        (",A,B,C,D,E\nA,0,1,2,4,7\nB,1,0,3,5,8\nC,2,3,0,6,9\n", &["'D', 'E'"]),
        (",A,B,C\nA,0,1,2\nB,1,0,x\nC,2,3,0\n", &["'x'", "line 3"]),
        ("4\nA\nB 1\nC 2 3\nD 4 5\n", &["4 samples", "truncated"]),
        (",p,q,value\n1,A,A,0\n2,A,A,0\n3,A,A,0\n", &["long table"]),
        ("3\nA\nB 1\nA 2 3\n", &["'A'", "line 2", "line 4"]),
        ("B A 1\nC A 2\nC B 3\nB A 4\n", &["line 4", "second value"]),
    ] {
        assert_fails_with(read(text, ""), fragments);
    }
}

#[test]
fn ids_may_be_in_the_last_column() {
    let (ids, triangle) = unwrap_pairs(read("C,B,A,plot\n2,1,0,A\n3,0,1,B\n0,3,2,C\n", ""));
    assert_eq!((ids.concat().as_str(), triangle.values()), ("ABC", &[1.0, 2.0, 3.0][..]));
}

#[test]
fn unmarked_similarities_are_detected_by_their_fit() {
    let create_triangle = |convert: fn(f64) -> f64| {
        let get_distance =
            |i: usize, j: usize| ((i - j) as f64).hypot((i % 3).abs_diff(j % 3) as f64) / 13.0;
        let format_row = |i| {
            (0..i).fold(format!("\nS{i}"), |row, j| {
                format!("{row},{:.3}", convert(get_distance(i, j)))
            })
        };
        (0..12).map(|i| format!(",S{i}")).chain((0..12).map(format_row)).collect::<String>()
    };
    assert_eq!(unwrap_pairs(read(create_triangle(|d| d), "")).0.len(), 12);
    let remedies = list_remedies(read(create_triangle(|d| 1.0 - d), ""));
    assert_eq!(remedies, ["input=similarities", "input=distances"]);
}
