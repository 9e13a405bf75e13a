//! Every index as its textbook formula, one pair at a time.

use std::f64::consts::LN_2;

use ordinate_core::Triangle;

use crate::{Distance, Index};

type Pairs<'a> = &'a [(f64, f64)];

pub fn compute_triangle(distance: Distance, rows: &[Vec<f64>]) -> Triangle {
    let mut rows = rows.to_vec();
    if distance.binary {
        rows.iter_mut().flatten().filter(|x| **x > 0.0).for_each(|x| *x = 1.0);
    }
    let fractions = rows.iter().flatten().any(|x| x.fract() > 0.0);
    let smallest = rows.iter().flatten().filter(|&&x| x > 0.0).fold(f64::MAX, |a, &x| a.min(x));
    let dummy = if fractions { smallest } else { 1.0 };
    let rows = standardize_rows(distance, &rows);
    Triangle::from_fn(rows.len(), |i, j| {
        let pairs = rows[i].iter().copied().zip(rows[j].iter().copied());
        let observed: Vec<(f64, f64)> = pairs.filter(|(x, y)| !(x + y).is_nan()).collect();
        if observed.is_empty() {
            f64::NAN
        } else {
            evaluate_formula(distance.index, &observed, dummy)
        }
    })
}

fn standardize_rows(distance: Distance, rows: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let observed = |values: &[f64]| Vec::from_iter(values.iter().copied().filter(|x| !x.is_nan()));
    let column = |j: usize| observed(&Vec::from_iter(rows.iter().map(|row| row[j])));
    let columns: Vec<Vec<f64>> = (0..rows[0].len()).map(column).collect();
    let total = |values: &[f64]| observed(values).iter().sum::<f64>();
    let totals: Vec<f64> = columns.iter().map(|column| total(column)).collect();
    let range = |c: &Vec<f64>| {
        c.iter().fold(f64::MIN, |a, &x| a.max(x)) - c.iter().fold(f64::MAX, |a, &x| a.min(x))
    };
    let ranges: Vec<f64> = columns.iter().map(range).collect();
    let grand_total = total(&totals);
    let standardize = |row: &Vec<f64>| -> Vec<f64> {
        let pseudocount =
            if let Index::Aitchison { pseudocount } = distance.index { pseudocount } else { 0.0 };
        let logs = row.iter().map(|x| (x + pseudocount).ln()).filter(|log| log.is_finite());
        let (mean_log, sum) = (logs.clone().sum::<f64>() / logs.count() as f64, total(row));
        let cell = |(j, &x): (usize, &f64)| match distance.index {
            Index::Gower if ranges[j] > 0.0 => x / ranges[j],
            Index::Gower => f64::NAN,
            Index::Chisq if x != 0.0 => x / sum / (totals[j] / grand_total).sqrt(),
            Index::Hellinger => x.sqrt(),
            Index::RobustAitchison { .. } if x == 0.0 && distance.pairwise => f64::NAN,
            Index::RobustAitchison { .. } if x == 0.0 => 0.0,
            Index::Aitchison { .. } | Index::RobustAitchison { .. } => {
                (x + pseudocount).ln() - mean_log
            }
            _ => x,
        };
        row.iter().enumerate().map(cell).collect()
    };
    rows.iter().map(standardize).collect()
}

fn sum_terms(pairs: Pairs<'_>, term: impl Fn(f64, f64) -> f64) -> f64 {
    pairs.iter().filter(|&&pair| pair != (0.0, 0.0)).map(|&(x, y)| term(x, y)).sum()
}

fn count_taxa(pairs: Pairs<'_>, predicate: impl Fn(f64, f64) -> bool) -> f64 {
    sum_terms(pairs, |x, y| f64::from(predicate(x, y)))
}

