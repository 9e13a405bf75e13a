//! The commands and their parameters, derived from the clap definitions.

use std::any::TypeId;
use std::num::NonZeroUsize;
use std::sync::LazyLock;

use bytesize::ByteSize;
use clap::{Arg, ArgAction, Args, Subcommand};
use ordinate_command::{Command, InputPath, Session};
use serde::Serialize;

/// A command, as a function of the host language.
#[derive(Clone, Debug, Serialize)]
pub struct CommandDefinition {
    /// The function's name.
    pub name: String,
    /// One sentence, without a final period.
    pub help: String,
    /// The positional inputs in order, and then the named parameters.
    pub parameters: Vec<Parameter>,
    #[serde(skip)]
    pub(crate) parser: clap::Command,
}

/// One parameter of a command.
#[derive(Clone, Debug, Serialize)]
pub struct Parameter {
    /// The long flag in snake case, or the id of a positional input.
    pub name: String,
    /// The description, which states any default that depends on the data.
    pub help: String,
    /// The type of each value.
    pub kind: ParameterKind,
    /// The form of a value, such as `COL` or `sum|keep`.
    pub form: String,
    /// The valid values, if they are enumerated.
    pub choices: Vec<String>,
    /// The default as text, if it is a constant.
    pub default: Option<String>,
    /// Whether it is an input that is given by position.
    pub is_positional: bool,
    /// Whether it must be given.
    pub is_required: bool,
    /// Whether it takes several values.
    pub is_list: bool,
    /// Whether `true` may stand for a value.
    pub is_value_optional: bool,
    /// Whether a value is a name from the user's data, and so is never split at commas.
    #[serde(skip)]
    pub(crate) is_verbatim: bool,
}

/// The type of a parameter's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ParameterKind {
    /// A path, data in memory or an output.
    Input,
    /// A Boolean that is false by default.
    Flag,
    /// A Boolean that is inferred by default.
    Boolean,
    /// A whole number.
    Integer,
    /// A real number.
    Number,
    /// Text, for which a number may stand.
    Text,
}

/// The parameters that every command has.
#[derive(Args, Default)]
pub(crate) struct SessionArgs {
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = Session::DEFAULT_SEED)]
    pub seed: u64,
    /// The number of threads, which never changes a result [default: SLURM_CPUS_PER_TASK, else all
    /// cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub threads: Option<u16>,
    /// Refuse a job that needs more memory than this, such as 8G [default: what is available]
    #[arg(long, value_name = "SIZE")]
    pub max_memory: Option<ByteSize>,
}

/// Lists every command, with `seed`, `threads` and `max_memory` as its last parameters.
pub fn list_commands() -> &'static [CommandDefinition] {
    static COMMANDS: LazyLock<Vec<CommandDefinition>> = LazyLock::new(|| {
        let root = Command::augment_subcommands(clap::Command::new("ordinate"));
        root.get_subcommands().cloned().map(describe_command).collect()
    });
    &COMMANDS
}

fn describe_command(command: clap::Command) -> CommandDefinition {
    let help = command.get_about().map(ToString::to_string).unwrap_or_default();
    let command = SessionArgs::augment_args(command).disable_help_flag(true);
    let mut built = command.clone();
    built.build();
    let mut arguments = Vec::from_iter(built.get_arguments());
    arguments.sort_by_key(|argument| argument.get_index().unwrap_or(usize::MAX));
    let parameters = arguments.into_iter().map(describe_parameter).collect();
    // Each item of a list is passed separately, so that it may contain a comma.
    let parser = command.mut_args(|argument| argument.value_delimiter(None));
    CommandDefinition { name: parser.get_name().into(), help, parameters, parser }
}

pub(crate) fn get_parameter_name(argument: &Arg) -> String {
    argument.get_long().unwrap_or(argument.get_id().as_str()).replace('-', "_")
}

fn describe_parameter(argument: &Arg) -> Parameter {
    let value_type = argument.get_value_parser().type_id();
    let has_type = |types: &[TypeId]| types.iter().any(|&id| value_type == id);
    let form = argument.get_value_names().and_then(<[_]>::first).map_or("", |name| name.as_str());
    let integer_types = [
        TypeId::of::<usize>(),
        TypeId::of::<NonZeroUsize>(),
        TypeId::of::<u64>(),
        TypeId::of::<u32>(),
        TypeId::of::<u16>(),
    ];
    let kind = match () {
        _ if !argument.get_action().takes_values() => ParameterKind::Flag,
        _ if has_type(&[TypeId::of::<InputPath>()]) => ParameterKind::Input,
        _ if has_type(&[TypeId::of::<bool>()]) => ParameterKind::Boolean,
        _ if has_type(&integer_types) => ParameterKind::Integer,
        // A length may have a unit.
        _ if has_type(&[TypeId::of::<f64>()]) && form != "LENGTH" => ParameterKind::Number,
        _ => ParameterKind::Text,
    };
    let choices =
        if kind == ParameterKind::Text { argument.get_possible_values() } else { Vec::new() };
    let default = argument.get_default_values().first().filter(|_| kind != ParameterKind::Flag);
    let help = argument.get_help().map(ToString::to_string).unwrap_or_default();
    Parameter {
        name: get_parameter_name(argument),
        help: help.replace(" (- for standard input)", ""),
        kind,
        form: form.into(),
        choices: choices.iter().map(|choice| choice.get_name().into()).collect(),
        default: default.map(|value| value.to_string_lossy().into()),
        is_positional: argument.is_positional(),
        is_required: argument.is_required_set(),
        is_list: matches!(argument.get_action(), ArgAction::Append),
        is_value_optional: kind != ParameterKind::Flag
            && argument.get_num_args().is_some_and(|count| count.min_values() == 0),
        is_verbatim: argument.get_value_delimiter().is_none()
            || has_type(&[TypeId::of::<String>()]),
    }
}
