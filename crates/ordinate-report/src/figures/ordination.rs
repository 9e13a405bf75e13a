//! The figure of any ordination, with its layers.

use std::borrow::Cow;

use ordinate_analysis::{Ordination, PreparedDataset};
use ordinate_plot::{OrdinationPlot, PanelGrid, SymbolSizes, Trajectories, format_thousands};

use super::columns::ColumnResolver;
use super::error::PlotError;
use super::fits::{LayerFits, format_fit, trace_contours};
use super::fitted::FittedLayer;
use super::options::{DEFAULT_ASPECT_RATIO, Layers, TaxonSelection, VariableChoice};
use super::request::FigureRequest;
use super::species::{SpeciesLayer, has_loadings};
use super::style::StyledVariable;
use super::{Drawing, FigureKind, format_notes};
use crate::phrasing::format_percent;

/// The most samples that are labelled by default.
const MAX_LABELLED_SAMPLES: usize = 40;
/// The number of a PCA's arrows that are drawn by default.
const DEFAULT_LOADING_COUNT: usize = 10;
/// The name that stands for the sample ids.
const ID_COLUMN: &str = "sample";

/// Returns the names of the axes, with their shares of the inertia if they have any.
pub fn format_axis_titles(map: &Ordination) -> Vec<String> {
    let Some(eigenvalues) = &map.eigenvalues else { return map.axes.clone() };
    let titles = map.axes.iter().zip(&eigenvalues.proportions);
    titles.map(|(axis, &share)| format!("{axis} ({})", format_percent(share))).collect()
}

pub fn draw_ordination(request: &FigureRequest, map: &Ordination) -> Result<Drawing, PlotError> {
    let FigureRequest { result, options, ref styler, ref group, .. } = *request;
    let (data, layers, axis_count) = (result.data(), &options.layers, map.axes.len());
    let (resolver, sample_count) = (ColumnResolver { data, map: Some(map) }, data.ids().len());
    let axis_pairs = options.axes.collect_pairs(axis_count);
    let name_lists =
        [&layers.colour, &layers.size, &layers.surface].map(|lists| resolver.split_names(lists));
    let count = name_lists
        .iter()
        .fold(axis_pairs.len(), |count, names| count.saturating_mul(names.len().max(1)));
    PanelGrid::check_panel_count(count)?;
    let [colour_names, size_names, surface_names] = &name_lists;

    let colours = colour_names.iter().map(|name| resolve_colour(request, resolver, name));
    let colours = colours.collect::<Result<Vec<_>, _>>()?;
    let palettes =
        iterate_or_none(&colours).map(|colour| styler.resolve_palette(colour.or(group.as_ref())));
    let palettes = palettes.collect::<Result<Vec<_>, _>>()?;
    let sizes = size_names
        .iter()
        .map(|name| Ok((styler.resolve_title(name), resolve_sizes(resolver, name)?)));
    let sizes = sizes.collect::<Result<Vec<_>, PlotError>>()?;
    let fitted = FittedLayer::resolve(result, map, options, request.context)?.relabel(styler);
    let fits = LayerFits::compute(request, map, surface_names, &axis_pairs)?;
    let surfaces = Vec::from_iter(fits.surfaces.iter().map(|surface| {
        (surface, trace_contours(surface, map, styler.resolve_title(&surface.variable)))
    }));
    let species = resolve_species(request, map)?;
    let has_layers = *layers
        != Layers { no_axis_numbers: layers.no_axis_numbers, ..Layers::default() }
        || request.kind == FigureKind::Biplot
        || fitted.arrows.len() + fitted.centroids.len() > 0;
    let labels = resolve_labels(data, &layers.labels, has_layers || group.is_some())?;
    let find_variable =
        |name: &Option<String>| name.as_deref().map(|name| data.variable(name)).transpose();
    let subject = find_variable(&layers.subject)?;
    let time = find_variable(&layers.path)?.map(|time| styler.style_time(time));
    let titles = format_axis_titles(map).into_iter().zip(&map.axes);
    let titles = Vec::from_iter(
        titles.map(|(title, axis)| title.replacen(axis, &styler.resolve_label(axis), 1)),
    );
    let notes = format_notes(result, map).into_iter().chain(fitted.note);
    let notes = Vec::from_iter(notes.chain(fits.format_subtitle(sample_count)));
    let base = OrdinationPlot {
        axis_numbers: !layers.no_axis_numbers,
        note: (!notes.is_empty()).then(|| notes.join(" · ")),
        group: group.as_ref().map(|group| &group.variable),
        hulls: layers.hulls,
        spiders: layers.spiders,
        ellipses: layers.ellipses,
        trajectories: time.as_ref().map(|time| Trajectories { time, subject }),
        labels: labels.as_deref(),
        species: species.as_ref().map(SpeciesLayer::view),
        // On one axis an arrow shows only a sign.
        arrows: if axis_count > 1 || layers.fit.is_some() { fitted.arrows } else { Vec::new() },
        centroids: fitted.centroids,
        ..OrdinationPlot::new(map.points.view(), &titles)
    };

    let mut plots = Vec::new();
    for (pair_index, &axes) in axis_pairs.iter().enumerate() {
        let regions =
            fits.collect_ellipses(axes, group.as_ref().map_or(&[], |group| &group.source_levels));
        let pair_surfaces = &surfaces[pair_index * surface_names.len()..][..surface_names.len()];
        for (colour, palette) in iterate_or_none(&colours).zip(&palettes) {
            for size in iterate_or_none(&sizes) {
                for surface in iterate_or_none(pair_surfaces) {
                    let plot = OrdinationPlot {
                        axes,
                        colour: colour.map(|colour| &colour.variable),
                        palette,
                        sizes: size.map(|(title, values)| SymbolSizes { title, values }),
                        contours: surface.map(|(_, contours)| contours),
                        regions: regions.clone(),
                        ..base.clone()
                    };
                    let caption = [
                        plot.colour.filter(|_| colours.len() > 1).map(|colour| colour.name.clone()),
                        size.filter(|_| sizes.len() > 1).map(|(title, _)| title.clone()),
                        surface.filter(|_| surfaces.len() > 1).map(|(surface, contours)| {
                            format!(
                                "{} ({})",
                                contours.title,
                                format_fit(surface, "", sample_count)
                            )
                        }),
                    ];
                    plots.push((plot, Vec::from_iter(caption.into_iter().flatten()).join(", ")));
                }
            }
        }
    }
    let (mut column_count, mut aspect_ratio) = arrange_panels(plots.len(), axis_pairs.len());
    if layers.facets {
        plots = split_into_facets(&plots)?;
        column_count = if plots.len() == 3 { 3 } else { plots.len().saturating_sub(1).isqrt() + 1 };
        aspect_ratio = 0.06 + plots.len().div_ceil(column_count) as f64 / column_count as f64;
    }
    let figure = PanelGrid { plots, column_count }.draw(&options.page.resolve(aspect_ratio))?;
    Ok(Drawing { figure, notes: fits.collect_notices(sample_count), fits })
}

