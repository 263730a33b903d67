// Choosing a pipeline and reading what comes back, in real VS Code.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { createSandbox, eventually } from "./sandbox.mjs";
import { VsCode } from "./vscode.mjs";

let sandbox, code, page;

before(async () => {
  sandbox = createSandbox();
  code = await VsCode.start(sandbox);
  page = code.page;
  // Set before the server starts, so that it is also among the initialization options.
  code.configure({ "irlens.opt": "opt-19" }, "Machine");
  await code.load("sum.ll");
});

afterEach(() => page.keyboard.press("Escape"));

after(async () => {
  await code?.stop();
  sandbox.remove();
});

async function openPicker(file, line) {
  await code.open(file);
  await code.clickLine(code.source, line);
  await code.command("irlens: Preview a Pass");
  await page.getByPlaceholder("Search for a pass").waitFor();
}

async function useOpt(opt, version) {
  // While a preview is open, the status bar names that one's engine.
  await code.open("sink.ll");
  code.configure({ "irlens.opt": opt }, "Machine");
  await code.status.getByText(version).waitFor();
}

async function isPreviewing(pipeline) {
  const titles = page.locator(".tab .label-name", { hasText: " on @" });
  await eventually(async () => assert.deepEqual((await titles.allTextContents()).map((title) => title.split(" on @")[0]), [pipeline]));
  // Until the diff is drawn the focus may still move, which would close a picker.
  await code.sees(code.after, /i32/);
}

test("clearing irlens.opt takes effect without a restart", async () => {
  await code.status.getByText(/LLVM 19/).waitFor();
  const servers = code.servers();
  code.configure({}, "Machine");
  await code.status.getByText(/LLVM 22/).waitFor();
  assert.deepEqual(code.servers(), servers);
});

test("the picker runs what was typed, and a recent pipeline only when it is chosen", async () => {
  const recent = "dce,mem2reg,loop-rotate<naive>,dce";
  const rows = page.locator(".quick-input-list .monaco-list-row");
  const cases = [[recent], ["dce,mem2reg"], ["mem2reg,loop-rotate<naive>"], ["mem2reg"], ["loop-rota", "loop-rotate"]];
  for (const [typed, pipeline = typed] of cases) {
    // Enter comes at once after a paste, or when the list has settled.
    for (const isSettled of [false, true]) {
      await openPicker("sum.ll", "store i32 1000");
      await page.keyboard.insertText(typed);
      if (isSettled) {
        await rows.filter({ hasText: "run as typed" }).waitFor();
      }
      await page.keyboard.press("Enter");
      await isPreviewing(pipeline);
    }
  }
  await openPicker("sum.ll", "store i32 1000");
  await page.keyboard.insertText("loop-rotate<n");
  await rows.filter({ hasText: "run as typed" }).waitFor();
  await rows.filter({ hasText: recent }).click();
  await isPreviewing(recent);
});

test("a reduced test opens beside the preview, unsaved, and is saved into the workspace", async () => {
  writeFileSync(join(sandbox.work, "reduced-dbg-order.ll"), "; mine\n");
  await openPicker("sink.ll", "%prod = mul");
  await code.pickPipeline("instcombine-sink<naive>");
  await isPreviewing("instcombine-sink<naive>");
  await code.after.locator(".squiggly-warning").first().waitFor();
  await code.clickLine(code.after, /metadata.i32.%prod/);
  await code.command("irlens: Reduce Finding");
  const reduced = page.locator('.monaco-editor[data-uri^="untitled"]');
  await code.sees(reduced, /^; RUN: irlens preview .*instcombine-sink/);
  const tab = page.locator(".tab.dirty", { hasText: "reduced-dbg-order-2.ll" });
  assert.equal(await tab.count(), 1);
  const [left, right] = [await code.after.boundingBox(), await reduced.boundingBox()];
  assert.ok(left.x + left.width <= right.x + 1 && (await code.source.isVisible()));
  assert.deepEqual(readdirSync(join(sandbox.root, "tmp")).filter((name) => name.startsWith("reduced")), []);

  await page.keyboard.press("Control+s");
  await eventually(() => assert.match(readFileSync(join(sandbox.work, "reduced-dbg-order-2.ll"), "utf8"), /^; RUN: irlens preview/));
  await tab.waitFor({ state: "detached" });
  assert.equal(readFileSync(join(sandbox.work, "reduced-dbg-order.ll"), "utf8"), "; mine\n");
});

