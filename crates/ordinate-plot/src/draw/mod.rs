//! The drawing layer that all figures share.

pub(crate) mod axis;
pub(crate) mod canvas;
pub(crate) mod cells;
pub(crate) mod dates;
pub(crate) mod labels;
pub(crate) mod legend;
pub(crate) mod marks;
pub(crate) mod panel;
pub(crate) mod path;
pub(crate) mod text;
