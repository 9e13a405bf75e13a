//! Indicator values and best subsets on the textbook tables, without their empty samples.
//!
//! ```r
//! sapply(bioenv(x, e)$models, `[[`, "est")
//! g <- findInterval(e[[1]], sort(e[[1]])[c(7, 14)]) + 1; x <- x[, colSums(x) > 0]
//! fit <- multipatt(x, g, max.order = 1) # and 3
//! best <- cbind(1:ncol(x), fit$sign$index)
//! colSums(sqrt(1:ncol(x)) * cbind(fit$A[best], fit$B[best], fit$sign$stat))
//! ```

use ordinate_core::Silent;
use ordinate_distance::Index;
use ordinate_stats::*;

use crate::fixtures::*;

#[track_caller]
fn assert_matches_peers(
    (table_name, environment_name, variable_names): (&str, &str, &[&str]),
    correlations: &[f64],
    weighted_sums: [[f64; 3]; 2],
) {
    let table = read_table(table_name);
    let indices = (0..table.sample_count()).filter(|&i| !table.row(i).values.is_empty());
    let (indices, design) = (Vec::from_iter(indices), PermutationDesign::free(9, 1));
    let table = table.select_samples(&indices);
    let read_values = |name: &&str| {
        read_variable(environment_name, name).select_samples(&indices).numbers().unwrap().to_vec()
    };
    let variables = Vec::from_iter(variable_names.iter().map(read_values));
    let options = BioenvOptions { splits_rounded_ties: true, ..Default::default() };
    let d = compute_distances(&table, Index::Bray);
    let subsets = compute_bioenv(d, &variables, options, &design, &Silent).unwrap().subsets;
    assert_within(1e-10, subsets.iter().map(|subset| subset.correlation), correlations);

    let mut sorted = variables[0].clone();
    sorted.sort_by(f64::total_cmp);
    let get_group = |i: usize| [6, 13].partition_point(|&rank| sorted[rank] <= variables[0][i]);
    let groups = Groups::from_fn(indices.len(), get_group);
    for (max_order, expected) in [1, 3].into_iter().zip(weighted_sums) {
        let options = IndvalOptions { max_order, ..Default::default() };
        let taxa = compute_indval(&table, &groups, options, &design, &Silent).unwrap().taxa;
        let sum_field = |field: usize| {
            let values = taxa.iter().map(|t| [t.specificity, t.fidelity, t.statistic][field]);
            values.zip(1..).map(|(value, number)| value * f64::from(number).sqrt()).sum()
        };
        assert_within(1e-11, (0..3).map(sum_field), &expected);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn indicator_values_and_best_subsets_match_their_peers() {
    assert_matches_peers(
        ("dune", "dune_env", &["A1", "Moisture", "Manure"]),
        &[0.495131925569, 0.567373946246, 0.579821747610],
        [
            [64.5793302434, 52.9145817435, 53.5721083950],
            [105.4121081094, 47.0906316589, 67.2476785391],
        ],
    );
    assert_matches_peers(
        ("varespec", "varechem", &["N", "P", "K", "Ca", "pH", "Al"]),
        &[
            0.277594306913,
            0.394036044006,
            0.405241363565,
            0.382715429289,
            0.330214466118,
            0.273040624420,
        ],
        [
            [122.9428786131, 125.0694866133, 114.9884345010],
            [192.7413262015, 122.0688001872, 148.7815614942],
        ],
    );
    assert_matches_peers(
        ("doubsspe", "doubsenv", &["das", "alt", "pH", "oxy", "nit"]),
        &[0.619680630325, 0.734627981640, 0.724861607775, 0.703422622536, 0.604916140414],
        [
            [80.3430482091, 71.8808897472, 74.5569376200],
            [93.1733455275, 67.7863345214, 79.0317285577],
        ],
    );
    assert_matches_peers(
        ("oak_species", "oak_env", &["Elev.m", "Slope.deg", "PDIR", "AHoriz", "TreeHt.m"]),
        &[0.185180050606, 0.225253149634, 0.209655756016, 0.180719456609, 0.145853631567],
        [
            [1417.2265631954, 467.5029761957, 635.5232093748],
            [1678.8788697150, 425.4552834939, 725.8377338544],
        ],
    );
}
