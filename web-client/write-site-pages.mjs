// Usage: node write-site-pages.mjs DIRECTORY
// Makes the viewer's page there load the local engine, and adds the guide and the viewer's manual.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Marked } from "marked";

const [site] = process.argv.slice(2);
const docs = new URL("../docs/", import.meta.url);
const PAGES = { guide: "From Flatland to 4D", viewer: "The viewer" };
const STYLE =
  "body{font:18px/1.5 sans-serif;max-width:44em;margin:auto;padding:1em}img{max-width:100%}";

/** A link to a page of the manual that the site lacks becomes its text. */
function walkTokens(token) {
  if (token.type === "image") copyFileSync(new URL(token.href, docs), join(site, token.href));
  if (token.type !== "link" || /^(https?:|#)/.test(token.href)) return;
  if (token.href.split(".")[0] in PAGES) token.href = token.href.replace(".md", ".html");
  else Object.assign(token, { type: "text" });
}

for (const [name, title] of Object.entries(PAGES)) {
  const body = new Marked({ walkTokens }).parse(readFileSync(new URL(`${name}.md`, docs), "utf8"));
  const head = `<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>${title}</title>`;
  const start = `<!doctype html><html lang="en">${head}<link rel="icon" href="favicon.svg"><style>${STYLE}</style>`;
  writeFileSync(join(site, `${name}.html`), `${start}<a href="./">Open the viewer</a>${body}`);
}

const index = join(site, "index.html");
const viewer = '<script type="module" src="viewer.js"></script>';
const local = '<script type="module" src="site.js"></script>';
writeFileSync(index, readFileSync(index, "utf8").replace(viewer, local + viewer));
