//! Why a figure could not be drawn.

use ordinate_analysis::DropReason;
use ordinate_core::text::format_list;
use ordinate_core::{Diagnostic, Remedy, Setting};
use ordinate_plot::PairsPlot;

use super::FigureKind;

/// Why a figure could not be drawn. [`Diagnostic`] gives the parameters that resolve it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum PlotError {
    #[error("the figure '{kind}' does not use this option")]
    UnusedOption { kind: FigureKind, parameter: &'static str },
    #[error("the figure '{kind}' needs a result of {expected}; found a result of {actual}")]
    IncompatibleResult { kind: FigureKind, expected: &'static str, actual: &'static str },
    #[error("there is no {kind} '{name}'{}", match (dropped, &similar[..], &available[..]) {
        (Some(reason), ..) => format!(": it was dropped with the taxa {reason}"),
        (_, [_, ..], _) => format!(". Similar names: {}", format_list(similar)),
        (.., [_, ..]) => format!(". Available: {}", format_list(available)),
        _ => String::new(),
    })]
    UnknownName {
        kind: NameKind,
        name: String,
        dropped: Option<DropReason>,
        similar: Vec<String>,
        available: Vec<String>,
    },
    #[error("'{name}' holds text; expected numbers")]
    NonNumericVariable { name: String },
    #[error("'{name}' has negative values; expected values ≥ 0")]
    NegativeSize { name: String },
    #[error("the ordination has no species scores, which need a table of abundances")]
    NoSpeciesScores,
    #[error("facets need one pair of axes, and at most one colour, one size and one surface")]
    IncompatibleFacets,
    #[error("a Procrustes overlay shows one pair of axes; found {pair_count}")]
    OverlayAxisCount { pair_count: usize },
    #[error(
        "a pairs plot shows 2 to {} numeric columns; the table has {column_count}",
        PairsPlot::MAX_VARIABLE_COUNT
    )]
    PairsColumnCount { column_count: usize },
    #[error("there are no fitted variables to select from")]
    NoFittedVariables,
    #[error("the fitted variables have no p values; expected a fit with permutations")]
    NoPValues,
    #[error("the fitted variable '{name}' has {actual} coordinates; expected {expected}")]
    FittedDimensions { name: String, expected: usize, actual: usize },
    #[error("there is no level '{name}'{}", match &levels[..] {
        [] => ": the figure has no groups".into(),
        _ => format!(". The levels are {}", format_list(levels)),
    })]
    UnknownLevel { parameter: &'static str, name: String, levels: Vec<String> },
    #[error("the figure has no level, variable, taxon or axis named '{name}'")]
    UnknownLabel { name: String },
    #[error("two levels of {variable} would have the same label; expected distinct labels")]
    DuplicateLabel { variable: String },
    #[error(
        "'{name}' is coloured on a continuous scale, and a palette gives the colours of groups"
    )]
    ContinuousPalette { name: String },
    #[error("the figure has no legend of a variable")]
    NoLegend,
    #[error(transparent)]
    Analysis(#[from] ordinate_analysis::Error),
    #[error(transparent)]
    Drawing(#[from] ordinate_plot::Error),
}

/// What an unknown name was expected to denote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum NameKind {
    /// A sample variable, a taxon, an axis or `goodness`.
    #[strum(to_string = "variable or taxon")]
    Column,
    /// A taxon with species scores.
    #[strum(to_string = "taxon")]
    Taxon,
    /// A fitted variable.
    #[strum(to_string = "fitted variable")]
    FittedVariable,
}

impl Diagnostic for PlotError {
    fn parameter(&self) -> Option<&'static str> {
        match self {
            Self::UnusedOption { parameter, .. } | Self::UnknownLevel { parameter, .. } => {
                Some(parameter)
            }
            Self::UnknownLabel { .. } | Self::DuplicateLabel { .. } => Some("relabel"),
            Self::ContinuousPalette { .. } => Some("palette"),
            Self::NoLegend => Some("legend_title"),
            Self::IncompatibleResult { .. } => Some("figure"),
            Self::NegativeSize { .. } => Some("size"),
            Self::IncompatibleFacets => Some("facets"),
            Self::OverlayAxisCount { .. } => Some("axes"),
            Self::NoFittedVariables | Self::NoPValues => Some("p_max"),
            Self::Analysis(error) => error.parameter(),
            Self::Drawing(error) => error.parameter(),
            _ => None,
        }
    }

    fn remedies(&self) -> Vec<Remedy> {
        let choose = |purpose, name, form| Remedy::new(purpose, Setting::placeholder(name, form));
        let fit = choose("To fit variables to an ordination", "fit", "NAME,…");
        match self {
            Self::UnusedOption { parameter: "variables", .. } | Self::NoFittedVariables => {
                vec![fit]
            }
            Self::UnknownName { kind: NameKind::Column, dropped: None, .. } => {
                vec![choose("To join variables", "metadata", "FILE")]
            }
            Self::NonNumericVariable { name } | Self::ContinuousPalette { name } => {
                vec![Remedy::new("To show it as groups", Setting::literal("group", name))]
            }
            Self::NegativeSize { name } => {
                vec![Remedy::new("To show it by colour", Setting::literal("colour", name))]
            }
            Self::NoSpeciesScores => {
                vec![choose("For an nMDS of dissimilarities, run it with", "table", "FILE"), fit]
            }
            Self::PairsColumnCount { .. } => {
                vec![choose("To choose taxa or variables", "variables", "NAME,…")]
            }
            // A figure has no parameter that declares a factor.
            Self::Analysis(ordinate_analysis::Error::NonNumericCell { variable, .. }) => {
                vec![Remedy::new(
                    "If the values are codes of groups",
                    Setting::literal("group", variable),
                )]
            }
            Self::Analysis(ordinate_analysis::Error::NothingToFit { .. }) => {
                vec![choose("To join variables", "metadata", "FILE")]
            }
            Self::Analysis(error) => error.remedies(),
            Self::Drawing(error) => error.remedies(),
            _ => Vec::new(),
        }
    }
}
