use ordinate_core::{Silent, Table, Triangle};
use ordinate_distance::{Index, Margin, Step};
use ordinate_stats::*;

use crate::fixtures::*;

fn read_square_matrix(name: &str) -> Triangle {
    let table = read_table(name);
    Triangle::from_fn(table.sample_count(), |i, j| table.get(i, j))
}

#[test]
#[ignore = "needs ../shared"]
fn pcoa_is_that_of_cmdscale_and_wcmdscale() {
    let dune = read_table("dune");
    let total: f64 = dune.values().iter().sum();
    let row_weights: Vec<f64> =
        dune.rows().map(|row| row.values.iter().sum::<f64>() / total).collect();
    for (case, expected) in read_reference("pcoa").as_object().unwrap() {
        let (data, variant) = (case.split('/').next().unwrap(), case.rsplit('/').next().unwrap());
        let d = if data == "dune" { read_bray_curtis(data) } else { read_square_matrix(data) };
        let correction = match variant {
            "lingoes" => Correction::Lingoes,
            "cailliez" => Correction::Cailliez,
            _ => Correction::None,
        };
        let weights = (variant == "weighted").then_some(&row_weights[..]);
        let axis_count = parse_matrix(&expected["points"]).ncols();
        let options = PcoaOptions { axis_count, correction, all_eigenvalues: true, weights };
        let mut actual = compute_pcoa(&d, options, &Silent).unwrap();
        if case.contains("wcmdscale") {
            actual.eigenvalues.retain(|&value| value != 0.0);
        }
        assert_axes_match(&actual.points, &expected["points"]);
        assert_within(1e-9, [actual.total], &[flatten_numbers(&expected["eig"]).iter().sum()]);
        assert_matches_reference(actual.eigenvalues, &expected["eig"]);
        assert_matches_reference(actual.goodness_of_fit.unwrap(), &expected["GOF"]);
        assert_within(1e-9, [actual.constant], &[expected["ac"].as_f64().unwrap_or(0.0)]);
        if variant == "wcmdscale" {
            assert_axes_match(&compute_imaginary_axes(&d, &Silent).unwrap(), &expected["negaxes"]);
        }
    }
}

fn remove_eighth_site(table: &Table) -> Table<'static> {
    table.select_samples(&(0..30).filter(|&i| i != 7).collect::<Vec<_>>())
}

/// The Doubs fish, as the workshop prints them and as it meant them.
fn read_doubs() -> [(&'static str, Table<'static>); 2] {
    let fish = read_table("doubsspe");
    let printed = fish.retain_taxa(&(0..27).map(|taxon| taxon != 7).collect::<Vec<_>>());
    [("doubs/as_printed", printed), ("doubs/as_intended", remove_eighth_site(&fish))]
        .map(|(case, table)| (case, apply_steps(&table, &[Step::Hellinger(Margin::Rows)])))
}

#[test]
#[ignore = "needs ../shared"]
fn pca_is_that_of_rda() {
    let cases = read_reference("pca");
    let environment = ("doubsenv/standardised", remove_eighth_site(&read_table("doubsenv")));
    for (case, table) in read_doubs().into_iter().chain([environment]) {
        let (actual, expected) = (
            compute_pca(&table, 6, case.ends_with("standardised"), &Silent).unwrap(),
            &cases[case],
        );
        for (name, scaling) in [("scaling1", PcaScaling::Sites), ("scaling2", PcaScaling::Species)]
        {
            let (sites, species) = actual.compute_scores(scaling);
            assert_axes_match(&sites, &expected[name]["sites"]);
            assert_axes_match(&species, &expected[name]["species"]);
        }
        assert_matches_reference([actual.total], &expected["total_inertia"]);
        assert_matches_reference([actual.constant], &expected["const"]);
        assert_matches_reference(actual.eigenvalues, &expected["eig"]);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn trees_are_those_of_hclust() {
    let cases = read_reference("hclust");
    for (data, table) in read_doubs() {
        let (d, n) = (compute_distances(&table, Index::Euclidean), table.sample_count());
        for (name, linkage) in [
            ("single", Linkage::Single),
            ("complete", Linkage::Complete),
            ("average", Linkage::Average),
            ("ward.D2", Linkage::Ward),
        ] {
            let (tree, expected) =
                (Tree::new(&d, linkage, &Silent).unwrap(), &cases[format!("{data}/{name}")]);
            let heights = tree.merges().iter().map(|merge| merge.height);
            assert_within(1e-12, heights, &flatten_numbers(&expected["height"]));
            let correlation = compute_cophenetic_correlation(&d, &tree, &Silent).unwrap();
            assert_within(1e-12, correlation, &flatten_numbers(&expected["cophenetic_cor"]));
            // The last two merges of complete linkage tie.
            let has_tie = linkage == Linkage::Complete;
            let cuts = parse_matrix(&expected["cutree"]);
            for (groups, cut) in (2..).zip(cuts.columns()).skip(usize::from(has_tie)) {
                assert_eq!(
                    tree.cut_into_groups(groups),
                    cut.mapv(|group| group as usize - 1).to_vec()
                );
            }
            if !has_tie {
                assert_matches_reference(
                    tree.compute_leaf_order().iter().map(|&i| i as f64 + 1.0),
                    &expected["order"],
                );
                let nodes = tree.merges().iter().flat_map(|merge| [merge.left, merge.right]);
                let to_r_index =
                    |i: usize| if i < n { -(i as f64 + 1.0) } else { (i - n + 1) as f64 };
                assert_matches_reference(nodes.map(to_r_index), &expected["merge"]);
            }
        }
    }
}
