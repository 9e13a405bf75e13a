// Ticks with distinct labels for linear, logarithmic and time scales.

import { formatNumber } from "./numbers.js";

/** @import { Point, Tick } from "./types.js" */

const MILLISECONDS_PER_DAY = 86_400_000;

/**
 * Returns the multiples of `step` within `range`.
 * @param {Point} range
 * @param {number} step
 */
function listMultiples([min, max], step) {
  const tolerance = 1e-9;
  const first = Math.ceil(min / step - tolerance);
  const length = Math.floor(max / step + tolerance) - first + 1;
  return Array.from({ length }, (_, index) => (first + index) * step);
}

/**
 * Returns at most `maxCount + 1` ticks at multiples of 1, 2 or 5 times a power of ten.
 * @param {Point} range
 * @param {number} maxCount
 * @returns {Tick[]}
 */
export function computeLinearTicks([min, max], maxCount, minStep = 0) {
  if (!(max > min)) return [{ value: min, label: formatNumber(min, 7) }];
  const roughStep = Math.max(minStep, (max - min) / maxCount);
  const power = 10 ** Math.floor(Math.log10(roughStep));
  const step = power * ([1, 2, 5].find((multiple) => multiple * power >= roughStep) ?? 10);
  return listMultiples([min, max], step).map((value) => ({ value, label: formatNumber(value, 15) }));
}

/**
 * Returns ticks at powers of ten, or linear ones if `range` spans fewer than two of them.
 * @param {Point} range Positive values.
 * @param {number} maxCount
 * @returns {Tick[]}
 */
export function computeLogarithmicTicks(range, maxCount) {
  const exponents = computeLinearTicks([Math.log10(range[0]), Math.log10(range[1])], maxCount, 1);
  if (exponents.length < 2) return computeLinearTicks(range, maxCount);
  return exponents.map(({ value }) => ({ value: 10 ** value, label: formatNumber(10 ** value) }));
}

/**
 * Returns ticks at whole years, months, days, hours, minutes or seconds, labelled in ISO 8601.
 * @param {Point} range Days since 1970-01-01.
 * @param {number} maxCount
 * @returns {Tick[]}
 */
export function computeTimeTicks([min, max], maxCount) {
  /** @type {(value: number, labelLength: number) => Tick} */
  const createTick = (value, labelLength) => {
    const timestamp = new Date(Math.round(value * MILLISECONDS_PER_DAY)).toISOString();
    return { value, label: timestamp.slice(0, labelLength).replace("T", " ") };
  };
  const roughDays = (max - min) / maxCount;
  if (roughDays === 0) return [createTick(min, 10)];
  if (roughDays > 14) {
    const [first, last] = [min, max].map((days) => {
      const date = new Date(days * MILLISECONDS_PER_DAY);
      return 12 * date.getUTCFullYear() + date.getUTCMonth();
    });
    const steps = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400, 6000];
    const step = steps.find((months) => months * 30.5 >= roughDays) ?? 12_000;
    return listMultiples([first, last], step)
      .map((month) => Date.UTC(Math.floor(month / 12), month % 12) / MILLISECONDS_PER_DAY)
      .filter((days) => days >= min)
      .map((days) => createTick(days, step < 12 ? 7 : 4));
  }
  const hasTimeOfDay = !Number.isInteger(min) || !Number.isInteger(max);
  const seconds = hasTimeOfDay
    ? [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200]
    : [];
  const steps = [...seconds.map((count) => count / 86_400), 1, 2, 4, 7];
  const step = steps.find((days) => days >= roughDays) ?? 14;
  const labelLength = step >= 1 ? 10 : step * 86_400 > 59 ? 16 : 19;
  return listMultiples([min, max], step).map((days) => createTick(days, labelLength));
}
