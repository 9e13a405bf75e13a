//! The spelling of library parameters as flags.

use ordinate::{Diagnostic, Setting, SettingValue};

/// Formats an error or a note with its remedies.
pub fn format_diagnostic(diagnostic: &impl Diagnostic) -> String {
    replace_control_characters(&diagnostic.render(&format_flag))
}

/// Names come from files, and their control characters must not reach the terminal.
pub fn replace_control_characters(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

/// Spells a setting as the user would type it.
pub fn format_flag(setting: &Setting) -> String {
    let flag = match setting.parameter {
        "k" => "-k".into(),
        "output" => "-o".into(),
        name => format!("--{}", name.replace('_', "-")),
    };
    match &setting.value {
        SettingValue::Present => flag,
        SettingValue::Literal(value) => join_flag(&flag, value),
        SettingValue::Placeholder(form) => format!("{flag} {form}"),
        SettingValue::Absent => format!("(omit {flag})"),
    }
}

/// Joins a flag and its value, so that neither a shell nor the parser misreads the value.
pub fn join_flag(flag: &str, value: &str) -> String {
    format!("{flag}{}{}", if value.starts_with('-') { '=' } else { ' ' }, quote_word(value))
}

/// Quotes a word for a POSIX shell, unless it needs no quotes.
pub fn quote_word(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-+=.,:/@%".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
