//! Low-rank matrix completion by OptSpace (Keshavan, Montanari and Oh 2010), applied to robust
//! centred log ratios as by Martino et al. (2019), with the defaults of vegan's `optspace`.
//!
//! The model is `X · S · Yᵀ`, with a row of `X` for each sample and a row of `Y` for each taxon.
//! It is initialized from the truncated SVD of the zero-filled matrix and improved by gradient
//! descent on the squared error of the observed cells. Every pass is linear in their number.

use ndarray::{Array1, Array2, ArrayView2, Axis, aview2, s};
use ordinate_core::{Observer, Table, TableBuilder};
use ordinate_linalg::{
    EigenSolverOptions, centre_columns, compute_eigenpairs, compute_extreme_eigenpairs, compute_svd,
};

use crate::limits::IMPUTATION_RANK as RANK;
use crate::validation::check_cancelled;
use crate::{Error, Operation};

const MAX_ITERATIONS: usize = 5;
/// Descent stops below this root mean square residual of the rescaled matrix.
const RESIDUAL_TOLERANCE: f64 = 1e-5;
const INITIAL_STEP_SIZE: f64 = 0.1;
const MAX_STEP_HALVINGS: usize = 20;
/// Eigenvalues below this fraction of the largest are treated as zero.
const RANK_TOLERANCE: f64 = 1e-13;
/// The rows processed between checks for cancellation.
const CANCELLATION_INTERVAL: usize = 64;

type Vector = [f64; RANK];

/// The doubly centred completed matrix, `row_scores · column_loadingsᵀ`.
pub(crate) struct Completion {
    /// Euclidean distances between these rows equal those between rows of the completed matrix.
    pub row_scores: Array2<f64>,
    /// Orthonormal columns.
    pub column_loadings: Array2<f64>,
}

/// Completes the robust centred log ratios within the rows of `table`, whose zero and missing
/// cells are unobserved. Requires [`check_dimensions`].
pub(crate) fn complete_log_ratios(
    table: &Table,
    observer: &dyn Observer,
) -> Result<Completion, Error> {
    let (row_count, column_count) = (table.sample_count(), table.taxa().len());
    let mut matrix = ObservedMatrix::from_log_ratios(table, observer)?;
    let sum_of_squares: f64 = matrix.values.iter().map(|value| value * value).sum();
    if sum_of_squares == 0.0 {
        let [row_scores, column_loadings] =
            [row_count, column_count].map(|n| Array2::zeros((n, RANK)));
        return Ok(Completion { row_scores, column_loadings });
    }
    let observed_count = matrix.values.len() as f64;
    let scale = (observed_count * RANK as f64 / sum_of_squares).sqrt();
    matrix.values.iter_mut().for_each(|value| *value *= scale);

    let mut model = matrix.initialize_model()?;
    model.core = matrix.solve_core(&model)?;
    let mut loss = matrix.compute_loss(&model)?;
    for _ in 0..MAX_ITERATIONS {
        model = matrix.take_gradient_step(&model, loss)?;
        model.core = matrix.solve_core(&model)?;
        loss = matrix.compute_loss(&model)?;
        if (2.0 * loss / observed_count).sqrt() < RESIDUAL_TOLERANCE {
            break;
        }
    }

    // Centring both factors centres the rows and the columns of their product.
    let right = compute_svd(centre_columns(model.right.view()).view())?;
    let mixing = model.core.dot(&right.vt.t()) * Array1::from(right.values) / scale;
    let row_scores = multiply_rows(&centre_columns(model.left.view()), &mixing);
    Ok(Completion { row_scores, column_loadings: right.u })
}

/// Fails if `table` has too few samples or taxa for a model of rank [`RANK`].
pub(crate) fn check_dimensions(table: &Table, operation: Operation) -> Result<(), Error> {
    let (sample_count, taxon_count) = (table.sample_count(), table.taxa().len());
    if sample_count.min(taxon_count) < RANK {
        return Err(Error::TooSmallForImputation { operation, sample_count, taxon_count });
    }
    Ok(())
}

/// Builds a table with the ids and taxa of `template` whose cells are `left · rightᵀ`.
pub(crate) fn expand_factors(
    template: &Table,
    left: &Array2<f64>,
    right: &Array2<f64>,
    observer: &dyn Observer,
) -> Result<Table<'static>, Error> {
    let (left, right) = (to_vectors(left.view()), to_vectors(right.view()));
    let mut builder = TableBuilder::new(template.taxa().to_vec());
    builder.reserve(left.len() * right.len());
    for (sample_id, x) in template.sample_ids().iter().zip(&left) {
        check_cancelled(observer)?;
        builder.push(sample_id.clone(), right.iter().map(|y| dot(x, y)).enumerate());
    }
    Ok(builder.finish())
}

