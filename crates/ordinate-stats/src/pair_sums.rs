//! Sums of dissimilarities within and between groups, in one pass each.

use ndarray::Array2;
use ordinate_core::{Band, Observer, TiledDissimilarities};

use crate::error::Error;
use crate::grouping::Groups;

/// Computes, for each of `groupings`, the sum of `transform(dissimilarity)` within each group.
pub(crate) fn sum_within_groups(
    dissimilarities: &TiledDissimilarities,
    transform: impl Fn(f64) -> f64 + Sync,
    groupings: &[&Groups],
    observer: &dyn Observer,
) -> Result<Vec<Vec<f64>>, Error> {
    let members = Vec::from_iter(groupings.iter().map(|groups| groups.collect_members()));
    let sum_rows = |band: &Band| {
        let mut row_sums = Vec::new();
        for (i, index) in band.rows.clone().flat_map(|i| (0..members.len()).map(move |x| (i, x))) {
            let (row, group) = (band.row(i), groupings[index].codes()[i]);
            let values = members[index][group].iter().map_while(|&j| row.get(j));
            row_sums.push((index, group, values.map(|&d| transform(d)).sum::<f64>()));
        }
        Ok::<_, Error>(row_sums)
    };
    let mut sums = Vec::from_iter(members.iter().map(|members| vec![0.0; members.len()]));
    if !groupings.is_empty() {
        dissimilarities.fold_bands(observer, sum_rows, |row_sums| {
            row_sums.into_iter().for_each(|(index, group, sum)| sums[index][group] += sum);
        })?;
    }
    Ok(sums)
}

/// Computes the sum of squares about the group centroids for each of `groupings`.
pub fn compute_within_squares(
    dissimilarities: &TiledDissimilarities,
    groupings: &[&Groups],
    observer: &dyn Observer,
) -> Result<Vec<f64>, Error> {
    let sums = sum_within_groups(dissimilarities, |d| d * d, groupings, observer)?;
    let add_groups = |(sums, groups): (&Vec<f64>, &&Groups)| {
        sums.iter().zip(groups.sizes()).map(|(sum, &size)| sum / size as f64).sum()
    };
    Ok(sums.iter().zip(groupings).map(add_groups).collect())
}

/// Computes the mean of each block, groups × groups, of the symmetric matrix that holds
/// `transform(dissimilarity)` and has a zero diagonal.
pub fn compute_block_means(
    dissimilarities: &TiledDissimilarities,
    transform: impl Fn(f64) -> f64 + Sync,
    groups: &Groups,
    observer: &dyn Observer,
) -> Result<Array2<f64>, Error> {
    let (group_count, codes) = (groups.group_count(), groups.codes());
    let sum_rows = |band: &Band| {
        let sum_row = |i: usize| {
            let mut sums = vec![0.0; group_count];
            band.row(i).iter().zip(codes).for_each(|(&d, &code)| sums[code] += transform(d));
            (codes[i], sums)
        };
        Ok::<_, Error>(Vec::from_iter(band.rows.clone().map(sum_row)))
    };
    let mut sums = Array2::zeros((group_count, group_count));
    dissimilarities.fold_bands(observer, sum_rows, |rows| {
        for (group, row) in rows {
            sums.row_mut(group).zip_mut_with(&ndarray::aview1(&row), |sum, x| *sum += x);
        }
    })?;
    Ok(convert_to_block_means(sums, groups))
}

/// Converts sums over the lower triangle, by the groups of the row and the column, to block means.
pub(crate) fn convert_to_block_means(mut cells: Array2<f64>, groups: &Groups) -> Array2<f64> {
    let sizes = groups.sizes();
    for (a, b) in (0..sizes.len()).flat_map(|a| (0..=a).map(move |b| (a, b))) {
        let mean = (cells[(a, b)] + cells[(b, a)]) / (sizes[a] * sizes[b]) as f64;
        (cells[(a, b)], cells[(b, a)]) = (mean, mean);
    }
    cells
}
