// What the benchmarks share: options, statistics, and figures from /proc.
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { parseArgs } from "node:util";

/** Each default is an option of the same type. */
export function readOptions(defaults) {
  const options = Object.fromEntries(Object.keys(defaults).map((key) => [key, { type: "string" }]));
  const given = Object.entries(parseArgs({ options }).values).map(([name, text]) => {
    const value = defaults[name].constructor(text);
    if (Number.isNaN(value)) throw new Error(`--${name} must be a number, but is "${text}"`);
    return [name, value];
  });
  return { ...defaults, ...Object.fromEntries(given) };
}

export function quantile(values, share) {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(Math.floor(share * sorted.length), sorted.length - 1)];
}

/** Of one figure of each run. */
export function medianOf(runs, key) {
  const values = runs.map((run) => run[key]);
  return quantile(values, 0.5);
}

/** Prints a line, and makes the benchmark fail unless it holds. */
export function verdict(holds, text) {
  console.log(`${holds ? "holds" : "FAILS"}  ${text}`);
  if (!holds) process.exitCode = 1;
}

/** Of all its threads, in the kernel too. */
export function processorSeconds(pid) {
  const read = (task) => readFileSync(`/proc/${pid}/task/${task}/schedstat`, "utf8");
  return readdirSync(`/proc/${pid}/task`).reduce((sum, t) => sum + parseInt(read(t), 10), 0) / 1e9;
}

function statusField(pid, name) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  return Number(new RegExp(`${name}:\\s+(\\d+)`).exec(status)[1]);
}

/** Resident memory that no file backs: the heap and the stacks. */
export const heapKilobytes = (pid) => statusField(pid, "RssAnon");

export const residentKilobytes = (pid) => statusField(pid, "VmRSS");

/** Sends a message to a forked process, and gives its answer. */
export async function ask(child, question) {
  child.send(question);
  return (await once(child, "message"))[0];
}
