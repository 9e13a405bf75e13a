//! How tests and figures find their variables, and plots that were visited unequally often.

use crate::support::*;

/// Ten sites with 1 to 10 visits. Lakes have more of `a`, and `day` changes within sites.
fn create_visit_fixture() -> TestDirectory {
    let mut text = String::from("id,a,b,c,site,HABITAT,area,day\n");
    for site in 1..=10 {
        let (habitat, a) = if site % 2 == 0 { ("lake", 40) } else { ("stream", 5) };
        for day in 0..site {
            let (a, b, c) = (a + (site + day) % 4, 9 + site * day % 7, 5 + (site + 2 * day) % 5);
            text += &format!("v{site}_{day},{a},{b},{c},s{site},{habitat},{},{day}\n", site * site);
        }
    }
    let directory = TestDirectory::new();
    directory.write("v.csv", text);
    directory
}

#[test]
fn plots_of_unequal_size_are_tested_or_refused() {
    let directory = create_visit_fixture();
    let map = directory.run("nmds v.csv --columns a,b,c --group HABITAT --plots site -o n");
    assert_contains_all(&map, &["The groups differ", "each takes the values of another"]);
    for (command, table) in [
        ("permanova n --terms HABITAT+area", "permanova"),
        ("permanova n --terms HABITAT --pairwise", "pairwise"),
        ("anosim n --group HABITAT", "anosim"),
        ("mrpp n --group HABITAT", "mrpp"),
        ("envfit n --variables HABITAT", "factors"),
    ] {
        let result = directory.run_json(&format!("{command} --plots site -o {table}"));
        assert!(to_number(&result[table][0]["p"]) < 0.03, "{command}: {}", result[table]);
    }
    assert_contains_all(
        &directory.run("envfit n --plots site -o all"),
        &["not fitted", "(day)", "HABITAT lake"],
    );
    for command in ["permanova n --terms HABITAT*day", "envfit n --taxa", "procrustes n n"] {
        directory.assert_fails_with(
            &format!("{command} --plots site"),
            &["differ in size", "--aggregate site"],
        );
    }
}

#[test]
fn a_column_of_the_data_can_be_fitted() {
    let directory = create_visit_fixture();
    let measured = "v.csv --columns a,b,c --transform standardize --distance euclidean";
    assert_contains_all(
        &directory.run(&format!("nmds {measured} -o n")),
        &["Each variable standardised"],
    );
    let scree = directory.run(&format!("scree {measured} -k 1 --permutations 2"));
    assert_contains_all(&scree, &["each variable was shuffled"]);
    let (one, all) = (
        directory.run_json("envfit n --variables A -o one"),
        directory.run_json("envfit n --taxa -o all"),
    );
    let same = all["vectors"].as_array().unwrap().iter().find(|row| row["variable"] == "a");
    assert_near(to_number(&one["vectors"][0]["r2"]), to_number(&same.unwrap()["r2"]), 1e-12, "r2");
    directory.run("plot n --fit B,area -o fit.svg");
    assert_contains_all(&directory.read("fit.svg"), &[">b<", ">area<"]);
}

#[test]
fn names_may_differ_in_case() {
    let directory = create_visit_fixture();
    let test =
        |flags: &str| directory.run_json(&format!("permanova v.csv --columns a,b,c {flags} -o t"));
    let exact = test("--terms HABITAT+day --factor day --pairwise HABITAT --where site!=s1");
    let loose = test("--terms habitat+Day --factor DAY --pairwise Habitat --where SITE!=s1");
    for key in ["permanova", "pairwise", "variables"] {
        assert_eq!(exact[key], loose[key]);
    }
    directory.run("pcoa v.csv --columns a,b,c --group habitat -o p");
    directory.run("plot p -o map.svg");
    assert_contains_all(&directory.read("map.svg"), &["lake"]);
}

#[test]
fn infinity_does_not_make_a_factor() {
    let directory = create_visit_fixture();
    for infinity in ["inf", "-Inf", "1e999"] {
        directory.write(
            "w.csv",
            directory.read("v.csv").replace("stream,1,", &format!("stream,{infinity},")),
        );
        directory.assert_fails_with(
            "permanova w.csv --columns a,b,c --terms area",
            &["area", "v1_0", infinity],
        );
    }
    directory.run("nmds w.csv --columns a,b,c -o n");
    for command in ["rotate n --by", "plot n --colour", "plot n --size", "plot n --fit"] {
        directory.assert_fails_with(&format!("{command} area"), &["area", "v1_0"]);
    }
}

#[test]
fn empty_columns_and_labels_are_refused() {
    let directory = TestDirectory::new();
    directory.write(
        "t.csv",
        "id,a,b,tag,none\np,1,9,k,\nq,3,4,l,\nr,8,2,m,\ns,5,6,n,\nt,2,2,o,\nu,9,7,w,\n",
    );
    directory.run("nmds t.csv --columns a,b -o n");
    directory.assert_fails_with("envfit n --variables tag", &["its own value of tag"]);
    directory
        .assert_fails_with("anosim n --group none", &["only 6 samples with no value for none"]);
    directory.assert_fails_with("rotate n --by none", &["no sample has a value for none"]);
}