struct Model {
    left: Array2<f64>,
    core: Array2<f64>,
    right: Array2<f64>,
}

/// The observed cells in compressed sparse row form. Unlike a table, it can store a zero.
struct ObservedMatrix<'a> {
    offsets: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
    column_count: usize,
    observer: &'a dyn Observer,
}

impl<'a> ObservedMatrix<'a> {
    fn from_log_ratios(table: &Table, observer: &'a dyn Observer) -> Result<Self, Error> {
        let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in table.rows() {
            check_cancelled(observer)?;
            let start = values.len();
            for (j, value) in row.iter().filter(|(_, value)| !value.is_nan()) {
                columns.push(j as u32);
                values.push(value.ln());
            }
            let logs = &mut values[start..];
            // Rescaling would amplify the rounding error in the mean of a constant row.
            let is_constant = logs.iter().all(|&log| log == logs[0]);
            let mean = logs.iter().sum::<f64>() / logs.len() as f64;
            logs.iter_mut().for_each(|log| *log = if is_constant { 0.0 } else { *log - mean });
            offsets.push(values.len());
        }
        Ok(Self { offsets, columns, values, column_count: table.taxa().len(), observer })
    }

    fn row_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Calls `visit(row, columns, values)` for each row.
    fn visit_rows(&self, mut visit: impl FnMut(usize, &[u32], &[f64])) -> Result<(), Error> {
        for (i, &[start, end]) in self.offsets.array_windows().enumerate() {
            if i % CANCELLATION_INTERVAL == 0 {
                check_cancelled(self.observer)?;
            }
            visit(i, &self.columns[start..end], &self.values[start..end]);
        }
        Ok(())
    }

    /// Calls `visit(row, column, value)` for each observed cell.
    fn visit_cells(&self, mut visit: impl FnMut(usize, usize, f64)) -> Result<(), Error> {
        self.visit_rows(|i, columns, values| {
            columns.iter().zip(values).for_each(|(&j, &value)| visit(i, j as usize, value));
        })
    }

    /// Multiplies the zero-filled matrix, or its transpose, by each row of `vectors`.
    fn multiply_vectors(
        &self,
        vectors: ArrayView2<f64>,
        transpose: bool,
    ) -> Result<Array2<f64>, Error> {
        let length = if transpose { self.column_count } else { self.row_count() };
        let mut products = Array2::zeros((vectors.nrows(), length));
        for (vector, mut product) in vectors.rows().into_iter().zip(products.rows_mut()) {
            let (vector, product) = (vector.to_vec(), product.as_slice_mut().expect("a new array"));
            if transpose {
                self.visit_cells(|i, j, value| product[j] += value * vector[i])?;
            } else {
                self.visit_cells(|i, j, value| product[i] += value * vector[j])?;
            }
        }
        Ok(products)
    }

    /// Takes the leading singular vectors, scaled to a mean square of 1, from the eigenvectors of
    /// the smaller cross product. Vectors beyond the rank of the matrix are arbitrary and become
    /// zero.
    fn initialize_model(&self) -> Result<Model, Error> {
        let is_wide = self.row_count() <= self.column_count;
        let options = EigenSolverOptions {
            leading_count: RANK,
            tolerance: 1e-12,
            lowest_tolerance: f64::INFINITY,
        };
        let eigen =
            compute_extreme_eigenpairs(self.row_count().min(self.column_count), options, |x| {
                self.multiply_vectors(self.multiply_vectors(x, is_wide)?.view(), !is_wide)
            })?
            .leading;
        let rank = eigen.values.partition_point(|&value| value > RANK_TOLERANCE * eigen.values[0]);
        let normalize = |mut vectors: Array2<f64>| {
            vectors.slice_mut(s![rank.., ..]).fill(0.0);
            for mut vector in vectors.rows_mut().into_iter().take(rank) {
                vector *= (vector.len() as f64 / vector.dot(&vector)).sqrt();
            }
            vectors.t().as_standard_layout().into_owned()
        };
        // Both factors are products with the matrix, so that equal rows get equal vectors.
        let long_side = self.multiply_vectors(eigen.vectors.t(), is_wide)?;
        let short_side = normalize(self.multiply_vectors(long_side.view(), !is_wide)?);
        let long_side = normalize(long_side);
        let (left, right) = if is_wide { (short_side, long_side) } else { (long_side, short_side) };
        Ok(Model { left, core: Array2::zeros((RANK, RANK)), right })
    }

