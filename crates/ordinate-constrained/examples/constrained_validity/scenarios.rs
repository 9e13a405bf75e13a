//! The tests and designs whose rejection rates are measured.

use ordinate_constrained::{FittedModel, ModelMatrix, ModelVariable, Response, TermSelection};
use ordinate_core::{Silent, Table, create_rng};
use ordinate_stats::{Formula, PermutationDesign};
use rayon::prelude::*;

use super::survey::{Layout, Survey, compute_bray_curtis, draw_counts};

const PERMUTATION_COUNT: usize = 199;
const SIGNIFICANCE_LEVEL: f64 = 0.05;
/// The standard deviations of the nuisance effects and of the tested one, in log abundance.
const NUISANCE_SD: f64 = 0.5;
const EFFECT_SD: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Method {
    /// Of log abundances, in which the effects are additive.
    Rda,
    Cca,
    /// Of Bray-Curtis dissimilarities.
    Dbrda,
}

/// Except for the model and forward selection, the null hypothesis concerns the last term.
#[derive(Clone, Copy, Debug)]
enum Test {
    Model,
    Sequential,
    Marginal,
    /// The axis with this number.
    Axis(usize),
    /// Whether any term is selected.
    Forward,
    /// The fraction that is unique to the terms, with the conditions as the other set.
    UniqueFraction,
}

#[derive(Clone, Copy)]
struct Design {
    name: &'static str,
    layout: Layout,
    /// `plots` or `strata` for the role of `b`.
    structure: &'static str,
    /// The terms that have real effects under the null hypothesis.
    nuisance: &'static str,
    /// A covariate that is the logarithm of sampling effort, which changes no composition.
    effort: Option<&'static str>,
}

pub struct Scenario {
    method: Method,
    test: Test,
    /// The terms, optionally followed by `|` and the conditions.
    model: &'static str,
    design: Design,
}

#[rustfmt::skip]
pub fn list_scenarios() -> Vec<Scenario> {
    use Layout::{Factorial, Groups, Mixed, Plots};
    use Test::*;
    let create_design = |name, layout, structure, nuisance| Design { name, layout, structure, nuisance, effort: None };
    let free = create_design("free, 15 + 15", Groups(&[15, 15]), "", "");
    let two_way = create_design("two-way, unbalanced", Factorial([2, 3, 1], 6, 0.75), "", "b");
    let blocks = create_design("strata, unbalanced", Mixed(&[&[0, 0, 0, 0, 0, 1, 1], &[0, 0, 0, 1, 1, 1], &[0, 1, 1, 1, 1, 1, 1]]), "strata", "b");
    let equal = create_design("6 + 6 plots of 3", Plots(&[&[3; 6], &[3; 6]]), "plots", "b");
    let skewed = create_design("4 small + 10 large plots", Plots(&[&[1, 2, 1, 2], &[5, 6, 4, 7, 5, 6, 4, 7, 5, 6]]), "plots", "b");
    let weak = Design { name: "4 small + 10 large plots, no plot effect", nuisance: "", ..skewed };
    let reversed = create_design("4 large + 10 small plots", Plots(&[&[6, 8, 7, 9], &[1, 2, 3, 1, 2, 3, 1, 2, 3, 2]]), "plots", "b");
    let with = |design: Design, nuisance| Design { nuisance, ..design };
    let shared = [
        (Model, "a + u + y", free),
        (Axis(1), "a + u + y", free),
        (Forward, "a + u + x + y", free),
        (Sequential, "b + a", two_way),
        (Marginal, "b + u + a", two_way),
        (Model, "a | b", two_way),
        (UniqueFraction, "a + u | b", two_way),
        (Model, "a + u", blocks),
        (Axis(1), "a + u", blocks),
        (Sequential, "a", equal),
        (Sequential, "a + u", with(equal, "a + b")),
        (Model, "a + c", equal),
        (Axis(1), "a + v", equal),
        (Sequential, "a", skewed),
        (Sequential, "a", weak),
        (Sequential, "a", reversed),
        (Marginal, "u + a", with(skewed, "b + u")),
        (Sequential, "a + u", with(skewed, "a + b")),
        (Axis(1), "a + v", skewed),
    ];
    let mut rows = Vec::new();
    for method in [Method::Rda, Method::Cca, Method::Dbrda] {
        rows.extend(shared.map(|row| (method, row)));
    }
    let varied = Design { name: "free, totals vary", effort: Some("y"), ..free };
    let related = Design { name: "free, totals follow u", effort: Some("u"), ..free };
    rows.extend([
        (Method::Rda, (Model, "y | x", with(free, "x"))),
        (Method::Rda, (Axis(2), "x + u + y", with(free, "x"))),
        (Method::Rda, (Sequential, "b + a + a:b", with(two_way, "a + b"))),
        (Method::Cca, (Model, "u", varied)),
        (Method::Cca, (Model, "u", related)),
        (Method::Cca, (Model, "u | a", with(varied, "a"))),
        (Method::Cca, (Axis(2), "u + y + a", with(free, "a"))),
        (Method::Dbrda, (Axis(2), "u + y + a", with(free, "a"))),
    ]);
    rows.into_iter().map(|(method, (test, model, design))| Scenario { method, test, model, design }).collect()
}

