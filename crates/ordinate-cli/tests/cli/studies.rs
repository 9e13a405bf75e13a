//! Taxonomy, trees, rarefaction and diversity. `data/study` has one study in every format.

use std::fs;

use crate::support::{
    TestDirectory, assert_all_near, assert_contains_all, get_data_path, parse_numbers,
};

fn create_study() -> TestDirectory {
    let directory = TestDirectory::new();
    for file in fs::read_dir(get_data_path("study")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), directory.path("").join(file.file_name())).unwrap();
    }
    directory
}

#[test]
fn every_format_gives_the_same_table_and_variables() {
    let directory = create_study();
    let expected = directory.run("transform counts.csv");
    for file in ["matrix.rds", "workspace.RData#frame", "phyloseq.rds", "counts.parquet"] {
        assert_eq!(directory.run(&format!("transform {file}")), expected, "{file}");
    }
    assert_eq!(
        directory.run("dist dist.rds"),
        directory.run("dist counts.csv --distance manhattan")
    );
    directory.assert_fails_with("dist workspace.RData", &["frame", "samples", "FILE#NAME"]);

    let selection = "--where date>=2019-01-01 --divide-by area --aggregate site+year(date)";
    let expected =
        directory.run(&format!("transform counts.csv --metadata samples.csv {selection}"));
    assert_contains_all(&expected, &["gut_2019", "skin_2019"]);
    for input in [
        "counts.csv --metadata samples.parquet",
        "counts.csv --metadata workspace.RData#samples",
        "phyloseq.rds",
    ] {
        assert_eq!(directory.run(&format!("transform {input} {selection}")), expected, "{input}");
    }
}

#[test]
fn damaged_files_are_refused() {
    let directory = create_study();
    for file in ["phyloseq.rds", "ranks.rds", "dist.rds", "counts.parquet"] {
        let bytes = fs::read(directory.path(file)).unwrap();
        directory.write("truncated", &bytes[..bytes.len() / 2]);
        directory.assert_fails_with("describe truncated", &["damaged"]);
    }
}

#[test]
fn every_source_of_lineages_gives_the_same_genera() {
    let directory = create_study();
    let ranks = directory.read("ranks.csv").replace('"', "");
    let rows = ranks.lines().skip(1).map(|line| line.split_once(',').unwrap());
    let mothur = rows.map(|(id, names)| {
        (id, names.replace(',', "(100);").replace("NA", "Bacteria_unclassified") + "(97);")
    });
    let consensus =
        String::from_iter(mothur.clone().map(|(id, lineage)| format!("{id}\t50\t{lineage}\n")));
    directory.write("cons.taxonomy", format!("OTU\tSize\tTaxonomy\n{consensus}"));
    directory.write(
        "wang.taxonomy",
        String::from_iter(mothur.map(|(id, lineage)| format!("{id}\t{lineage}\n"))),
    );

    let collapse = |input: &str| {
        directory
            .run(&format!("transform {input} --exclude-taxa mitochondria,chloroplast --rank genus"))
    };
    let expected = collapse("counts.csv --taxonomy ranks.csv");
    assert_contains_all(&expected, &["Lachnospiraceae;Clostridium", "Clostridiaceae;Clostridium"]);
    assert_eq!(parse_numbers(&expected, 99)[0], [35.0, 73.0, 1.0, 53.0, 0.0, 35.0, 42.0]);
    for file in ["ranks.rds", "taxonomy.qza", "cons.taxonomy", "wang.taxonomy", "hdf5.biom"] {
        assert_eq!(collapse(&format!("counts.csv --taxonomy {file}")), expected, "{file}");
    }
    for file in ["json.biom", "hdf5.biom", "classic.tsv", "phyloseq.rds"] {
        assert_eq!(collapse(file), expected, "{file}");
    }
    directory.assert_fails_with(
        "transform counts.csv --rank genus",
        &["no lineages", "--taxonomy FILE"],
    );
    directory.assert_fails_with("transform json.biom --rank tribe", &["--rank", "family, genus"]);
}

#[test]
fn a_long_table_is_collapsed_by_its_own_ranks() {
    let directory = TestDirectory::new();
    let rows = "a,x,1,Pisciforma,Baetidae\na,y,2,,Baetidae\na,z,4,,Elmidae\nb,y,8,,Baetidae\nb,w,16,,Elmidae sp.\n";
    directory.write("long.csv", format!("sample,taxon,count,suborder,family\n{rows}"));
    let table = directory.run("transform long.csv --long sample,taxon,count --rank family");
    assert_eq!(table, "sample,Baetidae,Elmidae\na,3,4\nb,8,16\n");
}

