// How each view of real VS Code says where its result stands, and how a result is read.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { createSandbox, eventually } from "./sandbox.mjs";
import { VsCode } from "./vscode.mjs";

let sandbox, code, page, sum;

const write = (name, text, options) => writeFileSync(join(sandbox.work, name), text, options);
const padding = (kibibytes) => `; ${"padding ".repeat(127)}\n`.repeat(kibibytes);
const sidebar = () => page.locator(".part.sidebar");
const row = (text) => sidebar().locator(".monaco-list-row", { hasText: text }).first();
const word = (editor, line, text) => editor.locator(".view-line", { hasText: line }).getByText(text);
const closeTab = (name) => page.locator(".tab", { hasText: name }).first().click({ button: "middle" });

/** LLVM's opt, which waits while its input has the text in the file `hold`, and then fails if there is a file `fail`. */
const heldOpt = `#!/bin/sh
here=$(dirname "$0") input=$(cat)
while [ -s "$here/hold" ] && printf %s "$input" | grep -qFf "$here/hold"; do sleep 0.1; held=1; done
[ -n "$held" ] && [ -e "$here/fail" ] && { echo "out of luck" >&2; exit 1; }
printf '%s\\n' "$input" | opt-22 "$@"
`;

function compile(name, source, options = ["-O0"]) {
  write(`${name}.c`, source);
  execFileSync("clang-22", ["-g", ...options, "-S", "-emit-llvm", `${name}.c`], { cwd: sandbox.work });
}

async function blame(file, line, pipeline) {
  await code.open(file);
  await code.clickLine(code.source, line);
  await code.command("irlens: Blame a Pipeline");
  await code.pickPipeline(pipeline);
}

function showStep(text) {
  return eventually(async () => {
    await row(text).click();
    await code.after.waitFor({ timeout: 10_000 });
  });
}

before(async () => {
  sandbox = createSandbox();
  sum = readFileSync(join(sandbox.work, "sum.ll"), "utf8");
  write("held-opt", heldOpt, { mode: 0o755 });
  code = await VsCode.start(sandbox);
  page = code.page;
  code.configure({ "irlens.opt": join(sandbox.work, "held-opt") }, "Machine");
  await code.load("sum.ll");
});

after(async () => {
  await code?.stop();
  sandbox.remove();
});

afterEach(async ({ name, passed }) => {
  if (!passed) {
    await code.look(`failed ${name.replace(/\W+/g, " ")}`);
  }
  ["hold", "fail"].forEach((file) => rmSync(join(sandbox.work, file), { force: true }));
  await code.dropEdits();
  await code.command("Notifications: Clear All Notifications");
});

test("the README's way: preview clang's output, type, apply, and LLVM accepts the file", async () => {
  compile("first", "int first(int n) {\n  int total = 4000;\n  for (int i = 0; i < n; i++) total += i;\n  return total;\n}\n");
  await code.open("first.ll");
  await code.clickLine(code.source, "store i32 4000");
  await page.keyboard.press("Control+k");
  await page.keyboard.press("v");
  await code.pickPipeline("mem2reg,loop-rotate");
  await code.sees(code.after, /i32 4000/);
  await code.seesBanner(code.after, /no warnings/);
  await code.look("preview current");
  await page.keyboard.press("Home");
  for (let left = "store i32 4000".length; left > 0; left--) {
    await page.keyboard.press("ArrowRight");
  }
  await page.keyboard.type("7");
  await code.sees(code.after, /i32 40007/);
  await code.press("Apply Preview");
  await page.locator(".editor-instance > .monaco-editor.focused").waitFor();
  await code.save();
  const file = join(sandbox.work, "first.ll");
  await eventually(() => assert.match(readFileSync(file, "utf8"), /phi i32 .*40007/));
  assert.doesNotMatch(readFileSync(file, "utf8"), /alloca/);
  execFileSync("opt-22", ["-passes=verify", "-disable-output", file]);
});

