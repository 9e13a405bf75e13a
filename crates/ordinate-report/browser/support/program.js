// Runs the program and the browser. ORDINATE and CHROMIUM name them; otherwise PATH is searched.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

export const PROGRAM = process.env.ORDINATE ?? "ordinate";

/**
 * @param {string} directory The working directory.
 * @param {string[]} parameters
 */
export function runOrdinate(directory, parameters) {
  execFileSync(PROGRAM, [...parameters, "--quiet"], { cwd: directory });
}

export function launchChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const directories = process.env.PATH?.split(delimiter) ?? [];
  const candidates = directories.flatMap((directory) => names.map((name) => join(directory, name)));
  const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!executablePath) throw new Error("Chromium is not on PATH; install it or set CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", "--disable-lcd-text"] });
}
