//! Sampling designs and the defaults that keep p values valid.

use serde_json::{Value, json};

use crate::support::*;

/// Creates 8 sites in 2 habitats, each visited in 3 seasons. Sites differ strongly, and neither
/// habitats nor seasons do. `code` numbers the sites.
fn create_split_plot_fixture() -> TestDirectory {
    let mut text = String::from("id,a,b,c,habitat,site,code,season\n");
    for (site, season) in (0..8).flat_map(|site| (0..3).map(move |season| (site, season))) {
        let noise = |salt: usize| (site * 31 + season * 17 + salt) * (site + season + salt) % 7;
        let [a, b, c] = [5, 11, 23].map(|salt| 10 + 20 * ((site + salt) * salt % 4) + noise(salt));
        text += &format!("v{site}_{season},{a},{b},{c},h{},s{site},{site},t{season}\n", site / 4);
    }
    let directory = TestDirectory::new();
    directory.write("visits.csv", text);
    directory
}

const VISITS: &str = "visits.csv --columns a,b,c";

fn find_row<'a>(result: &'a Value, term: &str) -> &'a Value {
    let rows = result["permanova"].as_array().unwrap();
    rows.iter().find(|row| row["term"] == term).unwrap_or_else(|| panic!("no term {term}"))
}

fn find_warning<'a>(result: &'a Value, code: &str) -> Option<&'a Value> {
    result["warnings"].as_array().unwrap().iter().find(|warning| warning["code"] == code)
}

#[test]
fn each_term_of_a_split_plot_has_its_own_denominator() {
    let directory = create_split_plot_fixture();
    let result = directory
        .run_json(&format!("permanova {VISITS} --terms habitat*season --plots site -o out"));
    let get_mean_square = |term| {
        let row = find_row(&result, term);
        to_number(&row["sum_of_squares"]) / to_number(&row["df"])
    };
    for (term, denominator, df) in [
        ("habitat", "site", 6.0),
        ("season", "Residual", 12.0),
        ("habitat:season", "Residual", 12.0),
    ] {
        let row = find_row(&result, term);
        assert_eq!(row["denominator"], denominator);
        assert_near(to_number(&row["denominator_df"]), df, 1e-9, term);
        assert_near(
            to_number(&row["f"]),
            get_mean_square(term) / get_mean_square(denominator),
            1e-9,
            term,
        );
    }
    assert_eq!(find_row(&result, "habitat")["arrangement_count"], 35.0);
    assert!(
        directory
            .read("out/permanova.csv")
            .starts_with("term,df,sum_of_squares,r2,f,p,denominator")
    );
}

#[test]
fn a_nested_factor_is_random_however_it_is_declared() {
    let directory = create_split_plot_fixture();
    let test_habitat = |flags: &str| {
        let result = directory.run_json(&format!("permanova {VISITS} --terms {flags} -o out"));
        ["f", "p"].map(|key| to_number(&find_row(&result, "habitat")[key])).to_vec()
    };
    let expected = [test_habitat("habitat --plots site")];
    for flags in ["habitat/site", "habitat/code", "habitat --random site"] {
        assert_all_near(&[test_habitat(flags)], &expected, 1e-9, flags);
    }
    assert_ne!(test_habitat("habitat+habitat:site"), expected[0]);
}

#[test]
fn an_untestable_term_has_no_p_value_and_a_remedy() {
    let directory = create_split_plot_fixture();
    for (command, table) in [
        ("permanova", "permanova"),
        ("anosim", "anosim"),
        ("mrpp", "mrpp"),
        ("dispersion", "dispersion"),
        ("simper", "simper"),
    ] {
        let line = format!("{command} {VISITS} --group habitat --strata site -o {command}");
        assert_contains_all(&directory.run(&line), &["--plots"]);
        let result = read_json(directory.path(&format!("{command}/result.json")));
        assert!(result[table][0]["p"].is_null(), "{command}");
        assert_eq!(
            find_warning(&result, "untestable").unwrap()["reason"]["code"],
            "constant_within_strata"
        );
    }
    let result = directory.run_json(&format!("permanova {VISITS} --terms site --plots site"));
    assert!(find_row(&result, "site")["p"].is_null());
}

