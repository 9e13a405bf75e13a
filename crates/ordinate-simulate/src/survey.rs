//! The example survey: invertebrates of rivers and lakes.
//!
//! The first gradient runs from fast water (0) to deep, still water (4), and the second from
//! clean (0) to enriched (3). The families are real, and their optima loosely follow their habits.

use ordinate_core::{SeededRng, TableBuilder, create_rng};

use crate::community::{Community, build_metadata};
use crate::niche::{Niche, Position};
use crate::variates::{sample_normal, sample_poisson};

const SEED: u64 = 3;
const SITES_PER_HABITAT: usize = 8;

/// Name, site prefix and typical position.
const HABITATS: [(&str, &str, Position); 5] = [
    ("Mountain stream", "MS", [0.2, 0.5]),
    ("Gravel river", "GR", [1.0, 1.4]),
    ("Lowland river", "LR", [2.0, 2.3]),
    ("Upland lake", "UL", [2.7, 0.6]),
    ("Lowland lake", "LL", [3.5, 1.9]),
];

/// Name, the shift that low summer flows bring, and degrees of warming.
const SEASONS: [(&str, Position, f64); 3] =
    [("spring", [-0.1, -0.1], 0.0), ("summer", [0.1, 0.12], 6.0), ("autumn", [0.0, 0.0], 2.0)];

/// Name, optimum, tolerance and peak count.
const FAMILIES: [(&str, Position, f64, f64); 40] = [
    ("Aeshnidae", [3.2, 0.9], 0.8, 3.0),
    ("Asellidae", [2.8, 2.7], 0.9, 70.0),
    ("Baetidae", [0.7, 1.2], 1.2, 110.0),
    ("Blephariceridae", [-0.4, 0.1], 0.5, 14.0),
    ("Bithyniidae", [2.8, 2.5], 0.7, 18.0),
    ("Caenidae", [2.6, 1.6], 1.0, 35.0),
    ("Calopterygidae", [1.7, 2.2], 0.5, 7.0),
    ("Ceratopogonidae", [2.6, 1.2], 1.4, 8.0),
    ("Chaoboridae", [4.2, 2.0], 0.7, 45.0),
    ("Chironomidae", [2.8, 2.0], 2.0, 190.0),
    ("Chloroperlidae", [0.2, 0.2], 0.7, 16.0),
    ("Coenagrionidae", [3.3, 1.8], 0.9, 16.0),
    ("Corixidae", [3.6, 1.6], 0.9, 40.0),
    ("Dytiscidae", [3.0, 0.8], 1.0, 9.0),
    ("Elmidae", [0.8, 1.3], 0.9, 50.0),
    ("Ephemerellidae", [0.9, 1.5], 0.7, 36.0),
    ("Ephemeridae", [1.7, 1.5], 0.7, 10.0),
    ("Erpobdellidae", [2.2, 2.8], 0.9, 10.0),
    ("Gammaridae", [1.6, 1.8], 1.1, 80.0),
    ("Glossiphoniidae", [3.0, 2.5], 0.9, 7.0),
    ("Glossosomatidae", [0.5, 1.1], 0.6, 20.0),
    ("Haliplidae", [3.3, 2.0], 0.8, 6.0),
    ("Heptageniidae", [0.2, 0.7], 0.9, 65.0),
    ("Hydropsychidae", [1.0, 1.9], 0.8, 55.0),
    ("Leptoceridae", [2.5, 1.2], 0.9, 13.0),
    ("Leptophlebiidae", [2.6, 0.2], 0.8, 42.0),
    ("Leuctridae", [0.4, 0.4], 0.9, 40.0),
    ("Limnephilidae", [2.0, 0.6], 1.3, 15.0),
    ("Lymnaeidae", [3.0, 1.6], 1.1, 17.0),
    ("Naididae", [2.8, 3.0], 1.3, 110.0),
    ("Nemouridae", [1.2, 0.1], 1.1, 24.0),
    ("Perlidae", [0.0, 0.6], 0.6, 10.0),
    ("Phryganeidae", [3.2, 0.4], 0.7, 6.0),
    ("Planorbidae", [3.6, 2.2], 0.8, 26.0),
    ("Polycentropodidae", [2.3, 0.3], 0.9, 17.0),
    ("Rhyacophilidae", [0.1, 0.9], 0.8, 13.0),
    ("Sialidae", [3.0, 1.4], 0.9, 5.0),
    ("Simuliidae", [0.5, 1.6], 0.9, 85.0),
    ("Sphaeriidae", [3.0, 1.3], 1.3, 30.0),
    ("Unionidae", [2.3, 2.4], 0.6, 4.0),
];

/// The survey in `examples/`: 40 invertebrate families, counted in three seasons at 40 sites in
/// five habitats.
pub fn simulate_survey() -> Community {
    let rng = &mut create_rng(SEED, 0);
    let niches = FAMILIES.map(|(_, optimum, tolerance, peak)| Niche { optimum, tolerance, peak });
    let mut table = TableBuilder::new(FAMILIES.map(|(name, ..)| name.to_string()).to_vec());
    let mut rows = Vec::new();
    for (habitat, prefix, centre) in HABITATS {
        for number in 1..=SITES_PER_HABITAT {
            let site = format!("{prefix}{number}");
            let site_position = centre.map(|value| value + 0.24 * sample_normal(rng));
            for (season, shift, warming) in SEASONS {
                let position = [0, 1]
                    .map(|axis| site_position[axis] + shift[axis] + 0.08 * sample_normal(rng));
                let counts = niches
                    .iter()
                    .map(|niche| sample_poisson(niche.sample_abundance(position, 0.8, rng), rng));
                table.push(format!("{site}-{season}"), counts.enumerate());
                let [a, b, c, d] = sample_water_variables(position, warming, rng);
                rows.push([habitat.into(), site.clone(), season.into(), a, b, c, d]);
            }
        }
    }
    let names = ["habitat", "site", "season", "current", "temperature", "oxygen", "phosphorus"];
    Community { table: table.finish(), metadata: build_metadata(names, 3, &rows) }
}

/// Current (m/s), temperature (°C), oxygen (mg/l) and phosphorus (µg/l).
fn sample_water_variables(
    [stillness, enrichment]: Position,
    warming: f64,
    rng: &mut SeededRng,
) -> [String; 4] {
    let mut sample_error = |sd: f64| sd * sample_normal(rng);
    [
        format!("{:.2}", (0.95 - 0.36 * stillness + sample_error(0.06)).max(0.0)),
        format!("{:.1}", 5.0 + warming + stillness + 2.2 * enrichment + sample_error(0.9)),
        format!(
            "{:.1}",
            12.6 - 0.2 * warming - 0.5 * stillness - 1.2 * enrichment + sample_error(0.5)
        ),
        format!("{:.0}", (1.5 + 1.3 * enrichment + sample_error(0.3)).exp()),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_example_files_are_this_survey() {
        let survey = simulate_survey();
        let (table, sites) = (survey.to_wide_csv(), survey.to_metadata_csv());
        assert!(include_str!("../../../examples/survey.csv").lines().eq(table.lines()));
        assert!(include_str!("../../../examples/survey_sites.csv").lines().eq(sites.lines()));
    }
}
