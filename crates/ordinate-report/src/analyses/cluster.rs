//! Hierarchical clustering.

use ordinate_analysis::{ClusterStatistics, Clustering};
use ordinate_core::text::format_truncated;
use ordinate_core::{Remedy, Setting};
use ordinate_stats::Linkage;

use crate::Notice;
use crate::content::ReportContent;
use crate::phrasing::{format_count, format_statistic};
use crate::references::{LEGENDRE_2012, MURTAGH_LEGENDRE_2014, ROUSSEEUW_1987};
use crate::table::{ResultTable, row};

const MAX_LISTED_MEMBERS: usize = 4;

pub(crate) fn get_linkage_title(linkage: Linkage) -> &'static str {
    match linkage {
        Linkage::Single => "single linkage",
        Linkage::Complete => "complete linkage",
        Linkage::Average => "average linkage (UPGMA)",
        Linkage::Ward => "Ward's criterion (ward.D2)",
    }
}

pub fn write_clustering(content: &mut ReportContent, result: &Clustering) {
    let ClusterStatistics { linkage, cophenetic_correlation, silhouettes, is_best_cut, groups } =
        &result.statistics;
    let (linkage_title, cut) = (get_linkage_title(*linkage), format_count(groups.len(), "group"));
    content.title = format!(
        "Clustering of {} by {linkage_title}",
        format_count(result.data.ids().len(), "sample")
    );
    let mean_width = silhouettes
        .iter()
        .find(|cut| cut.group_count == groups.len())
        .and_then(|cut| cut.mean_width);
    let width = mean_width.map(|width| {
        let rating = match width {
            ..0.25 => "no substantial structure",
            ..0.5 => "weak structure",
            _ => "clear structure",
        };
        format!("{width:.3}, which indicates {rating}")
    });
    let mut finding = Notice::new(format!(
        "Cut into {cut}{}{}.",
        if *is_best_cut { ", the best of those compared" } else { "" },
        width.as_ref().map(|width| format!(": mean silhouette width {width}")).unwrap_or_default()
    ));
    finding.remedies.extend(
        is_best_cut
            .then(|| Remedy::new("For another number of groups", Setting::placeholder("k", "N"))),
    );
    let correlation = match cophenetic_correlation {
        Some(correlation) => {
            format!("The cophenetic correlation was {}.", format_statistic(*correlation))
        }
        None => {
            "The cophenetic correlation was undefined, because all samples merged at one height."
                .into()
        }
    };
    let citation = if *linkage == Linkage::Ward { MURTAGH_LEGENDRE_2014 } else { LEGENDRE_2012 };
    let max_group_count =
        silhouettes.iter().map(|cut| cut.group_count).max().filter(|_| *is_best_cut);
    content
        .add_finding("Groups", finding)
        .add_finding("Tree", &*correlation)
        .add_method(format!(
            "We clustered the samples hierarchically ({citation}) by {linkage_title}."
        ))
        .add_method(correlation)
        .add_method(format!(
            "The tree was cut into {cut}{}.",
            max_group_count
                .map(|count| format!(
                    ", which had the largest mean silhouette width of the cuts into 2 to {count}"
                ))
                .unwrap_or_default()
        ));
    content.methods.extend(
        width.map(|width| format!("The mean silhouette width ({ROUSSEEUW_1987}) was {width}.")),
    );

    let rows = groups.iter().enumerate().map(|(index, group)| {
        let members = result
            .data
            .ids()
            .iter()
            .zip(&result.group_indices)
            .filter(|&(_, &group)| group == index);
        row![
            &group.name,
            group.sample_count,
            group.mean_width,
            &format_truncated(members, MAX_LISTED_MEMBERS, |(id, _)| id)
        ]
    });
    let overlay =
        Remedy::new("To show them in an ordination", Setting::literal("metadata", "clusters.csv"))
            .and(Setting::literal("group", Clustering::VARIABLE));
    let cuts = silhouettes.iter().map(|cut| row![cut.group_count, cut.mean_width]);
    content
        .start_section("Groups")
        .add_table(ResultTable::from_long(
            &["Group", "n", "Mean width", "Samples"],
            rows,
            "groups.csv",
        ))
        .add_text(Notice {
            message: "clusters.csv gives the group of each sample.".into(),
            remedies: vec![overlay],
        })
        .start_section("Silhouettes of each cut")
        .add_table(ResultTable::from_long(&["Groups", "Mean width"], cuts, "silhouettes.csv"));
}
