// The explorer's pure functions, on inputs that the pages of the other tests lack.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { inferResultDirectory, quoteShellWord } from "../../assets/explorer/command.js";
import { escapeCsvField } from "../../assets/explorer/csv.js";
import { computeEllipse, computeHull, findSamplesInPolygon } from "../../assets/explorer/geometry.js";
import { computeLinearTicks, computeTimeTicks } from "../../assets/explorer/ticks.js";

/** @import { Point } from "../../assets/explorer/types.js" */

/** @param {Point[]} points */
function createProjection(points) {
  return { x: Float32Array.from(points, ([x]) => x), y: Float32Array.from(points, ([, y]) => y) };
}

test("a quoted word reaches the program unchanged, and has no terminal escape", () => {
  for (const word of [
    "",
    "a b",
    "it's",
    "$HOME `echo x` $(echo y)",
    "a\nb",
    "\u001b[2J\r\u0085",
    "~",
    "*",
    "é!\\",
  ]) {
    const quoted = quoteShellWord(word);
    assert.equal(execFileSync("sh", ["-c", `printf '[%s]' ${quoted}`], { encoding: "utf8" }), `[${word}]`);
    assert.doesNotMatch(quoted, /(?!\n)\p{Control}/u);
  }
});

test("the result directory is inferred from the URL", () => {
  for (const [url, expected] of [
    ["file:///data/my%20result/report.html", "/data/my result"],
    ["file:///C:/data/result/report.html", "C:/data/result"],
    ["file:///data/%E9/report.html", "/data/%E9"],
    ["https://example.org/study/result/report.html", "result"],
    ["https://example.org/report.html", "RESULT"],
  ]) {
    assert.equal(inferResultDirectory(new URL(url)), expected);
  }
});

test("CSV escapes formulas but not numbers", () => {
  const fields = ["-1.5e-3", "+2", "-1+2", " =A1", "'@x", "\t=1", "#a", 'a"b'];
  const expected = ["-1.5e-3", "+2", "'-1+2", "' =A1", "''@x", `"'\t=1"`, '"#a"', '"a""b"'];
  assert.deepEqual(fields.map(escapeCsvField), expected);
});

test("every range has at least two ticks, with distinct labels", () => {
  for (let span = 1e-4; span < 1e5; span *= 1.13) {
    /** @type {Point} */
    const range = [17_000.3, 17_000.3 + span];
    for (const ticks of [computeLinearTicks(range, 6), computeTimeTicks(range, 6)]) {
      const labels = ticks.map(({ label }) => label);
      assert.ok(
        labels.length >= 2 && labels.length <= 8 && new Set(labels).size === labels.length,
        `${span}: ${labels}`,
      );
      assert.ok(ticks.every(({ value }) => value > range[0] - 1e-6 && value < range[1] + 1e-6));
    }
  }
  assert.deepEqual(computeLinearTicks([3, 3], 6), [{ value: 3, label: "3" }]);
  assert.deepEqual(
    computeTimeTicks([0, 2], 6).map(({ label }) => label),
    ["1970-01-01", "1970-01-02", "1970-01-03"],
  );
});

test("a hull has only the extreme points, and an ellipse has the standard deviations", () => {
  const projection = createProjection([
    [0, 0],
    [4, 0],
    [4, 2],
    [0, 2],
    [2, 1],
    [NaN, NaN],
  ]);
  const samples = [0, 1, 2, 3, 4, 5];
  assert.deepEqual(computeHull(projection, samples), [
    [0, 0],
    [0, 2],
    [4, 2],
    [4, 0],
  ]);
  assert.deepEqual([computeHull(projection, [4, 5]), computeEllipse(projection, [0, 1, 5])], [[], []]);
  for (const [x, y] of computeEllipse(projection, samples)) {
    assert.ok(Math.abs(Math.hypot((x - 2) / 2, y - 1) - 1) < 1e-9);
  }
});

test("a concave lasso excludes its notch, and one that is drawn twice keeps its inside", () => {
  /** @type {Point[]} */
  const polygon = [
    [0, 0],
    [4, 0],
    [4, 4],
    [2, 1],
    [0, 4],
  ];
  const projection = createProjection([
    [2, 0.5],
    [2, 3],
    [3.5, 2],
    [5, 1],
    [NaN, 1],
  ]);
  assert.deepEqual(findSamplesInPolygon(projection, polygon), [0, 2]);
  assert.deepEqual(findSamplesInPolygon(projection, [...polygon, ...polygon]), [0, 2]);
});
