//! PCoA and PCA.

use ordinate_analysis::{EigenOrdination, PcaMatrix, PcaStatistics, PcoaStatistics};
use ordinate_core::Setting;
use ordinate_stats::{Correction, PcaScaling};

use crate::Notice;
use crate::content::ReportContent;
use crate::phrasing::{format_number, format_percent};
use crate::provenance::format_data_size;
use crate::references::{GOWER_1966, LEGENDRE_2012, LEGENDRE_ANDERSON_1999};
use crate::table::{ResultTable, row};

/// The number of eigenvalues in a default summary, unless the ordination has more axes.
const SUMMARY_EIGENVALUE_COUNT: usize = 8;

pub fn write_pcoa(content: &mut ReportContent, result: &EigenOrdination<PcoaStatistics>) {
    let PcoaStatistics { correction, constant, min_eigenvalue, goodness_of_fit } =
        result.statistics;
    content.title = format!("PCoA of {}", format_data_size(&result.data));
    content.add_method(format!(
        "We ordinated the samples by principal coordinates analysis (PCoA; {GOWER_1966})."
    ));
    let correction = match (correction, format_number(constant)) {
        _ if constant == 0.0 => None,
        (Correction::Lingoes, constant) => {
            Some(format!("Lingoes' correction added 2 × {constant} to each squared dissimilarity"))
        }
        (_, constant) => {
            Some(format!("Cailliez's correction added {constant} to each dissimilarity"))
        }
    };
    content.methods.extend(
        correction.iter().map(|text| {
            format!("To remove negative eigenvalues, {text} ({LEGENDRE_ANDERSON_1999}).")
        }),
    );
    write_eigenvalues(content, result, "PCoA");
    content
        .add_texts(correction.map(|text| text + "."))
        .add_texts((min_eigenvalue >= 0.0).then_some("No eigenvalue is negative."))
        .add_text(match goodness_of_fit {
            Some([absolute, positive]) => Notice::new(format!(
                "Goodness of fit: {absolute:.3} of the absolute eigenvalues, {positive:.3} of the positive ones."
            )),
            None => Notice::new("Only the leading eigenvalues were computed.")
                .with_remedy("For all, and the goodness of fit", Setting::present("all_eigenvalues")),
        });
    if result.map.species.is_some() {
        content.add_method("Species scores are weighted averages of the site scores, expanded to the same variance.");
    }
}

pub fn write_pca(content: &mut ReportContent, result: &EigenOrdination<PcaStatistics>) {
    let PcaStatistics { matrix, scaling, constant } = result.statistics;
    let matrix = if matrix == PcaMatrix::Correlation { "correlation" } else { "covariance" };
    let (number, meaning) = match scaling {
        PcaScaling::Sites => (1, "distances between samples approximate their Euclidean distances"),
        PcaScaling::Species => (2, "angles between arrows reflect correlations"),
    };
    content.title = format!("PCA of {} ({matrix} matrix)", format_data_size(&result.data));
    content.add_method(format!(
        "We ordinated the samples by principal component analysis (PCA) of the {matrix} matrix. Scores are in \
         scaling {number}, in which {meaning} ({LEGENDRE_2012})."
    ));
    write_eigenvalues(content, result, "PC");
    content
        .add_text(format!("Scaling {number} (constant {}): {meaning}.", format_number(constant)));
}

fn write_eigenvalues<T>(
    content: &mut ReportContent,
    result: &EigenOrdination<T>,
    axis_prefix: &str,
) {
    content.start_section("Eigenvalues");
    let Some(eigenvalues) = &result.map.eigenvalues else { return };
    let axis_count = result.map.axes.len();
    let share = format_percent(eigenvalues.proportions.iter().take(axis_count).sum());
    let (axes, verb) = match axis_count {
        1 => ("The first axis".into(), "accounts"),
        _ => (format!("The first {axis_count} axes"), "account"),
    };
    let mut cumulative = 0.0;
    let rows = eigenvalues.values.iter().zip(&eigenvalues.proportions).enumerate().map(
        |(index, (&value, &proportion))| {
            cumulative += proportion;
            row![&format!("{axis_prefix}{}", index + 1), value, proportion, cumulative]
        },
    );
    let table = ResultTable::from_long(
        &["Axis", "Eigenvalue", "Proportion", "Cumulative"],
        rows,
        "eigenvalues.csv",
    );
    content
        .add_finding(
            "Axes",
            format!(
                "{axes} {verb} for {share} of the total inertia ({}).",
                format_number(result.total_inertia)
            ),
        )
        .add_method(format!(
            "{axes} accounted for {share} of the total inertia, the sum of all eigenvalues."
        ))
        .add_table(table.with_summary_rows(axis_count.max(SUMMARY_EIGENVALUE_COUNT)));
}
