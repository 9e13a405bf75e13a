//! The figures other than ordinations.

use ordinate_analysis::{
    AnalysisResult, Clustering, Eigenvalues, Nmds, PreparedDataset, Procrustes, Scree,
    count_abundance_classes, count_occurrences, count_richness,
};
use ordinate_core::{ExecutionContext, Table, pair_count};
use ordinate_optim::Model;
use ordinate_plot::{
    BarChart, Dendrogram, Figure, HeatMap, Histogram, Merge, Page, PairsPlot, ProcrustesOverlay,
    ScreePlot, ScreeStep, ShepardDiagram, StartTrace, StartsPlot, format_thousands,
};

use super::caveats::format_caveats;
use super::columns::ColumnResolver;
use super::request::ChartGroups;
use super::style::Styler;
use super::{AxisSelection, PlotError};
use crate::analyses::{format_class_range, get_linkage_title};
use crate::phrasing::{format_p_value, format_percent};
use crate::provenance::find_index;

const MAX_EIGENVALUE_BARS: usize = 30;

type Result<T = Figure> = std::result::Result<T, PlotError>;

pub fn draw_shepard(nmds: &Nmds, page: &Page) -> Result {
    let pairs = nmds.shepard.iter().map(|pair| [pair.dissimilarity, pair.distance, pair.disparity]);
    let diagram = ShepardDiagram {
        pairs: &Vec::from_iter(pairs),
        total_pair_count: pair_count(nmds.data.ids().len()),
        is_monotone: nmds.run.options.criterion.model == Model::Global,
        stress: nmds.fit.stress,
        linear_r2: nmds.fit.linear_r2,
        caveats: &format_caveats(&nmds.data, &nmds.map),
    };
    Ok(diagram.draw(page)?)
}

pub fn build_starts_plot<'a>(nmds: &'a Nmds) -> StartsPlot<'a> {
    let (search, sample_count) = (&nmds.run.search, nmds.data.ids().len());
    let starts = search.starts.iter();
    let starts = starts.map(|start| StartTrace {
        stress: start.stress,
        trace: &start.trace,
        repeats_best: start.is_repeat,
    });
    let [subsample, all] = [search.compared_sample_count, sample_count].map(format_thousands);
    let note = (search.compared_sample_count < sample_count)
        .then(|| format!("Random subsample: {subsample} of {all} samples"));
    StartsPlot { starts: starts.collect(), best_index: search.best_index, note }
}

pub fn draw_scree(scree: &Scree, page: &Page) -> Result {
    let steps = scree.curve.dimensions.iter().map(|dimension| ScreeStep {
        k: dimension.k,
        stress: dimension.stress,
        is_degenerate: dimension.is_degenerate,
        null_stress: &dimension.null_stress,
    });
    Ok(ScreePlot {
        steps: steps.collect(),
        recommended_k: scree.curve.recommendation.k(),
        note: None,
    }
    .draw(page)?)
}

pub fn draw_eigenvalues(eigenvalues: &Eigenvalues, axis_count: usize, page: &Page) -> Result {
    let Eigenvalues { values, proportions } = eigenvalues;
    let bars =
        (1..=MAX_EIGENVALUE_BARS).zip(values).map(|(number, &value)| (number.to_string(), value));
    let axes = if axis_count == 1 { "Axis 1".into() } else { format!("Axes 1 to {axis_count}") };
    let mut note = format!(
        "{axes}: {} of the total",
        format_percent(proportions.iter().take(axis_count).sum())
    );
    if values.len() > MAX_EIGENVALUE_BARS {
        note += &format!(" · {MAX_EIGENVALUE_BARS} of {} eigenvalues shown", values.len());
    }
    Ok(BarChart { titles: ["Axis", "Eigenvalue"], bars: bars.collect(), note: Some(note) }
        .draw(page)?)
}

fn format_index_title(data: &PreparedDataset) -> String {
    find_index(data).map_or("Dissimilarity".into(), |index| index.title())
}

