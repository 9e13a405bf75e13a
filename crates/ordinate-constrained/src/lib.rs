//! Constrained ordination and variation partitioning.
//!
//! A [`Response`] is the community data as RDA, CCA or dbRDA sees them, and a [`ModelMatrix`] holds
//! the terms. A [`FittedModel`] of both gives ordinations, tests, forward selection and partitions.
//! Functions take samples by index. No result depends on the number of threads.
//!
//! ```
//! use ordinate_constrained::{FittedModel, ModelMatrix, ModelVariable, Response, TermSelection};
//! use ordinate_core::{Silent, Triangle};
//! use ordinate_stats::{Formula, PermutationDesign};
//!
//! let depths = Vec::from_iter((0..12).map(f64::from));
//! let y = Vec::from_iter(depths.iter().map(|x| x + x * x % 3.0));
//! let distances = Triangle::from_fn(12, |i, j| (y[i] - y[j]).abs());
//! let tiles = (&distances).into();
//! let response = Response::from_dissimilarities(&tiles, &Silent)?;
//! let mut matrix = ModelMatrix::new(vec![ModelVariable::from_numbers("depth", depths)]);
//! let terms = matrix.add_formula(&Formula::parse("depth")?, &[])?;
//! let design = PermutationDesign::free(999, 1);
//! let model = FittedModel::new(&response, matrix, &design, &Silent)?;
//! let selection = TermSelection { conditions: Vec::new(), constraints: terms };
//! assert!(model.compute_r_squared(&selection)?.0 > 0.9);
//! # Ok::<(), ordinate_stats::Error>(())
//! ```

mod anova;
mod axes;
mod collinearity;
mod fitted_model;
mod forward;
mod gram;
mod hypothesis;
mod model_matrix;
mod ordination;
mod partition;
mod permutation;
mod permuted_forms;
mod plot_level;
mod projection;
mod r_squared;
mod response;
mod subspace;

pub use anova::Anova;
pub use fitted_model::{FittedModel, TermSelection};
pub use forward::{ForwardSelection, SelectionStep, StopReason};
pub use hypothesis::{ErrorStratum, TermTest};
pub use model_matrix::{MAX_COLUMN_COUNT, ModelMatrix, ModelVariable};
pub use ordination::{ColumnSummary, ConstrainedOrdination, LevelCentroid, Scaling};
pub use partition::{Fraction, FractionKind, MAX_SET_COUNT, MIN_SET_COUNT};
pub use response::{InertiaKind, Response};
