//! The record of what a transformation did.

use serde::{Deserialize, Serialize};

use crate::{Distance, Step};

/// One fact about an applied transformation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum TransformNote {
    /// [`Step::Auto`] was resolved. A `StepApplied` note follows for each of `steps`.
    Autotransform {
        /// The largest value in the table.
        maximum: f64,
        /// The selected steps; empty if `maximum` is at most 9.
        steps: Vec<Step>,
    },
    /// [`Step::Auto`] had no effect, because it does not apply to the index.
    AutotransformSkipped {
        /// The index.
        distance: Distance,
    },
    /// A step was applied.
    StepApplied {
        /// The step.
        step: Step,
        /// For `log` on non-integer values: the smallest positive value, by which all were divided.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        divisor: Option<f64>,
        /// For `alr`: the name of the reference taxon or sample.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reference_name: Option<String>,
    },
    /// `rclr` replaced the table by its low-rank completion.
    ZerosImputed {
        /// The number of zero or missing cells.
        cell_count: usize,
        /// The rank of the completed matrix.
        rank: usize,
    },
    /// `range` or `standardize` set constant samples to zero.
    ConstantSamples {
        /// Their ids.
        sample_ids: Vec<String>,
    },
    /// `range` or `standardize` set constant taxa to zero.
    ConstantTaxa {
        /// Their names.
        taxa: Vec<String>,
    },
}
