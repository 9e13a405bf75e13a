//! The files of a result directory.

use ndarray::Array2;
use ordinate_analysis::{AnalysisResult, InputRequirement, Ordination, Warning};
use ordinate_core::{Table, TableBuilder, Variable};
use ordinate_report::{FILE_NAMES, ReportOptions, render_combined_report, render_files};
use ordinate_simulate::{Community, simulate_survey};

use crate::fixtures::*;

fn list_files(result: &AnalysisResult, html: bool) -> Vec<&'static str> {
    render_files(result, &ReportOptions { html, ..Default::default() })
        .into_iter()
        .map(|file| file.0)
        .collect()
}

fn parse_explorer_data(page: &str) -> serde_json::Value {
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn every_analysis_has_a_page_and_methods() {
    for result in RESULTS.iter() {
        let figures: &[&str] = match result.name() {
            "nmds" | "rotate" | "envfit" | "project" => &["ordination.svg"],
            "pcoa" | "pca" | "rda" | "cca" | "dbrda" => &["ordination.svg", "eigenvalues.svg"],
            "varpart" => &["venn.svg"],
            "indval" => &["indval.svg"],
            "bioenv" => &["bioenv.svg"],
            "dispersion" => &["dispersion.svg"],
            "scree" => &["scree.svg"],
            "diversity" => &["diversity.svg", "rarefaction.svg"],
            "cluster" => &["dendrogram.svg"],
            "procrustes" => &["procrustes.svg"],
            "describe" => &["abundance.svg", "richness.svg", "frequency.svg"],
            _ => &[],
        };
        assert_eq!(list_files(result, false), [figures, &["methods.txt"]].concat());
        assert!(list_files(result, true).iter().all(|name| FILE_NAMES.contains(name)));
        let page = render_file(result, "report.html");
        assert_contains_all(
            &page,
            &["<h2>Methods</h2>", "The analysis used ordinate", "run &#60;input&#62;"],
        );
        assert_eq!(page.contains("<script"), result.ordination().is_some(), "{}", result.name());
        assert!(
            figures.iter().all(|name| page.contains(&render_file(result, name))),
            "{}",
            result.name()
        );
    }
}

#[test]
fn a_combined_page_has_every_result_and_one_explorer() {
    let results = ["permanova", "nmds", "pcoa"].map(|name| (name, get_result(name)));
    let mut bytes = Vec::new();
    render_combined_report(&results, &Default::default(), &mut bytes).unwrap();
    let page = String::from_utf8(bytes).unwrap();
    let counts = ["<article", "<h2>Methods</h2>", r##"href="#result-"##, r#"id="explorer""#]
        .map(|text| page.matches(text).count());
    assert_eq!(counts, [3, 3, 3, 1]);
    assert_eq!(parse_explorer_data(&page)["axisTitles"][0], "NMDS1");
}

#[test]
fn names_stay_text_in_every_output() {
    const PREFIX: &str = "</script><b>&\u{1b}[2J\u{7}é";
    let survey = simulate_survey();
    let indices = Vec::from_iter((0..120).step_by(5));
    let (table, metadata) =
        (survey.table.select_samples(&indices), survey.metadata.select_samples(&indices));
    let add_prefix = |name: &str| format!("{PREFIX}{name}");
    let [ids, taxa] = [table.sample_ids(), table.taxa()]
        .map(|names| Vec::from_iter(names.iter().map(|name| add_prefix(name))));
    let values =
        Array2::from_shape_fn((ids.len(), taxa.len()), |(row, column)| table.get(row, column));
    let labels = metadata
        .get("habitat")
        .unwrap()
        .labels()
        .map(|label| label.map(|label| add_prefix(&label)));
    let (group, quantity) = (add_prefix("habitat"), add_prefix("oxygen"));
    let numbers = metadata.get("oxygen").unwrap().numbers().unwrap().to_vec();
    let community = Community {
        table: Table::from_array(ids.clone(), taxa, values.view()).unwrap(),
        metadata: [
            Variable::from_labels(&group, labels, false),
            Variable::from_numbers(&quantity, numbers),
        ]
        .into_iter()
        .collect(),
    };
    let mut data = prepare(community, InputRequirement::Nmds);
    data.origin_mut().name = add_prefix("table");
    for result in run_all(&run_nmds(&data, Some(&group)), &group, &quantity).unwrap() {
        for text in [render_summary(&result, true), render_file(&result, "methods.txt")] {
            assert!(
                !text.contains(|character: char| character.is_control() && character != '\n'),
                "{text:?}"
            );
        }
        for name in list_files(&result, true).into_iter().filter(|&name| name != "methods.txt") {
            let text = render_file(&result, name);
            assert!(!text.contains("<b>"), "{name} of {}", result.name());
            if name == "report.html" && result.ordination().is_some() {
                assert_eq!(parse_explorer_data(&text)["sampleIds"][4], ids[4]);
            }
        }
    }
}

/// Returns the page of a PCoA with arbitrary scores. Each sample has `cells_per_sample` of 4,000
/// taxa, and `variable_count` variables with ever more levels.
fn render_large_page(
    sample_count: usize,
    cells_per_sample: usize,
    variable_count: usize,
) -> String {
    const TAXON_COUNT: usize = 4000;
    let mut table = TableBuilder::new((0..TAXON_COUNT).map(|j| format!("{j:032x}")).collect());
    for row in 0..sample_count {
        let stride = TAXON_COUNT / cells_per_sample;
        let cells = (0..cells_per_sample)
            .map(|cell| (cell * stride + row % stride, 0.37 * (1 + (row + cell) % 97) as f64));
        table.push(format!("ARIK.20140714.CORE.{row}"), cells);
    }
    let create_variable = |column: usize| {
        let levels =
            Vec::from_iter((0..=column.pow(3)).take(sample_count).map(|i| format!("{i:055}")));
        let labels = levels.iter().cycle().take(sample_count).map(Some);
        Variable::from_labels(format!("variable {column}"), labels, false)
    };
    let metadata = (0..variable_count).map(create_variable).collect();
    let points =
        Array2::from_shape_fn((sample_count, 3), |(row, axis)| ((row * (axis + 2)) as f64).sin());
    let AnalysisResult::Pcoa(mut result) = get_result("pcoa").clone() else { unreachable!() };
    result.data = prepare(Community { table: table.finish(), metadata }, InputRequirement::Nmds);
    result.map =
        Ordination { eigenvalues: result.map.eigenvalues.take(), ..Ordination::new("PCo", points) };
    render_file(&AnalysisResult::Pcoa(result), "report.html")
}

#[test]
fn a_page_of_7000_samples_stays_under_5_mb() {
    let page = render_large_page(7000, 10, 60);
    assert!(page.len() < 5_000_000, "{} bytes", page.len());
    let data = parse_explorer_data(&page);
    let kept_count = data["columns"].as_array().unwrap().len();
    assert!((10..60).contains(&kept_count), "{kept_count} columns");
    assert!(!page.contains("least abundant"), "the whole table fits");
    assert_contains_all(
        &page,
        &[&format!("Omitted to limit the file size: variable {kept_count},")],
    );
}

#[test]
fn a_page_of_50000_samples_stays_under_10_mb() {
    let page = render_large_page(50_000, 20, 24);
    assert!((8_000_000..10_000_000).contains(&page.len()), "{} bytes", page.len());
    let table = &parse_explorer_data(&page)["table"];
    let [name_count, incomplete_count] =
        ["names", "incompleteTaxa"].map(|key| table[key].as_array().unwrap().len());
    assert!(name_count > incomplete_count && table["mainTaxonCount"].as_u64() >= Some(3));
    assert_contains_all(&page, &["least abundant of 4,000 taxa"]);
}

#[test]
fn the_explorer_has_the_caveats_of_its_ordination() {
    let mut nmds = NMDS.clone();
    nmds.map.is_finished = false;
    nmds.map.warnings = vec![
        Warning::DegenerateSolution { is_constrained: false },
        Warning::TiedDissimilarities { share: 0.97 },
        Warning::UnstableSolution { procrustes_r: 0.8 },
    ];
    let page = render_file(&nmds.into(), "report.html");
    let (_, rest) = page.split_once(r#"<p id="notes">"#).unwrap();
    let shown = rest.split_once("</p>").unwrap().0.to_lowercase();
    let exported = parse_explorer_data(&page)["notes"].to_string().to_lowercase();
    for notes in [shown, exported] {
        assert_contains_all(
            &notes,
            &["stress = 0.081", "unfinished", "degenerate", "97%", "unstable"],
        );
    }
}

#[test]
fn invalid_animation_frames_are_left_out() {
    let count_frames = |nmds: ordinate_analysis::Nmds<'static>| {
        let data = parse_explorer_data(&render_file(&nmds.into(), "report.html"));
        data["animation"]["frames"].as_array().unwrap().len()
    };
    let (mut truncated, mut out_of_range) = (NMDS.clone(), NMDS.clone());
    truncated.run.animation.frames[0].coordinates.pop();
    out_of_range.run.animation.sample_indices[0] = 120;
    let expected = [NMDS.run.animation.frames.len(), 0, 0];
    assert_eq!([NMDS.clone(), truncated, out_of_range].map(count_frames), expected);
}
