// Deterministic input tables.

import { writeFileSync } from "node:fs";

/** @typedef {{ ids: string[], columns: string[], rows: (string | number)[][] }} InputTable */

/**
 * Returns a pseudo-random number in [0, 1) that depends only on its arguments.
 * @param {number} row
 * @param {number} column
 */
function hashToUnitInterval(row, column) {
  let hash = Math.imul(row + 1, 0x9e3779b1) ^ Math.imul(column + 1, 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d);
  hash = Math.imul(hash ^ (hash >>> 12), 0x297a2d39);
  return ((hash ^ (hash >>> 15)) >>> 0) / 2 ** 32;
}

/**
 * Simulates counts of taxa with unimodal responses to three gradients. The first follows the order of the rows.
 * @param {string[]} ids
 * @param {string[]} columns
 */
export function simulateCommunity(ids, columns) {
  const rows = ids.map((_, row) => {
    const position = [row / ids.length, hashToUnitInterval(row, -2), hashToUnitInterval(row, -3)];
    return columns.map((_, column) => {
      const optimum = [
        column / columns.length,
        hashToUnitInterval(-2, column),
        hashToUnitInterval(-3, column),
      ];
      const square = [9, 3, 1.5].reduce(
        (sum, weight, axis) => sum + weight * (position[axis] - optimum[axis]) ** 2,
        0,
      );
      return Math.floor(30 * Math.exp(-square) * (0.5 + hashToUnitInterval(row, column)));
    });
  });
  return { ids, columns, rows };
}

/**
 * @param {number} length
 * @param {(index: number) => string} formatName
 */
export function createNames(length, formatName) {
  return Array.from({ length }, (_, index) => formatName(index));
}

/**
 * Returns 36 variables, including those whose scales and labels are tested.
 * @param {string[]} ids
 * @returns {InputTable}
 */
export function createMetadata(ids) {
  const extraColumns = createNames(30, (index) => `extra${index}`);
  const rows = ids.map((_, row) => [
    ["bog", "fen", "marsh"][Math.floor((3 * row) / ids.length)],
    `site${1 + (row % 34)}`,
    (52.2011 + 0.0001 * (row % 37)).toFixed(4),
    2018 + (row % 2),
    new Date(Date.UTC(2016, 0, 5 + 11 * (row % 120))).toISOString().slice(0, 10),
    `week${1 + (row % 12)}`,
    ...extraColumns.map((_, column) => (row === 0 ? "NA" : (row * (column + 1)) % 11)),
  ]);
  return { ids, columns: ["habitat", "site", "latitude", "year", "date", "week", ...extraColumns], rows };
}

/**
 * @param {string} path
 * @param {InputTable} table
 */
export function writeTable(path, { ids, columns, rows }) {
  /** @param {string | number} field */
  const formatField = (field) => (typeof field === "string" ? `"${field.replaceAll('"', '""')}"` : field);
  const records = [["sample", ...columns], ...rows.map((row, index) => [ids[index], ...row])];
  writeFileSync(path, records.map((record) => `${record.map(formatField).join(",")}\n`).join(""));
}

export const SURVEY = simulateCommunity(
  createNames(120, (index) => `P${index}`),
  createNames(60, (index) => `Taxon number ${index}`),
);
export const SURVEY_METADATA = createMetadata(SURVEY.ids);

/** Names with the syntax of HTML, XML, spreadsheets and shells. */
export const SPECIAL = simulateCommunity(
  createNames(24, (index) => `${["</script><b>S&", "=1+", '@"a,b"', "\u0007]]>"][index % 4]}${index};`),
  createNames(12, (index) => `-<!--it's $(echo taxon), ${index}`),
);
export const SPECIAL_LEVELS = ["</script>", "<i>river</i>", "=SUM(A1) & pond"];
export const SPECIAL_GROUP = "habitat's <&> `echo x` $HOME";
export const SPECIAL_DIRECTORY = "it's a $result #1 100%";

/** The names alone exceed the limit on the size of a page. */
export const WIDE = simulateCommunity(
  createNames(12, (index) => `W${index}`),
  createNames(5000, (index) => `taxon ${index} ${"x".repeat(800)}`),
);
