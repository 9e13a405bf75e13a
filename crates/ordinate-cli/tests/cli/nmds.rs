//! `nmds` and `scree` on the ponds, against vegan.

use ordinate_simulate::{Shape, simulate_community};

use crate::support::*;

#[test]
fn the_default_ordination_is_that_of_metamds() {
    let (directory, vegan) = (TestDirectory::new(), load_vegan_values());
    let result = directory.run_json("nmds ponds.csv -o map");
    assert_near(to_number(&result["stress"]), to_number(&vegan["stress"]), 1e-6, "stress");
    assert_near(to_number(&result["linear_r2"]), to_number(&vegan["linear_r2"]), 1e-4, "linear R²");
    for axis in 0..2 {
        let [actual, expected] = [&result, &vegan].map(|r| to_number(&r["cumulative_r2"][axis]));
        assert_near(actual, expected, 1e-3, "cumulative R²");
    }
    assert_same_configuration(
        &directory.read_numbers("map/sites.csv", 2),
        &to_matrix(&vegan["sites"]),
        1e-3,
        "sites",
    );
    assert_same_configuration(
        &directory.read_numbers("map/species.csv", 2),
        &to_matrix(&vegan["species"]),
        1e-3,
        "species",
    );
    for (i, row) in directory.read_numbers("map/sites.csv", 3).iter().enumerate() {
        assert_near(row[2], to_number(&vegan["goodness"][i]), 1e-4, "goodness");
    }
    for (field, value) in
        [("format_version", 1), ("samples", 18), ("taxa", 10), ("k", 2), ("tries", 20)]
    {
        assert_eq!(result[field], value, "{field}");
    }
    assert_eq!(result["collapse"], "none");
    assert_eq!(directory.read("map/shepard.csv").lines().count(), 1 + 18 * 17 / 2);
    let repeats = directory.read("map/starts.csv").matches(",repeat,").count();
    assert!(repeats > 0 && result["repeats"] == repeats);
    assert_contains_all(&directory.read("map/ordination.txt"), &["Species 10 2", "Site 18 2"]);
}

#[test]
fn every_model_reaches_vegans_best() {
    let directory = TestDirectory::new();
    for (flags, best) in load_vegan_values()["models"].as_object().unwrap() {
        let stress = to_number(&directory.run_json(&format!("nmds ponds.csv {flags}"))["stress"]);
        assert!(
            (-2e-3..1e-5).contains(&(stress - to_number(best))),
            "{flags}: {stress}, not {best}"
        );
    }
}

#[test]
fn sammons_stress_is_that_of_the_written_points() {
    let directory = TestDirectory::new();
    let stress = to_number(&directory.run_json("nmds ponds.csv --model sammon -o map")["stress"]);
    let (points, d) =
        (directory.read_numbers("map/sites.csv", 2), parse_numbers(&directory.run("dist map"), 18));
    let pairs = || (0..18).flat_map(|i| (0..i).map(move |j| (i, j)));
    let error = pairs()
        .map(|(i, j)| (d[i][j] - compute_distance(&points[i], &points[j])).powi(2) / d[i][j]);
    assert_near(
        stress,
        error.sum::<f64>() / pairs().map(|(i, j)| d[i][j]).sum::<f64>(),
        1e-9,
        "stress",
    );
}

#[test]
fn the_summary_gives_result_and_provenance() {
    let summary = TestDirectory::new().run("nmds ponds.csv --exclude P03 --min-occurrence 12");
    assert_contains_all(
        &summary,
        &["18 samples", "--exclude: P03", "spA", "Wisconsin", "Bray-Curtis"],
    );
    assert_contains_all(
        &summary,
        &["17 samples", "Stress 0.", "repeated the best map", "half-change"],
    );
}

#[test]
fn files_depend_on_neither_threads_nor_directory() {
    let directory = TestDirectory::new();
    directory.write("large.csv", simulate_community(Shape::Clustered, 1100, 1).to_long_csv());
    for input in
        ["ponds.csv --metadata ponds_env.csv --group shade", "large.csv --try 4 --trymax 4"]
    {
        directory.run(&format!("nmds {input} --threads 1 -o one"));
        directory.run(&format!("nmds ./{input} --threads 5 -q -o five"));
        directory.assert_same_files("one", "five");
    }
}

