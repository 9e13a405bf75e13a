//! Tests of the public API, in one binary so that it is linked once.

mod cancellation;
mod damage;
mod format_1;
mod policy;
mod round_trip;
mod support;
