//! Ellipses and convex hulls of groups of points.

use std::f64::consts::TAU;
use std::str::FromStr;

use crate::error::Error;
use crate::geometry::Point;

/// The covariance that an ellipse represents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spread {
    /// That of the samples: vegan's `kind = "sd"`.
    StandardDeviation,
    /// That of their centroid: `kind = "se"`.
    StandardError,
}

/// Parses `sd` or `se`.
impl FromStr for Spread {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "sd" => Ok(Self::StandardDeviation),
            "se" => Ok(Self::StandardError),
            _ => Err(Error::InvalidEllipse { value: text.into(), expected: "sd or se" }),
        }
    }
}

/// Which ellipse to draw, as in vegan's `ordiellipse`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EllipseKind {
    /// The covariance represented.
    pub spread: Spread,
    /// The probability enclosed under a bivariate normal distribution; `None` for one standard
    /// deviation or standard error.
    pub confidence: Option<f64>,
}

/// Parses a [`Spread`] with an optional confidence level: `sd`, `se:0.95`.
impl FromStr for EllipseKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (spread, level) = text.split_once(':').map_or((text, None), |(a, b)| (a, Some(b)));
        let confidence = level.map(str::parse).transpose().map_err(|_| Error::InvalidEllipse {
            value: text.into(),
            expected: "a confidence level after the colon, such as se:0.95",
        })?;
        let kind = Self { spread: spread.parse()?, confidence };
        kind.validate().map(|()| kind)
    }
}

impl EllipseKind {
    pub(crate) fn validate(self) -> Result<(), Error> {
        match self.confidence {
            Some(level) if !(level > 0.0 && level < 1.0) => Err(Error::InvalidConfidence { level }),
            _ => Ok(()),
        }
    }

    /// Formats the subtitle that identifies the ellipses.
    pub(crate) fn format_description(self) -> String {
        let percent = self.confidence.map(|level| (level * 1e4).round() / 100.0);
        match (self.spread, percent) {
            (Spread::StandardDeviation, None) => "Ellipses: 1 standard deviation".into(),
            (Spread::StandardError, None) => "Ellipses: 1 standard error of the centroid".into(),
            (Spread::StandardDeviation, Some(p)) => format!("Ellipses: {p}% normal contour"),
            (Spread::StandardError, Some(p)) => {
                format!("Ellipses: {p}% confidence of the centroid")
            }
        }
    }
}

/// An ellipse, in the units of the points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ellipse {
    /// The centroid of the points.
    pub centre: [f64; 2],
    /// The semi-major and semi-minor axis lengths.
    pub semi_axes: [f64; 2],
    /// The angle of the major axis, in radians anticlockwise from the x axis.
    pub angle: f64,
}

impl Ellipse {
    /// Fits the ellipse to `points`; `None` for fewer than three.
    pub fn fit(points: &[[f64; 2]], kind: EllipseKind) -> Option<Self> {
        if points.len() < 3 {
            return None;
        }
        let n = points.len() as f64;
        let centre = compute_centroid(points);
        let divisor = match kind.spread {
            Spread::StandardDeviation => n - 1.0,
            Spread::StandardError => (n - 1.0) * n,
        };
        let covariance = compute_scatter_matrix(points, centre).map(|sum| sum / divisor);
        // The quantile of χ² with two degrees of freedom.
        let quantile = kind.confidence.map_or(1.0, |level| -2.0 * (1.0 - level).ln());
        Some(Self::from_covariance(centre, covariance, quantile))
    }

    /// Returns the ellipse on which the squared Mahalanobis distance from `centre` is `quantile`,
    /// given the covariances xx, xy and yy.
    pub fn from_covariance(centre: [f64; 2], [xx, xy, yy]: [f64; 3], quantile: f64) -> Self {
        let (mean, half_gap) = (xx.midpoint(yy), ((xx - yy) / 2.0).hypot(xy));
        let semi_axes = [mean + half_gap, mean - half_gap].map(|v| (quantile * v.max(0.0)).sqrt());
        Self { centre, semi_axes, angle: (2.0 * xy).atan2(xx - yy) / 2.0 }
    }

