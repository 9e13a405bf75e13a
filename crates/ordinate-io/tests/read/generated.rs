//! Counts wrong refusals and misreads over seeded, generated tables.

use std::collections::BTreeMap;

use ordinate_core::{SeededRng, create_rng};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::*;

const TABLE_COUNT: u64 = 500;

fn choose<'a>(rng: &mut SeededRng, options: &'a str) -> &'a str {
    options.split('|').collect::<Vec<_>>().choose(rng).unwrap()
}

fn create_word(rng: &mut SeededRng, endings: &str) -> String {
    let syllables = (0..rng.random_range(1..4))
        .map(|_| choose(rng, "bra|cor|del|fu|gal|hy|lim|nor|pe|sti|tru|ve"));
    syllables.collect::<String>() + choose(rng, "b|d|l|m|n|r|t") + choose(rng, endings)
}

fn capitalize(word: String) -> String {
    word[..1].to_uppercase() + &word[1..]
}

fn create_names(count: usize, mut create: impl FnMut(usize) -> String) -> Vec<String> {
    let mut names = Vec::new();
    while names.len() < count {
        let name = create(names.len() + 1);
        names.extend((!names.contains(&name)).then_some(name));
    }
    names
}

/// Samples × taxa along a gradient, with log-normal abundances.
struct Community {
    sample_ids: Vec<String>,
    taxa: Vec<String>,
    /// The cells of each taxon.
    columns: Vec<Vec<f64>>,
    /// Whether the names on some edge show what it holds.
    has_informative_names: bool,
}

impl Community {
    fn new(rng: &mut SeededRng) -> Self {
        let (sample_count, taxon_count) = (rng.random_range(6..40), rng.random_range(8..50));
        let (taxon_style, sample_style) = (rng.random_range(0..8), rng.random_range(0..5));
        let separator = choose(rng, " |_|.");
        let taxa = create_names(taxon_count, |number| {
            let genus = capitalize(create_word(rng, "a|us|um|is|ella"));
            let epithet = create_word(rng, "a|us|ensis|ata|ii");
            match taxon_style {
                0 | 1 => format!("{genus}{separator}{epithet}"),
                2 => genus,
                3 => format!("{}{}", &genus[..4], &epithet[..4]),
                4 => format!("OTU{number}"),
                5 => format!("{genus}idae"),
                6 => format!("{}{}{}", &genus[..2], &epithet[..2], &genus[3..4]).to_uppercase(),
                _ => capitalize(create_word(rng, "fly|bird|wort| grass|fish")),
            }
        });
        let sample_ids = create_names(sample_count, |number| match sample_style {
            0 => format!("R{number:02}"),
            1 => format!("Site {number}"),
            2 => format!("{}-{number}", choose(rng, "UP|LOW|MID")),
            3 => format!("2021-{:02}-{:02}", number / 28 + 5, number % 28 + 1),
            _ => capitalize(create_word(rng, "ford|ley| Creek|by|o|a")),
        });
        let (unit, niche_width) = (rng.random_range(0..6), rng.random_range(0.15..1.0));
        let mut columns: Vec<Vec<f64>> = (0..taxon_count)
            .map(|_| {
                let optimum: f64 = rng.random();
                let peak = (0..4).map(|_| rng.random_range(-0.6..1.9)).sum::<f64>().exp();
                let create_cell = |i: usize| {
                    let distance: f64 = (i as f64 / sample_count as f64 - optimum) / niche_width;
                    let count =
                        (peak * (-distance * distance).exp() * -rng.random::<f64>().ln()).floor();
                    match unit {
                        0 => count.min(1.0),
                        1 => (count + 1.0).log2().floor().min(9.0),
                        2 => (count / 0.093 * 100.0).round() / 100.0,
                        3 if count > 4.0 => (count / 4.0).round().min(100.0),
                        3 => count.min(2.0) / 4.0,
                        _ => count,
                    }
                };
                (0..sample_count).map(create_cell).collect()
            })
            .collect();
        if rng.random_ratio(1, 3) {
            columns.sort_by(|a, b| b.iter().sum::<f64>().total_cmp(&a.iter().sum()));
        }
        Self {
            sample_ids,
            taxa,
            columns,
            has_informative_names: taxon_style < 6 || sample_style < 4,
        }
    }

