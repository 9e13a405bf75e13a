//! The lineages of taxa.

use std::collections::BTreeMap;

/// The ranks of a lineage that does not name them.
const STANDARD_RANKS: [&str; 7] =
    ["kingdom", "phylum", "class", "order", "family", "genus", "species"];
/// Whole names that mean that a rank is not assigned, in lower case.
const UNASSIGNED_NAMES: [&str; 6] =
    ["na", "nan", "unassigned", "unclassified", "unknown", "unidentified"];
/// Parts of placeholder names, in lower case.
const PLACEHOLDER_WORDS: [&str; 8] = [
    "uncultured",
    "unclassified",
    "unidentified",
    "unknown",
    "metagenome",
    "incertae",
    "ambiguous",
    "unassigned",
];

/// The lineage of each taxon: one name for each rank, highest first, and empty where unassigned.
///
/// ```
/// use ordinate_core::Taxonomy;
///
/// let taxonomy = Taxonomy::from_lineages([("asv1", "k__Bacteria; p__Firmicutes; c__")]);
/// assert_eq!(taxonomy.ranks(), ["kingdom", "phylum", "class"]);
/// assert_eq!(taxonomy.lineage("asv1").unwrap(), ["Bacteria", "Firmicutes", ""]);
/// assert_eq!(taxonomy.format_label("asv1").unwrap(), "Firmicutes (phylum)");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Taxonomy {
    ranks: Vec<String>,
    lineages: BTreeMap<String, Vec<String>>,
}

/// Whether `text` has the form of a lineage of several ranks.
pub fn is_lineage(text: &str) -> bool {
    text.contains(';') || (text.contains('|') && text.contains("__"))
}

/// Splits a prefix such as `g__` or `D_5__` from `field`.
fn split_prefix(field: &str) -> (&str, &str) {
    let field = field.trim();
    field.split_once("__").filter(|(prefix, _)| prefix.len() <= 4).unwrap_or(("", field))
}

fn expand_prefix(prefix: &str) -> Option<&'static str> {
    match prefix {
        "d" | "sk" => Some("domain"),
        "t" => Some("strain"),
        _ => STANDARD_RANKS.into_iter().find(|rank| rank[..1] == *prefix),
    }
}

/// Removes the prefix and mothur's confidence from `field`. Returns "" if it is unassigned.
fn normalize_name(field: &str) -> &str {
    let mut name = split_prefix(field).1;
    if let Some((start, confidence)) = name.strip_suffix(')').and_then(|s| s.rsplit_once('('))
        && confidence.parse::<f64>().is_ok()
    {
        name = start;
    }
    let name = name.trim_matches(['"', ' ']);
    let is_unassigned = name.ends_with("_unclassified")
        || UNASSIGNED_NAMES.iter().any(|word| name.eq_ignore_ascii_case(word));
    if is_unassigned { "" } else { name }
}

fn is_informative(name: &str) -> bool {
    let name = name.to_lowercase();
    !matches!(&*name, "" | "sp" | "sp.") && !PLACEHOLDER_WORDS.iter().any(|w| name.contains(w))
}

impl Taxonomy {
    /// Creates a taxonomy from each taxon's names at `ranks`. Prefixes such as `g__` and
    /// confidences are removed, and `NA`, `unclassified` and the like are unassigned.
    pub fn from_ranks<S: AsRef<str>>(
        ranks: impl IntoIterator<Item = impl AsRef<str>>,
        lineages: impl IntoIterator<Item = (impl Into<String>, impl IntoIterator<Item = S>)>,
    ) -> Self {
        let ranks = Vec::from_iter(ranks.into_iter().map(|rank| rank.as_ref().to_lowercase()));
        let lineages = lineages.into_iter().map(|(taxon, names)| {
            let names = names.into_iter().map(|name| normalize_name(name.as_ref()).to_owned());
            let padded = names.chain(std::iter::repeat(String::new())).take(ranks.len());
            (taxon.into(), padded.collect())
        });
        Self { lineages: lineages.collect(), ranks }
    }

