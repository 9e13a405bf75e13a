//! The parameters of reading, selection and preprocessing.

use clap::Args;
use ordinate::{
    AggregateFunction, Condition, CoverScale, Decimal, DuplicateTaxa, GowerOptions, Index, Input,
    InputKind, InputRequirement, MinOccurrence, MissingPolicy, PathMethod, PreparedDataset,
    PreprocessingOptions, ReadOptions, Recoding, Selection, Step, StepAcross,
};

use super::{InputPath, StudyArgs, parse_positive};
use crate::Session;
use crate::error::Result;

/// An input and everything that is done to it.
#[derive(Args)]
pub struct InputArgs {
    /// A table or distance file (- for standard input), or a result directory, which supplies its
    /// own filters, transformation and distance
    #[arg(id = "data", value_name = "INPUT")]
    pub path: InputPath,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    study: StudyArgs,
    #[command(flatten)]
    method: MethodArgs,
}

impl InputArgs {
    pub fn to_input(&self, session: &Session) -> Input {
        let mut input = self.data.to_input(&self.path, session);
        input.preprocessing = self.method.to_options(input.preprocessing.selection);
        self.study.apply_to(&mut input, session);
        input
    }

    pub fn prepare(
        &self,
        requirement: InputRequirement,
        session: &Session,
    ) -> Result<PreparedDataset<'static>> {
        Ok(self.to_input(session).prepare(requirement, &session.context)?)
    }
}

/// How to read a file, and which of its samples and taxa to keep.
#[derive(Args)]
pub struct DataArgs {
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    select: SelectArgs,
}

impl DataArgs {
    pub fn to_input(&self, path: &InputPath, session: &Session) -> Input {
        let mut input = Input::new(session.resolve(path));
        input.read = self.read.to_options();
        input.metadata = self.read.metadata.as_ref().map(|path| session.resolve(path));
        input.taxonomy = self.read.taxonomy.as_ref().map(|path| session.resolve(path));
        input.preprocessing.selection = self.select.to_selection();
        input
    }
}

/// Variables to add to the data of a result.
#[derive(Args)]
pub struct MetadataArgs {
    /// More sample variables, joined by id
    #[arg(long, value_name = "FILE")]
    metadata: Option<InputPath>,
}

