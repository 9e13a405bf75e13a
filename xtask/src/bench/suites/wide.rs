//! Every feature at three sample counts against the fastest peer, in ascending order of speed-up.
//!
//! In a job, `$FORMAT` expands to the row's simulated table at the current sample count.

use anyhow::Result;

use super::distances::{INDICES, InputRequirement};
use super::models::MODELS;
use crate::bench::case::Case;
use crate::bench::comparison::{Comparison, ComparisonOutcome, Target};
use crate::bench::environment::Environment;
use crate::bench::inputs::MissingInput;
use crate::bench::row::{Cell, Row, format_thousands};

const SIZES: [usize; 3] = [30, 1_000, 10_000];
const TARGET: Target = Target::Speedup(2.0);
/// The maximum factor by which time and memory may grow for ten times the samples.
const QUADRATIC_GROWTH: f64 = 100.0;
const LINEAR_GROWTH: f64 = 10.0;

/// Name, table shape, task, peer packages and maximum growth.
type JobDefinition = (&'static str, &'static str, &'static str, &'static str, f64);

const COMMANDS: [JobDefinition; 24] = [
    ("nmds, sparse", "sparse", "nmds $long.csv", "vegan", QUADRATIC_GROWTH),
    ("nmds, dense", "dense", "nmds $csv", "vegan", QUADRATIC_GROWTH),
    ("nmds, 50,000 taxa", "wide", "nmds $long.csv", "vegan", QUADRATIC_GROWTH),
    ("nmds, ties", "ties", "nmds $csv --distance jaccard", "vegan", QUADRATIC_GROWTH),
    (
        "nmds, clustered, with tests",
        "clustered",
        "nmds $csv --metadata $meta.csv --group group",
        "vegan",
        QUADRATIC_GROWTH,
    ),
    ("nmds, long gradient", "long-gradient", "nmds $csv", "vegan", QUADRATIC_GROWTH),
    ("scree", "two-gradients", "scree $csv --permutations 19", "vegan", QUADRATIC_GROWTH),
    ("describe", "wide", "describe $long.csv", "", QUADRATIC_GROWTH),
    ("transform", "dense", "transform $csv --transform hellinger", "vegan", LINEAR_GROWTH),
    ("pcoa", "sparse", "pcoa $long.csv", "vegan skbio", QUADRATIC_GROWTH),
    ("pca", "dense", "pca $csv", "R numpy", LINEAR_GROWTH),
    ("cluster", "clustered", "cluster $csv --method average", "scipy vegan", QUADRATIC_GROWTH),
    ("cluster, Ward", "ties", "cluster $csv --method ward", "scipy vegan", QUADRATIC_GROWTH),
    ("permanova", "clustered", "permanova $csv $$ --terms group", "vegan skbio", QUADRATIC_GROWTH),
    (
        "permanova, three terms",
        "sparse",
        "permanova $long.csv $$ --terms group+block+noise",
        "vegan",
        QUADRATIC_GROWTH,
    ),
    (
        "dispersion",
        "clustered",
        "dispersion $csv $$ --group group --no-bias-adjust",
        "vegan skbio",
        QUADRATIC_GROWTH,
    ),
    ("anosim", "ties", "anosim $csv $$ --group group", "vegan skbio", QUADRATIC_GROWTH),
    ("mrpp", "long-gradient", "mrpp $csv $$ --group group", "vegan", QUADRATIC_GROWTH),
    ("simper", "ties", "simper $csv $$ --group group", "vegan", QUADRATIC_GROWTH),
    (
        "mantel",
        "two-gradients",
        "mantel $csv $narrow.csv --permutations 99",
        "vegan skbio",
        QUADRATIC_GROWTH,
    ),
    (
        "procrustes",
        "two-gradients",
        "procrustes $nmds $pcoa --permutations 999",
        "vegan",
        LINEAR_GROWTH,
    ),
    (
        "envfit",
        "two-gradients",
        "envfit $nmds $$ --variables gradient1,gradient2,group",
        "vegan",
        LINEAR_GROWTH,
    ),
    (
        "rotate",
        "two-gradients",
        "rotate $nmds --metadata $meta.csv --along gradient2",
        "vegan",
        LINEAR_GROWTH,
    ),
    ("project", "two-gradients", "project $nmds $new.csv", "vegan", QUADRATIC_GROWTH),
];

