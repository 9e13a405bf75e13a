//! Variables fitted to an ordination.

use ordinate_analysis::{Envfit, FittedGeometry, Ordination, SIGNIFICANCE_LEVEL};
use ordinate_core::text::format_truncated;

use super::nmds::format_reported_stress;
use crate::content::ReportContent;
use crate::phrasing::{format_count, format_series};
use crate::references::{GOWER_1966, KRUSKAL_1964};
use crate::table::{Cell, ResultTable, row};

const MAX_LISTED_VARIABLES: usize = 6;
/// The most variables of one kind that the methods name.
const MAX_NAMED_VARIABLES: usize = 12;

/// Names an ordination that another analysis builds on, with its dimensions and stress.
pub fn describe_ordination(map: &Ordination) -> String {
    let method = match map.axes.first().map(|axis| axis.trim_end_matches('1')) {
        Some("NMDS") => "nMDS ordination",
        Some("PCoA") => "PCoA ordination",
        Some("PC") => "PCA ordination",
        _ => "ordination",
    };
    let stress = map.stress.map(|stress| format!(" (stress {})", format_reported_stress(stress)));
    format!("the {}-dimensional {method}{}", map.axes.len(), stress.unwrap_or_default())
}

/// States the method of an ordination that another analysis builds on, and its stress.
pub fn describe_ordination_method(map: &Ordination, subject: &str) -> String {
    let method = match map.axes.first().map(|axis| axis.trim_end_matches('1')) {
        Some("NMDS") => format!(" by non-metric multidimensional scaling (nMDS; {KRUSKAL_1964})"),
        Some("PCoA") => format!(" by principal coordinates analysis (PCoA; {GOWER_1966})"),
        Some("PC") => " by principal component analysis (PCA)".into(),
        _ => String::new(),
    };
    let stress =
        map.stress.map(|stress| format!("; the stress was {}", format_reported_stress(stress)));
    let dimensions = format_count(map.axes.len(), "dimension");
    format!("We ordinated {subject} in {dimensions}{method}{}.", stress.unwrap_or_default())
}

pub fn write_envfit(content: &mut ReportContent, result: &Envfit) {
    let Envfit { map, design, axes, fitted, .. } = result;
    let (variables, ordination) =
        (format_count(fitted.len(), "variable"), describe_ordination(map));
    content.title = format!("Fit of {variables} to {ordination}");
    let mut significant = Vec::from_iter(
        fitted.iter().filter(|fit| fit.outcome.p.is_some_and(|p| p <= SIGNIFICANCE_LEVEL)),
    );
    significant.sort_by(|a, b| b.r2.total_cmp(&a.r2));
    if fitted.iter().any(|fit| fit.outcome.p.is_some()) {
        let names = format_truncated(significant, MAX_LISTED_VARIABLES, |fit| {
            format!("{} (r² = {:.3})", fit.name, fit.r2)
        });
        let names = if names.is_empty() { "none" } else { &names };
        content.add_finding(
            "Variables",
            format!("Significant at {SIGNIFICANCE_LEVEL}, without adjustment: {names}."),
        );
    }

    let (mut vectors, mut factors, mut centroids) = (Vec::new(), Vec::new(), Vec::new());
    for fit in fitted {
        match &fit.geometry {
            FittedGeometry::Arrow(direction) => vectors.push((fit, direction)),
            FittedGeometry::Centroids(levels) => {
                factors.push(fit);
                centroids.extend(levels.iter().map(|level| (&fit.name, level)));
            }
        }
    }
    let axis_names = Vec::from_iter(axes.iter().map(|&axis| map.axes[axis].as_str()));
    let select = |point: &[f64]| Vec::from_iter(axes.iter().map(|&axis| Cell::from(point[axis])));
    let vector_rows = vectors.iter().map(|(fit, direction)| {
        [row![&fit.name], select(direction), row![fit.sample_count, fit.r2, &fit.outcome]].concat()
    });
    let factor_rows =
        factors.iter().map(|fit| row![&fit.name, fit.sample_count, fit.r2, &fit.outcome]);
    let centroid_rows =
        centroids.iter().map(|(name, (level, point))| [row![*name, level], select(point)].concat());
    let kinds = [
        (
            Vec::from_iter(vectors.iter().map(|(fit, _)| &fit.name)),
            "numeric variable",
            "as vectors, by linear regression on the site scores",
        ),
        (factors.iter().map(|fit| &fit.name).collect(), "factor", "as the centroids of the levels"),
    ];
    let kinds = kinds.iter().filter(|kind| !kind.0.is_empty()).map(|(names, noun, method)| {
        let list =
            (names.len() <= MAX_NAMED_VARIABLES).then(|| format!(" ({})", format_series(names)));
        let (count, list) = (format_count(names.len(), noun), list.unwrap_or_default());
        format!("We fitted {count}{list} to {} {method}.", format_series(&axis_names))
    });
    content
        .add_method(describe_ordination_method(map, "the samples"))
        .add_caveats(map)
        .methods
        .extend(kinds);
    content
        .start_section("Vectors (direction of steepest increase)")
        .add_table(ResultTable::from_long(&[&["Variable"], &*axis_names, &["n", "r²", "p"]].concat(), vector_rows, "vectors.csv"))
        .start_section("Factors")
        .add_table(ResultTable::from_long(&["Variable", "n", "r²", "p"], factor_rows, "factors.csv"))
        .start_verbose_section("Centroids")
        .add_table(ResultTable::from_long(&[&["Variable", "Level"], &*axis_names].concat(), centroid_rows, "centroids.csv"))
        .add_method("Each variable was fitted separately, with r² as the test statistic and without adjustment for multiple testing.")
        .start_section("Permutations")
        .add_schemes(design, fitted.iter().map(|fit| (&fit.name, &fit.outcome)));
}
