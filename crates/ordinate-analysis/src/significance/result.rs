//! What the results of all permutation tests share.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{PreparedDataset, Warning};

/// The level at which warnings and verdicts call a p value significant.
pub const SIGNIFICANCE_LEVEL: f64 = 0.05;

/// The result of a permutation test.
#[derive(Clone, Debug)]
pub struct TestResult<'a, T> {
    /// The data.
    pub data: PreparedDataset<'a>,
    /// The samples, variables and permutations.
    pub design: DesignSummary,
    /// The test's own numbers.
    pub statistics: T,
    /// What qualifies them.
    pub warnings: Vec<Warning>,
}

/// The statistics of one kind of test. Each serialises as named fields, some of which are tables.
pub trait TestStatistics: Serialize + DeserializeOwned + Send + Sync {
    /// The name of the analysis.
    const NAME: &'static str;
    /// The fields that are sequences of rows. An empty one is a table that was not requested.
    const TABLES: &'static [TableSchema];
}

/// A field of [`TestStatistics`] that is a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableSchema {
    /// The field's serialised name.
    pub name: &'static str,
    /// The serialised fields of a row that are its columns, in order.
    pub columns: &'static [&'static str],
    /// Whether it grows with the number of samples or taxa.
    pub is_large: bool,
}

impl TableSchema {
    pub(super) const fn new(name: &'static str, columns: &'static [&'static str]) -> Self {
        Self { name, columns, is_large: false }
    }

    pub(super) const fn large(name: &'static str, columns: &'static [&'static str]) -> Self {
        Self { name, columns, is_large: true }
    }
}

/// The samples, variables and permutations of a test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DesignSummary {
    /// The number of samples that were tested.
    #[serde(rename = "tested_samples")]
    pub sample_count: usize,
    /// The ids of the samples that were left out.
    #[serde(rename = "left_out")]
    pub excluded_ids: Vec<String>,
    /// How each variable was treated.
    pub variables: Vec<VariableSummary>,
    /// The permutations.
    pub permutations: PermutationSummary,
}

/// How a test treated one variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VariableSummary {
    /// Its name.
    pub name: String,
    /// Its role.
    #[serde(rename = "treated_as")]
    pub role: VariableRole,
    /// The levels of a factor that occur among the tested samples.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<String>,
    /// The number of samples in each level, if recorded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub level_sizes: Vec<usize>,
}

/// The role of a variable in a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum VariableRole {
    /// A quantity.
    Numeric,
    /// Groups.
    Factor,
}

/// The permutations of a test. Each p value has its own scheme and count in its outcome.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PermutationSummary {
    /// The number of permutations behind the first p value.
    pub count: usize,
    /// Whether those are all that the design allows.
    #[serde(rename = "complete")]
    pub is_complete: bool,
    /// The seed.
    pub seed: u64,
    /// The variable within whose levels permutations stay.
    pub strata: Option<String>,
    /// The variable whose levels were sampled repeatedly.
    pub plots: Option<String>,
}

/// The two groups of a pairwise comparison.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PairLabel {
    /// The first level, or the levels of an interaction cell joined by `:`.
    pub group1: String,
    /// The second.
    pub group2: String,
    /// The level of another factor to which the comparison is restricted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
}

impl PairLabel {
    /// Labels the level indices of a comparison, given the `levels` of each compared factor.
    pub(super) fn new(indices: &[Vec<usize>; 2], levels: &[&[String]]) -> Self {
        let [group1, group2] = indices.each_ref().map(|indices| {
            let names = indices.iter().zip(levels).map(|(&index, levels)| levels[index].as_str());
            names.collect::<Vec<_>>().join(":")
        });
        Self { group1, group2, within: None }
    }
}

impl std::fmt::Display for PairLabel {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} vs {}", self.group1, self.group2)?;
        self.within.iter().try_for_each(|level| write!(formatter, " in {level}"))
    }
}

/// Maps NaN to `None`.
pub(crate) fn to_optional(value: f64) -> Option<f64> {
    (!value.is_nan()).then_some(value)
}

/// The serde form of a ratio that may be infinite, such as the F of a perfect fit: a number,
/// `"Inf"`, `"-Inf"` or null.
pub(super) mod unbounded {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Form {
        Finite(f64),
        Infinite(String),
    }

    pub fn serialize<S: Serializer>(value: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
        let to_form = |value: f64| match value {
            f64::INFINITY => Form::Infinite("Inf".into()),
            f64::NEG_INFINITY => Form::Infinite("-Inf".into()),
            _ => Form::Finite(value),
        };
        value.map(to_form).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(source: D) -> Result<Option<f64>, D::Error> {
        let to_number = |form| match form {
            Form::Finite(value) => Ok(value),
            Form::Infinite(text) => text.parse().map_err(serde::de::Error::custom),
        };
        Option::deserialize(source)?.map(to_number).transpose()
    }
}