/// Name, format and peers. Each table is read and written out again.
const TABLE_FORMATS: [(&str, &str, &str); 17] = [
    ("CSV", "csv", "R pandas"),
    ("TSV", "tsv", "pandas"),
    ("gzip", "csv.gz", "R pandas"),
    ("semicolons", "semicolon.csv", "pandas"),
    ("UTF-16", "utf16.tsv", "pandas"),
    ("long", "long.csv", "R pandas"),
    ("workbook", "xlsx", "pandas"),
    ("BIOM 1.0", "json.biom", "biom"),
    ("BIOM 2.1", "hdf5.biom", "biom"),
    ("BIOM classic", "classic.tsv", "biom"),
    ("QIIME 2 artefact", "qza", ""),
    ("mothur shared", "shared", ""),
    ("MetaPhlAn", "metaphlan.txt", ""),
    ("PC-ORD", "pcord.csv", ""),
    ("PRIMER", "primer.csv", ""),
    ("NEON portal", "neon.csv", ""),
    ("ecocomDP", "ecocomdp.csv", ""),
];

/// The same for matrices, each of which is read for a PCoA.
const MATRIX_FORMATS: [(&str, &str, &str); 3] = [
    ("square matrix", "square.tsv", "skbio"),
    ("mothur phylip", "phylip.dist", ""),
    ("mothur column", "column.dist", ""),
];

/// Name, task and peers.
const FIGURES: [(&str, &str, &str); 17] = [
    ("map, SVG", "plot $nmds --metadata $meta.csv --group group -o @out.svg", "R"),
    ("map, PNG", "plot $nmds --metadata $meta.csv --group group -o @out.png", "R"),
    ("map, PDF", "plot $nmds --metadata $meta.csv --group group -o @out.pdf", "R"),
    (
        "map, every layer",
        "plot $nmds --metadata $meta.csv --group group --hulls --spiders --ellipses sd --species 20 \
         --size goodness --fit gradient1,gradient2 --labels sample -o @out.svg",
        "",
    ),
    ("map, facets", "plot $nmds --group group --facets -o @out.svg", ""),
    ("PCA biplot", "plot $pca -o @out.svg", ""),
    ("PCoA biplot", "plot $pcoa --figure biplot -o @out.svg", ""),
    ("eigenvalues", "plot $pcoa --figure eigenvalues -o @out.svg", ""),
    ("Shepard diagram", "plot $nmds --figure shepard -o @out.svg", ""),
    ("stress by start", "plot $nmds --figure starts -o @out.svg", ""),
    ("stress by iteration", "plot $nmds --figure iterations -o @out.svg", ""),
    ("scree plot", "plot $scree -o @out.svg", ""),
    ("dendrogram", "plot $cluster -o @out.svg", ""),
    ("heat map", "plot $nmds --figure heatmap -o @out.svg", ""),
    (
        "pairs plot",
        "plot $nmds --figure pairs --metadata $meta.csv --group group \
         --variables NMDS1,NMDS2,gradient1,gradient2 -o @out.svg",
        "",
    ),
    ("abundance classes", "plot $describe -o @out.svg", ""),
    ("richness", "plot $describe --figure richness -o @out.svg", ""),
];

const LIBRARY: [JobDefinition; 5] = [
    ("nmds", "clustered", "nmds $csv", "vegan", QUADRATIC_GROWTH),
    ("dist", "sparse", "dist $long.csv", "scipy parallelDist", QUADRATIC_GROWTH),
    ("pcoa", "clustered", "pcoa $csv", "skbio", QUADRATIC_GROWTH),
    ("cluster", "clustered", "cluster $csv --method average", "scipy", QUADRATIC_GROWTH),
    ("permanova", "clustered", "permanova $csv $$ --terms group", "skbio", QUADRATIC_GROWTH),
];

