// Formats samples as CSV, with the escaping of the program's own CSV files.

/** @import { Dataset } from "./types.js" */

const FORMULA_START = /^['\s]*[=+\-@]/;
const DECIMAL_NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/**
 * Quotes `text` where necessary, and puts an apostrophe before what a spreadsheet would evaluate.
 * @param {string} text
 */
export function escapeCsvField(text) {
  const escaped = FORMULA_START.test(text) && !DECIMAL_NUMBER.test(text) ? `'${text}` : text;
  return /^#|[,;\t"\n\r]/.test(text) ? `"${escaped.replaceAll('"', '""')}"` : escaped;
}

/**
 * Returns the id, scores, goodness of fit and metadata of `samples`.
 * @param {Dataset} dataset
 * @param {number[]} samples
 */
export function formatSamplesCsv({ sampleIds, axisNames, scores, goodness, columns }, samples) {
  const numbers = goodness ? [...scores, goodness] : scores;
  const header = [
    "sample",
    ...axisNames,
    ...(goodness ? ["goodness"] : []),
    ...columns.map(({ name }) => name),
  ];
  const rows = samples.map((sample) => [
    sampleIds[sample],
    ...numbers.map((values) =>
      Number.isNaN(values[sample]) ? "NA" : String(+values[sample].toPrecision(7)),
    ),
    ...columns.map(({ levels, codes }) => levels[codes[sample]] ?? "NA"),
  ]);
  return [header, ...rows].map((row) => `${row.map(escapeCsvField).join(",")}\n`).join("");
}
