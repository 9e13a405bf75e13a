//! The columns of a long table that hold the sample, the taxon and the amount.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use ordinate_core::SourceFormat;

use crate::error::{Ambiguity, ParameterFault, Problem, Result};
use crate::interner::list_distinct;
use crate::name_patterns::{exceeds_fraction, is_binomial};
use crate::number::{is_missing, is_text};
use crate::sheet::Sheet;
use crate::{headings, names};

/// The columns of a NEON data product.
pub struct NeonProduct {
    sample: &'static [&'static str],
    value: &'static str,
    /// The variable of the field data by which the amounts are divided.
    pub effort: Option<&'static str>,
}

const NEON_PRODUCTS: [NeonProduct; 4] = [
    NeonProduct {
        sample: &["sampleID"],
        value: "estimatedTotalCount",
        effort: Some("benthicArea"),
    },
    NeonProduct {
        sample: &["sampleID"],
        value: "adjCountPerBottle",
        effort: Some("towsTrapsVolume"),
    },
    NeonProduct { sample: &["plotID", "pointID", "eventID"], value: "clusterSize", effort: None },
    NeonProduct {
        sample: &["plotID", "subplotID", "endDate"],
        value: "percentCover",
        effort: None,
    },
];
const NEON_TAXON_COLUMNS: [&str; 3] = ["acceptedTaxonID", "taxonID", "scientificName"];

#[derive(Clone)]
pub struct Roles {
    pub format: SourceFormat,
    pub sample: Vec<usize>,
    pub taxon: Vec<usize>,
    /// Without an amount, each row is one individual.
    pub value: Option<usize>,
    /// Whether the roles rest only on common words in the header.
    pub is_guessed: bool,
    /// Whether a row may lack a taxon, as NEON's row for an empty sample does.
    pub allows_missing_taxon: bool,
    /// Whether the first part of the sample key may be missing.
    pub allows_missing_event: bool,
    pub neon_product: Option<&'static NeonProduct>,
}

impl Roles {
    pub fn new(sample: Vec<usize>, taxon: Vec<usize>, value: Option<usize>) -> Self {
        Self {
            format: SourceFormat::LongTable,
            sample,
            taxon,
            value,
            is_guessed: false,
            allows_missing_taxon: false,
            allows_missing_event: false,
            neon_product: None,
        }
    }

    /// Returns `None` if the table is not declared or recognized as long.
    pub fn detect(sheet: &Sheet) -> Result<Option<Self>> {
        /// No long table has more columns, so wide tables skip the search.
        const MAX_COLUMNS: usize = 300;
        let options = sheet.options;
        if let Some(declaration) = &options.long {
            return Self::parse(sheet, declaration).map(Some);
        }
        let is_wide =
            options.columns.is_some() || options.id.is_some() || sheet.names.len() > MAX_COLUMNS;
        let is_amount =
            |name: &String| headings::is_amount_heading(name) || find_neon_product(name).is_some();
        if is_wide || options.requires_pairs() || !sheet.names.iter().any(is_amount) {
            return Ok(None);
        }
        let roles = Self::detect_ecocomdp(sheet)?;
        Ok(roles.or_else(|| Self::detect_neon(sheet)).or_else(|| Self::detect_common_header(sheet)))
    }

    fn parse(sheet: &Sheet, declaration: &str) -> Result<Self> {
        let invalid = |fault| Problem::InvalidParameter { parameter: "long", fault };
        let resolve_key = |key: &str| -> Result<Vec<usize>> {
            let parts = sheet
                .find_exact_column(key)
                .map_or_else(|| key.split('+').collect(), |_| vec![key]);
            parts.into_iter().map(|part| sheet.resolve_column(part, "long")).collect()
        };
        let (sample, taxon, value) = match declaration.split(',').collect::<Vec<_>>()[..] {
            [sample, taxon] => (sample, taxon, None),
            [sample, taxon, value] => (sample, taxon, Some(sheet.resolve_column(value, "long")?)),
            _ => return Err(invalid(ParameterFault::LongSyntax(declaration.to_owned()))),
        };
        let (sample, taxon, mut seen) =
            (resolve_key(sample)?, resolve_key(taxon)?, HashSet::default());
        if let Some(&j) = sample.iter().chain(&taxon).chain(&value).find(|&&j| !seen.insert(j)) {
            return Err(invalid(ParameterFault::TwoRoles(sheet.locate_column(j))));
        }
        let allows_missing_taxon = sheet.find_column("uid").is_some();
        let neon_product = value.and_then(|j| find_neon_product(&sheet.names[j]));
        let neon_product = neon_product.filter(|_| Self::detect_neon(sheet).is_some());
        Ok(Self { allows_missing_taxon, neon_product, ..Self::new(sample, taxon, value) })
    }

    fn detect_neon(sheet: &Sheet) -> Option<Self> {
        let taxon = NEON_TAXON_COLUMNS.iter().find_map(|name| sheet.find_column(name))?;
        NEON_PRODUCTS.iter().find_map(|product| {
            let sample =
                product.sample.iter().map(|name| sheet.find_column(name)).collect::<Option<_>>()?;
            Some(Self {
                format: SourceFormat::Neon,
                allows_missing_taxon: true,
                neon_product: Some(product),
                ..Self::new(sample, vec![taxon], Some(sheet.find_column(product.value)?))
            })
        })
    }

