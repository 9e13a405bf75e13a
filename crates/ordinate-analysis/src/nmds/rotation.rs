//! Rotation of an nMDS to variables: vegan's `MDSrotate`.

use ordinate_core::text::format_count;
use ordinate_core::{ExecutionContext, Variable};

use super::{Nmds, PostprocessingStep};
use crate::resources::run_with_linalg;
use crate::significance::check_numeric_cells;
use crate::{Error, Result};

/// Rotates `nmds` so that its first axis follows the gradient of the first variable. Further
/// variables determine the next axes, and a factor stands for its discriminant directions.
/// Distances and stress do not change.
pub fn rotate<'a>(
    mut nmds: Nmds<'a>,
    variables: &[String],
    context: &ExecutionContext,
) -> Result<Nmds<'a>> {
    let Nmds { data, map, fit, run, postprocessing, rotated_by, .. } = &mut nmds;
    map.check_samples(data)?;
    if !(1..map.axes.len()).contains(&variables.len()) {
        let dimensions = format_count(map.axes.len(), "dimension");
        let expected = format!("at least one, and fewer than the ordination's {dimensions}");
        return Err(Error::invalid_parameter(
            "by",
            format_count(variables.len(), "variable"),
            expected,
        ));
    }
    let find_variable = |name: &String| -> Result<&Variable> {
        let variable = data.variable(name)?;
        check_numeric_cells(data, variable, false)?;
        if variable.missing_count() == variable.sample_count() {
            let (variable, ids) = (variable.name.clone(), data.ids().to_vec());
            return Err(Error::MissingVariable { variable, ids, can_drop: false });
        }
        Ok(variable)
    };
    let variables = variables.iter().map(find_variable).collect::<Result<Vec<_>>>()?;
    let values: Vec<_> = variables.iter().map(|variable| variable.values().clone()).collect();
    run_with_linalg::<_, Error>(context, || {
        let rotation = ordinate_stats::compute_rotation(map.points.view(), &values)?;
        map.points = map.points.dot(&rotation);
        if let Some(species) = &mut map.species {
            species.points = species.points.dot(&rotation);
        }
        let (source, seed) = (data.dissimilarities(context)?, run.options.seed);
        fit.cumulative_r2 = ordinate_stats::compute_axis_r_squared(map.points.view(), source, seed);
        Ok(())
    })?;
    *rotated_by = variables.iter().map(|variable| variable.name.clone()).collect();
    let missing_counts = variables.iter().map(|variable| variable.missing_count()).collect();
    postprocessing
        .push(PostprocessingStep::Rotated { variables: rotated_by.clone(), missing_counts });
    Ok(nmds)
}
