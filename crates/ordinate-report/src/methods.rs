//! The methods paragraph: preparation, analysis, limits on interpretation and software.

use std::fmt;

use ordinate_analysis::{AnalysisResult, PreparedDataset, ProvenanceStep};
use ordinate_distance::{GowerOptions, Index, Step, TransformNote};

use crate::analyses::{build_content, find_described_data, uses_index};
use crate::content::ReportContent;
use crate::describe_warning;
use crate::phrasing::{format_count, format_series, lowercase_first, replace_control_characters};
use crate::provenance::{
    find_index, format_data_size, format_step_across_criterion, get_column_noun,
};
use crate::references::*;
use crate::selection::describe_selection;
use crate::transformation::format_step;
use crate::warning::{collect_warnings, limits_interpretation};

/// A methods section for a paper. `Display` gives the paragraph and then the references.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Methods {
    /// The text, on one line.
    pub paragraph: String,
    /// The publications that it cites, in alphabetical order.
    pub references: Vec<&'static str>,
}

impl fmt::Display for Methods {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{}", self.paragraph)?;
        if !self.references.is_empty() {
            writeln!(formatter, "\nReferences\n\n{}", self.references.join("\n"))?;
        }
        Ok(())
    }
}

/// Returns the methods section of `result`.
pub fn describe_methods(result: &AnalysisResult) -> Methods {
    build_methods(result, &build_content(result))
}

pub(crate) fn build_methods(result: &AnalysisResult, content: &ReportContent) -> Methods {
    let mut sentences = Vec::new();
    if let Some(data) = find_described_data(result) {
        let uses_tree = matches!(result, AnalysisResult::Diversity(_))
            || data.preprocessing().index().index.is_phylogenetic();
        let steps = data
            .provenance()
            .filter(|step| uses_tree || !matches!(step, ProvenanceStep::JoinedTree { .. }));
        sentences.extend(describe_selection(&Vec::from_iter(steps), get_column_noun(data)));
        sentences.extend(describe_preprocessing(data, uses_index(result)));
    }
    sentences.extend(content.methods.iter().cloned());
    let limits = collect_warnings(result).into_iter().filter(limits_interpretation);
    // An analysis may have stated a limit beside the number that it qualifies.
    let limits = limits.map(|warning| describe_warning(&warning).message);
    sentences.extend(limits.filter(|limit| !content.methods.contains(limit)));
    sentences.push(format!("The analysis used ordinate {}.", env!("CARGO_PKG_VERSION")));
    let paragraph = replace_control_characters(&sentences.join(" "));
    Methods { references: find_cited(&paragraph), paragraph }
}

