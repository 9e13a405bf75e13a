//! The layers that are estimated for a figure: surfaces and confidence regions.

use ordinate_analysis::{
    AnalysisResult, FittedSurface, GroupRegions, GroupTests, MeanRegion, Ordination, RegionOptions,
    SurfaceOptions, bootstrap_regions, fit_surface,
};
use ordinate_core::{Metadata, Variable};
use ordinate_plot::{Contours, Ellipse, format_thousands};

use super::PlotError;
use super::columns::ColumnResolver;
use super::request::FigureRequest;
use crate::Notice;
use crate::phrasing::{format_count, format_number, format_percent, format_series};

/// The surfaces and regions of a figure, with one of each for each pair of axes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LayerFits {
    /// The surfaces.
    pub surfaces: Vec<FittedSurface>,
    /// The confidence regions of the group means.
    pub regions: Vec<GroupRegions>,
    /// The same values as the named tables `surface` and `regions`, where they have rows.
    pub tables: Vec<(&'static str, Metadata)>,
}

impl LayerFits {
    /// Fits each of `surface_names`, and any requested regions, to each of `axis_pairs`.
    pub(super) fn compute(
        request: &FigureRequest,
        map: &Ordination,
        surface_names: &[&str],
        axis_pairs: &[[usize; 2]],
    ) -> Result<Self, PlotError> {
        let FigureRequest { result, options, context, .. } = *request;
        let (data, layers, mut fits) = (result.data(), &options.layers, Self::default());
        let resolver = ColumnResolver { data, map: Some(map) };
        for &axes in axis_pairs {
            for name in surface_names {
                let knots = layers.knots.unwrap_or(SurfaceOptions::default().knots);
                let variable = resolver.resolve_variable(name)?;
                fits.surfaces.push(fit_surface(
                    map,
                    &variable,
                    &SurfaceOptions { axes, knots },
                    context,
                )?);
            }
            let Some(level) = layers.regions else { continue };
            let group = request
                .group
                .as_ref()
                .ok_or(ordinate_plot::Error::MissingGroups { layer: "regions" })?;
            let default = RegionOptions::default();
            let options = RegionOptions {
                group: group.source_name.clone(),
                plots: layers.plots.clone().or_else(|| find_declared_plots(result)),
                axes,
                level,
                seed: options.seed.unwrap_or(default.seed),
                ..default
            };
            fits.regions.push(bootstrap_regions(data, map, &options, context)?);
        }
        let surfaces = (!fits.surfaces.is_empty())
            .then(|| ("surface", fits.tabulate_surfaces(map, data.ids())));
        let regions = (!fits.regions.is_empty()).then(|| ("regions", fits.tabulate_regions(map)));
        fits.tables.extend(surfaces.into_iter().chain(regions));
        Ok(fits)
    }

    /// Returns the region of each of `levels` on `axes`, or none if there are no regions.
    pub(super) fn collect_ellipses(
        &self,
        axes: [usize; 2],
        levels: &[String],
    ) -> Vec<Option<Ellipse>> {
        let Some(regions) = self.regions.iter().find(|regions| regions.options.axes == axes) else {
            return Vec::new();
        };
        let find_region =
            |level: &String| regions.groups.iter().find(|group| group.group == *level)?.region;
        levels.iter().map(|level| find_region(level).map(to_ellipse)).collect()
    }

    /// Returns the parts of the figure's subtitle.
    pub(super) fn format_subtitle(&self, sample_count: usize) -> Vec<String> {
        let mut parts = Vec::new();
        parts.extend(match &self.surfaces[..] {
            [] => None,
            [surface] => Some(format!(
                "Surface: {}",
                format_fit(surface, " of deviance explained", sample_count)
            )),
            _ => Some("Surfaces: deviance explained in parentheses".into()),
        });
        if let Some(GroupRegions { options, .. }) = self.regions.first() {
            let units =
                options.plots.as_ref().map_or("samples".into(), |plots| format!("by {plots}"));
            let percent = format_number(100.0 * options.level);
            parts.push(format!(
                "Regions: {percent}% confidence of the mean (×), resampling {units}"
            ));
        }
        parts
    }

    /// Returns what the layers omit.
    pub(super) fn collect_notices(&self, sample_count: usize) -> Vec<Notice> {
        let mut messages = Vec::new();
        for surface @ FittedSurface { variable, .. } in &self.surfaces {
            let missing_count = sample_count - surface.sample_indices.len();
            messages.extend((missing_count > 0).then(|| {
                format!(
                    "The surface leaves out {} without a value of {variable}.",
                    format_count(missing_count, "sample")
                )
            }));
            messages.extend(surface.is_flat().then(|| {
                format!("The surface of {variable} is flat, so it has no contours: the variable shows no trend over these axes.")
            }));
        }
        for GroupRegions { options, groups } in &self.regions {
            let omitted = groups.iter().filter(|group| group.region.is_none());
            let names = Vec::from_iter(omitted.map(|group| &group.group));
            let units = options
                .plots
                .as_ref()
                .map_or("samples".into(), |plots| format!("levels of {plots}"));
            messages.extend((!names.is_empty()).then(|| {
                format!(
                    "No region is drawn for {}: a group needs at least {} {units} that do not lie on one line.",
                    format_series(&names),
                    MeanRegion::MIN_POINT_COUNT
                )
            }));
        }
        indexmap::IndexSet::<String>::from_iter(messages).into_iter().map(Notice::new).collect()
    }

