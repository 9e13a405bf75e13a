//! What the heading of a row or a column says about its role.

use crate::name_patterns::{is_feature, is_serial};
use crate::names::{split_words, to_key};

/// Defines a set of keywords as a function that compiles to a `match`, since it runs on every
/// taxon of a table.
macro_rules! define_keywords {
    ($name:ident: $($word:literal)+) => {
        fn $name(key: &str) -> bool {
            matches!(key, $($word)|+)
        }
    };
}

define_keywords!(is_site_word: "sample" "samples" "site" "sites" "plot" "plots" "station" "stations"
    "stand" "quadrat" "transect" "releve" "relevé" "location" "locality" "subject" "specimen" "trap"
    "subplot" "event");
define_keywords!(is_generic_id_word: "id" "uid" "name" "rownames" "rowname" "row");
define_keywords!(is_row_number_word: "" "no" "nr" "num" "number" "code" "obs");
define_keywords!(is_taxon_word: "species" "taxon" "taxa" "otu" "otus" "asv" "asvs" "esv" "zotu"
    "feature" "genus" "family" "clade" "scientific" "taxonomy" "spp" "sp" "representativesequence"
    "acceptedtaxon" "morphospecies" "taxonomicunit" "art" "arten" "especie" "espèce" "espécie"
    "soort" "latin" "commonname" "organism");
define_keywords!(is_lineage_word: "taxonomy" "consensuslineage" "lineage" "kingdom" "domain"
    "phylum" "class" "order" "family" "genus" "species" "taxon" "sequence" "confidence" "ncbitaxid"
    "cladetaxid");
define_keywords!(is_attribute_word: "length" "size" "abundance" "reads" "identity" "pident" "evalue"
    "bootstrap" "prevalence" "occurrences" "spread" "quality" "taxid" "aphiaid" "tsn" "tolerance");
define_keywords!(is_amount_word: "value" "count" "counts" "abundance" "abund" "cover" "n" "density"
    "biomass" "reads" "individuals" "freq" "number" "percentcover" "individualcount"
    "organismquantity");
define_keywords!(is_compound_total_word: "grandtotal" "subtotal" "rowtotal" "rowtotals" "rowsum"
    "rowsums" "columntotal" "coltotal" "colsum" "colsums" "totalcount" "totalabundance"
    "totalindividuals" "totalreads");
define_keywords!(is_totalled_word: "abundance" "count" "counts" "individuals" "reads" "number" "no"
    "taxa" "species" "cover" "of" "per");
define_keywords!(is_statistic_word: "total" "totals" "mean" "average" "median" "stdev" "richness"
    "speciesrichness" "spprich" "evenness" "diversity" "frequency");
define_keywords!(is_translated_total_word: "summe" "gesamt" "totaal" "totale" "somme");
define_keywords!(is_ambiguous_summary_word: "sum" "sums" "suma" "all" "avg" "sd" "se" "std" "min"
    "max" "var" "n" "count" "shannon" "simpson");
define_keywords!(is_remark_word: "note" "notes" "comment" "comments" "remark" "remarks" "taxonomy");
define_keywords!(is_descriptor_word: "lat" "lon" "long" "lng" "alt" "x" "y" "ph" "yr" "month" "day"
    "week" "date" "time" "doy" "season" "rep" "replicate" "block" "group" "habitat" "visit" "area"
    "age" "zone" "region" "batch" "numotus" "timepoint" "weight" "latdd" "londd" "longdd" "trt"
    "treat" "dose" "hour" "julian" "julianday" "patient" "sex" "bmi" "canopycover" "xcoord" "ycoord"
    "cruise" "haul" "round" "libsize" "librarysize" "nseqs" "nreads" "shannon" "simpson");
define_keywords!(is_descriptor_part: "elev" "depth" "utm" "temp" "year" "reads" "slope" "aspect"
    "effort" "volume" "distance" "treatment" "oxygen" "rainfall" "turbidity" "nitrate" "phosphate"
    "chlorophyll" "discharge" "velocity");
define_keywords!(is_unit_word: "m" "cm" "mm" "km" "mg" "ug" "µg" "kg" "ppm" "ppt" "psu" "ntu" "deg"
    "masl");

/// Removes a suffix such as that of `siteID` or `plot_no` from a key.
fn strip_id_suffix(key: &str) -> &str {
    let suffixes = ["ids", "id", "names", "name", "number", "num", "no", "nr", "code", "label"];
    let mut stems = suffixes.iter().filter_map(|suffix| key.strip_suffix(suffix));
    stems.find(|stem| !stem.is_empty()).unwrap_or(key)
}

fn matches_keyword(name: &str, is_keyword: impl Fn(&str) -> bool) -> bool {
    let key = to_key(name);
    is_keyword(&key) || is_keyword(strip_id_suffix(&key))
}

/// Whether the heading denotes samples or sites, or is a generic one such as `id`.
pub fn is_sample_heading(name: &str) -> bool {
    matches_keyword(name, |key| is_site_word(key) || is_generic_id_word(key))
}

/// Whether the heading denotes samples or sites, and cannot denote taxa.
pub fn is_site_heading(name: &str) -> bool {
    matches_keyword(name, is_site_word)
}

/// Whether the heading is empty, or one that a tool generates for an unnamed column.
pub fn is_blank_heading(name: &str) -> bool {
    matches!(name, "" | "X" | "...1" | "Unnamed: 0" | "index")
}

