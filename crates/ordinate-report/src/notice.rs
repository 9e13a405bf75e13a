//! A message with the settings that address it.

use std::fmt;

use ordinate_core::{Diagnostic, Remedy, Setting};

/// A message for the user. [`Diagnostic::render`] formats it with its remedies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    /// Complete sentences, which name no parameter.
    pub message: String,
    /// The alternative changes of parameters.
    pub remedies: Vec<Remedy>,
}

impl Notice {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), remedies: Vec::new() }
    }

    pub(crate) fn with_remedy(mut self, purpose: &str, setting: Setting) -> Self {
        self.remedies.push(Remedy::new(purpose, setting));
        self
    }

    /// Returns the purpose and the formatted settings of each remedy.
    pub(crate) fn format_remedies(
        &self,
        format_setting: &dyn Fn(&Setting) -> String,
    ) -> Vec<(&str, String)> {
        let join =
            |settings: &[Setting]| Vec::from_iter(settings.iter().map(format_setting)).join(" ");
        self.remedies.iter().map(|remedy| (&*remedy.purpose, join(&remedy.settings))).collect()
    }
}

impl From<String> for Notice {
    fn from(message: String) -> Self {
        Self::new(message)
    }
}

impl From<&str> for Notice {
    fn from(message: &str) -> Self {
        Self::new(message)
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&crate::phrasing::replace_control_characters(&self.message))
    }
}

impl Diagnostic for Notice {
    fn remedies(&self) -> Vec<Remedy> {
        self.remedies.clone()
    }
}
