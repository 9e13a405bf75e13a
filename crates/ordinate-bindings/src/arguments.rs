//! Named arguments to a parsed command, with errors that name the arguments.

use std::error::Error as _;
use std::ffi::OsString;

use clap::FromArgMatches;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use ordinate_command::Command;

use crate::definition::{SessionArgs, get_parameter_name};
use crate::{CommandDefinition, Error, Language, Parameter, ParameterKind, Result, Value};

/// Parses `arguments`, which are in the order of the parameters and hold no value in memory.
pub(crate) fn parse_arguments(
    definition: &CommandDefinition,
    arguments: &[(&Parameter, Value)],
    language: Language,
) -> Result<(Command, SessionArgs)> {
    let (mut words, mut positionals) = (vec![OsString::from(&definition.name)], Vec::new());
    for (parameter, value) in arguments {
        let values = format_values(parameter, value).map_err(|expected| {
            Error::invalid_argument(
                &language.format_name(&parameter.name),
                format!("expected {expected}"),
            )
        })?;
        if parameter.is_positional {
            positionals.extend(values.into_iter().flatten());
            continue;
        }
        // A default that is given counts as omitted, so it requires no other argument.
        if parameter.default.as_ref().is_some_and(|default| values == [Some(default.into())]) {
            continue;
        }
        // After `=` or `--`, clap takes any text as a value.
        let flag = format!("--{}", parameter.name.replace('_', "-"));
        words.extend(values.into_iter().map(|value| match value {
            Some(value) => OsString::from_iter([flag.as_ref(), "=".as_ref(), value.as_os_str()]),
            None => (&flag).into(),
        }));
    }
    words.push("--".into());
    words.extend(positionals);

    let root =
        clap::Command::new("ordinate").no_binary_name(true).subcommand(definition.parser.clone());
    let parse = || {
        let matches = root.try_get_matches_from(words)?;
        let (_, own_matches) = matches.subcommand().expect("the first word is the command");
        Ok((Command::from_arg_matches(&matches)?, SessionArgs::from_arg_matches(own_matches)?))
    };
    parse().map_err(|error| convert_error(&error, definition, language))
}

/// Returns one element for each occurrence of the flag, with its value if it has one.
fn format_values(
    parameter: &Parameter,
    value: &Value,
) -> Result<Vec<Option<OsString>>, &'static str> {
    let is_flag = parameter.kind == ParameterKind::Flag;
    // Such a value has several fields, as in SAMPLE,TAXON,VALUE.
    let is_compound = parameter.form.contains(',') || parameter.form == "LIST";
    let items = match value {
        Value::List(items) if let [item @ Value::Boolean(_)] = &items[..] => {
            return format_values(parameter, item);
        }
        &Value::Boolean(is_set) if is_flag || parameter.is_value_optional => {
            return Ok(Vec::from_iter(is_set.then_some(None)));
        }
        _ if is_flag => return Err("a Boolean"),
        Value::Text(text) if !parameter.is_verbatim => {
            return Ok(text.split(',').map(|item| Some(item.into())).collect());
        }
        Value::List(items) => &items[..],
        _ => std::slice::from_ref(value),
    };
    let is_integer = |item: &Value| matches!(item, Value::Integer(_) | Value::Number(_));
    let is_axis_pair = parameter.form.starts_with("A,B|") && items.iter().all(is_integer);
    if items.len() > 1 && (!parameter.is_list || is_axis_pair) {
        return if is_compound {
            Ok(vec![Some(format_item(parameter, value)?)])
        } else {
            Err("one value")
        };
    }
    items.iter().map(|item| format_item(parameter, item).map(Some)).collect()
}

fn format_item(parameter: &Parameter, value: &Value) -> Result<OsString, &'static str> {
    use ParameterKind::{Boolean, Input, Integer, Number, Text};
    Ok(match (parameter.kind, value) {
        (Input, Value::Path(path)) => path.into(),
        (Boolean, Value::Boolean(value)) => value.to_string().into(),
        (Integer | Number | Text, Value::Integer(value)) => value.to_string().into(),
        (Integer | Number | Text, Value::Number(value)) => value.to_string().into(),
        (Boolean | Text, Value::Text(text)) => text.into(),
        (Text, Value::List(fields)) => {
            let fields = fields.iter().map(|field| format_item(parameter, field));
            fields.collect::<Result<Vec<_>, _>>()?.join(",".as_ref())
        }
        (Input, _) => return Err("a path, a table, dissimilarities or a result"),
        (Integer, _) => return Err("an integer"),
        (Number, _) => return Err("a number"),
        (Text, _) => return Err("a string"),
        _ => return Err("a Boolean"),
    })
}

fn convert_error(error: &clap::Error, definition: &CommandDefinition, language: Language) -> Error {
    let get_texts = |kind| match error.get(kind) {
        Some(ContextValue::String(text)) => vec![text.clone()],
        Some(ContextValue::Strings(texts)) => texts.clone(),
        _ => Vec::new(),
    };
    let mut parser = definition.parser.clone();
    parser.build();
    // clap identifies an argument by its usage, and a group by the usages of its members.
    let find_names = |usage: &String| -> Vec<String> {
        let is_member = |argument: &&clap::Arg| {
            let own_usage = argument.to_string();
            match argument.get_long() {
                _ if own_usage.trim_matches(['<', '>', '[', ']'])
                    == usage.trim_matches(['<', '>', '[', ']']) =>
                {
                    true
                }
                Some(flag) => usage
                    .split(['<', '>', '|', ' '])
                    .any(|word| word.strip_prefix("--") == Some(flag)),
                None => false,
            }
        };
        let arguments = parser.get_arguments().filter(is_member);
        arguments.map(|argument| language.format_name(&get_parameter_name(argument))).collect()
    };
    let list_names = |kind, separator: &str| {
        let format_usage = |usage| format!("`{}`", find_names(usage).join("` or `"));
        Vec::from_iter(get_texts(kind).iter().map(format_usage)).join(separator)
    };
    let argument =
        get_texts(ContextKind::InvalidArg).iter().flat_map(find_names).next().unwrap_or_default();
    let message = match error.kind() {
        ErrorKind::MissingRequiredArgument => {
            let message =
                format!("{} must also be given", list_names(ContextKind::InvalidArg, " and "));
            return Error { kind: crate::ErrorKind::Argument, argument: Some(argument), message };
        }
        ErrorKind::ArgumentConflict => {
            format!("cannot be combined with {}", list_names(ContextKind::PriorArg, ", "))
        }
        ErrorKind::InvalidValue | ErrorKind::ValueValidation => {
            let (value, choices) =
                (get_texts(ContextKind::InvalidValue).concat(), get_texts(ContextKind::ValidValue));
            let is_unsigned_error =
                |source: &dyn std::error::Error| source.to_string().starts_with("invalid digit");
            match error.source() {
                Some(source) if is_unsigned_error(source) => {
                    format!("expected an integer ≥ 0, found {value}")
                }
                Some(source) => format!("invalid value {value:?}: {source}"),
                None if choices.is_empty() => format!("invalid value {value:?}"),
                None => format!("invalid value {value:?}: expected one of {}", choices.join(", ")),
            }
        }
        kind => kind.to_string(),
    };
    Error::invalid_argument(&argument, message)
}
