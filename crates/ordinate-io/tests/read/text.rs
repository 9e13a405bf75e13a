//! Separators, quotes, encodings and numbers.

use proptest::prelude::*;

use super::*;

#[test]
fn decorations_do_not_change_the_table() {
    for text in [
        "```csv\nsite,a,b\n,-,-\nA,1.5,0\nB,2,4\n```\n",
        "| site | a | b |\n|:--|--:|--:|\n| A | 1.5 | 0 |\n| B | 2 | 4 |\n",
        "a,b,site\n1.5,0,A\n2,4,B\n",
        "# site,a,b\nA,1.5,0\nB,2,4\n",
        "# one,two,three\nsite,a,b\nA,1.5,0\nB,2,4\n",
        "site|a|b\nA|1.5|0\nB|2|4\n",
        "site , a , b\n A , 1.5 , 0\n B , 2 , 4\n",
        "site   a   b\nA    1.5   0\nB      2   4\n",
        "\"site\",\"a\",\"b\"\n\"A\",\"1.5\",\"0\"\n\"B\",\"2\",\"4\"\n",
        "site,a,b\nA,\"1,5\",0\nB,2,4\n",
        "site\ta\tb\nA\t1,5\t0\nB\t2\t4\n",
        "sep=;\nsite;a;b\nA;1,5;0\nB;2;4\n",
        "# made by hand, twice\nsite,a,b\nA,1.5,0\n# checked, again\nB,2,4\n",
        "Survey of 2021,,\nBy the river,,\n,,\nsite,a,b\nA,1.5,0\n,,\nB,2,4\n,,\nSource: us,,\n",
        "site,a,b\nA,1.5,0\nB,2,4\n\nCounted by us, twice\n",
        ",site,a,b,,\n,A,1.5,0,,\n,B,2,4,,\n",
        "site,a,,b\nA,1.5,,0\nB,2,,4\n",
        "site,a,b\nA,1.5,0\nsite,a,b\nB,2,4\n\x1a",
        ",Sedges,Rushes\nsite,a,b\nA,1.5,0\nB,2,4\n",
        ",count,count\nspecies,a,b\nsite,,\nA,1.5,0\nB,2,4\n",
        "site,a,b\n,g/m2,g/m2\nA,1.5,0\nB,2,4\n",
        "site,a,b\nA,15e-1,0.0\nB,+2,4.\n",
        "site,a,b\nA,1.5%,0%\nB,2%,4%\n",
        "site,a,b\nA,1.5,-\nB,2,4\n",
        "site,a,b,Notes\nA,1.5,0,\"two\nlines\"\nB,2,4,5\" core\n",
    ] {
        assert_eq!(
            format_table(read_named(text, text.into(), "")),
            "A B | a b | 1.5 0 2 4",
            "{text}"
        );
    }
}

#[test]
fn windows_encodings_are_decoded() {
    let latin = b"site;\xc9ph\xe9m\xe8re;K\xf6cherfliege\nRivi\xe8re;1;0\n\xc9tang;2;4\n";
    assert_eq!(format_table(read(latin, "")), "Rivière Étang | Éphémère Köcherfliege | 1 0 2 4");
    let late = [&b"site,a,b\n"[..], &b"#\n".repeat(9000), b"M\xfchle,1,0\n"].concat();
    assert_eq!(format_table(read(late, "")), "Mühle | a b | 1 0");
}

