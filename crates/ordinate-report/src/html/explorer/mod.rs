//! The data of the interactive ordination.

mod animation;
mod cell_selection;
mod columns;
mod encoding;
mod table;

use std::collections::BTreeMap;

use ordinate_analysis::{AnalysisResult, Ordination};
use ordinate_core::Setting;
use ordinate_core::text::format_truncated;
use ordinate_plot::{SHAPES, SpeciesScores, format_thousands, palette};
use rayon::prelude::*;
use serde::Serialize;

use self::animation::EmbeddedAnimation;
use self::columns::{EmbeddedColumn, MAX_STYLED_GROUPS, select_columns};
use self::encoding::encode_floats;
use self::table::{EmbeddedTable, TableEncoder};
use super::ReportOptions;
use crate::figures::{format_axis_titles, format_notes};
use crate::provenance::get_column_heading;

/// The limit on the size of a page is the larger of these two: 4.9 MB, or 9.8 MB at 50,000 samples.
const MIN_PAGE_BYTES: usize = 4_900_000;
const PAGE_BYTES_PER_SAMPLE: usize = 196;
/// An allowance for the script, the species scores, the text and the tables of a page.
const FIXED_PAGE_BYTES: usize = 500_000;
const MAX_LISTED_OMISSIONS: usize = 50;
const RAMP_STEP_COUNT: u32 = 48;
/// The parameters of the `plot` command that `assets/explorer/command.js` sets.
const PLOT_PARAMETERS: [&str; 9] =
    ["group", "no_group", "colour", "axes", "hulls", "ellipses", "species", "labels", "no_labels"];

/// What a page embeds for its script.
pub struct Explorer {
    /// JSON that is safe inside a script element.
    pub json: String,
    /// The stress, and each limit on its interpretation.
    pub notes: Vec<String>,
    /// The data that exceed the limit on the size of the page.
    pub omissions: Vec<String>,
}

/// The rest of the page of an [`Explorer`].
pub struct ExplorerContext<'a> {
    pub options: &'a ReportOptions<'a>,
    /// The name of the result in a combined page.
    pub result_name: Option<&'a str>,
    /// The size of the result's static figures.
    pub figure_bytes: usize,
}

/// `EmbeddedData` in `assets/explorer/types.d.ts`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct EmbeddedData<'a> {
    result_name: Option<&'a str>,
    axis_names: &'a [String],
    axis_titles: Vec<String>,
    notes: &'a [String],
    sample_ids: &'a [String],
    scores: Vec<String>,
    goodness: Option<String>,
    columns: Vec<EmbeddedColumn<'a>>,
    group: Option<&'a str>,
    species: Vec<EmbeddedSpecies<'a>>,
    species_count: usize,
    has_loadings: bool,
    table: Option<EmbeddedTable<'a>>,
    animation: EmbeddedAnimation,
    flags: Option<BTreeMap<&'static str, String>>,
    style: Style,
}

#[derive(Serialize)]
struct EmbeddedSpecies<'a> {
    name: &'a str,
    label: &'a str,
    point: Vec<f32>,
}

/// The colours and shapes of the static figures.
#[derive(Serialize)]
struct Style {
    groups: Vec<String>,
    ramp: Vec<String>,
    missing: String,
    shapes: &'static [&'static [[f64; 2]]],
}