#[test]
fn no_p_value_is_below_one_over_the_number_of_arrangements() {
    let directory = create_split_plot_fixture();
    for command in ["permanova", "anosim", "mrpp", "dispersion"] {
        let result =
            directory.run_json(&format!("{command} {VISITS} --group habitat --plots site"));
        let multiple = 35.0 * to_number(&result[command][0]["p"]);
        assert_near(multiple, multiple.round().max(1.0), 1e-9, command);
    }
    let result = directory
        .run_json(&format!("permanova {VISITS} --where site=s0,s1 --terms site --pairwise"));
    assert_eq!(find_warning(&result, "unreachable_significance").unwrap()["min_p"], 0.1);
}

#[test]
fn pairwise_tests_compare_cells_and_levels_within_another_factor() {
    let directory = create_split_plot_fixture();
    let compare = |line: &str| {
        directory.run_json(&format!("{line} {VISITS} -o out --force"))["pairwise"].clone()
    };
    let cells = compare("permanova --pairwise habitat:season --terms habitat*season");
    assert_eq!((cells.as_array().unwrap().len(), &cells[0]["group2"]), (15, &json!("h0:t1")));
    let within = compare("permanova --pairwise season --within habitat --terms habitat*season");
    assert_eq!((within.as_array().unwrap().len(), &within[5]["within"]), (6, &json!("h1")));
    let subset = directory.run_json(&format!(
        "permanova {VISITS} --where habitat=h0 --where season=t0,t1 --terms season"
    ));
    for pair in [&cells[0], &within[0]] {
        assert_near(to_number(&pair["f"]), to_number(&subset["permanova"][0]["f"]), 1e-9, "F");
    }
    let subset =
        directory.run_json(&format!("anosim {VISITS} --where season=t0,t1 --group season"));
    assert_eq!(compare("anosim --pairwise --group season")[0]["r"], subset["anosim"][0]["r"]);
}

#[test]
fn dispersion_is_bias_adjusted_and_omits_groups_of_one() {
    let directory = TestDirectory::new();
    directory.write("groups.csv", directory.read("ponds_env.csv").replace("8.8,open", "8.8,alone"));
    let run = |flags: &str| {
        directory
            .run_json(&format!("dispersion ponds.csv --metadata groups.csv --group shade {flags}"))
    };
    let (default, excluded, unadjusted) = (run(""), run("--exclude P09"), run("--no-bias-adjust"));
    assert_eq!(find_warning(&default, "unreplicated_groups").unwrap()["levels"], json!(["alone"]));
    assert_near(
        to_number(&default["dispersion"][0]["f"]),
        to_number(&excluded["dispersion"][0]["f"]),
        1e-6,
        "F",
    );
    let [adjusted, plain] =
        [default, unadjusted].map(|result| to_number(&result["groups"][2]["mean_distance"]));
    assert_near(adjusted / plain, (4.0_f64 / 3.0).sqrt(), 1e-12, "the factor for 4 samples");
}

#[test]
fn aggregation_takes_the_mean_unless_whole_counts_are_needed() {
    let directory = TestDirectory::new();
    directory.write("t.csv", "id,a,b,site\np,2,4,x\nq,4,9,x\nr,3,5,y\n");
    let run = |line: &str| directory.run(&format!("{line} t.csv --columns a,b --aggregate site"));
    assert_eq!(run("transform"), "sample,a,b\nx,3,6.5\ny,3,5\n");
    assert_eq!(run("transform --aggregate-by sum"), "sample,a,b\nx,6,13\ny,3,5\n");
    assert_eq!(run("dist --distance morisita"), run("dist --distance morisita --aggregate-by sum"));
}

