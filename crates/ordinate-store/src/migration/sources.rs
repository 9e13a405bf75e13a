//! The source files that the sentences of a result name.

use serde::Deserialize;

/// The fields of `result.json` that can name a file.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Sentences {
    steps: Vec<String>,
    map_steps: Vec<String>,
    second: Option<String>,
    control: Option<String>,
}

/// Returns `input` and the names in `sentences`, sorted and distinct.
pub(crate) fn find_sources(input: &str, sentences: Sentences) -> Vec<String> {
    let Sentences { steps, map_steps, second, control } = &sentences;
    let matrices =
        second.iter().chain(control).filter_map(|text| Some(text.split_once(". Read ")?.0));
    let files = steps.iter().chain(map_steps).filter_map(|sentence| find_file_name(sentence));
    let mut names = Vec::from_iter(files.chain(matrices).chain([input]).map(String::from));
    names.sort();
    names.dedup();
    names
}

fn find_file_name(sentence: &str) -> Option<&str> {
    let (action, rest) = sentence.strip_suffix('.')?.split_once(" from ")?;
    match action.split(' ').next()? {
        "Joined" => Some(rest.split_once(" by its column ")?.0),
        "Took" => Some(rest),
        "Species" => Some(rest.trim_end_matches(", expanded to the samples' variance")),
        _ => None,
    }
}