    /// Creates a taxonomy from each taxon's lineage, whose names are separated by `;` or `|`. The
    /// ranks follow the prefixes, or else are kingdom to species.
    pub fn from_lineages<'s>(lineages: impl IntoIterator<Item = (&'s str, &'s str)>) -> Self {
        let split = |(taxon, text): (&'s str, &'s str)| {
            let separator = if text.contains(';') { ';' } else { '|' };
            (taxon, Vec::from_iter(text.trim().trim_end_matches(separator).split(separator)))
        };
        let mut lineages: Vec<_> = lineages.into_iter().map(split).collect();
        let get_rank = |field: &str| expand_prefix(split_prefix(field).0);
        let longest = lineages.iter().map(|(_, fields)| fields).max_by_key(|fields| {
            (fields.iter().filter_map(|field| get_rank(field)).count(), fields.len())
        });
        let longest = longest.cloned().unwrap_or_default();
        let rank_count = lineages.iter().map(|(_, fields)| fields.len()).max().unwrap_or(0);
        let offset = usize::from(longest.first().is_some_and(|name| name.starts_with("Root")));
        let mut ranks: Vec<String> = Vec::new();
        for index in 0..rank_count {
            let standard = index.checked_sub(offset).and_then(|i| STANDARD_RANKS.get(i).copied());
            let rank = longest.get(index).and_then(|field| get_rank(field)).or(standard);
            let rank = rank.filter(|rank| !ranks.iter().any(|used| used == rank));
            ranks.push(rank.map_or_else(|| format!("rank{}", index + 1), String::from));
        }
        // A lineage that omits a rank is aligned by its prefixes.
        for (_, fields) in &mut lineages {
            for index in 0..rank_count {
                let rank = fields.get(index).and_then(|field| get_rank(field));
                if rank.is_some_and(|rank| ranks[index + 1..].iter().any(|lower| lower == rank)) {
                    fields.insert(index, "");
                }
            }
        }
        Self::from_ranks(ranks, lineages)
    }

    /// The names of the ranks in lower case, highest first.
    pub fn ranks(&self) -> &[String] {
        &self.ranks
    }

    /// Returns the index of the rank with this name, prefix letter or 1-based position.
    pub fn find_rank(&self, name: &str) -> Option<usize> {
        let name = name.trim().to_lowercase();
        let find = |name: &str| self.ranks.iter().position(|rank| rank == name);
        let name = expand_prefix(&name).unwrap_or(&name);
        find(name).or_else(|| match name {
            "kingdom" => find("domain"),
            "domain" => find("kingdom"),
            _ => name.parse::<usize>().ok()?.checked_sub(1).filter(|&i| i < self.ranks.len()),
        })
    }

    /// The lineage of `taxon`. That of a collapsed taxon ends at its rank.
    pub fn lineage(&self, taxon: &str) -> Option<&[String]> {
        self.lineages.get(taxon).map(Vec::as_slice)
    }

    /// The taxa that have a lineage, in alphabetical order.
    pub fn taxa(&self) -> impl ExactSizeIterator<Item = &String> {
        self.lineages.keys()
    }

    /// Keeps the taxa for which `is_retained` holds.
    pub fn retain_taxa(&mut self, is_retained: impl Fn(&String) -> bool) {
        self.lineages.retain(|taxon, _| is_retained(taxon));
    }

    /// Adds the lineages of `other` for the taxa that have none, matching the ranks by name.
    pub fn merge(&mut self, other: &Self) {
        let indices = Vec::from_iter(self.ranks.iter().map(|rank| other.find_rank(rank)));
        for (taxon, names) in &other.lineages {
            let get_name = |&index: &Option<usize>| names.get(index?).cloned();
            let lineage = indices.iter().map(|index| get_name(index).unwrap_or_default());
            self.lineages.entry(taxon.clone()).or_insert_with(|| lineage.collect());
        }
    }

    /// Adds the ancestor of `taxon` at `rank_index` as a taxon, and returns its name, which is
    /// its whole lineage. Intermediate ranks above it, such as suborders, are omitted from the name,
    /// because checklists give them for only some members of a family.
    pub fn insert_ancestor(&mut self, taxon: &str, rank_index: usize) -> Option<String> {
        let lineage = self.lineage(taxon)?.get(..=rank_index)?;
        let is_principal = |rank: &String| {
            !["sub", "super", "infra", "tribe"].iter().any(|prefix| rank.starts_with(prefix))
        };
        let names = lineage.iter().zip(&self.ranks).enumerate();
        let names = names.filter(|&(index, (_, rank))| index == rank_index || is_principal(rank));
        let names = names.map(|(_, (name, _))| if name.is_empty() { "unclassified" } else { name });
        let ancestor = Vec::from_iter(names).join(";");
        if !self.lineages.contains_key(&ancestor) {
            self.lineages.insert(ancestor.clone(), lineage.to_vec());
        }
        Some(ancestor)
    }

    /// Whether `taxon` belongs to `query`: a name at any rank, `rank=name` or `p__name`, in any
    /// case. `rank=NA` matches the taxa that are unassigned at that rank.
    pub fn is_member(&self, taxon: &str, query: &str) -> bool {
        let (rank, name) = query.split_once('=').unwrap_or_else(|| split_prefix(query));
        let (name, lineage) = (normalize_name(name), self.lineage(taxon).unwrap_or_default());
        let is_match = |own: &String| {
            let [own, name] = [own, name].map(|text| text.trim_matches(['[', ']']));
            own.eq_ignore_ascii_case(name)
        };
        match self.find_rank(rank) {
            Some(index) => lineage.get(index).is_some_and(is_match),
            None if name.is_empty() => lineage.first().is_some_and(is_match),
            None => !query.contains('=') && lineage.iter().any(is_match),
        }
    }

    /// Returns the last informative name of `taxon`: a binomial for a species, and with its rank
    /// if that is above both the genus and the end of the lineage.
    pub fn format_label(&self, taxon: &str) -> Option<String> {
        let lineage = self.lineage(taxon)?;
        let index = lineage.iter().rposition(|name| is_informative(name))?;
        let (name, rank) = (&lineage[index], self.ranks.get(index)?.as_str());
        Some(match (rank, &lineage[..index]) {
            ("species", [.., genus]) if name.starts_with(char::is_lowercase) => {
                format!("{genus} {name}").trim_start().into()
            }
            ("species" | "genus", _) => name.clone(),
            _ if index + 1 == lineage.len() => name.clone(),
            _ => format!("{name} ({rank})"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_notations_of_classifiers_give_the_same_lineage() {
        for text in [
            "k__Bacteria; p__Firmicutes; c__",
            "d__Bacteria;p__Firmicutes;__",
            "D_0__Bacteria;D_1__Firmicutes;D_2__",
            "Bacteria(100);\"Firmicutes\"(98.5);Firmicutes_unclassified(98);",
            "k__Bacteria|p__Firmicutes|c__unclassified",
        ] {
            let taxonomy = Taxonomy::from_lineages([("a", text)]);
            assert_eq!(taxonomy.lineage("a").unwrap(), ["Bacteria", "Firmicutes", ""], "{text}");
            assert_eq!(["Kingdom", "p", "3"].map(|r| taxonomy.find_rank(r)), [0, 1, 2].map(Some));
        }
    }

    #[test]
    fn membership_and_labels_use_whole_names() {
        let taxonomy = Taxonomy::from_lineages([
            ("a", "k__Bacteria;p__Cyanobacteria/Chloroplast;f__F;g__[Prevotella];s__copri"),
            ("b", "k__Bacteria;f__Chloroplast;g__uncultured;s__gut_metagenome"),
            ("c", "Unassigned"),
        ]);
        let find = |query| {
            String::from_iter(["a", "b", "c"].into_iter().filter(|t| taxonomy.is_member(t, query)))
        };
        let queries = ["chloroplast", "g__Prevotella", "genus=F", "phylum=NA", "Unassigned", "x=F"];
        assert_eq!(queries.map(find), ["b", "a", "", "bc", "c", ""]);
        let labels = ["a", "b", "c"].map(|taxon| taxonomy.format_label(taxon).unwrap_or_default());
        assert_eq!(labels, ["[Prevotella] copri", "Chloroplast (family)", ""]);
    }
}
