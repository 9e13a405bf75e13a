//! Feeds the readers mutated copies of `tests/samples`: `cargo xtask fuzz`.
//!
//! An input with a new kind of outcome joins the corpus, so mutations accumulate along new code
//! paths. Arguments: seconds, a seed, and a directory for failing inputs.

#![allow(clippy::print_stdout, reason = "this is a terminal program")]

use std::collections::{BTreeSet, HashSet};
use std::error::Error;
use std::io::{Cursor, Read, Write};
use std::path::Path;

use std::time::{Duration, Instant};
use std::{env, fs, panic};

use ordinate_core::{ExecutionContext, SeededRng, create_rng};
use ordinate_io::{Data, Input, MetadataFile, ReadOptions, read_bytes};
use rand::RngExt;
use rand::seq::IndexedRandom;

const WORDS: &str = ",~;~\t~ ~\n~\r~\n\n~\"~\"\"~#~# ~|~0~0,0,0,0,~0.0~1~-1~.~1,5~1.234~1e308~NA~<1~é~\u{feff}~\
                     4294967296~99999999999999999999~Total~Mean~sample~species~Year~A~B~Q~label~\
                     #q2:types~k__a|s__b~value~[~]~null~+~2a~#REF!~(I2,~/~F3.1~88~NaN~#q2:missing~a_b~Somme";
const OPTIONS: &str = r#""input":"table" "input":"distances" "input":"similarities" "expect":"mixed"
    "expect":"measurements" "columns":"2-" "columns":"1,3" "id":"2" "id":"none" "taxa_in_rows":true
    "taxa_in_rows":false "long":"1,2,3" "long":"3+1,2" "sheet":"1" "rank":"genus" "label":"0.03"
    "decimal":"comma" "header":true "header":false "cover_scale":"domin" "presence_only":true
    "duplicate_taxa":"sum" "duplicate_taxa":"keep" "recode":[["1",null],["A",2]]"#;

fn main() -> Result<(), Box<dyn Error>> {
    let [seconds, seed, output_directory] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("run this with `cargo xtask fuzz`".into());
    };
    let (end, output_directory) =
        (Instant::now() + Duration::from_secs(seconds.parse()?), Path::new(output_directory));
    let mut rng = create_rng(seed.parse()?, 0);
    let mut corpus = load_corpus()?;
    let original_count = corpus.len();
    fs::create_dir_all(output_directory)?;
    let mut last_input = fs::File::create(output_directory.join("last"))?;
    let (mut outcomes, mut run_count, mut failure_count) = (HashSet::new(), 0, 0);
    while Instant::now() < end {
        let candidate_count = if rng.random() { original_count } else { corpus.len() };
        let bytes = mutate_bytes(&corpus[rng.random_range(..candidate_count)], &mut rng);
        let choices: Vec<&str> = OPTIONS.split_whitespace().collect();
        let option_count = rng.random_range(0..4usize).saturating_sub(1);
        let fields = choices.sample(&mut rng, option_count).copied().collect::<Vec<_>>().join(",");
        let options: ReadOptions =
            serde_json::from_str(&format!("{{{fields}}}")).unwrap_or_default();
        // An abort cannot be caught, so the input is saved first.
        std::io::Seek::rewind(&mut last_input)?;
        last_input.write_all(&bytes).and_then(|()| last_input.set_len(bytes.len() as u64))?;
        let started = Instant::now();
        let outcome = panic::catch_unwind(|| summarize_outcome(&bytes, &options));
        let is_slow = started.elapsed() > Duration::from_secs(10);
        match outcome {
            Ok(outcome) if !is_slow => corpus.extend(outcomes.insert(outcome).then_some(bytes)),
            _ => {
                failure_count += 1;
                let path = output_directory.join(format!("failure-{failure_count}"));
                fs::write(&path, bytes)?;
                println!(
                    "{} with {{{fields}}}: {}",
                    path.display(),
                    if is_slow { "slow" } else { "panic" }
                );
            }
        }
        run_count += 1;
        if failure_count == 10 {
            break;
        }
    }
    println!("{run_count} inputs, {} kinds of outcome, {failure_count} failures", outcomes.len());
    if failure_count == 0 { Ok(()) } else { Err("some inputs failed".into()) }
}

