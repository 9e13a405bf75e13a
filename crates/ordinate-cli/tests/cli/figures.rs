//! `plot`, and the figures in result directories.

use std::fs;

use crate::support::{TestDirectory, assert_contains_all, assert_near};

const PONDS: &str = "ponds.csv --metadata ponds_env.csv";

fn create_nmds_fixture(flags: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    directory.run(&format!("nmds {PONDS} {flags} -o map"));
    directory
}

/// The texts of the figure that `plot` draws with these arguments.
fn collect_figure_texts(directory: &TestDirectory, arguments: &str) -> Vec<String> {
    let svg = directory.run(&format!("plot {arguments} -o -"));
    let text = |line: &str| Some(line.strip_suffix("</text>")?.split_once('>')?.1.into());
    svg.lines().filter_map(text).collect()
}

fn contains_text(texts: &[String], text: &str) -> bool {
    texts.iter().any(|result| result == text)
}

#[test]
fn each_result_holds_the_figure_that_plot_draws_from_it() {
    let directory = create_nmds_fixture("--group shade");
    for (command, file, flags, phrase) in [
        ("nmds map --group shade", "ordination", "", "Stress = 0.126"),
        ("nmds map", "ordination", "", ">P18<"),
        ("scree map -k 3 --randomisations 9", "scree", "", "Permuted, range"),
        ("pca map", "ordination", "", ">spA<"),
        ("pcoa map", "eigenvalues", "--figure eigenvalues", "Axes 1 to 2"),
        ("cluster map -k 3", "dendrogram", "", "C3 (n = "),
        ("procrustes map map", "procrustes", "", "m² = 0.000"),
        ("dispersion map --group shade", "dispersion", "", "PERMDISP: F = "),
        ("envfit map", "ordination", "", ">depth<"),
        ("describe map", "abundance", "", "cells that are zero"),
        ("describe map", "richness", "--figure richness", "Taxa in the sample"),
        ("describe map", "frequency", "--figure frequency", "Samples with the taxon"),
    ] {
        directory.run(&format!("{command} -o out --force"));
        let svg = directory.read(&format!("out/{file}.svg"));
        assert!(svg.contains(phrase), "{command}: no `{phrase}`");
        assert!(svg == directory.run(&format!("plot out {flags} -o -")), "{command}");
    }
}

#[test]
fn every_command_accepts_a_single_axis() {
    let directory = create_nmds_fixture("-k 1 --group shade");
    for command in
        ["envfit map", "pca map -k 1", "pcoa map -k 1", "procrustes map map", "cluster map -k 1"]
    {
        directory.run(&format!("{command} -o out --force"));
        assert!(!collect_figure_texts(&directory, "out").is_empty(), "{command}");
    }
}

#[test]
fn an_ordination_gives_its_diagnostics_and_the_figures_of_its_data() {
    let directory = create_nmds_fixture("--group shade");
    for (flags, phrase) in [
        // As vegan's stressplot prints them.
        ("shepard", "Non-metric fit R² = 0.984 · Linear fit R² = 0.916"),
        ("starts", "Best start"),
        ("iterations", "Iteration"),
        ("biplot", "spJ"),
        ("heatmap", "P07"),
        ("pairs --variables spA,depth,NMDS1", "depth"),
    ] {
        assert!(
            contains_text(
                &collect_figure_texts(&directory, &format!("map --figure {flags}")),
                phrase
            ),
            "{flags}"
        );
    }
}

#[test]
fn every_layer_changes_the_ordination() {
    let directory = create_nmds_fixture("--group shade -k 3");
    let layers = "--seed 1|--hulls|--spiders|--ellipses|--ellipses se|--ellipses se --conf 0.95|--species|\
                  --species 3|--species spA,spB|--fit|--fit depth|--labels|--labels farm|--no-group|\
                  --no-group --no-labels|--group farm|--colour depth|--colour spA|--size spA|\
                  --size goodness|--path depth|--path depth --subject farm|--axes 1,3|--axes 3,1|\
                  --no-axis-numbers|--title Ponds|--width 85|--height 9cm|--font-size 7";
    let mut seen = std::collections::HashSet::new();
    for flags in layers.split('|') {
        assert!(seen.insert(directory.run(&format!("plot map {flags} -o -"))), "{flags}");
    }
}

#[test]
fn axes_and_taxa_get_a_panel_each() {
    let texts = collect_figure_texts(
        &create_nmds_fixture("-k 3"),
        "map --axes all --size spA,spJ --fit depth",
    );
    assert!(contains_text(&texts, "(a) spA") && contains_text(&texts, "(f) spJ"));
    assert!(contains_text(&texts, "Stress = 0.082 in 3 dimensions"));
    assert_eq!(texts.iter().filter(|&text| text == "NMDS3").count(), 4);
}

