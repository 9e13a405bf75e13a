//! The parameters that several commands share.

mod input;
mod parsers;
mod permutation;
mod search;
mod study;

pub(crate) use input::{DataArgs, InputArgs, MetadataArgs};
pub use parsers::InputPath;
pub(crate) use parsers::{parse_choice, parse_positive, parse_variant};
pub(crate) use permutation::{ADJUSTMENTS, AdjustArgs, PermutationArgs, TestArgs};
pub(crate) use search::SearchArgs;
pub(crate) use study::StudyArgs;