    fn tabulate_surfaces(&self, map: &Ordination, ids: &[String]) -> Metadata {
        let rows = || {
            self.surfaces.iter().flat_map(|surface| {
                let values = surface.sample_indices.iter().zip(&surface.fitted_values);
                values.map(move |(&index, &value)| (surface, index, value))
            })
        };
        let axis_names =
            |i: usize| rows().map(move |(surface, ..)| &map.axes[surface.options.axes[i]]);
        Metadata::from_iter([
            create_text_column("sample", rows().map(|(_, index, _)| &ids[index])),
            create_text_column("variable", rows().map(|(surface, ..)| &surface.variable)),
            create_text_column("x_axis", axis_names(0)),
            create_text_column("y_axis", axis_names(1)),
            Variable::from_numbers("fitted", rows().map(|(.., value)| value)),
            Variable::from_numbers(
                "deviance_explained",
                rows().map(|(surface, ..)| surface.deviance_explained),
            ),
            Variable::from_numbers(
                "effective_df",
                rows().map(|(surface, ..)| surface.effective_df),
            ),
        ])
    }

    fn tabulate_regions(&self, map: &Ordination) -> Metadata {
        let rows = || {
            let regions = self.regions.iter();
            regions.flat_map(|regions| regions.groups.iter().map(|group| (&regions.options, group)))
        };
        let axis_names = |i: usize| rows().map(move |(options, _)| &map.axes[options.axes[i]]);
        let create_column = |name, get_value: fn(Ellipse) -> f64| {
            let values =
                rows().map(|(_, group)| group.region.map(to_ellipse).map_or(f64::NAN, get_value));
            Variable::from_numbers(name, values)
        };
        Metadata::from_iter([
            create_text_column("group", rows().map(|(_, group)| &group.group)),
            Variable::from_numbers("units", rows().map(|(_, group)| group.unit_count as f64)),
            Variable::from_numbers("level", rows().map(|(options, _)| options.level)),
            create_text_column("x_axis", axis_names(0)),
            create_text_column("y_axis", axis_names(1)),
            create_column("x", |ellipse| ellipse.centre[0]),
            create_column("y", |ellipse| ellipse.centre[1]),
            create_column("semi_major", |ellipse| ellipse.semi_axes[0]),
            create_column("semi_minor", |ellipse| ellipse.semi_axes[1]),
            create_column("angle", |ellipse| ellipse.angle),
        ])
    }
}

fn create_text_column<'t>(name: &str, texts: impl Iterator<Item = &'t String>) -> Variable {
    Variable::from_labels(name, texts.map(Some), false)
}

fn to_ellipse(MeanRegion { mean, covariance, critical_value }: MeanRegion) -> Ellipse {
    Ellipse::from_covariance(mean, covariance, critical_value)
}

/// Returns the variable that the tests of `result` treated as repeatedly sampled plots.
fn find_declared_plots(result: &AnalysisResult) -> Option<String> {
    match result {
        AnalysisResult::Envfit(envfit) => envfit.design.permutations.plots.clone(),
        AnalysisResult::Nmds(nmds) if let Some(GroupTests::Completed(tests)) = &nmds.tests => {
            tests.design.permutations.plots.clone()
        }
        _ => None,
    }
}

/// Formats the deviance explained and `suffix`, and the number of samples if it is less than `sample_count`.
pub fn format_fit(surface: &FittedSurface, suffix: &str, sample_count: usize) -> String {
    let fit = match surface.is_flat() {
        true => "no trend".into(),
        false => format_percent(surface.deviance_explained) + suffix,
    };
    match surface.sample_indices.len() {
        count if count < sample_count => format!("{fit}, n = {}", format_thousands(count)),
        _ => fit,
    }
}

/// Traces `surface` inside the hull of the samples to which it was fitted.
pub fn trace_contours(surface: &FittedSurface, map: &Ordination, title: String) -> Contours {
    if surface.is_flat() {
        return Contours { title, levels: Vec::new() };
    }
    let locate = |&index: &usize| surface.options.axes.map(|axis| map.points[(index, axis)]);
    let points = Vec::from_iter(surface.sample_indices.iter().map(locate));
    // Near outliers a spline extrapolates to values that the variable cannot take.
    Contours::trace(title, &points, surface.observed_range, |point| surface.spline.evaluate(point))
}