fn resolve_colour(
    request: &FigureRequest,
    resolver: ColumnResolver,
    name: &str,
) -> Result<StyledVariable, PlotError> {
    let source = resolver.resolve_variable(name)?;
    match &request.group {
        Some(group) if group.source_name == source.name && !source.is_numeric() => {
            Ok(group.clone())
        }
        _ => request.styler.style_colour(&source),
    }
}

fn resolve_species<'a>(
    request: &FigureRequest,
    map: &'a Ordination,
) -> Result<Option<SpeciesLayer<'a>>, PlotError> {
    let selection = match &request.options.layers.species {
        Some(TaxonSelection::TopRanked(0)) => return Ok(None),
        Some(selection) => selection,
        None if request.kind == FigureKind::Biplot => &TaxonSelection::DEFAULT,
        None if has_loadings(map) => &TaxonSelection::TopRanked(DEFAULT_LOADING_COUNT),
        None => return Ok(None),
    };
    Ok(Some(SpeciesLayer::new(request.result.data(), map, selection)?.relabel(&request.styler)))
}

fn resolve_labels<'a>(
    data: &'a PreparedDataset,
    choice: &VariableChoice,
    has_layers: bool,
) -> Result<Option<Cow<'a, [String]>>, PlotError> {
    let ids = data.ids();
    Ok(match choice {
        VariableChoice::Off => None,
        VariableChoice::Auto => {
            (!has_layers && ids.len() <= MAX_LABELLED_SAMPLES).then_some(ids.into())
        }
        VariableChoice::Named(name) if name == ID_COLUMN && data.metadata().get(name).is_none() => {
            Some(ids.into())
        }
        VariableChoice::Named(name) => Some(
            data.variable(name)?
                .labels()
                .map(|label| label.unwrap_or_default().into_owned())
                .collect(),
        ),
    })
}

/// Replaces a single plot by one for each of its groups.
fn split_into_facets<'a>(
    plots: &[(OrdinationPlot<'a>, String)],
) -> Result<Vec<(OrdinationPlot<'a>, String)>, PlotError> {
    let [(plot, _)] = plots else {
        return Err(PlotError::IncompatibleFacets);
    };
    let factor =
        plot.group.ok_or(ordinate_plot::Error::MissingGroups { layer: "facets" })?.to_factor();
    let mut sizes = vec![0; factor.levels().len()];
    factor.codes().iter().flatten().for_each(|&code| sizes[code] += 1);
    let create_facet = |(code, level)| {
        let caption = format!("{level} (n = {})", format_thousands(sizes[code]));
        (OrdinationPlot { focus_level: Some(code), ..plot.clone() }, caption)
    };
    Ok(factor.levels().iter().enumerate().map(create_facet).collect())
}

fn resolve_sizes(resolver: ColumnResolver, name: &str) -> Result<Vec<f64>, PlotError> {
    let values = resolver.resolve_numbers(name)?;
    if values.iter().any(|&value| value < 0.0) {
        return Err(PlotError::NegativeSize { name: name.into() });
    }
    Ok(values)
}

/// Yields each item, or `None` once if there are none.
fn iterate_or_none<T>(items: &[T]) -> impl Iterator<Item = Option<&T>> {
    items.iter().map(Some).chain(items.is_empty().then_some(None))
}

/// Returns the number of columns and the aspect ratio. Each pair of axes stays in one row.
fn arrange_panels(panel_count: usize, axis_pair_count: usize) -> (usize, f64) {
    let column_count = match panel_count {
        0 | 1 => return (1, DEFAULT_ASPECT_RATIO),
        _ if axis_pair_count > 1 && panel_count > axis_pair_count => panel_count / axis_pair_count,
        ..=6 => 2,
        _ => 3,
    };
    (column_count, 0.05 + 0.8 * panel_count.div_ceil(column_count) as f64 / column_count as f64)
}
