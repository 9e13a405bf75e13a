// Finds samples, metadata values and taxa by their text.

import { memoizeLast } from "./memoize.js";

/** @import { Dataset, Match } from "./types.js" */

/**
 * Removes case and diacritics.
 * @param {string} text
 */
function normalizeText(text) {
  return text
    .normalize("NFKD")
    .replace(/\p{Diacritic}/gu, "")
    .toLowerCase();
}

const buildSearchIndex = memoizeLast((/** @type {Dataset} */ { sampleIds, columns, table }) => {
  /** @type {(Match & { key: string })[]} */
  const entries = [];
  /** @type {(text: string, match: Match) => void} */
  const addEntry = (text, { kind, label, index, level }) => {
    entries.push({ key: normalizeText(text), kind, label, index, level });
  };
  sampleIds.forEach((id, index) => addEntry(id, { kind: "sample", label: id, index, level: -1 }));
  for (const index of table?.completeTaxa ?? []) {
    const [name = "", label = ""] = [table?.names[index], table?.labels[index]];
    const text = name === label ? name : `${label} (${name})`;
    addEntry(text, { kind: "taxon", label: text, index, level: -1 });
  }
  columns.forEach(({ levels }, index) => {
    levels.forEach((label, level) => addEntry(label, { kind: "value", label, index, level }));
  });
  return entries;
});

/**
 * Returns the entries that contain `query`, with those that equal it first.
 * @param {Dataset} dataset
 * @param {string} query
 * @returns {{ matches: Match[], exactCount: number }}
 */
export function findMatches(dataset, query) {
  const key = normalizeText(query.trim());
  const matches = key === "" ? [] : buildSearchIndex(dataset).filter((entry) => entry.key.includes(key));
  const exact = matches.filter((entry) => entry.key === key);
  return { matches: [...exact, ...matches.filter((entry) => entry.key !== key)], exactCount: exact.length };
}

/**
 * Flags the samples that have any of the matched ids, metadata values or taxa.
 * @param {Dataset} dataset
 * @param {Match[]} matches
 */
export function flagMatchedSamples({ sampleCount, columns, table }, matches) {
  const isMatched = new Uint8Array(sampleCount);
  const isLevelMatched = columns.map(({ levels }) => new Uint8Array(levels.length));
  const isTaxonMatched = new Uint8Array(table?.names.length ?? 0);
  for (const { kind, index, level } of matches) {
    if (kind === "sample") isMatched[index] = 1;
    else if (kind === "taxon") isTaxonMatched[index] = 1;
    else isLevelMatched[index][level] = 1;
  }
  columns.forEach(({ codes }, index) => {
    if (!isLevelMatched[index].includes(1)) return;
    codes.forEach((code, sample) => (isMatched[sample] |= code < 0 ? 0 : isLevelMatched[index][code]));
  });
  if (table && isTaxonMatched.includes(1)) {
    for (let sample = 0; sample < sampleCount; sample++) {
      for (let cell = table.offsets[sample]; cell < table.offsets[sample + 1]; cell++) {
        if (isTaxonMatched[table.taxa[cell]] && !Number.isNaN(table.values[cell])) isMatched[sample] = 1;
      }
    }
  }
  return isMatched;
}
