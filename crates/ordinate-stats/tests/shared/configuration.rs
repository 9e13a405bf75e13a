use ordinate_distance::Index;
use ordinate_linalg::{Scaling, fit_procrustes, rotate_to_principal_axes};
use ordinate_stats::{compute_configuration_scale, compute_rotation, compute_weighted_averages};

use crate::fixtures::*;

#[test]
#[ignore = "needs ../shared"]
fn configurations_are_scaled_as_by_post_mds() {
    let cases = read_reference("configuration");
    for (case, fit, data, index, upper_bound) in [
        ("dune", "dune_fit", "dune", Index::Bray, Some(1.0)),
        ("varespec", "varespec_fit", "varespec", Index::Bray, Some(1.0)),
        ("varespec3", "varespec_fit3", "varespec", Index::Bray, Some(1.0)),
        ("dune/no_halfchange", "dune_fit", "dune", Index::Bray, None),
        ("dune/hellinger", "dune_fit", "dune", Index::Hellinger, Index::Hellinger.upper_bound()),
        ("dune/euclidean", "dune_fit", "dune", Index::Euclidean, Index::Euclidean.upper_bound()),
    ] {
        let expected = &cases[format!("postMDS/{case}")];
        let points = rotate_to_principal_axes(read_input(fit).view());
        let scale = compute_configuration_scale(
            points.view(),
            &compute_distances(&read_table(data), index),
            upper_bound,
            1,
        );
        assert_eq!(expected["halfchange"], scale.half_change);
        assert_matches_reference([scale.divisor], &expected["divisor"]);
        assert_axes_match(&(points / scale.divisor), &expected["points"]);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn species_scores_are_those_of_wascores() {
    let cases = read_reference("configuration");
    for data in ["dune", "varespec"] {
        for (case, expand) in [("plain", false), ("expand", true)] {
            let scores = compute_weighted_averages(
                read_input(&format!("{data}_fit")).view(),
                &read_table(data),
                expand,
            );
            assert_matches_reference(scores, &cases[format!("wascores/{data}/{case}")]["scores"]);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn configurations_are_rotated_as_by_mds_rotate() {
    let cases = read_reference("configuration");
    for (case, fit, file, names) in [
        ("varespec/Al", "varespec_fit", "varechem", &["Al"][..]),
        ("varespec3/Al", "varespec_fit3", "varechem", &["Al"]),
        ("varespec3/Al_N", "varespec_fit3", "varechem", &["Al", "N"]),
        ("dune/Management", "dune_fit", "dune_env", &["Management"]),
    ] {
        let variables: Vec<_> =
            names.iter().map(|name| read_variable(file, name).values().clone()).collect();
        // The calls with three axes have `pc = TRUE`.
        let points = if fit.ends_with('3') {
            rotate_to_principal_axes(read_input(fit).view())
        } else {
            read_input(fit)
        };
        let rotation = compute_rotation(points.view(), &variables).unwrap();
        assert_axes_match(&points.dot(&rotation), &cases[format!("MDSrotate/{case}")]["points"]);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn procrustes_is_that_of_vegan() {
    let cases = read_reference("configuration");
    for data in ["dune", "varespec"] {
        let (target, moving) =
            (read_input(&format!("{data}_fit")), read_input(&format!("{data}_start")));
        for (case, scaling) in
            [("", Scaling::Fit), ("/symmetric", Scaling::Symmetric), ("/no_scale", Scaling::None)]
        {
            let expected = &cases[format!("procrustes/{data}{case}")];
            let fit = fit_procrustes(target.view(), moving.view(), scaling);
            assert_matches_reference([fit.sum_of_squares], &expected["ss"]);
            assert_matches_reference([fit.scale], &expected["scale"]);
            assert_matches_reference([fit.rmse], &expected["rmse"]);
            assert_matches_reference(fit.rotation, &expected["rotation"]);
            assert_matches_reference(fit.translation, &expected["translation"]);
            assert_matches_reference(fit.rotated, &expected["Yrot"]);
            assert_matches_reference(fit.residuals, &expected["residuals"]);
        }
    }
}
