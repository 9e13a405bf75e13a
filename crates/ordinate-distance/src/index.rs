use std::f64::consts::{LN_2, SQRT_2};
use std::fmt;
use std::str::FromStr;

use ordinate_core::Table;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::parse::{ParseError, is_same_name, parse_number};
use crate::summary::is_binary;

/// The exponent that Chen and others (2012) recommend.
const DEFAULT_UNIFRAC_ALPHA: f64 = 0.5;

/// A dissimilarity index, under its name in vegan's `vegdist`.
///
/// The serialized form is its text, except that bare `robust.aitchison` keeps the meaning that it
/// has in results of format 1 (no imputation), so the default is written `robust.aitchison:impute`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Index {
    /// The sum of absolute differences.
    Manhattan,
    /// The square root of the sum of squared differences.
    Euclidean,
    /// The mean relative difference over the taxa in either sample.
    Canberra,
    /// The root mean square relative difference over the taxa in either sample.
    Clark,
    /// Bray-Curtis; Sørensen when binary.
    #[default]
    Bray,
    /// Zero-adjusted Bray-Curtis: every sample also has one individual of a dummy taxon.
    Bray0,
    /// One minus the mean proportion of each sample that is shared with the other.
    Kulczynski,
    /// Jaccard when binary, else Ružička.
    Jaccard,
    /// The mean absolute difference, with each column scaled by its range.
    Gower,
    /// The mean absolute difference over the taxa in either sample.
    AltGower,
    /// Morisita's overlap of counts.
    Morisita,
    /// Horn's form of Morisita's index, for any abundances.
    Horn,
    /// Mountford's index, from the log series.
    Mountford,
    /// Raup-Crick: the probability of sharing at least as many taxa at random.
    Raup,
    /// Scaled binomial deviance.
    Binomial,
    /// Chao's Jaccard index, which allows for unseen shared taxa.
    Chao,
    /// Cao's CYd index.
    Cao,
    /// Euclidean distance once the columns are uncorrelated and have unit variance.
    Mahalanobis,
    /// The chi-square distance of correspondence analysis.
    Chisq,
    /// Euclidean distance between samples of unit length.
    Chord,
    /// Euclidean distance between the square roots of proportions.
    Hellinger,
    /// Euclidean distance between centred log ratios. As text, `aitchison:1` has a pseudocount.
    Aitchison {
        /// Added to every cell first.
        pseudocount: f64,
    },
    /// Euclidean distance between the centred log ratios of the non-zero values.
    RobustAitchison {
        /// Whether a table with zeros is replaced by its rank-3 completion, as in vegan. Otherwise
        /// a zero has a log ratio of 0; as text, `robust.aitchison:zero`.
        impute: bool,
    },
    /// Unweighted UniFrac: the share of the pair's branch length that leads to one sample only.
    Unifrac,
    /// Weighted UniFrac: the sum of branch lengths times differences in proportion.
    WeightedUnifrac,
    /// Weighted UniFrac, divided by its maximum for the pair.
    NormalizedUnifrac,
    /// Generalized UniFrac. As text, `generalized-unifrac:0.25` sets `alpha`.
    GeneralizedUnifrac {
        /// The exponent of a branch's abundance, from 0 to 1.
        alpha: f64,
    },
}

/// The valid input values of an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputDomain {
    /// Any finite numbers.
    Measurements,
    /// Non-negative numbers.
    Abundances,
    /// Non-negative integers.
    Counts,
    /// Non-negative numbers, reduced to presence or absence.
    Presences,
}

/// The properties of an index other than its formula.
struct Properties {
    name: &'static str,
    title: &'static str,
    input_domain: InputDomain,
    upper_bound: Option<f64>,
}

impl Index {
    /// Every index that needs only a table, with its default options.
    pub const ALL: [Self; 23] = [
        Self::Bray,
        Self::Bray0,
        Self::Jaccard,
        Self::Kulczynski,
        Self::Euclidean,
        Self::Manhattan,
        Self::Canberra,
        Self::Clark,
        Self::Gower,
        Self::AltGower,
        Self::Morisita,
        Self::Horn,
        Self::Mountford,
        Self::Raup,
        Self::Binomial,
        Self::Chao,
        Self::Cao,
        Self::Mahalanobis,
        Self::Chisq,
        Self::Chord,
        Self::Hellinger,
        Self::Aitchison { pseudocount: 0.0 },
        Self::RobustAitchison { impute: true },
    ];

    /// Every index that needs a tree, with its default options.
    pub const PHYLOGENETIC: [Self; 4] = [
        Self::Unifrac,
        Self::WeightedUnifrac,
        Self::NormalizedUnifrac,
        Self::GeneralizedUnifrac { alpha: DEFAULT_UNIFRAC_ALPHA },
    ];

