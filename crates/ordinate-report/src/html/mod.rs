//! Reports as single HTML files that work offline.

mod article;
mod explorer;
mod script;

use std::io::{self, Write};

use askama::Template;
use ordinate_analysis::AnalysisResult;
use ordinate_core::Setting;

use self::article::{Article, ArticleRole};
use self::script::SCRIPT;
use crate::Notice;
use crate::content::Block;
use crate::figures::FigureCache;
use crate::table::ResultTable;

const STYLE: &str = include_str!("../../assets/report.css");
const EXPLORER_STYLE: &str = include_str!("../../assets/explorer.css");

/// The options of [`render_files`](crate::render_files) and [`render_combined_report`].
#[derive(Clone, Copy)]
pub struct ReportOptions<'a> {
    /// The command that repeats the run.
    pub command_line: Option<&'a str>,
    /// Whether [`render_files`](crate::render_files) includes `report.html`.
    pub html: bool,
    /// The front end's spelling of a setting.
    pub format_setting: &'a (dyn Fn(&Setting) -> String + Sync),
}

impl Default for ReportOptions<'_> {
    fn default() -> Self {
        Self { command_line: None, html: true, format_setting: &Setting::to_string }
    }
}

#[derive(Template)]
#[template(path = "report.html")]
struct ReportPage<'a> {
    title: String,
    articles: &'a [Article<'a>],
    options: &'a ReportOptions<'a>,
    is_combined: bool,
}

impl ReportPage<'_> {
    fn format_remedies<'n>(&self, notice: &'n Notice) -> Vec<(&'n str, String)> {
        notice.format_remedies(self.options.format_setting)
    }

    /// Whether the page has the script, which also drives the copy buttons.
    fn has_script(&self) -> bool {
        self.articles.iter().any(|article| article.explorer.is_some())
    }
}

/// Returns the headings of a table of tests as the CSS properties `--heading-1` and so on, with
/// which a narrow screen labels the cells of its wrapped rows. `None` for any other table.
fn format_test_headings(table: &ResultTable) -> Option<String> {
    /// The number of columns for which `report.css` has a rule.
    const MAX_COLUMNS: usize = 12;
    let has_p = table.header.iter().any(|heading| heading == "p" || heading.ends_with(" p"));
    let escape = |character: char| match character.is_alphanumeric() {
        true => character.to_string(),
        false => format!("\\{:06x}", u32::from(character)),
    };
    let properties = table.header.iter().zip(1..).map(|(heading, number)| {
        format!("--heading-{number}:'{}';", String::from_iter(heading.chars().map(escape)))
    });
    (has_p && table.header.len() <= MAX_COLUMNS).then(|| properties.collect())
}

pub(crate) fn write_report(
    cache: &FigureCache,
    options: &ReportOptions,
    output: &mut dyn Write,
) -> io::Result<()> {
    let article = Article::new(cache.result.data().name(), cache, ArticleRole::Sole, options)?;
    let title = format!("{}: {}", article.name, article.content.title);
    ReportPage { title, articles: &[article], options, is_combined: false }.write_into(output)
}

/// Writes several named results of one study as one page, in the given order. The first ordination
/// is interactive, and the others are static figures.
pub fn render_combined_report(
    results: &[(&str, &AnalysisResult)],
    options: &ReportOptions,
    output: &mut dyn Write,
) -> io::Result<()> {
    let caches = Vec::from_iter(results.iter().map(|(_, result)| FigureCache::new(result)));
    let explorer_index = results.iter().position(|(_, result)| result.ordination().is_some());
    let articles = results.iter().zip(&caches).enumerate();
    let articles = articles.map(|(index, ((name, _), cache))| {
        let role = match Some(index) == explorer_index {
            true => ArticleRole::Interactive,
            false => ArticleRole::Static,
        };
        Article::new(name, cache, role, options)
    });
    let articles = &articles.collect::<io::Result<Vec<_>>>()?;
    let title = format!(
        "Report of {}",
        crate::phrasing::format_series(results.iter().map(|(name, _)| name))
    );
    ReportPage { title, articles, options, is_combined: true }.write_into(output)
}