fn load_corpus() -> Result<Vec<Vec<u8>>, Box<dyn Error>> {
    let mut samples = Vec::new();
    for kind in ["table", "distances"] {
        for file in
            fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(kind))?
        {
            let bytes = fs::read(file?.path())?;
            // A checksum would reject every mutation.
            let mut decompressed = Vec::new();
            let unpacked = flate2::read::GzDecoder::new(&bytes[..]).read_to_end(&mut decompressed);
            samples.push(if unpacked.is_ok() { decompressed } else { bytes });
        }
    }
    samples.sort();
    Ok(samples)
}

/// Reads the bytes as data and as metadata, and returns the words of the notes or the error.
fn summarize_outcome(bytes: &[u8], options: &ReadOptions) -> String {
    let context = ExecutionContext::default();
    let _ = MetadataFile::from_bytes("", bytes.to_vec(), &context)
        .map(|file| file.join(&["A".into(), "a_b".into()], &[]));
    let message = match read_bytes("", bytes.to_vec(), options, &context) {
        Ok(input) => validate_input(&input),
        Err(error) => error.to_string(),
    };
    let words = message.split(' ').filter(|word| word.bytes().all(|b| b.is_ascii_lowercase()));
    words.collect::<BTreeSet<_>>().into_iter().collect()
}

/// Panics unless the input is as valid as its documentation promises.
fn validate_input(input: &Input) -> String {
    let are_distinct = |names: &[String]| names.iter().collect::<HashSet<_>>().len() == names.len();
    let ids = input.data.sample_ids();
    assert!(!ids.is_empty() && are_distinct(ids));
    assert!(input.metadata.variables.iter().all(|variable| variable.sample_count() == ids.len()));
    match &input.data {
        Data::Table(table) => {
            assert!(are_distinct(table.taxa()) && !table.values().iter().any(|v| v.is_infinite()))
        }
        Data::Distances { triangle, .. } => {
            assert!(!triangle.values().iter().any(|&d| d < 0.0 || d.is_infinite()))
        }
        Data::Mixed { variables, .. } => {
            assert!(variables.variables.iter().all(|v| v.sample_count() == ids.len()))
        }
    }
    Vec::from_iter(input.notes.iter().map(ToString::to_string)).join(" ")
}

fn mutate_bytes(bytes: &[u8], rng: &mut SeededRng) -> Vec<u8> {
    if rng.random_ratio(9, 10)
        && let Ok(repacked) = mutate_member(bytes, rng)
    {
        return repacked;
    }
    let mut bytes = bytes.to_vec();
    let words: Vec<&str> = WORDS.split('~').collect();
    for _ in 0..1 << rng.random_range(0..4) {
        let at = rng.random_range(..=bytes.len());
        // Binary formats hold offsets, so their bytes are overwritten and never moved.
        let (is_binary, word) =
            (bytes.contains(&0), words[rng.random_range(..words.len())].bytes());
        let ends: &[u8] = if rng.random() { b",;\t \n\"<" } else { b"\n" };
        let start = bytes[..at].iter().rposition(|b| ends.contains(b)).map_or(0, |end| end + 1);
        let end = at + bytes[at..].iter().take_while(|b| !ends.contains(b)).count();
        let with_end = start..bytes.len().min(end + 1);
        match rng.random_range(0..if is_binary { 2 } else { 16 }) {
            0 | 1 if at < bytes.len() => {
                bytes[at] = [0, 1, 255, rng.random()][rng.random_range(..4usize)]
            }
            2 => bytes.truncate(at),
            3..6 => drop(bytes.splice(at..at, word)),
            6..9 => drop(bytes.splice(start..end, word)),
            9..11 => drop(bytes.drain(start..end)),
            11..14 => drop(bytes.drain(with_end)),
            _ => drop(bytes.splice(start..start, bytes[with_end].repeat(rng.random_range(1..4)))),
        }
    }
    bytes
}

/// Mutates one member of a zip archive.
fn mutate_member(bytes: &[u8], rng: &mut SeededRng) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let mut packed = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let target_index = rng.random_range(..archive.len().max(1));
    for index in 0..archive.len() {
        let (mut file, mut content) = (archive.by_index(index)?, Vec::new());
        file.read_to_end(&mut content)?;
        packed.start_file(file.name()?, stored)?;
        packed.write_all(&if index == target_index {
            mutate_bytes(&content, rng)
        } else {
            content
        })?;
    }
    Ok(packed.finish()?.into_inner())
}
