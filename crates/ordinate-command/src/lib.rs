//! The commands and their parameters, declared once for every front end.
//!
//! The CLI parses a [`Command`] from its flags, and the bindings from named arguments. A command
//! resolves its inputs through a [`Session`], calls the library and returns an [`Outcome`]. It
//! writes nothing and prints nothing.

mod arguments;
mod commands;
mod error;
mod session;

pub use arguments::InputPath;
pub use commands::{Command, Outcome};
pub use error::Error;
pub use session::Session;
