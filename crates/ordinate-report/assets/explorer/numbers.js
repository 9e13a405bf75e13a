// Ranges and formatting of numbers.

/** @import { Point } from "./types.js" */

/**
 * @param {number} value
 * @param {number} min
 * @param {number} max
 */
export function clamp(value, min, max) {
  return Math.min(max, Math.max(min, value));
}

/**
 * Returns the minimum and maximum of the finite values, or [0, 0] if there are none.
 * @param {ArrayLike<number>} values
 * @returns {Point}
 */
export function computeExtent(values) {
  let min = Infinity;
  let max = -Infinity;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (!Number.isFinite(value)) continue;
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return min <= max ? [min, max] : [0, 0];
}

/**
 * Rounds to significant digits, but keeps every digit of an integer.
 * @param {number} value
 */
export function formatNumber(value, digitCount = 4) {
  if (Number.isNaN(value)) return "missing";
  const rounded = Number.isSafeInteger(value) ? value : Number(value.toPrecision(digitCount));
  return String(rounded).replace(/^-/, "−");
}

/** @param {number} fraction */
export function formatPercent(fraction) {
  if (fraction > 0 && fraction < 0.001) return "<0.1%";
  return `${(100 * fraction).toFixed(fraction > 0 && fraction < 0.1 ? 1 : 0)}%`;
}

const INTEGER_FORMAT = new Intl.NumberFormat("en");

/** @param {number} count */
export function formatInteger(count) {
  return INTEGER_FORMAT.format(count);
}

/**
 * @param {number} count
 * @param {string} singular
 */
export function formatCount(count, singular, plural = `${singular}s`) {
  return `${formatInteger(count)} ${count === 1 ? singular : plural}`;
}
