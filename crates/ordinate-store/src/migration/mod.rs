//! Format version 1, whose records are JSON and whose provenance is sentences.

mod csv_tables;
mod data;
mod json;
mod results;
mod sources;

pub(crate) use data::read_data_record;
pub(crate) use results::read_result;
pub(crate) use sources::find_sources;