impl Scenario {
    pub fn format_cells(&self) -> [String; 5] {
        let Self { method, test, model, design } = self;
        [
            format!("{method:?}"),
            format!("{test:?}"),
            model.replace('|', "given"),
            design.name.into(),
            design.nuisance.into(),
        ]
    }

    /// Measures the fraction of simulated data sets in which the test rejects.
    pub fn measure_rejection_rate(&self, data_set_count: u64, has_effect: bool) -> f64 {
        let rejections =
            (0..data_set_count).into_par_iter().filter(|&seed| self.is_rejected(seed, has_effect));
        rejections.count() as f64 / data_set_count as f64
    }

    fn is_rejected(&self, seed: u64, has_effect: bool) -> bool {
        let (Self { method, test, design, .. }, rng) = (self, &mut create_rng(seed, u64::MAX));
        let (terms, conditions) =
            self.model.split_once('|').map_or((self.model, None), |(a, b)| (a, Some(b)));
        let tested = match test {
            Test::Sequential | Test::Marginal => terms.rsplit('+').next().unwrap(),
            _ => terms,
        };
        let survey = Survey::new(design.layout, rng);
        let effects =
            [(design.nuisance, NUISANCE_SD), (if has_effect { tested } else { "" }, EFFECT_SD)];
        let mut log_abundances = survey.draw_log_abundances(&effects, (1.5, 1.0), rng);
        if let Some(name) = design.effort {
            // Far above one individual, so that the taxon that is always present does not matter.
            let efforts = survey.get_covariate(name).unwrap();
            log_abundances
                .outer_iter_mut()
                .zip(efforts)
                .for_each(|(mut row, effort)| row += 2.0 + effort);
        }
        let counts = draw_counts(&log_abundances, rng);
        let dissimilarities = compute_bray_curtis(&counts);
        let tiles = (&dissimilarities).into();
        let response = match method {
            Method::Rda => {
                let table = Table::from_array(
                    counts.sample_ids().into(),
                    counts.taxa().into(),
                    log_abundances.view(),
                );
                Response::from_table(&table.unwrap(), false)
            }
            Method::Cca => Response::from_abundances(&counts),
            Method::Dbrda => Response::from_dissimilarities(&tiles, &Silent),
        };
        let create_variable = |name| match survey.get_covariate(name) {
            Some(values) => ModelVariable::from_numbers(name, values.clone()),
            None => {
                let groups = survey.get_factor(name);
                let levels = (0..groups.group_count()).map(|level| level.to_string()).collect();
                ModelVariable::from_groups(name, groups, levels)
            }
        };
        let mut matrix =
            ModelMatrix::new(["a", "b", "c", "u", "v", "x", "y"].map(create_variable).into());
        let mut add_terms = |text| matrix.add_formula(&Formula::parse(text).unwrap(), &[]).unwrap();
        let selection = TermSelection {
            conditions: conditions.map(&mut add_terms).unwrap_or_default(),
            constraints: add_terms(terms),
        };
        let get_blocks =
            |role| (design.structure == role).then(|| survey.get_factor("b").codes().to_vec());
        let (strata, plots) = (get_blocks("strata"), get_blocks("plots"));
        let permutations =
            PermutationDesign { strata, plots, ..PermutationDesign::free(PERMUTATION_COUNT, seed) };
        let response = response.unwrap();
        let model = FittedModel::new(&response, matrix, &permutations, &Silent).unwrap();
        let compute_anova = |axis_count| model.compute_anova(&selection, axis_count).unwrap();
        let result = match *test {
            Test::Model => compute_anova(0).model,
            Test::Sequential => compute_anova(0).terms.pop().unwrap().1,
            Test::Marginal => compute_anova(0).margins.pop().unwrap().1,
            Test::Axis(number) => compute_anova(number).axes.unwrap().remove(number - 1),
            Test::Forward => {
                return !model
                    .select_forward(&selection, SIGNIFICANCE_LEVEL)
                    .unwrap()
                    .selection
                    .constraints
                    .is_empty();
            }
            Test::UniqueFraction => {
                let sets = [selection.constraints.clone(), selection.conditions.clone()];
                model.partition_variation(&sets).unwrap().remove(0).test.unwrap()
            }
        };
        result.outcome.p.expect("every scenario is testable") <= SIGNIFICANCE_LEVEL
    }
}