test("a renamed function makes the preview stale, and Refresh asks which to go on with", async () => {
  await code.preview("sum.ll", "store i32 1000", "mem2reg");
  await code.clickLine(code.source, "define i32");
  await page.keyboard.press("Home");
  for (let left = "define i32 @sum".length; left > 0; left--) {
    await page.keyboard.press("ArrowRight");
  }
  await page.keyboard.type("med");
  await code.seesBanner(code.after, /stale: no function `sum`/);
  await code.status.getByText("stale").waitFor();
  await code.press("Apply Preview");
  await code.notification(/Nothing was applied.*no function/).waitFor();
  await code.look("preview renamed");
  await code.press("Refresh");
  await page.getByPlaceholder("Search for a function").waitFor();
  await code.pick("summed");
  await page.locator(".tab", { hasText: "mem2reg on @summed" }).waitFor();
  await code.seesBanner(code.after, /no warnings/);
});

test("saving under another name makes the preview stale", async () => {
  await code.preview("sum.ll", "store i32 1000", "mem2reg");
  await code.clickLine(code.source, "store i32 1000");
  await code.command("File: Save As");
  await page.locator(".quick-input-title", { hasText: "Save As" }).waitFor();
  await eventually(async () => assert.match(await page.locator(".quick-input-widget input").inputValue(), /sum\.ll$/));
  await page.locator(".quick-input-widget input").fill(join(sandbox.work, "other.ll"));
  await page.keyboard.press("Enter");
  await page.locator(".tab", { hasText: "other.ll" }).waitFor();
  await code.seesBanner(code.after, /stale: sum.ll was closed, or saved under another name/);
  await (await code.hoverBanner(code.after, "Refresh")).getByText("Refresh").click();
  await code.seesBanner(code.after, /no warnings/);
});

test("with the source closed the preview is stale, and blame and Apply open it again", async () => {
  await code.preview("sum.ll", "store i32 1000", "mem2reg");
  await closeTab("sum.ll");
  await code.seesBanner(code.after, /stale: sum.ll was closed/);
  await code.look("preview closed");
  await code.command("irlens: Blame a Pipeline");
  await code.pickPipeline("mem2reg,loop-rotate");
  await row("loop-rotate").waitFor();
  await closeTab("sum.ll");
  await sidebar().getByText(/stale: sum.ll was closed/).waitFor();
  await code.press("Apply Preview");
  await code.sees(code.source, /phi i32/);
});

test("Apply refuses a result that the user has not seen", async () => {
  write("moving.ll", sum);
  await code.preview("moving.ll", "store i32 1000", "mem2reg");
  await closeTab("moving.ll");
  await code.seesBanner(code.after, /stale/);
  write("moving.ll", sum.replace("1000", "20002"));
  await code.press("Apply Preview");
  await code.notification(/Nothing was applied.*not what you saw/).waitFor();
  await code.sees(code.source, /store i32 20002/);
});

test("an edit makes a blame, its diff and its pictures stale, and they draw the step", async () => {
  await blame("sum.ll", "store i32 1000", "mem2reg,loop-rotate");
  await showStep("mem2reg");
  await code.press("Show Control-Flow Graph");
  const graph = await code.picture(".block");
  await graph.locator("h1", { hasText: "after mem2reg" }).waitFor();
  await graph.getByRole("button", { name: /^%test:/ }).click();
  await code.cursorIsOn(code.after, /^test:/);
  assert.match(await graph.getByRole("button", { name: /^%entry:/ }).textContent(), /\b1 inst/);
  await code.look("blame current");

  await code.clickLine(code.source, "store i32 1000");
  await page.keyboard.type(" ; edited");
  await sidebar().getByText(/stale: sum.ll has changed/).waitFor();
  await code.seesBanner(code.after, /stale: sum.ll has changed/);
  await graph.locator(".notice", { hasText: "stale: sum.ll has changed" }).waitFor();
  await code.look("blame stale");
  await code.press("Refresh");
  await code.sees(code.before, /; edited/);
  await sidebar().getByText(/stale/).first().waitFor({ state: "detached" });
  await graph.locator(".notice").waitFor({ state: "hidden" });

  await code.press("Show Variable Timeline");
  await (await code.picture(".span")).locator("h2", { hasText: "after mem2reg" }).waitFor();
});

