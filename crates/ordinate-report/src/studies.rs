//! Sentences for the steps that use a taxonomy, a tree or a rarefaction.

use ordinate_analysis::TreeRooting;
use ordinate_distance::Rarefaction;
use ordinate_plot::format_thousands;

use crate::phrasing::{format_count, format_series};
use crate::references::SCHLOSS_2024;

pub(crate) fn describe_tree(
    source: &str,
    [tip_count, missing_length_count]: [usize; 2],
    was_rooted: bool,
    rooting: TreeRooting,
) -> String {
    let (kind, root) = match (was_rooted, rooting) {
        (true, TreeRooting::Keep) => ("rooted", ""),
        (true, TreeRooting::Midpoint) => ("rooted", ", rerooted at its midpoint"),
        (false, TreeRooting::Keep) => ("unrooted", ", rooted at its outermost node"),
        (false, TreeRooting::Midpoint) => ("unrooted", ", rooted at its midpoint"),
    };
    let missing = match missing_length_count {
        0 => String::new(),
        count => format!(", with {} set to 0", format_count(count, "missing branch length")),
    };
    format!("Used the {kind} tree of {} in {source}{root}{missing}", format_count(tip_count, "tip"))
}

pub(crate) fn describe_taxon_filter(
    queries: &[String],
    is_excluded: bool,
    unmatched: &[String],
) -> String {
    let verb = if is_excluded { "Excluded" } else { "Kept only" };
    let unmatched = match unmatched {
        [] => String::new(),
        names => format!(" (none was found for {})", format_series(names)),
    };
    format!("{verb} the taxa assigned to {}{unmatched}", format_series(queries))
}

pub(crate) fn describe_rarefaction(
    Rarefaction { depth, repeat_count, seed }: Rarefaction,
) -> String {
    let repeats = match repeat_count {
        1 => String::new(),
        count => format!(
            ", and averaged the results over {} ({SCHLOSS_2024})",
            format_count(count, "subsample")
        ),
    };
    let depth = format_thousands(depth as usize);
    format!(
        "Rarefied each sample to a total of {depth}, without replacement (seed {seed}){repeats}"
    )
}
