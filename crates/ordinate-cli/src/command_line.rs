//! The inputs of a run, and the command that repeats it.

use std::path::{Component, Path, PathBuf};

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};
use ordinate::ResultDirectory;
use ordinate_command::InputPath;

use crate::flags::{join_flag, quote_word};

/// The flags that do not affect a result, and so are not recorded in it.
const UNRECORDED_FLAGS: [&str; 7] =
    ["output", "force", "json", "quiet", "verbose", "threads", "max_memory"];

/// Returns every file and result directory that the command reads.
pub fn find_input_paths(command: &Command, matches: &ArgMatches) -> Vec<PathBuf> {
    let get_paths =
        |argument: &Arg| matches.try_get_many::<InputPath>(argument.get_id().as_str()).ok()?;
    let paths = command.get_arguments().filter_map(get_paths).flatten();
    paths.map(|path| path.0.clone()).filter(|path| path.exists()).collect()
}

/// Formats the shell command that repeats the run: the recorded commands of the results among
/// `inputs`, each with its output directory, and then this one.
pub fn format_command_line(command: &Command, matches: &ArgMatches, inputs: &[PathBuf]) -> String {
    let format_input = |path: &PathBuf| {
        let directory = ordinate::store::get_directory_path(path)?;
        let recorded = ResultDirectory::open(directory).ok()?.header().command_line.clone()?;
        Some(format!("{recorded} {}", join_flag("-o", &normalize_path(directory))))
    };
    let mut commands: Vec<String> = Vec::new();
    for earlier in inputs.iter().filter_map(format_input) {
        if !commands.iter().any(|other| other.starts_with(&earlier)) {
            commands.push(earlier);
        }
    }
    commands.push(format_own_command(command, matches));
    commands.join(" && ")
}

/// Formats the arguments that were given, in a fixed order.
fn format_own_command(command: &Command, matches: &ArgMatches) -> String {
    let mut arguments: Vec<&Arg> = command.get_arguments().collect();
    arguments.sort_by_key(|argument| argument.get_index().unwrap_or(usize::MAX));
    let mut words = vec!["ordinate".to_string(), command.get_name().into()];
    for argument in arguments {
        let id = argument.get_id().as_str();
        let is_given = matches.try_contains_id(id).unwrap_or(false)
            && matches.value_source(id) == Some(ValueSource::CommandLine);
        if !is_given || UNRECORDED_FLAGS.contains(&id) {
            continue;
        }
        let short_flag = argument.get_short().map(|letter| format!("-{letter}"));
        let flag = short_flag.or(argument.get_long().map(|name| format!("--{name}")));
        let is_path = matches.try_get_one::<InputPath>(id).is_ok();
        let delimiter = argument.get_value_delimiter().unwrap_or(',').to_string();
        for values in matches.get_raw_occurrences(id).into_iter().flatten() {
            let values = Vec::from_iter(values.map(|value| match is_path {
                true => normalize_path(Path::new(value)),
                false => value.to_string_lossy().into(),
            }));
            words.push(match &flag {
                Some(flag) if values.is_empty() || !argument.get_action().takes_values() => {
                    flag.clone()
                }
                Some(flag) => join_flag(flag, &values.join(&delimiter)),
                None => Vec::from_iter(values.iter().map(|path| quote_word(path))).join(" "),
            });
        }
    }
    words.join(" ")
}

/// Removes `./` and trailing separators, which do not change what a path names, unless the path
/// could then be taken for a flag or a keyword.
fn normalize_path(path: &Path) -> String {
    let normalized: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    match &*normalized.to_string_lossy() {
        "" | "-" | "pcoa" | "random" => path.to_string_lossy().into(),
        text if text.starts_with('-') => format!("./{text}"),
        text => text.into(),
    }
}
