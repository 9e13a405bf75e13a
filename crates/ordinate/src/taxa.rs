//! The taxonomy and the tree of an input.

use ordinate_analysis::{Dataset, SampleData, TreeRooting};
use ordinate_core::{ExecutionContext, Taxonomy, Variable, is_lineage};
use ordinate_phylogeny::Tree;

use crate::{Error, Result, Source};

impl Source {
    /// Gives `dataset` the lineages in this source. In memory, those are variables whose ids are
    /// the taxa: one for each rank, or one of whole lineages.
    pub(crate) fn join_taxonomy(
        &self,
        mut dataset: Dataset<'static>,
        context: &ExecutionContext,
    ) -> Result<Dataset<'static>> {
        let taxa = dataset.require_table("a taxonomy")?.taxa();
        let taxonomy = match self {
            Self::Path(path) => {
                context.install(|| ordinate_io::read_taxonomy(path, taxa, context))?
            }
            Self::Dataset(ranks) if let SampleData::Mixed { ids, variables } = ranks.content() => {
                convert_variables(ids, &variables.variables)
            }
            _ => return Err(self.report_unexpected("other data", "a taxonomy")),
        };
        self.record_in(&mut dataset.origin, Vec::new());
        Ok(dataset.join_taxonomy(&self.name(), taxonomy)?)
    }

    /// Gives `dataset` the tree in this source.
    pub(crate) fn join_tree(
        &self,
        mut dataset: Dataset<'static>,
        rooting: Option<TreeRooting>,
        context: &ExecutionContext,
    ) -> Result<Dataset<'static>> {
        let tree = match self {
            Self::Path(path) => {
                self.parse_tree(&context.install(|| ordinate_io::read_newick(path, context))?)?
            }
            Self::Newick(text) => self.parse_tree(text)?,
            _ => return Err(self.report_unexpected("other data", "a tree")),
        };
        self.record_in(&mut dataset.origin, Vec::new());
        Ok(dataset.join_tree(&self.name(), tree, rooting)?)
    }

    /// Parses `newick`, which came from this source.
    pub(crate) fn parse_tree(&self, newick: &str) -> Result<Tree> {
        Tree::from_newick(newick)
            .map_err(|cause| Error::InvalidTree { name: self.name(), cause: cause.into() })
    }
}

fn convert_variables(taxa: &[String], variables: &[Variable]) -> Taxonomy {
    let holds_lineages =
        |variable: &&Variable| variable.labels().flatten().any(|text| is_lineage(&text));
    if let Some(factor) = variables.iter().find(holds_lineages).map(Variable::to_factor) {
        let get_lineage = |index| factor.label(index).unwrap_or_default();
        return Taxonomy::from_lineages(
            taxa.iter().map(String::as_str).zip((0..).map(get_lineage)),
        );
    }
    let ranks = || variables.iter().filter(|variable| !variable.is_numeric());
    let get_names = |index| ranks().map(move |rank| rank.label(index).unwrap_or_default());
    Taxonomy::from_ranks(ranks().map(|rank| &rank.name), taxa.iter().zip((0..).map(get_names)))
}
