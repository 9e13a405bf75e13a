//! Verifies remedies by reading the file again with each of them.

use ordinate_core::{Diagnostic, Remedy};

use crate::error::{Axis, CellFault, Problem, Result};
use crate::options::ReadOptions;

/// The number of further refusals that verification follows.
const MAX_DEPTH: usize = 2;

/// Returns the remedies of `problem` with which `try_read` succeeds, and those that cannot be
/// tried because the caller chooses a value. Fails only if reading is cancelled.
pub fn verify_remedies(
    problem: &Problem,
    options: &ReadOptions,
    try_read: &dyn Fn(&ReadOptions) -> Result<()>,
) -> Result<Vec<Remedy>> {
    let (mut remedies, untestable) = split_testable(problem, options);
    let verified = filter_verified(remedies.clone(), options, try_read, 0)?;
    // Another fault in the file can make every reading fail, though one candidate is right.
    let requires_choice = matches!(
        problem,
        Problem::Ambiguous(_)
            | Problem::DuplicateName { axis: Axis::Taxon, .. }
            | Problem::InvalidCell { fault: CellFault::CoverCode, .. }
    );
    if verified.is_empty() && requires_choice {
        for remedy in &mut remedies {
            remedy.purpose += " (unverified, as the file has another fault)";
        }
    } else {
        remedies = verified;
    }
    remedies.extend(untestable);
    Ok(remedies)
}

fn split_testable(problem: &Problem, options: &ReadOptions) -> (Vec<Remedy>, Vec<Remedy>) {
    let is_testable = |remedy: &Remedy| options.with_settings(&remedy.settings).is_some();
    problem.remedies().into_iter().partition(is_testable)
}

fn filter_verified(
    remedies: Vec<Remedy>,
    options: &ReadOptions,
    try_read: &dyn Fn(&ReadOptions) -> Result<()>,
    depth: usize,
) -> Result<Vec<Remedy>> {
    let mut verified = Vec::new();
    for mut remedy in remedies {
        let Some(changed) = options.with_settings(&remedy.settings) else { continue };
        match try_read(&changed) {
            Ok(()) => verified.push(remedy),
            Err(Problem::Cancelled(cancelled)) => return Err(cancelled.into()),
            Err(next_problem) if depth < MAX_DEPTH => {
                let (mut next, untestable) = split_testable(&next_problem, &changed);
                let is_only_remedy = next.len() == 1 && untestable.is_empty();
                let is_set = |name| remedy.settings.iter().any(|setting| setting.parameter == name);
                next.retain(|next| !next.settings.iter().any(|setting| is_set(setting.parameter)));
                // A further refusal with one remedy is resolved here; one with several is left to
                // the caller, who will see it next.
                if let Some(next) = filter_verified(next, &changed, try_read, depth + 1)?.pop() {
                    remedy.settings.extend(next.settings.into_iter().filter(|_| is_only_remedy));
                    verified.push(remedy);
                }
            }
            Err(_) => {}
        }
    }
    Ok(verified)
}
