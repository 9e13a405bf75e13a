// The initial state and every transition. A transition is a pure function of the data and a state.

import { listColourScales } from "./colouring.js";
import { findNearestSample, findSamplesInPolygon } from "./geometry.js";
import { computeExtent } from "./numbers.js";
import { rotateBasis } from "./projection.js";
import {
  getBasis,
  getFullView,
  getProjection,
  getSearchResults,
  getSelectedSamples,
  getViewport,
} from "./selectors.js";
import {
  containsPixel,
  convertFromPixel,
  convertToPixel,
  createPoint,
  FULL_VIEW_CAMERA,
  panCamera,
  zoomCamera,
} from "./viewport.js";

/** @import { Camera, ColourScale, ColourSource, Dataset, Layer, Point, Selection, State, Tool, Transition } from "./types.js" */

const PIXELS_PER_RADIAN = 150;
const HOVER_RADIUS = 14;
/** A selected sample within this many pixels takes precedence over a nearer dimmed one. */
const SELECTED_HOVER_RADIUS = 24;
const DIMMED_HOVER_RADIUS = 5;
const ANIMATION_FRAMES_PER_SECOND = 4;

/** @type {Selection} */
const NO_SELECTION = { kind: "none" };

/**
 * @param {Dataset} dataset
 * @param {string} resultDirectory
 * @returns {State}
 */
export function createInitialState(dataset, resultDirectory) {
  const index = dataset.columns.findIndex(({ name }) => name === dataset.group);
  /** @type {ColourSource} */
  const colourSource = index < 0 ? { kind: "none", index: 0 } : { kind: "column", index };
  return {
    size: [800, 600],
    pixelRatio: 1,
    axes: [0, 1],
    rotation: null,
    camera: FULL_VIEW_CAMERA,
    tool: "pan",
    colourSource,
    colourScale: listColourScales(dataset, colourSource)[0],
    layers: { hulls: false, ellipses: false, labels: false },
    speciesLimit: 0,
    selection: NO_SELECTION,
    lassoPath: [],
    hoveredSample: null,
    focusedSample: null,
    animationPosition: null,
    isPlaying: false,
    resultDirectory,
  };
}

// The view

/** @type {(state: State, camera: Camera) => State} */
const setCamera = (state, camera) => ({ ...state, camera, hoveredSample: null });

/** @type {Transition<[size: Point, pixelRatio: number]>} */
export const resizePlot = (_, state, size, pixelRatio) => ({ ...state, size, pixelRatio });

/** @type {Transition<[]>} */
export const resetView = (_, state) => setCamera({ ...state, rotation: null }, FULL_VIEW_CAMERA);

/**
 * Shows `axis` on one side. If the other side has it, the two are swapped.
 * @type {Transition<[side: number, axis: number]>}
 */
export const setAxis = (dataset, state, side, axis) => {
  const otherAxis = state.axes[1 - side] === axis ? state.axes[side] : state.axes[1 - side];
  return resetView(dataset, { ...state, axes: createPoint((index) => (index === side ? axis : otherAxis)) });
};

/** @type {Transition<[tool: Tool]>} */
export const setTool = (_, state, tool) => ({ ...state, tool, lassoPath: [], hoveredSample: null });

/** @type {Transition<[delta: Point]>} */
export const panView = (dataset, state, delta) =>
  setCamera(state, panCamera(getFullView(dataset, state), state.camera, delta));

/** @type {Transition<[delta: Point]>} */
export const rotateView = (dataset, state, [deltaX, deltaY]) => {
  if (dataset.scores.length < 3) return state;
  const rotation = rotateBasis(getBasis(dataset, state), [
    deltaX / PIXELS_PER_RADIAN,
    -deltaY / PIXELS_PER_RADIAN,
  ]);
  return setCamera({ ...state, rotation }, state.camera.zoom === 1 ? FULL_VIEW_CAMERA : state.camera);
};

/** @type {Transition<[factor: number, pixel: Point]>} */
export const zoomAtPixel = (dataset, state, factor, pixel) => {
  const anchor = convertFromPixel(getViewport(dataset, state), pixel);
  return setCamera(state, zoomCamera(getFullView(dataset, state), state.camera, factor, anchor));
};

