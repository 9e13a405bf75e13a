//! The combinations of groups that a taxon can indicate.

use crate::error::Error;

/// The maximum number of combinations of several groups: all those of 14 groups.
pub const MAX_GROUP_COMBINATIONS: usize = (1 << 14) - 1;

/// Lists the combinations of up to `max_order` groups in lexicographic order, in which each follows
/// its prefix.
pub(super) fn list_combinations(
    group_count: usize,
    max_order: usize,
) -> Result<Vec<Vec<usize>>, Error> {
    let (mut combinations, mut current, mut next_group) = (Vec::new(), Vec::new(), 0);
    loop {
        if next_group < group_count && current.len() < max_order {
            if max_order > 1 && combinations.len() == MAX_GROUP_COMBINATIONS {
                let limit = MAX_GROUP_COMBINATIONS;
                return Err(Error::TooManyCombinations { group_count, max_order, limit });
            }
            current.push(next_group);
            combinations.push(current.clone());
            next_group += 1;
        } else if let Some(last) = current.pop() {
            next_group = last + 1;
        } else {
            return Ok(combinations);
        }
    }
}
