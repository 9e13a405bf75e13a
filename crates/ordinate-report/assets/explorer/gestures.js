// Translates mouse, touch and keyboard input on the plot into transitions.

import { ZOOM_STEP } from "./controls.js";
import { getElement } from "./dom.js";
import {
  cancelLasso,
  clearSelection,
  clickPixel,
  extendLasso,
  finishLasso,
  hoverPixel,
  panView,
  resetView,
  rotateView,
  zoomAtPixel,
  zoomView,
} from "./state.js";
import { createPoint } from "./viewport.js";

/** @import { Point, Store } from "./types.js" */

/** A pointer that moves fewer pixels clicks. */
const DRAG_THRESHOLD = 5;
const KEYBOARD_STEP = 30;
const WHEEL_PIXELS_PER_E_FOLD = 400;
const WHEEL_PIXELS_PER_LINE = 30;
/** @type {Record<string, Point | undefined>} */
const ARROW_DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @param {Element} canvas
 * @param {MouseEvent} event
 * @returns {Point}
 */
function getEventPixel(canvas, { clientX, clientY }) {
  const { left, top } = canvas.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

/** @type {(first: Point, second: Point) => number} */
const measureDistance = (first, second) => Math.hypot(first[0] - second[0], first[1] - second[1]);

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Store} store
 */
function bindPointers(canvas, { dispatch, getState }) {
  /** @type {Map<number, Point>} The last pixel of each pointer that is down. */
  const pointers = new Map();
  /** @type {"click" | "drag" | "pinch"} A gesture lasts until every pointer is up. */
  let gesture = "click";

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, getEventPixel(canvas, event));
    gesture = pointers.size > 1 ? "pinch" : "click";
    dispatch(cancelLasso);
  });
  canvas.addEventListener("pointermove", (event) => {
    const [pixel, previous] = [getEventPixel(canvas, event), pointers.get(event.pointerId)];
    if (!previous) {
      dispatch(hoverPixel, pixel);
      return;
    }
    if (gesture === "click") {
      if (measureDistance(pixel, previous) < DRAG_THRESHOLD) return;
      gesture = "drag";
      if (getState().tool === "lasso") dispatch(extendLasso, previous);
    }
    pointers.set(event.pointerId, pixel);
    const delta = createPoint((side) => pixel[side] - previous[side]);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      const factor =
        Math.max(1, measureDistance(pixel, other)) / Math.max(1, measureDistance(previous, other));
      dispatch(
        panView,
        createPoint((side) => delta[side] / 2),
      );
      dispatch(
        zoomAtPixel,
        factor,
        createPoint((side) => (pixel[side] + other[side]) / 2),
      );
    } else if (gesture === "drag") {
      const { tool } = getState();
      if (tool === "lasso") dispatch(extendLasso, pixel);
      else dispatch(tool === "rotate" ? rotateView : panView, delta);
    }
  });
  canvas.addEventListener("pointerup", (event) => {
    if (!pointers.delete(event.pointerId)) return;
    if (gesture === "click") dispatch(clickPixel, getEventPixel(canvas, event));
    else if (getState().lassoPath.length > 0) dispatch(finishLasso, event.shiftKey);
  });
  canvas.addEventListener("lostpointercapture", (event) => {
    if (pointers.delete(event.pointerId)) dispatch(cancelLasso);
  });
  canvas.addEventListener("pointerleave", (event) => {
    // A touch leaves as soon as it ends, and its tooltip must stay.
    if (event.pointerType !== "touch") dispatch(hoverPixel, null);
  });
  canvas.addEventListener("dblclick", () => dispatch(resetView));
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Store} store
 */
function bindWheel(canvas, { dispatch, getState }) {
  /** @param {WheelEvent} event */
  const handleWheel = (event) => {
    // In the full view, scrolling down scrolls the page.
    if (event.deltaY >= 0 && getState().camera.zoom === 1) return;
    event.preventDefault();
    const pixels =
      event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_PIXELS_PER_LINE);
    dispatch(zoomAtPixel, Math.exp(-pixels / WHEEL_PIXELS_PER_E_FOLD), getEventPixel(canvas, event));
  };
  canvas.addEventListener("wheel", handleWheel, { passive: false });
}

/** @param {Store} store */
function bindKeyboard({ dispatch, getState }) {
  getElement("explorer", HTMLElement).addEventListener("keydown", (event) => {
    // Other controls have their own use for these keys.
    const isPlotKey = event.target instanceof Element && event.target.matches("#map, #toolbar button");
    if (!isPlotKey || event.ctrlKey || event.metaKey || event.altKey) return;
    const direction = ARROW_DIRECTIONS[event.key];
    if (direction) {
      const isRotation = (getState().tool === "rotate") !== event.shiftKey;
      // An arrow key moves the view, and so moves the content in the opposite direction.
      const step = isRotation ? KEYBOARD_STEP : -KEYBOARD_STEP;
      dispatch(
        isRotation ? rotateView : panView,
        createPoint((side) => step * direction[side]),
      );
    } else if (event.key === "+" || event.key === "=") dispatch(zoomView, ZOOM_STEP);
    else if (event.key === "-") dispatch(zoomView, 1 / ZOOM_STEP);
    else if (event.key === "0") dispatch(resetView);
    else if (event.key === "Escape") dispatch(clearSelection);
    else return;
    event.preventDefault();
  });
}

/** @param {Store} store */
export function bindGestures(store) {
  const canvas = getElement("map", HTMLCanvasElement);
  bindPointers(canvas, store);
  bindWheel(canvas, store);
  bindKeyboard(store);
}
