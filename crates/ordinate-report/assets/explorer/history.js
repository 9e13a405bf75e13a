// Keeps the state in the page's history entry, so that it survives navigation and reloading.

/** @import { Renderer, State } from "./types.js" */

/** Browsers limit the rate of `history.replaceState`. */
const MIN_SAVE_INTERVAL_MILLISECONDS = 400;

/**
 * Computes the FNV-1a hash, which tells a rewritten page from the one that saved a state.
 * @param {string} text
 */
export function hashText(text) {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++)
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash;
}

/**
 * @param {number} pageHash
 * @returns {State | null}
 */
export function loadState(pageHash) {
  if (history.state?.pageHash !== pageHash) return null;
  return { ...history.state.state, lassoPath: [], hoveredSample: null, isPlaying: false };
}

/**
 * @param {number} pageHash
 * @param {() => State} getState
 * @returns {Renderer}
 */
export function createStateSaver(pageHash, getState) {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  const saveState = () => {
    clearTimeout(timer);
    timer = undefined;
    try {
      history.replaceState({ pageHash, state: getState() }, "");
    } catch {
      // A sandboxed frame has no history; the page then reopens in its initial state.
    }
  };
  addEventListener("beforeunload", saveState);
  return () => {
    timer ??= setTimeout(saveState, MIN_SAVE_INTERVAL_MILLISECONDS);
  };
}
