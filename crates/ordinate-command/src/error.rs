//! Why a command gave no outcome.

use ordinate::{Diagnostic, Remedy, Setting};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a command gave no outcome.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The parameters are invalid, whatever the data.
    #[error(transparent)]
    Usage(ordinate::Error),
    /// The job failed.
    #[error(transparent)]
    Failed(ordinate::Error),
    /// A further input of the Mantel test failed, whose parameters have the suffix 2.
    #[error("{error}")]
    SecondInput {
        /// The cause.
        error: ordinate::Error,
        /// Whether the input can be read as measurements instead.
        is_measurements: bool,
    },
}

impl Error {
    /// The library's error.
    pub fn cause(&self) -> &ordinate::Error {
        let (Self::Usage(error) | Self::Failed(error) | Self::SecondInput { error, .. }) = self;
        error
    }

    pub(crate) fn usage(error: impl Into<ordinate::Error>) -> Self {
        Self::Usage(error.into())
    }

    pub(crate) fn invalid_parameter(name: &'static str, value: &str, expected: &str) -> Self {
        let (value, expected) = (value.into(), expected.into());
        Self::usage(ordinate::analysis::Error::InvalidParameter { name, value, expected })
    }
}

impl<E: Into<ordinate::Error>> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

impl Diagnostic for Error {
    fn parameter(&self) -> Option<&'static str> {
        let parameter = self.cause().parameter();
        if let Self::SecondInput { .. } = self { map_to_second(parameter?) } else { parameter }
    }

    fn remedies(&self) -> Vec<Remedy> {
        let Self::SecondInput { error, is_measurements } = self else {
            return self.cause().remedies();
        };
        if *is_measurements {
            let purpose = "If the second table holds measurements, such as soil chemistry";
            let remedy = Remedy::new(purpose, Setting::literal("transform2", "standardize"));
            return vec![remedy.and(Setting::literal("distance2", "euclidean"))];
        }
        let map_remedy = |mut remedy: Remedy| {
            for setting in &mut remedy.settings {
                setting.parameter = map_to_second(setting.parameter)?;
            }
            Some(remedy)
        };
        error.remedies().into_iter().filter_map(map_remedy).collect()
    }
}

/// Returns the parameter that does for the second input what `parameter` does for the first.
fn map_to_second(parameter: &str) -> Option<&'static str> {
    const SECOND_PARAMETERS: [&str; 9] = [
        "input2",
        "columns2",
        "id2",
        "long2",
        "sheet2",
        "taxa_in_rows2",
        "samples_in_rows2",
        "distance2",
        "transform2",
    ];
    let is_counterpart = |second: &&str| second.strip_suffix('2') == Some(parameter);
    SECOND_PARAMETERS
        .into_iter()
        .find(is_counterpart)
        .or((parameter == "missing").then_some("missing"))
}
