//! The textbook runs, vegan's reference values and the awkward cases, from `../shared`.

use ordinate::ndarray::Array2;
use ordinate_linalg::{Scaling, fit_procrustes};
use serde_json::Value;

use crate::support::*;

const OAK: &str = "oak_species.csv --min-occurrence 3 --transform max -k 3";
const PENGUINS: &str = "penguins.csv --columns 3-6 --where sex=female,male --transform standardize,shift --distance euclidean";
const CLEAN_STRESS: f64 = 0.085873;

fn load_reference(name: &str) -> Value {
    read_json(get_shared_path(&format!("reference/{name}.json")))
}

#[test]
#[ignore = "needs ../shared"]
fn textbook_runs_give_their_stress_on_any_number_of_threads() {
    let directory = TestDirectory::new();
    for (arguments, stress) in [
        ("condensed_order.csv --columns 4-11", 0.1756999),
        (PENGUINS, 0.0860826),
        (OAK, 0.1641746),
        ("doubsspe.csv", 0.0737622),
        ("roads.csv", 0.0364412),
        ("congress.csv", 0.0662857),
        ("dune.csv", 0.1183186),
        ("varespec.csv", 0.1825658),
    ] {
        for threads in ["1", "2", "7"] {
            let result = directory.run_json(&format!(
                "nmds @data/textbook/{arguments} --threads {threads} -o {threads}"
            ));
            assert_near(to_number(&result["stress"]), stress, 1e-5, arguments);
            assert_eq!(result["collapse"], "none", "{arguments}");
            directory.assert_same_files("1", threads);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn oak_has_the_coordinates_of_metamds() {
    let (directory, oak) = (TestDirectory::new(), &load_reference("metamds")["oak1"]);
    let result = directory.run_json(&format!("nmds @data/textbook/{OAK} -o oak"));
    assert_near(to_number(&result["stress"]), to_number(&oak["stress"]), 1e-6, "stress");
    assert_near(to_number(&result["linear_r2"]), to_number(&oak["r2_linear"]), 1e-3, "linear R²");
    for (file, entry) in [("sites", "points"), ("species", "species")] {
        let [actual, expected] = [
            directory.read_numbers(&format!("oak/{file}.csv"), 3),
            to_matrix(&oak[entry]["values"]),
        ];
        assert_same_configuration(&actual, &expected, 0.01, file);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn scree_of_the_penguins_falls_as_published() {
    let directory = TestDirectory::new();
    directory.run(&format!("scree @data/textbook/{PENGUINS} -k 3 --permutations 0 -o scree"));
    assert_all_near(
        &directory.read_numbers("scree/scree.csv", 1),
        &[vec![0.207], vec![0.086], vec![0.028]],
        1e-3,
        "stress",
    );
}

/// Scores, scales and saves as `map` a stored configuration, without moving its points.
fn postprocess_stored(directory: &TestDirectory, fit: &str, flags: &str) {
    let stored = &load_reference("inputs")[fit];
    let points = to_matrix(&stored["values"]);
    let header: String = (1..=points[0].len()).map(|axis| format!(",MDS{axis}")).collect();
    let row = |(id, point): (&Value, &Vec<f64>)| {
        let cells: String = point.iter().map(|x| format!(",{x}")).collect();
        format!("{}{cells}\n", id.as_str().unwrap())
    };
    let rows: String = stored["rows"].as_array().unwrap().iter().zip(&points).map(row).collect();
    directory.write("fit.csv", format!("sample{header}\n{rows}"));
    let (table, k) = (fit.split('_').next().unwrap(), points[0].len());
    let still = "--transform none --start fit.csv --trymax 0 --maxit 0";
    directory.run(&format!("nmds @data/textbook/{table}.csv -k {k} {still} {flags} -o map"));
}

fn centre_points(points: &Matrix) -> Matrix {
    let mean = |a: usize| points.iter().map(|point| point[a]).sum::<f64>() / points.len() as f64;
    points
        .iter()
        .map(|point| point.iter().enumerate().map(|(a, x)| x - mean(a)).collect())
        .collect()
}

fn scale_points(points: &mut Matrix, factor: f64) {
    points.iter_mut().flatten().for_each(|x| *x *= factor);
}

/// The factor that takes a map to the size of another of the same shape.
fn compute_scale_factor(from: &Matrix, to: &Matrix) -> f64 {
    compute_distance(&to[0], &to[1]) / compute_distance(&from[0], &from[1])
}

#[test]
#[ignore = "needs ../shared"]
fn scaling_is_that_of_postmds() {
    let (directory, all) = (TestDirectory::new(), load_reference("configuration"));
    for (entry, fit, flags) in [
        ("dune", "dune_fit", ""),
        ("varespec", "varespec_fit", ""),
        ("varespec3", "varespec_fit3", ""),
        ("dune/no_halfchange", "dune_fit", "--scaling range"),
        ("dune/hellinger", "dune_fit", "--distance hellinger"),
        ("dune/euclidean", "dune_fit", "--distance euclidean"),
    ] {
        postprocess_stored(&directory, fit, flags);
        let expected = to_matrix(&all[format!("postMDS/{entry}")]["points"]["values"]);
        assert_same_configuration(
            &directory.read_numbers("map/sites.csv", expected[0].len()),
            &expected,
            1e-9,
            entry,
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn species_scores_are_those_of_wascores() {
    let (directory, all) = (TestDirectory::new(), load_reference("configuration"));
    for table in ["dune", "varespec"] {
        for (entry, flag) in [("plain", "--no-expand"), ("expand", "")] {
            let fit = format!("{table}_fit");
            postprocess_stored(&directory, &fit, &format!("--no-pc {flag}"));
            let stored = to_matrix(&load_reference("inputs")[&fit]["values"]);
            let mut actual = directory.read_numbers("map/species.csv", 2);
            scale_points(
                &mut actual,
                compute_scale_factor(&directory.read_numbers("map/sites.csv", 2), &stored),
            );
            let expected = to_matrix(&all[format!("wascores/{table}/{entry}")]["scores"]["values"]);
            // The stored points are centred and turned only to their rounding.
            assert_same_configuration(&actual, &expected, 1e-4, entry);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn rotation_is_that_of_mdsrotate() {
    let (directory, all) = (TestDirectory::new(), load_reference("configuration"));
    for (entry, fit, variables) in [
        ("varespec/Al", "varespec_fit", "varechem.csv --by Al"),
        ("varespec3/Al", "varespec_fit3", "varechem.csv --by Al"),
        ("varespec3/Al_N", "varespec_fit3", "varechem.csv --by Al,N"),
        ("dune/Management", "dune_fit", "dune_env.csv --by Management"),
    ] {
        postprocess_stored(&directory, fit, "");
        directory.run(&format!("rotate map --metadata @data/textbook/{variables} -o turned"));
        // vegan leaves the stored points as they are, off centre by their rounding.
        let expected =
            centre_points(&to_matrix(&all[format!("MDSrotate/{entry}")]["points"]["values"]));
        let mut actual = directory.read_numbers("turned/sites.csv", expected[0].len());
        let factor = compute_scale_factor(&actual, &expected);
        scale_points(&mut actual, factor);
        assert_same_configuration(&actual, &expected, 1e-9, entry);
    }
}

/// Checks the counts and the stress of a case, and facts in its summary.
fn assert_ordination(
    directory: &TestDirectory,
    arguments: &str,
    shape: (usize, Option<usize>),
    stress: f64,
    phrases: &[&str],
) {
    assert_contains_all(&directory.run(&format!("nmds @cases/{arguments} -o map")), phrases);
    let result = read_json(directory.path("map/result.json"));
    assert!(result["samples"] == shape.0 && result["taxa"] == Value::from(shape.1), "{arguments}");
    assert_near(to_number(&result["stress"]), stress, 1e-4, arguments);
    assert_eq!(result["collapse"], "none", "{arguments}");
}

#[test]
#[ignore = "needs ../shared"]
fn every_form_of_the_clean_table_is_as_clean() {
    let directory = TestDirectory::new();
    let cases: [(&str, &[&str]); 23] = [
        ("clean/table.csv", &["24 samples", "15 taxa"]),
        ("qiime2-tsv/feature-table.tsv", &[]),
        ("biom/table-v1.biom", &[]),
        ("biom/table-v2.biom", &[]),
        ("biom/table.qza", &[]),
        ("mothur-shared/final.shared", &[]),
        ("dada2-seqtab/seqtab.txt", &[]),
        ("pcord-sheet/main.csv", &[]),
        ("primer-sheet/abundance.csv", &[]),
        ("neon-long/inv_taxonomyProcessed.csv", &[]),
        ("excel-semicolon/density.csv", &[]),
        ("taxa-in-rows/table.csv --taxa-in-rows", &[]),
        ("taxa-in-rows/table.csv --metadata @cases/taxa-in-rows/metadata.csv", &[]),
        ("numeric-id-column/table.csv", &[]),
        ("totals-margins/table.csv", &["Total"]),
        ("metadata-order/table.csv --metadata @cases/metadata-order/metadata.tsv", &[]),
        ("empty-samples/one-empty.csv", &["E1"]),
        ("empty-samples/two-empty.csv", &["E1", "E2"]),
        ("empty-samples/empty-taxon.csv", &["spP"]),
        ("missing-cells/blank-for-zero.csv", &["blank"]),
        ("outlier-collapse/table.csv --exclude S25", &[]),
        ("disconnected-groups/table.csv --exclude L1,L2,L3,L4,L5,L6,L7,L8", &[]),
        ("unit-change/per-m2.csv", &["Wisconsin"]),
    ];
    for (arguments, phrases) in cases {
        assert_ordination(&directory, arguments, (24, Some(15)), CLEAN_STRESS, phrases);
        assert_eq!(directory.read_numbers("map/species.csv", 2).len(), 15, "{arguments}");
        assert_ordination(
            &directory,
            &format!("{arguments} --transform none"),
            (24, Some(15)),
            0.114,
            &[],
        );
    }
    directory.run("nmds @cases/clean/table.csv -o map");
    for file in ["sites", "species"] {
        let expected =
            std::fs::read_to_string(get_shared_path(&format!("cases/clean/vegan-{file}.csv")))
                .unwrap();
        assert_same_configuration(
            &directory.read_numbers(&format!("map/{file}.csv"), 2),
            &parse_numbers(&expected, 2),
            0.01,
            file,
        );
    }
    directory.run("nmds @cases/numeric-id-column/table.csv -o map");
    assert!(
        directory
            .read_numbers_by_id("map/sites.csv", 2)
            .into_keys()
            .eq((101..=124).map(|id| id.to_string()))
    );
}

#[test]
#[ignore = "needs ../shared"]
fn every_form_of_the_clean_distances_is_as_clean() {
    let directory = TestDirectory::new();
    for arguments in [
        "qiime2-distance/distance-matrix.tsv",
        "mothur-dist/column.dist",
        "mothur-dist/phylip.lt.dist",
        "lower-triangle/blank-filled.csv",
        "lower-triangle/zero-filled.csv",
        "similarity-matrix/similarity.csv --input similarities",
    ] {
        assert_ordination(&directory, arguments, (24, None), CLEAN_STRESS, &["No species scores"]);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn other_tables_have_their_own_stress() {
    let directory = TestDirectory::new();
    for (arguments, samples, auto, untransformed, phrases) in [
        ("metaphlan-merged/merged_abundance_table.txt", 24, 0.088641, 0.107225, &["species"][..]),
        ("square-table/table.csv", 15, 0.069905, 0.106690, &[]),
        ("unit-change/per-tenth-m2.csv", 24, 0.107716, 0.114, &["Wisconsin"]),
        ("unit-change/per-dm2.csv", 24, 0.114, 0.114, &["No automatic transformation"]),
        ("duplicate-samples/same-counts.csv", 26, 0.083557, 0.112642, &[]),
    ] {
        assert_ordination(&directory, arguments, (samples, Some(15)), auto, phrases);
        assert_ordination(
            &directory,
            &format!("{arguments} --transform none"),
            (samples, Some(15)),
            untransformed,
            &[],
        );
    }
    let sites = directory.read_numbers_by_id("map/sites.csv", 2);
    assert!(
        compute_distance(&sites["S03"], &sites["S03b"])
            + compute_distance(&sites["S10"], &sites["S10b"])
            < 1e-3
    );
    for file in ["per-tenth-m2", "per-dm2"] {
        assert_ordination(
            &directory,
            &format!("unit-change/{file}.csv --transform sqrt,wisconsin"),
            (24, Some(15)),
            CLEAN_STRESS,
            &[],
        );
    }
    assert_ordination(
        &directory,
        "negative-values/clr.csv --distance euclidean",
        (24, Some(15)),
        0.074309,
        &[],
    );
    for (flags, best) in [("", 0.245659), ("--transform none", 0.246302)] {
        let stress = to_number(
            &directory.run_json(&format!("nmds @cases/local-minima/table.csv {flags}"))["stress"],
        );
        assert!(stress <= best + 1e-5, "local-minima {flags}: {stress}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn bad_cases_are_refused_with_their_causes() {
    let directory = TestDirectory::new();
    for (arguments, phrases) in [
        (
            "metadata-order/table.csv --metadata @cases/metadata-order/metadata-mismatch.tsv",
            &["S07"][..],
        ),
        ("similarity-matrix/similarity.csv", &["similarities", "S01", "100"]),
        ("missing-cells/na.csv", &["NA", "S09", "spD"]),
        ("missing-cells/text.csv", &["<1", "S14", "spK"]),
        ("negative-values/missing-code.csv", &["Bray-Curtis", "S11", "spF"]),
        ("negative-values/clr.csv", &["Bray-Curtis", "S01", "spB", "185"]),
        ("duplicate-samples/same-id.csv", &["S05", "6", "20"]),
        ("too-few-samples/table.csv", &["4 samples", "2 dimensions", "PCoA"]),
        ("../data/textbook/condensed_order.csv", &["--columns"]),
    ] {
        directory.assert_fails_with(&format!("nmds @cases/{arguments}"), phrases);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn degenerate_cases_are_constrained_and_diagnosed() {
    let directory = TestDirectory::new();
    for (case, phrases) in [
        ("outlier-collapse", &["fly off: S25."][..]),
        ("disconnected-groups", &["2 groups", "24 samples", "8 (L1, L2, L3, L4, L5, L6, L7, L8)"]),
    ] {
        assert_contains_all(
            &directory.run(&format!("nmds @cases/{case}/table.csv -o map")),
            phrases,
        );
        let result = read_json(directory.path("map/result.json"));
        assert_eq!(result["collapse"], "fixed");
        assert!(
            to_number(&result["spread"]) <= 10.0 && to_number(&result["stress"]) <= 0.25,
            "{case}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_portal_download_needs_no_flag() {
    let files =
        "@data/portal/inv_taxonomyProcessed.csv.gz --metadata @data/portal/inv_fieldData.csv.gz";
    let result = TestDirectory::new().run_json(&format!("nmds {files}"));
    assert!(result["samples"] == 48 && result["taxa"] == 265);
    assert_near(to_number(&result["stress"]), 0.162179, 1e-5, "stress");
}

#[test]
#[ignore = "needs ../shared"]
fn a_tenth_left_out_is_projected_near_its_position_in_the_full_ordination() {
    let (directory, table) = (TestDirectory::new(), "@data/neon/macroinvertebrates_rich.csv.gz");
    directory.run(&format!("nmds {table} --no-report -o full"));
    let full = directory.read_numbers_by_id("full/sites.csv", 2);
    let is_new = |i: usize| i.is_multiple_of(10);
    let parts: String =
        full.keys().enumerate().map(|(i, id)| format!("{id},{}\n", is_new(i))).collect();
    directory.write("parts.csv", format!("sample,new\n{parts}"));
    directory
        .run(&format!("nmds {table} --metadata parts.csv --where new=false --no-report -o most"));
    directory.run(&format!("project most {table} --metadata parts.csv --where new=true -o both"));
    let [full, both] = [full, directory.read_numbers_by_id("both/sites.csv", 2)].map(|map| {
        Array2::from_shape_vec((map.len(), 2), map.into_values().flatten().collect()).unwrap()
    });
    let residuals = fit_procrustes(full.view(), both.view(), Scaling::Symmetric).residuals;
    // The fit scales the map to a sum of squares of 1.
    let radius = (residuals.len() as f64).sqrt().recip();
    let mut errors: Vec<f64> =
        residuals.iter().step_by(10).map(|residual| residual / radius).collect();
    errors.sort_by(f64::total_cmp);
    let [median, most] = [50, 90].map(|percent| errors[errors.len() * percent / 100]);
    assert!(median < 0.03 && most < 0.1, "median {median}, nine tenths within {most}");
}
