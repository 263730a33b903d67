// Bundles the extension and its webviews into dist/.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const root = join(import.meta.dirname, "..");
const shared = { absWorkingDir: root, bundle: true, minify: true, keepNames: true, outdir: "dist", logLevel: "warning" };

rmSync(join(root, "dist"), { recursive: true, force: true });
await Promise.all([
  build({ ...shared, entryPoints: ["src/extension.ts"], platform: "node", target: "node20", external: ["vscode"] }),
  build({ ...shared, entryPoints: ["webview/graph.ts", "webview/timeline.ts", "webview/stepping.ts", "webview/pictures.css"], target: "es2022" }),
]);