test("a picture is stale while the function has errors, and after its source is closed", async () => {
  await code.open("sum.ll");
  await code.clickLine(code.source, "store i32 1000");
  await code.command("irlens: Show Variable Timeline");
  const timeline = await code.picture(".span");
  await code.clickLine(code.source, "store i32 1000");
  await page.keyboard.type(" oops");
  await timeline.locator(".notice", { hasText: /stale: .*errors/ }).waitFor();
  await code.look("timeline stale");
  await code.dropEdits();
  await timeline.locator(".notice").waitFor({ state: "hidden" });
  await closeTab("sum.ll");
  await timeline.getByRole("button", { name: "Refresh" }).click();
  await page.locator(".tab", { hasText: "sum.ll" }).waitFor();
});

test("a preview says that it is updating, provisional or failed, and is not applied then", async () => {
  write("wide.ll", `${sum}\ndefine void @distant() {\n  ret void\n}\n${padding(1024)}`);
  write("hold", "@distant");
  await code.preview("wide.ll", "store i32 1000", "default<O1>");
  await code.seesBanner(code.after, /provisional/);
  await code.status.getByText("provisional").waitFor();
  await code.press("Apply Preview");
  await code.notification(/Nothing was applied.*provisional/).waitFor();
  await code.look("preview provisional");
  write("fail", "");
  write("hold", "");
  await code.seesBanner(code.after, /failed: .*out of luck/);
  await code.look("preview failed");
  rmSync(join(sandbox.work, "fail"));
  await code.press("Refresh");
  await code.seesBanner(code.after, /LLVM 22/);

  write("hold", "1000");
  await code.clickLine(code.source, "store i32 1000");
  await page.keyboard.type(", align 2");
  await code.seesBanner(code.after, /updating/);
  await code.look("preview updating");
  write("hold", "");
  await code.seesBanner(code.after, /LLVM 22/);
});

test("a blame and its diff are provisional until the full run ends, and a failed blame says why", async () => {
  write("wider.ll", `${sum}\ndefine void @distant() {\n  ret void\n}\n${padding(1024)}`);
  write("hold", "@distant");
  await blame("wider.ll", "store i32 1000", "default<O1>");
  await sidebar().getByText("provisional, still working").waitFor();
  await showStep("sroa");
  await code.seesBanner(code.after, /provisional/);
  await code.look("blame provisional");
  write("hold", "");
  await code.seesBanner(code.after, /LLVM 22/);

  await blame("sum.ll", "store i32 1000", "no-such-pass");
  await sidebar().getByText(/failed: .*no-such-pass/).waitFor();
  await code.look("blame failed");
});

test("a large file has hover, goes stale when it changes on disk, and is read again", async () => {
  write("large.ll", padding(52 * 1024) + sum);
  await code.command("View: Close All Editor Groups");
  await code.command("View: Show Explorer");
  await page.locator(".explorer-item", { hasText: "large.ll" }).click();
  await code.notification(/over 50 MiB/).getByText("List Its Functions").click();
  await page.getByPlaceholder("Search for a function").waitFor();
  await code.pick("sum");
  const shown = page.locator('.monaco-editor[data-uri^="irlens-function"]');
  await code.hover(word(shown, "#dbg_declare", "!7"), "Variable total of type int");
  await code.command("irlens: Preview a Pass");
  await code.pickPipeline("mem2reg");
  await code.sees(code.after, /1000/);
  await code.look("large current");

  write("large.ll", padding(52 * 1024) + sum.replace("1000", "2000"));
  await code.seesBanner(shown, /stale: large.ll has changed on disk/);
  await code.seesBanner(code.after, /stale: large.ll has changed on disk/);
  await sidebar().getByText(/stale: large.ll has changed on disk/).waitFor();
  await code.look("large stale");
  await code.press("Refresh");
  await code.sees(shown, /store i32 2000/);
  await code.sees(code.after, /2000/);
  await code.press("Apply Preview");
  await code.notification(/irlens apply/).waitFor();
});

