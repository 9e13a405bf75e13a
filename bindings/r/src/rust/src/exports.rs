//! The parts of an output, as values for R.

use ordinate_bindings::ordinate::ndarray::Array2;
use ordinate_bindings::ordinate::search::{ShepardPair, StartKind};
use ordinate_bindings::ordinate::{
    self, AnalysisResult, AxisUnit, Metadata, PostprocessingStep, PreparedDataset, SampleData,
    Step, Ties, Triangle, Values,
};
use ordinate_bindings::{ColumnValues, Error, ErrorKind, Output, ResultTable};

use crate::value::{RValue, named_list};

pub fn convert_error(error: ordinate::analysis::Error) -> Error {
    Error { kind: ErrorKind::Data, argument: None, message: error.to_string() }
}

/// Returns the pointer to `output`, with what the R code needs to know of every output.
pub fn describe_output(output: Output) -> RValue {
    let (result, data) = (output.result(), output.data());
    let warnings = output.collect_warnings().into_iter();
    named_list!(
        kind: format!("{:?}", output.kind()).to_lowercase(),
        command: result.map(|result| result.name().to_string()),
        axes: result.and_then(AnalysisResult::ordination).map(|map| RValue::from_texts(&map.axes)),
        ids: data.map(|data| RValue::from_texts(data.ids())),
        variable_names: data.map(|data| RValue::from_texts(data.metadata().variables.iter().map(|v| &v.name))),
        method: data.and_then(describe_index),
        upper_bound: data.and_then(|data| {
            let preprocessing = data.preprocessing();
            preprocessing.distance.filter(|_| preprocessing.step_across.is_none())?.upper_bound()
        }),
        warnings: RValue::NamedList(warnings.map(|warning| (warning.code, warning.message.into())).collect()),
        pointer: RValue::Output(output.clone()),
    )
}

/// Names the index as vegan does, such as `binary bray shortest`.
fn describe_index(data: &PreparedDataset) -> Option<String> {
    let preprocessing = data.preprocessing();
    let path = preprocessing.step_across.map(|step| format!(" {:?}", step.path).to_lowercase());
    let prefix = if preprocessing.binary { "binary " } else { "" };
    Some(format!("{prefix}{}{}", preprocessing.distance?.name(), path.unwrap_or_default()))
}

/// Returns the tables of an analysis, and the fields of `result.json` that no table repeats.
pub fn export_content(output: &Output) -> Result<RValue, Error> {
    let (tables, mut fields) = (output.collect_tables()?, output.collect_fields()?);
    fields.retain(|name, _| tables.iter().all(|table| table.name != *name));
    let convert_table = |ResultTable { name, columns }| {
        let columns =
            columns.into_iter().map(|column| (column.name, convert_column(column.values)));
        (name, RValue::NamedList(columns.collect()))
    };
    let tables = RValue::NamedList(tables.into_iter().map(convert_table).collect());
    Ok(named_list!(tables: tables, fields: ordinate_bindings::serde_json::Value::Object(fields)))
}

fn convert_column(values: ColumnValues) -> RValue {
    match values {
        ColumnValues::Text(texts) => RValue::Texts(texts),
        ColumnValues::Numbers(numbers) => RValue::Reals(numbers),
        ColumnValues::Counts(counts) => RValue::from_counts(counts.iter().copied()),
    }
}

/// Returns the non-zero cells of the table or the mixed variables, and the metadata.
pub fn export_data(output: &Output) -> RValue {
    let Some(data) = output.data() else { return RValue::Null };
    let table = data.table().map(|table| {
        let columns = table.rows().flat_map(|row| row.columns).map(|&column| column as i32 + 1);
        named_list!(
            taxa: RValue::from_texts(table.taxa()),
            row_lengths: RValue::Integers(table.rows().map(|row| row.columns.len() as i32).collect()),
            columns: RValue::Integers(columns.collect()),
            values: table.values().to_vec(),
        )
    });
    let mixed = match data.source().content() {
        SampleData::Mixed { variables, .. } => Some(export_variables(variables)),
        _ => None,
    };
    named_list!(table: table, mixed: mixed, metadata: export_variables(data.metadata()))
}

