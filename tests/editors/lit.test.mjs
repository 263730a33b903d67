// lit tests in real VS Code and Neovim: failing directives, their fixes, and the Testing view.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { client, createSandbox, eventually, tools } from "./sandbox.mjs";
import { Terminal } from "./terminal.mjs";
import { VsCode } from "./vscode.mjs";

const failing = readFileSync(join(import.meta.dirname, "../examples/fold.ll"), "utf8");
const passing = failing.replace("%x, 2", "%x, 3");

function createSuite() {
  const sandbox = createSandbox();
  mkdirSync(join(sandbox.work, "suite"));
  const files = { "fails.ll": failing, "suite/passes.ll": passing, "suite/other.ll": `${passing}; RUN: llc %s\n`, "slip.ll": failing.replace("CHECK-NEXT:    ret", "CHECK-NXT:    ret") };
  Object.entries(files).forEach(([name, text]) => writeFileSync(join(sandbox.work, name), text));
  return sandbox;
}

async function startCode(t, options) {
  const sandbox = createSuite();
  const code = await VsCode.start(sandbox, options);
  t.after(async () => {
    await code.stop();
    sandbox.remove();
  });
  code.configure({ "irlens.opt": "opt-22" }, "Machine");
  return code;
}

test("VS Code marks a failing directive, and runs the tests in its Testing view", async (t) => {
  const code = await startCode(t);
  await code.load("fails.ll");
  const marks = code.source.locator(".squiggly-warning");
  await marks.first().waitFor();
  await code.hover(code.source.locator(".view-line span span", { hasText: "CHECK-NEXT" }), /closest line of the output is `%r = shl i32 %x, 3`/);

  await code.command("Testing: Focus on Test Explorer View");
  const row = (pattern) => code.page.locator(".test-explorer").getByRole("treeitem", { name: pattern });
  await row(/^suite/).waitFor();
  await code.command("Test: Run All Tests");
  await row(/^fails\.ll.*Failed/).waitFor();
  await code.command("Testing: Focus on Test Explorer View");
  await row(/^suite/).click();
  await row(/^passes\.ll.*Passed/).waitFor();
  await row(/does not run `llc`.*Skipped/).getByText("other.ll").waitFor();
  await code.look("lit-tests");

  await code.open("fails.ll");
  await code.clickLine(code.source, "[[R:%");
  await code.page.keyboard.press("Backspace");
  await code.page.keyboard.type("3");
  await eventually(async () => assert.equal(await marks.count(), 0));
  await code.page.keyboard.type("1");
  await marks.first().waitFor();
});

test("VS Code runs no test unasked in a folder that is not trusted", async (t) => {
  const code = await startCode(t, { trusted: false });
  await code.load("slip.ll");
  const marks = code.source.locator(".squiggly-warning");
  await marks.first().waitFor();
  await code.clickLine(code.source, "CHECK-NXT");
  await code.codeAction("Change to `CHECK-NEXT:`");
  await code.sees(code.source, /CHECK-NEXT: +ret/);
  // In a trusted folder the failing directive would be marked by now.
  await code.page.waitForTimeout(3000);
  assert.equal(await marks.count(), 0);
});

test("Neovim marks a failing directive, and mends a misspelt one", async (t) => {
  const sandbox = createSuite();
  const setUp = `lua vim.opt.runtimepath:append(${JSON.stringify(join(client, "neovim"))}); vim.diagnostic.config { virtual_text = true }`;
  const terminal = new Terminal(sandbox, [join(tools, "nvim/bin/nvim"), "--clean", "--cmd", setUp, "+5", "slip.ll"]);
  t.after(() => {
    terminal.stop();
    sandbox.remove();
  });
  await terminal.sees(/^W ; CHECK-NEXT.*closest line of the output is `%r = shl i32 %x, 3`/m);
  await terminal.sees(/^W ; CHECK-NXT.*did you mean/m);
  terminal.keys("$r3j");
  terminal.enter(":lua vim.lsp.buf.code_action { apply = true, filter = function(action) return action.title:find('Change to') end }");
  await terminal.sees(/CHECK-NEXT: +ret/);
  await terminal.stopsSeeing(/^W /m);
  terminal.keys("k$r4");
  await terminal.sees(/^W ; CHECK-NEXT.*%x, 4.*closest line/m);
});
