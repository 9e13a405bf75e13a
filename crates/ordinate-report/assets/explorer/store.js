// Holds the state, and renders it at most once a frame.

import { advanceAnimation } from "./state.js";

/** @import { Dataset, Renderer, State, Store } from "./types.js" */

/** A longer pause between frames, as in a hidden tab, does not skip part of the animation. */
const MAX_FRAME_SECONDS = 0.1;

/**
 * @param {Dataset} dataset
 * @param {State} initialState
 * @param {(store: Store) => Renderer[]} bindViews
 */
export function startStore(dataset, initialState, bindViews) {
  let state = initialState;
  let isFrameRequested = false;
  let previousTime = -Infinity;

  /** @param {number} time */
  const renderFrame = (time) => {
    isFrameRequested = false;
    if (state.isPlaying)
      store.dispatch(advanceAnimation, Math.min(MAX_FRAME_SECONDS, (time - previousTime) / 1000));
    previousTime = time;
    for (const render of renderers) render(state);
  };
  const requestFrame = () => {
    if (!isFrameRequested) requestAnimationFrame(renderFrame);
    isFrameRequested = true;
  };
  /** @type {Store} */
  const store = {
    dataset,
    getState: () => state,
    dispatch(transition, ...parameters) {
      const previous = state;
      state = transition(dataset, state, ...parameters);
      if (state !== previous) requestFrame();
    },
  };
  const renderers = bindViews(store);
  // A browser may restore the values of controls after the script has run.
  addEventListener("pageshow", requestFrame);
  requestFrame();
}
