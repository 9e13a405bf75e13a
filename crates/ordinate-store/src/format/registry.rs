//! Dispatch from a result, or the name of its command, to its [`Storable`] implementation.

use ordinate_analysis::{
    self as analysis, AnalysisResult, EigenOrdination, PreparedDataset, TestResult,
};

use super::contents::{Contents, Storable};
use super::data::{DROPPED_FILE, store_data};
use super::validation::Validity;
use crate::archive::ArchiveReader;
use crate::error::Result;
use crate::layout::{ARCHIVE_FILE, RESULT_FILE};

macro_rules! register_results {
    ($($command:pat => $variant:ident($type:ty),)*) => {
        /// Adds everything that is stored of `result`.
        pub(crate) fn store_result<'a>(result: &'a AnalysisResult, contents: &mut Contents<'a>) {
            store_data(result.data(), contents);
            contents.set_field("warnings", result.collect_warnings());
            match result {
                $(AnalysisResult::$variant(result) => result.store(contents),)*
            }
        }

        /// Reads the result of `command`; `None` if the command is unknown.
        pub(crate) fn read_result<'d>(
            command: &str,
            archive: &mut ArchiveReader,
            data: PreparedDataset<'d>,
        ) -> Result<Option<AnalysisResult<'d>>> {
            Ok(match command {
                $($command => Some(<$type>::read(archive, data)?.into()),)*
                _ => None,
            })
        }

        pub(crate) fn validate_result(result: &AnalysisResult) -> Validity {
            match result {
                $(AnalysisResult::$variant(result) => result.validate(),)*
            }
        }

        /// Lists the files that a result of `command` may have, without its attachments.
        pub(crate) fn list_file_names(command: &str) -> Vec<String> {
            let mut names = match command {
                $($command => <$type>::list_file_names(),)*
                _ => Vec::new(),
            };
            names.extend([RESULT_FILE, ARCHIVE_FILE, DROPPED_FILE].map(String::from));
            names
        }
    };
}

register_results! {
    "nmds" | "rotate" => Nmds(analysis::Nmds),
    "scree" => Scree(analysis::Scree),
    "describe" => Description(analysis::Description),
    "diversity" => Diversity(analysis::Diversity),
    "pcoa" => Pcoa(EigenOrdination<analysis::PcoaStatistics>),
    "pca" => Pca(EigenOrdination<analysis::PcaStatistics>),
    "cluster" => Clustering(analysis::Clustering),
    "permanova" => Permanova(TestResult<analysis::PermanovaStatistics>),
    "dispersion" => Dispersion(TestResult<analysis::DispersionStatistics>),
    "anosim" => Anosim(TestResult<analysis::AnosimStatistics>),
    "mrpp" => Mrpp(TestResult<analysis::MrppStatistics>),
    "simper" => Simper(TestResult<analysis::SimperStatistics>),
    "mantel" => Mantel(TestResult<analysis::MantelStatistics>),
    "rda" | "cca" | "dbrda" => Constrained(analysis::ConstrainedOrdination),
    "varpart" => Varpart(TestResult<analysis::VarpartStatistics>),
    "indval" => Indval(TestResult<analysis::IndvalStatistics>),
    "bioenv" => Bioenv(TestResult<analysis::BioenvStatistics>),
    "procrustes" => Procrustes(analysis::Procrustes),
    "envfit" => Envfit(analysis::Envfit),
    "project" => Projection(analysis::Projection),
}