/// Whether the column holds free text, even if it is empty.
pub fn is_remark_heading(name: &str) -> bool {
    name.len() < 10 && !is_serial(name) && is_remark_word(&to_key(name))
}

/// Whether a first column with this heading holds ids, even if they are numbers.
pub fn is_id_heading(name: &str) -> bool {
    is_row_number_word(&to_key(name))
        || is_blank_heading(name)
        || ["ID", "Id", "_id", ".id", " id", "-id"].iter().any(|suffix| name.ends_with(suffix))
        || is_sample_heading(name)
        || is_taxon_heading(name)
}

/// Whether the column must hold a distinct id for each sample.
pub fn is_unique_heading(name: &str) -> bool {
    matches!(strip_id_suffix(&to_key(name)), "sample" | "id")
}

pub fn is_taxon_heading(name: &str) -> bool {
    matches_keyword(name, is_taxon_word)
}

/// Whether the column classifies taxa.
pub fn is_lineage_heading(name: &str) -> bool {
    is_lineage_word(&to_key(name))
}

/// Whether the column holds a rank above species.
pub fn is_rank_heading(name: &str) -> bool {
    matches!(strip_id_suffix(&to_key(name)), "genus" | "family" | "clade" | "taxonomy")
}

/// Whether the column holds the amounts of a long table.
pub fn is_amount_heading(name: &str) -> bool {
    is_amount_word(&to_key(name))
}

/// Whether the name can only denote totals, in any position: `Total reads`, `North Total`.
pub fn is_certain_total(name: &str) -> bool {
    if is_serial(name) || name.len() < "rowsum".len() || name.len() > 60 {
        return false;
    }
    let mut words = name.split([' ', '_', '.']);
    let starts_with_total = words.next().is_some_and(|word| word.eq_ignore_ascii_case("total"));
    (starts_with_total && words.next().is_some_and(|word| is_totalled_word(&to_key(word))))
        || name.ends_with(" Total")
        || is_compound_total_word(&to_key(name))
}

/// Whether the name denotes totals, unless it is a sample's name in the middle of a table.
pub fn is_total(name: &str) -> bool {
    ["total", "totals"].iter().any(|word| name.eq_ignore_ascii_case(word)) || is_certain_total(name)
}

/// Whether a name in the position of a taxon denotes totals.
pub fn is_total_of_taxa(name: &str) -> bool {
    is_total(name) || (name.len() <= 6 && is_translated_total_word(&to_key(name)))
}

/// Whether the name denotes a total or a statistic when it is at a table's edge.
pub fn is_summary(name: &str) -> bool {
    !is_serial(name) && (is_statistic_word(&to_key(name)) || is_certain_total(name))
}

/// Whether the name denotes a summary if the values agree. `Somme` is also a river.
pub fn is_possible_summary(name: &str) -> bool {
    name.len() <= 16 && !is_serial(name) && {
        let key = to_key(name);
        is_ambiguous_summary_word(&key) || is_translated_total_word(&key) || is_statistic_word(&key)
    }
}

/// Whether the name is that of a sample variable. Short keywords must be the whole name, since
/// `Lat.pra` and `Lon.per` are species.
pub fn is_descriptor(name: &str) -> bool {
    const SUBSTRINGS: [&str; 12] = [
        "latitude",
        "longitude",
        "elevation",
        "altitude",
        "easting",
        "northing",
        "temperature",
        "salinity",
        "conductivity",
        "moisture",
        "richness",
        "precipitation",
    ];
    if is_serial(name) || is_feature(name) {
        return false;
    }
    let key = to_key(name);
    let is_part = |word: &str| {
        let mut buffer = [0; 16];
        let Some(lowercase) = buffer.get_mut(..word.len()) else { return false };
        lowercase.copy_from_slice(word.as_bytes());
        lowercase.make_ascii_lowercase();
        str::from_utf8(lowercase).is_ok_and(is_descriptor_part)
    };
    is_descriptor_word(&key)
        || is_statistic_word(&key)
        || [&key, strip_id_suffix(&key)].iter().any(|k| is_site_word(k) || is_generic_id_word(k))
        || split_words(name).next().is_some_and(|word| word.eq_ignore_ascii_case("total"))
        || split_words(name).take(6).any(is_part)
        || name.split(|c: char| !c.is_alphabetic()).take(6).any(|word| word == "pH")
        || has_id_suffix(name)
        || (key.len() >= "altitude".len() && SUBSTRINGS.iter().any(|part| key.contains(part)))
}

/// Whether a unit of measurement follows the first word of the name.
pub fn has_unit(name: &str) -> bool {
    split_words(name).take(6).skip(1).any(is_unit_word)
}

/// Whether the name is that of a property of taxa, which no sample has.
pub fn is_attribute(name: &str) -> bool {
    !is_serial(name)
        && (is_summary(name)
            || is_lineage_heading(name)
            || is_attribute_word(&to_key(name))
            || has_id_suffix(name))
}

/// Whether a name ends in the word `id`, as `APHID` does not.
fn has_id_suffix(name: &str) -> bool {
    let Some(stem) = ["id", "ID", "Id"].iter().find_map(|suffix| name.strip_suffix(suffix)) else {
        return false;
    };
    stem.ends_with(['_', '.', ' ', '-'])
        || (!name.ends_with("id") && stem.ends_with(|c: char| c.is_ascii_lowercase()))
}