impl Explorer {
    /// `ranked_species` are the scores of `map`, with their labels, and the indices to embed.
    pub fn new(
        result: &AnalysisResult,
        map: &Ordination,
        ranked_species: Option<(SpeciesScores, &[usize])>,
        context: &ExplorerContext,
    ) -> serde_json::Result<Self> {
        let (data, group) = (result.data(), map.group.as_deref());
        let scores = Vec::from_iter(map.points.columns().into_iter().map(encode_floats));
        let goodness = map.goodness.as_ref().map(encode_floats);
        let animation = match result {
            AnalysisResult::Nmds(nmds) => EmbeddedAnimation::new(nmds).unwrap_or_default(),
            _ => EmbeddedAnimation::default(),
        };
        let columns = data.metadata().variables.par_iter().map(EmbeddedColumn::new).collect();
        let table_encoder = TableEncoder::new(data);
        let species =
            ranked_species.iter().zip(&map.species).flat_map(|((scores, indices), all)| {
                indices.iter().map(|&index| EmbeddedSpecies {
                    name: &all.names[index],
                    label: &scores.names[index],
                    point: scores.points.row(index).iter().map(|&score| score as f32).collect(),
                })
            });
        let species = Vec::from_iter(species);
        // The table of species scores repeats each label.
        let species_bytes = species.iter().map(|EmbeddedSpecies { name, label, .. }| {
            estimate_string_bytes(name) + 2 * estimate_string_bytes(label)
        });

        // The metadata and the table each get half of the free bytes, and what the other leaves.
        let required_bytes = FIXED_PAGE_BYTES
            + context.figure_bytes
            + estimate_strings_bytes(data.ids())
            + scores.iter().chain(&goodness).map(String::len).sum::<usize>()
            + species_bytes.sum::<usize>()
            + animation.estimate_bytes();
        let page_bytes = MIN_PAGE_BYTES.max(PAGE_BYTES_PER_SAMPLE * data.ids().len());
        let free_bytes = page_bytes.saturating_sub(required_bytes);
        let table_bytes = table_encoder.as_ref().map_or(0, |encoder| encoder.max_bytes);
        let (columns, omitted_variables) =
            select_columns(columns, group, free_bytes - table_bytes.min(free_bytes / 2));
        let column_bytes = columns.iter().map(EmbeddedColumn::estimate_bytes).sum();
        let table =
            table_encoder.map(|encoder| encoder.encode(free_bytes.saturating_sub(column_bytes)));

        let mut omissions = Vec::new();
        if !omitted_variables.is_empty() {
            omissions.push(format_truncated(omitted_variables, MAX_LISTED_OMISSIONS, |name| name));
        }
        if let Some((table, total)) = table.as_ref().zip(data.source().table())
            && table.complete_taxon_count() < total.taxa().len()
        {
            omissions.push(format!(
                "the {} least abundant of {} {}, from colours, search and comparisons",
                format_thousands(total.taxa().len() - table.complete_taxon_count()),
                format_thousands(total.taxa().len()),
                get_column_heading(data).to_lowercase()
            ));
        }
        let notes = format_notes(result, map);
        let embedded = EmbeddedData {
            result_name: context.result_name,
            axis_names: &map.axes,
            axis_titles: format_axis_titles(map),
            notes: &notes,
            sample_ids: data.ids(),
            scores,
            goodness,
            style: Style::new(columns.iter().map(|column| column.levels.len()).max().unwrap_or(1)),
            columns,
            group,
            species,
            species_count: map.species.as_ref().map_or(0, |species| species.names.len()),
            has_loadings: ranked_species.is_some_and(|(scores, _)| scores.as_arrows),
            table,
            animation,
            flags: format_plot_flags(context.options),
        };
        // Only `<` can end a script element or open a comment in it, and JSON has it only in strings.
        let json = serde_json::to_string(&embedded)?.replace('<', "\\u003c");
        Ok(Self { json, notes, omissions })
    }
}

/// Returns the front end's spelling of each of [`PLOT_PARAMETERS`], if it spells them as flags.
fn format_plot_flags(options: &ReportOptions) -> Option<BTreeMap<&'static str, String>> {
    let format_flag = |parameter| {
        let flag = (options.format_setting)(&Setting::present(parameter));
        flag.starts_with('-').then_some((parameter, flag))
    };
    PLOT_PARAMETERS.into_iter().map(format_flag).collect()
}

/// Estimates the length of `text` in a JSON list, with the escapes of `<` and of quotes.
fn estimate_string_bytes(text: &str) -> usize {
    let count_escape_bytes = |byte| match byte {
        b'<' | ..0x20 => 5,
        b'"' | b'\\' => 1,
        _ => 0,
    };
    text.len() + 3 + text.bytes().map(count_escape_bytes).sum::<usize>()
}

fn estimate_strings_bytes(texts: &[String]) -> usize {
    texts.iter().map(|text| estimate_string_bytes(text)).sum()
}

impl Style {
    fn new(max_level_count: usize) -> Self {
        let get_shade = |step| {
            palette::interpolate_viridis(f64::from(step) / f64::from(RAMP_STEP_COUNT)).to_string()
        };
        Self {
            groups: (0..max_level_count.clamp(1, MAX_STYLED_GROUPS))
                .map(|index| palette::get_group_colour(index).to_string())
                .collect(),
            ramp: (0..=RAMP_STEP_COUNT).map(get_shade).collect(),
            missing: palette::GREY.to_string(),
            shapes: &SHAPES,
        }
    }
}
