//! The spelling of parameters in each host language.

use ordinate::{Setting, SettingValue};

use crate::definition::{ParameterKind, list_commands};

/// The language whose syntax messages use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// `try_=50`, `binary=True`
    Python,
    /// `try = 50`, `binary = TRUE`
    R,
}

impl Language {
    /// Returns the name of the argument for `parameter`, which must not be a reserved word.
    pub fn format_name(self, parameter: &str) -> String {
        match (self, parameter) {
            (Self::Python, "try" | "lambda" | "global" | "class" | "from" | "in" | "with") => {
                format!("{parameter}_")
            }
            // The destination is the argument of `save`.
            (_, "output") => "path".into(),
            _ => parameter.into(),
        }
    }

    /// Spells a setting as the user would type it.
    pub fn format_setting(self, setting: &Setting) -> String {
        let name = self.format_name(setting.parameter);
        let (equals, true_literal) = match self {
            Self::Python => ("=", "True"),
            Self::R => (" = ", "TRUE"),
        };
        let mut parameters = list_commands().iter().flat_map(|command| &command.parameters);
        let kind = parameters.find(|p| p.name == setting.parameter).map(|p| p.kind);
        let is_flag = kind == Some(ParameterKind::Flag) || setting.parameter == "force";
        let is_numeric = matches!(kind, Some(ParameterKind::Integer | ParameterKind::Number));
        match &setting.value {
            SettingValue::Present if is_flag => format!("`{name}{equals}{true_literal}`"),
            SettingValue::Present => format!("`{name}`"),
            SettingValue::Literal(value) if is_numeric => format!("`{name}{equals}{value}`"),
            SettingValue::Literal(value) => format!("`{name}{equals}{value:?}`"),
            SettingValue::Placeholder(form) => format!("`{name}{equals}<{form}>`"),
            SettingValue::Absent => format!("omit `{name}`"),
        }
    }
}
