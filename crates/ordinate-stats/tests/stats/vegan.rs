//! Values from vegan 2.7-5. The calls in the comments follow this:
//!
//! ```r
//! x <- outer(0:11, 0:4, function(i, j) (i*i*(j+1) + 3*j + i*j*j) %% 7 + (j == 0) * i %/% 4 * 2)
//! g <- factor(rep(0:2, c(4, 5, 3))); h <- factor(rep(0:1, 6)); v <- (0:11 * 5) %% 7 + 0.5
//! d <- vegdist(x); y <- cbind(v, 0:11 %/% 2)
//! P <- rbind(t(sapply(1:11, function(s) (0:11 * ifelse(s %% 2, 5, 7) + s) %% 12 + 1)),
//!            t(sapply(1:11, function(s) order((1:12 * s + s * s) %% 13))))
//! ```

use ndarray::Array2;
use ordinate_core::{Factor, Silent, Table, Triangle, Values};
use ordinate_stats::*;

use crate::*;

fn create_table_x() -> Table<'static> {
    build_table(12, 5, |i, j| {
        (i * i * (j + 1) + 3 * j + i * j * j) % 7 + usize::from(j == 0) * (i / 4 * 2)
    })
}

fn create_groups_g() -> Groups {
    Groups::from_fn(12, |i| usize::from(i >= 4) + usize::from(i >= 9))
}

fn get_value_v(i: usize) -> f64 {
    (i * 5 % 7) as f64 + 0.5
}

fn create_points_y() -> Array2<f64> {
    Array2::from_shape_fn((12, 2), |(i, axis)| [get_value_v(i), (i / 2) as f64][axis])
}

fn create_vegan_design() -> PermutationDesign {
    let affine = |s: u32| (0..12).map(|i| (i * [7, 5][s as usize % 2] + s) % 12).collect();
    let sorted = |s: u32| {
        let mut order: Vec<u32> = (0..12).collect();
        order.sort_by_key(|i| ((i + 1) * s + s * s) % 13);
        order
    };
    create_supplied_design((1..12).map(affine).chain((1..12).map(sorted)).collect())
}

/// Converts a p value to the number of extreme arrangements among the 23.
fn count_extreme(p: Option<f64>) -> f64 {
    p.unwrap() * 23.0
}

#[test]
fn pcoa_and_its_scaling() {
    // m <- cmdscale(d, 2, eig = TRUE), and with add = TRUE
    let d = compute_bray_curtis(&create_table_x());
    let options = PcoaOptions {
        axis_count: 2,
        correction: Correction::None,
        all_eigenvalues: true,
        weights: None,
    };
    let actual = compute_pcoa(&d, options, &Silent).unwrap();
    assert_close([actual.eigenvalues[0], actual.min_eigenvalue], &[0.4131497626, -0.0429866694]);
    assert_close(actual.goodness_of_fit.unwrap(), &[0.63526091651, 0.7239087381]);
    assert_close(actual.points.row(0).mapv(f64::abs), &[0.3004895857, 9.3125387343e-5]);
    let options = PcoaOptions { correction: Correction::Cailliez, ..options };
    assert_close([compute_pcoa(&d, options, &Silent).unwrap().constant], &[0.24801246806]);
    // postMDS(m$points, d); cor(d, dist(m$points[, 1:k]))^2
    assert_close(
        [compute_configuration_scale(actual.points.view(), &d, Some(1.0), 1).divisor],
        &[0.56961147766],
    );
    assert_close(
        compute_axis_r_squared(actual.points.view(), &d, 1),
        &[0.49863606083, 0.75310072865],
    );
}

