//! Values from R with vegan 2.7-5, where `x` is [`X`].
#![allow(clippy::approx_constant, reason = "the numbers are R's output")]

use ordinate_core::{Dissimilarities, Metadata, Triangle, Variable};

use super::{apply_steps, assert_close, compute_triangle, create_table, parse_distance};
use crate::{Distance, GowerOptions, MixedGower};

pub(super) const X: [[f64; 4]; 6] = [
    [4.0, 0.0, 1.0, 2.0],
    [1.0, 2.0, 0.0, 9.0],
    [0.0, 3.0, 3.0, 1.0],
    [2.0, 2.0, 1.0, 0.0],
    [7.0, 0.0, 0.0, 1.0],
    [0.0, 1.0, 5.0, 2.0],
];

fn assert_pairs_close(distance: Distance, rows: &[[f64; 4]], expected: [f64; 3]) {
    let actual = compute_triangle(distance, &create_table(rows)).to_condensed();
    assert_close(&[actual[0], actual[1], actual[13]], &expected, 1e-12, distance.index.name());
}

/// `vegdist(x, method)[c(1, 2, 14)]`
#[test]
fn indices_match_vegan() {
    let cases = [
        ("manhattan", [13.0, 10.0, 9.0]),
        ("euclidean", [7.937253933194, 5.477225575052, 5.0]),
        ("canberra", [0.8090909090909, 0.7083333333333, 0.75]),
        ("clark", [0.8314082447399, 0.7682953714411, 0.7993052538855]),
        ("bray", [0.6842105263158, 0.7142857142857, 0.6923076923077]),
        ("kulczynski", [0.6607142857143, 0.7142857142857, 0.675]),
        ("jaccard", [0.8125, 0.8333333333333, 0.8181818181818]),
        ("gower", [0.518253968254, 0.5206349206349, 0.4103174603175]),
        ("altGower", [3.25, 2.5, 2.25]),
        ("morisita", [0.4140435835351, 0.6703296703297, 0.4096385542169]),
        ("horn", [0.4893617021277, 0.75, 0.577677224736]),
        ("raup", [1.0, 1.0, 1.0]),
        ("binomial", [1.798046985644, 1.573739409326, 1.685513345079]),
        ("chao", [0.1666666666667, 0.5325222274216, 0.225]),
        ("cao", [1.27032691695, 1.53862158805, 1.355557840817]),
        ("mahalanobis", [2.755515878436, 3.154927276791, 3.138399948185]),
        ("chisq", [1.316940961206, 1.619540241182, 1.423450232877]),
        ("chord", [0.9821579446621, 1.224489210111, 1.071441614261]),
        ("hellinger", [0.7985888302221, 1.049317551018, 0.9196084075918]),
        ("aitchison:1", [1.963778994726, 2.270664244728, 1.914454382546]),
    ];
    for (name, expected) in cases {
        assert_pairs_close(parse_distance(name), &X, expected);
    }
    // vegan ends its search for the root early.
    let actual = compute_triangle(parse_distance("mountford"), &create_table(&X)).get(0, 1);
    assert_close(&[actual], &[0.08376931712011], 1e-4, "mountford");
}

/// `x[2, 1] <- x[3, 4] <- NA; vegdist(x, method, na.rm = TRUE)[c(1, 2, 14)]`
#[test]
fn pairwise_deletion_matches_vegan() {
    let mut rows = X;
    (rows[1][0], rows[2][3]) = (f64::NAN, f64::NAN);
    let cases = [
        ("bray", [0.7142857142857, 0.8181818181818, 0.6923076923077]),
        ("gower", [0.5481481481481, 0.6571428571429, 0.4103174603175]),
        ("chisq", [1.090461742362, 1.763668864893, 1.411716025265]),
        ("chord", [0.5037295898976, 1.287246219538, 1.071441614261]),
        ("hellinger", [0.7231197053379, 1.169420569328, 0.9196084075918]),
        ("horn", [0.1328467153285, 0.8305084745763, 0.577677224736]),
        ("kulczynski", [0.5757575757576, 0.8166666666667, 0.675]),
        ("raup", [1.0, 1.0, 1.0]),
        ("chao", [0.4193548387097, 0.8157894736842, 0.225]),
    ];
    for (name, expected) in cases {
        assert_pairs_close(Distance { pairwise: true, ..parse_distance(name) }, &rows, expected);
    }
}