test("Compare Engines puts a warning under its engine, keeps the picker working, and can be left", async () => {
  await code.preview("sink.ll", "%prod = mul", "instcombine-sink<naive>");
  await code.seesBanner(code.after, /1 warning.* built-in/);
  await code.command("irlens: Compare Engines");
  await code.seesBanner(code.before, /1 warning.* built-in/);
  await code.seesBanner(code.after, /1 warning.* LLVM 22/);
  await code.press("Stop Comparing Engines");
  await code.seesBanner(code.before, /before/);
  await code.seesBanner(code.after, /1 warning.* built-in/);

  await code.preview("sink.ll", "%prod = mul", "mem2reg");
  await code.seesBanner(code.after, /built-in/);
  await code.command("irlens: Compare Engines");
  await code.seesBanner(code.before, /built-in/);
  await code.press("Switch Pass");
  await page.getByPlaceholder("Search for a pass").waitFor();
  await code.pick("instcombine-sink", /^instcombine-sink(?!<)/);
  await code.seesBanner(code.after, /1 warning.* LLVM 22/);
  await code.seesBanner(code.before, /no warnings.* built-in/);
  await code.after.locator(".squiggly-warning").waitFor();
  assert.equal(await code.before.locator(".squiggly-warning").count(), 0);
  await code.look("two engines");
  await code.press("Switch Pass");
  await code.pickPipeline("default<O1>");
  await code.notification(/one engine only/).waitFor();
  await page.locator(".tab", { hasText: /default<O1> on @f$/ }).waitFor();
});

test("the verdict stays in view and the panes in step, however far down the change is", async () => {
  const calls = Array.from({ length: 150 }, (_, index) => `  call void @use(i32 ${index})\n`).join("");
  write("long.ll", `define void @long(i32 %n) {\nentry:\n${calls}  %dead = add i32 %n, 1\n${calls.replaceAll("i32 ", "i32 -")}  ret void\n}\ndeclare void @use(i32)\n`);
  const inStep = (text) =>
    eventually(async () => {
      const [left, right] = await Promise.all([code.before, code.after].map((editor) => editor.locator(".view-line", { hasText: text }).boundingBox({ timeout: 2000 })));
      assert.equal(left.y, right.y);
    });
  await code.preview("long.ll", "entry:", "dce");
  await code.seesBanner(code.after, /no warnings/);
  await code.sees(code.before, /%dead/);
  await inStep("(i32 -2)");
  await code.after.locator(".sticky-line-content").first().waitFor();
  await code.seesBanner(code.after, /no warnings/);
  await code.look("preview scrolled");
  await code.clickLine(code.source, "entry:");
  await page.keyboard.type("\n%unused = add i32 %n, 2");
  await code.seesBanner(code.after, /no warnings/);
  await inStep("(i32 -2)");
  await page.keyboard.type(" oops");
  await code.seesBanner(code.after, /stale/);
  await inStep("(i32 -2)");
});

