//! The one-way tests of groups: dispersion, ANOSIM, MRPP and SIMPER.

use ordinate_analysis::{
    AnosimStatistics, DesignSummary, DispersionStatistics, MrppStatistics, SimperStatistics,
    TestResult,
};
use ordinate_stats::{Centre, TestOutcome, Weighting};

use super::permutations::{format_groups, format_verdict};
use crate::content::ReportContent;
use crate::phrasing::{format_count, format_p_value, format_statistic};
use crate::references::{ANDERSON_2006, CLARKE_1993, MIELKE_BERRY_2001, STIER_2013};
use crate::table::{Cell, ResultTable, row};

/// The most SIMPER contrasts that are shown, and the most taxa of each.
const MAX_SIMPER_CONTRASTS: usize = 15;
const MAX_SIMPER_TAXA: usize = 15;

fn get_group_name(design: &DesignSummary) -> &str {
    design.variables.first().map_or("groups", |variable| &variable.name)
}

impl ReportContent {
    /// Sets the title, and states the verdict of a one-way test.
    fn start_group_test(
        &mut self,
        name: &str,
        design: &DesignSummary,
        statistic: (&str, Option<f64>),
        outcome: &TestOutcome,
    ) -> &mut Self {
        let group = get_group_name(design);
        self.title = format!("{name} of {}: {group}", format_count(design.sample_count, "sample"));
        self.add_finding("Groups", format_verdict(group, &[statistic], outcome))
            .start_section("Test")
    }
}

pub fn write_anosim(content: &mut ReportContent, result: &TestResult<AnosimStatistics>) {
    let TestResult {
        design,
        statistics: AnosimStatistics { test: [test], groups, pairwise, adjustment },
        ..
    } = result;
    let ranks = groups.iter().map(|group| row![&group.group, group.sample_count, group.mean_rank]);
    content
        .start_group_test("ANOSIM", design, ("R", Some(test.r)), &test.outcome)
        .add_text("R is 0 if the groups overlap entirely, and 1 if they are completely separated.")
        .add_method(format!(
            "Differences among {} were tested by analysis of similarities (ANOSIM; {CLARKE_1993}).",
            format_groups(design)
        ))
        .add_schemes(design, [(&test.variable, &test.outcome)])
        .start_section("Mean ranks of the dissimilarities")
        .add_table(ResultTable::from_long(&["Group", "n", "Mean rank"], ranks, "groups.csv"));
    if !pairwise.is_empty() {
        let rows = pairwise.iter().map(|pair| {
            let p_adjusted = Cell::from_p_value(pair.p_adjusted, &pair.outcome);
            row![&pair.label.to_string(), pair.sample_count, pair.r, &pair.outcome, p_adjusted]
        });
        content
            .start_pairwise_section(&test.variable, *adjustment)
            .add_table(ResultTable::from_long(
                &["Comparison", "n", "R", "p", "Adjusted p"],
                rows,
                "pairwise.csv",
            ))
            .add_schemes(design, pairwise.iter().map(|pair| (&pair.label, &pair.outcome)));
    }
}

pub fn write_mrpp(content: &mut ReportContent, result: &TestResult<MrppStatistics>) {
    let TestResult {
        design, statistics: MrppStatistics { weighting, test: [test], groups }, ..
    } = result;
    let weight = match weighting {
        Weighting::Samples => "n",
        Weighting::DegreesOfFreedom => "n − 1",
        Weighting::Pairs => "n(n − 1)",
    };
    let deltas = groups.iter().map(|group| row![&group.group, group.sample_count, group.delta]);
    content
        .start_group_test("MRPP", design, ("A", Some(test.agreement)), &test.outcome)
        .add_table(ResultTable::new(
            &["A", "δ", "Expected δ", "p"],
            [row![test.agreement, test.delta, test.expected_delta, &test.outcome]],
        ))
        .add_text(format!("δ: mean within-group dissimilarity, weighted by {weight}. A: chance-corrected agreement."))
        .add_method(format!(
            "Differences among {} were tested by the multi-response permutation procedure (MRPP; \
             {MIELKE_BERRY_2001}), with each group of n samples weighted by {weight}.",
            format_groups(design)
        ))
        .add_schemes(design, [(&test.variable, &test.outcome)])
        .start_section("Mean dissimilarity within each group")
        .add_table(ResultTable::from_long(&["Group", "n", "δ"], deltas, "groups.csv"));
}

