// A pass log in real VS Code.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { createSandbox } from "./sandbox.mjs";
import { VsCode } from "./vscode.mjs";

let sandbox, code;

before(async () => {
  sandbox = createSandbox();
  copyFileSync(new URL("../examples/passes.log", import.meta.url), join(sandbox.work, "passes.ll"));
  code = await VsCode.start(sandbox);
  code.configure({ "editor.codeLens": true }, "Machine");
  await code.load("sum.ll");
});

after(async () => {
  await code?.stop();
  sandbox.remove();
});

test("the outline of a log leads to a step, and its lens to the diff", async () => {
  await code.open("passes.ll");
  await code.palette("@after bdce", "after bdce on @f");
  await code.page.locator(".codelens-decoration a", { hasText: "Diff bdce on @f" }).click();
  await code.sees(code.before, /sext/);
  await code.sees(code.after, /zext/);
  await code.look("log-step");
});
