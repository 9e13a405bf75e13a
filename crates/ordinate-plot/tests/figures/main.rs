//! Every figure, from typical and from degenerate data.

mod gallery;

use gallery::{LONG_MARKUP_NAME, Survey};
use ordinate_core::{Diagnostic, Factor, Setting, Variable};
use ordinate_plot::{Contours, Error, Figure, OrdinationPlot, Page, PanelGrid, SpeciesScores};
use roxmltree::Document;

fn draw_all_figures(survey: &Survey, page: &Page) -> Vec<Figure> {
    [survey.draw_ordination_plots(page).unwrap(), survey.draw_charts(page).unwrap()].concat()
}

/// Asserts that `figure` is well-formed and has only the expected element types, and returns its
/// text nodes.
fn extract_texts(figure: &Figure) -> Vec<String> {
    assert!(!figure.svg().contains("NaN") && !figure.svg().contains("2147483"));
    let document = Document::parse(figure.svg()).unwrap();
    let elements = || document.descendants().filter(|node| node.is_element());
    assert!(elements().all(|e| ["svg", "desc", "path", "text"].contains(&e.tag_name().name())));
    elements()
        .filter(|e| e.has_tag_name("text"))
        .filter_map(|e| e.text())
        .map(String::from)
        .collect()
}

#[test]
fn names_are_escaped_and_output_is_deterministic() {
    let survey = Survey::new(90, 4);
    let page = Page { title: Some(LONG_MARKUP_NAME.into()), ..Page::default() };
    let figures = draw_all_figures(&survey, &page);
    assert_eq!(figures, draw_all_figures(&survey, &page));
    for figure in &figures {
        assert!(extract_texts(figure).iter().any(|text| text.starts_with("Forêt <b>&</b>")));
    }
}

#[test]
fn degenerate_data_and_the_minimum_page_size_render() {
    let mut coincident = Survey::new(7, 2);
    coincident.points.fill(0.0);
    let small =
        Page { title: Some(LONG_MARKUP_NAME.into()), width: 135.0, height: 135.0, font_size: 9.0 };
    for survey in [coincident, Survey::new(1, 1), Survey::new(2, 2), Survey::new(200, 200)] {
        for page in [&Page::default(), &small] {
            assert!(
                draw_all_figures(&survey, page)
                    .iter()
                    .all(|figure| !extract_texts(figure).is_empty())
            );
        }
    }
}

#[test]
fn thirty_groups_of_50_000_points_all_appear_in_a_small_file() {
    let figure = Survey::new(50_000, 30).create_plot().draw(&Page::default()).unwrap();
    assert!(figure.svg().len() < 700_000, "{} bytes", figure.svg().len());
    assert!(figure.svg().matches("h1").count() >= 50_000);
    let texts = extract_texts(&figure);
    assert!((0..30).all(|group| texts.iter().any(|text| text.ends_with(&format!(" {group}")))));
}

#[test]
fn panels_are_lettered_and_share_a_legend() {
    let survey = Survey::new(30, 3);
    let plots =
        vec![(survey.create_plot(), "水".to_string()), (survey.create_plot(), String::new())];
    let figure = PanelGrid { plots, column_count: 2 }.draw(&Page::default()).unwrap();
    let (grid_texts, single_texts) = (
        extract_texts(&figure),
        extract_texts(&survey.create_plot().draw(&Page::default()).unwrap()),
    );
    assert!(grid_texts.contains(&"(a) 水".into()) && grid_texts.contains(&"(b)".into()));
    let count_keys = |texts: &[String]| texts.iter().filter(|text| text.ends_with(" 2")).count();
    assert_eq!((count_keys(&grid_texts), count_keys(&single_texts)), (1, 1));
    assert!(figure.find_missing_glyphs().contains(&'水'));
}

#[cfg(feature = "export")]
#[test]
fn png_has_the_requested_size_and_resolution() {
    let page = Page { width: 216.0, height: 144.0, ..Page::default() };
    let figure = Survey::new(12, 2).create_plot().draw(&page).unwrap();
    let bytes = figure.to_png(127.0).unwrap();
    let reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
    assert_eq!(reader.info().size(), (381, 254));
    assert_eq!(reader.info().pixel_dims.unwrap().xppu, 5000);
    for dpi in [0.0, -1.0, f64::NAN, 1e6] {
        assert!(matches!(figure.to_png(dpi), Err(Error::InvalidResolution { .. })));
    }
}

