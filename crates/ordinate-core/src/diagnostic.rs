//! Errors and warnings that refer to parameters without knowing how a front end spells them.

use std::fmt::{self, Display};

/// A parameter with a value to give it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    /// The parameter's name in snake case, such as `cover_scale`.
    pub parameter: &'static str,
    /// The value.
    pub value: SettingValue,
}

/// The value of a [`Setting`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SettingValue {
    /// A Boolean parameter is set, or the caller chooses the value.
    Present,
    /// The parameter takes exactly this value.
    Literal(String),
    /// The caller supplies a value of this form, such as `COLUMN` or `sum|keep`.
    Placeholder(&'static str),
    /// The parameter is omitted.
    Absent,
}

impl Setting {
    /// Sets a Boolean parameter, or names a parameter without a value.
    pub fn present(parameter: &'static str) -> Self {
        Self { parameter, value: SettingValue::Present }
    }

    /// Gives `parameter` exactly `value`.
    pub fn literal(parameter: &'static str, value: impl Display) -> Self {
        Self { parameter, value: SettingValue::Literal(value.to_string()) }
    }

    /// Gives `parameter` a value of the form `placeholder`.
    pub fn placeholder(parameter: &'static str, placeholder: &'static str) -> Self {
        Self { parameter, value: SettingValue::Placeholder(placeholder) }
    }

    /// Omits `parameter`.
    pub fn absent(parameter: &'static str) -> Self {
        Self { parameter, value: SettingValue::Absent }
    }
}

/// The library's own spelling: `columns = "4-11"`.
impl Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameter = self.parameter;
        match &self.value {
            SettingValue::Present => write!(formatter, "`{parameter}`"),
            SettingValue::Literal(value) => write!(formatter, "`{parameter} = {value:?}`"),
            SettingValue::Placeholder(form) => write!(formatter, "`{parameter} = {form}`"),
            SettingValue::Absent => write!(formatter, "omit `{parameter}`"),
        }
    }
}

/// One way to resolve an error or a warning by changing parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remedy {
    /// What the change achieves, or when it applies: `To read each row as a taxon`.
    pub purpose: String,
    /// The settings, to be applied together.
    pub settings: Vec<Setting>,
}

impl Remedy {
    /// Creates a remedy of one setting.
    pub fn new(purpose: impl Into<String>, setting: Setting) -> Self {
        Self { purpose: purpose.into(), settings: vec![setting] }
    }

    /// Adds a setting.
    pub fn and(mut self, setting: Setting) -> Self {
        self.settings.push(setting);
        self
    }
}

/// An error or warning whose `Display` gives the cause and the location, and names no parameter.
///
/// ```
/// use ordinate_core::{Diagnostic, Remedy, Setting};
///
/// #[derive(Debug, thiserror::Error)]
/// #[error("the taxon name 'Carex' occurs twice")]
/// struct DuplicateTaxon;
///
/// impl Diagnostic for DuplicateTaxon {
///     fn remedies(&self) -> Vec<Remedy> {
///         vec![Remedy::new("To add them", Setting::literal("duplicate_taxa", "sum"))]
///     }
/// }
///
/// assert_eq!(
///     DuplicateTaxon.render(&Setting::to_string),
///     "the taxon name 'Carex' occurs twice\n  To add them: `duplicate_taxa = \"sum\"`"
/// );
/// ```
pub trait Diagnostic: Display {
    /// The parameter whose value is the cause, if there is one.
    fn parameter(&self) -> Option<&'static str> {
        None
    }

    /// The alternative changes of parameters that resolve it.
    fn remedies(&self) -> Vec<Remedy> {
        Vec::new()
    }

    /// Formats the parameter, the message and one line for each remedy, with the front end's
    /// spelling of settings.
    fn render(&self, format_setting: &dyn Fn(&Setting) -> String) -> String {
        let mut text = match self.parameter() {
            Some(parameter) => format!("{}: {self}", format_setting(&Setting::present(parameter))),
            None => self.to_string(),
        };
        for Remedy { purpose, settings } in self.remedies() {
            let settings: Vec<String> = settings.iter().map(format_setting).collect();
            text += &format!("\n  {purpose}: {}", settings.join(" "));
        }
        text
    }
}