pub fn create_cases() -> Vec<Case> {
    let mut cases = Vec::new();
    let mut add_case = |table, name: &str, shape, task: &str, peers, max_growth| {
        let task = task.replace("$$", "--metadata $meta.csv --permutations 99");
        let job = JobTemplate { is_library: table == "Library", shape, task, peers, max_growth };
        cases.push(Case::new(table, name, move |environment| job.measure_row(environment)));
    };
    for (name, shape, task, peers, max_growth) in COMMANDS {
        add_case("Commands", name, shape, task, peers, max_growth);
    }
    for (index, requirement, peers) in INDICES {
        let (shape, format) = match requirement {
            InputRequirement::Abundances | InputRequirement::Counts => ("clustered", "csv"),
            InputRequirement::Measurements => ("dense", "narrow.csv"),
        };
        // Start-up and output dominate the time, so a third package would not change the result.
        let peers = if peers.contains("scipy") { "scipy vegan" } else { "vegan" };
        add_case(
            "Indices",
            index,
            shape,
            &format!("dist ${format} --distance {index}"),
            peers,
            QUADRATIC_GROWTH,
        );
    }
    for (name, flags, peer) in MODELS {
        add_case(
            "Models",
            name,
            "two-gradients",
            &format!("nmds $csv {flags}"),
            peer,
            QUADRATIC_GROWTH,
        );
    }
    for (name, format, peers) in TABLE_FORMATS {
        add_case(
            "Formats",
            name,
            "two-gradients",
            &format!("transform ${format}"),
            peers,
            LINEAR_GROWTH,
        );
    }
    for (name, format, peers) in MATRIX_FORMATS {
        add_case(
            "Formats",
            name,
            "two-gradients",
            &format!("pcoa ${format}"),
            peers,
            QUADRATIC_GROWTH,
        );
    }
    for (name, task, peers) in FIGURES {
        add_case("Figures", name, "two-gradients", task, peers, QUADRATIC_GROWTH);
    }
    for (name, shape, task, peers, max_growth) in LIBRARY {
        add_case("Library", name, shape, &format!("{task} --in-memory"), peers, max_growth);
    }
    cases
}

/// A job parameterized by sample count.
struct JobTemplate {
    is_library: bool,
    shape: &'static str,
    task: String,
    peers: &'static str,
    max_growth: f64,
}

impl JobTemplate {
    fn create_comparison(&self, sample_count: usize) -> Comparison {
        let task = self.task.replace('$', &format!("@sim/{}-{sample_count}.", self.shape));
        let writes_stdout = ["dist ", "transform "].iter().any(|command| task.starts_with(command));
        let ordinate = match (self.is_library, writes_stdout || task.contains(" -o ")) {
            (true, _) => format!("library {task}"),
            (false, true) => format!("ordinate {task}"),
            (false, false) => format!("ordinate {task} -o @out"),
        };
        Comparison::new(ordinate, &[TARGET]).with_peers(self.peers, &task).with_peer_timeout()
    }

    fn measure_row(&self, environment: &mut Environment<'_>) -> Result<Row> {
        let mut row = Row::default();
        let mut outcomes: Vec<ComparisonOutcome> = Vec::new();
        for sample_count in SIZES {
            let size = format_thousands(sample_count);
            match self.create_comparison(sample_count).run(environment) {
                Ok(outcome) => {
                    row.set_cell(
                        format!("Time at {size}"),
                        Cell::from_seconds(outcome.ordinate.seconds),
                    );
                    row.set_cell(format!("Speed-up at {size}"), format_speedup(&outcome));
                    if !self.peers.is_empty() {
                        let (target, met) = outcome.evaluate_target(TARGET);
                        row.add_target(format!("{target} at {size}"), met);
                    }
                    row.errors.extend_from_slice(&outcome.errors);
                    outcomes.push(outcome);
                }
                Err(error) if error.is::<MissingInput>() => break,
                Err(error) => row.errors.push(format!("{error:#}")),
            }
        }
        if let [_, small, large] = &outcomes[..] {
            let time = large.ordinate.seconds / small.ordinate.seconds;
            let memory = large.ordinate.peak_bytes / small.ordinate.peak_bytes;
            row.set_cell("Peak memory", Cell::from_bytes(large.ordinate.peak_bytes));
            row.set_cell("Time growth", Cell::from_ratio(time));
            row.set_cell("Memory growth", Cell::from_ratio(memory));
            row.add_target(
                format!("growth ≤ {}×", self.max_growth),
                time.max(memory) <= self.max_growth,
            );
        }
        // A timed-out peer gives only a lower bound of the speed-up, so it is not used for sorting.
        let completed = outcomes
            .iter()
            .filter(|f| f.fastest_peer.as_ref().is_some_and(|r| !r.measurement.timed_out));
        row.rank =
            completed.filter_map(|outcome| outcome.compute_speedup()?.value).reduce(f64::min);
        Ok(row)
    }
}

/// Formats the speed-up, followed by the peer's package.
fn format_speedup(outcome: &ComparisonOutcome) -> Option<Cell> {
    Some(
        outcome
            .compute_speedup()?
            .with_affixes("", &format!(" {}", outcome.fastest_peer.as_ref()?.package)),
    )
}
