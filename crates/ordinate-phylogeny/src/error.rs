use ordinate_core::text::{format_count, format_list};
use ordinate_core::{Cancelled, Diagnostic, MemoryShortage, Remedy, Setting};

/// Why a tree cannot be read or used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("invalid Newick at byte {offset}: expected {expected}, found {found}")]
    Syntax { offset: usize, expected: &'static str, found: String },
    #[error("the tree has no branch of positive length")]
    NoBranchLengths,
    #[error(
        "the tree lacks {}: {}. Its tips are {tips}",
        format_count(names.len(), "taxon"), format_list(names)
    )]
    MissingTaxa { names: Vec<String>, tips: String },
    #[error("the tree has several tips named {name}; expected one")]
    DuplicateTip { name: String },
    #[error("found alpha = {alpha}; expected a value from 0 to 1")]
    InvalidAlpha { alpha: f64 },
    #[error("UniFrac {0}")]
    Memory(MemoryShortage),
    #[error(transparent)]
    Distance(#[from] ordinate_distance::Error),
    #[error("{Cancelled}")]
    Cancelled,
}

impl Diagnostic for Error {
    fn parameter(&self) -> Option<&'static str> {
        matches!(self, Self::InvalidAlpha { .. }).then_some("alpha")
    }

    fn remedies(&self) -> Vec<Remedy> {
        match self {
            Self::MissingTaxa { names, .. } if names.len() <= 12 => {
                let setting = Setting::literal("exclude_taxa", names.join(","));
                vec![Remedy::new("To leave them out", setting)]
            }
            Self::Memory(_) => {
                vec![Remedy::new("To drop rare taxa", Setting::placeholder("min_occurrence", "N"))]
            }
            Self::Distance(error) => error.remedies(),
            _ => Vec::new(),
        }
    }
}
