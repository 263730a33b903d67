// The commands on a C, C++ or Rust file, in real VS Code and with real compilers.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { createSandbox, eventually } from "./sandbox.mjs";
import { VsCode } from "./vscode.mjs";

let sandbox, code, page;

const settings = { "irlens.opt": "opt-22" };
const write = (name, text, options) => writeFileSync(join(sandbox.work, name), text, options);
const ir = () => page.locator('.editor-instance > .monaco-editor[data-uri$=".ll"]').first();

const total = `void note(long);
static int twice(int x) {
  return 2 * x;
}
long total(const int *m, int rows) {
  long acc = 0;
  for (int r = 0; r < rows; r++) {
    acc += twice(m[r]);
    note(r);
  }
  note(acc);
  return acc;
}
void walk(long *a, int n) {
  for (int i = 0; i < n; i++) {
    int idx = 3 * i + 1;
    note(a[idx]);
  }
}
`;

/** clang, once there is no file `hold` beside it. */
const heldClang = `#!/bin/sh
[ "$1" = --version ] || while [ -e "$0.hold" ]; do echo $$ > "$0.pid"; sleep 0.1; done
exec clang-22 "$@"
`;

/** Puts the cursor at the end of a line, and then so many characters to the left. */
async function goTo(file, line, left = 0) {
  await code.open(file);
  await code.clickLine(code.source, line);
  for (let step = 0; step < left; step++) {
    await page.keyboard.press("ArrowLeft");
  }
}

async function openIr(file, line, stage) {
  await goTo(file, line);
  await code.command("irlens: Open IR for This Function");
  await code.pick(stage);
}

before(async () => {
  sandbox = createSandbox();
  write("total.c", total);
  write("held-clang", heldClang, { mode: 0o755 });
  write("broken.c", "int f(void) {\n  return missing;\n}\n#error [click](command:workbench.action.quit)\n");
  write("other.c", total);
  write("held.c", total);
  const entry = (file, compiler) => ({ directory: sandbox.work, file, arguments: [compiler, "-g", "-O2", "-c", file, "-o", "out.o"] });
  write("compile_commands.json", JSON.stringify([entry("total.c", "clang-22"), entry("broken.c", "clang-22"), entry("other.c", "no-such-clang"), entry("held.c", "./held-clang")]));
  code = await VsCode.start(sandbox);
  page = code.page;
  code.configure(settings, "Machine");
  await code.load("sum.ll");
});

afterEach(async () => {
  await code.dropEdits();
  await code.command("Notifications: Clear All Notifications");
});

after(async () => {
  await code?.stop();
  sandbox.remove();
});

test("why names the pass, and one click opens its step", async () => {
  const files = readdirSync(sandbox.work);
  await goTo("total.c", "note(a[idx])", 4);
  await code.command("irlens: Why Is This Variable Optimized Out?");
  const answer = code.notification(/`idx` is wrong at total\.c:17.*loop-reduce/);
  await answer.waitFor();
  await code.look("why-answer");
  await answer.getByRole("button", { name: "Show loop-reduce" }).click();
  await code.seesBanner(code.after, /1 warning/);
  await code.look("why-step");
  assert.deepEqual(readdirSync(sandbox.work), files);
});

test("the IR before optimisation leads into a preview", async () => {
  await openIr("total.c", "return 2 * x", "Before");
  await code.cursorIsOn(ir(), /define internal i32 @twice/);
  await code.look("source-ir");
  await code.command("irlens: Preview a Pass");
  await code.pickPipeline("mem2reg");
  await code.sees(code.after, /mul nsw i32 2, %0/);
});

test("after optimisation, an inlined function is shown in its caller", async () => {
  await openIr("total.c", "return 2 * x", "After");
  await code.cursorIsOn(ir(), /define .*@total/);
  await code.notification("`twice` is inlined into `total`").waitFor();
});

test("an unsaved file is saved first, if the user agrees", async () => {
  await goTo("total.c", "note(r)");
  await page.keyboard.type(" note(77);");
  await code.command("irlens: Open IR for This Function");
  await code.pick("After");
  await code.notification("total.c has unsaved changes").getByRole("button", { name: "Save and Continue" }).click();
  await code.cursorIsOn(ir(), /define .*@total/);
  await page.keyboard.press("Control+f");
  await page.keyboard.type("noundef 77");
  await code.sees(ir(), /@note\(i64 noundef 77\)/);
});

test("a file outside the workspace is compiled only if the user agrees", async () => {
  write("../outside.c", total);
  await code.command("View: Close All Editor Groups");
  await code.palette(join(sandbox.root, "outside.c"), "outside.c");
  await code.clickLine(code.source, "note(r)");
  await code.command("irlens: Open IR for This Function");
  await code.pick("Before");
  await code.notification("outside the workspace").getByRole("button", { name: "Trust It and Compile" }).click();
  await code.cursorIsOn(ir(), /define .*@total/);
  await code.notification("no compile command was given").waitFor();
});

test("a compile error and a missing compiler are told, and a setting gives another command", async () => {
  await openIr("broken.c", "return missing", "Before");
  await code.notification(/broken\.c.*failed/).waitFor();
  await code.sees(page.locator(".part.panel .monaco-editor"), /undeclared identifier 'missing'/);
  assert.equal(await page.locator(".notification-list-item-message a").count(), 0);

  await openIr("other.c", "note(r)", "Before");
  await code.notification(/`no-such-clang` is not on PATH.*irlens\.compileCommand/).waitFor();
  code.configure({ ...settings, "[c]": { "irlens.compileCommand": "clang-22 -g -O1 '-Dtotal=renamed'" } }, "Machine");
  await eventually(async () => {
    await openIr("other.c", "note(r)", "Before");
    await ir().waitFor({ timeout: 5000 });
  });
  await code.cursorIsOn(ir(), /define .*@renamed/);
  code.configure(settings, "Machine");
});

test("a slow compile shows its progress, and Cancel ends it", async () => {
  write("held-clang.hold", "");
  const pidFile = join(sandbox.work, "held-clang.pid");
  const progress = code.notification(/Compiling held\.c.*running the front end/);
  await eventually(async () => {
    await openIr("held.c", "note(r)", "Before");
    await progress.waitFor({ timeout: 5000 });
  });
  const pid = await eventually(() => /\d+/.exec(readFileSync(pidFile, "utf8"))[0]);
  await progress.getByRole("button", { name: "Cancel" }).click();
  await eventually(() => assert.equal(existsSync(`/proc/${pid}`), false));
});
