//! Formats that other libraries parse: archives, workbooks, BIOM, Parquet and R objects.

pub mod archive;
pub mod biom;
pub mod hdf5;
pub mod json;
mod neon_download;
mod ods;
mod panic_guard;
#[cfg(feature = "parquet")]
pub mod parquet;
pub mod r_objects;
mod r_value;
mod sheet_csv;
mod typed_csv;
pub mod workbook;
mod zip_reader;
