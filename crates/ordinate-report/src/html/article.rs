//! The part of a page that presents one result.

use std::borrow::Cow;
use std::io;

use ordinate_analysis::{AnalysisResult, PreparedDataset, ProvenanceStep};
use ordinate_core::text::format_truncated;
use ordinate_plot::{Figure, SpeciesScores, format_thousands};
use rayon::prelude::*;

use super::ReportOptions;
use super::explorer::{Explorer, ExplorerContext};
use crate::analyses::{build_content, find_described_data, is_pca, uses_index};
use crate::content::ReportContent;
use crate::figures::{FigureCache, SpeciesLayer, draw_default};
use crate::methods::build_methods;
use crate::phrasing::format_count;
use crate::provenance::{describe_data, find_index, get_column_heading, get_column_noun};
use crate::table::{Cell, ResultTable, row};
use crate::transformation::format_step_titles;
use crate::warning::collect_warnings;
use crate::{FigureKind, Methods, Notice, PageOptions, TaxonSelection, describe_warning};

/// The most taxa in the explorer and in the table of species scores.
const MAX_TAXA: usize = 500;
/// The most dropped samples or taxa that are named for one reason.
const MAX_DROPPED_NAMES: usize = 300;

/// The position of a result in its page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArticleRole {
    /// The only result, which has an explorer if it is an ordination.
    Sole,
    /// The result of a combined page that has the explorer.
    Interactive,
    /// Any other result of a combined page.
    Static,
}

/// One result. All text is plain, and the template escapes it.
pub struct Article<'a> {
    pub name: &'a str,
    pub content: ReportContent,
    /// The main quantities, with their names.
    pub facts: Vec<(&'static str, String)>,
    pub warnings: Vec<Notice>,
    /// The figure beside the findings, which the explorer replaces if scripts run.
    pub main_figure: Option<&'a Figure>,
    pub explorer: Option<Explorer>,
    /// Further figures, with their captions.
    pub figures: Vec<(Cow<'a, Figure>, &'static str)>,
    /// The steps that were applied to the data.
    pub steps: Vec<String>,
    pub methods: Methods,
}

impl<'a> Article<'a> {
    pub fn new(
        name: &'a str,
        cache: &'a FigureCache,
        role: ArticleRole,
        options: &ReportOptions,
    ) -> io::Result<Self> {
        let (result, files) = (cache.result, cache.list_files());
        let (data, map) = (result.data(), result.ordination());
        let species = map.and_then(|map| {
            SpeciesLayer::new(data, map, &TaxonSelection::TopRanked(MAX_TAXA)).ok()
        });
        let species = species.as_ref().map(SpeciesLayer::view);
        let ranking = map.zip(species).map_or(Vec::new(), |(map, species)| {
            species.select_top_ranked(&Vec::from_iter(0..map.axes.len()))
        });
        let mut content = build_content(result);
        if let Some((map, species)) = map.zip(species) {
            write_species_scores(&mut content, species, &ranking, &map.axes, is_pca(map));
        }
        write_dropped(&mut content, data);

        let mut figures = draw_diagnostics(result)?;
        let explored_map = map.filter(|_| role != ArticleRole::Static);
        // The explorer does not draw fitted variables or constraints.
        let is_main_repeated = explored_map.is_some()
            && matches!(result, AnalysisResult::Envfit(_) | AnalysisResult::Constrained(_));
        for &(_, kind) in files.iter().skip(usize::from(!is_main_repeated)) {
            figures.push((Cow::Borrowed(cache.get_or_draw(kind)?), get_caption(result, kind)));
        }
        let main_figure = files.first().map(|&(_, kind)| cache.get_or_draw(kind)).transpose()?;
        let all_figures = figures.iter().map(|(figure, _)| figure.as_ref()).chain(main_figure);
        let context = ExplorerContext {
            options,
            result_name: (role != ArticleRole::Sole).then_some(name),
            figure_bytes: all_figures.map(|figure| figure.svg().len()).sum(),
        };
        let ranked_species = species.map(|species| (species, &ranking[..]));
        let explorer = explored_map
            .map(|map| Explorer::new(result, map, ranked_species, &context))
            .transpose()?;
        Ok(Self {
            name,
            facts: collect_facts(result),
            warnings: collect_warnings(result).iter().map(describe_warning).collect(),
            main_figure,
            explorer,
            figures,
            steps: find_described_data(result)
                .map_or(Vec::new(), |data| describe_data(data, true, &[])),
            methods: build_methods(result, &content),
            content,
        })
    }
}