test("the timeline shows formulas, and keeps its filter only within a function", async () => {
  await code.open("formula.ll");
  await code.clickLine(code.source, "ret i32 %i");
  await code.command("irlens: Show Variable Timeline");
  const timeline = await code.picture(".span");
  const shows = (texts) => eventually(async () => assert.deepEqual(await timeline.locator(".span").allTextContents(), texts));
  await shows(["%i", "3*%i + 1"]);
  await timeline.getByPlaceholder("Filter variables").fill("offs");
  await shows(["3*%i + 1"]);

  await code.clickLine(code.source, "DW_OP_mul");
  await page.keyboard.press("Home");
  for (let left = "#dbg_value(i32 %i, !7, !DIExpression(DW_OP_constu, 3".length; left > 0; left--) {
    await page.keyboard.press("ArrowRight");
  }
  await page.keyboard.type("0");
  await shows(["30*%i + 1"]);
  await page.keyboard.press("Control+s");

  await page.keyboard.press("Control+Home");
  await code.clickLine(code.source, "ret i32 0");
  await code.command("irlens: Show Variable Timeline");
  await shows(["in %p + 8"]);
  assert.equal(await timeline.getByPlaceholder("Filter variables").inputValue(), "");
});

test("an error of several lines keeps its lines", async () => {
  const opt = join(sandbox.root, "opt");
  const complaint = "opt: error: this is wrong\n  %x = add i32 1\n       ^";
  const script = `#!/bin/sh\ncase "$*" in *-passes=*gvn*) printf '%s\\n' '${complaint}' >&2; exit 1 ;; esac\nexec opt-16 "$@"\n`;
  writeFileSync(opt, script, { mode: 0o755 });
  await useOpt(opt, /LLVM 16/);
  await openPicker("sink.ll", "%prod = mul");
  await code.pickPipeline("gvn");
  await code.notification(/more lines in the Output panel/).waitFor();
  await code.sees(page.locator(".output-view .monaco-editor"), /this is wrong\n {2}\| {3}%x = add i32 1\n {2}\| {8}\^\n/);
});

test("a reduction that fails leaves no empty file behind", async () => {
  const opt = join(sandbox.root, "fickle-opt");
  writeFileSync(opt, '#!/bin/sh\nif [ -e "$0.broken" ]; then echo out of order >&2; exit 1; fi\nexec opt-22 "$@"\n', { mode: 0o755 });
  await useOpt(opt, /LLVM 22/);
  await openPicker("sink.ll", "%prod = mul");
  await code.pickPipeline("instcombine");
  await isPreviewing("instcombine");
  await code.after.locator(".squiggly-warning").first().waitFor();
  writeFileSync(`${opt}.broken`, "");
  await code.clickLine(code.after, /metadata.i32.%prod/);
  await code.command("irlens: Reduce Finding");
  await code.sees(page.locator(".output-view .monaco-editor"), /out of order/);
  await eventually(async () => assert.equal(await page.locator(".tab", { hasText: "reduced" }).count(), 0));
  assert.ok(await code.after.isVisible());
});

test("the code action on a warning of the source opens an unsaved test too", async () => {
  await code.open("sum.ll");
  await code.source.locator(".squiggly-warning").waitFor();
  await code.clickLine(code.source, "#dbg_value(i32 %new");
  await page.keyboard.press("ArrowLeft");
  await code.codeAction(/^Reduce dbg-dominance/);
  await code.sees(page.locator('.monaco-editor[data-uri^="untitled"]'), /^; RUN: irlens check/);
  await page.keyboard.press("Control+s");
  await eventually(() => assert.match(readFileSync(join(sandbox.work, "reduced-dbg-dominance.ll"), "utf8"), /^; RUN: irlens check/));
});
