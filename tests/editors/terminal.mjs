// A terminal editor running under a tmux of its own, driven by keys and read from the screen.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { eventually } from "./sandbox.mjs";

export class Terminal {
  constructor(sandbox, command, env = {}) {
    this.options = { env: { ...sandbox.env, ...env }, cwd: sandbox.work, encoding: "utf8" };
    this.socket = join(sandbox.root, "tmux");
    // The pane outlives the editor, to show how it ended.
    this.tmux("-f", "/dev/null", "new-session", "-d", "-x", "200", "-y", "70", "sh", "-c", '"$@"; echo "editor exited with $?"; read line', "sh", ...command);
  }

  tmux(...words) {
    return execFileSync("tmux", ["-u", "-S", this.socket, ...words], this.options);
  }

  keys(...names) {
    this.tmux("send-keys", ...names);
  }

  /** Types a line and presses Enter. */
  enter(text) {
    this.keys("-l", text);
    this.keys("Enter");
  }

  screen() {
    return this.tmux("capture-pane", "-p");
  }

  sees(pattern) {
    return this.waitUntil(pattern, true);
  }

  stopsSeeing(pattern) {
    return this.waitUntil(pattern, false);
  }

  waitUntil(pattern, present) {
    return eventually(() => {
      const screen = this.screen();
      assert.ok(pattern.test(screen) === present, `${pattern} is ${present ? "not" : "still"} on the screen:\n${screen}`);
    });
  }

  stop() {
    this.tmux("kill-server");
  }
}