pub fn write_dispersion(content: &mut ReportContent, result: &TestResult<DispersionStatistics>) {
    let TestResult { design, statistics, .. } = result;
    let (group, test) = (get_group_name(design), &statistics.anova[0]);
    content
        .start_group_test("Dispersion test (PERMDISP)", design, ("F", test.f), &test.outcome)
        .add_method(describe_dispersion_method(statistics, design))
        .add_dispersion_anova(statistics)
        .add_schemes(design, [(group, &test.outcome)])
        .start_section(format_distance_title(statistics))
        .add_dispersion_means(statistics);
    if !statistics.pairwise.is_empty() {
        let rows = statistics.pairwise.iter().map(|pair| {
            let p_parametric = pair.p_parametric.map(|p| Cell::Formatted(format_p_value(p)));
            let p_adjusted = Cell::from_p_value(pair.p_adjusted, &pair.outcome);
            row![&pair.label.to_string(), pair.t, p_parametric, &pair.outcome, p_adjusted]
        });
        let header = ["Comparison", "t", "Parametric p", "p", "Adjusted p"];
        content
            .start_pairwise_section(group, statistics.adjustment)
            .add_table(ResultTable::from_long(&header, rows, "pairwise.csv"))
            .add_schemes(
                design,
                statistics.pairwise.iter().map(|pair| (&pair.label, &pair.outcome)),
            );
    }
}

fn get_centre_name(centre: Centre) -> &'static str {
    if centre == Centre::Median { "spatial median" } else { "centroid" }
}

pub fn format_distance_title(statistics: &DispersionStatistics) -> String {
    let adjustment = if statistics.bias_adjust { ", bias-adjusted" } else { "" };
    format!("Mean distance to the {}{adjustment}", get_centre_name(statistics.centre))
}

pub fn describe_dispersion_method(
    statistics: &DispersionStatistics,
    design: &DesignSummary,
) -> String {
    format!(
        "Homogeneity of multivariate dispersion among {} was tested on the distances of samples to \
         their group's {} (PERMDISP; {ANDERSON_2006}), {} correction for small-sample bias ({STIER_2013}).",
        format_groups(design),
        get_centre_name(statistics.centre),
        if statistics.bias_adjust { "with a √(n/(n − 1))" } else { "without" }
    )
}

impl ReportContent {
    pub(super) fn add_dispersion_anova(&mut self, statistics: &DispersionStatistics) -> &mut Self {
        let rows = statistics.anova.iter();
        let rows = rows.map(|row| {
            row![&row.term, row.df, row.sum_of_squares, row.mean_square, row.f, &row.outcome]
        });
        self.add_table(ResultTable::new(&["Term", "df", "SS", "MS", "F", "p"], rows)).add_texts(
            statistics
                .p_parametric
                .map(|p| format!("Parametric p (F distribution): {}.", format_p_value(p))),
        )
    }

    pub(super) fn add_dispersion_means(&mut self, statistics: &DispersionStatistics) -> &mut Self {
        let rows = statistics.groups.iter();
        let rows = rows.map(|group| {
            row![&group.group, group.sample_count, group.mean_distance.unwrap_or(f64::NAN)]
        });
        self.add_table(ResultTable::from_long(&["Group", "n", "Distance"], rows, "groups.csv"))
    }
}

pub fn write_simper(content: &mut ReportContent, result: &TestResult<SimperStatistics>) {
    let TestResult { design, statistics: SimperStatistics { contrasts, rows }, .. } = result;
    content.title = format!(
        "SIMPER of {}: {}",
        format_count(design.sample_count, "sample"),
        get_group_name(design)
    );
    let overview = contrasts
        .iter()
        .map(|pair| row![&pair.label.to_string(), pair.overall, pair.leading_taxon_count]);
    content
        .add_finding(
            "Interpretation",
            "Abundant and variable taxa contribute most even where groups do not differ; p tests whether a \
             taxon contributes more than by chance, without adjustment for multiple testing.",
        )
        .start_section("Contrasts")
        .add_table(ResultTable::from_long(&["Contrast", "Mean dissimilarity", "Taxa to 70%"], overview, "contrasts.csv"))
        .add_method(format!(
            "The mean dissimilarity between each pair of {} was partitioned among taxa by similarity \
             percentages (SIMPER; {CLARKE_1993}). Contributions reflect the abundance and variability of \
             taxa as well as differences between groups, and their p values were not adjusted for multiple testing.",
            format_groups(design)
        ))
        .add_schemes(design, contrasts.iter().map(|contrast| (&contrast.label, &contrast.outcome)));
    let mut remaining_rows = &rows[..];
    for contrast in contrasts.iter().take(MAX_SIMPER_CONTRASTS) {
        let taxa;
        (taxa, remaining_rows) = remaining_rows
            .split_at(remaining_rows.partition_point(|row| row.label == contrast.label));
        let leading =
            taxa.iter().take(contrast.leading_taxon_count.min(MAX_SIMPER_TAXA)).map(|row| {
                let p = Cell::from_p_value(row.p, &contrast.outcome);
                row![
                    &row.taxon,
                    row.average,
                    row.sd,
                    row.ratio,
                    row.mean1,
                    row.mean2,
                    row.cumulative,
                    p
                ]
            });
        let header = ["Taxon", "Average", "SD", "Ratio", "Mean 1", "Mean 2", "Cumulative", "p"];
        content
            .start_section(format!(
                "{}: mean dissimilarity {}",
                contrast.label,
                format_statistic(contrast.overall)
            ))
            .add_table(ResultTable::new(&header, leading));
    }
    content.add_text("Mean 1 and Mean 2 are the groups' mean abundances. simper.csv has every taxon and contrast.");
}
