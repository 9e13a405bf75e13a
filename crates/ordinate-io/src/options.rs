//! The caller's declarations about a file.

use std::fmt::{self, Display};
use std::str::FromStr;

use ordinate_core::{Setting, SettingValue};
use serde::{Deserialize, Serialize};

/// How to read a file. By default everything is inferred, and an ambiguous file is refused.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    /// What the file holds.
    pub input: Option<InputKind>,
    /// What the analysis expects a table's cells to be.
    pub expect: Expect,
    /// The data columns, such as `4-11` or `A:B,C`. The others become metadata. The named columns
    /// are not checked for variables among the taxa.
    pub columns: Option<String>,
    /// The id column, by name or 1-based index; `none` numbers the rows.
    pub id: Option<String>,
    /// The orientation.
    pub taxa_in_rows: Option<bool>,
    /// A long table's `SAMPLE,TAXON,VALUE` columns; `A+B` is a compound key.
    pub long: Option<String>,
    /// A workbook's sheet, by name or 1-based index.
    pub sheet: Option<String>,
    /// The rank to read from a table that stacks several.
    pub rank: Option<String>,
    /// The label to read from a mothur `.shared` file.
    pub label: Option<String>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// The scale of which the cells are codes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cover_scale: Option<CoverScale>,
    /// Values for other codes. They take precedence over `cover_scale`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recode: Option<Recoding>,
    /// What to do with repeated taxon names. `None` refuses them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duplicate_taxa: Option<DuplicateTaxa>,
    /// Whether the analysis uses only presence, so that cover codes need no scale.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub presence_only: bool,
    /// Whether to leave NEON amounts undivided by sampling effort.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_effort: bool,
    /// Whether the caller will use lineages. Then those of a long table are read too, and `rank`
    /// is ignored for a table that does not stack ranks.
    #[serde(skip)]
    pub needs_taxonomy: bool,
    /// The samples that the caller will drop. They are read, but need no metadata row or sampling
    /// effort, and do not affect the types of variables.
    #[serde(skip)]
    pub excluded_sample_ids: Vec<String>,
}

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InputKind {
    /// Samples and their taxa or variables.
    Table,
    /// Dissimilarities between samples.
    Distances,
    /// Similarities between samples, which are converted to dissimilarities.
    Similarities,
}

/// What an analysis expects a table's cells to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expect {
    /// Amounts of taxa. A column such as latitude is refused, and blanks may be absences.
    #[default]
    Abundances,
    /// Any numbers. Blanks are missing.
    Measurements,
    /// Numbers and text, as for Gower's index. A wide table gives [`Data::Mixed`](crate::Data).
    Mixed,
}

/// The decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// A cover-abundance scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CoverScale {
    /// `r`, `+`, `1` to `5`, and Barkman's `2m`, `2a` and `2b`.
    BraunBlanquet,
    /// `+` and `1` to `10`.
    Domin,
}

/// What to do with repeated taxon names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DuplicateTaxa {
    /// Add their amounts.
    Sum,
    /// Keep them as distinct taxa, with the suffixes `.1`, `.2`, …
    Keep,
}

/// Codes with their values, `None` for missing. Parsed from text such as `T=0.1,NC=NA`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recoding(pub Vec<(String, Option<f64>)>);

/// Implements `FromStr` and `Display` from the names of an enum's variants.
macro_rules! impl_names {
    ($type:ty, $expected:literal, $($variant:ident = $name:literal $(| $alias:literal)*),+) => {
        impl FromStr for $type {
            type Err = &'static str;

            fn from_str(name: &str) -> Result<Self, Self::Err> {
                match name {
                    $($name $(| $alias)* => Ok(Self::$variant),)+
                    _ => Err($expected),
                }
            }
        }

        impl Display for $type {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(match self { $(Self::$variant => $name),+ })
            }
        }
    };
}

impl_names!(
    InputKind,
    "expected table, distances or similarities",
    Table = "table",
    Distances = "distances",
    Similarities = "similarities"
);
impl_names!(Decimal, "expected point or comma", Point = "point" | ".", Comma = "comma" | ",");
impl_names!(
    CoverScale,
    "expected braun-blanquet or domin",
    BraunBlanquet = "braun-blanquet",
    Domin = "domin"
);
impl_names!(DuplicateTaxa, "expected sum or keep", Sum = "sum", Keep = "keep");

impl FromStr for Recoding {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected CODE=VALUE,…, where each VALUE is a finite number or NA";
        let mut codes: Vec<(String, Option<f64>)> = Vec::new();
        for item in text.split(',') {
            let (code, value) = item.rsplit_once('=').ok_or(EXPECTED)?;
            let value = match value.trim() {
                "NA" => None,
                value => Some(value.parse().ok().filter(|v: &f64| v.is_finite()).ok_or(EXPECTED)?),
            };
            if codes.iter().any(|(earlier, _)| earlier == code.trim()) {
                return Err("expected each code once");
            }
            codes.push((code.trim().to_owned(), value));
        }
        Ok(Self(codes))
    }
}

impl Display for Recoding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let items = self.0.iter().map(|(code, value)| match value {
            Some(value) => format!("{code}={value}"),
            None => format!("{code}=NA"),
        });
        formatter.write_str(&items.collect::<Vec<_>>().join(","))
    }
}

impl Decimal {
    pub(crate) fn to_byte(self) -> u8 {
        if self == Self::Point { b'.' } else { b',' }
    }
}

impl ReadOptions {
    /// Returns the options with `settings` applied, or `None` if one of them is a placeholder or
    /// is not a parameter of reading.
    pub fn with_settings(&self, settings: &[Setting]) -> Option<Self> {
        let mut options = self.clone();
        for Setting { parameter, value } in settings {
            match (*parameter, value) {
                ("taxa_in_rows", SettingValue::Present) => options.taxa_in_rows = Some(true),
                ("samples_in_rows", SettingValue::Present) => options.taxa_in_rows = Some(false),
                ("binary", SettingValue::Present) => options.presence_only = true,
                ("no_effort", SettingValue::Present) => options.no_effort = true,
                (parameter, SettingValue::Literal(text)) => match parameter {
                    "input" => options.input = Some(text.parse().ok()?),
                    "columns" => options.columns = Some(text.clone()),
                    "id" => options.id = Some(text.clone()),
                    "long" => options.long = Some(text.clone()),
                    "decimal" => options.decimal = Some(text.parse().ok()?),
                    "header" => options.header = Some(text == "yes"),
                    "cover_scale" => options.cover_scale = Some(text.parse().ok()?),
                    "duplicate_taxa" => options.duplicate_taxa = Some(text.parse().ok()?),
                    _ => return None,
                },
                _ => return None,
            }
        }
        Some(options)
    }

    pub(crate) fn expects_abundances(&self) -> bool {
        self.expect == Expect::Abundances
    }

    /// Whether the file is declared to hold distances or similarities.
    pub(crate) fn requires_pairs(&self) -> bool {
        matches!(self.input, Some(InputKind::Distances | InputKind::Similarities))
    }

    /// Whether the file may hold distances or similarities.
    pub(crate) fn allows_pairs(&self) -> bool {
        self.requires_pairs()
            || (self.input.is_none() && self.long.is_none() && self.cover_scale.is_none())
    }
}
