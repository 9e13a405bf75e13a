//! Summaries, methods, figures and pages of simulated data. `browser/` tests the page's behaviour.

mod figures;
mod fixtures;
mod pages;
mod text;