    fn to_table(&self) -> Table<'static> {
        Table::from_dense(self.taxa.clone(), self.sample_ids.clone(), &self.columns.concat())
            .transpose()
    }
}

fn format_csv(corner: &str, table: &Table) -> String {
    let mut csv = Vec::new();
    ordinate_io::write_table(&mut csv, table).unwrap();
    String::from_utf8(csv).unwrap().replacen("sample", corner, 1)
}

/// Returns a variable with a name that no keyword matches.
fn create_variable(rng: &mut SeededRng, community: &Community) -> (String, Vec<f64>) {
    let kind = rng.random_range(0..4);
    let create_cell = |i: usize| match kind {
        0 => rng.random_range(550..850) as f64 / 100.0,
        1 => 25.0,
        2 => {
            community.columns.iter().map(|c| c[i]).sum::<f64>().ceil() * 3.0
                + rng.random_range(500..5000) as f64
        }
        _ => rng.random_range(-900..300) as f64 / 10.0,
    };
    (
        ["Acidity", "Plot size", "Input", "Watertable"][kind].into(),
        (0..community.sample_ids.len()).map(create_cell).collect(),
    )
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Correct,
    /// Refused, with a remedy that gives the expected table.
    Remedied,
    Refused,
    Misread,
}

fn classify_outcome(text: &str, expected: &Table) -> Outcome {
    let is_expected = |input: Input| matches!(&input.data, Data::Table(table) if table == expected);
    let error = match read(text, "") {
        Ok(input) => return if is_expected(input) { Outcome::Correct } else { Outcome::Misread },
        Err(error) => error,
    };
    let remedies = error.remedies();
    let mut options =
        remedies.iter().filter_map(|remedy| ReadOptions::default().with_settings(&remedy.settings));
    let is_remedied = options.any(|options| {
        read_bytes("", text.into(), &options, &Default::default()).is_ok_and(is_expected)
    });
    if is_remedied { Outcome::Remedied } else { Outcome::Refused }
}

fn count_outcomes() -> BTreeMap<(&'static str, Outcome), usize> {
    let mut counts = BTreeMap::<(&str, Outcome), usize>::new();
    for index in 0..TABLE_COUNT {
        let rng = &mut create_rng(11, index);
        let mut community = Community::new(rng);
        let expected = community.to_table();
        let mut record = |layout, text: String| {
            let outcome = classify_outcome(&text, &expected);
            *counts.entry((layout, outcome)).or_default() += 1;
        };
        let corner = choose(rng, "site|sample|Plot|ID||Lake");
        record("ordinary", format_csv(corner, &expected));
        if community.has_informative_names {
            record(
                "transposed",
                format_csv(choose(rng, "species|Taxon|code|ID|"), &expected.transpose()),
            );
        }
        let get_mean =
            |column: &Vec<f64>| format!(",{:.3}", column.iter().sum::<f64>() / column.len() as f64);
        let means: String = community.columns.iter().map(get_mean).collect();
        record("mean row", format!("{}Overall{means}\n", format_csv(corner, &expected)));
        let (name, cells) = create_variable(rng, &community);
        let position = if rng.random() { 0 } else { community.taxa.len() };
        community.taxa.insert(position, name);
        community.columns.insert(position, cells);
        record("variable", format_csv(corner, &community.to_table()));
    }
    counts
}

#[test]
#[allow(clippy::print_stdout, reason = "docs/input.md quotes the counts")]
fn generated_layouts_are_rarely_refused_or_misread() {
    let counts = ExecutionContext::default().with_thread_count(1).unwrap().install(count_outcomes);
    let get_rate =
        |layout, outcome| *counts.get(&(layout, outcome)).unwrap_or(&0) as f64 / TABLE_COUNT as f64;
    let rates = [
        get_rate("ordinary", Outcome::Correct) >= 0.99,
        get_rate("ordinary", Outcome::Misread) == 0.0,
        get_rate("transposed", Outcome::Misread) <= 0.01,
        get_rate("mean row", Outcome::Misread) <= 0.01,
        get_rate("variable", Outcome::Misread) <= 0.03,
        get_rate("variable", Outcome::Refused) <= 0.02,
    ];
    println!("{counts:?}");
    assert_eq!(rates, [true; 6]);
}
