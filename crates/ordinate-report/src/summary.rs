//! Summaries for a terminal.

use std::fmt;

use ordinate_analysis::{AnalysisResult, PreparedDataset};
use ordinate_core::Setting;
use textwrap::core::display_width;

use crate::analyses::{build_content, find_described_data};
use crate::content::{Block, Section};
use crate::phrasing::replace_control_characters;
use crate::provenance::describe_data;
use crate::table::ResultTable;
use crate::warning::collect_warnings;
use crate::{Notice, describe_warning};

const LINE_WIDTH: usize = 100;

/// The options of [`summarize`].
#[derive(Clone, Copy)]
pub struct TextOptions<'a> {
    /// The front end's spelling of a setting.
    pub format_setting: &'a dyn Fn(&Setting) -> String,
    /// Whether to add the diagnostics and the full provenance.
    pub verbose: bool,
}

impl Default for TextOptions<'_> {
    fn default() -> Self {
        Self { format_setting: &Setting::to_string, verbose: false }
    }
}

/// Wrapped text whose only control characters are line feeds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary(String);

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// Summarizes `result`: its conclusions and tables, then its warnings, then its data.
pub fn summarize(result: &AnalysisResult, options: &TextOptions) -> Summary {
    let content = build_content(result);
    let mut writer = SummaryWriter { text: String::new(), options };
    writer.write_heading(&content.title);
    for paragraph in content.findings.iter().flat_map(|finding| &finding.paragraphs) {
        writer.write_notice("  ", paragraph);
    }
    let (verbose, essential): (Vec<_>, Vec<_>) =
        content.sections.iter().partition(|section| section.is_verbose);
    essential.into_iter().for_each(|section| writer.write_section(section));
    let warnings = collect_warnings(result);
    if !warnings.is_empty() {
        writer.write_heading("Warnings");
        warnings.iter().for_each(|warning| writer.write_notice("  - ", &describe_warning(warning)));
    }
    find_described_data(result).into_iter().for_each(|data| writer.write_data(data));
    verbose
        .into_iter()
        .filter(|_| options.verbose)
        .for_each(|section| writer.write_section(section));
    Summary(writer.text)
}

/// Summarizes the layout of `data` and the steps that were applied to it.
pub fn summarize_data(data: &PreparedDataset, options: &TextOptions) -> Summary {
    let mut writer = SummaryWriter { text: String::new(), options };
    writer.write_data(data);
    Summary(writer.text)
}

struct SummaryWriter<'a> {
    text: String,
    options: &'a TextOptions<'a>,
}

impl SummaryWriter<'_> {
    fn write_line(&mut self, line: &str) {
        self.text.extend([replace_control_characters(line).trim_end(), "\n"]);
    }

    /// Wraps `paragraph` at spaces only, so that names stay whole.
    fn write_paragraph(&mut self, prefix: &str, paragraph: &str) {
        let indent = " ".repeat(prefix.len());
        let options = textwrap::Options::new(LINE_WIDTH)
            .initial_indent(prefix)
            .subsequent_indent(&indent)
            .break_words(false)
            .word_separator(textwrap::WordSeparator::AsciiSpace)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        textwrap::wrap(&replace_control_characters(paragraph), options)
            .iter()
            .for_each(|line| self.write_line(line));
    }

    fn write_heading(&mut self, title: &str) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.write_paragraph("", title);
    }

    fn write_notice(&mut self, prefix: &str, notice: &Notice) {
        self.write_paragraph(prefix, &notice.message);
        for (purpose, settings) in notice.format_remedies(self.options.format_setting) {
            self.write_line(&format!("    {purpose}: {settings}"));
        }
    }

    fn write_data(&mut self, data: &PreparedDataset) {
        self.write_heading(&format!("Data: {}", data.name()));
        describe_data(data, self.options.verbose)
            .iter()
            .for_each(|sentence| self.write_paragraph("  ", sentence));
    }

    fn write_section(&mut self, section: &Section) {
        if !section.blocks.is_empty() {
            self.write_heading(&section.title);
        }
        for block in &section.blocks {
            match block {
                Block::Text(notice) => self.write_notice("  ", notice),
                Block::Table(table) => self.write_table(table),
            }
        }
    }

    fn write_table(&mut self, table: &ResultTable) {
        let max_row_count = if self.options.verbose { usize::MAX } else { table.summary_row_count };
        let rows = [&table.header].into_iter().chain(table.rows.iter().take(max_row_count));
        let rows =
            Vec::from_iter(rows.map(|row| {
                Vec::from_iter(row.iter().map(|cell| replace_control_characters(cell)))
            }));
        let measure =
            |column: usize| rows.iter().map(|row| display_width(&row[column])).max().unwrap_or(0);
        let widths = Vec::from_iter((0..table.header.len()).map(measure));
        for row in &rows {
            let cells =
                row.iter().zip(&widths).zip(&table.is_name).map(|((cell, width), is_name)| {
                    let padding = " ".repeat(width - display_width(cell));
                    if *is_name {
                        format!("  {cell}{padding}")
                    } else {
                        format!("  {padding}{cell}")
                    }
                });
            self.write_line(&String::from_iter(cells));
        }
        table
            .format_omission(rows.len() - 1)
            .iter()
            .for_each(|note| self.write_paragraph("  ", note));
    }
}
