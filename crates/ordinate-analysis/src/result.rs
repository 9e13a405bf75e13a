//! The result of any analysis, for code that stores or presents results of every kind.

use crate::{
    AnosimStatistics, Clustering, ConstrainedMethod, Description, DispersionStatistics,
    EigenOrdination, Envfit, MantelStatistics, MrppStatistics, Nmds, Ordination, PcaStatistics,
    PcoaStatistics, PermanovaStatistics, PreparedDataset, Procrustes, Projection, Scree,
    SimperStatistics, TestResult, Warning,
};

/// Declares [`AnalysisResult`] from each variant's type, name, and paths to its data and warnings.
macro_rules! declare_results {
    ($($variant:ident($type:ty) = $name:literal, $($data:ident).+, $warnings:expr;)*) => {
        /// The result of any analysis.
        #[derive(Clone, Debug)]
        pub enum AnalysisResult<'a> {
            $(#[doc = concat!("The result of `", $name, "`.")] $variant(Box<$type>),)*
        }

        $(impl<'a> From<$type> for AnalysisResult<'a> {
            fn from(result: $type) -> Self {
                Self::$variant(result.into())
            }
        })*

        impl<'a> AnalysisResult<'a> {
            /// The name of the analysis. That of a rotated nMDS is `rotate`, and that of a
            /// constrained ordination is its method.
            pub fn name(&self) -> &'static str {
                match self {
                    Self::Nmds(nmds) if !nmds.rotated_by.is_empty() => "rotate",
                    Self::Constrained(result) if result.test.statistics.method != ConstrainedMethod::Rda => {
                        result.test.statistics.method.command_name()
                    }
                    $(Self::$variant(_) => $name,)*
                }
            }

            /// The data.
            pub fn data(&self) -> &PreparedDataset<'a> {
                match self {
                    $(Self::$variant(result) => &result.$($data).+,)*
                }
            }

            /// The data, to which variables may be added.
            pub fn data_mut(&mut self) -> &mut PreparedDataset<'a> {
                match self {
                    $(Self::$variant(result) => &mut result.$($data).+,)*
                }
            }

            /// Returns what qualifies the result.
            pub fn collect_warnings(&self) -> Vec<Warning> {
                match self {
                    $(Self::$variant(result) => {
                        let collect: fn(&$type) -> Vec<Warning> = $warnings;
                        collect(result)
                    })*
                }
            }
        }
    };
}

declare_results! {
    Nmds(Nmds<'a>) = "nmds", data, Nmds::collect_warnings;
    Scree(Scree<'a>) = "scree", data, |_| Vec::new();
    Description(Description<'a>) = "describe", data, |_| Vec::new();
    Diversity(crate::Diversity<'a>) = "diversity", data, |r| r.warnings.clone();
    Pcoa(EigenOrdination<'a, PcoaStatistics>) = "pcoa", data, |r| r.warnings.clone();
    Pca(EigenOrdination<'a, PcaStatistics>) = "pca", data, |r| r.warnings.clone();
    Clustering(Clustering<'a>) = "cluster", data, |r| r.warnings.clone();
    Permanova(TestResult<'a, PermanovaStatistics>) = "permanova", data, |r| r.warnings.clone();
    Dispersion(TestResult<'a, DispersionStatistics>) = "dispersion", data, |r| r.warnings.clone();
    Anosim(TestResult<'a, AnosimStatistics>) = "anosim", data, |r| r.warnings.clone();
    Mrpp(TestResult<'a, MrppStatistics>) = "mrpp", data, |r| r.warnings.clone();
    Simper(TestResult<'a, SimperStatistics>) = "simper", data, |r| r.warnings.clone();
    Mantel(TestResult<'a, MantelStatistics>) = "mantel", data, |r| r.warnings.clone();
    Constrained(crate::ConstrainedOrdination<'a>) = "rda", test.data, |r| r.test.warnings.clone();
    Varpart(TestResult<'a, crate::VarpartStatistics>) = "varpart", data, |r| r.warnings.clone();
    Indval(TestResult<'a, crate::IndvalStatistics>) = "indval", data, |r| r.warnings.clone();
    Bioenv(TestResult<'a, crate::BioenvStatistics>) = "bioenv", data, |r| r.warnings.clone();
    Procrustes(Procrustes<'a>) = "procrustes", test.data, |r| r.test.warnings.clone();
    Envfit(Envfit<'a>) = "envfit", data, |r| r.warnings.clone();
    Projection(Projection<'a>) = "project", data, |r| r.warnings.clone();
}

impl AnalysisResult<'_> {
    /// The ordination of the data, if the result has one.
    pub fn ordination(&self) -> Option<&Ordination> {
        match self {
            Self::Nmds(result) => Some(&result.map),
            Self::Pcoa(result) => Some(&result.map),
            Self::Pca(result) => Some(&result.map),
            Self::Constrained(result) => Some(&result.map),
            Self::Envfit(result) => Some(&result.map),
            Self::Projection(result) => Some(&result.map),
            _ => None,
        }
    }

    /// False if the job was cancelled, and this is the best result so far.
    pub fn is_finished(&self) -> bool {
        !matches!(self, Self::Nmds(nmds) if !nmds.is_finished())
    }
}