impl MetadataArgs {
    pub fn join(&self, data: &mut PreparedDataset<'static>, session: &Session) -> Result<()> {
        let join = |path| session.resolve(path).join_variables(data, &session.context);
        Ok(self.metadata.iter().try_for_each(join)?)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading")]
struct ReadArgs {
    /// What the file holds [default: inferred where that is certain]
    #[arg(long, value_name = "table|distances|similarities")]
    input: Option<InputKind>,
    /// The data columns, by 1-based index or by name, as 4-11 or A:B,C; the rest become metadata
    #[arg(long, value_name = "LIST")]
    columns: Option<String>,
    /// The id column, or `none` to number the rows [default: the first, if it holds ids]
    #[arg(long, value_name = "COL")]
    id: Option<String>,
    /// Each row is a taxon, and each column a sample
    #[arg(long)]
    taxa_in_rows: bool,
    /// Each row is a sample, and each column a taxon
    #[arg(long, conflicts_with = "taxa_in_rows")]
    samples_in_rows: bool,
    /// The columns of a long table; repeated rows are summed, and A+B is a compound key
    #[arg(long, value_name = "SAMPLE,TAXON,VALUE")]
    long: Option<String>,
    /// Sample variables, joined by id
    #[arg(long, value_name = "FILE")]
    metadata: Option<InputPath>,
    /// The sheet of a workbook, by name or 1-based index
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The lineages of the taxa: QIIME 2, BIOM, mothur, DADA2 or a table of ranks [default: the
    /// table's own]
    #[arg(long, value_name = "FILE")]
    taxonomy: Option<InputPath>,
    /// The label to read from a mothur .shared file
    #[arg(long)]
    label: Option<String>,
    /// The decimal mark [default: inferred]
    #[arg(long, value_name = "point|comma")]
    decimal: Option<Decimal>,
    /// Whether the first row names the columns [default: inferred]
    #[arg(long, value_name = "yes|no", hide_possible_values = true,
          value_parser = clap::builder::BoolishValueParser::new())]
    header: Option<bool>,
    /// Read cover codes as the midpoints of their classes of percent cover
    #[arg(long, value_name = "braun-blanquet|domin")]
    cover_scale: Option<CoverScale>,
    /// Values for other codes, as T=0.1,NC=NA
    #[arg(long, value_name = "CODE=VALUE,…")]
    recode: Option<Recoding>,
    /// Sum the taxa that have the same name, or keep them apart [default: an error]
    #[arg(long, value_name = "sum|keep")]
    duplicate_taxa: Option<DuplicateTaxa>,
    /// Do not divide NEON amounts by sampling effort
    #[arg(long)]
    no_effort: bool,
}

impl ReadArgs {
    fn to_options(&self) -> ReadOptions {
        ReadOptions {
            input: self.input,
            columns: self.columns.clone(),
            id: self.id.clone(),
            taxa_in_rows: (self.taxa_in_rows || self.samples_in_rows).then_some(self.taxa_in_rows),
            long: self.long.clone(),
            sheet: self.sheet.clone(),
            label: self.label.clone(),
            decimal: self.decimal,
            header: self.header,
            cover_scale: self.cover_scale,
            recode: self.recode.clone(),
            duplicate_taxa: self.duplicate_taxa,
            no_effort: self.no_effort,
            ..ReadOptions::default()
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Selection (in this order)")]
struct SelectArgs {
    /// Keep the samples with one of these values, or with COL!=V those without; <, <=, > and >=
    /// compare numbers and dates; COL may be year(COL) or month(COL); may be repeated
    #[arg(long = "where", value_name = "COL=V1,V2")]
    conditions: Vec<Condition>,
    /// Drop these samples
    #[arg(long, value_name = "ID,…", value_delimiter = ',')]
    exclude: Vec<String>,
    /// What a missing cell means [default: an error that names the cell]
    #[arg(long, value_name = "drop|zero|pairwise")]
    missing: Option<MissingPolicy>,
    /// Divide each sample's amounts by this variable, such as its sampling effort
    #[arg(long, value_name = "COL")]
    divide_by: Option<String>,
    /// Pool the samples that agree on this variable, or on several, as site+date
    #[arg(long, value_name = "COL")]
    aggregate: Option<String>,
    /// How pooled samples are combined [default: mean; sum where whole counts are needed]
    #[arg(long, value_name = "mean|sum", requires = "aggregate")]
    aggregate_by: Option<AggregateFunction>,
    /// Keep only the taxa with one of these names at any rank, or with RANK=NAME at that rank
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    include_taxa: Vec<String>,
    /// Drop the taxa with one of these names at any rank, as mitochondria,chloroplast
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    exclude_taxa: Vec<String>,
    /// Sum the taxa whose lineages agree down to this rank, such as genus; or the rank to read
    /// from a table that stacks several
    #[arg(long)]
    rank: Option<String>,
    /// Drop the samples whose total is below N
    #[arg(long, value_name = "N")]
    min_total: Option<f64>,
    /// Drop the taxa found in fewer than N samples, or in less than a percentage of them
    #[arg(long, value_name = "N|N%")]
    min_occurrence: Option<MinOccurrence>,
    /// Drop the samples with fewer than N taxa
    #[arg(long, value_name = "N")]
    min_richness: Option<usize>,
}

impl SelectArgs {
    fn to_selection(&self) -> Selection {
        let trim_names = |names: &[String]| {
            names
                .iter()
                .map(|name| name.trim())
                .filter(|name| !name.is_empty())
                .map(String::from)
                .collect()
        };
        Selection {
            conditions: self.conditions.clone(),
            exclude: trim_names(&self.exclude),
            divide_by: self.divide_by.clone(),
            include_taxa: trim_names(&self.include_taxa),
            exclude_taxa: trim_names(&self.exclude_taxa),
            rank: self.rank.clone(),
            min_total: self.min_total,
            missing: self.missing,
            aggregate: self.aggregate.clone(),
            aggregate_by: self.aggregate_by,
            min_occurrence: self.min_occurrence,
            min_richness: self.min_richness,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Transformation and dissimilarity")]
#[command(group = clap::ArgGroup::new("step").multiple(true))]
struct MethodArgs {
    #[arg(long, value_name = "A,B", value_delimiter = ',', help = format!(
        "Transformations, in order [default: auto for nmds and scree, else none; total for \
         sequence counts of unequal depth]: {}. Options follow a colon, as in max:rows, log:10 or \
         clr:1",
        Step::ALL.map(Step::name).join(", "),
    ))]
    transform: Option<Vec<Step>>,
    #[arg(long, value_name = "NAME", help = format!(
        "The dissimilarity [default: bray]: {}; with a tree, {}. aitchison:1 adds a pseudocount",
        Index::ALL.map(Index::name).join(", "),
        Index::PHYLOGENETIC.map(Index::name).join(", "),
    ))]
    distance: Option<Index>,
    /// For generalized-unifrac: the exponent of abundance, from 0 to 1 [default: 0.5]
    #[arg(long, value_name = "A", requires = "distance")]
    alpha: Option<f64>,
    /// Compare presence and absence only
    #[arg(long)]
    binary: bool,
    /// Replace the dissimilarities of samples that share no taxon by paths through other samples
    #[arg(long, group = "step")]
    noshare: bool,
    /// Step across the dissimilarities of at least this value instead
    #[arg(long, value_name = "D", value_parser = parse_positive, group = "step")]
    toolong: Option<f64>,
    /// How step-across finds its paths [default: shortest]
    #[arg(long = "path", value_name = "shortest|extended", requires = "step")]
    path_method: Option<PathMethod>,
    /// For gower: a column's weight; may be repeated
    #[arg(long, value_name = "COL=W", value_parser = parse_weight)]
    weight: Vec<(String, f64)>,
    /// For gower: an ordered column, with its levels from lowest to highest; may be repeated
    #[arg(long, value_name = "COL[=L1,L2]")]
    ordered: Vec<String>,
}

impl MethodArgs {
    fn to_options(&self, selection: Selection) -> PreprocessingOptions {
        let parse_order = |text: &String| match text.split_once('=') {
            Some((name, levels)) => {
                (name.into(), levels.split(',').map(|l| l.trim().into()).collect())
            }
            None => (text.clone(), Vec::new()),
        };
        let step =
            StepAcross { path: self.path_method.unwrap_or_default(), threshold: self.toolong };
        PreprocessingOptions {
            selection,
            transform: self.transform.clone(),
            rarefaction: None,
            distance: self.distance,
            alpha: self.alpha,
            binary: self.binary,
            step_across: (self.noshare || self.toolong.is_some()).then_some(step),
            gower: GowerOptions {
                weights: self.weight.iter().cloned().collect(),
                ordered: self.ordered.iter().map(parse_order).collect(),
            },
        }
    }
}

fn parse_weight(text: &str) -> Result<(String, f64), &'static str> {
    let parse = |(name, weight): (&str, &str)| Some((name.into(), weight.trim().parse().ok()?));
    text.rsplit_once('=').and_then(parse).ok_or("expected COL=WEIGHT")
}