#[cfg(feature = "export")]
#[test]
fn pdf_embeds_the_font_and_is_deterministic() {
    let figure = Survey::new(12, 2).create_plot().draw(&Page::default()).unwrap();
    let pdf = figure.to_pdf().unwrap();
    assert_eq!(pdf, figure.to_pdf().unwrap());
    assert!(String::from_utf8_lossy(&pdf).contains("+DejaVuSans"));
}

#[test]
fn invalid_parameters_are_reported_with_their_values() {
    let survey = Survey::new(12, 2);
    let render_error = |plot: OrdinationPlot, page: Page| {
        plot.draw(&page).unwrap_err().render(&Setting::to_string)
    };
    assert_eq!(
        render_error(OrdinationPlot { axes: [0, 2], ..survey.create_plot() }, Page::default()),
        "`axes`: axis 3 is out of range: the ordination has 2 dimensions"
    );
    assert_eq!(
        render_error(
            OrdinationPlot { hulls: true, group: None, ..survey.create_plot() },
            Page::default()
        ),
        "hulls require a grouping variable\n  To select the groups: `group = COLUMN`"
    );
    let message = render_error(survey.create_plot(), Page { height: 20.0, ..Page::default() });
    assert!(message.starts_with("`height`") && message.contains("between 48"), "{message}");
}

#[test]
fn a_variable_of_the_wrong_length_is_an_error() {
    let survey = Survey::new(12, 2);
    let depth = Variable::from_numbers("depth", [1.0, 2.0]);
    let result =
        OrdinationPlot { colour: Some(&depth), ..survey.create_plot() }.draw(&Page::default());
    assert_eq!(result, Err(Error::LengthMismatch { field: "colour", expected: 12, actual: 2 }));
}

#[test]
fn legends_follow_the_order_of_levels() {
    let levels = ["low", "medium", "high"].map(String::from);
    let codes = (0..12).map(|index| Some(2 - index % 3)).collect();
    let mut survey = Survey::new(12, 3);
    survey.group = Variable::from_factor("dose", Factor::new(levels.to_vec(), codes).unwrap());
    let mut legend_count = 0;
    for figure in draw_all_figures(&survey, &Page::default()) {
        let texts = extract_texts(&figure);
        if let Some(index) = texts.iter().position(|text| text == "dose") {
            let entries = &texts[index + 1..=index + 3];
            assert!(
                entries.iter().zip(&levels).all(|(entry, level)| entry.starts_with(level)),
                "{entries:?}"
            );
            legend_count += 1;
        }
    }
    // Four ordination plots, the dendrogram, the heat map and the pairs plot.
    assert_eq!(legend_count, 7);
}

#[test]
fn selected_species_cover_the_ordination() {
    // The twenty species with the largest scores are all on the right.
    let right = (0..20).map(|index| [3.0 + 0.01 * f64::from(index), 0.0]);
    let points = Vec::from_iter(right.chain([[-1.0, 0.0], [0.0, 0.9], [0.0, -0.8]]));
    let names = vec![String::new(); points.len()];
    let species = SpeciesScores {
        names: &names,
        points: ndarray::aview2(&points),
        weights: None,
        max_count: 4,
        as_arrows: false,
    };
    assert_eq!(species.select_top_ranked(&[0, 1]), [19, 20, 21, 22]);
    assert_eq!(
        SpeciesScores { as_arrows: true, ..species }.select_top_ranked(&[0, 1]),
        [19, 18, 17, 16]
    );
}

#[test]
fn contours_stay_within_their_limits() {
    let square = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    let contours = Contours::trace("x".into(), &square, [0.5, 100.0], |[x, _]| 19.0 * x - 10.5);
    let labels = Vec::from_iter(contours.levels.iter().map(|level| level.label.as_str()));
    assert_eq!(labels, ["1", "2", "3", "4", "5", "6", "7", "8"]);
}
