// A scratch folder for one editor, and ways to wait on what it does.
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";

export const client = resolve(import.meta.dirname, "../../editor-client");
export const tools = process.env.IRLENS_TOOLS ?? resolve(import.meta.dirname, "../tools");
export const requireFromClient = createRequire(join(client, "package.json"));

/** The editor's home, temporary folder and files all lie under one root, and `irlens` is on its PATH. */
export function createSandbox() {
  const root = mkdtempSync(join(tmpdir(), "editors-"));
  const [home, temporary, work, bin] = ["home", "tmp", "work", "bin"].map((name) => join(root, name));
  [home, temporary, bin].forEach((folder) => mkdirSync(folder));
  cpSync(join(import.meta.dirname, "files"), work, { recursive: true });
  symlinkSync(resolve(process.env.IRLENS), join(bin, "irlens"));
  return {
    root,
    home,
    work,
    env: { HOME: home, TMPDIR: temporary, PATH: bin + delimiter + process.env.PATH, LANG: "C.UTF-8" },
    leftovers: () => readdirSync(temporary).filter((name) => name.startsWith("irlens")),
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 10 }),
  };
}

/** Seconds to wait for anything. It is generous, so that a busy machine only makes the tests slower. */
export const patience = Number(process.env.IRLENS_PATIENCE ?? 90);

/** Tries `check` until it stops throwing. */
export async function eventually(check, seconds = patience) {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await setTimeout(100);
    }
  }
}