#[test]
fn pca_of_correlations() {
    // scores(rda(x, scale = TRUE), scaling = 1 or 2)
    let actual = compute_pca(&create_table_x(), 2, true, &Silent).unwrap();
    assert_close(
        actual.compute_scores(PcaScaling::Sites).0.row(0).mapv(f64::abs),
        &[0.59902344203, 0.59681552064],
    );
    assert_close(
        actual.compute_scores(PcaScaling::Species).1.row(0).mapv(f64::abs),
        &[0.6897570165, 0.89430212299],
    );
    assert_close(
        actual.eigenvalues,
        &[2.16753806648, 1.38043962568, 0.90158728195, 0.3380611135, 0.21237391238],
    );
}

#[test]
fn average_linkage() {
    // t <- hclust(d, "average"); cluster::silhouette(cutree(t, k), d)
    let d = compute_bray_curtis(&create_table_x());
    let tree = Tree::new(&d, Linkage::Average, &Silent).unwrap();
    assert_eq!(tree.compute_leaf_order(), [4, 11, 3, 5, 10, 0, 7, 1, 8, 6, 2, 9]);
    assert_eq!(tree.cut_into_groups(3), [0, 0, 0, 1, 2, 1, 0, 0, 0, 0, 1, 2]);
    assert_close(compute_cophenetic_correlation(&d, &tree, &Silent).unwrap(), &[0.757744658402]);
    assert_close(
        compute_silhouettes(&d, &tree, &[3, 5], &Silent).unwrap().iter().map(|s| s.mean),
        &[0.450778238846, 0.454266598674],
    );
}

#[test]
fn ties_are_broken_as_by_hclust() {
    // hclust(as.dist(outer(0:13, 0:13, \(i, j) (i*j + (i+j)^2 %/% 3) %% 4 + 1)), method)$order
    let d = Triangle::from_fn(14, |i, j| ((i * j + (i + j).pow(2) / 3) % 4 + 1) as f64);
    let get_order = |linkage| Tree::new(&d, linkage, &Silent).unwrap().compute_leaf_order();
    assert_eq!(get_order(Linkage::Single), [13, 12, 11, 10, 9, 8, 7, 6, 5, 2, 4, 3, 0, 1]);
    assert_eq!(get_order(Linkage::Complete), [9, 11, 8, 3, 5, 13, 12, 7, 0, 1, 2, 4, 6, 10]);
    assert_eq!(get_order(Linkage::Average), [6, 13, 12, 7, 0, 1, 10, 2, 4, 8, 3, 5, 9, 11]);
    assert_eq!(get_order(Linkage::Ward), [13, 12, 7, 0, 1, 6, 10, 2, 4, 8, 3, 5, 9, 11]);
}

#[test]
fn permanova_of_several_terms() {
    // adonis2(d ~ terms, by = by, permutations = P)
    let run = |terms: &str, by| {
        let formula = Formula::parse(terms).unwrap();
        let get_predictor = |name: &String| match name.as_str() {
            "g" => Predictor::Factor(create_groups_g()),
            "h" => Predictor::Factor(Groups::from_fn(12, |i| i % 2)),
            "gl(4, 3)" => Predictor::Factor(Groups::from_fn(12, |i| i / 3)),
            _ => Predictor::Numeric((0..12).map(get_value_v).collect()),
        };
        let predictors: Vec<_> = formula.variables().iter().map(get_predictor).collect();
        let model = PermanovaModel { by, ..PermanovaModel::new(formula, predictors) };
        compute_permanova(
            &compute_bray_curtis(&create_table_x()),
            &model,
            &create_vegan_design(),
            &Silent,
        )
        .unwrap()
        .rows
    };
    let list_ratios = |terms, by| run(terms, by).into_iter().flat_map(|row| row.f);
    assert_close(
        list_ratios("g * v + h", By::Terms),
        &[1.2615366765, 1.4016107348, 0.2664041975, 0.6111478337],
    );
    assert_close(list_ratios("g * v + h", By::Margin), &[0.8560569119, 0.6111478337]);
    assert_close(list_ratios("g + g:h", By::Terms), &[1.11960428395, 0.33419704542]);
    // With one term, vegan's permutation of the raw data is exact.
    let row = run("`gl(4, 3)`", By::Terms).remove(0);
    assert_close([row.f.unwrap(), count_extreme(row.outcome.p)], &[2.11075124035, 5.0]);
}

