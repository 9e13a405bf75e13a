//! The state that every layout shares while it reads a file.

use ordinate_core::{ReadNote, SourceFormat};

use crate::error::{ParameterFault, Problem, Result};
use crate::metadata::MetadataFile;
use crate::options::ReadOptions;
use crate::resources::Resources;

pub struct ReadState<'a> {
    pub options: &'a ReadOptions,
    pub metadata: Option<&'a MetadataFile>,
    pub resources: &'a Resources<'a>,
    pub notes: Vec<ReadNote>,
}

impl ReadState<'_> {
    /// Fails if a layout-specific parameter other than those in `allowed` is set.
    pub fn check_parameters(&self, format: SourceFormat, allowed: &[&str]) -> Result<()> {
        let options = self.options;
        let parameters = [
            ("columns", options.columns.is_some()),
            ("id", options.id.is_some()),
            ("long", options.long.is_some()),
            ("label", options.label.is_some()),
            ("cover_scale", options.cover_scale.is_some()),
            ("recode", options.recode.is_some()),
        ];
        match parameters.iter().find(|(name, is_set)| *is_set && !allowed.contains(name)) {
            Some((parameter, _)) => Err(Problem::inapplicable(parameter, format)),
            None => Ok(()),
        }
    }

    /// As [`Self::check_parameters`], and fails if the file is declared to hold pairs.
    pub fn check_table_parameters(&self, format: SourceFormat, allowed: &[&str]) -> Result<()> {
        if self.options.requires_pairs() {
            let fault = ParameterFault::NotPairs(format);
            return Err(Problem::InvalidParameter { parameter: "input", fault });
        }
        self.check_parameters(format, allowed)
    }
}
