// Values derived from the state. Each is recomputed only when its inputs change.

import { describeAnimationFrame, interpolateScores } from "./animation.js";
import { createColouring } from "./colouring.js";
import { memoizeLast } from "./memoize.js";
import { formatCount, formatInteger } from "./numbers.js";
import {
  computeBoundingBox,
  computeBoundingSphere,
  createBasis,
  projectPoint,
  projectSamples,
} from "./projection.js";
import { findMatches, flagMatchedSamples } from "./search.js";
import { createViewport, fitFullView } from "./viewport.js";

/** @import { Colouring, Dataset, Point, Selection, State } from "./types.js" */

/**
 * @template Result
 * @typedef {(dataset: Dataset, state: State) => Result} Selector
 */

/**
 * @typedef {object} SelectedSamples
 * @property {number[]} samples In ascending order.
 * @property {Uint8Array} isSelected
 * @property {string} description
 */

const MAX_DESCRIBED_GROUPS = 8;

const memoized = {
  createBasis: memoizeLast(createBasis),
  createColouring: memoizeLast(createColouring),
  interpolateScores: memoizeLast(interpolateScores),
  projectSamples: memoizeLast(projectSamples),
  computeBoundingBox: memoizeLast(computeBoundingBox),
  computeBoundingSphere: memoizeLast(computeBoundingSphere),
  findMatches: memoizeLast(findMatches),
  resolveSelection: memoizeLast(resolveSelection),
  sliceSpecies: memoizeLast((/** @type {Dataset} */ dataset, /** @type {number} */ limit) =>
    dataset.species.slice(0, limit),
  ),
};

/** @type {Selector<number[][]>} */
export const getBasis = (dataset, state) => state.rotation ?? memoized.createBasis(dataset, state.axes);

/** @type {Selector<Colouring>} */
export const getColouring = (dataset, state) =>
  memoized.createColouring(dataset, state.colourSource, state.colourScale);

/** @type {Selector<import("./types.js").Species[]>} */
export const getShownSpecies = (dataset, state) => memoized.sliceSpecies(dataset, state.speciesLimit);

/** @type {Selector<import("./types.js").Projection>} */
export const getProjection = (dataset, state) => {
  const scores = memoized.interpolateScores(dataset, state.animationPosition);
  return memoized.projectSamples(dataset, getBasis(dataset, state), scores);
};

/** @type {Selector<import("./viewport.js").FullView>} */
export const getFullView = (dataset, state) => {
  const [basis, species] = [getBasis(dataset, state), getShownSpecies(dataset, state)];
  if (state.rotation === null && state.tool !== "rotate") {
    const bounds = memoized.computeBoundingBox(dataset, basis, species);
    return fitFullView(state.size, bounds, dataset.scores.length > 1);
  }
  // A sphere keeps every sample in view at one scale, whatever the rotation.
  const { centre, radius } = memoized.computeBoundingSphere(dataset, state.axes, species);
  /** @type {Point} */
  const halfExtents = [radius, radius];
  return fitFullView(state.size, { centre: projectPoint(dataset, basis, centre), halfExtents }, true);
};

/** @type {Selector<import("./types.js").Viewport>} */
export const getViewport = (dataset, state) => createViewport(getFullView(dataset, state), state.camera);

/** @type {Selector<ReturnType<typeof findMatches>>} */
export const getSearchResults = (dataset, { selection }) =>
  memoized.findMatches(dataset, selection.kind === "search" ? selection.query : "");

/** @type {Selector<boolean>} */
export const canDrawOutlines = (dataset, state) =>
  dataset.scores.length > 1 && getColouring(dataset, state).groups.length > 0;

/**
 * @param {Dataset} dataset
 * @param {Selection} selection
 * @param {Colouring} colouring
 * @returns {SelectedSamples | null}
 */
function resolveSelection(dataset, selection, colouring) {
  let isSelected = new Uint8Array(dataset.sampleCount);
  let description = "lasso";
  if (selection.kind === "none") return null;
  if (selection.kind === "lasso") {
    for (const sample of selection.samples) isSelected[sample] = 1;
  } else if (selection.kind === "groups") {
    const groups = selection.groups.map((index) => colouring.groups[index]);
    for (const sample of groups.flatMap((group) => group.samples)) isSelected[sample] = 1;
    const labels = groups.map((group) => group.label).join(", ");
    const summary = groups.length > MAX_DESCRIBED_GROUPS ? formatCount(groups.length, "group") : labels;
    description = `${colouring.title}: ${summary}`;
  } else {
    const { matches, exactCount } = memoized.findMatches(dataset, selection.query);
    const current = matches[selection.matchIndex];
    description = `search: ${selection.query.trim()}`;
    if (!current) {
      isSelected = flagMatchedSamples(dataset, matches);
    } else if (current.kind === "sample") {
      // Stepping through ids keeps the other matching ids selected, unless this one is exact.
      const candidates = selection.matchIndex < exactCount ? [current] : matches;
      isSelected = flagMatchedSamples(
        dataset,
        candidates.filter(({ kind }) => kind === "sample"),
      );
    } else {
      isSelected = flagMatchedSamples(dataset, [current]);
      const subject = current.kind === "taxon" ? "present" : dataset.columns[current.index].name;
      description = `${subject}: ${current.label}`;
    }
  }
  const samples = [...isSelected.keys()].filter((sample) => isSelected[sample]);
  return samples.length > 0 ? { samples, isSelected, description } : null;
}

/** @type {Selector<SelectedSamples | null>} */
export const getSelectedSamples = (dataset, state) =>
  memoized.resolveSelection(dataset, state.selection, getColouring(dataset, state));

/**
 * @param {Dataset} dataset
 * @param {SelectedSamples} selected
 */
export function describeSelection({ sampleCount }, { samples, description }) {
  return `${formatInteger(samples.length)} of ${formatCount(sampleCount, "sample")} selected (${description})`;
}

/**
 * Returns the caveats of the ordination, after that of an intermediate configuration.
 * @type {Selector<string[]>}
 */
export const getNotes = (dataset, { animationPosition }) => {
  if (animationPosition === null) return dataset.notes;
  const frame = describeAnimationFrame(dataset, animationPosition);
  return [`${frame}: not the final configuration`, `Final: ${dataset.notes.join(" · ")}`];
};
