//! `.rds` and `.RData` files: a matrix, a data frame, or a `dist`, `phylo` or phyloseq object.

use std::fmt::Write;

use ordinate_core::{SourceFormat, Taxonomy, pair_count};

use super::biom::Biom;
use super::panic_guard::catch_panic;
use super::r_value::{FORMAT_NAME, RValue, parse_objects};
use super::typed_csv::{TypedCell, TypedCsv};
use crate::error::{MemoryDimension, Problem, Result, UnsupportedContent};
use crate::limits;
use crate::names::create_row_numbers;
use crate::records::Record;
use crate::resources::Resources;

/// The memory of parsed objects, per byte of their serialized form.
const EXPANSION_FACTOR: usize = 4;

/// The content of an R object.
pub enum RContent {
    /// A matrix or a data frame, as the CSV of a workbook's sheet.
    Sheet(String),
    /// The ids, and the dissimilarities in condensed order.
    Distances(Vec<String>, Vec<f64>),
    Newick(String),
    Phyloseq(Box<Biom>),
}

fn report_invalid(member: &str) -> Problem {
    Problem::damaged(FORMAT_NAME, format_args!("`{member}` is missing or has the wrong length"))
}

fn is_supported(value: &RValue) -> bool {
    ["phyloseq", "phylo", "dist", "data.frame", "sample_data"]
        .iter()
        .any(|class| value.has_class(class))
        || value.get_member("dim").is_some_and(|dim| dim.length() == 2)
}

/// Converts the object `name`, or else the only one of a supported class.
pub fn convert_object(
    bytes: &[u8],
    name: Option<&str>,
    packed_bytes: u64,
    resources: &Resources,
) -> Result<RContent> {
    resources.reserve(
        EXPANSION_FACTOR * bytes.len(),
        MemoryDimension::UnpackedBytes(bytes.len() as u64),
    )?;
    let mut objects = catch_panic(FORMAT_NAME, || parse_objects(bytes))?;
    objects.retain(|(_, value)| is_supported(value));
    let names = Vec::from_iter(objects.iter().map(|(name, _)| name.clone()));
    let index = match (name, names.len()) {
        (_, 0) => return Err(UnsupportedContent::RObject.into()),
        (Some(name), _) => names
            .iter()
            .position(|own| own == name)
            .ok_or_else(|| Problem::not_found("sheet", "object", name, names))?,
        (None, 1) => 0,
        (None, _) => return Err(UnsupportedContent::SeveralObjects(names).into()),
    };
    let (_, value) = objects.swap_remove(index);
    drop(objects);
    let content = if value.has_class("phyloseq") || value.has_class("otu_table") {
        RContent::Phyloseq(convert_phyloseq(&value, resources)?.into())
    } else if value.has_class("phylo") {
        RContent::Newick(convert_tree(&value).ok_or_else(|| report_invalid("edge"))?)
    } else if value.has_class("dist") {
        let size =
            value.get_member("Size").and_then(|size| size.numbers().first()).map(|&x| x as usize);
        let size = size.filter(|&size| {
            size <= limits::MAX_SAMPLES && pair_count(size) == value.numbers().len()
        });
        let ids =
            complete_names(value.get_texts("Labels"), size.ok_or_else(|| report_invalid("Size"))?);
        RContent::Distances(ids, value.numbers().to_vec())
    } else {
        RContent::Sheet(Frame::new(&value)?.to_csv(packed_bytes, resources)?)
    };
    resources.release(EXPANSION_FACTOR * bytes.len());
    Ok(content)
}

/// Returns `names`, or else the numbers from 1 to `count`.
fn complete_names(names: Vec<String>, count: usize) -> Vec<String> {
    if names.len() == count { names } else { create_row_numbers(count) }
}

/// A matrix or a data frame.
struct Frame<'v> {
    value: &'v RValue,
    is_matrix: bool,
    row_names: Vec<String>,
    column_names: Vec<String>,
}

impl<'v> Frame<'v> {
    fn new(value: &'v RValue) -> Result<Self> {
        let (shape, names, is_matrix) = match value.get_member("dim").map(RValue::numbers) {
            Some(&[rows, columns]) => {
                let names = value.get_member("dimnames").map(RValue::items).unwrap_or_default();
                let get_names =
                    |axis: usize| names.get(axis).map(RValue::to_texts).unwrap_or_default();
                ([rows as usize, columns as usize], [0, 1].map(get_names), true)
            }
            _ => {
                let shape = [value.items().first().map_or(0, RValue::length), value.items().len()];
                (shape, ["row.names", "names"].map(|name| value.get_texts(name)), false)
            }
        };
        let is_consistent = match is_matrix {
            true => value.length() > 0 && shape[0].checked_mul(shape[1]) == Some(value.length()),
            false => value.items().iter().all(|column| column.length() == shape[0]),
        };
        if !is_consistent {
            return Err(report_invalid(if is_matrix { "dim" } else { "a column" }));
        }
        let [row_names, mut column_names] = names;
        if column_names.len() != shape[1] {
            column_names = (1..=shape[1]).map(|number| format!("V{number}")).collect();
        }
        Ok(Self { value, is_matrix, row_names: complete_names(row_names, shape[0]), column_names })
    }