#[test]
fn given_coordinates_are_matched_by_id_and_scored_as_they_are() {
    let directory = TestDirectory::new();
    let rows: String = (1..=18).rev().map(|i| format!("P{i:02},{i},{}\n", i * 7 % 18)).collect();
    directory.write("places.csv", format!("pond,east,north\n{rows}"));
    let result = directory.run_json("nmds ponds.csv --start places.csv --trymax 0 --maxit 0");
    assert_near(
        to_number(&result["stress"]),
        to_number(&load_vegan_values()["start_stress"]),
        1e-8,
        "stress",
    );
    assert_eq!(result["starts"][0]["origin"], "given");
    directory.write("places.csv", format!("pond,east,north\n{}", rows.replace("P07", "P7")));
    directory.assert_fails_with("nmds ponds.csv --start places.csv", &["P07"]);
}

#[test]
fn tries_add_up_only_for_the_same_problem() {
    let directory = TestDirectory::new();
    let first = directory.run_json("nmds ponds.csv --start random --try 5 --trymax 5 -o first");
    assert!(first["starts"].as_array().unwrap().iter().all(|start| start["origin"] == "random"));
    let again = directory.run_json("nmds ponds.csv --start first");
    assert_eq!(again["tries"], 25);
    assert!(to_number(&again["stress"]) <= to_number(&first["stress"]) + 1e-9);
    for other in ["-k 1", "-k 3", "--transform none"] {
        assert_eq!(
            directory.run_json(&format!("nmds ponds.csv --start first {other}"))["tries"],
            20,
            "{other}"
        );
    }
}

#[test]
fn continuing_a_result_is_no_repeat_of_it() {
    let directory = TestDirectory::new();
    directory.run("nmds ponds.csv --trymax 0 -o map");
    assert_eq!(directory.run_json("nmds map --start map --trymax 0")["repeats"], 0);
}

#[test]
fn a_search_that_continues_draws_no_start_that_the_earlier_one_might_have() {
    let directory = TestDirectory::new();
    let stresses = |line: &str| -> Vec<f64> {
        let result = directory.run_json(&format!("nmds ponds.csv --maxit 0 {line}"));
        result["starts"].as_array().unwrap()[1..]
            .iter()
            .map(|start| to_number(&start["stress"]))
            .collect()
    };
    let mut all = stresses("-o first");
    all.extend(stresses("--start first -o second"));
    all.extend(stresses("--start second"));
    all.sort_by(f64::total_cmp);
    all.dedup();
    assert_eq!(all.len(), 60);
}

#[test]
fn stopping_rules_are_recorded() {
    let directory = TestDirectory::new();
    assert_eq!(
        directory.run_json("nmds ponds.csv --maxit 1")["starts"][1]["stop"],
        "iteration_limit"
    );
    assert_eq!(directory.run_json("nmds ponds.csv --smin 0.3")["starts"][1]["stop"], "perfect_fit");
}

#[test]
fn each_scaling_gives_its_unit() {
    let directory = TestDirectory::new();
    directory.run("nmds ponds.csv --scaling rms --no-pc -o rms");
    let squares: f64 =
        directory.read_numbers("rms/sites.csv", 2).concat().iter().map(|x| x * x).sum();
    assert_near(squares, 18.0, 1e-9, "sum of squares");
    assert_eq!(directory.run_json("nmds ponds.csv --distance euclidean -o range")["unit"], "range");
    let points = directory.read_numbers("range/sites.csv", 2);
    let longest = points
        .iter()
        .flat_map(|a| points.iter().map(|b| compute_distance(a, b)))
        .fold(0.0, f64::max);
    let largest =
        parse_numbers(&directory.run("dist range"), 18).concat().into_iter().fold(0.0, f64::max);
    assert_near(longest, largest, 1e-9, "the longest distance");
}

#[test]
fn an_ordination_of_distances_takes_species_from_a_table() {
    let directory = TestDirectory::new();
    directory.run("dist ponds.csv --transform sqrt,wisconsin -o d.csv");
    assert_contains_all(&directory.run("nmds d.csv -o bare"), &["No species scores", "--table"]);
    directory
        .run("nmds d.csv --table ponds.csv --transform sqrt,wisconsin --scaling halfchange -o map");
    assert_same_configuration(
        &directory.read_numbers("map/species.csv", 2),
        &to_matrix(&load_vegan_values()["species"]),
        1e-3,
        "species",
    );
}

