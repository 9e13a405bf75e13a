// Decodes the packed arrays of `src/html/explorer/encoding.rs`.

/** @import { Dataset, EmbeddedData, Table } from "./types.js" */

/** @param {string} base64 */
function decodeBytes(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/** @param {string} base64 */
function decodeFloats(base64) {
  return new Float32Array(decodeBytes(base64).buffer);
}

/**
 * Decodes unsigned LEB128 integers below 2³¹.
 * @param {string} base64
 */
function decodeIntegers(base64) {
  const bytes = decodeBytes(base64);
  const integers = new Int32Array(bytes.length);
  let count = 0;
  let shift = 0;
  for (let index = 0; index < bytes.length; index++) {
    integers[count] |= (bytes[index] & 0x7f) << shift;
    shift += 7;
    if (bytes[index] < 0x80) {
      count++;
      shift = 0;
    }
  }
  return integers.slice(0, count);
}

/**
 * @param {NonNullable<EmbeddedData["table"]>} embedded
 * @param {number} sampleCount
 * @returns {Table}
 */
function decodeTable({ cells, cellCounts, totals, incompleteTaxa, ...header }, sampleCount) {
  const integers = decodeIntegers(cells);
  const rowLengths = decodeIntegers(cellCounts);
  const offsets = new Int32Array(sampleCount + 1);
  const taxa = new Int32Array(integers.length / 2);
  const values = new Float64Array(integers.length / 2);
  const floatBits = new Int32Array(1);
  const float = new Float32Array(floatBits.buffer);
  let position = 0;
  for (let sample = 0; sample < sampleCount; sample++) {
    offsets[sample + 1] = offsets[sample] + rowLengths[sample];
    let taxon = 0;
    for (let cell = offsets[sample]; cell < offsets[sample + 1]; cell++) {
      taxon += integers[position++];
      const code = integers[position++];
      floatBits[0] = (code >> 1) << 5;
      taxa[cell] = taxon;
      values[cell] = code & 1 ? float[0] : code >> 1;
    }
  }
  const incomplete = new Set(incompleteTaxa);
  return {
    ...header,
    labels: header.labels.length > 0 ? header.labels : header.names,
    completeTaxa: [...header.names.keys()].filter((taxon) => !incomplete.has(taxon)),
    offsets,
    taxa,
    values,
    totals: decodeFloats(totals),
  };
}

/**
 * @param {EmbeddedData} embedded
 * @returns {Dataset}
 */
export function decodeDataset(embedded) {
  const sampleCount = embedded.sampleIds.length;
  return {
    ...embedded,
    sampleCount,
    scores: embedded.scores.map(decodeFloats),
    goodness: embedded.goodness === null ? null : decodeFloats(embedded.goodness),
    columns: embedded.columns.map((column) => ({
      ...column,
      codes: decodeIntegers(column.codes).map((code) => code - 1),
    })),
    table: embedded.table && decodeTable(embedded.table, sampleCount),
    animatedSamples: decodeIntegers(embedded.animation.samples),
    frames: embedded.animation.frames.map((frame) => ({
      ...frame,
      scores: frame.scores.map(decodeFloats),
    })),
  };
}
