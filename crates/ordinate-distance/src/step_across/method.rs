use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::ParseError;

/// The path algorithm, named as in vegan's `stepacross`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PathMethod {
    /// Every pair gets its shortest path, even a pair that does not meet the criterion.
    #[default]
    Shortest,
    /// Only pairs that meet the criterion change, each in the first iteration that has a path
    /// through one intermediate sample.
    Extended,
}

impl PathMethod {
    const ALL: [Self; 2] = [Self::Shortest, Self::Extended];

    fn name(self) -> &'static str {
        if self == Self::Shortest { "shortest" } else { "extended" }
    }
}

impl FromStr for PathMethod {
    type Err = ParseError;

    fn from_str(name: &str) -> Result<Self, ParseError> {
        Self::ALL.into_iter().find(|method| method.name().eq_ignore_ascii_case(name)).ok_or_else(
            || {
                let choices = Self::ALL.map(Self::name).to_vec();
                ParseError::UnknownName { kind: "path", name: name.into(), choices }
            },
        )
    }
}

impl fmt::Display for PathMethod {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
