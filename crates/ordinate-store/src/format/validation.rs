//! Checks of a loaded result.

/// `Err` describes the first inconsistency.
pub(crate) type Validity = Result<(), String>;

pub(crate) fn check_length(member: &str, expected: usize, actual: usize) -> Validity {
    check_condition(expected == actual, member, format_args!("{expected} values, found {actual}"))
}

pub(super) fn check_min_length(member: &str, minimum: usize, actual: usize) -> Validity {
    check_condition(
        actual >= minimum,
        member,
        format_args!("at least {minimum} values, found {actual}"),
    )
}

pub(super) fn check_indices<'a>(
    member: &str,
    indices: impl IntoIterator<Item = &'a usize>,
    length: usize,
) -> Validity {
    indices.into_iter().try_for_each(|&index| {
        check_condition(
            index < length,
            member,
            format_args!("indices below {length}, found {index}"),
        )
    })
}

pub(super) fn check_finite<'a>(
    member: &str,
    values: impl IntoIterator<Item = &'a f64>,
) -> Validity {
    values.into_iter().try_for_each(|value| {
        check_condition(value.is_finite(), member, format_args!("finite values, found {value}"))
    })
}

pub(super) fn check_condition(
    is_met: bool,
    member: &str,
    expected: impl std::fmt::Display,
) -> Validity {
    if is_met { Ok(()) } else { Err(format!("`{member}`: expected {expected}")) }
}