    fn get_cell(&self, row: usize, column: usize) -> TypedCell<'v> {
        match self.is_matrix {
            true => self.value.get_cell(column * self.row_names.len() + row),
            false => self.value.items()[column].get_cell(row),
        }
    }

    /// Writes the row names first, as `write.csv` does, unless they are the automatic ones.
    fn to_csv(&self, packed_bytes: u64, resources: &Resources) -> Result<String> {
        let has_ids = self.is_matrix || self.row_names != create_row_numbers(self.row_names.len());
        let mut csv = TypedCsv::new(packed_bytes, resources);
        let headings =
            has_ids.then_some("").into_iter().chain(self.column_names.iter().map(String::as_str));
        csv.push_row(headings.map(|name| TypedCell::Text(name.into())))?;
        for (row, id) in self.row_names.iter().enumerate() {
            let cells = (0..self.column_names.len()).map(|column| self.get_cell(row, column));
            csv.push_row(has_ids.then(|| TypedCell::Text(id.into())).into_iter().chain(cells))?;
        }
        Ok(csv.text)
    }
}

fn convert_phyloseq(value: &RValue, resources: &Resources) -> Result<Biom> {
    let get_slot = |name| value.get_member(name).filter(|slot| slot.length() > 0);
    let table = get_slot("otu_table").unwrap_or(value);
    let frame = Frame::new(table)?;
    let taxa_in_rows = match table.get_member("taxa_are_rows").map(RValue::numbers) {
        Some(&[flag]) if frame.is_matrix && !table.numbers().is_empty() => flag != 0.0,
        _ => return Err(report_invalid("otu_table")),
    };
    let cells = table.numbers().iter().enumerate().filter(|(_, value)| **value != 0.0);
    let cell_count = cells.clone().count();
    resources.reserve(cell_count * size_of::<Record>(), MemoryDimension::Cells(cell_count))?;
    let to_record = |(index, &value): (usize, &f64)| {
        let [row, column] =
            [index % frame.row_names.len(), index / frame.row_names.len()].map(|i| i as u32);
        let (taxon, sample) = if taxa_in_rows { (row, column) } else { (column, row) };
        Record { sample, taxon, value }
    };
    let records = cells.map(to_record).collect();
    let Frame { row_names, column_names, .. } = frame;
    let (taxa, sample_ids) =
        if taxa_in_rows { (row_names, column_names) } else { (column_names, row_names) };

    let mut variables = Vec::new();
    if let Some(frame) = get_slot("sam_data").map(Frame::new).transpose()? {
        let rows: foldhash::HashMap<&String, usize> = frame.row_names.iter().zip(0..).collect();
        for (column, name) in frame.column_names.iter().enumerate() {
            let get_text = |id| rows.get(id).map(|&row| frame.get_cell(row, column).into_text());
            variables.push((
                name.clone(),
                sample_ids.iter().map(|id| get_text(id).unwrap_or_default()).collect(),
            ));
        }
    }
    let taxonomy = get_slot("tax_table").map(Frame::new).transpose()?.map(|frame| {
        let get_lineage = |row| {
            Vec::from_iter(
                (0..frame.column_names.len()).map(|j| frame.get_cell(row, j).into_text()),
            )
        };
        Taxonomy::from_ranks(
            &frame.column_names,
            frame.row_names.iter().zip((0..).map(get_lineage)),
        )
    });
    let newick = get_slot("phy_tree")
        .map(|tree| convert_tree(tree).ok_or_else(|| report_invalid("phy_tree")))
        .transpose()?;
    Ok(Biom {
        format: SourceFormat::Phyloseq,
        sample_ids,
        taxa,
        records,
        variables,
        taxonomy,
        newick,
    })
}

/// Writes ape's `phylo` as Newick; `None` if its edges do not form a tree. Its tips are numbered
/// from 1, and the root follows them.
fn convert_tree(tree: &RValue) -> Option<String> {
    let (edges, labels) = (tree.get_member("edge")?.numbers(), tree.get_texts("tip.label"));
    let lengths = tree.get_member("edge.length").map(RValue::numbers).unwrap_or_default();
    let (parents, nodes) = edges.split_at(edges.len() / 2);
    let mut child_edges = vec![Vec::new(); parents.len() + 2];
    for (edge, &parent) in parents.iter().enumerate().rev() {
        child_edges.get_mut(parent as usize)?.push(edge);
    }
    let (mut text, mut stack) = (String::from("("), vec![(labels.len() + 1, usize::MAX)]);
    while let Some(&(node, own_edge)) = stack.last() {
        if let Some(edge) = child_edges.get_mut(node)?.pop() {
            text.extend((!text.ends_with('(')).then_some(','));
            let child = nodes[edge] as usize;
            match labels.get(child.checked_sub(1)?) {
                Some(label) => _ = write!(text, "'{}'", label.replace('\'', "''")),
                None => text.push('('),
            }
            stack.push((child, edge));
        } else {
            text.extend((node > labels.len()).then_some(')'));
            text.extend(lengths.get(own_edge).map(|length| format!(":{length:?}")));
            stack.pop();
        }
    }
    child_edges.iter().all(Vec::is_empty).then(|| text + ";")
}