/// The last three cells of row 2 of `decostand(x, method, ...)` or `wisconsin(x)`.
#[test]
fn transformations_match_vegan() {
    let cases = [
        ("total:rows", [0.1666666666667, 0.0, 0.75]),
        ("total:columns", [0.25, 0.0, 0.6]),
        ("max:rows", [0.2222222222222, 0.0, 1.0]),
        ("max:columns", [0.6666666666667, 0.0, 1.0]),
        ("frequency:rows", [0.5, 0.0, 2.25]),
        ("frequency:columns", [1.0, 0.0, 3.0]),
        ("normalize:rows", [0.2156655464069, 0.0, 0.9704949588309]),
        ("normalize:columns", [0.471404520791, 0.0, 0.9434563530497]),
        ("range:rows", [0.2222222222222, 0.0, 1.0]),
        ("range:columns", [0.6666666666667, 0.0, 1.0]),
        ("rank:rows", [2.0, 0.0, 3.0]),
        ("rank:columns", [2.5, 0.0, 5.0]),
        ("rrank:rows", [0.6666666666667, 0.0, 1.0]),
        ("rrank:columns", [0.625, 0.0, 1.0]),
        ("standardize:rows", [-0.2449489742783, -0.734846922835, 1.46969384567]),
        ("standardize:columns", [0.5504818825632, -0.847579379526, 1.987107981676]),
        ("hellinger:rows", [0.4082482904639, 0.0, 0.8660254037844]),
        ("hellinger:columns", [0.5, 0.0, 0.7745966692415]),
        ("chi.square:rows", [0.4039733214514, 0.0, 1.327591804735]),
        ("chi.square:columns", [0.4947642536266, 0.0, 1.187434208704]),
        ("pa", [1.0, 0.0, 1.0]),
        ("log", [2.0, 0.0, 4.169925001442]),
        ("log:10", [1.301029995664, 0.0, 1.954242509439]),
        ("wisconsin", [0.3684210526316, 0.0, 0.5526315789474]),
        ("clr:1", [0.07502614811258, -1.023586140556, 1.278998952439]),
        ("clr:columns:0.5", [0.5655382020022, -1.090171666532, 1.551015748938]),
        ("alr:1:reference=2", [-0.4054651081082, -1.098612288668, 1.203972804326]),
        ("rclr", [-0.196879192073092, -0.008811390565369, 1.324763512377549]),
        ("rclr:columns", [0.03302835485572, -0.3009980960013, 1.36573116857142]),
        ("rclr:missing", [-0.2703100720721, f64::NAN, 1.233767324704]),
    ];
    for (step, expected) in cases {
        let row = apply_steps(&create_table(&X), step).table.select_samples(&[1]).to_dense();
        assert_close(&row[row.len() - 3..], &expected, 1e-12, step);
    }
}

/// The last three cells of row 3, whose largest values are tied.
#[test]
fn relative_ranks_with_ties_match_vegan() {
    for (step, expected) in [
        ("rrank", [0.8333333333333, 0.8333333333333, 0.3333333333333]),
        ("rrank:columns", [1.0, 0.75, 0.3]),
    ] {
        let row = apply_steps(&create_table(&X), step).table.select_samples(&[2]).to_dense();
        assert_close(&row[1..], &expected, 1e-12, step);
    }
}

/// `cluster::daisy(d, "gower", weights = c(2, 1, 1, 1))`, with `flow` ordered.
#[test]
fn mixed_gower_matches_daisy() {
    let variable = |name: &str, labels: &str, is_numeric| {
        Variable::from_labels(
            name,
            labels.split(' ').map(|label| (label != "NA").then_some(label)),
            is_numeric,
        )
    };
    let variables = vec![
        variable("depth", "1 4 NA 2.5", true),
        variable("bed", "sand rock sand NA", false),
        variable("flow", "slow fast medium slow", false),
        variable("year", "7 7 7 7", true),
    ];
    let metadata = Metadata { variables };
    let mut options = GowerOptions::default();
    options.weights.insert("depth".into(), 2.0);
    options.ordered.insert("flow".into(), ["slow", "medium", "fast"].map(String::from).to_vec());
    let gower = MixedGower::new(&metadata, &options).unwrap();
    let expected = [0.8, 0.1666666666667, 0.25, 0.5, 0.5, 0.25];
    assert_close(&Triangle::collect(&gower).to_condensed(), &expected, 1e-12, "gower");
    assert_close(
        Triangle::collect(&*gower.select(&[3, 1])).values(),
        &expected[4..5],
        1e-12,
        "selected",
    );

    options.ordered.insert("bed".into(), vec!["sand".into()]);
    let message = MixedGower::new(&metadata, &options).unwrap_err().to_string();
    assert_eq!(message, "the order of bed omits its level rock");
}
