//! Limited-memory BFGS (Nocedal 1980) with a block-diagonal preconditioner.

use std::ops::ControlFlow;

use ndarray::{Array2, ArrayView2};
use ordinate_core::Cancelled;

use crate::objective::view_configuration;
use crate::preconditioner::Preconditioner;
use crate::{ConvergenceCriteria, Objective, TerminationReason};

/// The number of correction pairs that approximate the inverse Hessian.
const HISTORY_LENGTH: usize = 10;

/// The most objective evaluations in one line search.
const MAX_BACKTRACKING_STEPS: usize = 8;

/// The coefficient c₁ of the sufficient decrease condition.
const ARMIJO_COEFFICIENT: f64 = 1e-4;

/// The outcome of [`minimize`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MinimizationResult {
    /// The final stress.
    pub stress: f64,
    /// The condition that terminated the minimization.
    pub termination: TerminationReason,
}

/// Minimizes `objective` from `points`, in place. `on_iteration` receives the stress and the
/// configuration after every iteration, and may terminate the minimization there.
///
/// Fails, leaving `points` unchanged, if an evaluation of the objective is cancelled.
pub fn minimize(
    objective: &mut dyn Objective,
    points: &mut Array2<f64>,
    criteria: &ConvergenceCriteria,
    on_iteration: &mut dyn FnMut(f64, ArrayView2<f64>) -> ControlFlow<()>,
) -> Result<MinimizationResult, Cancelled> {
    let shape = points.dim();
    let mut parameters: Vec<f64> = points.iter().copied().collect();
    objective.initialize_parameters(points.view(), &mut parameters)?;
    let mut current = Iterate::new(parameters);
    current.evaluate(objective)?;
    let mut trial = current.clone();
    let mut history = History::default();
    let mut direction = vec![0.0; current.parameters.len()];
    let tolerance = (2.0 * (1.0 - criteria.max_stress_ratio)).max(objective.relative_precision());
    let (mut iteration_count, mut stall_count) = (0, 0);

    let termination = loop {
        if current.value.sqrt() < criteria.min_stress {
            break TerminationReason::PerfectFit;
        } else if current.compute_scaled_gradient_norm() <= criteria.min_gradient {
            break TerminationReason::SmallGradient;
        } else if stall_count == 2 {
            break TerminationReason::Converged;
        } else if iteration_count == criteria.max_iterations {
            break TerminationReason::IterationLimit;
        }
        history.compute_direction(&current, shape, &mut direction);
        if !run_line_search(objective, &current, &direction, tolerance, &mut trial)? {
            // Curvature pairs are unreliable where stress is not smooth: restart once without them.
            if history.corrections.is_empty() {
                break TerminationReason::Converged;
            }
            history.corrections.clear();
            stall_count += usize::from(stall_count == 0);
            continue;
        }
        let is_stalled = current.value - trial.value < tolerance * current.value;
        stall_count = if is_stalled { stall_count + 1 } else { 0 };
        history.record_step(&current, &trial);
        std::mem::swap(&mut current, &mut trial);
        iteration_count += 1;
        let configuration = view_configuration(&current.parameters, shape);
        if on_iteration(current.value.sqrt(), configuration).is_break() {
            break TerminationReason::Cancelled;
        }
    };
    objective.finalize(&current.parameters);
    points.assign(&view_configuration(&current.parameters, shape));
    Ok(MinimizationResult { stress: current.value.sqrt(), termination })
}

#[derive(Clone)]
struct Iterate {
    parameters: Vec<f64>,
    gradient: Vec<f64>,
    inverse_hessian_diagonal: Vec<f64>,
    /// Stress².
    value: f64,
}

impl Iterate {
    fn new(parameters: Vec<f64>) -> Self {
        let zeros = vec![0.0; parameters.len()];
        Self { parameters, gradient: zeros.clone(), inverse_hessian_diagonal: zeros, value: 0.0 }
    }

    fn evaluate(&mut self, objective: &mut dyn Objective) -> Result<(), Cancelled> {
        let Self { parameters, gradient, inverse_hessian_diagonal, value } = self;
        *value = objective.evaluate(parameters, gradient, inverse_hessian_diagonal)?;
        Ok(())
    }

