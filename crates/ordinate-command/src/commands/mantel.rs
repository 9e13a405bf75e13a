//! `mantel`

use ordinate::stats::Correlation;
use ordinate::{
    Index, Input, InputKind, InputRequirement, MantelOptions, MissingPolicy, PreprocessingOptions,
    ReadOptions, SecondMatrix, Selection, Step,
};

use crate::arguments::{TestArgs, parse_choice};
use crate::error::Result;
use crate::{Error, InputPath, Outcome, Session};

pub(super) const METHODS: &[(&str, Correlation)] = &[
    ("pearson", Correlation::Pearson),
    ("spearman", Correlation::Spearman),
    ("kendall", Correlation::Kendall),
];

#[derive(clap::Args)]
#[command(mut_arg("data", |argument| argument.index(1)))]
pub struct Args {
    /// A second table, distance file or result directory, whose samples are matched by id
    #[arg(value_name = "SECOND", index = 2, required_unless_present = "variables")]
    second: Option<InputPath>,
    /// Instead of SECOND: these numeric sample variables. Several are standardised, and latitude
    /// with longitude gives great-circle distance
    #[arg(long, value_name = "COL,…", value_delimiter = ',', conflicts_with = "second")]
    variables: Vec<String>,
    /// The correlation coefficient
    #[arg(long, value_name = "NAME", default_value = "pearson", ignore_case = true,
          value_parser = parse_choice(METHODS))]
    method: Correlation,
    /// For a partial test: a third input, treated like SECOND
    #[arg(long, value_name = "THIRD")]
    control: Option<InputPath>,
    /// For a partial test: these numeric sample variables
    #[arg(long, value_name = "COL,…", value_delimiter = ',', conflicts_with = "control")]
    control_variables: Vec<String>,
    /// The dissimilarity of the second matrix [default: that of INPUT for a table, euclidean for
    /// variables]
    #[arg(long, value_name = "NAME")]
    distance2: Option<Index>,
    /// Its transformations [default: those of INPUT for a table with the same dissimilarity]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    transform2: Option<Vec<Step>>,
    #[command(flatten)]
    read: SecondReadArgs,
    #[command(flatten)]
    test: TestArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading SECOND")]
#[group(conflicts_with = "variables")]
struct SecondReadArgs {
    /// What it holds
    #[arg(long, value_name = "table|distances|similarities")]
    input2: Option<InputKind>,
    /// Its data columns
    #[arg(long, value_name = "LIST")]
    columns2: Option<String>,
    /// Its id column
    #[arg(long, value_name = "COL")]
    id2: Option<String>,
    /// Its columns, if it is a long table
    #[arg(long, value_name = "SAMPLE,TAXON,VALUE")]
    long2: Option<String>,
    /// Its sheet, if it is a workbook
    #[arg(long, value_name = "NAME")]
    sheet2: Option<String>,
    /// Each of its rows is a taxon
    #[arg(long)]
    taxa_in_rows2: bool,
    /// Each of its rows is a sample
    #[arg(long, conflicts_with = "taxa_in_rows2")]
    samples_in_rows2: bool,
}

impl SecondReadArgs {
    fn to_options(&self) -> ReadOptions {
        ReadOptions {
            input: self.input2,
            columns: self.columns2.clone(),
            id: self.id2.clone(),
            long: self.long2.clone(),
            sheet: self.sheet2.clone(),
            taxa_in_rows: (self.taxa_in_rows2 || self.samples_in_rows2)
                .then_some(self.taxa_in_rows2),
            ..ReadOptions::default()
        }
    }
}

impl Args {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let first = self.test.input.to_input(session);
        let shared = first.clone();
        let drop_incomplete = shared.preprocessing.selection.missing == Some(MissingPolicy::Drop);
        let permutations = self.test.design.to_options(drop_incomplete, session)?;
        let data = first.prepare_table_or_matrix(&session.context)?;
        let resolve = |path: &Option<InputPath>, read, names: &[String]| match path {
            Some(path) => self.prepare_input(path, read, &shared, session),
            None => {
                let (transform, distance) = (self.transform2.clone(), self.distance2);
                Ok(SecondMatrix::Variables { names: names.to_vec(), transform, distance })
            }
        };
        let second = resolve(&self.second, self.read.to_options(), &self.variables)?;
        let is_partial = self.control.is_some() || !self.control_variables.is_empty();
        let control = is_partial
            .then(|| resolve(&self.control, ReadOptions::default(), &self.control_variables));
        let options = MantelOptions {
            second,
            control: control.transpose()?,
            method: self.method,
            permutations,
        };
        Ok(ordinate::mantel(&data, &options, &session.context)?.into())
    }

    /// Prepares a further input. A table takes the preprocessing and the tree of the `first`,
    /// unless it is given an index of its own.
    fn prepare_input(
        &self,
        path: &InputPath,
        read: ReadOptions,
        first: &Input,
        session: &Session,
    ) -> Result<SecondMatrix<'static>> {
        let (source, shared) = (session.resolve(path), &first.preprocessing);
        let is_independent = self.distance2.is_some() || source.is_result();
        let base = if is_independent { PreprocessingOptions::default() } else { shared.clone() };
        let preprocessing = PreprocessingOptions {
            selection: Selection { missing: shared.selection.missing, ..Selection::default() },
            transform: self.transform2.clone().or(base.transform),
            distance: self.distance2.or(base.distance),
            ..base
        };
        let mut input = Input { read, preprocessing, ..Input::new(source) };
        if !is_independent {
            (input.tree, input.tree_rooting) = (first.tree.clone(), first.tree_rooting);
        }
        input
            .clone()
            .prepare_table_or_matrix(&session.context)
            .map(|data| SecondMatrix::Dataset(data.into()))
            .map_err(|error| {
                input.preprocessing.distance = Some(Index::Euclidean);
                let is_measurements = !is_independent
                    && input.prepare(InputRequirement::Dissimilarities, &session.context).is_ok();
                Error::SecondInput { error, is_measurements }
            })
    }
}
