// Assigns each sample a colour and a shape from a variable, a taxon or the goodness of fit.

import { computeExtent } from "./numbers.js";
import { extractTaxonValues } from "./taxa.js";
import { computeLinearTicks, computeLogarithmicTicks, computeTimeTicks } from "./ticks.js";

/** @import { ColourScale, ColourSource, Colouring, Column, Dataset, Group } from "./types.js" */

/** As in static figures, more samples are drawn as dots unless there are many groups. */
const MAX_SAMPLES_WITH_SHAPES = 10_000;
const MAX_GROUPS_WITHOUT_SHAPES = 30;
const MAX_COLOUR_BAR_INTERVALS = 6;

/**
 * Returns the scales that apply to `source`. The first is the default.
 * @param {Dataset} dataset
 * @param {ColourSource} source
 * @returns {ColourScale[]}
 */
export function listColourScales(dataset, { kind, index }) {
  if (kind === "taxon" && dataset.table?.isAbundance) return ["linear", "logarithmic"];
  if (kind !== "column") return ["linear"];
  const { isNumeric, days, name } = dataset.columns[index];
  if (!isNumeric && !days) return ["groups"];
  return name === dataset.group ? ["groups", "linear"] : ["linear", "groups"];
}

/**
 * @param {Dataset} dataset
 * @param {Column} column
 * @returns {Colouring}
 */
function createGroupColouring({ style, sampleCount }, { name, levels, codes }) {
  const hasShapes = sampleCount <= MAX_SAMPLES_WITH_SHAPES || levels.length > MAX_GROUPS_WITHOUT_SHAPES;
  /** @type {Group[]} */
  const groups = levels.map((label, index) => ({
    label,
    colour: style.groups[index % style.groups.length],
    shape: hasShapes ? index % style.shapes.length : 0,
    samples: [],
    isMissing: false,
  }));
  if (codes.includes(-1)) {
    groups.push({ label: "missing", colour: style.missing, shape: 0, samples: [], isMissing: true });
  }
  const symbolIndices = codes.map((code) => (code < 0 ? levels.length : code));
  symbolIndices.forEach((group, sample) => groups[group].samples.push(sample));
  const backgroundSymbol = levels.length;
  return { title: name, symbols: groups, symbolIndices, backgroundSymbol, groups, colourBar: null };
}

/**
 * @param {Dataset} dataset
 * @param {string} title
 * @param {Float64Array | Float32Array} values
 * @param {"linear" | "logarithmic" | "time"} scale
 * @returns {Colouring}
 */
function createContinuousColouring({ style }, title, values, scale) {
  const range = computeExtent(values);
  const minPositive = computeExtent(values.map((value) => (value > 0 ? value : NaN)))[0];
  const isLogarithmic = scale === "logarithmic" && minPositive > 0;
  /** @type {(value: number) => number} */
  const transform = isLogarithmic ? (value) => Math.log1p(value / minPositive) : (value) => value;
  const [min, max] = range.map(transform);
  /** @param {number} value */
  const computeFraction = (value) => (max > min ? (transform(value) - min) / (max - min) : 0.5);
  const missingSymbol = style.ramp.length;
  const symbolIndices = Int32Array.from(values, (value) =>
    Number.isFinite(value) ? Math.round(computeFraction(value) * (missingSymbol - 1)) : missingSymbol,
  );
  const computeTicks = () => {
    if (scale === "time") return computeTimeTicks(range, MAX_COLOUR_BAR_INTERVALS);
    if (isLogarithmic) {
      const zero = range[0] === 0 ? [{ value: 0, label: "0" }] : [];
      // A tick at the smallest positive value would overlap the one at zero.
      const ticks = computeLogarithmicTicks([minPositive, range[1]], MAX_COLOUR_BAR_INTERVALS);
      return [...zero, ...ticks.filter(({ value }) => range[0] > 0 || computeFraction(value) > 0.08)];
    }
    const isIntegral = values.every((value) => Number.isInteger(value) || Number.isNaN(value));
    return computeLinearTicks(range, MAX_COLOUR_BAR_INTERVALS, isIntegral ? 1 : 0);
  };
  return {
    title,
    symbols: [...style.ramp, style.missing].map((colour) => ({ colour, shape: 0 })),
    symbolIndices,
    backgroundSymbol: missingSymbol,
    groups: [],
    colourBar: {
      ticks: computeTicks().map(({ value, label }) => ({ value: computeFraction(value), label })),
      hasMissing: symbolIndices.includes(missingSymbol),
    },
  };
}

/**
 * @param {Dataset} dataset
 * @param {ColourSource} source
 * @param {ColourScale} scale
 * @returns {Colouring}
 */
export function createColouring(dataset, { kind, index }, scale) {
  if (kind === "column") {
    const column = dataset.columns[index];
    if (scale === "groups") return createGroupColouring(dataset, column);
    const levelValues = column.days ?? column.levels.map(Number);
    const values = Float64Array.from(column.codes, (code) => (code < 0 ? NaN : levelValues[code]));
    return createContinuousColouring(dataset, column.name, values, column.days ? "time" : "linear");
  }
  if (kind === "taxon" && dataset.table && scale !== "groups") {
    const values = extractTaxonValues(dataset.table, index);
    const colouring = createContinuousColouring(dataset, dataset.table.labels[index], values, scale);
    // Most samples lack a given taxon, and would occlude those that have it.
    return dataset.table.isAbundance ? { ...colouring, backgroundSymbol: 0 } : colouring;
  }
  if (kind === "goodness" && dataset.goodness) {
    return createContinuousColouring(dataset, "Misfit (goodness)", dataset.goodness, "linear");
  }
  return {
    title: null,
    symbols: [{ colour: dataset.style.groups[0], shape: 0 }],
    symbolIndices: new Int32Array(dataset.sampleCount),
    backgroundSymbol: -1,
    groups: [],
    colourBar: null,
  };
}
