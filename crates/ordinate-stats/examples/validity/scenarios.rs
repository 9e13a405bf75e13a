//! The tests and designs whose rejection rates are measured.

use ndarray::{Array2, s};
use ordinate_core::{Factor, Silent, Values, create_rng};
use ordinate_stats::*;
use rayon::prelude::*;

use super::survey::{Layout, Survey, compute_bray_curtis, compute_euclidean, draw_counts};

const PERMUTATION_COUNT: usize = 199;
const SIGNIFICANCE_LEVEL: f64 = 0.05;
/// The standard deviations of the nuisance effects and of the tested one, in log abundance.
const NUISANCE_SD: f64 = 0.5;
const EFFECT_SD: f64 = 0.3;
/// The ratio of residual standard deviations under the alternative of the dispersion tests.
const DISPERSION_RATIO: f64 = 2.5;

#[derive(Clone, Copy, Debug)]
pub enum Test {
    /// Sequential PERMANOVA of a formula.
    Permanova(&'static str),
    Marginal(&'static str),
    /// PERMANOVA on log abundances, in which the main effects are additive.
    Euclidean(&'static str),
    /// Pairwise PERMANOVA of a formula, within the levels of a factor if one is named.
    Pairwise(&'static str, &'static str),
    Anosim,
    PairwiseAnosim,
    Mrpp,
    Dispersion,
    /// Not a default, and so not held to the limit.
    CentroidDispersion,
    PairwiseDispersion,
    Simper,
    Envfit,
    TaxonEnvfit,
    Mantel,
    /// The Mantel test given `x`.
    PartialMantel,
    Protest,
    /// Indicator values of combinations of up to this many groups.
    Indval(usize),
    /// The best subset of these variables.
    Bioenv(&'static str),
    StepwiseBioenv(&'static str),
}

#[derive(Clone, Copy)]
pub struct Design {
    pub name: &'static str,
    layout: Layout,
    /// `plots` or `strata` for the role of `b`, or the random factors.
    structure: &'static str,
    /// The terms that have real effects under the null hypothesis.
    nuisance: &'static str,
    mean_log_abundance: f64,
}

pub struct Scenario {
    pub test: Test,
    /// The tested term or variable.
    pub term: &'static str,
    pub design: Design,
}

const fn create_design(
    name: &'static str,
    layout: Layout,
    structure: &'static str,
    nuisance: &'static str,
) -> Design {
    Design { name, layout, structure, nuisance, mean_log_abundance: 1.5 }
}

#[rustfmt::skip]
pub fn list_scenarios() -> Vec<Scenario> {
    use Layout::{Factorial, Groups, Mixed, Plots};
    use Test::*;
    let free = create_design("free, 10 + 10", Groups(&[10, 10]), "", "");
    let uneven = create_design("free, 3 + 20", Groups(&[3, 20]), "", "");
    let pair = create_design("free, 2 + 8 + 20", Groups(&[2, 8, 20]), "", "");
    let blocks = create_design("strata, unbalanced", Mixed(&[&[0, 0, 0, 0, 0, 1, 1], &[0, 0, 0, 1, 1, 1], &[0, 1, 1, 1, 1, 1, 1]]), "strata", "b");
    let equal = create_design("6 + 6 plots of 3", Plots(&[&[3; 6], &[3; 6]]), "plots", "b + c");
    let few = create_design("3 + 9 plots of 4", Plots(&[&[4; 3], &[4; 9]]), "plots", "b");
    let sized = create_design("6 small + 6 large plots", Plots(&[&[2, 2, 2, 3, 2, 3], &[7, 8, 6, 9, 7, 8]]), "plots", "b");
    let skewed = create_design("4 small + 10 large plots", Plots(&[&[1, 2, 1, 2], &[5, 6, 4, 7, 5, 6, 4, 7, 5, 6]]), "plots", "b");
    let weak = Design { name: "4 small + 10 large plots, no plot effect", nuisance: "", ..skewed };
    let sparse = Design { name: "4 small + 10 large plots, sparse", mean_log_abundance: -1.5, ..skewed };
    let reversed = create_design("4 large + 10 small plots", Plots(&[&[6, 8, 7, 9], &[1, 2, 3, 1, 2, 3, 1, 2, 3, 2]]), "plots", "b");
    let many = create_design("8 large + 24 small plots", Plots(&[&[8; 8], &[2; 24]]), "plots", "b");
    let mixed = create_design("groups mixed in some plots", Mixed(&[&[0, 0, 0], &[0, 0, 0, 0], &[1, 1], &[1, 1, 1], &[0, 1, 0, 1], &[0, 0, 1], &[0, 1, 1, 1], &[0, 1, 1, 0, 0]]), "plots", "b");
    let three = create_design("3 groups of unequal plots", Plots(&[&[2, 3, 2, 2, 3], &[4, 3, 4, 4], &[4, 4, 3, 4, 4, 4]]), "plots", "b");
    let two_way = create_design("two-way, unbalanced", Factorial([2, 3, 1], 6, 0.75), "", "b");
    let nested = create_design("nested", Factorial([2, 5, 2], 2, 1.0), "", "a:b + a:b:c");
    let nested_uneven = Design { name: "nested, unbalanced", layout: Factorial([2, 6, 3], 2, 0.6), ..nested };
    let crossed = create_design("random b", Factorial([3, 5, 1], 2, 1.0), "b", "b + a:b");
    let crossed_uneven = Design { name: "random b, unbalanced", layout: Factorial([3, 5, 1], 4, 0.7), ..crossed };
    let quasi = create_design("random b and c", Factorial([3, 4, 4], 1, 1.0), "b,c", "b + c + a:b + a:c");
    let with = |design: Design, nuisance| Design { nuisance, ..design };

    let mut rows = Vec::new();
    for design in [free, uneven, blocks, equal, few, sized, skewed, weak, sparse, reversed, mixed] {
        rows.extend([Permanova("a"), Anosim, Mrpp, Dispersion, Simper, Envfit, Indval(1)].map(|test| (test, "a", design)));
    }
    for (term, design) in [("u", free), ("u", blocks), ("v", equal), ("u", equal), ("w", skewed), ("w", weak), ("u", skewed)] {
        rows.extend([Envfit, Mantel, Protest].map(|test| (test, term, design)));
    }
    rows.extend([
        (Permanova("a"), "a", many),
        (Mrpp, "a", many),
        (Dispersion, "a", pair),
        (Dispersion, "a", create_design("free, 2 + 2 + 3 + 5", Groups(&[2, 2, 3, 5]), "", "")),
        (Dispersion, "a", create_design("free, 3 + 4 + 4 + 30", Groups(&[3, 4, 4, 30]), "", "")),
        (Dispersion, "a", create_design("free, 5 groups of 3", Groups(&[3; 5]), "", "")),
        (Dispersion, "a", create_design("free, 4 groups of 4", Groups(&[4; 4]), "", "")),
        (Dispersion, "a", create_design("2 + 5 + 8 plots of 3", Plots(&[&[3; 2], &[3; 5], &[3; 8]]), "plots", "b")),
        (Dispersion, "a", create_design("3 + 4 + 4 plots of 3", Plots(&[&[3; 3], &[3; 4], &[3; 4]]), "plots", "b")),
        (CentroidDispersion, "a", uneven),
        (CentroidDispersion, "a", free),
        (CentroidDispersion, "a", create_design("free, 10 + 100", Groups(&[10, 100]), "", "")),
        (CentroidDispersion, "a", few),
        (TaxonEnvfit, "u", skewed),
        (Indval(2), "a", three),
        (Indval(3), "a", Design { name: "free, 3 groups of 10, sparse", layout: Groups(&[10; 3]), mean_log_abundance: -1.0, ..free }),
        (Indval(2), "a", create_design("free, 3 + 4 + 4 + 30", Groups(&[3, 4, 4, 30]), "", "")),
        (Bioenv("u,v,w,x,y"), "u", free),
        (Bioenv("u,v,w,x,y"), "u", blocks),
        (Bioenv("u,v,x,y"), "u", equal),
        (Bioenv("v,w"), "v", equal),
        (Bioenv("v,w"), "w", skewed),
        (Bioenv("v,w"), "w", weak),
        (Bioenv("u,x,y"), "u", skewed),
        (StepwiseBioenv("u,v,w,x,y"), "u", free),
        (PartialMantel, "y", with(free, "x")),
        (PartialMantel, "y", free),
        (PartialMantel, "y", create_design("free, 30 + 30", Groups(&[30, 30]), "", "x")),
        (PartialMantel, "y", with(equal, "b + x")),
        (PairwiseAnosim, "a", three),
        (PairwiseDispersion, "a", three),
        (PairwiseDispersion, "a", Design { name: "free, 3 + 8 + 20", layout: Groups(&[3, 8, 20]), ..free }),
        (Permanova("b + a"), "a", two_way),
        (Marginal("a + b"), "a", two_way),
        (Permanova("a * b"), "a:b", two_way),
        (Euclidean("a * b"), "a:b", with(two_way, "a + b")),
        (Permanova("x + a"), "a", with(free, "x")),
        (Permanova("x + a"), "a", with(blocks, "b + x")),
        (Permanova("a * c"), "a", equal),
        (Permanova("a * c"), "c", with(equal, "a + b")),
        (Permanova("a * c"), "a:c", equal),
        (Euclidean("a * c"), "a:c", with(three, "a + b + c")),
        (Permanova("a * c"), "a", with(three, "b + c")),
        (Permanova("a * c"), "a", with(skewed, "b + c")),
        (Permanova("a * c"), "a", with(weak, "c")),
        (Permanova("a * c"), "c", with(three, "a + b")),
        (Marginal("a + c"), "a", with(three, "b + c")),
        (Permanova("w + a"), "a", with(three, "b + w")),
        (Permanova("x + a"), "a", with(three, "b + x")),
        (Permanova("a + w"), "w", with(three, "a + b")),
        (Permanova("a + x"), "x", with(three, "a + b")),
        (Permanova("a / b"), "a", Design { name: "nested, 4 + 4 sites", layout: Factorial([2, 4, 1], 3, 1.0), nuisance: "a:b", ..nested }),
        (Permanova("a / b / c"), "a", nested),
        (Permanova("a / b / c"), "a:b", with(nested, "a + a:b:c")),
        (Permanova("a / b / c"), "a:b:c", with(nested, "a + a:b")),
        (Permanova("a / b / c"), "a", nested_uneven),
        (Permanova("a / b / c"), "a:b", with(nested_uneven, "a + a:b:c")),
        (Permanova("a / b * c"), "c", with(nested_uneven, "a + a:b + a:b:c")),
        (Permanova("a * b"), "a", crossed),
        (Permanova("a * b"), "b", with(crossed, "a + a:b")),
        (Permanova("a * b"), "a", crossed_uneven),
        (Permanova("a * b"), "b", with(crossed_uneven, "a + a:b")),
        (Euclidean("a * b"), "a:b", with(crossed_uneven, "a + b")),
        (Permanova("a"), "a", Design { name: "random b and c, unequal plots", structure: "b,c", nuisance: "b + c", ..three }),
        (Permanova("a * b * c"), "a", quasi),
        (Permanova("a * b * c"), "a", with(quasi, "b + c + a:b")),
        (Permanova("a * b * c"), "a", Design { name: "random b and c, unbalanced", layout: Factorial([3, 4, 4], 2, 0.75), ..quasi }),
        (Pairwise("a * c", ""), "a", with(three, "b + c")),
        (Pairwise("a * c", "a"), "c", with(equal, "a + b")),
        (Pairwise("a * c", "c"), "a", equal),
        (Pairwise("a * c", ""), "a:c", with(equal, "b")),
    ]);
    rows.into_iter().map(|(test, term, design)| Scenario { test, term, design }).collect()
}

impl Scenario {
    /// Describes the test, the term, the design and the nuisance effects.
    pub fn format_cells(&self) -> [String; 4] {
        let test = format!("{:?}", self.test).replace(", \"\"", "").replace('"', "`");
        [test, self.term.into(), self.design.name.into(), self.design.nuisance.into()]
    }

    /// Returns the fraction of the p values that are significant, with or without a real effect of
    /// the tested term. An absent p value is not significant.
    pub fn measure_rejection_rate(&self, data_set_count: u64, has_effect: bool) -> f64 {
        let seeds = (0..data_set_count).into_par_iter();
        let p_values: Vec<_> =
            seeds.flat_map_iter(|seed| self.simulate_p_values(seed, has_effect)).collect();
        p_values.iter().flatten().filter(|&&p| p <= SIGNIFICANCE_LEVEL).count() as f64
            / p_values.len() as f64
    }

    fn simulate_p_values(&self, seed: u64, has_effect: bool) -> Vec<Option<f64>> {
        let Self {
            test,
            term,
            design: Design { layout, structure, nuisance, mean_log_abundance, .. },
        } = *self;
        let rng = &mut create_rng(seed, u64::MAX);
        let survey = Survey::new(layout, rng);
        let (effect, dispersion_ratio) = match test {
            _ if !has_effect => ("", 1.0),
            Test::Dispersion | Test::CentroidDispersion | Test::PairwiseDispersion => {
                ("", DISPERSION_RATIO)
            }
            _ => (term, 1.0),
        };
        let effects = [(nuisance, NUISANCE_SD), (effect, EFFECT_SD)];
        let log_abundances =
            survey.draw_log_abundances(&effects, (mean_log_abundance, dispersion_ratio), rng);
        let table = draw_counts(&log_abundances, rng);
        let d = compute_bray_curtis(&table);
        let get_codes = |role| (structure == role).then(|| survey.get_factor("b").codes().to_vec());
        let (strata, plots) = (get_codes("strata"), get_codes("plots"));
        let design = &PermutationDesign {
            strata,
            plots,
            ..PermutationDesign::free(PERMUTATION_COUNT, seed)
        };
        let get_named =
            |name: &str| NamedFactor { name: name.into(), groups: survey.get_factor(name) };
        let build_model = |terms: &str, by: By| {
            let formula = Formula::parse(terms).unwrap();
            let predictors = survey.get_predictors(&formula);
            let random_factors =
                structure.split(',').filter(|name| name.len() == 1).map(get_named).collect();
            PermanovaModel { random_factors, by, ..PermanovaModel::new(formula, predictors) }
        };
        let test_term = |d, terms, by| {
            let table = compute_permanova(d, &build_model(terms, by), design, &Silent).unwrap();
            vec![table.rows.iter().find(|row| row.label == term).and_then(|row| row.outcome.p)]
        };
        let groups = &survey.get_factor("a");
        let points = log_abundances.slice(s![.., ..2]);
        let get_column = |name| {
            let values = survey.get_covariate(name).unwrap();
            Array2::from_shape_fn((values.len(), 1), |(i, _)| values[i])
        };
        let adjustment = Adjustment::None;
        match test {
            Test::Permanova(terms) => test_term(&d, terms, By::Terms),
            Test::Marginal(terms) => test_term(&d, terms, By::Margin),
            Test::Euclidean(terms) => {
                test_term(&compute_euclidean(&log_abundances), terms, By::Terms)
            }
            Test::Pairwise(terms, within) => {
                let factors = term.split(':').map(String::from).collect();
                let within = (!within.is_empty()).then(|| get_named(within));
                let (model, options) = (
                    build_model(terms, By::Terms),
                    PairwiseOptions { factors, within, adjustment },
                );
                collect_p_values(
                    compute_pairwise_permanova(&d, &model, &options, design, &Silent).unwrap(),
                )
            }
            Test::Anosim => vec![compute_anosim(&d, groups, design, &Silent).unwrap().r.outcome.p],
            Test::PairwiseAnosim => collect_p_values(
                compute_pairwise_anosim(&d, groups, adjustment, design, &Silent).unwrap(),
            ),
            Test::Mrpp => vec![
                compute_mrpp(&d, groups, Weighting::default(), design, &Silent).unwrap().outcome.p,
            ],
            Test::Dispersion => vec![
                compute_dispersion(&d, groups, DispersionOptions::default(), design, &Silent)
                    .unwrap()
                    .outcome
                    .p,
            ],
            Test::CentroidDispersion => {
                let options = DispersionOptions { centre: Centre::Centroid, ..Default::default() };
                vec![compute_dispersion(&d, groups, options, design, &Silent).unwrap().outcome.p]
            }
            Test::PairwiseDispersion => {
                let options =
                    DispersionOptions { pairwise: Some(adjustment), ..Default::default() };
                collect_p_values(
                    compute_dispersion(&d, groups, options, design, &Silent).unwrap().pairs,
                )
            }
            Test::Simper => {
                let contrasts =
                    compute_simper(&table, groups, SimperTies::default(), design, &Silent).unwrap();
                contrasts[0].taxa.iter().map(|taxon| taxon.p).collect()
            }
            Test::Envfit => {
                let labels = groups.codes().iter().map(|code| Some(code.to_string()));
                let values = survey.get_covariate(term).cloned().map(Values::Numeric);
                let values = values.unwrap_or_else(|| Values::Factor(Factor::from_labels(labels)));
                vec![compute_envfit(points, &[values], design, &Silent).unwrap()[0].outcome.p]
            }
            Test::TaxonEnvfit => {
                let fits =
                    compute_taxon_envfit(get_column(term).view(), &table, design, &Silent).unwrap();
                fits.iter().map(|fit| fit.outcome.p).collect()
            }
            Test::Mantel | Test::PartialMantel => {
                let control = matches!(test, Test::PartialMantel)
                    .then(|| compute_euclidean(&get_column("x")));
                let matrices = (d, compute_euclidean(&get_column(term)), control);
                vec![
                    compute_mantel(matrices, Correlation::default(), design, &Silent)
                        .unwrap()
                        .outcome
                        .p,
                ]
            }
            Test::Indval(max_order) => {
                let options = IndvalOptions { max_order, adjustment };
                let result = compute_indval(&table, groups, options, design, &Silent).unwrap();
                result.taxa.iter().map(|taxon| taxon.p).collect()
            }
            Test::Bioenv(names) | Test::StepwiseBioenv(names) => {
                let variables = names.split(',').map(|name| survey.get_covariate(name).unwrap());
                let variables = Vec::from_iter(variables.cloned());
                let is_stepwise = matches!(test, Test::StepwiseBioenv(_));
                let options = BioenvOptions { is_stepwise, ..Default::default() };
                vec![
                    compute_bioenv(d, &variables, options, design, &Silent).unwrap().test.outcome.p,
                ]
            }
            Test::Protest => vec![
                compute_protest(points, get_column(term).view(), design, &Silent)
                    .unwrap()
                    .correlation
                    .outcome
                    .p,
            ],
        }
    }
}

fn collect_p_values<T>(comparisons: Vec<Comparison<T>>) -> Vec<Option<f64>> {
    comparisons.into_iter().map(|comparison| comparison.outcome.p).collect()
}
