//! The NEON benchmark tables, from the R package neonDivData (Daijiang Li and others; CC0), which
//! standardises data of the US National Ecological Observatory Network.

mod convert;
mod frame;
mod source;

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use self::convert::{Survey, write_csv};
use self::frame::DataFrame;
use self::source::{Origin, Source};
use crate::workspace;

const URL: &str = "https://raw.githubusercontent.com/daijiang/neonDivData/\
                   28914503675a1b26dea10b53207b3cc58b16fb46/data";

const SITES: Source = Source {
    file: "neon_sites.rda",
    sha256: "e1d72d7edd2ffb4bad1e006fdc807082c325d564e02c7a926aa8f9dbe5596a43",
};

struct Product {
    name: &'static str,
    source: Source,
    /// The sample variables that not every product has.
    variables: &'static [&'static str],
    /// Also write `NAME_rich`, of the samples with at least this many taxa.
    rich_min_richness: Option<usize>,
}

const PRODUCTS: [Product; 5] = [
    Product {
        name: "zooplankton",
        source: Source {
            file: "data_zooplankton.rda",
            sha256: "9097ed1814d38377fbae838390f1a403f1bbcfa2e3e6972e1543a91c29682bd0",
        },
        variables: &["waterBody", "samplerType"],
        rich_min_richness: None,
    },
    Product {
        name: "algae",
        source: Source {
            file: "data_algae.rda",
            sha256: "6350c8d30b7e1a48f63348c5eebd8ab391b9e8513629111b759ef5dfa9765734",
        },
        variables: &["waterBody", "habitatType", "algalSampleType"],
        rich_min_richness: None,
    },
    Product {
        name: "macroinvertebrates",
        source: Source {
            file: "data_macroinvertebrate.rda",
            sha256: "c5361d29aa2e91f78fb7e22be3c8aad2f8051e7ed07e45dda02f586e81520158",
        },
        variables: &["waterBody", "habitatType", "samplerType"],
        rich_min_richness: Some(20),
    },
    Product {
        name: "mosquitoes",
        source: Source {
            file: "data_mosquito.rda",
            sha256: "6275701484aaa0bcce0c629958c219f5beee1d28f0e498cc88aae30851568099",
        },
        variables: &["nlcdClass"],
        rich_min_richness: None,
    },
    Product {
        name: "beetles",
        source: Source {
            file: "data_beetle.rda",
            sha256: "6740a5596f34eb676080c95a2921b9f54f67673d77c2adbbed7d192f80f65e5b",
        },
        variables: &["nlcdClass"],
        rich_min_richness: None,
    },
];

#[derive(clap::Args)]
pub struct Args {
    /// Read neonDivData's `.rda` files from this directory instead of downloading them
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// The output directory
    #[arg(short, long = "output", value_name = "DIR", default_value_os_t = get_default_directory())]
    output_directory: PathBuf,
}

/// Returns the default output directory, which is also the benchmarks' default input.
pub fn get_default_directory() -> PathBuf {
    workspace::get_target_directory().join("neon")
}

pub fn run(args: &Args) -> Result<()> {
    let cache = args.output_directory.join("source");
    let origin = match &args.from {
        Some(directory) => Origin::Directory(directory),
        None => Origin::Download { url: URL, cache: &cache },
    };
    let sites = DataFrame::parse(&SITES.read_verified(origin)?)?;
    fs::create_dir_all(&args.output_directory)?;
    for Product { name, source, variables, rich_min_richness } in &PRODUCTS {
        let frame = DataFrame::parse(&source.read_verified(origin)?)?;
        let survey = Survey::new(&frame)?;
        let create_path =
            |suffix: &str| args.output_directory.join(format!("{name}{suffix}.csv.gz"));
        write_csv(&create_path(""), &survey.build_long_table(0))?;
        write_csv(&create_path("_samples"), &survey.build_sample_table(&sites, variables)?)?;
        if let Some(richness) = rich_min_richness {
            write_csv(&create_path("_rich"), &survey.build_long_table(*richness))?;
        }
        println!("{}", create_path("").display());
    }
    println!("Credit NEON (RELEASE-2025) and neonDivData (Daijiang Li and others).");
    Ok(())
}
