use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::parse::{ParseError, is_same_name, parse_number};

/// The margin of a standardization: vegan's `MARGIN` 1 or 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Margin {
    /// Each sample.
    Rows,
    /// Each taxon.
    Columns,
}

/// The treatment of zeros by [`Step::Rclr`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ZeroHandling {
    /// vegan's default: a table with zeros is replaced by its rank-3 completion.
    Impute,
    /// Zeros get a log ratio of 0. As text, `rclr:zero`.
    Keep,
    /// Zeros become missing cells. As text, `rclr:missing`.
    Missing,
}

/// One transformation, under its name in vegan's `decostand`.
///
/// As text it is a name and any options, joined by colons: `max`, `max:rows`, `log:10`, `clr:0.5`,
/// `alr:1:reference=3`.
///
/// The serialized form is the same text, except that bare `rrank` and `rclr` keep the meaning that
/// they have in results of format 1 (`rrank:max`, `rclr:zero`), so the defaults are written as
/// `rrank:count` and `rclr:impute`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// Under an abundance index: square root if the maximum exceeds 50, Wisconsin if it exceeds 9.
    Auto,
    /// No change.
    None,
    /// Square root.
    Sqrt,
    /// Fourth root.
    FourthRoot,
    /// ln(1 + x).
    Log1p,
    /// 1 + log(x) where x is above zero.
    Log {
        /// The base of the logarithm.
        base: f64,
    },
    /// Presence or absence.
    Pa,
    /// Taxa by their maxima, then samples by their totals.
    Wisconsin,
    /// Divide by the total.
    Total(Margin),
    /// Divide by the maximum.
    Max(Margin),
    /// Divide by the mean of the non-zero values.
    Frequency(Margin),
    /// Make the sum of squares 1.
    Normalize(Margin),
    /// Scale to the range 0 to 1.
    Range(Margin),
    /// Rank the non-zero values.
    Rank(Margin),
    /// Divide the ranks by the number of non-zero values.
    Rrank(Margin),
    /// Divide the ranks by the largest rank. As text, `rrank:max`.
    RrankByMax(Margin),
    /// Zero mean and unit variance.
    Standardize(Margin),
    /// Subtract the minimum.
    Shift(Margin),
    /// Square root of the proportion of the total.
    Hellinger(Margin),
    /// Divide by the total, and by the square root of the other margin's proportion of the grand
    /// total.
    ChiSquare(Margin),
    /// Centred log ratio.
    Clr {
        /// The margin within which values are centred.
        margin: Margin,
        /// Added to every cell first.
        pseudocount: f64,
    },
    /// Additive log ratio.
    Alr {
        /// The margin within which ratios are taken.
        margin: Margin,
        /// Added to every cell first.
        pseudocount: f64,
        /// The position of the denominator, from 1.
        reference: usize,
    },
    /// Centred log ratio of the non-zero values.
    Rclr {
        /// The margin within which values are centred.
        margin: Margin,
        /// The treatment of zeros.
        zeros: ZeroHandling,
    },
}

impl Step {
    /// Every step, with its default options.
    pub const ALL: [Self; 22] = [
        Self::Auto,
        Self::None,
        Self::Sqrt,
        Self::FourthRoot,
        Self::Log1p,
        Self::Log { base: 2.0 },
        Self::Pa,
        Self::Wisconsin,
        Self::Total(Margin::Rows),
        Self::Max(Margin::Columns),
        Self::Frequency(Margin::Columns),
        Self::Normalize(Margin::Rows),
        Self::Range(Margin::Columns),
        Self::Rank(Margin::Rows),
        Self::Rrank(Margin::Rows),
        Self::Standardize(Margin::Columns),
        Self::Shift(Margin::Columns),
        Self::Hellinger(Margin::Rows),
        Self::ChiSquare(Margin::Rows),
        Self::Clr { margin: Margin::Rows, pseudocount: 0.0 },
        Self::Alr { margin: Margin::Rows, pseudocount: 0.0, reference: 1 },
        Self::Rclr { margin: Margin::Rows, zeros: ZeroHandling::Impute },
    ];