    pub(crate) fn to_polygon(self) -> Vec<Point> {
        const VERTEX_COUNT: u32 = 96;
        let (sin, cos) = self.angle.sin_cos();
        let compute_vertex = |i| {
            let (minor, major) = (TAU * f64::from(i) / f64::from(VERTEX_COUNT)).sin_cos();
            let (a, b) = (major * self.semi_axes[0], minor * self.semi_axes[1]);
            [self.centre[0] + a * cos - b * sin, self.centre[1] + a * sin + b * cos]
        };
        (0..VERTEX_COUNT).map(compute_vertex).collect()
    }
}

pub(crate) fn compute_centroid(points: &[Point]) -> Point {
    [0, 1].map(|i| points.iter().map(|point| point[i]).sum::<f64>() / points.len() as f64)
}

/// The sums of squares and products about `centre`: xx, xy and yy.
pub(crate) fn compute_scatter_matrix(points: &[Point], centre: Point) -> [f64; 3] {
    [(0, 0), (0, 1), (1, 1)]
        .map(|(i, j)| points.iter().map(|p| (p[i] - centre[i]) * (p[j] - centre[j])).sum())
}

/// Returns the vertices of the convex hull, anticlockwise (Andrew's monotone chain).
pub fn compute_convex_hull(points: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let mut sorted = points.to_vec();
    sorted.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    sorted.dedup();
    if sorted.len() < 3 {
        return sorted;
    }
    [compute_half_hull(sorted.iter()), compute_half_hull(sorted.iter().rev())].concat()
}

fn compute_half_hull<'a>(sorted: impl Iterator<Item = &'a Point>) -> Vec<Point> {
    let mut chain: Vec<Point> = Vec::new();
    for &c in sorted {
        while let [.., a, b] = chain[..]
            && (b[0] - a[0]) * (c[1] - a[1]) <= (b[1] - a[1]) * (c[0] - a[0])
        {
            chain.pop();
        }
        chain.push(c);
    }
    chain.pop();
    chain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ellipse_kinds_parse_and_invalid_ones_are_rejected() {
        assert_eq!(
            "sd".parse(),
            Ok(EllipseKind { spread: Spread::StandardDeviation, confidence: None })
        );
        assert_eq!(
            "se:0.9".parse(),
            Ok(EllipseKind { spread: Spread::StandardError, confidence: Some(0.9) })
        );
        assert_eq!("se:95".parse::<EllipseKind>(), Err(Error::InvalidConfidence { level: 95.0 }));
        for text in ["", "0.95", "se:", "se:high", "se:NaN"] {
            assert!(text.parse::<EllipseKind>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_hull_excludes_interior_duplicate_and_collinear_points() {
        let points = [[0., 0.], [2., 2.], [1., 0.], [1., 1.], [2., 0.], [0., 2.], [2., 2.]];
        assert_eq!(compute_convex_hull(&points), [[0., 0.], [2., 0.], [2., 2.], [0., 2.]]);
    }

    #[test]
    fn a_confidence_ellipse_follows_the_covariance() {
        // Variances of 16/3 and 4/3 along the diagonals; qchisq(0.95, 2) is 5.991465.
        let points = [[2., 2.], [-2., -2.], [1., -1.], [-1., 1.]];
        let kind = EllipseKind { spread: Spread::StandardError, confidence: Some(0.95) };
        let ellipse = Ellipse::fit(&points, kind).unwrap();
        assert!((ellipse.semi_axes[0].powi(2) - 5.991465 * 4.0 / 3.0).abs() < 1e-5);
        assert!((ellipse.semi_axes[1].powi(2) - 5.991465 / 3.0).abs() < 1e-5);
        assert!((ellipse.angle.to_degrees() - 45.0).abs() < 1e-9);
    }
}
