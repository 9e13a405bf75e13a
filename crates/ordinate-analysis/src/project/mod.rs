//! Projection of new samples into an nMDS: vegan's `MDSaddpoints`.

mod stacking;

use ndarray::{Axis, concatenate};
use ordinate_core::ExecutionContext;
use ordinate_optim::Model;
use serde::{Deserialize, Serialize};

use self::stacking::{MARKER_VARIABLE, StackedData, stack_datasets};
use crate::significance::to_optional;
use crate::{Dataset, Error, Nmds, Ordination, PreparedDataset, Result, Selection, Warning};

/// The result of [`project`].
#[derive(Clone, Debug)]
pub struct Projection<'a> {
    /// The reference samples and then the new ones, distinguished by the variable `projected`.
    pub data: PreparedDataset<'a>,
    /// Their scores. Those of the reference samples and the species, and the stress, are unchanged.
    pub map: Ordination,
    /// The new samples, which are the last rows of the ordination.
    pub projected: Vec<ProjectedSample>,
    /// What qualifies the result.
    pub warnings: Vec<Warning>,
}

/// The scores and the fit of one new sample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProjectedSample {
    /// Its id in the input.
    pub sample: String,
    /// Its scores.
    pub point: Vec<f64>,
    /// The stress of its pairs with the reference samples.
    pub stress: Option<f64>,
    /// For a table, the share of its abundance in taxa that the ordination lacks.
    #[serde(rename = "unmatched")]
    pub unmatched_share: Option<f64>,
}

/// Adds the selected samples of `new` to `nmds`, each where it adds least to the stress.
///
/// The ordination's own transformation applies, with its column statistics. Taxa are matched by
/// name. For an ordination of given dissimilarities, `new` is a matrix of the reference samples and
/// the new ones.
pub fn project(
    nmds: &Nmds,
    new: Dataset,
    selection: &Selection,
    context: &ExecutionContext,
) -> Result<Projection<'static>> {
    nmds.map.check_samples(&nmds.data)?;
    context.install(|| {
        let StackedData { data, new_ids, unmatched_shares } =
            stack_datasets(&nmds.data, new, selection, context)?;
        data.check_connected(context)?;
        let (reference, criterion) = (nmds.map.points.view(), &nmds.run.options.criterion);
        let new = ordinate_search::project_samples(
            data.dissimilarities(context)?,
            reference,
            criterion,
            context,
        )?;
        let to_sample = |(index, sample): (usize, String)| ProjectedSample {
            point: new.points.row(index).to_vec(),
            stress: to_optional(new.stress[index]),
            unmatched_share: unmatched_shares.get(&sample).copied(),
            sample,
        };
        let projected: Vec<ProjectedSample> =
            new_ids.into_iter().enumerate().map(to_sample).collect();
        let unlinked = projected.iter().filter(|new| !new.point.iter().all(|x| x.is_finite()));
        let ids: Vec<String> = unlinked.map(|new| new.sample.clone()).collect();
        if !ids.is_empty() {
            return Err(Error::UnlinkedSamples { ids });
        }
        let (points, group) =
            (concatenate![Axis(0), reference, new.points], Some(MARKER_VARIABLE.into()));
        let map = Ordination { points, goodness: None, group, ..nmds.map.clone() };
        let mut warnings = map.collect_caveats();
        warnings
            .extend((criterion.model != Model::Global).then_some(Warning::ProjectedByGlobalModel));
        Ok(Projection { data, map, projected, warnings })
    })
}