    /// The name, without options.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::None => "none",
            Self::Sqrt => "sqrt",
            Self::FourthRoot => "fourthroot",
            Self::Log1p => "log1p",
            Self::Log { .. } => "log",
            Self::Pa => "pa",
            Self::Wisconsin => "wisconsin",
            Self::Total(_) => "total",
            Self::Max(_) => "max",
            Self::Frequency(_) => "frequency",
            Self::Normalize(_) => "normalize",
            Self::Range(_) => "range",
            Self::Rank(_) => "rank",
            Self::Rrank(_) | Self::RrankByMax(_) => "rrank",
            Self::Standardize(_) => "standardize",
            Self::Shift(_) => "shift",
            Self::Hellinger(_) => "hellinger",
            Self::ChiSquare(_) => "chi.square",
            Self::Clr { .. } => "clr",
            Self::Alr { .. } => "alr",
            Self::Rclr { .. } => "rclr",
        }
    }

    /// The name in running text, such as "square root".
    pub fn title(self) -> &'static str {
        match self {
            Self::Auto => "autotransform",
            Self::Sqrt => "square root",
            Self::FourthRoot => "fourth root",
            Self::Log1p => "ln(1 + x)",
            Self::Log { .. } => "logarithm",
            Self::Pa => "presence/absence",
            Self::Wisconsin => "Wisconsin",
            Self::Total(_) => "proportions",
            Self::Max(_) => "maximum",
            Self::Rrank(_) | Self::RrankByMax(_) => "relative rank",
            Self::Hellinger(_) => "Hellinger",
            Self::ChiSquare(_) => "chi-square",
            Self::Clr { .. } => "centred log ratio",
            Self::Alr { .. } => "additive log ratio",
            Self::Rclr { .. } => "robust centred log ratio",
            _ => self.name(),
        }
    }

    /// Whether the step removes the differences between sample totals, by scaling each sample or
    /// by reducing it to ranks, log ratios or presences. Resolve [`Self::Auto`] first, with
    /// [`crate::resolve_autotransform`].
    pub fn normalizes_sample_totals(self) -> bool {
        match self {
            Self::Pa | Self::Wisconsin => true,
            Self::Shift(_) => false,
            _ => self.margin() == Some(Margin::Rows),
        }
    }

    /// The margin of the step; `None` if it is elementwise or uses both margins.
    pub fn margin(mut self) -> Option<Margin> {
        self.margin_mut().copied()
    }

    fn margin_mut(&mut self) -> Option<&mut Margin> {
        match self {
            Self::Total(margin)
            | Self::Max(margin)
            | Self::Frequency(margin)
            | Self::Normalize(margin)
            | Self::Range(margin)
            | Self::Rank(margin)
            | Self::Rrank(margin)
            | Self::RrankByMax(margin)
            | Self::Standardize(margin)
            | Self::Shift(margin)
            | Self::Hellinger(margin)
            | Self::ChiSquare(margin)
            | Self::Clr { margin, .. }
            | Self::Alr { margin, .. }
            | Self::Rclr { margin, .. } => Some(margin),
            _ => None,
        }
    }

    fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|step| is_same_name(step.name(), name))
    }

    /// Applies `option`. Returns `None` if it is invalid for this step.
    fn set_option(&mut self, option: &str) -> Option<()> {
        match (option, self) {
            ("rows" | "samples", step) => *step.margin_mut()? = Margin::Rows,
            ("columns" | "taxa", step) => *step.margin_mut()? = Margin::Columns,
            ("impute", Self::Rclr { zeros, .. }) => *zeros = ZeroHandling::Impute,
            ("zero", Self::Rclr { zeros, .. }) => *zeros = ZeroHandling::Keep,
            ("missing", Self::Rclr { zeros, .. }) => *zeros = ZeroHandling::Missing,
            ("count", step @ &mut (Self::Rrank(margin) | Self::RrankByMax(margin))) => {
                *step = Self::Rrank(margin)
            }
            ("max", step @ &mut (Self::Rrank(margin) | Self::RrankByMax(margin))) => {
                *step = Self::RrankByMax(margin)
            }
            ("e", Self::Log { base }) => *base = std::f64::consts::E,
            (_, Self::Log { base }) => {
                *base = parse_number(option, "base=").filter(|&b| b > 1.0)?
            }
            (_, Self::Alr { reference, .. }) if option.starts_with("reference=") => {
                *reference = option["reference=".len()..].parse().ok().filter(|&r| r > 0)?;
            }
            (_, Self::Clr { pseudocount, .. } | Self::Alr { pseudocount, .. }) => {
                *pseudocount = parse_number(option, "pseudocount=")?;
            }
            _ => return None,
        }
        Some(())
    }

    fn describe_options(self) -> &'static str {
        match self {
            Self::Log { .. } => "a base above 1, as in log:10",
            Self::Clr { .. } => "rows, columns or a pseudocount, as in clr:1",
            Self::Alr { .. } => {
                "rows, columns, a pseudocount or a reference position, as in alr:1:reference=3"
            }
            Self::Rclr { .. } => "rows, columns, impute, zero or missing",
            Self::Rrank(_) | Self::RrankByMax(_) => "rows, columns, count or max",
            _ if self.margin().is_some() => "rows or columns",
            _ => "no options",
        }
    }

    /// Parses `text`, applying its options to `get_defaults` of the named step.
    fn parse_with_defaults(text: &str, get_defaults: fn(Self) -> Self) -> Result<Self, ParseError> {
        let mut parts = text.split(':').map(str::trim);
        let name = parts.next().unwrap_or_default();
        let mut step =
            Self::from_name(name).map(get_defaults).ok_or_else(|| ParseError::UnknownName {
                kind: "transformation",
                name: name.into(),
                choices: Self::ALL.map(Self::name).to_vec(),
            })?;
        for option in parts {
            let expected = step.describe_options();
            step.set_option(&option.to_lowercase())
                .ok_or_else(|| ParseError::InvalidOption { text: text.into(), expected })?;
        }
        Ok(step)
    }
}

