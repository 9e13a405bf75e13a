//! PERMANOVA of every two levels or cells.

use ordinate_core::{Observer, TiledDissimilarities, find_name};

use super::analysis::{PermanovaRow, analyse_terms};
use super::model::{By, NamedFactor, PermanovaModel};
use super::terms::{Term, list_terms};
use crate::adjust::Adjustment;
use crate::comparison::{Comparison, GroupPair, check_group_count, compare_pairs};
use crate::design::{PermutationDesign, ValidatedDesign};
use crate::error::{Error, check_sample_count};
use crate::grouping::Groups;

/// The groups that [`compute_pairwise_permanova`] compares.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PairwiseOptions {
    /// The names of the model's factors whose cells are compared. If empty, the model's only fixed
    /// factor.
    pub factors: Vec<String>,
    /// A factor within each of whose levels the cells are compared.
    pub within: Option<NamedFactor>,
    /// The correction for the number of comparisons, over all levels of `within`.
    pub adjustment: Adjustment,
}

impl PermanovaModel {
    /// Validates `options`, and returns the variable index of each compared factor.
    pub fn resolve_compared_factors(&self, options: &PairwiseOptions) -> Result<Vec<usize>, Error> {
        let names = self.formula.variables();
        let within_name = options.within.as_ref().map(|factor| &factor.name);
        let candidates: Vec<usize> = (0..names.len())
            .filter(|&index| self.get_factor(index).is_some() && Some(&names[index]) != within_name)
            .collect();
        let candidate_names = candidates.iter().map(|&index| &names[index]);
        let create_error = |name: Option<&String>| Error::InvalidComparedFactor {
            name: name.cloned(),
            candidates: candidate_names.clone().cloned().collect(),
        };
        let resolve_name = |name: &String| {
            let position = find_name(candidate_names.clone(), name);
            position.map(|position| candidates[position]).ok_or_else(|| create_error(Some(name)))
        };
        let mut variables =
            options.factors.iter().map(resolve_name).collect::<Result<Vec<_>, _>>()?;
        if variables.is_empty() {
            variables.extend(candidates.iter().filter(|&&index| !self.is_random(index)));
            if variables.len() != 1 {
                return Err(create_error(None));
            }
        }
        check_group_count(self.cross_factors(&variables)?.group_count())?;
        Ok(variables)
    }

    /// Returns the cells of `variables`, which are at least one factor.
    fn cross_factors(&self, variables: &[usize]) -> Result<Groups, Error> {
        let mut factors = variables.iter().filter_map(|&index| self.get_factor(index));
        let first = factors.next().expect("`variables` has a factor").clone();
        factors.try_fold(first, |cells, groups| {
            check_sample_count(cells.sample_count(), groups.sample_count())?;
            Ok(cells.cross_with(groups))
        })
    }
}

/// Compares every two cells of the compared factors. The model is fitted to the samples of each
/// pair, with one contrast in place of the terms of those factors, and tested under `design`.
pub fn compute_pairwise_permanova<'a>(
    dissimilarities: impl Into<TiledDissimilarities<'a>>,
    model: &PermanovaModel,
    options: &PairwiseOptions,
    design: &PermutationDesign,
    observer: &dyn Observer,
) -> Result<Vec<Comparison<PermanovaRow>>, Error> {
    let dissimilarities = &dissimilarities.into();
    let sample_count = dissimilarities.sample_count();
    let terms = list_terms(model, sample_count)?;
    ValidatedDesign::new(design, sample_count)?;
    let variables = model.resolve_compared_factors(options)?;
    let cells = model.cross_factors(&variables)?;
    let within = options.within.as_ref();
    let outer =
        within.map_or_else(|| Groups::undivided(sample_count), |factor| factor.groups.clone());
    check_sample_count(sample_count, outer.sample_count())?;

    let first_members = cells.find_first_members();
    let get_levels = |cell: usize| {
        let factors = variables.iter().filter_map(|&index| model.get_factor(index));
        factors.map(|groups| groups.codes()[first_members[cell]]).collect()
    };
    let mut pairs = Vec::new();
    for (level, members) in outer.collect_members().into_iter().enumerate() {
        let present = cells.select_samples(&members);
        let cell_indices =
            Vec::from_iter(present.find_first_members().iter().map(|&i| cells.codes()[members[i]]));
        pairs.extend(present.iter_pairs().map(|(a, b)| GroupPair {
            within_level: within.map(|_| level),
            levels: [a, b].map(|index| get_levels(cell_indices[index])),
            sample_indices: present.find_pair_members((a, b)).iter().map(|&i| members[i]).collect(),
        }));
    }

    let contrast = Term {
        variables: variables.clone(),
        is_random: false,
        is_tested: true,
        ..Term::from_random_factor(&model.formula.format_label(&variables), cells.clone())
    };
    let names = model.formula.variables();
    let within_index = within.and_then(|factor| names.iter().position(|name| *name == factor.name));
    let terms = replace_with_contrast(terms, contrast, within_index, model.by);
    compare_pairs(pairs, options.adjustment, observer, |pair, observer| {
        let indices = &pair.sample_indices;
        let select =
            |term: &Term| Term { columns: term.columns.select_samples(indices), ..term.clone() };
        let table = analyse_terms(
            &dissimilarities.select_samples(indices, observer)?,
            terms.iter().map(select).collect(),
            (By::Terms, &model.plot_label),
            &design.select_samples(indices),
            observer,
        )?;
        let label = model.formula.format_label(&variables);
        let row =
            table.rows.into_iter().find(|row| row.label == label).ok_or(Error::NoEstimableTerm)?;
        let outcome = row.outcome.clone();
        Ok((row, outcome))
    })
}

/// Replaces the terms made only of the contrast's variables and `within_index` by `contrast`, which
/// becomes the only tested term. It follows the other variables' terms that precede the first
/// replaced term or, unless tests are sequential, all of them.
fn replace_with_contrast(
    terms: Vec<Term>,
    contrast: Term,
    within_index: Option<usize>,
    by: By,
) -> Vec<Term> {
    let is_compared = |variable: &usize| contrast.variables.contains(variable);
    let (mut preceding, mut following, mut is_after_contrast) = (Vec::new(), Vec::new(), false);
    for term in terms {
        let term = Term { is_tested: false, ..term };
        if !term.variables.iter().any(is_compared) {
            if is_after_contrast && by == By::Terms { &mut following } else { &mut preceding }
                .push(term);
        } else if term
            .variables
            .iter()
            .all(|index| is_compared(index) || Some(*index) == within_index)
        {
            is_after_contrast = true;
        } else {
            following.push(term);
        }
    }
    preceding.into_iter().chain([contrast]).chain(following).collect()
}
