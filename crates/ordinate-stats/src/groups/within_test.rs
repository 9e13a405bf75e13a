//! The choice of a permutation test that ANOSIM and MRPP share.

use ndarray::Array2;
use ordinate_core::Observer;

use crate::design::{
    Permutations, Restriction, Symmetry, TestOutcome, Untestable, ValidatedDesign, ValueCodes,
};
use crate::error::Error;
use crate::grouping::Groups;
use crate::linear_test::PlotCentroids;
use crate::model_matrix::TermColumns;

/// The test of a statistic of the sums of some values within groups.
pub(super) enum WithinTest<'a> {
    Untestable(Untestable),
    /// Such a statistic depends on the sizes of the plots. Where those are unequal, p is that of the
    /// plot centroids in the space whose squared distances are the values; MRPP with weights n − 1 is
    /// equivalent to an F test in that space.
    PlotCentroids(CentroidTest<'a>),
    /// The statistic is computed under each permutation of the labels.
    Labels {
        permutations: Permutations<'a>,
        arrangement_count: f64,
    },
}

pub(super) struct CentroidTest<'a> {
    pub plots: &'a Groups,
    term: TermColumns,
    codes: ValueCodes,
    design: &'a ValidatedDesign<'a>,
}

impl<'a> WithinTest<'a> {
    pub fn new(groups: &Groups, design: &'a ValidatedDesign) -> Self {
        let codes = ValueCodes::from_groups(groups, Symmetry::Factor);
        match design.choose_restriction(&codes) {
            Err(reason) => Self::Untestable(reason),
            Ok(Restriction::UnequalPlots(plots)) => {
                let term = TermColumns::from_factor(groups.clone());
                Self::PlotCentroids(CentroidTest { plots, term, codes, design })
            }
            Ok(restriction) => {
                let permutations = design.create_permutations(restriction);
                let arrangement_count = restriction.count_arrangements(&codes, &permutations);
                Self::Labels { permutations, arrangement_count }
            }
        }
    }
}

impl CentroidTest<'_> {
    /// `block_means` holds the mean value between the samples of every two plots.
    pub fn test_block_means(
        &self,
        block_means: Array2<f64>,
        observer: &dyn Observer,
    ) -> Result<TestOutcome, Error> {
        let centroids = PlotCentroids::from_block_means(block_means, self.plots);
        centroids.test_term((&self.term, &self.codes), self.design, observer)
    }
}
