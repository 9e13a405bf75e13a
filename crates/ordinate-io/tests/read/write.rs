use ordinate_io::{CsvWriter, Ordination, Scores, write_matrix, write_ordination, write_table};
use proptest::prelude::*;

use super::*;

#[test]
fn formulas_stay_text_and_numbers_stay_numbers() {
    let mut csv = CsvWriter::new(Vec::new());
    csv.write_texts(["=1+1", "@a", "-b,c", "\t+d", "-2.5", "'=e"])
        .write_numbers([-1.0, f64::NAN])
        .end_row()
        .unwrap();
    let expected = "'=1+1,'@a,\"'-b,c\",\"'\t+d\",-2.5,''=e,-1,NA\n";
    assert_eq!(String::from_utf8(csv.finish().unwrap()).unwrap(), expected);
}

/// Distinct names whose spacing is already normalized.
fn generate_names(count: usize) -> impl Strategy<Value = Vec<String>> {
    let name = "[=+@'\"#,;|éq-]( ?[=+'\"#,;|q0-]{0,4}[q\"',;1])?";
    prop::collection::btree_set(name, count)
        .prop_map(|names| names.into_iter().collect::<Vec<_>>())
        .prop_shuffle()
}

fn generate_amounts(count: usize) -> impl Strategy<Value = Vec<f64>> {
    prop::collection::vec(
        prop_oneof![Just(0.0), prop::num::f64::NORMAL.prop_map(f64::abs), 0.0..9.0],
        count,
    )
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn tables_read_back_unchanged(names in generate_names(7), values in generate_amounts(12)) {
        let table = Table::from_dense(names[..4].to_vec(), names[4..].to_vec(), &values);
        let mut csv = Vec::new();
        write_table(&mut csv, &table).unwrap();
        prop_assert_eq!(unwrap_table(read(csv, "")), table);
    }

    #[test]
    fn matrices_read_back_unchanged(ids in generate_names(5), values in generate_amounts(10)) {
        let triangle = Triangle::new(5, values);
        let mut csv = Vec::new();
        write_matrix(&mut csv, &ids, &triangle, Default::default()).unwrap();
        prop_assert_eq!(unwrap_pairs(read(csv, "")), (ids, triangle));
    }
}

/// scikit-bio's `OrdinationResults.read` loads this text.
#[test]
fn ordination_txt_has_its_six_blocks() {
    let ids = ["A".to_owned(), "B\tb".to_owned()];
    let sites = Scores { ids: &ids, values: &[-3.0, 1.0, 3.0, -1.0] };
    let ordination =
        Ordination { axis_count: 2, eigenvalues: None, sites, species: Scores::default() };
    let mut text = Vec::new();
    write_ordination(&mut text, &ordination).unwrap();
    let expected = "Eigvals\t2\n18.0\t2.0\n\nProportion explained\t2\n0.9\t0.1\n\nSpecies\t0\t0\n\n\
                    Site\t2\t2\nA\t-3.0\t1.0\nB b\t3.0\t-1.0\n\nBiplot\t0\t0\n\nSite constraints\t0\t0\n";
    assert_eq!(String::from_utf8(text).unwrap(), expected);
}
