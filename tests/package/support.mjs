import { execFile } from "node:child_process";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { binary } from "../support/daemon.mjs";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BUILD = dirname(binary);

/**
 * Gives the command's standard output, and throws if it fails.
 * @param {string} command
 * @param {string[]} args
 * @param {import("node:child_process").ExecFileOptions} [options]
 * @returns {Promise<string>}
 */
export async function run(command, args, options = {}) {
  return (await promisify(execFile)(command, args, { timeout: 600_000, ...options })).stdout;
}