    fn properties(self) -> Properties {
        use InputDomain::{Abundances, Counts, Measurements, Presences};
        let (name, title, input_domain, upper_bound) = match self {
            Self::Manhattan => ("manhattan", "Manhattan", Measurements, None),
            Self::Euclidean => ("euclidean", "Euclidean", Measurements, None),
            Self::Canberra => ("canberra", "Canberra", Measurements, Some(1.0)),
            Self::Clark => ("clark", "Clark", Abundances, Some(1.0)),
            Self::Bray => ("bray", "Bray-Curtis", Abundances, Some(1.0)),
            Self::Bray0 => ("bray0", "zero-adjusted Bray-Curtis", Abundances, Some(1.0)),
            Self::Kulczynski => ("kulczynski", "Kulczynski", Abundances, Some(1.0)),
            Self::Jaccard => ("jaccard", "Ružička (quantitative Jaccard)", Abundances, Some(1.0)),
            Self::Gower => ("gower", "Gower", Measurements, None),
            Self::AltGower => ("altGower", "alternative Gower", Measurements, None),
            Self::Morisita => ("morisita", "Morisita", Counts, Some(1.0)),
            Self::Horn => ("horn", "Horn-Morisita", Abundances, Some(1.0)),
            Self::Mountford => ("mountford", "Mountford", Presences, Some(LN_2)),
            Self::Raup => ("raup", "Raup-Crick", Presences, Some(1.0)),
            Self::Binomial => ("binomial", "binomial deviance", Abundances, None),
            Self::Chao => ("chao", "Chao", Counts, Some(1.0)),
            Self::Cao => ("cao", "Cao", Counts, None),
            Self::Mahalanobis => ("mahalanobis", "Mahalanobis", Measurements, None),
            Self::Chisq => ("chisq", "chi-square", Abundances, None),
            Self::Chord => ("chord", "chord", Abundances, Some(SQRT_2)),
            Self::Hellinger => ("hellinger", "Hellinger", Abundances, Some(SQRT_2)),
            Self::Aitchison { .. } => ("aitchison", "Aitchison", Abundances, None),
            Self::RobustAitchison { impute: true } => {
                ("robust.aitchison", "robust Aitchison", Abundances, None)
            }
            Self::RobustAitchison { impute: false } => {
                ("robust.aitchison", "unimputed robust Aitchison", Abundances, None)
            }
            Self::Unifrac => ("unifrac", "unweighted UniFrac", Presences, None),
            Self::WeightedUnifrac => ("weighted-unifrac", "weighted UniFrac", Abundances, None),
            Self::NormalizedUnifrac => {
                ("normalized-unifrac", "normalized weighted UniFrac", Abundances, None)
            }
            Self::GeneralizedUnifrac { .. } => {
                ("generalized-unifrac", "generalized UniFrac", Abundances, None)
            }
        };
        Properties { name, title, input_domain, upper_bound }
    }

    /// The name that `FromStr` accepts, without options.
    pub fn name(self) -> &'static str {
        self.properties().name
    }

    /// The name in running text, such as "Bray-Curtis".
    pub fn title(self) -> &'static str {
        self.properties().title
    }

    /// The valid input values.
    pub fn input_domain(self) -> InputDomain {
        self.properties().input_domain
    }

    /// The upper bound that samples without a shared taxon attain, if any; under `bray0` they only
    /// approach it. The lower bound is always 0.
    pub fn upper_bound(self) -> Option<f64> {
        self.properties().upper_bound
    }

    /// Whether the index needs a tree.
    pub fn is_phylogenetic(self) -> bool {
        Self::PHYLOGENETIC.iter().any(|index| index.name() == self.name())
    }

    /// Whether the automatic transformation applies.
    pub fn supports_autotransform(self) -> bool {
        use Index::{AltGower, Binomial, Bray, Canberra, Clark, Horn, Jaccard, Kulczynski};
        matches!(self, Bray | Jaccard | Kulczynski | Canberra | Clark | Horn | AltGower | Binomial)
    }

    /// Whether the quantitative form [depends on sample
    /// totals](Distance::depends_on_sample_totals).
    pub fn depends_on_sample_totals(self) -> bool {
        use Index::{AltGower, Binomial, Bray, Bray0, Canberra, Clark, Jaccard, Kulczynski};
        matches!(self, Bray | Bray0 | Jaccard | Kulczynski | Canberra | Clark | AltGower | Binomial)
    }

    /// Whether the index is defined for a sample whose values are all zero.
    pub fn allows_empty_samples(self) -> bool {
        use Index::{Aitchison, Bray0, Euclidean, Gower, Mahalanobis, Manhattan};
        matches!(self, Manhattan | Euclidean | Gower | Mahalanobis | Bray0 | Aitchison { .. })
    }
}