/**
 * Returns the position of the focused sample, or else the centre of the selected ones.
 * @param {Dataset} dataset
 * @param {State} state
 */
function findFocusPoint(dataset, state) {
  const samples =
    state.focusedSample === null ? getSelectedSamples(dataset, state)?.samples : [state.focusedSample];
  const { x, y } = getProjection(dataset, state);
  const drawnSamples = samples?.filter((sample) => !Number.isNaN(x[sample]));
  if (!drawnSamples?.length) return null;
  return createPoint((side) => {
    const [min, max] = computeExtent(drawnSamples.map((sample) => [x, y][side][sample]));
    return (min + max) / 2;
  });
}

/**
 * Zooms in on the focus point if it is in view, and otherwise about the centre of the view.
 * @type {Transition<[factor: number]>}
 */
export const zoomView = (dataset, state, factor) => {
  const viewport = getViewport(dataset, state);
  const focus = factor > 1 ? findFocusPoint(dataset, state) : null;
  const isFocusVisible = focus && containsPixel(viewport.frame, convertToPixel(viewport, focus));
  const camera = isFocusVisible ? { ...state.camera, centre: focus } : state.camera;
  return setCamera(state, zoomCamera(getFullView(dataset, state), camera, factor, null));
};

// Colours and layers

/** @type {Transition<[source: ColourSource, scale?: ColourScale]>} */
export const setColouring = (dataset, state, colourSource, colourScale) => ({
  ...state,
  colourSource,
  colourScale: colourScale ?? listColourScales(dataset, colourSource)[0],
  // Group indices refer to the previous legend.
  selection: state.selection.kind === "groups" ? NO_SELECTION : state.selection,
});

/** @type {Transition<[layer: Layer, isShown: boolean]>} */
export const setLayer = (_, state, layer, isShown) => ({
  ...state,
  layers: { ...state.layers, [layer]: isShown },
});

/** @type {Transition<[speciesLimit: number]>} */
export const setSpeciesLimit = (_, state, speciesLimit) => ({ ...state, speciesLimit });

/** @type {Transition<[resultDirectory: string]>} */
export const setResultDirectory = (_, state, resultDirectory) => ({ ...state, resultDirectory });

// Selection

/** @type {(state: State, selection: Selection) => State} */
const setSelection = (state, selection) => ({
  ...state,
  selection,
  lassoPath: [],
  hoveredSample: null,
  focusedSample: null,
});

/** @type {Transition<[]>} */
export const clearSelection = (_, state) => setSelection(state, NO_SELECTION);

/** @type {Transition<[group: number]>} */
export const toggleGroup = (_, state, group) => {
  const previous = state.selection.kind === "groups" ? state.selection.groups : [];
  const groups = previous.includes(group)
    ? previous.filter((other) => other !== group)
    : [...previous, group];
  groups.sort((first, second) => first - second);
  return setSelection(state, groups.length > 0 ? { kind: "groups", groups } : NO_SELECTION);
};

/** @type {Transition<[pixel: Point]>} */
export const extendLasso = (_, state, pixel) => ({
  ...state,
  lassoPath: [...state.lassoPath, pixel],
  hoveredSample: null,
});

/** @type {Transition<[]>} */
export const cancelLasso = (_, state) => ({ ...state, lassoPath: [] });

/**
 * Selects the visible samples inside the lasso, with those already selected if `isAdditive`.
 * @type {Transition<[isAdditive: boolean]>}
 */
export const finishLasso = (dataset, state, isAdditive) => {
  const [viewport, projection] = [getViewport(dataset, state), getProjection(dataset, state)];
  const polygon = state.lassoPath.map((pixel) => convertFromPixel(viewport, pixel));
  const enclosed = findSamplesInPolygon(projection, polygon).filter((sample) =>
    containsPixel(viewport.frame, convertToPixel(viewport, [projection.x[sample], projection.y[sample]])),
  );
  const previous = (isAdditive && getSelectedSamples(dataset, state)?.samples) || [];
  const samples = Int32Array.from(new Set([...previous, ...enclosed]));
  return setSelection(state, samples.length > 0 ? { kind: "lasso", samples } : NO_SELECTION);
};