    fn detect_ecocomdp(sheet: &Sheet) -> Result<Option<Self>> {
        let columns = ["event_id", "location_id", "taxon_id", "variable_name", "value"];
        let [Some(event), Some(location), Some(taxon), Some(measure), Some(value)] =
            columns.map(|name| sheet.find_column(name))
        else {
            return Ok(None);
        };
        let iterate = |column: usize| sheet.body.iter().map(move |row| row.cell(column));
        for column in [Some(measure), sheet.find_column("unit")].into_iter().flatten() {
            sheet.resources.check_cancelled()?;
            let values = list_distinct(iterate(column));
            if values.len() > 1 {
                let values = values.into_iter().map(Cow::into_owned).collect();
                return Err(
                    Ambiguity::Measures { column: sheet.locate_column(column), values }.into()
                );
            }
        }
        let (mut locations, mut missing_count, mut spans_locations) =
            (HashMap::default(), 0, false);
        for (event, location) in iterate(event).zip(iterate(location)) {
            sheet.resources.check_cancelled()?;
            missing_count += usize::from(event.is_empty() || is_missing(&event));
            spans_locations |= *locations.entry(event).or_insert(location.clone()) != location;
        }
        // A sample is an event at one location. Without an event, it is a location at one time.
        let time =
            sheet.find_column("datetime").or_else(|| sheet.find_column("observation_datetime"));
        let sample = match time.filter(|_| missing_count > 0) {
            Some(time) if missing_count == sheet.body.len() => vec![location, time],
            Some(time) => vec![event, location, time],
            None if spans_locations => vec![event, location],
            None => vec![event],
        };
        Ok(Some(Self {
            format: SourceFormat::Ecocomdp,
            allows_missing_event: sample.len() == 3,
            ..Self::new(sample, vec![taxon], Some(value))
        }))
    }

    /// Detects headers such as `sample,taxon,value` or `Site,Species,Count`.
    fn detect_common_header(sheet: &Sheet) -> Option<Self> {
        let find =
            |predicate: fn(&str) -> bool| sheet.names.iter().position(|name| predicate(name));
        let value = find(headings::is_amount_heading)?;
        let holds_binomials = |&j: &usize| {
            let cells: Vec<_> = sheet.body.iter().take(100).map(|row| row.cell(j)).collect();
            exceeds_fraction(&cells, 0.5, is_binomial)
        };
        let taxon =
            find(|name| headings::is_taxon_heading(name) && !headings::is_rank_heading(name))
                .or_else(|| {
                    let rank =
                        sheet.names.iter().rposition(|name| headings::is_taxon_heading(name))?;
                    (0..sheet.names.len()).find(holds_binomials).or(Some(rank))
                })
                // `melt` and `pivot_longer` give these names to the former columns.
                .or_else(|| {
                    find(|name| matches!(name, "variable" | "name"))
                        .filter(|_| sheet.names[value] == "value")
                })?;
        let sample =
            find(|name| headings::is_unique_heading(name) && headings::is_site_heading(name))
                .or_else(|| find(headings::is_site_heading))
                .filter(|&sample| sample != taxon && taxon != value)?;
        // A wide table may have a column for the host species, but then each sample has one row.
        let mut seen = HashSet::default();
        let repeats_samples = sheet.body.iter().any(|row| !seen.insert(row.cell(sample)));
        let is_long =
            repeats_samples || (sheet.names.len() == 3 && is_text(&sheet.body[0].cell(taxon)));
        is_long.then(|| Self {
            is_guessed: true,
            ..Self::new(vec![sample], complete_taxon_key(sheet, taxon), Some(value))
        })
    }

    /// Formats the roles as a value of the `long` option.
    pub fn to_declaration(&self, sheet: &Sheet) -> String {
        let format_column = |&j: &usize| {
            let name = &sheet.names[j];
            let is_selectable = !name.contains([',', '+'])
                && sheet.resolve_column(name, "long").is_ok_and(|k| k == j);
            if is_selectable && !name.is_empty() { name.clone() } else { (j + 1).to_string() }
        };
        let keys = [&self.sample[..], &self.taxon, self.value.as_slice()]
            .into_iter()
            .filter(|key| !key.is_empty());
        Vec::from_iter(keys.map(|key| Vec::from_iter(key.iter().map(format_column)).join("+")))
            .join(",")
    }
}

fn find_neon_product(value_name: &str) -> Option<&'static NeonProduct> {
    NEON_PRODUCTS.iter().find(|product| {
        product.value.len() <= value_name.len()
            && names::to_key(product.value) == names::to_key(value_name)
    })
}

/// Prefixes the genus to a column of epithets of which one occurs in several genera.
pub fn complete_taxon_key(sheet: &Sheet, taxon: usize) -> Vec<usize> {
    let is_species = names::to_key(&sheet.names[taxon]) == "species";
    let Some(genus) = sheet.find_column("genus").filter(|_| is_species) else { return vec![taxon] };
    let mut genera = HashMap::default();
    let mut pairs = sheet.body.iter().map(|row| (row.cell(taxon), row.cell(genus)));
    let is_shared =
        pairs.any(|(epithet, genus)| *genera.entry(epithet).or_insert(genus.clone()) != genus);
    if is_shared { vec![genus, taxon] } else { vec![taxon] }
}