    /// Solves the normal equations for the `S` that minimizes the loss, given `X` and `Y`.
    fn solve_core(&self, model: &Model) -> Result<Array2<f64>, Error> {
        const SIZE: usize = RANK * RANK;
        let (left, right) = (to_vectors(model.left.view()), to_vectors(model.right.view()));
        let (mut normal_matrix, mut right_hand_side) = ([[0.0; SIZE]; SIZE], [0.0; SIZE]);
        self.visit_rows(|i, columns, values| {
            let (mut gram, mut projection) = ([[0.0; RANK]; RANK], [0.0; RANK]);
            for (&j, &value) in columns.iter().zip(values) {
                let y = &right[j as usize];
                add_scaled(&mut projection, value, y);
                gram.iter_mut().zip(y).for_each(|(row, &factor)| add_scaled(row, factor, y));
            }
            let x = &left[i];
            for (p, row) in normal_matrix.iter_mut().enumerate() {
                right_hand_side[p] += x[p / RANK] * projection[p % RANK];
                for (q, element) in row.iter_mut().enumerate() {
                    *element += x[p / RANK] * x[q / RANK] * gram[p % RANK][q % RANK];
                }
            }
        })?;
        // The pseudoinverse gives the minimum-norm solution where the system is singular.
        let eigen = compute_eigenpairs(aview2(&normal_matrix))?;
        let mut solution = Array1::zeros(SIZE);
        for (&value, vector) in eigen.values.iter().zip(eigen.vectors.axis_iter(Axis(1))) {
            if value > RANK_TOLERANCE * eigen.values[0] {
                solution
                    .scaled_add(vector.dot(&ndarray::aview1(&right_hand_side)) / value, &vector);
            }
        }
        Ok(Array2::from_shape_fn((RANK, RANK), |(a, b)| solution[a * RANK + b]))
    }

    /// Half the sum of the squared residuals of the observed cells.
    fn compute_loss(&self, model: &Model) -> Result<f64, Error> {
        let left = to_vectors(multiply_rows(&model.left, &model.core).view());
        let (right, mut sum) = (to_vectors(model.right.view()), 0.0);
        self.visit_cells(|i, j, value| sum += (dot(&left[i], &right[j]) - value).powi(2))?;
        Ok(sum / 2.0)
    }

    /// Takes one gradient step in `X` and `Y`, with Armijo backtracking from `loss`. The gradient
    /// needs no projection: `S` is optimal, so it is already orthogonal to `X` and `Y`.
    fn take_gradient_step(&self, model: &Model, loss: f64) -> Result<Model, Error> {
        let left_core = to_vectors(multiply_rows(&model.left, &model.core).view());
        let right_core = to_vectors(multiply_rows(&model.right, &model.core.t().to_owned()).view());
        let right = to_vectors(model.right.view());
        let mut left_gradient = vec![[0.0; RANK]; left_core.len()];
        let mut right_gradient = vec![[0.0; RANK]; right.len()];
        self.visit_cells(|i, j, value| {
            let residual = dot(&left_core[i], &right[j]) - value;
            add_scaled(&mut left_gradient[i], residual, &right_core[j]);
            add_scaled(&mut right_gradient[j], residual, &left_core[i]);
        })?;
        let squared_norm: f64 =
            left_gradient.iter().chain(&right_gradient).map(|g| dot(g, g)).sum();
        let create_candidate = |step_size: f64| Model {
            left: &model.left - &aview2(&left_gradient) * step_size,
            core: model.core.clone(),
            right: &model.right - &aview2(&right_gradient) * step_size,
        };
        let mut step_size = INITIAL_STEP_SIZE;
        for _ in 0..MAX_STEP_HALVINGS {
            if self.compute_loss(&create_candidate(step_size))? - loss
                <= -0.5 * step_size * squared_norm
            {
                break;
            }
            step_size /= 2.0;
        }
        Ok(create_candidate(step_size))
    }
}

fn to_vectors(factor: ArrayView2<f64>) -> Vec<Vector> {
    factor.rows().into_iter().map(|row| std::array::from_fn(|k| row[k])).collect()
}

/// Computes `factor · matrix` row by row, so that equal rows give equal results.
fn multiply_rows(factor: &Array2<f64>, matrix: &Array2<f64>) -> Array2<f64> {
    let (rows, columns) = (to_vectors(factor.view()), to_vectors(matrix.t()));
    Array2::from_shape_fn(factor.dim(), |(i, k)| dot(&rows[i], &columns[k]))
}

fn dot(a: &Vector, b: &Vector) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add_scaled(sum: &mut Vector, factor: f64, vector: &Vector) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += factor * value);
}