/** @type {Transition<[]>} */
const revealFocusPoint = (dataset, state) => {
  const [viewport, centre] = [getViewport(dataset, state), findFocusPoint(dataset, state)];
  if (!centre || containsPixel(viewport.frame, convertToPixel(viewport, centre))) return state;
  return setCamera(state, { ...state.camera, centre });
};

/** @type {Transition<[sample: number | null]>} */
export const focusSample = (dataset, state, focusedSample) =>
  revealFocusPoint(dataset, { ...state, focusedSample });

/** @type {Transition<[matchIndex: number]>} */
export const selectMatch = (dataset, state, matchIndex) => {
  const match = getSearchResults(dataset, state).matches[matchIndex];
  if (state.selection.kind !== "search" || !match) return state;
  const next = setSelection(state, { ...state.selection, matchIndex });
  return focusSample(dataset, next, match.kind === "sample" ? match.index : null);
};

/** @type {Transition<[step: 1 | -1]>} */
export const stepMatch = (dataset, state, step) => {
  if (state.selection.kind !== "search") return state;
  const count = getSearchResults(dataset, state).matches.length;
  const start = state.selection.matchIndex < 0 && step < 0 ? 0 : state.selection.matchIndex;
  return selectMatch(dataset, state, (start + step + count) % count);
};

/**
 * Selects all matches of `query`, or the match that it identifies.
 * @type {Transition<[query: string]>}
 */
export const setQuery = (dataset, state, query) => {
  const next = setSelection(state, query === "" ? NO_SELECTION : { kind: "search", query, matchIndex: -1 });
  const { matches, exactCount } = getSearchResults(dataset, next);
  return matches.length === 1 || exactCount > 0 ? selectMatch(dataset, next, 0) : next;
};

// The pointer

/**
 * @param {Dataset} dataset
 * @param {State} state
 * @param {Point} pixel
 */
function findSampleAtPixel(dataset, state, pixel) {
  const [viewport, projection] = [getViewport(dataset, state), getProjection(dataset, state)];
  const selected = getSelectedSamples(dataset, state);
  if (!containsPixel(viewport.frame, pixel)) return null;
  if (!selected) return findNearestSample(projection, viewport, pixel, HOVER_RADIUS, null);
  return (
    findNearestSample(projection, viewport, pixel, SELECTED_HOVER_RADIUS, selected.isSelected) ??
    findNearestSample(projection, viewport, pixel, DIMMED_HOVER_RADIUS, null)
  );
}

/** @type {Transition<[pixel: Point | null]>} */
export const hoverPixel = (dataset, state, pixel) => {
  const hoveredSample = pixel && findSampleAtPixel(dataset, state, pixel);
  return hoveredSample === state.hoveredSample ? state : { ...state, hoveredSample };
};

/** @type {Transition<[pixel: Point]>} */
export const clickPixel = (dataset, state, pixel) => {
  const sample = findSampleAtPixel(dataset, state, pixel);
  return { ...state, hoveredSample: sample, focusedSample: sample };
};

// The animation

/**
 * Pauses at `position`. A position after the last frame is the final configuration.
 * @type {Transition<[position: number]>}
 */
export const seekAnimation = (dataset, state, position) => ({
  ...state,
  animationPosition: position < dataset.frames.length ? position : null,
  isPlaying: false,
  hoveredSample: null,
});

/** @type {Transition<[]>} */
export const toggleAnimation = (dataset, state) => ({
  ...seekAnimation(dataset, state, Math.floor(state.animationPosition ?? 0)),
  isPlaying: !state.isPlaying,
});

/** @type {Transition<[seconds: number]>} */
export const advanceAnimation = (dataset, state, seconds) => {
  const position = (state.animationPosition ?? 0) + seconds * ANIMATION_FRAMES_PER_SECOND;
  return { ...seekAnimation(dataset, state, position), isPlaying: position < dataset.frames.length };
};