#[test]
fn a_degenerate_solution_is_constrained_and_diagnosed() {
    let directory = TestDirectory::new();
    let rows: String =
        directory.read("ponds.csv").lines().skip(1).map(|row| format!("{row},0\n")).collect();
    directory.write(
        "odd.csv",
        format!("pond,a,b,c,d,e,f,g,h,i,j,k\n{rows}brine,0,0,0,0,0,0,0,0,0,0,9\n"),
    );
    let fixed = directory.run_json("nmds odd.csv");
    assert!(fixed["collapse"] == "fixed" && to_number(&fixed["spread"]) < 10.0);
    assert_eq!(fixed["collapse_cause"]["disconnected"][1][0], "brine");
    assert_contains_all(
        &directory.run("nmds odd.csv"),
        &["brine", "no taxon in common", "--collapse keep"],
    );
    let kept = directory.run_json("nmds odd.csv --collapse keep");
    assert!(kept["collapse"] == "kept" && to_number(&kept["stress"]) < 0.001);
}

#[test]
fn a_stress_that_ties_keep_low_is_qualified() {
    let directory = TestDirectory::new();
    let taxa: String = (0..24).map(|taxon| format!(",t{taxon}")).collect();
    let cell = |apart: i32| format!(",{}", (3 - apart.abs()).max(0));
    let row = |i: i32| format!("s{i}{}\n", (0..24).map(|j| cell(i - j)).collect::<String>());
    directory.write("chain.csv", format!("sample{taxa}\n{}", (0..24).map(row).collect::<String>()));
    // Samples five or more steps apart share nothing: 190 of the 276 pairs.
    assert_contains_all(
        &directory.run("nmds chain.csv --input table"),
        &["69% of the pairs are tied"],
    );
}

#[test]
fn invalid_usage_has_exit_status_2() {
    let directory = TestDirectory::new();
    for flags in [
        "-k 0",
        "--threshold 0.5",
        "--distance brey",
        "--model sammon --stress 2",
        "--where x",
        "-o -",
    ] {
        assert_contains_all(
            &directory.run_with_status(&format!("nmds ponds.csv {flags}"), 2).1,
            &["error:"],
        );
    }
    directory.assert_fails_with("nmds ponds.csv -k 9", &["18 samples are too few", "pcoa"]);
    directory.assert_fails_with("nmds ponds.csv --group shade", &["shade", "--metadata"]);
    directory.assert_fails_with(
        "nmds ponds.csv --transform standardize",
        &["end --transform with shift"],
    );
    directory.assert_fails_with("nmds nowhere.csv", &["nowhere.csv"]);
}

#[test]
fn scree_falls_through_the_stresses_of_nmds() {
    let (directory, vegan) = (TestDirectory::new(), load_vegan_values());
    let result = directory.run_json("scree ponds.csv -k 4 --permutations 19 -o scree");
    let stress: Vec<f64> = directory.read_numbers("scree/scree.csv", 1).concat();
    assert!(stress.len() == 4 && stress.is_sorted_by(|a, b| a >= b));
    assert_near(stress[1], to_number(&vegan["stress"]), 1e-5, "k = 2");
    assert_near(stress[2], to_number(&vegan["models"]["-k 3"]), 1e-5, "k = 3");
    assert_eq!(result["dimensions"][1]["null_stress"].as_array().unwrap().len(), 19);
    assert_eq!(result["dimensions"][1]["p"], 0.05);
}

#[test]
fn scree_finds_two_gradients_and_seldom_any_in_noise() {
    let directory = TestDirectory::new();
    directory.write("two.csv", simulate_community(Shape::TwoGradients, 60, 1).to_wide_csv());
    assert_eq!(directory.run_json("scree two.csv -k 4 --permutations 19")["recommended"], 2);
    let rejects = |&seed: &u64| {
        directory.write("noise.csv", simulate_community(Shape::Noise, 20, seed).to_wide_csv());
        let line =
            format!("scree noise.csv -k 2 --trymax 0 --permutations 19 --seed {seed} -o out");
        to_number(&directory.run_json(&line)["dimensions"][1]["p"]) <= 0.05
    };
    // More than 4 of 20 has a chance of 0.003 at the nominal rate.
    assert!((1..=20).filter(rejects).count() <= 4);
}