test("lost variables are named beside the verdict, and lead to their records", async () => {
  write("lost.ll", `${sum.replace("  store i32 1000", "  %seen = load i32, ptr @g\n    #dbg_value(i32 %seen, !9, !DIExpression(), !10)\n  call void @use()\n$&")}@g = global i32 5\ndeclare void @use()\n`);
  await code.preview("lost.ll", "store i32 1000", "dce");
  await code.seesBanner(code.after, /lost: last/);
  await code.hoverBanner(code.after, "dbg-lost");
  await code.look("lost variables");
  await (await code.hoverBanner(code.after, "dbg-lost")).locator("a", { hasText: "last" }).first().click();
  await code.cursorIsOn(code.after, /#dbg_value\(i32 (poison|undef), !9/);
  await code.clickLine(code.after, "entry:");
  await code.command("irlens: Go to a Warning or Lost Variable");
  await code.pick("last", "dbg-lost");
  await code.cursorIsOn(code.after, /#dbg_value\(i32 (poison|undef), !9/);
});

test("hover works in a blame step, on values and on metadata that the pass made", async () => {
  compile("calls", "static inline __attribute__((always_inline)) int twice(int half) { return half * 2; }\nint calls(int n) { return twice(n); }\n", ["-O1", "-Xclang", "-disable-llvm-passes"]);
  await blame("calls.ll", "define dso_local", "function(sroa),always-inline");
  await showStep("always-inline");
  await code.hover(word(code.after, "ret i32", /%\w+/), /mul nsw/);
  const hover = await code.hover(word(code.after, "= half", /^!\d+/), "Parameter half of type int");
  assert.match(await hover.textContent(), /scope:\s!…/);
  await code.look("step hover");
});

test("the diff shows all that Apply changes, and a very large rest is one click away", async () => {
  const program = (text) =>
    `define i32 @main() {\n  %value = load i32, ptr @never\n  ret i32 %value\n}\n@never = internal global i32 7\n@unused = internal constant [${text.length} x i8] c"${text}"\n`;
  write("whole.ll", program("small"));
  await code.preview("whole.ll", "ret i32", "globalopt");
  await code.seesBanner(code.before, /Apply also changes/);
  await code.sees(code.before, /@unused = .*small/);
  assert.doesNotMatch(await code.text(code.after), /@unused/);
  await page.locator(".tab", { hasText: "globalopt" }).click();
  await code.look("preview whole module");
  await code.press("Apply Preview to the Whole Module");
  await code.sees(code.source, /ret i32 7/);
  assert.doesNotMatch(await code.text(code.source), /@unused/);
  await code.dropEdits();

  write("huge.ll", program("large".repeat(250_000)));
  await code.preview("huge.ll", "ret i32", "globalopt");
  await code.sees(code.before, /Show All That Apply Changes/);
  assert.doesNotMatch(await code.text(code.before), /@unused/);
  await code.press("Show All That Apply Changes");
  await code.sees(code.before, /@unused = .*largelarge/);
});

test("a wrong line is shown against the source, as text, and Apply can drop it", async () => {
  const store = "*p = i * 7; /* <b>bold</b> <img src=x> */";
  compile("arm", `void arm(long *p, long n, int c) {\n  for (long i = 0; i < n; i++) {\n    if (c)\n      ${store}\n  }\n}\n`);
  execFileSync(process.env.IRLENS, ["apply", "arm.ll", "-p", "mem2reg", "-o", "arm.ll"], { cwd: sandbox.work });
  await code.preview("arm.ll", "define", "loop-reduce<naive>");
  await code.seesBanner(code.after, /1 warning/);
  await code.seesBanner(code.before, /coverage .* line coverage \d+%/);
  await code.clickLine(code.after, "phi");
  await code.command("irlens: Show Stepping");
  const steps = await code.picture("td.fault");
  assert.equal(await steps.locator("tr.focus td:last-child").textContent(), `4      ${store}`);
  assert.equal(await steps.locator("tr.focus td:first-child").textContent(), "");
  assert.equal(await steps.locator("img").count(), 0);
  await code.look("stepping");
  await steps.getByText("dbg-line-wrong").click();
  await (await code.hover(word(code.after, "%lsr.iv.next = ", "add"), "Apply with a Fix")).getByText("Apply with a Fix").click();
  await page.getByPlaceholder("Apply with a fix").waitFor();
  await code.look("fixes");
  await code.pick("drop the wrong locations");
  await page.locator(".tab.dirty", { hasText: "arm.ll" }).waitFor();
  await steps.getByText("No run showed a wrong or lost line").waitFor();
  await code.clickLine(code.source, "%");
  await code.save();
  const file = join(sandbox.work, "arm.ll");
  await eventually(() => assert.match(readFileSync(file, "utf8"), /%lsr.iv.next = add i64 %lsr.iv, 7\n/));
  execFileSync("opt-22", ["-passes=verify", "-disable-output", file]);
});

test("a preview through opt is proved, and Apply can keep the variable that it loses", async () => {
  const file = join(sandbox.work, "kept.ll");
  write("kept.ll", readFileSync(join(import.meta.dirname, "../cases/reassociate-loses-decrement/before.ll")));
  await code.preview("kept.ll", "define", "reassociate");
  await code.seesBanner(code.after, /proved, no warnings · lost: last · LLVM/);
  await code.press("Apply with a Fix");
  await page.getByPlaceholder("Apply with a fix").waitFor();
  await code.pick("keep `last`");
  await page.locator(".tab.dirty", { hasText: "kept.ll" }).waitFor();
  await page.locator(".editor-instance > .monaco-editor.focused").waitFor();
  await code.save();
  await eventually(() => assert.match(readFileSync(file, "utf8"), /i32 %len, .*DW_OP_stack_value/));
});
