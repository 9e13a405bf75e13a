//! Degenerate input gives a correct result or an error.

use std::assert_matches;

use ndarray::Array2;
use ordinate_core::{Silent, Triangle};
use ordinate_stats::*;

use crate::*;

#[test]
fn formulas_expand_as_in_r() {
    let format_terms = |text| Formula::parse(text).unwrap().format_labels().join(" ");
    assert_eq!(format_terms("~ a*b*c"), "a b c a:b a:c b:c a:b:c");
    assert_eq!(format_terms("b:a + a + a:b"), "a b:a");
    assert_eq!(format_terms("(a + b) / c"), "a b a:b:c");
    assert_eq!(format_terms("soil type + `pH (H2O)`"), "soil type pH (H2O)");
    assert_eq!(Formula::parse("a / b * c / d").unwrap().nested_variables(), [1, 3]);
    for text in ["", "a +", "a * (b", "a)", "`a", "y ~ a", "log(a)", &"(".repeat(9999)] {
        assert_matches!(Formula::parse(text), Err(Error::FormulaSyntax { .. }), "{text}");
    }
    assert_eq!(Formula::parse("a*b*c*d*e*f*g*h*i"), Err(Error::TooManyTerms { limit: 256 }));
}

#[test]
fn permanova_reports_aliased_terms_and_needs_replication() {
    let run = |terms, predictors: &[Predictor]| {
        compute_permanova(
            &draw_dissimilarities(12, 1),
            &create_model(terms, predictors),
            &create_free_design(9),
            &Silent,
        )
    };
    let [samples, sites, regions] = [1, 3, 6].map(|size| create_factor(12, move |i| i / size));
    assert_eq!(run("site + region", &[sites, regions.clone()]).unwrap().aliased_terms, ["region"]);
    assert_eq!(
        run("region / id", &[regions, samples.clone()]).unwrap().aliased_terms,
        ["region:id"]
    );
    assert_eq!(run("id", &[samples]), Err(Error::NoReplication));
    assert_eq!(run("constant", &[Predictor::Numeric(vec![0.1; 12])]), Err(Error::NoEstimableTerm));
    assert_eq!(run("a", &[]), Err(Error::PredictorCountMismatch { expected: 1, actual: 0 }));
    let compute_f = |origin: f64| {
        let time = Predictor::Numeric((0..12).map(|i| origin + f64::from(i)).collect());
        run("time", &[time]).unwrap().rows[0].f.unwrap()
    };
    assert_close([compute_f(1.7e9)], &[compute_f(0.0)]);
}

#[test]
fn a_perfect_fit_has_an_infinite_ratio() {
    let d = Triangle::from_fn(6, |i, j| if i / 3 == j / 3 { 0.0 } else { 0.7 });
    let row = run_one_way(&d, &Groups::from_fn(6, |i| i / 3), &create_free_design(99));
    assert_eq!((row.f, row.outcome.p), (Some(f64::INFINITY), Some(0.1)));
}

#[test]
fn dispersion_of_groups_of_two_has_no_p_value() {
    let (d, groups) = (draw_dissimilarities(8, 1), Groups::from_fn(8, |i| i / 2));
    for centre in [Centre::Median, Centre::Centroid] {
        let options = DispersionOptions { centre, bias_adjust: false, ..Default::default() };
        let result =
            compute_dispersion(&d, &groups, options, &create_free_design(99), &Silent).unwrap();
        assert_close(result.means[0], &[d.get(0, 1) / 2.0]);
        assert_eq!((result.outcome, result.p_parametric), (Untestable::NoVariation.into(), None));
    }
}

#[test]
fn missing_and_constant_input_is_an_error() {
    let [constant, missing] = [0.1, f64::NAN].map(|value| Triangle::from_fn(9, |_, _| value));
    let design = create_free_design(9);
    assert_eq!(Tree::new(&missing, Linkage::Ward, &Silent), Err(Error::MissingValues));
    let result = compute_mantel(
        (constant.clone(), constant.clone(), None),
        Correlation::Pearson,
        &design,
        &Silent,
    );
    assert_eq!(result, Err(Error::NoVariation(ConstantInput::Dissimilarities)));
    assert_eq!(
        compute_anosim(&constant, &Groups::new(&[0; 9]), &design, &Silent),
        Err(Error::SingleGroup)
    );
}

#[test]
fn great_circle_distances_shrink_with_latitude() {
    let locations = [[0.0, 0.0], [0.0, 180.0], [60.0, 10.0], [60.0, -170.0], [60.0, 190.0]];
    let d = Triangle::collect(&PointDistances::from_locations(&locations).unwrap());
    let half_circumference = std::f64::consts::PI * 6371.0088;
    assert_close(
        [d.get(0, 1), d.get(2, 3), d.get(3, 4)],
        &[half_circumference, half_circumference / 3.0, 0.0],
    );
    for location in [[91.0, 0.0], [0.0, 512_000.0], [f64::NAN, 0.0]] {
        let result = PointDistances::from_locations(&[[0.0, 0.0], location]);
        assert_matches!(result, Err(Error::InvalidCoordinates { sample_index: 1, .. }));
    }
}

#[test]
fn scaling_skips_missing_pairs_and_accepts_coincident_points() {
    let line = Array2::from_shape_fn((1200, 1), |(i, _)| i as f64);
    let d =
        Triangle::from_fn(1200, |i, j| if i + j == 9 { f64::NAN } else { (i - j) as f64 / 2000.0 });
    let divisors = [Some(1.0), None]
        .map(|bound| compute_configuration_scale(line.view(), &d, bound, 1).divisor);
    assert_close(divisors, &[1000.0, 2000.0]);
    let scale = compute_configuration_scale(Array2::zeros((1200, 2)).view(), &d, Some(1.0), 1);
    assert_eq!(scale, ConfigurationScale { divisor: 1.0, half_change: false });
}

#[test]
fn newick_quotes_names_with_special_characters() {
    let tree =
        Tree::new(&Triangle::new(3, vec![1.0, 4.0, 4.0]), Linkage::Average, &Silent).unwrap();
    let names = ["a", "b_1", "O'Neil (2)"].map(String::from);
    assert_eq!(tree.to_newick(&names), "('O''Neil (2)':2,(a:0.5,'b_1':0.5):1.5);\n");
}
