// Labels of samples and species, placed so that none overlaps another.

import {
  createPathMark,
  createTextMark,
  FONTS,
  formatPoint,
  formatPolyline,
  formatRelativeSymbol,
  TEXT_COLOUR,
} from "./marks.js";
import { formatCount, formatInteger } from "./numbers.js";
import { projectPoint } from "./projection.js";
import {
  getBasis,
  getProjection,
  getSearchResults,
  getSelectedSamples,
  getShownSpecies,
  getViewport,
} from "./selectors.js";
import { containsPixel, convertToPixel, getSamplePixel } from "./viewport.js";

/** @import { Box, Dataset, Mark, MeasureText, Point, State, TextMark } from "./types.js" */

const SPECIES_COLOUR = "#8b1a1a";
const LABEL_HEIGHT = 14;
/** Limits on the labels of one layer, which bound the time of a frame. */
const MAX_LABELS = 150;
const MAX_LABEL_ATTEMPTS = 500;
/** A search with at most this many samples labels them. */
const MAX_LABELLED_MATCHES = 40;

/** Collects marks, and places each label on the first side of its anchor that is free. */
class AnnotationLayout {
  /** @type {Mark[]} */
  marks = [];
  /** @type {string[]} */
  omissions = [];
  /** @type {Box[]} */
  #occupied = [];
  #frame;
  #measureText;

  /**
   * @param {Box} frame
   * @param {MeasureText} measureText
   */
  constructor(frame, measureText) {
    this.#frame = frame;
    this.#measureText = measureText;
  }

