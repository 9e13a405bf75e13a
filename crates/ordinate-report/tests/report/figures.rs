//! Figures and the validation of their options.

use std::assert_matches;

use ordinate_analysis::AnalysisResult;
use ordinate_core::{Diagnostic, ExecutionContext, Variable};
use ordinate_report::*;
use strum::VariantArray;

use crate::fixtures::*;

fn draw(name: &str, configure: impl FnOnce(&mut PlotOptions)) -> Result<String, PlotError> {
    let mut options = PlotOptions::default();
    configure(&mut options);
    Ok(plot(get_result(name), &options, &ExecutionContext::default())?.figure.svg().into())
}

#[test]
fn every_result_has_a_default_figure_and_every_kind_a_result() {
    for result in RESULTS.iter() {
        assert!(draw(result.name(), |_| {}).unwrap().contains("</svg>"), "{}", result.name());
    }
    for &kind in FigureKind::VARIANTS {
        assert_eq!(kind.to_string().to_uppercase().parse(), Ok(kind));
        let variables =
            Vec::from_iter((kind == FigureKind::Pairs).then(|| "oxygen,current".to_string()));
        let configure = |options: &mut PlotOptions| {
            (options.figure, options.variables) = (Some(kind), variables.clone())
        };
        assert!(RESULTS.iter().any(|result| draw(result.name(), configure).is_ok()), "{kind}");
    }
    assert_eq!("map".parse(), Ok(FigureKind::Ordination));
    assert_eq!(FigureFormat::from_path("a.SVG".as_ref()), Some(FigureFormat::Svg));
}

#[test]
fn layers_are_drawn() {
    let svg = draw("nmds", |options| {
        options.layers.species = Some(TaxonSelection::Named(vec!["Unionidae".into()]));
        options.layers.fit = Some(vec!["oxygen,current".into()]);
    });
    assert_contains_all(
        &svg.unwrap(),
        &["Stress = 0.081", "Mountain stream", "Unionidae", "oxygen", "current"],
    );
    assert_contains_all(
        &draw("nmds", |options| options.layers.facets = true).unwrap(),
        &["(n = 24)"],
    );
}

#[test]
fn fitted_variables_of_another_result_are_drawn() {
    let AnalysisResult::Envfit(fit) = get_result("envfit") else { unreachable!() };
    let svg = draw("nmds", |options| options.fitted = Some(fit.fitted.clone())).unwrap();
    assert_eq!(svg, render_ordination_svg(get_result("envfit")).unwrap());
    assert_contains_all(&svg, &["phosphorus"]);
    let mut fitted = fit.fitted.clone();
    fitted[0].geometry = ordinate_analysis::FittedGeometry::Arrow(vec![1.0]);
    assert_matches!(
        draw("nmds", |options| options.fitted = Some(fitted)),
        Err(PlotError::FittedDimensions { .. })
    );
}

#[test]
fn invalid_options_name_their_parameter_and_remedy() {
    let get_parameter =
        |name, configure: fn(&mut PlotOptions)| draw(name, configure).unwrap_err().parameter();
    assert_eq!(get_parameter("scree", |options| options.layers.hulls = true), Some("hulls"));
    assert_eq!(
        get_parameter("pcoa", |options| options.figure = Some(FigureKind::Shepard)),
        Some("figure")
    );
    assert_eq!(get_parameter("nmds", |options| options.layers.p_max = Some(0.05)), Some("p_max"));
    assert_eq!(
        get_parameter("nmds", |options| options.layers.size = vec!["NMDS1".into()]),
        Some("size")
    );
    let error = draw("nmds", |options| options.layers.colour = vec!["oxy".into()]).unwrap_err();
    assert_eq!(error.to_string(), "there is no variable or taxon 'oxy'. Similar names: oxygen");
    let error = draw("nmds", |options| options.layers.size = vec!["habitat".into()]).unwrap_err();
    assert_eq!(error.remedies()[0].settings[0].parameter, "group");
}

#[test]
fn regions_of_plots_are_those_of_the_plot_means() {
    let compute_region = |plots: Option<&str>| {
        let mut options = PlotOptions::default();
        (options.layers.regions, options.layers.plots) = (Some(0.95), plots.map(String::from));
        let fits = plot(get_result("nmds"), &options, &ExecutionContext::default()).unwrap().fits;
        let group = &fits.regions[0].groups[0];
        (group.unit_count, group.region.unwrap())
    };
    let ((plot_count, by_plot), (sample_count, by_sample)) =
        (compute_region(Some("site")), compute_region(None));
    assert_eq!((plot_count, sample_count), (8, 24));
    // The design is balanced, so only the variance of the mean changes.
    assert!((by_plot.mean[0] - by_sample.mean[0]).abs() < 1e-12);
    assert!(by_plot.covariance[0] > 1.5 * by_sample.covariance[0]);
}

#[test]
fn a_variable_without_a_trend_has_no_contours() {
    let mut result = get_result("nmds").clone();
    let parity = Variable::from_numbers("parity", (0..120).map(|index| f64::from(index % 2)));
    result.data_mut().add_variables([parity].into_iter().collect()).unwrap();
    let mut options = PlotOptions::default();
    options.layers.surface = vec!["parity".into()];
    let Drawing { figure, notes, fits } =
        plot(&result, &options, &ExecutionContext::default()).unwrap();
    assert!(fits.surfaces[0].is_flat() && !figure.svg().contains("Contours"));
    assert_contains_all(figure.svg(), &["Surface: no trend"]);
    assert_contains_all(&notes[0].message, &["parity is flat"]);
}