#[test]
fn every_source_of_a_tree_gives_the_same_distances() {
    let directory = create_study();
    let compute = |input: &str| {
        directory.run(&format!("dist {input} --distance generalized-unifrac --alpha 0.25"))
    };
    let expected = compute("counts.csv --tree tree.nwk");
    for input in
        ["counts.csv --tree tree.qza", "counts.csv --tree workspace.RData#tree", "phyloseq.rds"]
    {
        assert_eq!(compute(input), expected, "{input}");
    }
    directory.run("dist phyloseq.rds --distance generalized-unifrac:0.25 -o d.tsv");
    assert_eq!(directory.read("d.tsv"), expected.replace("sample", "").replace(',', "\t"));
    assert_eq!(directory.run("dist d.tsv"), expected);

    directory.write("partial.nwk", directory.read("tree.nwk").replace("ASV7", "other"));
    directory.assert_fails_with(
        "dist counts.csv --distance unifrac --tree partial.nwk",
        &["lacks 1 taxon: ASV7"],
    );
    directory.assert_fails_with("dist counts.csv --distance unifrac", &["--tree FILE"]);
    directory.assert_fails_with(
        "dist phyloseq.rds --distance unifrac --rank genus",
        &["collapsed", "--rank"],
    );
    directory.assert_fails_with("dist counts.csv --tree ranks.csv", &["ranks.csv: invalid Newick"]);
    directory.write(
        "star.nwk",
        format!("({});", Vec::from_iter((1..=10).map(|i| format!("ASV{i}:{i}"))).join(",")),
    );
    let (_, steps) =
        directory.run_with_status("dist counts.csv --distance unifrac --tree star.nwk", 0);
    assert_contains_all(&steps, &["unrooted tree of 10 tips in star.nwk, rooted at its midpoint"]);
}

#[test]
fn a_result_keeps_its_rarefaction_taxonomy_and_tree() {
    let directory = create_study();
    let input = "counts.csv --metadata samples.csv --taxonomy taxonomy.qza --exclude-taxa mitochondria \
                 --tree tree.qza --rarefy 200 --rarefy-repeats 5 --distance weighted-unifrac";
    directory.run(&format!("nmds {input} -o map"));
    assert_contains_all(
        &directory.read("map/methods.txt"),
        &[
            "assigned to mitochondria",
            "rooted tree of 10 tips",
            "total of 200",
            "over 5 subsamples",
            "Lozupone, C. A.",
        ],
    );
    assert_contains_all(&directory.read("map/dropped.csv"), &["taxon,ASV7", "sample,s2"]);
    let expected = directory.run(&format!("dist {input}"));
    assert_eq!(directory.run("dist map"), expected);
    assert_ne!(directory.run(&format!("dist {input} --seed 2")), expected);
    assert_contains_all(&directory.run("plot map --species 9 -o -"), &[">Blautia<"]);
    assert_contains_all(
        &directory.run("permanova map --terms site+year(date) -o test"),
        &["year(date)"],
    );
    assert_contains_all(
        &directory.run("project map counts.csv -o projected"),
        &["rarefaction depth of 200: s2"],
    );
    directory.run("scree map -k 2 --randomisations 2 -o scree");
}

#[test]
fn projected_samples_are_collapsed_and_divided_like_the_reference() {
    let directory = create_study();
    directory.run("nmds json.biom --metadata samples.csv --rank genus --divide-by area -o map");
    directory.run("project map counts.csv --metadata samples.csv -o projected");
    let table = parse_numbers(&directory.run("transform projected"), 99);
    assert_all_near(&table[8..], &table[..8], 1e-12, "projected samples");
}

#[test]
fn diversity_writes_its_tables_and_figures() {
    let directory = create_study();
    let summary = directory.run("diversity phyloseq.rds --group site -o alpha");
    assert_contains_all(
        &summary,
        &["Alpha diversity of 8 samples", "Means by site", "--rarefy DEPTH"],
    );
    let header = "sample,richness,shannon,simpson,inverse_simpson,pielou,chao1,rarefied_richness,faith_pd\ns1,9,";
    assert!(directory.read("alpha/diversity.csv").starts_with(header));
    assert_contains_all(&directory.read("alpha/rarefaction.csv"), &["s1,0,0", "s1,260,9"]);
    assert_contains_all(&directory.read("alpha/rarefaction.svg"), &["skin", "Depth of 173"]);
    assert_eq!(directory.run("plot alpha -o -"), directory.read("alpha/diversity.svg"));
    assert_contains_all(&directory.run("plot alpha --group year(date) -o -"), &["2019", "Faith"]);

    directory.run("diversity phyloseq.rds --divide-by area -o densities");
    assert!(!directory.read("densities/diversity.csv").contains("chao1"));
    directory.assert_fails_with(
        "diversity phyloseq.rds --divide-by area --rarefy min",
        &["integer counts"],
    );
}
