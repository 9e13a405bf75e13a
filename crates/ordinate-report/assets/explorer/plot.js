// The canvas, the lasso in progress and the notes around them.

import { drawScene } from "./canvas.js";
import { getElement, updateText } from "./dom.js";
import { memoizeLast } from "./memoize.js";
import { buildScene } from "./scene.js";
import { resizePlot } from "./state.js";

/** @import { MeasureText, Renderer, Scene, State, Store } from "./types.js" */

/** @type {(keyof State)[]} The fields of the state that do not affect the canvas. */
const UNDRAWN_FIELDS = ["hoveredSample", "lassoPath", "isPlaying", "resultDirectory"];

/** With more samples, a plot in motion is drawn at one device pixel for each CSS pixel. */
const MAX_FULL_RESOLUTION_SAMPLES = 20_000;
/** A plot is in motion until it has been unchanged for this long. */
const MOTION_TIMEOUT_MILLISECONDS = 200;

/**
 * Returns a function that draws a scene, at a lower resolution while a large plot is in motion.
 * @param {HTMLCanvasElement} canvas
 * @param {number} sampleCount
 * @returns {(scene: Scene, pixelRatio: number) => void}
 */
function createAdaptiveDrawer(canvas, sampleCount) {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let motionTimer;
  return (scene, pixelRatio) => {
    const isReduced =
      motionTimer !== undefined && sampleCount > MAX_FULL_RESOLUTION_SAMPLES && pixelRatio > 1;
    drawScene(canvas, scene, isReduced ? 1 : pixelRatio);
    clearTimeout(motionTimer);
    motionTimer = setTimeout(() => {
      motionTimer = undefined;
      if (isReduced) drawScene(canvas, scene, pixelRatio);
    }, MOTION_TIMEOUT_MILLISECONDS);
  };
}

/**
 * @param {Store} store
 * @param {MeasureText} measureText
 * @returns {Renderer}
 */
export function bindPlot({ dataset, dispatch, getState }, measureText) {
  const canvas = getElement("map", HTMLCanvasElement);
  const lasso = getElement("lasso-path", SVGPolygonElement);
  const omissions = getElement("omissions", HTMLElement);
  const drawPlot = createAdaptiveDrawer(canvas, dataset.sampleCount);
  const updateSize = () => {
    // The canvas has no size while the page is printed.
    if (canvas.clientWidth > 0)
      dispatch(resizePlot, [canvas.clientWidth, canvas.clientHeight], devicePixelRatio);
  };
  new ResizeObserver(updateSize).observe(canvas);
  addEventListener("resize", updateSize);
  updateSize();

  const drawnFields = /** @type {(keyof State)[]} */ (Object.keys(getState())).filter(
    (field) => !UNDRAWN_FIELDS.includes(field),
  );
  /** @type {(...fieldValues: unknown[]) => void} */
  const drawIfChanged = memoizeLast(() => {
    const state = getState();
    const scene = buildScene(dataset, state, measureText);
    drawPlot(scene, state.pixelRatio);
    updateText(omissions, scene.omissions.join(" · "));
    canvas.dataset.tool = state.tool;
  });
  return (state) => {
    drawIfChanged(...drawnFields.map((field) => state[field]));
    lasso.setAttribute("points", state.lassoPath.join(" "));
  };
}