#[test]
fn each_facet_colours_only_its_own_group() {
    let svg = create_nmds_fixture("--group shade").run("plot map --facets --hulls -o -");
    let (first, second) = svg.split_once(">open (n = ").unwrap();
    let (blue, orange) = ("#0072b2", "#e69f00");
    assert!(first.contains(blue) && !first.contains(orange));
    assert!(second.contains(orange) && !second.contains(blue));
}

#[test]
fn only_fitted_variables_that_pass_the_test_are_drawn() {
    let directory = create_nmds_fixture("");
    let sites = directory.read_numbers_by_id("map/sites.csv", 1);
    let rows =
        sites.iter().enumerate().map(|(i, (id, index))| format!("{id},{},{}\n", index[0], i % 2));
    directory.write("more.csv", format!("pond,along,parity\n{}", rows.collect::<String>()));
    let texts = collect_figure_texts(
        &directory,
        "map --metadata more.csv --fit along,parity --p-max 0.001",
    );
    assert!(contains_text(&texts, "along") && !contains_text(&texts, "parity"));
}

#[test]
fn the_groups_of_a_tree_colour_an_ordination() {
    let directory = create_nmds_fixture("");
    directory.run("cluster map -k 3 -o tree");
    assert!(contains_text(
        &collect_figure_texts(
            &directory,
            "map --metadata tree/clusters.csv --group cluster --hulls"
        ),
        "C3"
    ));
}

#[test]
fn the_name_sets_the_format_and_nothing_is_overwritten_by_default() {
    let directory = create_nmds_fixture("");
    directory.run("plot map -o a.PNG --width 2in --font-size 6 --dpi 50");
    directory.run("plot map --format pdf");
    let png = fs::read(directory.path("a.PNG")).unwrap();
    assert_eq!((&png[1..4], &png[16..24]), (&b"PNG"[..], &[0, 0, 0, 100, 0, 0, 0, 75][..]));
    assert!(fs::read(directory.path("map_map.pdf")).unwrap().starts_with(b"%PDF"));
    directory.write("map_shepard.svg", "mine");
    assert_contains_all(
        &directory.run_with_status("plot map --figure shepard", 0).1,
        &["map_shepard_2.svg"],
    );
    assert_eq!(directory.read("map_shepard.svg"), "mine");
    for flags in
        ["-o ponds.csv", "-o a.png --format pdf", "--conf 0.95", "--axes 0,1", "--width 3ft"]
    {
        directory.run_with_status(&format!("plot map {flags}"), 2);
    }
}

#[test]
fn what_cannot_be_drawn_is_refused_with_a_remedy() {
    let directory = create_nmds_fixture("--min-occurrence 12");
    for (flags, phrase) in [
        ("--hulls", "--group"),
        ("--facets", "--group"),
        ("--axes 1,3", "axis 3 is out of range"),
        ("--size PE", "Similar names: spE"),
        ("--size spJ", "dropped with the taxa found in fewer than 12 samples"),
        ("--size shade", "holds text"),
        ("--size NMDS1", "--colour NMDS1"),
        ("--species spZ", "no taxon 'spZ'"),
        ("--path shade", "chronologically"),
        ("--p-max 0.05", "--fit NAME"),
        ("--width 7", "7 × 5 mm"),
        ("--figure scree", "needs a result of scree"),
        ("--figure eigenvalues", "needs a result of pcoa or pca"),
        ("--figure shepard --hulls", "--hulls: the figure 'shepard' does not use"),
    ] {
        directory.assert_fails_with(&format!("plot map {flags}"), &[phrase]);
    }
}

/// Adds `more.csv`, with variables that exercise scales and the order of levels.
fn write_more_variables(directory: &TestDirectory) {
    let rows = (1..=18).map(|i| {
        let (week, season) = ([1, 2, 10][i % 3], ["spring", "summer", "autumn"][i / 7]);
        let partial = if i > 6 { format!("{}", i * i) } else { String::new() };
        let (year, few) = (2018 + i % 2, if i > 15 { "rare" } else { "common" });
        format!("P{i:02},week{week},{season},{}-03-01,{year},7,{partial},{few}\n", 2000 + i)
    });
    let header = "pond,week,season,date,year,constant,partial,few";
    directory.write("more.csv", format!("{header}\n{}", rows.collect::<String>()));
}

fn assert_legend(texts: &[String], expected: &[&str]) {
    assert!(texts.windows(expected.len()).any(|window| window == expected), "{texts:?}");
}