fn export_variables(metadata: &Metadata) -> RValue {
    let convert = |values: &Values| match values {
        Values::Numeric(numbers) => RValue::Reals(numbers.clone()),
        Values::Factor(factor) => named_list!(
            codes: RValue::from_counts(factor.codes().iter().map(|code| code.map(|code| code as i64 + 1))),
            levels: RValue::from_texts(factor.levels()),
        ),
    };
    RValue::NamedList(
        metadata.variables.iter().map(|v| (v.name.clone(), convert(v.values()))).collect(),
    )
}

/// Writes `triangle` to `values` in the order of `dist`.
pub fn write_condensed(triangle: &Triangle, mut values: &mut [f64]) {
    /// The columns written together, so that each row of the triangle is read in whole cache lines.
    const BLOCK_WIDTH: usize = 32;
    let sample_count = ordinate::Dissimilarities::sample_count(triangle);
    for start in (0..sample_count).step_by(BLOCK_WIDTH) {
        let end = (start + BLOCK_WIDTH).min(sample_count);
        let mut columns = Vec::from_iter(
            (start..end).filter_map(|j| values.split_off_mut(..sample_count - j - 1)),
        );
        for i in start + 1..sample_count {
            for j in start..end.min(i) {
                columns[j - start][i - j - 1] = triangle.row(i)[j];
            }
        }
    }
}

/// Returns what `metaMDS` reports of an nMDS. Matrices are vectors in column-major order.
pub fn export_nmds(output: &Output) -> RValue {
    let Some(AnalysisResult::Nmds(nmds)) = output.result() else { return RValue::Null };
    let (map, run, table) = (&nmds.map, &nmds.run, nmds.data.table());
    let flatten = |matrix: &Array2<f64>| Vec::from_iter(matrix.t().iter().copied());
    let select_values = |get: fn(&ShepardPair) -> f64| Vec::from_iter(nmds.shepard.iter().map(get));
    let select_indices = |get: fn(usize, usize) -> usize| {
        let indices =
            nmds.shepard.iter().map(|pair| get(pair.sample_indices[0], pair.sample_indices[1]));
        RValue::Integers(indices.map(|index| index as i32 + 1).collect())
    };
    let has_step =
        |is_step: fn(&PostprocessingStep) -> bool| nmds.postprocessing.iter().any(is_step);
    let weights = table.filter(|_| map.species.is_some());
    let starts = &run.search.starts;
    let later_starts = starts
        .iter()
        .skip(run.search.best_index + 1)
        .filter(|start| start.kind == StartKind::Random);
    let is_best_random =
        starts.get(run.search.best_index).is_some_and(|start| start.kind == StartKind::Random);
    let transformations =
        nmds.data.preprocessing().transform.iter().filter(|&&step| step != Step::None);
    named_list!(
        points: flatten(&map.points),
        species: map.species.as_ref().map(|species| flatten(&species.points)),
        taxa: map.species.as_ref().map(|species| RValue::from_texts(&species.names)),
        averages: weights.map(|table| flatten(&ordinate::stats::compute_weighted_averages(map.points.view(), table, false))),
        sample_totals: weights.map(|table| Vec::<f64>::from_iter(table.rows().map(|row| row.values.iter().sum()))),
        is_expanded: has_step(|step| matches!(step, PostprocessingStep::SpeciesScores { is_expanded: true, .. })),
        has_principal_axes: has_step(|step| matches!(step, PostprocessingStep::Centred { principal_axes: true })),
        is_half_change: run.unit == AxisUnit::HalfChange,
        transformations: RValue::from_texts(transformations.map(|step| step.name())),
        stress: nmds.fit.stress,
        linear_r2: nmds.fit.linear_r2.unwrap_or(f64::NAN),
        goodness: map.goodness.clone(),
        model: run.options.criterion.model.to_string(),
        stress_formula: run.options.criterion.formula.to_string(),
        has_weak_ties: run.options.criterion.ties == Ties::Weak,
        tries: run.tries,
        repeat_count: run.repeat_count,
        best_try: if is_best_random { run.tries.saturating_sub(later_starts.count()) } else { 0 },
        shepard: named_list!(
            dissimilarity: select_values(|pair| pair.dissimilarity),
            distance: select_values(|pair| pair.distance),
            disparity: select_values(|pair| pair.disparity),
            i: select_indices(usize::max),
            j: select_indices(usize::min),
        ),
    )
}
