//! Formulas, the columns of their terms, orthonormal bases of linear models, and the permutations
//! under which terms are tested.
//!
//! ```
//! use ordinate_core::Silent;
//! use ordinate_stats::Groups;
//! use ordinate_stats::model_matrix::{Basis, Formula, Predictor, build_term_columns};
//!
//! let habitat = Predictor::Factor(Groups::from_fn(12, |i| i % 3));
//! let depth = Predictor::Numeric((0..12).map(f64::from).collect());
//! let terms = build_term_columns(&Formula::parse("habitat * depth")?, &[habitat, depth], 12)?;
//! let mut basis = Basis::with_intercept(12);
//! let vector_ranges = terms.iter().map(|term| basis.add_terms([term], &Silent));
//! assert_eq!(vector_ranges.collect::<Result<Vec<_>, _>>()?, [0..2, 2..3, 3..5]);
//! # Ok::<(), ordinate_stats::Error>(())
//! ```

mod basis;
mod columns;
mod formula;
mod permutation;

pub use basis::Basis;
pub use columns::{Predictor, TermColumns, build_term_columns};
pub use formula::Formula;
pub use permutation::{ModelDesign, ModelPermutations, PlotModel};
