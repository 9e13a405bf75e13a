// Decodes the embedded data and connects the views to the state.

import { createTextMeasurer } from "./canvas.js";
import { bindCopyButtons } from "./clipboard.js";
import { inferResultDirectory } from "./command.js";
import { bindControls } from "./controls.js";
import { decodeDataset } from "./decode.js";
import { bindDetails } from "./details.js";
import { getElement } from "./dom.js";
import { bindCommandPanel, bindFigureExport } from "./export-panel.js";
import { bindGestures } from "./gestures.js";
import { createStateSaver, hashText, loadState } from "./history.js";
import { bindLegend } from "./legend.js";
import { bindPlot } from "./plot.js";
import { bindSearchPanel } from "./search-panel.js";
import { bindSelectionPanel } from "./selection-panel.js";
import { createInitialState } from "./state.js";
import { startStore } from "./store.js";

function startExplorer() {
  const json = getElement("data", HTMLScriptElement).text;
  const dataset = decodeDataset(JSON.parse(json));
  // The script is part of the hash, because another version may have another state.
  const pageHash = hashText(json) ^ hashText(getElement("script", HTMLScriptElement).text);
  const state =
    loadState(pageHash) ?? createInitialState(dataset, dataset.resultName ?? inferResultDirectory(location));
  const measureText = createTextMeasurer();
  getElement("explorer", HTMLElement).hidden = false;
  startStore(dataset, state, (store) => {
    bindGestures(store);
    bindFigureExport(store, measureText);
    return [
      ...bindControls(store),
      bindSearchPanel(store),
      bindLegend(store, measureText),
      bindPlot(store, measureText),
      bindDetails(store),
      bindSelectionPanel(store),
      bindCommandPanel(store),
      createStateSaver(pageHash, store.getState),
    ];
  });
}

bindCopyButtons();
startExplorer();
