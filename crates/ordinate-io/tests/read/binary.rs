//! Workbooks, archives and BIOM.

use super::*;

/// A workbook from each sheet's name and the XML of its rows.
pub fn create_workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    const TYPES: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let (mut listed, mut links, mut parts) = (String::new(), String::new(), Vec::new());
    for (i, (name, rows)) in sheets.iter().enumerate() {
        let (rows, merged) = rows.split_at(rows.find("<mergeCells").unwrap_or(rows.len()));
        listed += &format!(r#"<sheet name="{name}" sheetId="{i}" r:id="r{i}"/>"#);
        links += &format!(
            r#"<Relationship Id="r{i}" Type="{TYPES}/worksheet" Target="worksheets/{i}.xml"/>"#
        );
        parts.push((
            format!("xl/worksheets/{i}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData>{merged}</worksheet>"),
        ));
    }
    let root =
        format!(r#"<Relationship Id="r" Type="{TYPES}/officeDocument" Target="xl/workbook.xml"/>"#);
    parts.extend([
        ("_rels/.rels".into(), format!("<Relationships>{root}</Relationships>")),
        (
            "xl/workbook.xml".into(),
            format!(r#"<workbook xmlns:r="{TYPES}"><sheets>{listed}</sheets></workbook>"#),
        ),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
        (
            "xl/styles.xml".into(),
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#
                .into(),
        ),
    ]);
    create_zip(&parts.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>())
}

/// Rows of cells as XML. `@` marks a date's day number, `'` text, and `=` a formula without a value.
fn format_rows(csv: &str) -> String {
    let cell = |cell: &str| match cell.strip_prefix('@') {
        Some(day) => format!(r#"<c s="1"><v>{day}</v></c>"#),
        None if cell.is_empty() => "<c/>".into(),
        None if cell.starts_with('=') => format!("<c><f>{}</f><v/></c>", &cell[1..]),
        None if cell.starts_with('#') => format!(r#"<c t="e"><v>{cell}</v></c>"#),
        None if cell.parse::<f64>().is_ok() => format!("<c><v>{cell}</v></c>"),
        None => format!(
            r#"<c t="inlineStr"><is><t>{}</t></is></c>"#,
            cell.trim_start_matches('\'').replace(';', ",")
        ),
    };
    csv.lines()
        .map(|row| format!("<row>{}</row>", row.split(',').map(cell).collect::<String>()))
        .collect()
}

#[test]
fn one_of_several_sheets_must_be_chosen() {
    let (counts, sites) = (
        format_rows("site,a,b\nA,1.234,0\nB,2,4"),
        format_rows("site,date,pH\nB,@44379,6\nA,@44378,7"),
    );
    let book = create_workbook(&[("Sites", &sites), ("Counts", &counts), ("Sheet3", "")]);
    assert_fails_with(read(&book, ""), &["'Sites', 'Counts'.", "sheet="]);
    assert_fails_with(read(&book, r#""sheet": "9""#), &["no sheet '9'", "'Counts'"]);
    for sheet in [r#""sheet": "counts""#, r#""sheet": "2""#] {
        assert_eq!(format_table(read(&book, sheet)), "A B | a b | 1.234 0 2 4");
    }
    let explained =
        create_workbook(&[("Read me", &format_rows("Counts of,2021")), ("Counts", &counts)]);
    assert_has_note(&read(explained, ""), "sheet 'Counts'");
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("book.xlsx"), book).unwrap();
    let metadata =
        ordinate_io::read_metadata(&directory.path().join("book.xlsx#Sites"), &Default::default())
            .unwrap();
    let joined = metadata.join(&["A".into()], &[]).unwrap();
    assert_eq!(format_variables(&joined.metadata), "date=2021-07-01 pH#=7");
    assert_fails_with(read("site,a\nA,1\n", r#""sheet": "1""#), &["not a workbook"]);
}

#[test]
fn a_formula_error_is_refused() {
    let book = create_workbook(&[("a", &format_rows("site,a,b\nA,1,0\nB,2,#DIV/0!"))]);
    assert_fails_with(read(book, ""), &["'#DIV/0!'", "cell C3"]);
}

#[test]
fn an_archive_must_hold_one_table() {
    let table = ("d/t.csv", "site,a,b\nA,1,0\n");
    assert_eq!(
        format_table(read(create_zip(&[table, ("__MACOSX/d/._t.csv", "")]), "")),
        "A | a b | 1 0"
    );
    assert_fails_with(read(create_zip(&[table, ("e.csv", "")]), ""), &["'d/t.csv', 'e.csv'"]);
    let tree =
        create_zip(&[("u/metadata.yaml", "type: Phylogeny[Rooted]"), ("u/data/tree.nwk", "")]);
    assert_fails_with(read(tree, ""), &["Phylogeny[Rooted]", "FeatureTable"]);
    let members = [compress_gzip(b"site,a,b\n"), compress_gzip(b"A,1,0\n")].concat();
    assert_eq!(format_table(read(members, "")), "A | a b | 1 0");
}

#[test]
fn biom_follows_its_matrix_type_and_checks_its_cells() {
    let biom = |kind: &str, data: &str| {
        let edges = r#""rows": [{"id": 7}], "columns": [{"id": "A"}, {"id": "B"}, {"id": ["C"]}]"#;
        read(format!(r#"{{{edges}, "matrix_type": "{kind}", "data": {data}}}"#), "")
    };
    assert_eq!(format_table(biom("sparse", "[[0, 1, 5]]")), "A B C | 7 | 0 5 0");
    assert_eq!(format_table(biom("dense", "[[0, 1, 5]]")), "A B C | 7 | 0 1 5");
    assert_fails_with(biom("sparse", "[[0, 3, 5]]"), &["outside"]);
    assert_fails_with(biom("sparse", "[[0, -1, 5]]"), &["outside"]);
    assert_fails_with(biom("dense", "[[0, 1]]"), &["matrix_type"]);
    assert_fails_with(read(r#"{"stress": 0.1}"#, ""), &["not a BIOM table"]);
}

#[test]
fn workbook_cells_keep_their_types() {
    let read_cells = |cells: &str, json| {
        read(
            create_workbook(&[("a", &format_rows(&format!("site,a,b\nA,1.125,0\n{cells}")))]),
            json,
        )
    };
    assert_eq!(format_table(read_cells("B,'2,'0.5", "")), "A B | a b | 1.125 0 2 0.5");
    let declared = read_cells("B,2,'2;5", r#""decimal": "comma""#);
    assert_eq!(format_table(declared), "A B | a b | 1.125 0 2 2.5");
    for (cells, fragments) in [
        ("B,2,'2;5", ["cell C3", "stored as text"]),
        ("B,2,'1.250", ["cell C3", "stored as text"]),
        ("B,'5%,1", ["cell B3", "stored as text"]),
        ("B,2,=1+1", ["cell C3", "without a saved value"]),
        ("B,#REF!,#VALUE!", ["cell B3", "formula error"]),
        ("#REF!,1,2", ["cell A3", "formula error"]),
        ("B,1,#REF!\nC,2,#REF!\nD,2,#REF!\nE,2,#REF!\nF,2,#REF!", ["cell C3", "formula error"]),
    ] {
        assert_fails_with(read_cells(cells, ""), &fragments);
    }
    let join = |cell: &str| {
        let book = create_workbook(&[("a", &format_rows(&format!("site,pH\nA,6.125\nB,{cell}")))]);
        let file = MetadataFile::from_bytes("book", book, &Default::default())?;
        file.join(&["A".into(), "B".into()], &[]).map(|joined| format_variables(&joined.metadata))
    };
    assert_eq!(join("'7;5").unwrap(), "pH#=6.125,7.5");
    assert_fails_with(join("#DIV/0!"), &["cell B3"]);
}

#[test]
fn merged_cells_are_filled_except_in_titles() {
    let read_merged = |csv: &str, ranges: &str| {
        let ranges: String =
            ranges.split(' ').map(|r| format!(r#"<mergeCell ref="{r}"/>"#)).collect();
        read(
            create_workbook(&[(
                "a",
                &format!("{}<mergeCells>{ranges}</mergeCells>", format_rows(csv)),
            )]),
            "",
        )
    };
    let long = read_merged("Survey\nsite,species,count\nA,a,1\n,b,2\nB,a,3", "A1:C1 A3:A4");
    assert_eq!(format_table(long), "A B | a b | 1 2 3 0");
    let wide = read_merged("site,Sedges,,Rushes\n,a,b,c\nA,1,0,2\nB,3,4,0", "A1:A2 B1:C1");
    assert_eq!(format_table(wide), "A B | a b c | 1 0 2 3 4 0");
}

#[test]
fn opendocument_has_merged_cells_and_formula_errors() {
    let read_ods = |last_cell: &str| {
        let text = |text: &str, attributes: &str| {
            format!(
                r#"<table:table-cell office:value-type="string" {attributes}><text:p>{text}</text:p></table:table-cell>"#
            )
        };
        let number = r#"<table:table-cell office:value-type="float" office:value="2"/>"#;
        let rows = [
            text("site", "") + &text("species", "") + &text("count", ""),
            text("A", r#"table:number-rows-spanned="2""#) + &text("a", "") + number,
            format!(
                "<table:covered-table-cell/>{}{}",
                text("b", ""),
                last_cell.replace('2', number)
            ),
        ];
        let rows = rows.map(|row| format!("<table:table-row>{row}</table:table-row>")).concat();
        let content = format!(r#"<table:table table:name="S">{rows}</table:table>"#);
        let mimetype = ("mimetype", "application/vnd.oasis.opendocument.spreadsheet");
        read(create_zip(&[mimetype, ("META-INF/manifest.xml", ""), ("content.xml", &content)]), "")
    };
    assert_eq!(format_table(read_ods("2")), "A | a b | 2 2");
    assert_fails_with(
        read_ods(r#"<table:table-cell table:formula="of:=1"/>"#),
        &["cell C3", "saved value"],
    );
    let error = r#"<table:table-cell office:value-type="string" office:string-value="" table:formula="of:=1/0"><text:p>#DIV/0!</text:p></table:table-cell>"#;
    assert_fails_with(read_ods(error), &["cell C3", "#DIV/0!"]);
}

#[test]
fn biom_json_accepts_the_nan_that_python_writes() {
    let text = r#"{"rows": [{"id": "NaN \" NaN"}], "matrix_type": "dense", "data": [[1, 2]], "columns": [
        {"id": "A", "metadata": {"pH": NaN, "wet": true}}, {"id": "B", "metadata": {"pH": 6.5, "wet": false}}]}"#;
    let input = read(text, "");
    assert_eq!(format_variables(&input.as_ref().unwrap().metadata), "pH#=?,6.5 wet=true,false");
    assert_eq!(format_table(input), "A B | NaN \" NaN | 1 2");
}
