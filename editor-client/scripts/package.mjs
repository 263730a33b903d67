// Builds irlens.vsix with the server inside.
// Usage: npm run package [-- --server BINARY] [--target linux-x64] [--out FILE]
import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";

const root = join(import.meta.dirname, "..");
const { values } = parseArgs({
  options: {
    server: { type: "string" },
    target: { type: "string", default: `${process.platform}-${process.arch}` },
    out: { type: "string", default: join(root, "irlens.vsix") },
  },
});

/** @returns {string} the path of a freshly built release binary */
function buildServer() {
  const messages = execFileSync("cargo", ["build", "--release", "-p", "irlens", "--message-format=json-render-diagnostics"], {
    cwd: root,
    encoding: "utf8",
    maxBuffer: Infinity,
    stdio: ["ignore", "pipe", "inherit"],
  });
  return messages.trim().split("\n").map((line) => JSON.parse(line)).findLast((message) => message.executable).executable;
}

const server = values.server ?? buildServer();
await import("./build.mjs");
copyFileSync(server, join(root, "dist", values.target.startsWith("win32") ? "irlens.exe" : "irlens"));
copyFileSync(join(root, "..", "LICENSE"), join(root, "dist", "LICENSE.txt"));
await createVSIX({
  cwd: root,
  packagePath: resolve(values.out),
  target: values.target,
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
