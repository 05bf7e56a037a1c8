// Every relative link of the Markdown files leads to a file, and to a heading if it names one.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { ROOT } from "./support.mjs";

const pages = [".", "docs"]
  .flatMap((folder) => readdirSync(join(ROOT, folder)).map((name) => join(folder, name)))
  .filter((path) => path.endsWith(".md"));

/** @param {string} page */
function withoutCodeBlocks(page) {
  return readFileSync(join(ROOT, page), "utf8").replaceAll(/^```.*?^```/gms, "");
}

/**
 * As GitHub makes them from the headings.
 * @param {string} page
 */
function anchorsOf(page) {
  return [...withoutCodeBlocks(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

/** @param {string} page */
function linksOf(page) {
  const prose = withoutCodeBlocks(page).replaceAll(/`[^`]*`/g, "");
  return [...prose.matchAll(/\]\((?!\w+:)([^)#]*)#?([^)]*)\)/g)].map(([, path, anchor]) => ({
    file: path ? join(dirname(page), path) : page,
    anchor,
  }));
}

test("every link leads somewhere", () => {
  const broken = pages.flatMap((page) =>
    linksOf(page)
      .filter(
        ({ file, anchor }) =>
          !existsSync(join(ROOT, file)) || (anchor && !anchorsOf(file).includes(anchor)),
      )
      .map(({ file, anchor }) => `${page} -> ${file}${anchor && `#${anchor}`}`),
  );
  assert.deepEqual(broken, []);
});

test("the index lists every page", () => {
  const index = "docs/README.md";
  const listed = new Set([index, ...linksOf(index).map(({ file }) => file)]);
  const missing = pages.filter((page) => dirname(page) === "docs" && !listed.has(page));
  assert.deepEqual(missing, []);
});
