//! What a front end supplies to a command besides its parameters.

use std::collections::HashMap;
use std::time::Duration;

use ordinate::{ExecutionContext, Source};

use crate::InputPath;

/// The resources, seed and in-memory inputs of one command.
#[derive(Clone)]
pub struct Session<'a> {
    /// The thread pool, memory budget and observer.
    pub context: ExecutionContext<'a>,
    /// The seed of every random choice.
    pub seed: u64,
    /// See [`ordinate::NmdsOptions::grace_period`].
    pub grace_period: Option<Duration>,
    /// Values in memory, each under a key that a parameter gives in place of a path.
    pub sources: HashMap<InputPath, Source>,
}

impl<'a> Session<'a> {
    /// The seed when none is given.
    pub const DEFAULT_SEED: u64 = 1;

    /// Creates a session with the default seed and no values in memory.
    pub fn new(context: ExecutionContext<'a>) -> Self {
        Self { context, seed: Self::DEFAULT_SEED, grace_period: None, sources: HashMap::new() }
    }

    /// Returns the value registered under `path`, or else the file or directory of that name.
    pub(crate) fn resolve(&self, path: &InputPath) -> Source {
        self.sources.get(path).cloned().unwrap_or_else(|| Source::Path(path.0.clone()))
    }
}