  /** @param {Box} box */
  #isFree({ left, top, right, bottom }) {
    const frame = this.#frame;
    if (left < frame.left || right > frame.right || top < frame.top || bottom > frame.bottom) return false;
    return this.#occupied.every(
      (other) => left > other.right || other.left > right || top > other.bottom || other.top > bottom,
    );
  }

  /**
   * Returns whether there was space for the label.
   * @param {string} text
   * @param {Point} anchor
   * @param {number} gap
   * @param {Partial<TextMark>} options
   */
  tryAddLabel(text, [x, y], gap, options = {}) {
    const width = this.#measureText(text, options.font ?? FONTS.normal);
    const box = [
      [x + gap, y - LABEL_HEIGHT / 2],
      [x - gap - width, y - LABEL_HEIGHT / 2],
      [x - width / 2, y - gap - LABEL_HEIGHT],
      [x - width / 2, y + gap],
    ]
      .map(([left, top]) => ({ left, top, right: left + width, bottom: top + LABEL_HEIGHT }))
      .find((box) => this.#isFree(box));
    if (!box) return false;
    this.#occupied.push(box);
    this.marks.push(
      createTextMark(text, [box.left, box.top + LABEL_HEIGHT / 2], { ...options, hasHalo: true }),
    );
    return true;
  }

  /**
   * Labels the items in the frame in their order, and returns the number of labels.
   * @template Item
   * @param {Iterable<Item>} items
   * @param {(item: Item) => string} getText
   * @param {(item: Item) => Point} getPixel
   * @param {Partial<TextMark>} options
   */
  addLabels(items, getText, getPixel, options = {}) {
    let [labelCount, attemptCount] = [0, 0];
    for (const item of items) {
      const pixel = getPixel(item);
      if (!containsPixel(this.#frame, pixel)) continue;
      if (this.tryAddLabel(getText(item), pixel, 7, options)) labelCount++;
      if (labelCount === MAX_LABELS || ++attemptCount === MAX_LABEL_ATTEMPTS) break;
    }
    return labelCount;
  }
}

/** @typedef {(layout: AnnotationLayout, dataset: Dataset, state: State) => void} AnnotationLayer */

/** @type {AnnotationLayer} */
const addFocusedSample = (layout, dataset, state) => {
  if (state.focusedSample === null) return;
  const viewport = getViewport(dataset, state);
  const pixel = getSamplePixel(viewport, getProjection(dataset, state), state.focusedSample);
  if (!containsPixel(viewport.frame, pixel)) return;
  const ring = `M${formatPoint(pixel)}${formatRelativeSymbol([], 11)}`;
  layout.marks.push(createPathMark(ring, { stroke: TEXT_COLOUR, lineWidth: 2 }));
  layout.tryAddLabel(dataset.sampleIds[state.focusedSample], pixel, 14, { font: FONTS.bold });
};

/**
 * Shows the directions of the axes after a rotation.
 * @type {AnnotationLayer}
 */
const addCompass = (layout, dataset, state) => {
  if (!state.rotation) return;
  const { left, bottom } = getViewport(dataset, state).frame;
  const [horizontal, vertical] = state.rotation;
  /** @type {Point} */
  const origin = [left + 70, bottom - 55];
  dataset.axisNames.forEach((name, axis) => {
    if (horizontal[axis] === 0 && vertical[axis] === 0) return;
    /** @type {Point} */
    const tip = [origin[0] + 35 * horizontal[axis], origin[1] - 35 * vertical[axis]];
    layout.marks.push(createPathMark(formatPolyline([origin, tip]), { stroke: TEXT_COLOUR }));
    layout.tryAddLabel(name, tip, 3);
  });
};

/**
 * Shows the top-ranked species, after the taxon that the search is at.
 * @type {AnnotationLayer}
 */
const addSpecies = (layout, dataset, state) => {
  if (state.animationPosition !== null) return;
  const [viewport, basis] = [getViewport(dataset, state), getBasis(dataset, state)];
  const match =
    state.selection.kind === "search" && getSearchResults(dataset, state).matches[state.selection.matchIndex];
  const matchedName = match && match.kind === "taxon" ? dataset.table?.names[match.index] : null;
  const matched = dataset.species.filter(({ name }) => name === matchedName);
  const items = [...new Set([...matched, ...getShownSpecies(dataset, state)])].map(({ label, point }) => ({
    label,
    pixel: convertToPixel(viewport, projectPoint(dataset, basis, point)),
  }));
  if (items.length === 0) return;
  const origin = convertToPixel(viewport, [0, 0]);
  const paths = items.map(({ pixel }) =>
    dataset.hasLoadings ? formatPolyline([origin, pixel]) : `M${formatPoint(pixel)}m-3.5 0h7m-3.5 -3.5v7`,
  );
  layout.marks.push(createPathMark(paths.join(""), { stroke: SPECIES_COLOUR, lineWidth: 1.2 }));
  const options = { font: FONTS.italic, fill: SPECIES_COLOUR };
  const labelCount = layout.addLabels(
    items,
    (item) => item.label,
    (item) => item.pixel,
    options,
  );
  if (state.speciesLimit > 0 && labelCount < dataset.speciesCount) {
    const total = formatCount(dataset.speciesCount, "species score");
    const hiddenCount = formatInteger(dataset.speciesCount - labelCount);
    layout.omissions.push(`${formatInteger(labelCount)} of ${total} labelled, ${hiddenCount} hidden`);
  }
};

/** @type {AnnotationLayer} */
const addSampleLabels = (layout, dataset, state) => {
  const [viewport, projection] = [getViewport(dataset, state), getProjection(dataset, state)];
  const selected = getSelectedSamples(dataset, state)?.samples;
  const hasFewMatches =
    state.selection.kind === "search" && selected && selected.length <= MAX_LABELLED_MATCHES;
  if (!state.layers.labels && !hasFewMatches) return;
  const samples = (selected ?? [...dataset.sampleIds.keys()]).filter(
    (sample) => sample !== state.focusedSample,
  );
  const labelCount = layout.addLabels(
    samples,
    (sample) => dataset.sampleIds[sample],
    (sample) => getSamplePixel(viewport, projection, sample),
  );
  if (labelCount < samples.length) {
    layout.omissions.push(`${formatCount(samples.length - labelCount, "sample label")} hidden`);
  }
};

/**
 * @param {Dataset} dataset
 * @param {State} state
 * @param {MeasureText} measureText
 * @returns {{ marks: Mark[], omissions: string[] }}
 */
export function createAnnotations(dataset, state, measureText) {
  const layout = new AnnotationLayout(getViewport(dataset, state).frame, measureText);
  for (const addLayer of [addFocusedSample, addCompass, addSpecies, addSampleLabels]) {
    addLayer(layout, dataset, state);
  }
  return layout;
}