#[test]
fn seeded_p_values_of_one_term_equal_those_of_release_0_1() {
    let (d, design) = (compute_bray_curtis(&create_table_x()), create_free_design(999));
    let blocked =
        PermutationDesign { strata: Some((0..12).map(|i| i % 2).collect()), ..design.clone() };
    let model = create_model("v", &[Predictor::Numeric((0..12).map(get_value_v).collect())]);
    let matrices =
        (d.clone(), Triangle::from_fn(12, |i, j| (get_value_v(i) - get_value_v(j)).abs()), None);
    let contrasts = compute_simper(
        &create_table_x(),
        &Groups::from_fn(12, |i| i % 2),
        SimperTies::Count,
        &design,
        &Silent,
    )
    .unwrap();
    let actual = [
        run_one_way(&d, &create_groups_g(), &design).outcome.p,
        run_one_way(&d, &Groups::from_fn(12, |i| i / 3), &design).outcome.p,
        compute_permanova(&d, &model, &design, &Silent).unwrap().rows[0].outcome.p,
        run_one_way(&d, &create_groups_g(), &blocked).outcome.p,
        compute_anosim(&d, &create_groups_g(), &design, &Silent).unwrap().r.outcome.p,
        compute_mrpp(&d, &create_groups_g(), Weighting::Samples, &design, &Silent)
            .unwrap()
            .outcome
            .p,
        compute_dispersion(&d, &create_groups_g(), Default::default(), &design, &Silent)
            .unwrap()
            .outcome
            .p,
        compute_mantel(matrices, Correlation::Pearson, &design, &Silent).unwrap().outcome.p,
        contrasts[0].taxa[0].p,
    ];
    assert_eq!(actual, [0.251, 0.083, 0.09, 0.292, 0.46, 0.364, 0.766, 0.036, 0.562].map(Some));
}

#[test]
fn anosim_mrpp_and_mantel() {
    // anosim(d, g, P); mrpp(d, g, P); mantel(d, dist(v), method, P)
    let d = compute_bray_curtis(&create_table_x());
    let r = compute_anosim(&d, &create_groups_g(), &create_vegan_design(), &Silent).unwrap().r;
    assert_close([r.statistic, count_extreme(r.outcome.p)], &[0.0089585666293, 11.0]);
    let actual =
        compute_mrpp(&d, &create_groups_g(), Weighting::Samples, &create_vegan_design(), &Silent)
            .unwrap();
    assert_close(
        [actual.delta, actual.agreement, count_extreme(actual.outcome.p)],
        &[0.332978200178, 0.018543212398, 11.0],
    );
    for (method, expected) in [
        (Correlation::Pearson, 0.28608248003),
        (Correlation::Spearman, 0.26955488174),
        (Correlation::Kendall, 0.20743847641),
    ] {
        let second = Triangle::from_fn(12, |i, j| (get_value_v(i) - get_value_v(j)).abs());
        let r = compute_mantel((d.clone(), second, None), method, &create_vegan_design(), &Silent)
            .unwrap();
        assert_close([r.statistic, count_extreme(r.outcome.p)], &[expected, 1.0]);
    }
}