impl FromStr for Index {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let (name, option) =
            text.split_once(':').map_or((text, None), |(a, b)| (a, Some(b.trim())));
        let has_name =
            |index: &Self| is_same_name(index.name(), name) || is_same_name(index.title(), name);
        let indices = || Self::ALL.into_iter().chain(Self::PHYLOGENETIC);
        let index = indices().find(has_name).ok_or_else(|| ParseError::UnknownName {
            kind: "distance",
            name: name.into(),
            choices: indices().map(Self::name).collect(),
        })?;
        let Some(option) = option else { return Ok(index) };
        let (parsed, expected) = match index {
            Self::Aitchison { .. } => (
                parse_number(option, "pseudocount=")
                    .map(|pseudocount| Self::Aitchison { pseudocount }),
                "a pseudocount, as in aitchison:1",
            ),
            Self::RobustAitchison { .. } => {
                let impute = is_same_name(option, "impute");
                let is_valid = impute || is_same_name(option, "zero");
                (is_valid.then_some(Self::RobustAitchison { impute }), "impute or zero")
            }
            Self::GeneralizedUnifrac { .. } => (
                parse_number(option, "alpha=")
                    .filter(|&alpha| alpha <= 1.0)
                    .map(|alpha| Self::GeneralizedUnifrac { alpha }),
                "an exponent from 0 to 1, as in generalized-unifrac:0.5",
            ),
            _ => (None, "no options"),
        };
        parsed.ok_or_else(|| ParseError::InvalidOption { text: text.into(), expected })
    }
}

impl fmt::Display for Index {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Aitchison { pseudocount } if pseudocount != 0.0 => {
                write!(formatter, "{}:{pseudocount}", self.name())
            }
            Self::RobustAitchison { impute: false } => write!(formatter, "{}:zero", self.name()),
            Self::GeneralizedUnifrac { alpha } if alpha != DEFAULT_UNIFRAC_ALPHA => {
                write!(formatter, "{}:{alpha}", self.name())
            }
            _ => formatter.pad(self.name()),
        }
    }
}

impl Serialize for Index {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&match self {
            Self::RobustAitchison { impute: true } => format!("{self}:impute"),
            Self::RobustAitchison { impute: false } => self.name().into(),
            _ => self.to_string(),
        })
    }
}

impl<'de> Deserialize<'de> for Index {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Ok(match text.parse().map_err(serde::de::Error::custom)? {
            Self::RobustAitchison { .. } if !text.contains(':') => {
                Self::RobustAitchison { impute: false }
            }
            index => index,
        })
    }
}

/// An index and how it is applied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Distance {
    /// The index.
    pub index: Index,
    /// Reduce the table to presence and absence first.
    pub binary: bool,
    /// Compare each pair on the taxa that are not missing in either. Otherwise a missing cell is an
    /// error.
    pub pairwise: bool,
}

impl Distance {
    /// The quantitative form of `index`, on a table with no missing cells.
    pub fn new(index: Index) -> Self {
        Self { index, binary: false, pairwise: false }
    }

    /// Whether the automatic transformation applies.
    pub fn supports_autotransform(&self) -> bool {
        self.index.supports_autotransform() && !self.binary
    }

    /// Whether unequal sample totals alone make samples of equal composition dissimilar, under an
    /// abundance index for which proportions are valid input. False for binary, scale-invariant,
    /// count-based, log-ratio and measurement indices.
    pub fn depends_on_sample_totals(&self) -> bool {
        self.index.depends_on_sample_totals() && !self.binary
    }

    /// The name in running text, such as "binary Bray-Curtis dissimilarity".
    pub fn title(&self) -> String {
        use Index::*;
        let noun = match self.index {
            Jaccard if self.binary => return "Jaccard dissimilarity".into(),
            Binomial => "",
            Manhattan | Euclidean | Mahalanobis | Chisq | Chord | Hellinger => " distance",
            Aitchison { .. } | RobustAitchison { .. } => " distance",
            GeneralizedUnifrac { alpha } => &format!(" distance (α = {alpha})"),
            Unifrac | WeightedUnifrac | NormalizedUnifrac => " distance",
            _ => " dissimilarity",
        };
        format!("{}{}{noun}", if self.binary { "binary " } else { "" }, self.index.title())
    }

    /// Like [`Self::title`], but names `jaccard` by its binary form if `table`, the transformed
    /// input of the index, holds only 0 and 1.
    pub fn title_for_table(&self, table: &Table) -> String {
        let binary = self.binary || (self.index == Index::Jaccard && is_binary(table));
        Self { binary, ..*self }.title()
    }
}
