//! What a layout reads, before its metadata are joined and typed.

use ordinate_core::{ColumnRole, SourceColumn, SourceFormat};

use crate::input::Data;
use crate::variables::RawVariable;

pub struct Draft<'a> {
    pub format: SourceFormat,
    pub data: Data,
    pub variables: Vec<RawVariable<'a>>,
    pub columns: Vec<SourceColumn>,
    pub taxa_in_rows: Option<bool>,
    pub has_generated_ids: bool,
    /// Whether some cells were codes that denote only presence.
    pub has_presence_codes: bool,
    /// The variable by which the format's amounts are to be divided.
    pub effort_variable: Option<&'static str>,
}

impl Draft<'_> {
    pub fn new(format: SourceFormat, data: Data) -> Self {
        Self {
            format,
            data,
            variables: Vec::new(),
            columns: Vec::new(),
            taxa_in_rows: None,
            has_generated_ids: false,
            has_presence_codes: false,
            effort_variable: None,
        }
    }
}

/// Pairs column names with roles. A later role overrides an earlier one, and the default is
/// [`ColumnRole::Dropped`].
pub fn assign_roles(names: Vec<String>, roles: &[(&[usize], ColumnRole)]) -> Vec<SourceColumn> {
    let create_column = |name| SourceColumn { name, role: ColumnRole::Dropped };
    let mut columns: Vec<_> = names.into_iter().map(create_column).collect();
    for &(indices, role) in roles {
        indices.iter().for_each(|&index| columns[index].role = role);
    }
    columns
}
