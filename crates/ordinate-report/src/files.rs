//! The documents and figures of a result directory.

use std::io::{self, Write};
use std::sync::Arc;

use ordinate_analysis::AnalysisResult;

use crate::figures::FigureCache;
use crate::html::write_report;
use crate::{ReportOptions, describe_methods};

/// Every name that [`render_files`] may return.
pub const FILE_NAMES: &[&str] = &[
    "report.html",
    "methods.txt",
    "ordination.svg",
    "eigenvalues.svg",
    "scree.svg",
    "dendrogram.svg",
    "procrustes.svg",
    "abundance.svg",
    "richness.svg",
    "frequency.svg",
    "diversity.svg",
    "rarefaction.svg",
    "dispersion.svg",
    "venn.svg",
    "indval.svg",
    "bioenv.svg",
];

/// Renders one file.
pub type FileWriter<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + Send + 'a>;

/// Returns the name and the writer of the page, each figure and the methods text of `result`.
/// The writers may run in parallel, and nothing is rendered before they do.
pub fn render_files<'a>(
    result: &'a AnalysisResult,
    options: &ReportOptions<'a>,
) -> Vec<(&'static str, FileWriter<'a>)> {
    let (cache, options) = (Arc::new(FigureCache::new(result)), *options);
    let mut files: Vec<(_, FileWriter)> = Vec::new();
    if options.html {
        let cache = cache.clone();
        files.push(("report.html", Box::new(move |output| write_report(&cache, &options, output))));
    }
    for &(name, kind) in cache.list_files() {
        let cache = cache.clone();
        files.push((
            name,
            Box::new(move |output| output.write_all(cache.get_or_draw(kind)?.svg().as_bytes())),
        ));
    }
    files.push(("methods.txt", Box::new(|output| write!(output, "{}", describe_methods(result)))));
    files
}