fn get_caption(result: &AnalysisResult, kind: FigureKind) -> &'static str {
    match kind {
        FigureKind::Shepard => {
            "Shepard diagram. The closer the pairs of samples are to the line, the better the ordination \
             preserves the order of their dissimilarities."
        }
        FigureKind::Starts => {
            "Final stress of each start. The more starts repeat the best solution, the less likely a better one is."
        }
        FigureKind::Iterations => {
            "The optimiser's estimate of stress at each iteration. A curve that still falls at its end had not converged."
        }
        FigureKind::Ordination if matches!(result, AnalysisResult::Constrained(_)) => {
            "Triplot. Arrows are the numeric constraints, and hollow symbols the centroids of levels."
        }
        FigureKind::Ordination => {
            "Fitted variables. The length of an arrow is proportional to √r²."
        }
        FigureKind::Rarefaction => {
            "Rarefaction curves. A sample whose curve still rises has undetected taxa."
        }
        FigureKind::Dispersion => "Each sample's distance to the centre of its group.",
        FigureKind::Eigenvalues => "Eigenvalues of the axes.",
        FigureKind::Richness => "Samples by their number of taxa.",
        FigureKind::Frequency => "Taxa by their number of samples.",
        _ => "",
    }
}

fn draw_diagnostics(
    result: &AnalysisResult,
) -> io::Result<Vec<(Cow<'static, Figure>, &'static str)>> {
    let AnalysisResult::Nmds(_) = result else { return Ok(Vec::new()) };
    let page =
        PageOptions { title: None, width: Some(380.0), height: Some(270.0), font_size: Some(9.0) };
    let draw = |kind| {
        Ok((
            Cow::Owned(draw_default(result, kind, page.clone()).map_err(io::Error::other)?),
            get_caption(result, kind),
        ))
    };
    [FigureKind::Shepard, FigureKind::Starts, FigureKind::Iterations]
        .into_par_iter()
        .map(draw)
        .collect()
}

fn collect_facts(result: &AnalysisResult) -> Vec<(&'static str, String)> {
    let Some(data) = find_described_data(result) else { return Vec::new() };
    let map = result.ordination();
    let facts = [
        ("Data", Some(data.name().into())),
        ("Samples", Some(format_thousands(data.ids().len()))),
        (get_column_heading(data), data.taxon_count().map(format_thousands)),
        (
            "Transformation",
            data.table().map(|_| format_step_titles(&data.preprocessing().transform)),
        ),
        ("Index", find_index(data).filter(|_| uses_index(result)).map(|index| index.title())),
        ("Dimensions", map.map(|map| map.axes.len().to_string())),
        ("Stress", map.and_then(|map| map.stress).map(|stress| format!("{stress:.4}"))),
    ];
    facts.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

fn write_species_scores(
    content: &mut ReportContent,
    species: SpeciesScores,
    indices: &[usize],
    axes: &[String],
    is_pca: bool,
) {
    let rows = indices.iter().map(|&index| {
        let scores =
            species.points.row(index).into_iter().map(|&score| Cell::from(score)).collect();
        [
            row![&species.names[index]],
            scores,
            row![species.weights.map(|weights| weights[index] as usize)],
        ]
        .concat()
    });
    let header = Vec::from_iter(
        ["Name"].into_iter().chain(axes.iter().map(String::as_str)).chain(["Samples"]),
    );
    let omission = (indices.len() < species.names.len()).then(|| {
        format!("{} of {} rows; species.csv has all.", indices.len(), species.names.len())
    });
    content
        .start_section("Species scores")
        .add_text(match is_pca {
            true => "Each column increases in the direction of its score. The longest vectors come first.",
            false => "A taxon is most abundant in the samples around its score. Frequent taxa far from the origin come first.",
        })
        .add_table(ResultTable::new(&header, rows))
        .add_texts(omission);
}

/// Lists the dropped names that the sentences of the provenance truncate.
fn write_dropped(content: &mut ReportContent, data: &PreparedDataset) {
    let dropped = data.provenance().filter_map(|step| match step {
        ProvenanceStep::DroppedSamples { reason, ids } => Some(("sample", reason, ids)),
        ProvenanceStep::DroppedTaxa { reason, names } => {
            Some((get_column_noun(data), reason, names))
        }
        _ => None,
    });
    content.start_section("Dropped").add_texts(dropped.map(|(noun, reason, names)| {
        format!(
            "{} {reason}: {}.",
            format_count(names.len(), noun),
            format_truncated(names, MAX_DROPPED_NAMES, |name| name)
        )
    }));
}
