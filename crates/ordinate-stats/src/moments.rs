/// Running sums for the regression of `y` on `x`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moments {
    pub count: f64,
    mean_x: f64,
    mean_y: f64,
    xx: f64,
    xy: f64,
    yy: f64,
}

impl Moments {
    /// Computes the moments of paired values in two passes, which avoids cancellation.
    pub fn from_pairs(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
        let (count, x, y) =
            pairs.clone().fold((0.0, 0.0, 0.0), |sum, (x, y)| (sum.0 + 1.0, sum.1 + x, sum.2 + y));
        if count == 0.0 {
            return Self::default();
        }
        let mut moments = Self { count, mean_x: x / count, mean_y: y / count, ..Self::default() };
        for (x, y) in pairs {
            let (x, y) = (x - moments.mean_x, y - moments.mean_y);
            moments.xx += x * x;
            moments.xy += x * y;
            moments.yy += y * y;
        }
        moments
    }

    /// Merges the moments of two sets (Chan, Golub and LeVeque).
    pub fn merge(self, other: Self) -> Self {
        let count = self.count + other.count;
        let fraction = other.count / count.max(1.0);
        let (x, y) = (other.mean_x - self.mean_x, other.mean_y - self.mean_y);
        let weight = self.count * fraction;
        Self {
            count,
            mean_x: self.mean_x + x * fraction,
            mean_y: self.mean_y + y * fraction,
            xx: self.xx + other.xx + weight * x * x,
            xy: self.xy + other.xy + weight * x * y,
            yy: self.yy + other.yy + weight * y * y,
        }
    }

    /// Computes the intercept and slope.
    pub fn fit_line(&self) -> (f64, f64) {
        let slope = self.xy / self.xx;
        (self.mean_y - slope * self.mean_x, slope)
    }

    /// Computes Pearson's correlation, unless a variable is constant up to rounding.
    pub fn compute_correlation(&self) -> Option<f64> {
        let is_variable = |squares: f64, mean: f64| squares > 1e-24 * self.count * mean * mean;
        (is_variable(self.xx, self.mean_x) && is_variable(self.yy, self.mean_y))
            .then(|| (self.xy / (self.xx.sqrt() * self.yy.sqrt())).clamp(-1.0, 1.0))
    }
}

/// Computes the moments of each row of a triangle in parallel, and merges them in order.
pub(crate) fn merge_row_moments(
    sample_count: usize,
    compute_row: impl Fn(usize) -> Moments + Sync + Send,
) -> Moments {
    use rayon::prelude::*;
    let rows: Vec<Moments> =
        (0..sample_count).into_par_iter().with_min_len(64).map(compute_row).collect();
    rows.into_iter().fold(Moments::default(), Moments::merge)
}
