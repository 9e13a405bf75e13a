use ordinate_io::limits::*;

use super::binary::create_workbook;
use super::*;

#[test]
fn a_declared_shape_allocates_nothing() {
    assert_fails_with(read("4000000000000\nA\nB 1\nC 2 3\n", ""), &["4000000000000 samples"]);
    let biom = r#"{"shape": [4000000000, 4000000000], "rows": [], "columns": [], "data": []}"#;
    assert_fails_with(read(biom, ""), &["shape"]);
    let pcord = read("9000000000,plots\n9000000000,species\n,Q,Q\n,a,b\nA,1,0\n", "");
    assert_has_note(&pcord, "declares 9000000000 rows");
    assert_eq!(format_table(pcord), "A | a b | 1 0");
}

#[test]
fn a_few_cells_cannot_imply_a_large_table() {
    let chain: String = (0..20_000).map(|i| format!("S{i} S{} 1\n", i + 1)).collect();
    assert_fails_with(read(chain, ""), &["implies", "limit"]);
    let repeated = r#"<table:table-row table:number-rows-repeated="9000"><table:table-cell table:number-columns-repeated="9000" office:value-type="float"/>"#;
    assert_fails_with(
        read(create_zip(&[("content.xml", repeated)]), ""),
        &["implies 81000000 cells"],
    );
    let row = |r: u32, column| format!(r#"<row r="{r}"><c r="{column}{r}"><v>1</v></c></row>"#);
    let stray: String = (2..20_000).map(|r| row(r, "A")).collect();
    assert_fails_with(
        read(create_workbook(&[("a", &(row(1, "XFD") + &stray))]), ""),
        &["implies", "limit"],
    );
}

#[test]
fn sizes_past_a_limit_are_refused() {
    let long_id = format!("site,a,b\n{},1,0\n", "x".repeat(MAX_CELL_BYTES + 1));
    assert_fails_with(read(long_id, ""), &["limit of 100000 bytes"]);
    assert_fails_with(
        read(format!("site,a\nA,{}\n", "1".repeat(MAX_CELL_BYTES + 1)), ""),
        &["limit of 100000 bytes"],
    );
    let columns = format!("site{}\nA{}\n", ",a".repeat(MAX_TAXA), ",1".repeat(MAX_TAXA));
    assert_fails_with(read(columns, ""), &["columns than the limit"]);
    let nested =
        (0..=MAX_NESTING_DEPTH).fold(b"site,a\nA,1\n".to_vec(), |bytes, _| compress_gzip(&bytes));
    assert_fails_with(read(nested, ""), &["nested archives"]);
}
