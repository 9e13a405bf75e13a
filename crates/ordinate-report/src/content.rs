//! What is said about one result, independent of whether it becomes a summary, a page or a
//! methods paragraph.

use ordinate_analysis::Ordination;

use crate::table::ResultTable;
use crate::{Notice, describe_warning};

/// The text and tables of one result.
#[derive(Debug, Default)]
pub struct ReportContent {
    /// The analysis and its subject.
    pub title: String,
    /// The conclusions, which precede everything else.
    pub findings: Vec<Finding>,
    /// The tables and their explanations.
    pub sections: Vec<Section>,
    /// The sentences of the methods paragraph that describe the analysis.
    pub methods: Vec<String>,
    /// Whether the current section holds pairwise comparisons, which follow an overall test.
    pub is_pairwise: bool,
}

/// One conclusion.
#[derive(Debug)]
pub struct Finding {
    /// Its heading in a page.
    pub topic: &'static str,
    pub paragraphs: Vec<Notice>,
}

/// Blocks under one heading.
#[derive(Debug)]
pub struct Section {
    pub title: String,
    pub blocks: Vec<Block>,
    /// Whether it is left out of a default summary.
    pub is_verbose: bool,
}

/// A part of a section.
#[derive(Debug)]
pub enum Block {
    Text(Notice),
    Table(ResultTable),
}

impl ReportContent {
    /// Adds a paragraph to the finding `topic`.
    pub fn add_finding(&mut self, topic: &'static str, paragraph: impl Into<Notice>) -> &mut Self {
        match self.findings.last_mut().filter(|finding| finding.topic == topic) {
            Some(finding) => finding.paragraphs.push(paragraph.into()),
            None => self.findings.push(Finding { topic, paragraphs: vec![paragraph.into()] }),
        }
        self
    }

    /// Starts a section, to which later blocks belong.
    pub fn start_section(&mut self, title: impl Into<String>) -> &mut Self {
        self.sections.push(Section { title: title.into(), blocks: Vec::new(), is_verbose: false });
        self
    }

    /// Starts a section that only pages and verbose summaries show.
    pub fn start_verbose_section(&mut self, title: impl Into<String>) -> &mut Self {
        self.sections.push(Section { title: title.into(), blocks: Vec::new(), is_verbose: true });
        self
    }

    pub fn add_text(&mut self, text: impl Into<Notice>) -> &mut Self {
        self.add_block(Block::Text(text.into()))
    }

    pub fn add_texts(&mut self, texts: impl IntoIterator<Item = impl Into<Notice>>) -> &mut Self {
        texts.into_iter().fold(self, Self::add_text)
    }

    pub fn add_table(&mut self, table: ResultTable) -> &mut Self {
        if table.rows.is_empty() { self } else { self.add_block(Block::Table(table)) }
    }

    /// Appends to the methods paragraph.
    pub fn add_method(&mut self, sentence: impl Into<String>) -> &mut Self {
        self.methods.push(sentence.into());
        self
    }

    /// Appends the limits on the interpretation of `map` to the methods paragraph, so that they
    /// follow its stress.
    pub fn add_caveats(&mut self, map: &Ordination) -> &mut Self {
        let caveats = map.collect_caveats();
        self.methods.extend(caveats.iter().map(|warning| describe_warning(warning).message));
        self
    }

    fn add_block(&mut self, block: Block) -> &mut Self {
        self.sections.last_mut().expect("a section precedes every block").blocks.push(block);
        self
    }
}
