//! Where an input comes from: a file, a result directory or values in memory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ndarray::Array2;
use ordinate_analysis::{
    AnalysisResult, Dataset, LabeledOrdination, Origin, PreparedDataset, ProvenanceStep, SampleData,
};
use ordinate_core::{ExecutionContext, Metadata, ReadNote};
use ordinate_store::ResultDirectory;

use crate::{Error, Nmds, Result};

/// Data, sample variables, coordinates or a result, on disk or in memory.
#[derive(Clone, Debug)]
pub enum Source {
    /// A file in any supported format, `-` for standard input, or a result directory.
    Path(PathBuf),
    /// A data set. A table may also serve as coordinates, and mixed variables as metadata.
    Dataset(Box<Dataset<'static>>),
    /// Sample variables without ids, in the order of the samples that they are joined to.
    Variables(Metadata),
    /// A tree as Newick text.
    Newick(String),
    /// The result of an analysis.
    Result(Arc<AnalysisResult<'static>>),
    /// Values that failed validation, whose error is reported when they are used.
    Invalid(ordinate_analysis::Error),
}

impl<P: AsRef<Path>> From<P> for Source {
    fn from(path: P) -> Self {
        Self::Path(path.as_ref().into())
    }
}

impl Source {
    /// The file name without its directory, since a result must not depend on that.
    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => {
                match ordinate_store::get_directory_path(path).unwrap_or(path).file_name() {
                    Some(name) if name != "-" => name.to_string_lossy().into(),
                    _ => "input".into(),
                }
            }
            Self::Dataset(dataset) => dataset.name().into(),
            Self::Result(result) => result.name().into(),
            Self::Newick(_) => "the given text".into(),
            Self::Variables(_) | Self::Invalid(_) => "data".into(),
        }
    }

    /// Whether this is the result of an analysis.
    pub fn is_result(&self) -> bool {
        match self {
            Self::Path(path) => ordinate_store::is_result_path(path),
            source => matches!(source, Self::Result(_)),
        }
    }

    /// Returns the result that this is.
    pub fn load_result(&self, context: &ExecutionContext) -> Result<AnalysisResult<'static>> {
        match self {
            Self::Path(path) => Ok(ResultDirectory::open(path)?.load(context)?),
            Self::Result(result) => Ok((**result).clone()),
            _ => Err(self.report_unexpected("data", "the result of an analysis")),
        }
    }

    /// Returns the result of `nmds` or `rotate` that this is.
    pub fn load_nmds(&self, context: &ExecutionContext) -> Result<Nmds> {
        match self.load_result(context)? {
            AnalysisResult::Nmds(nmds) => Ok(*nmds),
            other => {
                Err(self
                    .report_unexpected(format!("the result of {}", other.name()), "that of nmds"))
            }
        }
    }

    /// Returns the ordination of a result, or the coordinates of a file or a table.
    pub fn load_ordination(
        &self,
        context: &ExecutionContext,
    ) -> Result<LabeledOrdination<'static>> {
        let name = self.name();
        let (ids, axes, values) = match self {
            _ if self.is_result() => {
                let result = self.load_result(context)?;
                let Some(map) = result.ordination().cloned() else {
                    let found = format!("the result of {}", result.name());
                    return Err(
                        self.report_unexpected(found, "an ordination, as from nmds, pcoa or pca")
                    );
                };
                return Ok(LabeledOrdination { name, data: result.data().clone(), map });
            }
            Self::Path(path) => {
                let file = context.install(|| ordinate_io::read_coordinates(path, context))?;
                (file.ids, file.axes, file.values)
            }
            Self::Dataset(dataset) => {
                let table = dataset.require_table("reading coordinates")?;
                (table.sample_ids().to_vec(), table.taxa().to_vec(), table.to_dense())
            }
            _ => return Err(self.report_unexpected("sample variables", "an ordination")),
        };
        let points = Array2::from_shape_vec((ids.len(), axes.len()), values);
        let points = points.expect("a table has one value for each cell");
        let mut ordination = LabeledOrdination::from_coordinates(name, ids, axes, points, context)?;
        self.record_in(ordination.data.origin_mut(), Vec::new());
        Ok(ordination)
    }

    /// Adds the variables of this source to `data`, joined by id if it has ids.
    pub fn join_variables(
        &self,
        data: &mut PreparedDataset,
        context: &ExecutionContext,
    ) -> Result<()> {
        let (metadata, notes) = self.align_variables(data.ids(), &[], context)?;
        self.record_in(data.origin_mut(), notes);
        Ok(data.add_variables(metadata)?)
    }

    /// Returns the variables in the order of `ids`. Only `excluded_ids` may be absent from them.
    pub(crate) fn align_variables(
        &self,
        ids: &[String],
        excluded_ids: &[String],
        context: &ExecutionContext,
    ) -> Result<(Metadata, Vec<ReadNote>)> {
        match self {
            Self::Path(path) => {
                let file = context.install(|| ordinate_io::read_metadata(path, context))?;
                let joined = file.join(ids, excluded_ids)?;
                Ok((joined.metadata, joined.notes))
            }
            Self::Variables(metadata) => Ok((metadata.clone(), Vec::new())),
            Self::Dataset(dataset)
                if let SampleData::Mixed { ids: own_ids, variables } = dataset.content() =>
            {
                Ok((
                    ordinate_analysis::align_metadata(variables, own_ids, ids, excluded_ids)?,
                    Vec::new(),
                ))
            }
            _ => Err(self.report_unexpected("data", "sample variables")),
        }
    }

    /// Records in `origin` that this source was read, with the reader's `notes`.
    pub(crate) fn record_in(&self, origin: &mut Origin, notes: Vec<ReadNote>) {
        origin.provenance.extend(notes.into_iter().map(|note| ProvenanceStep::Read { note }));
        if let Self::Path(path) = self
            && path.is_file()
        {
            // A symbolic link and its target both count.
            let paths = [std::path::absolute(path), path.canonicalize()].into_iter().flatten();
            origin.sources.extend(paths.map(|path| path.to_string_lossy().into_owned()));
            origin.sources.dedup();
        }
    }

    pub(crate) fn report_unexpected(
        &self,
        found: impl Into<String>,
        expected: &'static str,
    ) -> Error {
        match self {
            Self::Invalid(error) => error.clone().into(),
            _ => Error::UnexpectedSource { name: self.name(), found: found.into(), expected },
        }
    }
}
