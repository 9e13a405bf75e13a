//! Constrained ordination and variation partitioning: vegan's `rda`, `cca`, `dbrda` and `varpart`.

mod model;
mod ordination;
mod statistics;
mod varpart;

pub use model::ConstrainedMethod;
pub(super) use model::is_constant;
pub use ordinate_constrained::{FractionKind, InertiaKind, Scaling as ScoreScaling, StopReason};
pub use ordination::{ConstrainedOptions, ConstrainedOrdination, cca, dbrda, rda};
pub use statistics::{
    AnovaBy, AnovaRow, BiplotScores, CentroidScores, ConstrainedStatistics, EigenvalueRow,
    InertiaPart, InertiaRow, LabelledTest, SelectionRow, SelectionSummary, VifRow,
};
pub use varpart::{FractionRow, VariableSet, VarpartOptions, VarpartStatistics, varpart};
