//! A result with the options of one figure, and the groups that they select.

use ordinate_analysis::{AnalysisResult, Clustering};
use ordinate_core::{ExecutionContext, Variable};
use ordinate_plot::palette::Colour;

use super::style::{StyledVariable, Styler};
use super::{FigureKind, PlotError, PlotOptions, VariableChoice, dispersion};

pub struct FigureRequest<'a> {
    pub result: &'a AnalysisResult<'a>,
    pub kind: FigureKind,
    pub options: &'a PlotOptions,
    pub context: &'a ExecutionContext<'a>,
    pub styler: Styler<'a>,
    pub group: Option<StyledVariable>,
}

/// The groups of a chart, and the colours that are set for them.
#[derive(Clone, Copy)]
pub struct ChartGroups<'a> {
    pub variable: Option<&'a Variable>,
    pub palette: &'a [Option<Colour>],
}

impl<'a> FigureRequest<'a> {
    pub fn new(
        result: &'a AnalysisResult<'a>,
        options: &'a PlotOptions,
        context: &'a ExecutionContext<'a>,
    ) -> Result<Self, PlotError> {
        let kind = options.figure.unwrap_or_else(|| FigureKind::choose_default(result));
        if let Some(parameter) = options.find_unused(kind) {
            return Err(PlotError::UnusedOption { kind, parameter });
        }
        let styler = Styler::new(&options.style);
        let style_named = |name| styler.style_groups(result.data().variable(name)?);
        let group = match (kind, result, &options.group) {
            (FigureKind::Dispersion, ..) => {
                dispersion::find_test(result).map(|(design, statistics)| {
                    styler.style_groups(&dispersion::collect_groups(design, statistics))
                })
            }
            (FigureKind::Dendrogram, AnalysisResult::Clustering(_), _) => {
                Some(style_named(Clustering::VARIABLE))
            }
            (.., VariableChoice::Named(name)) => Some(style_named(name)),
            (.., VariableChoice::Auto)
                if kind.shows_groups() && options.layers.colour.is_empty() =>
            {
                get_default_group(result).map(style_named)
            }
            _ => None,
        };
        Ok(Self { result, kind, options, context, group: group.transpose()?, styler })
    }
}

fn get_default_group<'r>(result: &'r AnalysisResult) -> Option<&'r str> {
    match result {
        AnalysisResult::Clustering(_) => Some(Clustering::VARIABLE),
        AnalysisResult::Diversity(diversity) => diversity.options.group.as_deref(),
        _ => result.ordination()?.group.as_deref(),
    }
}
