// Queries of the embedded table.

/** @import { Table } from "./types.js" */

/**
 * Returns each sample's value of one taxon.
 * @param {Table} table
 * @param {number} taxon
 */
export function extractTaxonValues({ offsets, taxa, values }, taxon) {
  const column = new Float64Array(offsets.length - 1);
  for (let sample = 0; sample < column.length; sample++) {
    for (let cell = offsets[sample]; cell < offsets[sample + 1] && taxa[cell] <= taxon; cell++) {
      if (taxa[cell] === taxon) column[sample] = values[cell];
    }
  }
  return column;
}

/**
 * Returns a sample's most abundant taxa, with their shares of its total.
 * @param {Table} table
 * @param {number} sample
 */
export function findMainTaxa({ offsets, taxa, values, totals, labels, mainTaxonCount }, sample) {
  return Array.from(values.subarray(offsets[sample], offsets[sample + 1]))
    .map((value, index) => ({
      label: labels[taxa[offsets[sample] + index]],
      value,
      share: value / totals[sample],
    }))
    .filter(({ value }) => value > 0)
    .sort((first, second) => second.value - first.value)
    .slice(0, mainTaxonCount);
}

/**
 * @typedef {object} TaxonContrast Each pair is for the selected samples and for the others.
 * @property {number} taxon
 * @property {number} correlation
 * @property {number[]} means The mean share of a sample's total, or the mean measurement.
 * @property {number[]} frequencies The share of samples with a value other than zero.
 */

/**
 * Ranks taxa by the absolute Pearson correlation between membership of the selection and the square
 * root of relative abundance (or the value, for measurements). Missing cells are excluded.
 * @param {Table} table
 * @param {Uint8Array} isSelected
 * @returns {TaxonContrast[]}
 */
export function rankDistinguishingTaxa(table, isSelected) {
  const { offsets, taxa, values, totals, isAbundance } = table;
  // Each array has the selected samples at `2 * taxon` and the others at `2 * taxon + 1`.
  const [sums, scoreSums, scoreSquares, presenceCounts, missingCounts] = Array.from(
    { length: 5 },
    () => new Float64Array(2 * table.names.length),
  );
  const sampleCounts = [0, 0];
  for (let sample = 0; sample < isSelected.length; sample++) {
    const side = 1 - isSelected[sample];
    sampleCounts[side]++;
    for (let cell = offsets[sample]; cell < offsets[sample + 1]; cell++) {
      const index = 2 * taxa[cell] + side;
      const value = isAbundance ? values[cell] / totals[sample] : values[cell];
      if (!Number.isFinite(value)) {
        missingCounts[index]++;
        continue;
      }
      const score = isAbundance ? Math.sqrt(value) : value;
      sums[index] += value;
      scoreSums[index] += score;
      scoreSquares[index] += score * score;
      presenceCounts[index]++;
    }
  }
  const contrasts = table.completeTaxa.map((taxon) => {
    const [inside, outside] = [2 * taxon, 2 * taxon + 1];
    const counts = sampleCounts.map((count, side) => count - missingCounts[inside + side]);
    const count = counts[0] + counts[1];
    const meanSquare = (scoreSquares[inside] + scoreSquares[outside]) / count;
    const variance = meanSquare - ((scoreSums[inside] + scoreSums[outside]) / count) ** 2;
    const difference = scoreSums[inside] / counts[0] - scoreSums[outside] / counts[1];
    const isConstant = variance <= 1e-13 * meanSquare;
    return {
      taxon,
      correlation: isConstant ? NaN : (difference * Math.sqrt((counts[0] * counts[1]) / variance)) / count,
      means: counts.map((count, side) => sums[inside + side] / count),
      frequencies: counts.map((count, side) => presenceCounts[inside + side] / count),
    };
  });
  return contrasts
    .filter(({ correlation }) => Number.isFinite(correlation))
    .sort((first, second) => Math.abs(second.correlation) - Math.abs(first.correlation));
}
