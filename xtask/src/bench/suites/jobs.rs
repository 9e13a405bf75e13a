//! The inputs and job strings that several suites share.

pub const CONDENSED: &str = "@textbook/condensed_order.csv --columns 4-11";
pub const PENGUINS: &str = "@textbook/penguins.csv --columns 3-6 --where sex=female,male";
pub const SCALED_EUCLIDEAN: &str = "--transform standardize,shift --distance euclidean";
pub const OAK: &str = "@textbook/oak_species.csv --min-occurrence 3 --transform max";

/// Formats an nMDS job. Rows with identical job strings share one measurement.
pub fn format_nmds_job(arguments: &str) -> String {
    format!("ordinate nmds {arguments} -o @out")
}

pub fn format_neon_input(table: &str) -> String {
    format!("@neon/{table}.csv.gz")
}

/// Returns the input name of the simulated sparse table with `sample_count` samples.
pub fn format_sparse_input(sample_count: usize) -> String {
    format!("@sim/sparse-{sample_count}.long.csv")
}
