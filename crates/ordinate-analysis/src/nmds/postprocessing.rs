//! From the search's configuration to site and species scores: vegan's `postMDS` and `wascores`.

use ndarray::ArrayView2;
use ordinate_core::{Dissimilarities, Table};
use ordinate_distance::Index;
use ordinate_optim::Model;
use ordinate_search::{Fit, ShepardPair, Solution};

use super::{AxisScaling, AxisUnit, FitStatistics, NmdsOptions, PostprocessingStep, SpeciesSource};
use crate::dataset::{count_occurrences, has_negatives, match_ids};
use crate::{Error, Ordination, PreparedDataset, Result};

pub(super) struct ScaledScores {
    pub map: Ordination,
    pub fit: FitStatistics,
    pub shepard: Vec<ShepardPair>,
    pub unit: AxisUnit,
    pub steps: Vec<PostprocessingStep>,
}

/// Returns the rows of `species` for the samples of `data`, without the taxa that they lack.
pub(super) fn select_species_table(
    species: &PreparedDataset,
    data: &PreparedDataset,
) -> Result<(Table<'static>, SpeciesSource)> {
    if data.table().is_some() {
        let value = format!("the table {}, which gives species scores itself", data.name());
        return Err(Error::invalid_parameter("table", value, "an input of dissimilarities"));
    }
    let name = species.name().to_string();
    let indices = match_ids(data.ids(), species.ids(), &name)?;
    let table = species.require_table("computing species scores")?.select_samples(&indices);
    if has_negatives(&table) {
        return Err(Error::NegativeSpeciesWeights { dataset: name });
    }
    let is_present = Vec::from_iter(count_occurrences(&table).into_iter().map(|count| count > 0));
    let transform = species.preprocessing().transform.clone();
    Ok((table.retain_taxa(&is_present), SpeciesSource { name, transform }))
}

pub(super) fn postprocess(
    solution: &Solution,
    data: &PreparedDataset,
    dissimilarities: &dyn Dissimilarities,
    species: Option<(Table, SpeciesSource)>,
    options: &NmdsOptions,
) -> ScaledScores {
    let principal_axes = options.principal_axes;
    let points = match principal_axes {
        true => ordinate_linalg::rotate_to_principal_axes(solution.points.view()),
        false => solution.points.clone(),
    };
    let upper_bound = data.preprocessing().distance.and_then(Index::upper_bound);
    let ((unit, divisor), cumulative_r2) = rayon::join(
        || choose_unit(points.view(), dissimilarities, upper_bound, options),
        || {
            ordinate_stats::compute_axis_r_squared(
                points.view(),
                dissimilarities,
                options.search.seed,
            )
        },
    );
    let Fit { stress, ref goodness, linear_r2, spread, ref shepard } = solution.fit;
    let mut map = Ordination {
        goodness: Some(goodness.clone()),
        stress: Some(stress),
        is_finished: solution.search.finished,
        ..Ordination::new("NMDS", points / divisor)
    };
    let (species_table, source) = species.unzip();
    let species_step = match species_table.as_ref().or(data.table()) {
        Some(table) if !has_negatives(table) => {
            map.add_weighted_averages(table, options.expand);
            PostprocessingStep::SpeciesScores { source, is_expanded: options.expand }
        }
        table => PostprocessingStep::NoSpeciesScores { has_table: table.is_some() },
    };
    let rescale = |pair: &ShepardPair| ShepardPair {
        distance: pair.distance / divisor,
        disparity: pair.disparity / divisor,
        ..*pair
    };
    let [linear_r2, spread] = [linear_r2, spread].map(|value| value.is_finite().then_some(value));
    ScaledScores {
        map,
        fit: FitStatistics { stress, linear_r2, cumulative_r2, spread },
        shepard: shepard.iter().map(rescale).collect(),
        unit,
        steps: vec![
            PostprocessingStep::Centred { principal_axes },
            PostprocessingStep::Scaled { unit },
            species_step,
        ],
    }
}

/// Returns the unit, and the divisor that converts the coordinates to it.
fn choose_unit(
    points: ArrayView2<f64>,
    dissimilarities: &dyn Dissimilarities,
    upper_bound: Option<f64>,
    options: &NmdsOptions,
) -> (AxisUnit, f64) {
    let upper_bound = match options.scaling {
        _ if options.search.criterion.model == Model::Sammon => {
            return (AxisUnit::Dissimilarity, 1.0);
        }
        AxisScaling::Fixed(AxisUnit::Rms) => {
            let sum_of_squares: f64 = points.iter().map(|x| x * x).sum();
            let radius = (sum_of_squares / points.nrows() as f64).sqrt();
            return (AxisUnit::Rms, radius.max(f64::MIN_POSITIVE));
        }
        AxisScaling::Auto => upper_bound,
        AxisScaling::Fixed(AxisUnit::HalfChange) => upper_bound.or(Some(1.0)),
        AxisScaling::Fixed(AxisUnit::Range | AxisUnit::Dissimilarity) => None,
    };
    let seed = options.search.seed;
    let scale =
        ordinate_stats::compute_configuration_scale(points, dissimilarities, upper_bound, seed);
    (if scale.half_change { AxisUnit::HalfChange } else { AxisUnit::Range }, scale.divisor)
}
