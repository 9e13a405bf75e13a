// Builds the drawing of the plot from the state, independently of its renderer.

import { createAnnotations } from "./annotations.js";
import { createAxisMarks } from "./axes.js";
import { computeEllipse, computeHull } from "./geometry.js";
import { createPathMark, formatPolyline } from "./marks.js";
import { memoizeLast } from "./memoize.js";
import { clamp, formatCount } from "./numbers.js";
import {
  canDrawOutlines,
  getBasis,
  getColouring,
  getProjection,
  getSelectedSamples,
  getViewport,
} from "./selectors.js";
import { convertToPixel, countVisibleSamples, getBoxSize } from "./viewport.js";

/** @import { Colouring, Dataset, Group, Mark, MeasureText, PointBatch, Projection, Scene, Selection, State } from "./types.js" */

/** Samples are drawn in this many interleaved passes, so that no group occludes the others. */
const PASS_COUNT = 10;
const DIMMED_COLOUR = "#d5d9dd";
/** More samples than this are drawn translucent, and are not enlarged when selected. */
const MAX_SPARSE_SAMPLES = 1500;
const MAX_OUTLINED_GROUPS = 200;
/** Filling more polygons is slow, and obscures the samples. */
const MAX_FILLED_GROUPS = 12;

const createBatches = memoizeLast(
  /** @type {(colouring: Colouring, isSelected: Uint8Array | undefined) => PointBatch[]} */
  ({ symbols, symbolIndices, backgroundSymbol }, isSelected) => {
    /** @type {Map<number, PointBatch>} The key is the order of drawing. */
    const batches = new Map();
    symbolIndices.forEach((symbolIndex, sample) => {
      const isDimmed = isSelected?.[sample] === 0;
      const pass = symbolIndex === backgroundSymbol ? 0 : 1 + (sample % PASS_COUNT);
      const key = isDimmed ? -1 : pass * symbols.length + symbolIndex;
      let batch = batches.get(key);
      if (!batch) {
        const { colour, shape } = isDimmed ? { colour: DIMMED_COLOUR, shape: 0 } : symbols[symbolIndex];
        batch = {
          colour,
          shape,
          role: isDimmed ? "dimmed" : isSelected ? "selected" : "normal",
          samples: [],
        };
        batches.set(key, batch);
      }
      batch.samples.push(sample);
    });
    return [...batches].sort(([first], [second]) => first - second).map(([, batch]) => batch);
  },
);

/**
 * @param {Dataset} dataset
 * @param {State} state
 * @returns {Scene["pointStyles"]}
 */
function choosePointStyles(dataset, state) {
  const { animationPosition, camera } = state;
  const viewport = getViewport(dataset, state);
  const drawnCount = animationPosition === null ? dataset.sampleCount : dataset.animatedSamples.length;
  // Symbols grow with the zoom only as samples leave the frame, which bounds the pixels to draw.
  const visibleCount = countVisibleSamples(viewport, getProjection(dataset, state));
  const count = Math.max(visibleCount, drawnCount / camera.zoom);
  const [width, height] = getBoxSize(viewport.frame);
  const radius = clamp(0.72 * ((width * height) / count) ** 0.27, 1.3, 5);
  const isSparse = (getSelectedSamples(dataset, state)?.samples.length ?? 0) <= MAX_SPARSE_SAMPLES;
  return {
    normal: { radius, opacity: count > MAX_SPARSE_SAMPLES ? 0.7 : 0.9, hasOutline: false },
    dimmed: { radius: 0.8 * radius, opacity: 0.8, hasOutline: false },
    selected: { radius: isSparse ? Math.max(4, 1.15 * radius) : radius, opacity: 1, hasOutline: isSparse },
  };
}

const listOutlinedGroups = memoizeLast(
  (/** @type {Colouring} */ { groups }, /** @type {Selection} */ selection) =>
    (selection.kind === "groups" ? selection.groups.map((index) => groups[index]) : groups).filter(
      (group) => !group.isMissing,
    ),
);

const [computeGroupHulls, computeGroupEllipses] = [computeHull, computeEllipse].map((computeOutline) =>
  memoizeLast((/** @type {Projection} */ projection, /** @type {Group[]} */ groups) =>
    groups.slice(0, MAX_OUTLINED_GROUPS).map((group) => computeOutline(projection, group.samples)),
  ),
);

/**
 * @param {Dataset} dataset
 * @param {State} state
 * @returns {{ marks: Mark[], omissions: string[] }}
 */
function createOutlines(dataset, state) {
  const { hulls, ellipses } = state.layers;
  if (!(hulls || ellipses) || !canDrawOutlines(dataset, state)) return { marks: [], omissions: [] };
  const [viewport, projection] = [getViewport(dataset, state), getProjection(dataset, state)];
  const groups = listOutlinedGroups(getColouring(dataset, state), state.selection);
  const layers = [
    { polygons: hulls ? computeGroupHulls(projection, groups) : [], lineWidth: 1 },
    { polygons: ellipses ? computeGroupEllipses(projection, groups) : [], lineWidth: 2 },
  ];
  const marks = layers.flatMap(({ polygons, lineWidth }) =>
    polygons.flatMap((polygon, index) => {
      if (polygon.length === 0) return [];
      const path = `${formatPolyline(polygon.map((point) => convertToPixel(viewport, point)))}Z`;
      const { colour } = groups[index];
      const hasFewGroups = groups.length <= MAX_FILLED_GROUPS;
      const isDense = dataset.sampleCount > MAX_SPARSE_SAMPLES;
      return [
        ...(hasFewGroups && !isDense ? [createPathMark(path, { fill: colour, opacity: 0.08 })] : []),
        // A white halo separates a line from a dense cloud of its own colour.
        ...(hasFewGroups && isDense
          ? [createPathMark(path, { stroke: "#fff", lineWidth: lineWidth + 2 })]
          : []),
        createPathMark(path, { stroke: colour, lineWidth: hasFewGroups ? lineWidth : 1 }),
      ];
    }),
  );
  const hiddenCount = groups.length - MAX_OUTLINED_GROUPS;
  return {
    marks,
    omissions: hiddenCount > 0 ? [`Outlines of ${formatCount(hiddenCount, "group")} hidden`] : [],
  };
}

/**
 * @param {Dataset} dataset
 * @param {State} state
 * @param {MeasureText} measureText
 * @returns {Scene}
 */
export function buildScene(dataset, state, measureText) {
  const viewport = getViewport(dataset, state);
  const layers = [createOutlines(dataset, state), createAnnotations(dataset, state, measureText)];
  return {
    size: state.size,
    viewport,
    projection: getProjection(dataset, state),
    batches: createBatches(getColouring(dataset, state), getSelectedSamples(dataset, state)?.isSelected),
    pointStyles: choosePointStyles(dataset, state),
    shapes: dataset.style.shapes,
    clippedMarks: layers.flatMap((layer) => layer.marks),
    marks: createAxisMarks(dataset, getBasis(dataset, state), viewport),
    omissions: layers.flatMap((layer) => layer.omissions),
  };
}
