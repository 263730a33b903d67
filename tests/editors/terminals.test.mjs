// Open, preview, live update and apply in Neovim, Helix and Emacs, set up as docs/editors.md says.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { client, createSandbox, eventually, tools } from "./sandbox.mjs";
import { Terminal } from "./terminal.mjs";

// Each editor edits `store i32 1000` to 1007 with the keys it would take had the focus stayed in the source.
const previewed = /^.*\+ +%\S+ = phi i32 .*\[ 1000, %entry \]/m;
const updated = /^.*\+ +%\S+ = phi i32 .*\[ 1007, %entry \]/m;
const throughOpt = /sroa,instcombine.*LLVM 22/;

function start(t, command, prepare = () => {}) {
  const sandbox = createSandbox();
  prepare(sandbox);
  const terminal = new Terminal(sandbox, command);
  t.after(() => {
    terminal.stop();
    sandbox.remove();
  });
  return { sandbox, terminal };
}

function previewStops(sandbox) {
  return eventually(() => assert.deepEqual(sandbox.leftovers(), []));
}

async function exitsWithPassApplied({ sandbox, terminal }) {
  await terminal.sees(/editor exited with 0/);
  const saved = readFileSync(join(sandbox.work, "sum.ll"), "utf8");
  assert.match(saved, /phi i32 .*\[ 1007, %entry \]/);
  assert.doesNotMatch(saved, /alloca/);
  await previewStops(sandbox);
}

test("Neovim", async (t) => {
  const setUp = `lua vim.opt.runtimepath:append(${JSON.stringify(join(client, "neovim"))}); vim.lsp.config("irlens", { init_options = { opt = "opt-22" } })`;
  const { sandbox, terminal } = start(t, [join(tools, "nvim/bin/nvim"), "--clean", "--cmd", setUp, "+7", "sum.ll"]);
  await terminal.sees(/^W +#dbg_value\(i32 %new/m);
  terminal.enter(":lua vim.lsp.buf.code_action { apply = true, filter = function(action) return action.title == 'Preview mem2reg' end }");
  await terminal.sees(previewed);
  terminal.keys("0f,hr7");
  await terminal.sees(updated);

  terminal.enter(":IrlensPreview sroa,instcombine");
  await terminal.sees(throughOpt);
  terminal.enter(":only");
  await previewStops(sandbox);

  terminal.enter(":IrlensPreview mem2reg");
  await terminal.sees(updated);
  terminal.enter(":IrlensApply");
  await terminal.stopsSeeing(/= alloca/);
  terminal.enter(":w | qa");
  await exitsWithPassApplied({ sandbox, terminal });
});

test("Neovim marks a preview whose source was closed", async (t) => {
  const setUp = `lua vim.opt.runtimepath:append(${JSON.stringify(join(client, "neovim"))})`;
  const { terminal } = start(t, [join(tools, "nvim/bin/nvim"), "--clean", "--cmd", setUp, "+7", "sum.ll"]);
  await terminal.sees(/^W +#dbg_value\(i32 %new/m);
  terminal.enter(":IrlensPreview mem2reg");
  await terminal.sees(previewed);
  terminal.enter(":bdelete");
  await terminal.sees(/# stale: the source was closed/);
});

test("Helix", async (t) => {
  const { sandbox, terminal } = start(t, [join(tools, "helix/bin/hx"), "sum.ll:7"], ({ home }) => {
    cpSync(join(client, "helix"), join(home, ".config/helix"), { recursive: true });
  });
  // The menu scrolls. Built-in passes are at its top, and the pipelines of languages.toml at its end.
  const choose = async (title, fromEnd) => {
    terminal.keys("gh", "Space", "a");
    await terminal.sees(/Apply mem2reg/);
    const column = /^.*(?=Apply mem2reg)/m.exec(terminal.screen())[0].length;
    if (fromEnd) {
      const coloured = terminal.tmux("capture-pane", "-p", "-e");
      terminal.keys("Up");
      await eventually(() => assert.notEqual(terminal.tmux("capture-pane", "-p", "-e"), coloured));
    }
    await terminal.sees(new RegExp(`${title} `));
    // Only the menu's rows have a capital there.
    const titles = terminal.screen().split("\n").flatMap((row) => /^[A-Z][a-z]+ \S+/.exec(row.slice(column)) ?? []);
    const steps = (fromEnd ? titles.reverse() : titles).indexOf(title);
    terminal.keys(...Array(steps).fill(fromEnd ? "Up" : "Down"), "Enter");
  };
  await terminal.sees(/● 1/);
  await choose("Preview mem2reg");
  await terminal.sees(previewed);
  terminal.keys("ghf,;hr7");
  await terminal.sees(updated);
  const close = async () => {
    terminal.keys("C-w", "w");
    terminal.enter(":bc!");
    terminal.enter(":q");
    await previewStops(sandbox);
  };
  await close();

  await choose("Preview instcombine", true);
  await terminal.sees(/instcombine on @sum \(LLVM/);
  await close();

  await choose("Apply mem2reg");
  await terminal.stopsSeeing(/= alloca/);
  terminal.enter(":wq");
  await exitsWithPassApplied({ sandbox, terminal });
});

test("Emacs marks a preview whose source was closed", async (t) => {
  const setUp = `(progn (add-to-list 'load-path ${JSON.stringify(join(client, "emacs"))}) (require 'irlens) (setq native-comp-jit-compilation nil))`;
  const { terminal } = start(t, [join(tools, "emacs/bin/emacs"), "-Q", "-nw", "--eval", setUp, "+7", "sum.ll"]);
  await terminal.sees(/Flymake\[0 1/);
  terminal.keys("M-:");
  terminal.enter('(irlens-preview "mem2reg")');
  await terminal.sees(previewed);
  terminal.keys("C-x", "k", "Enter");
  await terminal.sees(/# stale: the source was closed/);
});

test("Emacs", async (t) => {
  const setUp = `(progn (add-to-list 'load-path ${JSON.stringify(join(client, "emacs"))}) (require 'irlens) (setq irlens-settings '(:opt "opt-22") native-comp-jit-compilation nil))`;
  const { sandbox, terminal } = start(t, [join(tools, "emacs/bin/emacs"), "-Q", "-nw", "--eval", setUp, "+7", "sum.ll"]);
  const run = async (command, prompt, answer) => {
    terminal.keys("M-x");
    terminal.enter(command);
    await terminal.sees(prompt);
    terminal.enter(answer);
  };
  await terminal.sees(/Flymake\[0 1/);
  await run("eglot-code-actions", /Pick an action/, "Preview\u0011 mem2reg");
  await terminal.sees(previewed);
  terminal.keys("C-a", "M-f", "M-f", "M-f", "BSpace", "7");
  await terminal.sees(updated);

  await run("irlens-preview", /Preview pipeline/, "sroa,instcombine");
  await terminal.sees(throughOpt);
  terminal.keys("C-x", "o", "q");
  await previewStops(sandbox);

  await run("irlens-preview", /Preview pipeline/, "mem2reg");
  await terminal.sees(updated);
  await run("irlens-apply", /Apply pipeline/, "");
  await terminal.stopsSeeing(/= alloca/);
  terminal.keys("C-x", "C-s", "C-x", "C-c");
  await exitsWithPassApplied({ sandbox, terminal });
});
