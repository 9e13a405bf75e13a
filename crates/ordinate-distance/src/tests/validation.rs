//! Invalid input is rejected with its location.

use ordinate_core::{Diagnostic, Setting, Table};

use super::{compute_triangle, create_table, parse_distance, parse_steps};
use crate::{Distance, Index, transform_table};

#[track_caller]
fn assert_fails_with(table: &Table, transformation: &str, distance: Distance, expected: &str) {
    let result = transform_table(table, &parse_steps(transformation), &distance)
        .and_then(|transformed| distance.prepare(&transformed.table));
    let message = result.unwrap_err().render(&Setting::to_string);
    assert!(message.contains(expected), "{message}");
}

#[test]
fn the_first_negative_value_is_named_before_any_root_is_taken() {
    let table = create_table(&[[80.0, 1.0], [3.0, -999.0], [-1.0, 2.0]]);
    let location = "requires values ≥ 0; found the negative value -999 at sample S2, taxon T2 \
                    (the first of 2)";
    assert_fails_with(
        &table,
        "auto",
        parse_distance("bray"),
        &format!("Bray-Curtis dissimilarity {location}"),
    );
    assert_fails_with(
        &table,
        "none",
        parse_distance("bray"),
        &format!("Bray-Curtis dissimilarity {location}"),
    );
    assert_fails_with(&table, "sqrt", parse_distance("euclidean"), &format!("sqrt {location}"));
}

#[test]
fn each_index_rejects_invalid_input() {
    let counts = create_table(&[[2.0, 0.0, 1.0], [0.0, 1.0, 0.0], [5.0, 2.0, 2.0]]);
    for name in ["chao", "cao", "morisita"] {
        assert_fails_with(
            &counts,
            "sqrt",
            parse_distance(name),
            "at sample S1, taxon T1 (the first of 4)",
        );
    }
    assert_fails_with(&counts, "pa", parse_distance("chao"), "presence/absence");
    assert_fails_with(&counts, "none", parse_distance("morisita"), "sample S2, which has a single");
    assert_fails_with(&counts, "none", parse_distance("mahalanobis"), "3 samples and 3 columns");
    assert_fails_with(&counts, "none", parse_distance("aitchison"), "zero at sample S1, taxon T2");
    assert_fails_with(&counts, "clr", parse_distance("euclidean"), r#"transform = "clr:1""#);
    assert_fails_with(&counts, "alr:reference=2", parse_distance("euclidean"), "alr:1:reference=2");
    assert_fails_with(&counts, "alr:1:reference=4", parse_distance("euclidean"), "from 1 to 3");
    assert_fails_with(
        &create_table(&[[1.0], [1.0]]),
        "none",
        parse_distance("gower"),
        "whose values differ",
    );
    assert_fails_with(
        &create_table(&[[1.0], [0.0]]),
        "none",
        parse_distance("bray"),
        "sample S2, whose values",
    );
    for extreme in [1e200, f64::INFINITY, 1e-200] {
        assert_fails_with(
            &create_table(&[[0.0], [extreme]]),
            "none",
            parse_distance("euclidean"),
            "out of range",
        );
    }
}

#[test]
fn a_missing_cell_requires_pairwise_deletion() {
    let table = create_table(&[[1.0, f64::NAN], [f64::NAN, 2.0], [4.0, 2.0]]);
    assert_fails_with(
        &table,
        "auto",
        parse_distance("bray"),
        "missing value at sample S1, taxon T2",
    );
    let pairwise = |name| Distance { pairwise: true, ..parse_distance(name) };
    assert_fails_with(&table, "none", pairwise("mahalanobis"), "requires a complete table");
    let actual = compute_triangle(pairwise("euclidean"), &table);
    assert!(actual.get(0, 1).is_nan());
    assert_eq!(actual.row(2), [3.0, 0.0]);
}

#[test]
fn zero_adjusted_bray_curtis_accepts_empty_samples() {
    let actual = compute_triangle(
        parse_distance("bray0"),
        &create_table(&[[0.0, 0.0], [0.0, 0.0], [4.0, 2.0]]),
    );
    assert_eq!(actual.values(), [0.0, 0.75, 0.75]);
}

#[test]
fn degenerate_tables_give_numbers_or_an_error() {
    let one = create_table(&[[2.0]]);
    let none = [one.select_samples(&[]), create_table(&[[2.0], [3.0]]).retain_taxa(&[false])];
    for table in
        none.into_iter().chain([one, create_table(&[[0.0; 2]; 3]), create_table(&[[2.0; 2]; 5])])
    {
        for distance in Index::ALL.map(Distance::new) {
            if distance.prepare(&table).is_ok() {
                assert!(
                    compute_triangle(distance, &table).values().iter().all(|d| d.is_finite()),
                    "{distance:?}"
                );
            }
        }
    }
}
