//! The box plot of a dispersion test.

use std::collections::HashMap;

use ordinate_analysis::{AnalysisResult, DesignSummary, DispersionStatistics, GroupTests};
use ordinate_core::{Factor, Variable};
use ordinate_plot::{BoxPlots, Figure, Page};
use ordinate_stats::Centre;

use super::PlotError;
use super::request::ChartGroups;
use crate::phrasing::{format_count, format_p_value, format_statistic};

/// Returns the dispersion test of `result`: its own, or that of the groups of an nMDS.
pub fn find_test<'r>(
    result: &'r AnalysisResult,
) -> Option<(&'r DesignSummary, &'r DispersionStatistics)> {
    let (design, statistics) = match result {
        AnalysisResult::Dispersion(test) => (&test.design, &test.statistics),
        AnalysisResult::Nmds(nmds) if let Some(GroupTests::Completed(tests)) = &nmds.tests => {
            (&tests.design, tests.dispersion.as_ref()?)
        }
        _ => return None,
    };
    (!statistics.distances.is_empty()).then_some((design, statistics))
}

/// Returns the group of each sample that has a distance.
pub fn collect_groups(design: &DesignSummary, statistics: &DispersionStatistics) -> Variable {
    let levels = Vec::from_iter(statistics.groups.iter().map(|group| group.group.clone()));
    let indices: HashMap<&String, usize> = levels.iter().zip(0..).collect();
    let samples = statistics.distances.iter().filter(|sample| sample.distance.is_some());
    let codes = samples.clone().map(|sample| indices.get(&sample.group).copied()).collect();
    let factor = Factor::new(levels, codes)
        .unwrap_or_else(|| Factor::from_labels(samples.map(|sample| Some(&sample.group))));
    Variable::from_factor(design.variables.first().map_or("group", |group| &group.name), factor)
}

pub fn draw_dispersion(
    statistics: &DispersionStatistics,
    groups: ChartGroups,
    page: &Page,
) -> Result<Figure, PlotError> {
    let centre = if statistics.centre == Centre::Median { "spatial median" } else { "centroid" };
    let adjustment = if statistics.bias_adjust { ", bias-adjusted" } else { "" };
    let title = format!("Distance to the group's {centre}{adjustment}");
    let distances = statistics.distances.iter().filter_map(|sample| sample.distance).collect();
    let test = &statistics.anova[0];
    let p = test.outcome.p.map_or("not testable".into(), |p| format!("p = {}", format_p_value(p)));
    let mut note = format!("PERMDISP: F = {}, {p}", format_statistic(test.f));
    let excluded_count =
        statistics.groups.iter().filter(|group| group.mean_distance.is_none()).count();
    if excluded_count > 0 {
        note += &format!(" · {} too small to test", format_count(excluded_count, "group"));
    }
    let ChartGroups { variable: group, palette } = groups;
    Ok(BoxPlots { variables: &[(&title, distances)], group, palette, note: Some(note) }
        .draw(page)?)
}