/// Describes the size of the data, the transformation, and with `uses_index` the index.
fn describe_preprocessing(data: &PreparedDataset, uses_index: bool) -> Vec<String> {
    let (preprocessing, size) = (data.preprocessing(), format_data_size(data));
    let steps = Vec::from_iter(
        preprocessing.transform.iter().map(|&step| describe_transformation(data, step)),
    );
    let mut sentences = vec![match data.taxon_count() {
        None => format!("We analysed a matrix of dissimilarities among {size}."),
        Some(_) if steps.is_empty() && preprocessing.rarefaction.is_some() => {
            format!("We analysed the rarefied counts of {size}.")
        }
        Some(_) if steps.is_empty() => format!("We analysed the untransformed table of {size}."),
        Some(_) => format!("We analysed a table of {size} after {}.", steps.join(", followed by ")),
    }];
    for step in data.provenance() {
        use TransformNote::{ConstantSamples, ConstantTaxa, ZerosImputed};
        let ProvenanceStep::Transformed { note } = step else { continue };
        sentences.extend(match note {
            ZerosImputed { cell_count, rank } => Some(format!(
                "The table was replaced by its rank-{rank} completion, which imputed {}.",
                format_count(*cell_count, "cell")
            )),
            ConstantSamples { sample_ids: names } | ConstantTaxa { taxa: names } => {
                Some(format!("Constant values were set to 0 for {}.", format_series(names)))
            }
            _ => None,
        });
    }
    if let Some(distance) = find_index(data).filter(|_| uses_index) {
        let citation = match distance.index {
            Index::Bray => Some(BRAY_CURTIS_1957),
            Index::Unifrac => Some(LOZUPONE_KNIGHT_2005),
            Index::WeightedUnifrac | Index::NormalizedUnifrac => Some(LOZUPONE_2007),
            Index::GeneralizedUnifrac { .. } => Some(CHEN_2012),
            Index::Gower => Some(GOWER_1971),
            Index::AltGower => Some(ANDERSON_ET_AL_2006),
            Index::Chord | Index::Hellinger | Index::Chisq => Some(LEGENDRE_GALLAGHER_2001),
            Index::Aitchison { .. } => Some(AITCHISON_1986),
            Index::RobustAitchison { .. } => Some(MARTINO_2019),
            _ => None,
        };
        let options = match distance.index {
            Index::Aitchison { pseudocount } if pseudocount > 0.0 => {
                format!(", with a pseudocount of {pseudocount}")
            }
            Index::RobustAitchison { impute: true } => {
                ", with zeros imputed by matrix completion".into()
            }
            Index::RobustAitchison { impute: false } => ", without imputation of zeros".into(),
            Index::Gower => format_gower_options(&preprocessing.gower),
            _ => String::new(),
        };
        sentences.push(format!(
            "Samples were compared by {}{}{options}.",
            distance.title(),
            format_citation(citation)
        ));
    }
    sentences.extend(preprocessing.step_across.filter(|_| uses_index).map(|step| {
        let (criterion, path) = (format_step_across_criterion(step.threshold), step.path);
        format!("For pairs {criterion}, we used the length of the {path} path through other samples ({DE_ATH_1999}).")
    }));
    sentences
}

fn format_gower_options(GowerOptions { weights, ordered }: &GowerOptions) -> String {
    let weights = weights.iter().map(|(name, weight)| format!("{name} weighted by {weight}"));
    let ordered = ordered.keys().map(|name| format!("{name} treated as ordinal"));
    let options = format_series(weights.chain(ordered));
    if options.is_empty() { options } else { format!(", with {options}") }
}

/// Returns a noun phrase for `step`.
fn describe_transformation(data: &PreparedDataset, step: Step) -> String {
    let parameters = data.provenance().find_map(|recorded| match recorded {
        ProvenanceStep::Transformed {
            note: TransformNote::StepApplied { step: applied, divisor, reference_name },
        } if *applied == step => Some((*divisor, reference_name.as_deref())),
        _ => None,
    });
    let (divisor, reference_name) = parameters.unwrap_or_default();
    let text = format_step(step, divisor, reference_name, get_column_noun(data));
    let (phrase, citation) = match step {
        Step::Wisconsin => ("Wisconsin double standardisation".into(), Some(BRAY_CURTIS_1957)),
        Step::Hellinger(_) => (text, Some(LEGENDRE_GALLAGHER_2001)),
        Step::ChiSquare(_) => (lowercase_first(&text), Some(LEGENDRE_GALLAGHER_2001)),
        Step::Log { .. } => (lowercase_first(&text), Some(ANDERSON_ET_AL_2006)),
        Step::Sqrt | Step::FourthRoot | Step::Log1p | Step::Pa => (lowercase_first(&text), None),
        Step::Clr { .. } | Step::Alr { .. } => {
            (format!("conversion to {}", lowercase_first(&text)), Some(AITCHISON_1986))
        }
        Step::Rclr { .. } => {
            (format!("conversion to {}", lowercase_first(&text)), Some(MARTINO_2019))
        }
        _ => (format!("standardisation ({})", lowercase_first(&text)), None),
    };
    phrase + &format_citation(citation)
}

fn format_citation(citation: Option<&str>) -> String {
    citation.map(|citation| format!(" ({citation})")).unwrap_or_default()
}