#[test]
fn dispersion_about_both_centres() {
    // permutest(betadisper(d, g, type), permutations = P, pairwise = TRUE)
    let run = |centre| {
        compute_dispersion(
            &compute_bray_curtis(&create_table_x()),
            &create_groups_g(),
            DispersionOptions {
                centre,
                bias_adjust: false,
                pairwise: Some(Adjustment::None),
                min_sample_count: 2,
            },
            &create_vegan_design(),
            &Silent,
        )
        .unwrap()
    };
    let actual = run(Centre::Centroid);
    assert_close(
        [actual.f, count_extreme(actual.outcome.p), actual.p_parametric.unwrap()],
        &[0.99338540648, 11.0, 0.40754540367],
    );
    assert_close(actual.pairs.iter().map(|pair| count_extreme(pair.outcome.p)), &[17.0, 6.0, 6.0]);
    assert_close(actual.pairs[0].result.unwrap().p_parametric, &[0.54443562048]);
    let actual = run(Centre::Median);
    assert!((actual.f - 0.42752067063).abs() < 1e-4, "{}", actual.f);
    assert_close(actual.pairs.iter().map(|pair| count_extreme(pair.outcome.p)), &[16.0, 15.0, 8.0]);
}

#[test]
fn simper_of_the_first_contrast() {
    // simper(x, g, P)[[1]]
    let mut taxa = compute_simper(
        &create_table_x(),
        &create_groups_g(),
        SimperTies::Ignore,
        &create_vegan_design(),
        &Silent,
    )
    .unwrap()
    .remove(0)
    .taxa;
    assert_close([taxa[0].average, taxa[0].sd], &[0.082681429226, 0.060804253242]);
    taxa.sort_by_key(|taxon| taxon.taxon_index);
    assert_close(taxa.iter().map(|taxon| count_extreme(taxon.p)), &[14.0, 11.0, 18.0, 12.0, 12.0]);
}

#[test]
fn analyses_of_a_configuration() {
    // envfit(y, data.frame(x[, 1], g), P)
    let (x, y) = (create_table_x(), create_points_y());
    let factor =
        Factor::from_labels(create_groups_g().codes().iter().map(|code| Some(code.to_string())));
    let first = Values::Numeric((0..12).map(|i| x.get(i, 0)).collect());
    let fits =
        compute_envfit(y.view(), &[first, Values::Factor(factor)], &create_vegan_design(), &Silent)
            .unwrap();
    let results = fits.iter().flat_map(|fit| [fit.r_squared, count_extreme(fit.outcome.p)]);
    assert_close(results, &[0.64869006551, 1.0, 0.38108614232, 1.0]);
    let taxa = compute_taxon_envfit(y.view(), &x, &create_vegan_design(), &Silent).unwrap();
    let FitGeometry::Arrow(arrow) = taxa[0].geometry.clone() else {
        panic!("a taxon is a quantity")
    };
    assert_close(
        arrow.into_iter().chain([taxa[0].r_squared]),
        &[0.30210549982, 0.95327449718, 0.64869006551],
    );
    // protest(y, x[, 1:3], permutations = P); wascores(y, x, expand = TRUE)
    let three = Array2::from_shape_fn((12, 3), |(i, j)| x.get(i, j));
    let r = compute_protest(y.view(), three.view(), &create_vegan_design(), &Silent)
        .unwrap()
        .correlation;
    assert_close([r.statistic, count_extreme(r.outcome.p)], &[0.60836283545, 1.0]);
    assert_close(
        compute_weighted_averages(y.view(), &x, true).row(0).to_vec(),
        &[5.7457634186, 5.2770993059],
    );
}

#[test]
fn adjusted_p_values() {
    // p.adjust(c(0.01, 0.04, NA, 0.03, 0.5), method)
    let adjust = |method: Adjustment| {
        method.adjust_p_values(&[Some(0.01), Some(0.04), None, Some(0.03), Some(0.5)])
    };
    assert_close(adjust(Adjustment::Holm).into_iter().flatten(), &[0.04, 0.09, 0.09, 0.5]);
    assert_close(adjust(Adjustment::Bonferroni).into_iter().flatten(), &[0.04, 0.16, 0.12, 1.0]);
    let false_discovery = adjust(Adjustment::FalseDiscovery).into_iter().flatten();
    assert_close(false_discovery, &[0.04, 0.16 / 3.0, 0.16 / 3.0, 0.5]);
}