#[test]
fn legends_have_the_natural_or_the_given_order_and_labels() {
    let directory = create_nmds_fixture("");
    write_more_variables(&directory);
    for (flags, expected) in [
        ("--group week", &["week", "week1", "week2", "week10"][..]),
        ("--colour week --levels week10", &["week", "week10", "week1", "week2"]),
        (
            "--group week --figure heatmap --levels week2,week10",
            &["week", "week2", "week10", "week1"],
        ),
        (
            "--group shade --legend-title Canopy --relabel open=a=b --levels open",
            &["Canopy", "a=b"],
        ),
        ("--colour year --relabel year=Year", &["Year", "2018", "2019"]),
        ("--colour date", &["date", "2005", "2010", "2015"]),
        ("--species spA --relabel spA=Baetis", &["Baetis"]),
        ("--fit depth --relabel depth=Depth --relabel NMDS1=First", &["First"]),
    ] {
        assert_legend(
            &collect_figure_texts(&directory, &format!("map --metadata more.csv {flags}")),
            expected,
        );
    }
}

#[test]
fn a_palette_colours_levels_by_name_or_in_order() {
    let directory = create_nmds_fixture("--group shade");
    let draw = |palette| directory.run(&format!("plot map --levels open --palette {palette} -o -"));
    let svg = draw("steelblue,#123456");
    assert!(svg.contains("#4682b4") && svg.contains("#123456") && !svg.contains("#0072b2"));
    assert!(svg == draw("#123456,open=steelblue"));
}

#[test]
fn each_facet_has_only_its_own_paths_and_labels() {
    let directory = create_nmds_fixture("--group shade");
    write_more_variables(&directory);
    let flags = "--facets --path season --levels spring,summer,autumn --labels";
    let svg = directory.run(&format!("plot map --metadata more.csv {flags} -o -"));
    // Each path has the stroke width 0.8 pt, and each label a halo.
    assert_eq!(svg.matches("stroke-width=\"16\" d=").count(), 2);
    assert_eq!(svg.matches(">P07<").count(), 2);
}

#[test]
fn a_surface_has_labelled_contours_and_fitted_values() {
    let directory = create_nmds_fixture("");
    let texts = collect_figure_texts(&directory, "map --surface NMDS1 --values fit.csv");
    assert_contains_all(
        &texts.join("|"),
        &["100.0% of deviance explained", "|0.2|", "Contours|NMDS1"],
    );
    let (scores, table) =
        (directory.read_numbers_by_id("map/sites.csv", 1), directory.read("fit.csv"));
    assert_eq!(table.lines().count(), 1 + scores.len());
    for fields in table.lines().skip(1).map(|line| Vec::from_iter(line.split(','))) {
        assert_near(fields[4].parse().unwrap(), scores[fields[0]][0], 1e-6, fields[0]);
    }
    write_more_variables(&directory);
    let (svg, messages) =
        directory.run_with_status("plot map --metadata more.csv --surface partial -o -", 0);
    assert!(svg.contains("n = 12") && messages.contains("leaves out 6 samples"), "{messages}");
}

#[test]
fn regions_resample_the_plots_of_the_result() {
    let directory = create_nmds_fixture("--group shade --plots farm");
    let texts = collect_figure_texts(&directory, "map --regions 0.9 --values regions.csv");
    assert_contains_all(&texts.join(" "), &["90% confidence of the mean", "resampling by farm"]);
    assert!(
        directory.read("regions.csv").starts_with("group,units,level,x_axis,y_axis,x,y,semi_major")
    );

    directory.run(&format!("nmds {PONDS} -o map"));
    write_more_variables(&directory);
    let (_, messages) =
        directory.run_with_status("plot map --metadata more.csv --group few --regions -o -", 0);
    assert_contains_all(&messages, &["No region is drawn for rare", "at least 4 samples"]);
}

#[test]
fn invalid_styles_surfaces_and_regions_are_refused() {
    let directory = create_nmds_fixture("");
    write_more_variables(&directory);
    for (flags, phrase) in [
        ("--group week --levels week3", "no level 'week3'. The levels are week1, week2, week10"),
        ("--group week --palette week3=red", "--palette: there is no level 'week3'"),
        (
            "--group shade --colour week --palette red,red",
            "'week1' and 'week2' would both be #ff0000",
        ),
        ("--colour year --palette red", "continuous scale"),
        ("--group week --relabel week1=week2", "the same label"),
        ("--relabel week=Week", "no level, variable, taxon or axis named 'week'"),
        ("--legend-title Week", "no legend"),
        ("--surface constant", "constant = 7 in every sample"),
        ("--surface week", "text in week"),
        ("--surface partial --knots 15", "--knots: found 15; expected at most 12"),
        ("--surface year --knots 2", "expected 4 to 100"),
        ("--regions", "--group"),
        ("--group week --regions --plots few", "at most 2 units"),
        ("--group week --regions --plots partial", "6 samples with no value for partial"),
        ("--figure dispersion", "needs a result of dispersion"),
    ] {
        directory.assert_fails_with(&format!("plot map --metadata more.csv {flags}"), &[phrase]);
    }
}
