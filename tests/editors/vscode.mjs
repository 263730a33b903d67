// Real VS Code, as code-server, with the packaged extension installed, driven in Chromium.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { client, eventually, patience, requireFromClient, tools } from "./sandbox.mjs";

const quietWindow = {
  "chat.disableAIFeatures": true,
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.tips.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "files.hotExit": "off",
  "editor.codeLens": false,
  "editor.inlayHints.enabled": "off",
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: "off" },
  "git.enabled": false,
  "window.autoDetectColorScheme": true,
  "security.workspace.trust.startupPrompt": "never",
};

export class VsCode {
  static async start(sandbox, { trusted = true } = {}) {
    const code = new VsCode(sandbox);
    try {
      await code.launch(trusted);
    } catch (error) {
      await code.stop();
      throw error;
    }
    return code;
  }

  constructor(sandbox) {
    this.sandbox = sandbox;
    this.data = join(sandbox.root, "data");
  }

  async launch(trusted) {
    const { root, env } = this.sandbox;
    const vsix = join(root, "irlens.vsix");
    execFileSync(process.execPath, [join(client, "scripts/package.mjs"), "--server", process.env.IRLENS, "--out", vsix]);
    writeFileSync(join(root, "config.yaml"), "auth: none\n");
    this.configure({});
    // Extensions load only under the Node that code-server came with.
    const node = join(tools, "code-server/bin/node");
    const program = [
      join(tools, "code-server/share/code-server/out/node/entry.js"),
      ...["--config", join(root, "config.yaml"), "--user-data-dir", this.data, "--extensions-dir", join(root, "extensions")],
      ...["--disable-telemetry", "--disable-update-check"],
    ];
    // With no irlens on PATH, the server can only be the one in the package.
    const options = { env: { ...env, PATH: process.env.PATH, EXTENSIONS_GALLERY: "{}" } };
    execFileSync(node, [...program, "--install-extension", vsix], options);
    const serve = ["--bind-addr", "127.0.0.1:0", "--disable-proxy", "--disable-getting-started-override", ...(trusted ? ["--disable-workspace-trust"] : [])];
    this.server = spawn(node, [...program, ...serve], { ...options, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    let output = "";
    this.server.stdout.on("data", (chunk) => (output += chunk));
    this.browser = await requireFromClient("playwright-core").chromium.launch({
      executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
      args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    this.host = await eventually(() => /listening on http:\/\/([\d.:]+)/.exec(output)[1]);
    this.page = await this.browser.newPage({ viewport: { width: 1440, height: 900 } });
    this.page.setDefaultTimeout(patience * 1000);
  }

  /** Replaces the user's settings. Those that name programs belong to the machine. */
  configure(settings, folder = "User") {
    mkdirSync(join(this.data, folder), { recursive: true });
    writeFileSync(join(this.data, folder, "settings.json"), JSON.stringify({ ...(folder === "User" && quietWindow), ...settings }));
  }

  async load(file) {
    const { work } = this.sandbox;
    const payload = JSON.stringify([["openFile", `vscode-remote://${this.host}${join(work, file)}`]]);
    await this.page.goto(`http://${this.host}/?${new URLSearchParams({ folder: work, payload })}`);
    await this.status.waitFor();
  }

  get status() {
    return this.page.locator('.statusbar-item[id$="irlens.status"]');
  }

  get source() {
    return this.page.locator('.editor-instance > .monaco-editor[data-uri^="vscode-remote"]').first();
  }

  get before() {
    return this.page.locator(".monaco-diff-editor .editor.original");
  }

  get after() {
    return this.page.locator(".monaco-diff-editor .editor.modified");
  }

  /** The lines in view, in order. */
  async text(editor) {
    const lines = await editor.locator(".view-lines:not(.line-delete) > .view-line").evaluateAll((all) => all.map((line) => [line.offsetTop, line.textContent]));
    return lines.sort(([left], [right]) => left - right).map(([, text]) => text.replaceAll("\u00a0", " ")).join("\n");
  }

  sees(editor, pattern) {
    return eventually(async () => assert.match(await this.text(editor), pattern));
  }

  cursorIsOn(editor, pattern) {
    return eventually(async () => {
      const top = await editor.locator(".active-line-number").evaluate((number) => number.parentElement.style.top);
      const text = await editor.locator(`.view-line[style^="top:${top}"]`).textContent({ timeout: 1000 });
      assert.match(text.replaceAll("\u00a0", " "), pattern);
    });
  }

  /** The banner is a decoration, drawn by a style rule. */
  seesBanner(editor, pattern) {
    const read = (spans) => spans.map((span) => span.ownerDocument.defaultView.getComputedStyle(span, "::after").content).join(" ");
    const banners = editor.locator(':is(.view-line, .sticky-line-content) [class*="TextEditorDecorationType"]');
    return eventually(async () => assert.match(await banners.evaluateAll(read), pattern));
  }

  /** Hovers over a word until its hover has `pattern`, and gives that hover. */
  hover(word, pattern) {
    return eventually(async () => {
      await this.page.mouse.move(0, 0);
      await word.first().hover({ position: { x: 3, y: 8 }, timeout: 5000 });
      const hover = this.page.locator(".monaco-hover:visible", { hasText: pattern });
      await hover.waitFor({ timeout: 8000 });
      return hover;
    });
  }

  hoverBanner(editor, pattern) {
    return this.hover(editor.locator('.view-line [class*="TextEditorDecorationType"]:visible').first(), pattern);
  }

  /** With IRLENS_SCREENSHOTS naming a folder, saves the window there, light and dark, for a person to look at. */
  async look(name) {
    const folder = process.env.IRLENS_SCREENSHOTS;
    for (const [colorScheme, theme] of folder ? [["dark", "vs-dark"], ["light", "vs"]] : []) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.locator(`.monaco-workbench.${theme}`).waitFor();
      await this.page.waitForTimeout(700);
      await this.page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`) });
    }
  }

  notification(pattern) {
    return this.page.locator(".notification-list-item", { hasText: pattern }).first();
  }

  /** Types into the open picker and takes the first row that matches. */
  async pick(typed, row = typed) {
    await this.page.locator(".quick-input-widget input").fill(typed);
    await this.page.locator(".quick-input-list .monaco-list-row", { hasText: row }).first().click();
  }

  async palette(typed, row) {
    await this.page.locator(".command-center-center").click();
    await this.pick(typed, row);
  }

  command(title) {
    return this.palette(`>${title}`, title);
  }

  async pickPipeline(pipeline) {
    await this.page.getByPlaceholder("Search for a pass").waitFor();
    await this.pick(pipeline);
  }

  async open(file) {
    await this.command("View: Close All Editor Groups");
    await this.palette(join(this.sandbox.work, file), file);
    await this.page.locator(".tab.active", { hasText: file }).waitFor();
  }

  async preview(file, line, pipeline) {
    await this.open(file);
    await this.clickLine(this.source, line);
    await this.command("irlens: Preview a Pass");
    await this.pickPipeline(pipeline);
    await this.after.waitFor();
    // Until then the focus is still on its way back to the source, and would close a picker.
    await this.page.locator(".editor-group-container.active .editor-instance > .monaco-editor.focused").waitFor();
  }

  /** The tab stays dirty for a moment after the file is written. */
  async save() {
    await this.page.keyboard.press("Control+s");
    await this.page.locator(".editor-group-container.active .tab.active.dirty").waitFor({ state: "detached" });
  }

  async dropEdits() {
    await this.page.keyboard.press("Escape");
    const dirty = this.page.locator(".tab.dirty");
    if ((await dirty.count()) > 0) {
      await dirty.click();
      await this.command("File: Revert File");
      await dirty.waitFor({ state: "detached" });
    }
  }

  /** Puts the cursor at the end of the line in view that holds `text`. */
  async clickLine(editor, text) {
    await editor.locator(".view-line", { hasText: text }).first().click({ position: { x: 2, y: 8 } });
    await this.page.keyboard.press("End");
  }

  /** A menu asked for right after a click may not open, and a fresh one ignores the mouse until it moves. */
  codeAction(title) {
    return eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("Control+.");
      const row = this.page.locator(".action-widget .monaco-list-row", { hasText: title });
      await row.hover({ force: true, timeout: 5000 });
      await row.click({ timeout: 5000 });
    });
  }

  /** Presses a title-bar button of the group that holds the diff. */
  async press(label) {
    const group = this.page.locator(".editor-group-container", { has: this.page.locator(".monaco-diff-editor") });
    await group.locator(".tab.active").click();
    await group.locator(`.editor-actions [aria-label^="${label}"]`).click();
  }

  picture(selector) {
    return eventually(async () => {
      for (const frame of this.page.frames()) {
        if (frame !== this.page.mainFrame() && (await frame.locator(selector).count()) > 0) {
          return frame;
        }
      }
      throw new Error(`no picture shows ${selector}`);
    });
  }

  /** The process ids of the irlens servers that this window started. */
  servers() {
    const table = execFileSync("ps", ["-o", "pid=,args=", "--sid", String(this.server.pid)], { encoding: "utf8" });
    return table.split("\n").filter((row) => row.endsWith("irlens lsp")).map((row) => Number.parseInt(row));
  }

  async stop() {
    await this.browser?.close();
    if (this.server?.exitCode === null) {
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
  }
}