#[test]
fn an_ambiguous_decimal_mark_is_refused() {
    let text = "site;a;b\nA;1.234;0\nB;2;4\n";
    assert_fails_with(read(text, ""), &["'1.234'", "line 2", "decimal="]);
    assert_eq!(format_table(read(text, r#""decimal": "comma""#)), "A B | a b | 1234 0 2 4");
    assert_eq!(format_table(read(text.replace(";4", ";4,5"), "")), "A B | a b | 1234 0 2 4.5");
    assert_eq!(
        format_table(read("site,a,b\nA,\"1,234\",0\nB,2,4\n", "")),
        "A B | a b | 1234 0 2 4"
    );
    assert_fails_with(
        read("site;a;b\nA;1,5;0\nB;2.5;4\n", ""),
        &["'2.5'", "line 3", "decimal mark"],
    );
}

#[test]
fn errors_give_their_location() {
    for (text, fragments) in [
        ("", &["is empty"][..]),
        ("site,a,b\n", &["no rows"]),
        ("site,a,b\nA,1,0\nB,2\n", &["line 3", "2 cells"]),
        ("site,a,b\nA,1,3\nB,2\n", &["line 3", "2 cells"]),
        ("site,a,b\nA,1,0\nB,2,5,4\nC,1,1\n", &["line 3", "4 cells"]),
        ("site,a,b\nA,1,0\n\"B,2,4\nC,1,1\n", &["line 3", "never closed"]),
        ("site,a,b\nA,1,0\nB,2,Inf\n", &["'Inf'", "'B'", "'b'"]),
        ("<!DOCTYPE html>\n<p>Sign in", &["web page"]),
        ("X\n\0\0\0\x03", &["R data file", "damaged"]),
        ("s\0i\0t\0e\0", &["binary"]),
    ] {
        assert_fails_with(read(text, ""), fragments);
    }
}

#[test]
fn invisible_cells_are_no_table() {
    assert_fails_with(
        read("\u{200b}\n\u{200b}\n", r#""header": false"#),
        &["no amount other than zero"],
    );
}

/// With `short`, cells are nearly all of the kind that is read in batches.
fn cell(short: bool) -> impl Strategy<Value = String> {
    prop_oneof![
    if short { 90 } else { 1 } => "[1-9][0-9]{0,7}|[0-9]|(0|[1-9][0-9]{0,2})?\\.[0-9]{1,4}|[1-9]\\.",
           6 => Just("0".to_owned()),
           3 => Just("0.0".to_owned()),
           2 => "[1-9][0-9]{0,17}",
           2 => "-?(0|[1-9][0-9]{0,9})\\.[0-9]{1,20}",
           1 => "[1-9]\\.[0-9]{1,5}[eE][-+]?[0-9]{1,2}",
           1 => "\"[0-9]\"",
       ]
}

proptest! {
    #![proptest_config(create_proptest_config())]

    /// The reference implementation is `str::parse` on the cells that the file was made from.
    #[test]
    fn numbers_are_those_of_the_standard_parser(
        cells in any::<bool>().prop_flat_map(|short| prop::collection::vec(cell(short), 240)),
        (delimiter, mark) in prop::sample::select(vec![(",", "."), ("\t", "."), (" ", "."), (";", ",")]),
        first in 0..79usize,
    ) {
        let header: Vec<String> = (0..80).map(|j| format!("t{j}")).collect();
        let mut text = format!("site{delimiter}{}", header.join(delimiter));
        for (row, id) in cells.chunks(80).zip(["A", "\"B,; x\"", "C"]) {
            text += &format!("\n{id}{delimiter}{}", row.join(delimiter).replace('.', mark));
        }
        let decimal = if mark == "." { "point" } else { "comma" };
        let json = format!(r#""columns": "{}-", "decimal": "{decimal}""#, first + 2);
        let selected = cells.chunks(80).flat_map(|row| &row[first..]);
        let expected: Vec<f64> = selected.map(|cell| cell.trim_matches('"').parse().unwrap()).collect();
        prop_assert_eq!(unwrap_table(read(text, &json)).to_dense(), expected);
    }
}

#[test]
fn a_batch_of_short_numbers_stops_at_any_other_cell() {
    let with = |cell: &str| {
        let header: String = (0..90).map(|j| format!(",t{j}")).collect();
        read(
            format!(
                "site{header}\nA{},{cell}{}\nB{}",
                ",7".repeat(9),
                ",0".repeat(80),
                ",7".repeat(90)
            ),
            "",
        )
    };
    for cell in ["1.2.3", "1/2", "1:2", "é", "1é", "..", "3-"] {
        assert_fails_with(with(cell), &[cell, "'t9'"]);
    }
    assert!([".", "", "NA"].iter().all(|cell| unwrap_table(with(cell)).get(0, 9).is_nan()));
}

#[test]
fn a_table_of_many_tasks_keeps_its_order_and_reports_its_first_error() {
    let value = |i: usize, j: usize| if (i + j).is_multiple_of(7) { i * j % 1000 } else { 0 };
    let row =
        |i: usize| (0..200).fold(format!("\nS{i}"), |row, j| row + "," + &value(i, j).to_string());
    let header = (0..200).fold("site".to_owned(), |row, j| format!("{row},t{j}"));
    let text = header + &(0..4000).map(row).collect::<String>();
    let expected = (0..4000 * 200).map(|at| value(at / 200, at % 200) as f64);
    assert!(unwrap_table(read(&text, "")).to_dense().into_iter().eq(expected));
    let invalid = text.replace("\nS3000,0", "\nS3000,?").replace("\nS3900,0", "\nS3900,?");
    assert_fails_with(read(invalid, ""), &["line 3002"]);
}