#[test]
fn sequence_counts_of_unequal_depth_are_compared_as_proportions() {
    let directory = TestDirectory::new();
    let cells = "s1,10,30,60\ns2,100,300,600\ns3,50,30,20\n";
    directory.write("reads.csv", format!("id,ASV1,ASV2,ASV3\n{cells}"));
    directory.write("counts.csv", format!("id,eel,pike,carp\n{cells}"));
    let get_distance =
        |flags: &str| parse_numbers(&directory.run(&format!("dist {flags}")), 3)[0][1];
    assert_near(get_distance("reads.csv"), 0.0, 1e-15, "proportions");
    for flags in ["reads.csv --transform none", "counts.csv"] {
        assert_near(get_distance(flags), 9.0 / 11.0, 1e-15, flags);
    }
}

#[test]
fn a_test_of_a_raw_table_says_that_nmds_would_transform_it() {
    let directory = TestDirectory::new();
    let run = |flags: &str| {
        directory
            .run_json(&format!("anosim ponds.csv --metadata ponds_env.csv --group shade {flags}"))
    };
    assert_eq!(
        find_warning(&run(""), "different_default_transform").unwrap()["steps"],
        json!(["sqrt", "wisconsin"])
    );
    assert_eq!(find_warning(&run("--transform none"), "different_default_transform"), None);
}

#[test]
fn mantel_standardises_several_variables_and_measures_coordinates_on_the_sphere() {
    let directory = TestDirectory::new();
    // The ponds lie on the equator across the date line, so arc length follows `east`.
    let format_row = |i: i32| {
        let east = 171 + i * i % 19;
        format!("P{i:02},0,{},{east},{}\n", (east + 180) % 360 - 180, 1000 * (i % 5))
    };
    directory.write(
        "sites.csv",
        format!("pond,lat,Longitude,east,area\n{}", (1..=18).map(format_row).collect::<String>()),
    );
    let get_r = |flags: &str| {
        to_number(
            &directory
                .run_json(&format!("mantel ponds.csv --metadata sites.csv --variables {flags}"))["mantel"]
                [0]["r"],
        )
    };
    assert_near(get_r("lat,Longitude"), get_r("east"), 1e-9, "great-circle distance");
    assert_eq!(get_r("east,area"), get_r("east,area --transform2 standardize"));
    assert_ne!(get_r("east,area"), get_r("east,area --transform2 none"));
}

#[test]
fn a_second_table_of_measurements_gets_the_advice_for_the_second_table() {
    let directory = TestDirectory::new();
    let format_row = |i: i32| format!("P{i:02},{}.{i},{},{}\n", 4 + i % 4, 100 + i * i, 10 + i % 7);
    directory.write(
        "water.csv",
        format!(
            "pond,pH,conductivity,temperature\n{}",
            (1..=18).map(format_row).collect::<String>()
        ),
    );
    let advice = "--transform2 standardize --distance2 euclidean";
    directory.assert_fails_with("mantel ponds.csv water.csv", &["water.csv", advice]);
    assert_eq!(
        directory.run_json(&format!("mantel ponds.csv water.csv {advice}"))["tested_samples"],
        18
    );
}

#[test]
fn samples_of_one_composition_are_refused() {
    let directory = TestDirectory::new();
    let format_row = |i: u32| format!("s{i},{},{},{},g{}\n", 7 * i, 13 * i, 29 * i, i % 2);
    directory
        .write("t.csv", format!("id,a,b,c,g\n{}", (1..=12).map(format_row).collect::<String>()));
    for command in ["nmds", "pcoa --transform total", "permanova --terms g --transform hellinger"] {
        directory.assert_fails_with(
            &format!("{command} t.csv --columns a,b,c"),
            &["all dissimilarities are equal"],
        );
    }
}