fn evaluate_formula(index: Index, p: Pairs<'_>, dummy: f64) -> f64 {
    let (a, b, union_count) =
        (sum_terms(p, |x, _| x), sum_terms(p, |_, y| y), count_taxa(p, |_, _| true));
    let manhattan = sum_terms(p, |x, y| (x - y).abs());
    let richness = || {
        [
            count_taxa(p, |x, y| x * y > 0.0),
            count_taxa(p, |x, _| x > 0.0),
            count_taxa(p, |_, y| y > 0.0),
        ]
    };
    let x_ln = |x: f64, y: f64| if x == 0.0 { 0.0 } else { x * y.ln() };
    match index {
        Index::Manhattan => manhattan,
        Index::Gower => manhattan / p.len() as f64,
        Index::AltGower => manhattan / union_count,
        Index::Bray => manhattan / (a + b),
        Index::Bray0 => manhattan / (a + b + 2.0 * dummy),
        Index::Jaccard => manhattan / sum_terms(p, f64::max),
        Index::Kulczynski => 1.0 - (sum_terms(p, f64::min) / a + sum_terms(p, f64::min) / b) / 2.0,
        Index::Canberra => sum_terms(p, |x, y| (x - y).abs() / (x.abs() + y.abs())) / union_count,
        Index::Clark => (sum_terms(p, |x, y| ((x - y) / (x + y)).powi(2)) / union_count).sqrt(),
        Index::Binomial => {
            sum_terms(p, |x, y| (x_ln(x, x / (x + y)) + x_ln(y, y / (x + y))) / (x + y) + LN_2)
        }
        Index::Cao => {
            let term = |x: f64, y: f64| ((x + y) / 2.0).ln() - (x_ln(x, y) + x_ln(y, x)) / (x + y);
            sum_terms(p, |x, y| term(x.max(0.1), y.max(0.1))) / union_count
        }
        Index::Horn | Index::Morisita => {
            let draw_correction = f64::from(index == Index::Morisita);
            let lambdas = sum_terms(p, |x, _| x * (x - draw_correction))
                / (a * (a - draw_correction))
                + sum_terms(p, |_, y| y * (y - draw_correction)) / (b * (b - draw_correction));
            match sum_terms(p, |x, y| x * y) {
                0.0 if a * b > 0.0 => 1.0,
                product => (1.0 - 2.0 * product / (lambdas * a * b)).clamp(0.0, 1.0),
            }
        }
        Index::Chao => compute_chao(p),
        Index::Mountford => compute_mountford(richness()),
        Index::Raup => compute_raup_crick(richness(), p.len() as f64),
        Index::Chord | Index::Hellinger => {
            let (a, b) = (sum_terms(p, |x, _| x * x).sqrt(), sum_terms(p, |_, y| y * y).sqrt());
            if a * b == 0.0 {
                f64::NAN
            } else {
                sum_terms(p, |x, y| (x / a - y / b).powi(2)).sqrt()
            }
        }
        _ => sum_terms(p, |x, y| (x - y).powi(2)).sqrt(),
    }
}

fn compute_chao(pairs: Pairs<'_>) -> f64 {
    if count_taxa(pairs, |x, y| x * y > 0.0) == 0.0 {
        return 1.0;
    }
    let estimate_shared_proportion = |p: Pairs<'_>| {
        let (own_total, other_total) = (sum_terms(p, |x, _| x), sum_terms(p, |_, y| y));
        let rare = |abundance: f64| count_taxa(p, |x, y| x > 0.0 && y == abundance);
        let shared_proportion = sum_terms(p, |x, y| if y > 0.0 { x } else { 0.0 }) / own_total;
        let singleton_proportion = sum_terms(p, |x, y| if y == 1.0 { x } else { 0.0 }) / own_total;
        (shared_proportion
            + (other_total - 1.0) / other_total * rare(1.0) / (2.0 * rare(2.0).max(1.0))
                * singleton_proportion)
            .min(1.0)
    };
    let (u, v) = (
        estimate_shared_proportion(pairs),
        estimate_shared_proportion(&Vec::from_iter(pairs.iter().map(|&(x, y)| (y, x)))),
    );
    1.0 - u * v / (u + v - u * v)
}

/// By bisection.
pub fn compute_mountford([shared, a, b]: [f64; 3]) -> f64 {
    if shared == 0.0 || shared == a.min(b) {
        return if shared == 0.0 { LN_2 } else { 0.0 };
    }
    let (mut low, mut high) = (0.0, LN_2);
    for _ in 0..56 {
        let m = (low + high) / 2.0;
        let scaled = |count: f64| ((count - (a + b - shared)) * m).exp_m1();
        *(if scaled(a) + scaled(b) > scaled(0.0) { &mut low } else { &mut high }) = m;
    }
    LN_2 - low
}

fn compute_raup_crick([shared, a, b]: [f64; 3], taxa: f64) -> f64 {
    let choose =
        |n: f64, k: f64| (0..k as usize).map(|i| (n - i as f64) / (k - i as f64)).product::<f64>();
    let count_combinations = |k: usize| choose(a, k as f64) * choose(taxa - a, b - k as f64);
    (shared as usize..=a.min(b) as usize).map(count_combinations).sum::<f64>() / choose(taxa, b)
}
