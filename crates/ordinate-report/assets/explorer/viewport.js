// Maps the projection plane to pixels, and moves the camera.

import { clamp } from "./numbers.js";

/** @import { Box, Camera, Point, Projection, Viewport } from "./types.js" */

/**
 * @typedef {object} FullView The view at zoom 1, which contains every sample.
 * @property {Box} frame
 * @property {Point} centre
 * @property {Point} scale Pixels per unit.
 */

const FRAME_MARGIN = { left: 60, top: 10, right: 10, bottom: 46 };
const VIEW_PADDING = 1.1;
const MAX_ZOOM = 1e6;

/** @type {Camera} */
export const FULL_VIEW_CAMERA = { zoom: 1, centre: null };

/**
 * @param {(side: number) => number} computeCoordinate
 * @returns {Point}
 */
export function createPoint(computeCoordinate) {
  return [computeCoordinate(0), computeCoordinate(1)];
}

/**
 * @param {Box} box
 * @returns {Point}
 */
export function getBoxSize({ left, top, right, bottom }) {
  return [right - left, bottom - top];
}

/**
 * @param {Box} box
 * @param {Point} pixel
 */
export function containsPixel({ left, top, right, bottom }, [x, y]) {
  return x >= left && x <= right && y >= top && y <= bottom;
}

/**
 * @param {Point} size
 * @param {{ centre: Point, halfExtents: Point }} bounds
 * @param {boolean} hasEqualScales
 * @returns {FullView}
 */
export function fitFullView([width, height], { centre, halfExtents }, hasEqualScales) {
  const { left, top, right, bottom } = FRAME_MARGIN;
  const frame = {
    left,
    top,
    right: Math.max(left + 1, width - right),
    bottom: Math.max(top + 1, height - bottom),
  };
  const scales = createPoint((side) => getBoxSize(frame)[side] / (2 * VIEW_PADDING * halfExtents[side]));
  const scale = createPoint((side) => {
    const scale = hasEqualScales ? Math.min(...scales) : scales[side];
    // Coincident samples have no extent.
    return Number.isFinite(scale) ? scale : 100;
  });
  return { frame, centre, scale };
}

/**
 * @param {FullView} fullView
 * @param {Camera} camera
 * @returns {Viewport}
 */
export function createViewport({ frame, ...fullView }, camera) {
  const centre = camera.centre ?? fullView.centre;
  /** @type {Point} */
  const scale = [camera.zoom * fullView.scale[0], -camera.zoom * fullView.scale[1]];
  const middle = [(frame.left + frame.right) / 2, (frame.top + frame.bottom) / 2];
  return { frame, scale, origin: createPoint((side) => middle[side] - scale[side] * centre[side]) };
}

/**
 * @param {Viewport} viewport
 * @param {Point} point
 * @returns {Point}
 */
export function convertToPixel({ scale, origin }, [x, y]) {
  return [origin[0] + scale[0] * x, origin[1] + scale[1] * y];
}

/**
 * @param {Viewport} viewport
 * @param {Point} pixel
 */
export function convertFromPixel({ scale, origin }, pixel) {
  return createPoint((side) => (pixel[side] - origin[side]) / scale[side]);
}

/**
 * @param {Viewport} viewport
 * @param {Projection} projection
 * @param {number} sample
 */
export function getSamplePixel(viewport, { x, y }, sample) {
  return convertToPixel(viewport, [x[sample], y[sample]]);
}

/**
 * @param {Viewport} viewport
 * @param {Projection} projection
 */
export function countVisibleSamples(viewport, { x, y }) {
  const { left, top, right, bottom } = viewport.frame;
  const [minX, minY] = convertFromPixel(viewport, [left, bottom]);
  const [maxX, maxY] = convertFromPixel(viewport, [right, top]);
  let count = 0;
  for (let sample = 0; sample < x.length; sample++) {
    if (x[sample] >= minX && x[sample] <= maxX && y[sample] >= minY && y[sample] <= maxY) count++;
  }
  return count;
}

/**
 * Returns the largest offset of the centre that stays within the full view.
 * @param {FullView} fullView
 */
function computeMaxOffsets({ frame, scale }) {
  return createPoint((side) => getBoxSize(frame)[side] / (2 * scale[side]));
}

/**
 * Moves the content by `delta` pixels.
 * @param {FullView} fullView
 * @param {Camera} camera
 * @param {Point} delta
 * @returns {Camera}
 */
export function panCamera(fullView, camera, delta) {
  const { scale } = createViewport(fullView, camera);
  const maxOffsets = computeMaxOffsets(fullView);
  const centre = createPoint((side) => {
    const offset =
      (camera.centre ?? fullView.centre)[side] - delta[side] / scale[side] - fullView.centre[side];
    return fullView.centre[side] + clamp(offset, -maxOffsets[side], maxOffsets[side]);
  });
  return { zoom: camera.zoom, centre };
}

/**
 * Zooms about `anchor`, a point of the plane. Zooming out converges on the full view.
 * @param {FullView} fullView
 * @param {Camera} camera
 * @param {number} factor
 * @param {Point | null} anchor Null for the centre of the view.
 * @returns {Camera}
 */
export function zoomCamera(fullView, camera, factor, anchor) {
  const zoom = Math.min(MAX_ZOOM, camera.zoom * factor);
  if (zoom <= 1 + 1e-9) return FULL_VIEW_CAMERA;
  const previous = camera.centre ?? fullView.centre;
  const fixed = anchor ?? previous;
  const centre = createPoint((side) => {
    const coordinate = fixed[side] + ((previous[side] - fixed[side]) * camera.zoom) / zoom;
    if (factor >= 1) return coordinate;
    // The limit is proportional to `1 - 1 / zoom`, and admits a view that was panned beyond it.
    const previousOffset = Math.abs(previous[side] - fullView.centre[side]);
    const slope = Math.max(computeMaxOffsets(fullView)[side], previousOffset / (1 - 1 / camera.zoom));
    const limit = slope * (1 - 1 / zoom);
    return clamp(coordinate, fullView.centre[side] - limit, fullView.centre[side] + limit);
  });
  return { zoom, centre };
}
