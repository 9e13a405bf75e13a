// Writes the result directories that the tests open, once for all test files.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runOrdinate } from "./program.js";
import {
  SPECIAL,
  SPECIAL_DIRECTORY,
  SPECIAL_GROUP,
  SPECIAL_LEVELS,
  SURVEY,
  SURVEY_METADATA,
  WIDE,
  writeTable,
} from "./tables.js";

export function globalSetup() {
  const directory = mkdtempSync(join(tmpdir(), "ordinate-report-"));
  process.env.ORDINATE_FIXTURES = directory;
  const tables = {
    survey: SURVEY,
    metadata: SURVEY_METADATA,
    special: SPECIAL,
    special_metadata: {
      ids: SPECIAL.ids,
      columns: [SPECIAL_GROUP],
      rows: SPECIAL.ids.map((_, row) => [SPECIAL_LEVELS[Math.floor(row / 8)]]),
    },
    wide: WIDE,
    // The last sample shares no taxon with the others.
    disconnected: {
      ids: SURVEY.ids.slice(0, 21),
      columns: [...SURVEY.columns, "unique"],
      rows: [...SURVEY.rows.slice(0, 20).map((row) => [...row, 0]), [...SURVEY.columns.map(() => 0), 5]],
    },
  };
  for (const [name, table] of Object.entries(tables)) writeTable(join(directory, `${name}.csv`), table);
  const survey = ["survey.csv", "--metadata", "metadata.csv", "--group", "habitat"];
  const special = ["special.csv", "--metadata", "special_metadata.csv", "--group", SPECIAL_GROUP];
  for (const parameters of [
    ...["1", "2", "3"].map((k) => ["nmds", ...survey, "-k", k, "-o", `k${k}`]),
    ["nmds", ...special, "-o", SPECIAL_DIRECTORY],
    ["nmds", "disconnected.csv", "-o", "disconnected"],
    ["pcoa", "wide.csv", "-o", "wide"],
    ["pca", ...survey, "-o", "pca"],
    ["report", "pca", "k2", "-o", "combined.html"],
  ]) {
    runOrdinate(directory, parameters);
  }
}

export function globalTeardown() {
  if (process.env.ORDINATE_FIXTURES) rmSync(process.env.ORDINATE_FIXTURES, { recursive: true });
}
