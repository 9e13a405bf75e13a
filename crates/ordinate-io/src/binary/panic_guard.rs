//! Converts a third-party parser's panic into an error.

use std::panic::{self, AssertUnwindSafe};

use crate::error::{Problem, Result};

/// Runs `parse`, reporting a panic as a damaged file. The process's panic hook still runs.
pub fn catch_panic<T>(format: &'static str, parse: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(parse))
        .unwrap_or_else(|_| Err(Problem::damaged(format, "its structure is inconsistent")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let problem = catch_panic::<()>("workbook", || panic!("out of range")).unwrap_err();
        assert!(problem.to_string().starts_with("this workbook is damaged"));
    }
}
