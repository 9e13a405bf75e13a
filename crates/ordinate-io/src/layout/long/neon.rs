//! Rows that NEON's user guides say to leave out.

use foldhash::{HashMap, HashMapExt};
use ordinate_core::{DropReason, ReadNote};

use super::roles::Roles;
use crate::error::{MemoryDimension, Problem, Result};
use crate::number::is_missing;
use crate::sheet::{Sheet, describe_dropped_count};

/// The `pointCountMinute` of a bird that was recorded outside the count.
const INCIDENTAL_MINUTE: &str = "88";

pub fn drop_invalid_rows(
    sheet: &mut Sheet,
    roles: &Roles,
    notes: &mut Vec<ReadNote>,
) -> Result<()> {
    if let Some(uid_column) = sheet.find_column("uid") {
        let is_duplicate = find_duplicate_records(sheet, roles, uid_column)?;
        let row_count = sheet.extract_rows(|index, _| is_duplicate[index]).len();
        notes.extend(describe_dropped_count(row_count, DropReason::DuplicateUid));
    }
    if let Some(column) = sheet.find_column("pointCountMinute") {
        let row_count = sheet.extract_rows(|_, row| row.cell(column) == INCIDENTAL_MINUTE).len();
        notes.extend(describe_dropped_count(row_count, DropReason::Incidental));
    }
    Ok(())
}

/// Flags each row that has the `uid` of an earlier one. Fails if their data differ.
fn find_duplicate_records(sheet: &Sheet, roles: &Roles, uid_column: usize) -> Result<Vec<bool>> {
    const ENTRY_BYTES: usize = 80;
    let row_count = sheet.body.len();
    sheet.resources.reserve(row_count * ENTRY_BYTES, MemoryDimension::Rows(row_count))?;
    let mut first_rows = HashMap::with_capacity(row_count);
    let mut is_duplicate = Vec::with_capacity(row_count);
    for row in &sheet.body {
        sheet.resources.check_cancelled()?;
        let uid = row.cell(uid_column);
        let has_uid = !uid.is_empty() && !is_missing(&uid);
        let first = if has_uid { *first_rows.entry(uid).or_insert(row) } else { row };
        let is_repeated = !std::ptr::eq(first, row);
        let mut columns = roles.sample.iter().chain(&roles.taxon).chain(&roles.value);
        if is_repeated && let Some(&j) = columns.find(|&&j| first.cell(j) != row.cell(j)) {
            let (id, column) = (row.cell(uid_column).into(), sheet.names[j].clone());
            return Err(Problem::ConflictingRows { id, lines: [first.line, row.line], column });
        }
        is_duplicate.push(is_repeated);
    }
    sheet.resources.release(row_count * ENTRY_BYTES);
    Ok(is_duplicate)
}
