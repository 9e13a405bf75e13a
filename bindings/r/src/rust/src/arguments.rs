//! R's arguments as values of `ordinate-bindings`. `R/inputs.R` prepares the lists that hold data.

use std::cell::Cell;

use ordinate_bindings::ordinate::{Factor, Variable};
use ordinate_bindings::{Buffer, Cells, Data, Labels, Output, Value};
use savvy::ffi::SEXP;
use savvy::protect::{insert_to_preserved_list, release_from_preserved_list};
use savvy::{
    ExternalPointerSexp, IntegerSexp, ListSexp, NotAvailableValue, RealSexp, Sexp, StringSexp,
    TypedSexp, savvy_err,
};

use crate::value::OutputPointer;

unsafe extern "C" {
    fn ALTREP(vector: SEXP) -> std::ffi::c_int;
    fn R_altrep_data1(vector: SEXP) -> SEXP;
    fn DATAPTR_RO(vector: SEXP) -> *const std::ffi::c_void;
}

/// Returns the output that an external pointer of this package points to.
pub fn get_output(pointer: Sexp) -> savvy::Result<Output> {
    let pointer = ExternalPointerSexp::try_from(pointer)?;
    // SAFETY: the R code passes only pointers from `RValue::Output`, which are null once finalized.
    let pointer = unsafe { pointer.cast_unchecked::<OutputPointer>().as_ref() };
    Ok(pointer.ok_or(savvy::Error::InvalidPointer)?.0.clone())
}

/// Converts a vector without `NA`, a list of values, an external pointer or prepared data.
pub fn convert_argument(value: Sexp) -> savvy::Result<Value> {
    let mut items: Vec<Value> = match value.into_typed() {
        TypedSexp::Logical(values) => values.iter().map(Value::Boolean).collect(),
        TypedSexp::Integer(values) => {
            values.iter().map(|&value| Value::Integer(value.into())).collect()
        }
        TypedSexp::Real(values) => values.iter().copied().map(Value::Number).collect(),
        TypedSexp::String(texts) => texts.iter().map(|text| Value::Text(text.into())).collect(),
        TypedSexp::ExternalPointer(pointer) => {
            return get_output(Sexp(pointer.0)).map(Value::Output);
        }
        TypedSexp::List(list) if list.get("kind").is_some() => {
            return Ok(Value::Data(convert_data(&list)?.into()));
        }
        TypedSexp::List(list) => {
            return list
                .values_iter()
                .map(convert_argument)
                .collect::<Result<_, _>>()
                .map(Value::List);
        }
        _ => return Err(savvy_err!("expected a vector or a list")),
    };
    Ok(if items.len() == 1 { items.remove(0) } else { Value::List(items) })
}

fn get_field<T: TryFrom<Sexp, Error = savvy::Error>>(
    list: &ListSexp,
    name: &str,
) -> savvy::Result<T> {
    list.get(name).ok_or_else(|| savvy_err!("the input has no field {name}"))?.try_into()
}

fn convert_data(input: &ListSexp) -> savvy::Result<Data> {
    let shape: IntegerSexp = get_field(input, "shape")?;
    let get_labels = |name, dimension: usize| match get_field::<StringSexp>(input, name) {
        Ok(names) => Labels::from_names(names.iter().map(String::from).collect()),
        Err(_) => Labels::generate(1, shape.as_slice()[dimension] as usize),
    };
    let get_values = || {
        let values: RealSexp = get_field(input, "values")?;
        // SAFETY: the elements of a real vector are `f64`.
        unsafe { borrow_vector::<f64>(values.0, values.len()) }
    };
    let cells = match get_field::<&str>(input, "kind")? {
        "distances" => Cells::Condensed(get_values()?),
        "dense" => Cells::Dense {
            values: get_values()?,
            is_column_major: get_field(input, "is_column_major")?,
        },
        "sparse" => {
            let (offsets, indices): (IntegerSexp, IntegerSexp) =
                (get_field(input, "offsets")?, get_field(input, "indices")?);
            Cells::Sparse {
                offsets: offsets.iter().map(|&offset| offset as usize).collect(),
                // SAFETY: `i32` has the layout of `u32`. A negative index is rejected as too large.
                indices: unsafe { borrow_vector::<u32>(indices.0, indices.len()) }?,
                values: get_values()?,
                is_column_major: get_field(input, "is_column_major")?,
            }
        }
        _ => Cells::Frame(
            get_field::<ListSexp>(input, "columns")?
                .iter()
                .map(convert_column)
                .collect::<Result<_, _>>()?,
        ),
    };
    let is_sequence_counts = get_field(input, "is_sequence_counts").unwrap_or(false);
    Ok(Data {
        rows: get_labels("row_names", 0),
        columns: get_labels("column_names", 1),
        cells,
        is_sequence_counts,
    })
}

fn convert_column((name, column): (&str, Sexp)) -> savvy::Result<Variable> {
    match column.into_typed() {
        TypedSexp::Real(values) => Ok(Variable::from_numbers(name, values.iter().copied())),
        TypedSexp::String(texts) => Ok(Variable::from_labels(
            name,
            texts.iter().map(|text| (!text.is_na()).then_some(text)),
            false,
        )),
        TypedSexp::Integer(codes) if let Some(levels) = codes.get_attrib("levels")? => {
            let levels = StringSexp::try_from(levels)?.iter().map(String::from).collect();
            let codes = codes.iter().map(|&code| (code > 0).then(|| code as usize - 1)).collect();
            let factor = Factor::new(levels, codes)
                .ok_or_else(|| savvy_err!("column {name} is not a valid factor"))?;
            Ok(Variable::from_factor(name, factor))
        }
        _ => Err(savvy_err!("column {name}: expected numbers, text or a factor")),
    }
}

/// Keeps R objects from being collected. They then count as shared, so R copies before it modifies.
struct PreservedObjects(Vec<SEXP>);

// SAFETY: the tokens are used only by `drop`, which `Buffer` calls only on R's thread.
unsafe impl Send for PreservedObjects {}
// SAFETY: a shared reference gives no access to the tokens.
unsafe impl Sync for PreservedObjects {}

impl Drop for PreservedObjects {
    fn drop(&mut self) {
        self.0.drain(..).for_each(release_from_preserved_list);
    }
}

/// Borrows the elements of `vector` without a copy.
///
/// # Safety
/// `vector` must hold `length` elements of the layout of `T`.
unsafe fn borrow_vector<T: bytemuck::Pod + Send + Sync>(
    vector: SEXP,
    length: usize,
) -> savvy::Result<Buffer<T>> {
    if length == 0 {
        return Ok(Vec::new().into());
    }
    // SAFETY: this is R's thread. An ALTREP vector may allocate, hence `unwind_protect`. An ALTREP
    // wrapper may later replace the vector that it wraps, so that vector is preserved too.
    unsafe {
        // R writes to the header of what the closure returns, so the address cannot be returned.
        let address = Cell::new(std::ptr::null());
        savvy::unwind_protect(|| {
            address.set(DATAPTR_RO(vector));
            vector
        })?;
        let chain = std::iter::successors(Some(vector), |&outer| {
            (ALTREP(outer) != 0).then(|| R_altrep_data1(outer))
        });
        let owner = PreservedObjects(chain.map(insert_to_preserved_list).collect());
        Ok(Buffer::borrow(std::slice::from_raw_parts(address.get().cast::<T>(), length), owner))
    }
}
