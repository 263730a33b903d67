// The packaged extension in real VS Code. The tests share one window, and each opens its own file.
import assert from "node:assert/strict";
import { chmodSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, describe, test } from "node:test";
import { createSandbox, eventually } from "./sandbox.mjs";
import { VsCode } from "./vscode.mjs";

let sandbox, code, page;

function openWindow(options, prepare = () => {}) {
  before(async () => {
    sandbox = createSandbox();
    prepare();
    code = await VsCode.start(sandbox, options);
    page = code.page;
    code.configure({ "irlens.opt": "opt-22" }, "Machine");
    await code.load("sum.ll");
  });
  after(async () => {
    await code?.stop();
    sandbox.remove();
  });
}

describe("a trusted workspace", () => {
  openWindow({ trusted: true });
  afterEach(() => code.dropEdits());

  test("warns, previews, follows typing, applies and undoes", async () => {
    await code.status.getByText(/built-in \+ LLVM 22/).waitFor();
    await code.source.locator(".squiggly-warning").waitFor();
    await code.clickLine(code.source, "store i32 1000");
    await code.codeAction(/^Preview mem2reg$/);
    await code.sees(code.after, /phi i32 .*\[ 1000, %entry \]/);
    await code.seesBanner(code.after, /built-in/);

    // No click: the focus has stayed in the source.
    await page.keyboard.type(" oops");
    await code.seesBanner(code.after, /stale/);
    await code.status.getByText("built-in · stale").waitFor();
    assert.match(await code.text(code.after), /\[ 1000, %entry \]/);
    for (let left = "0, ptr %total oops".length; left > 0; left--) {
      await page.keyboard.press("Backspace");
    }
    await page.keyboard.type("7, ptr %total");
    await code.sees(code.after, /\[ 1007, %entry \]/);
    await code.seesBanner(code.after, /built-in/);

    await code.press("Hide Debug Records");
    await eventually(async () => assert.doesNotMatch(await code.text(code.after), /#dbg_/));
    await code.press("Show Debug Records");
    await code.sees(code.after, /#dbg_value/);
    await code.press("Switch Engine");
    await code.seesBanner(code.after, /LLVM 22/);
    await code.command("irlens: Compare Engines");
    await code.seesBanner(code.before, /built-in/);
    await code.sees(code.before, /phi i32/);
    await code.press("Switch Engine");
    await code.sees(code.before, /alloca/);
    await code.seesBanner(code.after, /no warnings · built-in/);

    await code.press("Apply Preview");
    await code.sees(code.source, /\[ 1007, %entry \]/);
    await code.seesBanner(code.after, /no change/);
    await page.locator(".editor-instance > .monaco-editor.focused").waitFor();
    await page.keyboard.press("Control+z");
    await code.sees(code.source, /store i32 1007, ptr %total/);
    await code.sees(code.before, /alloca/);
  });

  test("proves a preview, and @tgt against @src as it is typed", async (t) => {
    const define = (name, operation) => `define i32 @${name}(i32 %x) {\n  %dead = add i32 %x, 1\n  %r = ${operation}\n  ret i32 %r\n}\n`;
    writeFileSync(join(sandbox.work, "rewrite.ll"), define("src", "mul i32 %x, 8") + define("tgt", "shl i32 %x, 3"));
    await code.preview("rewrite.ll", "mul i32", "dce");
    await code.seesBanner(code.after, /proved, no warnings/);

    const usual = { "irlens.opt": "opt-22" };
    code.configure({ ...usual, "editor.codeLens": true, "editor.inlayHints.enabled": "on" }, "Machine");
    t.after(() => code.configure(usual, "Machine"));
    await code.open("rewrite.ll");
    const lens = (pattern) => code.source.locator(".codelens-decoration", { hasText: pattern }).waitFor();
    await lens(/proved\sagainst\s@src/);
    await code.clickLine(code.source, "shl i32");
    await page.keyboard.press("End");
    await page.keyboard.press("Backspace");
    await page.keyboard.type("2");
    await lens(/wrong:\swith\ssrc/);
    await code.source.locator(".squiggly-warning").waitFor();
    await code.sees(code.source, /shl i32 %x, 2\W+= \d/);
    await code.look("rewrite");
  });

  test("keeps the scroll position, and has hover and definition inside the preview", async () => {
    await code.preview("sum.ll", "store i32 1000", "mem2reg");
    await code.after.getByText("@sum").hover();
    await page.locator(".monaco-hover", { hasText: "define i32 @sum" }).waitFor();
    await code.after.locator(".view-line", { hasText: "br i1" }).getByText("%body").click();
    await page.keyboard.press("F12");
    await code.cursorIsOn(code.after, /^body:/);

    await page.keyboard.press("Control+End");
    await code.sees(code.after, /ret i32/);
    await code.clickLine(code.source, "%more = icmp");
    await page.keyboard.type(" ; edited");
    await code.sees(code.before, /; edited/);
    assert.doesNotMatch(await code.text(code.after), /define/);
  });

  test("blames a pass of LLVM 22 and shows its diff", async () => {
    await code.open("sink.ll");
    await code.clickLine(code.source, "%prod = mul");
    await code.command("irlens: Blame a Pipeline");
    await code.pickPipeline("default<O2>");
    const rows = page.locator(".sidebar .monaco-list-row");
    await rows.filter({ hasText: "state" }).first().waitFor();
    await page.locator(".sidebar").getByText("provisional").waitFor({ state: "detached" });
    // A click is lost if it lands while the final result replaces the rows.
    await eventually(async () => {
      await rows.filter({ hasText: "instcombine", has: page.locator('[class*="monaco-decoration-itemBadge"]') }).click();
      await code.after.waitFor({ timeout: 10_000 });
    });
    await code.seesBanner(code.after, /\d warnings?, (tested|partial) · LLVM 22/);
    await code.after.locator(".squiggly-warning").first().waitFor();
  });

  test("draws the path that misses a definition, linked both ways to the text", async () => {
    await code.open("sum.ll");
    await code.clickLine(code.source, "store i32 1000");
    await code.command("irlens: Show Control-Flow Graph");
    const graph = await code.picture(".block");
    assert.deepEqual(await graph.locator(".block.escape .name").allTextContents(), ["entry", "↻ test", "done"]);
    assert.deepEqual(await graph.locator(".block.definition .name").allTextContents(), ["body"]);
    await graph.locator(".block.definition").click();
    await code.cursorIsOn(code.source, /^body:/);
    await code.clickLine(code.source, "%more = icmp");
    await graph.locator(".block.selected .name", { hasText: "test" }).waitFor();
    assert.deepEqual(await graph.locator(".block.dominator .name").allTextContents(), ["entry"]);
  });

  test("draws the timeline of a preview, linked both ways to the diff", async () => {
    await code.preview("sink.ll", "%prod = mul", "instcombine");
    await code.seesBanner(code.after, /1 warning/);
    await code.press("Show Variable Timeline");
    const timeline = await code.picture(".span.wrong");
    await timeline.locator(".span.wrong").first().click();
    await code.cursorIsOn(code.after, /dbg.value.*%prod/);
    const cursor = timeline.locator(".cursor").last();
    const left = await cursor.getAttribute("style");
    await code.clickLine(code.after, "icmp");
    await eventually(async () => assert.notEqual(await cursor.getAttribute("style"), left));
  });

  test("shows a name that looks like HTML as text", async () => {
    await code.open("names.ll");
    await code.clickLine(code.source, "ret void");
    await code.command("irlens: Show Control-Flow Graph");
    const graph = await code.picture(".block");
    assert.match(await graph.locator("h1").textContent(), /<img src=x onerror=alert\(1\)>/);
    assert.match(await graph.locator(".block .name").textContent(), /<b>entry<\/b>/);
    assert.equal(await graph.locator("img, b").count(), 0);
  });

  test("lists, shows and previews the functions of a file over 50 MiB", async () => {
    const padding = `; ${"padding ".repeat(127)}\n`.repeat(52 * 1024);
    writeFileSync(join(sandbox.work, "large.ll"), padding + readFileSync(join(sandbox.work, "sum.ll"), "utf8"));
    await code.command("View: Close All Editor Groups");
    await code.command("View: Show Explorer");
    await page.locator(".explorer-item", { hasText: "large.ll" }).click();
    await code.notification(/over 50 MiB/).getByText("List Its Functions").click();
    await page.getByPlaceholder("Search for a function").waitFor();
    await code.pick("sum");
    const shown = page.locator('.monaco-editor[data-uri^="irlens-function"]');
    await code.seesBanner(shown, /line 53,249 of large.ll/);
    await shown.locator(".squiggly-warning").waitFor();
    await code.command("irlens: Preview a Pass");
    await code.pickPipeline("mem2reg");
    await code.sees(code.after, /phi i32/);
  });

  test("restarts a crashed server with the unsaved text", async () => {
    await code.preview("sum.ll", "store i32 1000", "mem2reg");
    await page.keyboard.type(" ; unsaved");
    const [server] = code.servers();
    process.kill(server, "SIGKILL");
    await code.notification(/crashed and was restarted/).waitFor();
    await page.keyboard.type(" text");
    await code.sees(code.before, /; unsaved text/);
  });

  test("names a missing server, and starts once the setting is right", async () => {
    await code.open("sum.ll");
    code.configure({ "irlens.server": join(sandbox.root, "absent") }, "Machine");
    await code.notification(/absent: there is no such program/).waitFor();
    await code.status.getByText("stopped").waitFor();
    code.configure({ "irlens.server": process.env.IRLENS }, "Machine");
    await code.status.getByText(/built-in/).waitFor();
    await code.source.locator(".squiggly-warning").waitFor();
  });
});

describe("an untrusted workspace", () => {
  openWindow({ trusted: false }, () => {
    const program = join(sandbox.work, "program");
    writeFileSync(program, '#!/bin/sh\ntouch "$0.ran"\n');
    chmodSync(program, 0o755);
    mkdirSync(join(sandbox.work, ".vscode"));
    writeFileSync(join(sandbox.work, ".vscode/settings.json"), JSON.stringify({ "irlens.server": program, "irlens.opt": program }));
    writeFileSync(join(sandbox.work, "one.c"), "int one;\n");
    writeFileSync(join(sandbox.work, "compile_commands.json"), JSON.stringify([{ directory: sandbox.work, file: "one.c", arguments: [program] }]));
  });

  test("has previews, and its settings choose no program", async () => {
    await page.locator(".statusbar-item", { hasText: "Restricted Mode" }).waitFor();
    await code.status.getByText(/LLVM 22/).waitFor();
    await code.preview("sum.ll", "store i32 1000", "mem2reg");
    await code.sees(code.after, /phi i32/);
    assert.equal(existsSync(join(sandbox.work, "program.ran")), false);
  });

  test("runs no compile command", async () => {
    await code.open("one.c");
    for (const title of ["Why Is This Variable Optimized Out?", "Open IR for This Function"]) {
      await code.command("Notifications: Clear All Notifications");
      await code.command(`irlens: ${title}`);
      await code.notification("needs a workspace that you trust").waitFor();
    }
    assert.equal(existsSync(join(sandbox.work, "program.ran")), false);
  });
});