pub fn draw_dendrogram(clustering: &Clustering, groups: ChartGroups, page: &Page) -> Result {
    let Clustering { data, tree, statistics, .. } = clustering;
    let merges = tree
        .merges()
        .iter()
        .map(|merge| Merge { children: [merge.left, merge.right], height: merge.height });
    let mut note = get_linkage_title(statistics.linkage).to_string();
    note[..1].make_ascii_uppercase();
    note.extend(statistics.cophenetic_correlation.map(|r| format!(" · Cophenetic r = {r:.3}")));
    let dendrogram = Dendrogram {
        merges: &Vec::from_iter(merges),
        sample_ids: data.ids(),
        groups: groups.variable,
        palette: groups.palette,
        height_title: &format!("Height ({})", format_index_title(data)),
        note: Some(note),
    };
    Ok(dendrogram.draw(page)?)
}

pub fn draw_procrustes(procrustes: &Procrustes, axes: &AxisSelection, page: &Page) -> Result {
    let (pairs, statistics) =
        (axes.collect_pairs(procrustes.points[0].ncols()), &procrustes.test.statistics);
    let [axes] = pairs[..] else {
        return Err(PlotError::OverlayAxisCount { pair_count: pairs.len() });
    };
    let ([target, moving], [test]) = (&statistics.names, &statistics.test);
    let mut note = format!("m² = {:.3} · r = {:.3}", test.m2, test.correlation);
    note.extend(test.outcome.p.map(|p| format!(" · p = {}", format_p_value(p))));
    let overlay = ProcrustesOverlay {
        points: procrustes.points.each_ref().map(|points| points.view()),
        names: [&format!("{target} (target)"), &format!("{moving} (rotated)")],
        sample_ids: &procrustes.ids,
        axes,
        note: Some(note),
    };
    Ok(overlay.draw(page)?)
}

pub fn draw_abundance(table: &Table, page: &Page) -> Result {
    let cell_count = table.sample_count() * table.taxa().len();
    let zero_count = cell_count - table.values().len();
    let classes = count_abundance_classes(table.values());
    let bars =
        classes.iter().map(|class| (format_class_range(class), class.cell_count as f64)).collect();
    // The zeros of a community table would dominate the scale.
    let [zeros, cells] = [zero_count, cell_count].map(format_thousands);
    let note =
        (zero_count > 0).then(|| format!("Not shown: the {zeros} of {cells} cells that are zero"));
    Ok(BarChart { titles: ["Abundance", "Cells of the table"], bars, note }.draw(page)?)
}

pub fn draw_richness(table: &Table, page: &Page) -> Result {
    Ok(Histogram { titles: ["Taxa in the sample", "Samples"], counts: &count_richness(table) }
        .draw(page)?)
}

pub fn draw_frequency(table: &Table, page: &Page) -> Result {
    Ok(Histogram { titles: ["Samples with the taxon", "Taxa"], counts: &count_occurrences(table) }
        .draw(page)?)
}

/// Orders the samples along the first axis or the tree of `result`, if it has one.
pub fn draw_heat_map(
    result: &AnalysisResult,
    ChartGroups { variable: group, palette }: ChartGroups,
    page: &Page,
    context: &ExecutionContext,
) -> Result {
    let data = result.data();
    let mut order = Vec::from_iter(0..data.ids().len());
    if let Some(map) = result.ordination() {
        order.sort_by(|&a, &b| map.points[(a, 0)].total_cmp(&map.points[(b, 0)]));
    } else if let AnalysisResult::Clustering(clustering) = result {
        order = clustering.tree.compute_leaf_order();
    }
    let (dissimilarities, scale_title) =
        (data.dissimilarities(context)?, &format_index_title(data));
    Ok(HeatMap {
        dissimilarities,
        sample_ids: data.ids(),
        order: &order,
        group,
        palette,
        scale_title,
    }
    .draw(page)?)
}

pub fn draw_pairs(
    resolver: ColumnResolver,
    lists: &[String],
    ChartGroups { variable: group, palette }: ChartGroups,
    styler: &Styler,
    page: &Page,
) -> Result {
    let mut names = resolver.split_names(lists);
    if names.is_empty() {
        names.extend(resolver.taxa().iter().map(String::as_str));
        if !(2..=PairsPlot::MAX_VARIABLE_COUNT).contains(&names.len()) {
            return Err(PlotError::PairsColumnCount { column_count: names.len() });
        }
    }
    let variables = names
        .into_iter()
        .map(|name| Ok((styler.resolve_label(name), resolver.resolve_numbers(name)?)));
    Ok(PairsPlot { variables: &variables.collect::<Result<Vec<_>>>()?, group, palette }
        .draw(page)?)
}
