//! A seeded subset of the simulation in `examples/validity`.

use crate::scenarios::list_scenarios;

const DATA_SET_COUNT: u64 = 100;

/// Checks the rows that start with these texts: their null rejection rate is within three standard
/// errors above 0.05, and they detect a real effect more often than that.
#[track_caller]
fn assert_valid(prefixes: &[&str]) {
    let limit = 0.05 + 3.0 * (0.05 * 0.95 / DATA_SET_COUNT as f64).sqrt();
    let scenarios = list_scenarios();
    for prefix in prefixes {
        let scenario =
            scenarios.iter().find(|row| row.format_cells().join(" | ").starts_with(prefix));
        let [rate, power] = [false, true]
            .map(|has_effect| scenario.unwrap().measure_rejection_rate(DATA_SET_COUNT, has_effect));
        assert!(rate <= limit && power > limit, "{prefix}: rate {rate}, power {power}");
    }
}

#[test]
fn split_plot_terms_hold_their_level() {
    assert_valid(&[
        "Permanova(`a * c`) | a | 6 + 6",
        "Permanova(`a * c`) | c | 6 + 6",
        "Permanova(`a * c`) | a | 4 small + 10 large plots, no plot effect",
    ]);
}

#[test]
fn nested_and_crossed_random_terms_hold_their_level() {
    assert_valid(&[
        "Permanova(`a / b`) | a",
        "Permanova(`a / b / c`) | a:b | nested, unbalanced",
        "Permanova(`a * b`) | a | random b, unbalanced",
        "Permanova(`a * b * c`) | a | random b and c",
    ]);
}

#[test]
fn dispersion_of_a_small_group_holds_its_level() {
    assert_valid(&["Dispersion | a | free, 3 + 20", "Dispersion | a | 3 + 9 plots"]);
}

#[test]
fn tests_hold_their_level_when_plot_size_depends_on_the_group() {
    assert_valid(&["Simper | a | 6 small", "Anosim | a | 4 small", "Envfit | a | 4 small"]);
}

#[test]
fn tests_of_association_hold_their_level_under_plots() {
    assert_valid(&["Mantel | v | 6 + 6", "Mantel | u | 6 + 6", "Protest | w | 4 small"]);
}

#[test]
fn tests_of_a_selected_maximum_hold_their_level() {
    assert_valid(&[
        "Indval(2) | a | free",
        "Indval(1) | a | 4 small + 10 large plots, no plot effect",
        "Bioenv(`u,v,w,x,y`) | u | free",
    ]);
}
