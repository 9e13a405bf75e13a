use ordinate_core::{Observer, TiledDissimilarities, pair_count};
use serde::{Deserialize, Serialize};

use super::within_test::WithinTest;
use crate::design::{PermutationDesign, TestOutcome, ValidatedDesign};
use crate::error::{ConstantInput, Error};
use crate::grouping::Groups;
use crate::pair_sums::{compute_block_means, sum_within_groups};
use crate::permuted_sums::{PairWeights, Permuted, sum_permuted_pairs};

/// The weight of a group of n samples in MRPP; vegan's `weight.type` 1 to 3.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Weighting {
    /// n.
    #[default]
    #[serde(rename = "n")]
    Samples,
    /// n − 1.
    #[serde(rename = "n - 1")]
    DegreesOfFreedom,
    /// n (n − 1) / 2.
    #[serde(rename = "n(n - 1)")]
    Pairs,
}

/// The multi-response permutation procedure.
#[derive(Clone, Debug, PartialEq)]
pub struct Mrpp {
    /// The weighted mean of the groups' mean dissimilarities.
    pub delta: f64,
    /// The mean of all dissimilarities: the expected delta under free permutation.
    pub expected_delta: f64,
    /// The chance-corrected agreement within groups, A = 1 − delta / expected_delta.
    pub agreement: f64,
    /// The mean dissimilarity within each group; `None` for one sample, which has no weight.
    pub group_deltas: Vec<Option<f64>>,
    /// The test of delta.
    pub outcome: TestOutcome,
}

/// Tests whether the mean dissimilarity within groups is smaller than expected.
pub fn compute_mrpp<'a>(
    dissimilarities: impl Into<TiledDissimilarities<'a>>,
    groups: &Groups,
    weighting: Weighting,
    design: &PermutationDesign,
    observer: &dyn Observer,
) -> Result<Mrpp, Error> {
    let dissimilarities = &dissimilarities.into();
    groups.check_comparable(dissimilarities.sample_count())?;
    let design = ValidatedDesign::new(design, groups.sample_count())?;
    let sums = sum_within_groups(dissimilarities, |d| d, &[groups], observer)?.remove(0);
    let expected_delta =
        dissimilarities.compute_sums(observer)?[0] / pair_count(groups.sample_count()) as f64;
    if expected_delta == 0.0 {
        return Err(Error::NoVariation(ConstantInput::Samples));
    }
    let get_weight = |&size: &usize| match weighting {
        _ if size == 1 => 0.0,
        Weighting::Samples => size as f64,
        Weighting::DegreesOfFreedom => (size - 1) as f64,
        Weighting::Pairs => pair_count(size) as f64,
    };
    let total_weight: f64 = groups.sizes().iter().map(get_weight).sum();
    let get_pair_weight =
        |size: &usize| get_weight(size) / total_weight / pair_count(*size).max(1) as f64;
    let weights = Vec::from_iter(groups.sizes().iter().map(get_pair_weight));
    let delta = sums.iter().zip(&weights).map(|(sum, weight)| sum * weight).sum();
    let compute_agreement = |delta: f64| 1.0 - delta / expected_delta;
    let agreement = compute_agreement(delta);
    let outcome = match WithinTest::new(groups, &design) {
        WithinTest::Untestable(reason) => reason.into(),
        WithinTest::PlotCentroids(test) => test.test_block_means(
            compute_block_means(dissimilarities, |d| d, test.plots, observer)?,
            observer,
        )?,
        WithinTest::Labels { permutations, arrangement_count } => {
            let deltas = sum_permuted_pairs(
                (dissimilarities, |d| d),
                (groups, PairWeights::Within(&weights)),
                (&permutations, Permuted::Labels),
                observer,
            )?;
            let permuted = deltas.into_iter().map(compute_agreement).collect();
            permutations.build_test((agreement, arrangement_count), permuted).outcome
        }
    };
    let group_deltas = groups.compute_pair_means(&sums);
    Ok(Mrpp { delta, expected_delta, agreement, group_deltas, outcome })
}
