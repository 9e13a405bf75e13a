//! Rewrites the survey in the repository's `examples/` directory.

use std::path::Path;

fn main() -> std::io::Result<()> {
    let output_directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let survey = ordinate_simulate::simulate_survey();
    std::fs::write(output_directory.join("survey.csv"), survey.to_wide_csv())?;
    std::fs::write(output_directory.join("survey_sites.csv"), survey.to_metadata_csv())
}
