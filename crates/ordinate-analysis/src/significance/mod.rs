//! Permutation tests. Each has one options type, one function and one type of statistics.

mod anosim;
mod bioenv;
mod constrained;
mod design;
mod dispersion;
mod envfit;
mod indval;
mod mantel;
mod mrpp;
mod permanova;
mod procrustes;
mod result;
mod simper;
mod variables;

pub use anosim::{AnosimOptions, AnosimPair, AnosimRow, AnosimStatistics, RankGroup, anosim};
pub use bioenv::{BioenvOptions, BioenvRow, BioenvStatistics, bioenv};
pub use constrained::*;
pub use design::PermutationOptions;
pub(crate) use design::TestContext;
pub use dispersion::{
    DispersionGroup, DispersionOptions, DispersionPair, DispersionRow, DispersionStatistics,
    SampleDispersion, dispersion,
};
pub(crate) use dispersion::{choose_centre, compute_dispersion};
pub use envfit::{Envfit, EnvfitOptions, FittedGeometry, FittedVariable, envfit};
pub use indval::{IndvalOptions, IndvalRow, IndvalStatistics, indval};
pub use mantel::{
    MantelOptions, MantelRow, MantelStatistics, MatrixDescription, SecondMatrix, mantel,
};
pub use mrpp::{MrppGroup, MrppOptions, MrppRow, MrppStatistics, mrpp};
pub(crate) use permanova::compute_one_way_permanova;
pub use permanova::{
    PairwiseOptions, PermanovaOptions, PermanovaPair, PermanovaRow, PermanovaStatistics, permanova,
};
pub use procrustes::{Procrustes, ProcrustesOptions, ProcrustesStatistics, ProtestRow, procrustes};
pub(crate) use result::to_optional;
pub use result::{
    DesignSummary, PairLabel, PermutationSummary, SIGNIFICANCE_LEVEL, TableSchema, TestResult,
    TestStatistics, VariableRole, VariableSummary,
};
pub use simper::{SimperContrast, SimperOptions, SimperRow, SimperStatistics, simper};
pub use variables::check_numeric_cells;
