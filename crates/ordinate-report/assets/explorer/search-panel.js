// The search box and its list of matches.

import { addClickListener, createElement, getElement, updateText, updateValue } from "./dom.js";
import { memoizeLast } from "./memoize.js";
import { formatCount, formatInteger } from "./numbers.js";
import { getSearchResults } from "./selectors.js";
import { selectMatch, setQuery, stepMatch } from "./state.js";

/** @import { Match, Renderer, Store } from "./types.js" */

/** The list has this many matches at a time, including the current one. */
const MATCHES_PER_PAGE = 100;

/**
 * @param {Store} store
 * @returns {Renderer}
 */
export function bindSearchPanel({ dataset, dispatch }) {
  const input = getElement("search", HTMLInputElement);
  const [panel, status, list] = ["search-results", "search-status", "matches"].map((id) =>
    getElement(id, HTMLElement),
  );
  input.addEventListener("input", () => dispatch(setQuery, input.value));
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || !["Enter", "ArrowDown", "ArrowUp"].includes(event.key)) return;
    event.preventDefault();
    dispatch(stepMatch, event.key === "ArrowUp" || event.shiftKey ? -1 : 1);
  });
  addClickListener("previous-match", () => dispatch(stepMatch, -1));
  addClickListener("next-match", () => dispatch(stepMatch, 1));

  const renderPage = memoizeLast((/** @type {Match[]} */ matches, /** @type {number} */ start) => {
    const buttons = matches.slice(start, start + MATCHES_PER_PAGE).map(({ kind, label, index }, offset) => {
      const kindLabel = kind === "value" ? dataset.columns[index].name : kind;
      const onclick = () => dispatch(selectMatch, start + offset);
      return createElement("button", [createElement("span", [label]), createElement("small", [kindLabel])], {
        onclick,
      });
    });
    list.replaceChildren(...buttons);
    list.scrollTo(0, 0);
    const laterCount = matches.length - start - buttons.length;
    if (laterCount > 0) list.append(createElement("small", [`and ${formatInteger(laterCount)} more`]));
    return buttons;
  });
  const renderMatches = memoizeLast((/** @type {Match[]} */ matches, /** @type {number} */ matchIndex) => {
    const start = matchIndex < 0 ? 0 : matchIndex - (matchIndex % MATCHES_PER_PAGE);
    renderPage(matches, start).forEach((button, offset) => {
      button.ariaCurrent = String(start + offset === matchIndex);
      if (start + offset === matchIndex) list.scrollTop = button.offsetTop - list.clientHeight / 3;
    });
    const total = formatCount(matches.length, "match", "matches");
    updateText(status, matchIndex < 0 ? total : `${formatInteger(matchIndex + 1)} of ${total}`);
  });
  return (state) => {
    const { query, matchIndex } =
      state.selection.kind === "search" ? state.selection : { query: "", matchIndex: -1 };
    updateValue(input, query);
    panel.hidden = query.trim() === "";
    renderMatches(getSearchResults(dataset, state).matches, matchIndex);
  };
}