impl FromStr for Step {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse_with_defaults(text, |step| step)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())?;
        if self.margin() != Self::from_name(self.name()).and_then(Self::margin) {
            formatter.write_str(if self.margin() == Some(Margin::Rows) {
                ":rows"
            } else {
                ":columns"
            })?;
        }
        if let Self::Clr { pseudocount, .. } | Self::Alr { pseudocount, .. } = *self
            && pseudocount != 0.0
        {
            write!(formatter, ":{pseudocount}")?;
        }
        match *self {
            Self::Log { base } if base != 2.0 => write!(formatter, ":{base}"),
            Self::Alr { reference, .. } if reference != 1 => {
                write!(formatter, ":reference={reference}")
            }
            Self::RrankByMax(_) => formatter.write_str(":max"),
            Self::Rclr { zeros: ZeroHandling::Keep, .. } => formatter.write_str(":zero"),
            Self::Rclr { zeros: ZeroHandling::Missing, .. } => formatter.write_str(":missing"),
            _ => Ok(()),
        }
    }
}

impl Serialize for Step {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = self.to_string();
        serializer.serialize_str(&match self {
            Self::Rrank(_) => text + ":count",
            Self::RrankByMax(_) => text.replace(":max", ""),
            Self::Rclr { zeros: ZeroHandling::Impute, .. } => text + ":impute",
            Self::Rclr { zeros: ZeroHandling::Keep, .. } => text.replace(":zero", ""),
            _ => text,
        })
    }
}

impl<'de> Deserialize<'de> for Step {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let get_stored_defaults = |step| match step {
            Self::Rrank(margin) => Self::RrankByMax(margin),
            Self::Rclr { margin, .. } => Self::Rclr { margin, zeros: ZeroHandling::Keep },
            step => step,
        };
        Self::parse_with_defaults(&String::deserialize(deserializer)?, get_stored_defaults)
            .map_err(serde::de::Error::custom)
    }
}