    /// Returns ‖∇stress‖·‖parameters‖, which is invariant to the scale of the configuration.
    fn compute_scaled_gradient_norm(&self) -> f64 {
        let product = dot(&self.gradient, &self.gradient) * dot(&self.parameters, &self.parameters);
        (product / (4.0 * self.value).max(f64::MIN_POSITIVE)).sqrt()
    }
}

/// Backtracks along `direction` with quadratic interpolation. Returns whether `trial` satisfies the
/// Armijo condition.
fn run_line_search(
    objective: &mut dyn Objective,
    current: &Iterate,
    direction: &[f64],
    tolerance: f64,
    trial: &mut Iterate,
) -> Result<bool, Cancelled> {
    let origin = &current.parameters;
    let slope = dot(&current.gradient, direction);
    // Caps the step's norm at that of the parameters, to prevent overflow.
    let mut step_length = (dot(origin, origin) / dot(direction, direction)).sqrt().min(1.0);
    for _ in 0..MAX_BACKTRACKING_STEPS {
        // The predicted decrease is negligible relative to `tolerance`.
        if slope.is_nan() || -slope * step_length < 0.05 * tolerance * current.value {
            break;
        }
        for ((parameter, start), delta) in trial.parameters.iter_mut().zip(origin).zip(direction) {
            *parameter = start + step_length * delta;
        }
        trial.evaluate(objective)?;
        let change = trial.value - current.value;
        if change <= ARMIJO_COEFFICIENT * step_length * slope {
            return Ok(true);
        }
        let contraction = -slope * step_length / (2.0 * (change - slope * step_length));
        step_length *= if contraction.is_nan() { 0.1 } else { contraction.clamp(0.1, 0.5) };
    }
    Ok(false)
}

#[derive(Default)]
struct History {
    /// Newest first.
    corrections: Vec<CorrectionPair>,
    /// The reused allocation for the next pair.
    scratch: CorrectionPair,
}

#[derive(Default)]
struct CorrectionPair {
    /// s.
    parameter_delta: Vec<f64>,
    /// y.
    gradient_delta: Vec<f64>,
    /// sᵀy.
    curvature: f64,
}

impl History {
    /// Stores the step from `previous` to `next`, if it satisfies the curvature condition.
    fn record_step(&mut self, previous: &Iterate, next: &Iterate) {
        let subtract = |output: &mut Vec<f64>, a: &[f64], b: &[f64]| {
            output.clear();
            output.extend(a.iter().zip(b).map(|(a, b)| a - b));
        };
        let pair = &mut self.scratch;
        subtract(&mut pair.parameter_delta, &next.parameters, &previous.parameters);
        subtract(&mut pair.gradient_delta, &next.gradient, &previous.gradient);
        pair.curvature = dot(&pair.parameter_delta, &pair.gradient_delta);
        if pair.curvature > 0.0 {
            let is_full = self.corrections.len() == HISTORY_LENGTH;
            let oldest = self.corrections.pop_if(|_| is_full).unwrap_or_default();
            self.corrections.insert(0, std::mem::replace(&mut self.scratch, oldest));
        }
    }

    /// Writes the search direction at `current`, by the two-loop recursion.
    fn compute_direction(&self, current: &Iterate, shape: (usize, usize), direction: &mut [f64]) {
        let preconditioner = Preconditioner::new(
            view_configuration(&current.parameters, shape),
            &current.inverse_hessian_diagonal,
        );
        direction.iter_mut().zip(&current.gradient).for_each(|(d, g)| *d = -g);
        let mut alphas = [0.0; HISTORY_LENGTH];
        for (pair, alpha) in self.corrections.iter().zip(&mut alphas) {
            *alpha = dot(&pair.parameter_delta, direction) / pair.curvature;
            add_scaled(direction, -*alpha, &pair.gradient_delta);
        }
        let gamma = self.corrections.first().map_or(1.0, |pair| {
            let mut product = pair.gradient_delta.clone();
            preconditioner.apply_to(&mut product, 1.0);
            pair.curvature / dot(&pair.gradient_delta, &product)
        });
        preconditioner.apply_to(direction, gamma);
        for (pair, alpha) in self.corrections.iter().zip(alphas).rev() {
            let beta = dot(&pair.gradient_delta, direction) / pair.curvature;
            add_scaled(direction, alpha - beta, &pair.parameter_delta);
        }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    ndarray::aview1(a).dot(&ndarray::aview1(b))
}

/// y += factor·x.
fn add_scaled(y: &mut [f64], factor: f64, x: &[f64]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y += factor * x);
}
