// A file too large for VS Code to pass to extensions. The server reads it from disk, and its
// functions are shown one at a time.

import { basename } from "node:path";
import * as vscode from "vscode";
import { count, isWarning, reasonOf, showFailure, withoutIcons, withoutLinks, withProgress } from "./messages";
import type { FunctionEntry, Target } from "./protocol";
import type { Server } from "./server";
import { showText, type Subject, tabsOf, uriOf, type View, type Views } from "./views";

/** VS Code's own limit, in UTF-16 units, which for IR are bytes. */
const hiddenAbove = 50 * 1024 * 1024;

export class DiskFile implements vscode.TreeDataProvider<FunctionEntry>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly tree = vscode.window.createTreeView("irlens.functions", { treeDataProvider: this });
  private readonly subscriptions: vscode.Disposable;
  private readonly offered = new Set<string>();
  private file: { uri: vscode.Uri; functions: FunctionEntry[]; shown: Map<number, View> } | undefined;

  constructor(
    private readonly server: Server,
    private readonly views: Views,
  ) {
    views.locateOnDisk = (uri, line) => this.locate(uri, line);
    server.onStart.push(async (client) => {
      if (this.file) {
        await client.sendRequest("irlens/open", { uri: this.file.uri.toString() }).catch((error: unknown) => server.log.warn(reasonOf(error)));
      }
    });
    this.subscriptions = vscode.Disposable.from(
      this.tree,
      vscode.window.tabGroups.onDidChangeTabs(({ opened }) => opened.forEach((tab) => void this.offer(tab).catch(showFailure))),
    );
    void this.offer(vscode.window.tabGroups.activeTabGroup.activeTab).catch(showFailure);
  }

  async open(chosen?: vscode.Uri): Promise<void> {
    const uri =
      chosen ??
      (await hiddenFileIn(vscode.window.tabGroups.activeTabGroup.activeTab)) ??
      (await vscode.window.showOpenDialog({ title: "Open a large file from disk", filters: { "LLVM IR": ["ll"] } }))?.[0];
    if (!uri) {
      return;
    }
    const name = basename(uri.fsPath);
    const { functions } = await withProgress(`Reading ${name}`, (token) => this.server.request("irlens/open", { uri: uri.toString() }, token));
    const previous = this.file;
    this.file = { uri, functions, shown: new Map() };
    for (const view of previous?.shown.values() ?? []) {
      await vscode.window.tabGroups.close(tabsOf(view.uri));
      this.views.remove(view);
    }
    if (previous && previous.uri.toString() !== uri.toString()) {
      await this.server.notify("irlens/close", { uri: previous.uri.toString() });
    }
    this.tree.message = withoutLinks(`${name}: ${count(functions.length, "function")}`);
    this.changed.fire(undefined);
    await vscode.commands.executeCommand("setContext", "irlens.hasDiskFile", true);
    await vscode.commands.executeCommand("irlens.functions.focus");
    await this.showFunction();
  }

  async showFunction(chosen?: FunctionEntry): Promise<void> {
    const name = chosen?.name ?? (await this.pick());
    if (name !== undefined) {
      await showText((await this.load({ function: name })).view.uri);
    }
  }

  getChildren(entry?: FunctionEntry): FunctionEntry[] {
    return entry ? [] : (this.file?.functions ?? []);
  }

  getTreeItem(entry: FunctionEntry): vscode.TreeItem {
    return Object.assign(new vscode.TreeItem(entry.demangled ?? entry.name), {
      description: count(entry.lines, "line"),
      tooltip: `@${entry.name}, line ${entry.line}`,
      iconPath: new vscode.ThemeIcon("symbol-function"),
      command: { command: "irlens.showFunction", title: "Show Function", arguments: [entry] },
    });
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async pick(): Promise<string | undefined> {
    const items = this.getChildren().map(({ name, demangled, lines }) => ({
      label: withoutIcons(demangled ?? name),
      description: count(lines, "line"),
      detail: demangled === null ? undefined : withoutIcons(name),
      name,
    }));
    return (await vscode.window.showQuickPick(items, { placeHolder: "Search for a function", matchOnDetail: true }))?.name;
  }

  private async load(where: Omit<Target, "textDocument">): Promise<{ view: View; line: number }> {
    if (!this.file) {
      throw new Error("No large file is open.");
    }
    const { uri, shown } = this.file;
    const textDocument = { uri: uri.toString() };
    const { function: name, line, text, findings } = await this.server.request("irlens/function", { textDocument, ...where });
    const subject = (): Subject => ({ params: { textDocument, function: name }, sides: [view.uri], lineOffset: 1 - line, open: () => showText(view.uri) });
    const view: View = shown.get(line) ?? this.views.create("irlens-function", name, subject);
    shown.set(line, view);
    const warnings = findings.filter(isWarning).length;
    const place = `line ${line.toLocaleString("en")} of ${basename(uri.fsPath)}, read-only`;
    this.views.update(view, {
      text,
      banner: { tone: warnings > 0 ? "warning" : "plain", text: warnings > 0 ? `${count(warnings, "problem")} · ${place}` : place, details: [] },
      marks: findings.map((finding) => [finding, (finding.line ?? line) - line + 1]),
    });
    return { view, line };
  }

  private async locate(uri: string, line: number): Promise<vscode.Location | undefined> {
    if (uri !== this.file?.uri.toString()) {
      return undefined;
    }
    const loaded = await this.load({ position: { line, character: 0 } });
    return new vscode.Location(loaded.view.uri, new vscode.Position(line - loaded.line + 2, 0));
  }

  private async offer(tab: vscode.Tab | undefined): Promise<void> {
    const uri = await hiddenFileIn(tab);
    if (uri && !this.offered.has(uri.toString())) {
      this.offered.add(uri.toString());
      const message = `VS Code hides ${basename(uri.fsPath)} from extensions because it is over 50 MiB. irlens can read it from disk.`;
      if (await vscode.window.showInformationMessage(withoutLinks(message), "List Its Functions")) {
        await this.open(uri);
      }
    }
  }
}

/** The `.ll` file in a tab, if it is one that extensions never get to see. */
export async function hiddenFileIn(tab: vscode.Tab | undefined): Promise<vscode.Uri | undefined> {
  const uri = uriOf(tab);
  if (uri?.scheme !== "file" || !uri.path.endsWith(".ll")) {
    return undefined;
  }
  const size = await vscode.workspace.fs.stat(uri).then((file) => file.size, () => 0);
  return size > hiddenAbove ? uri : undefined;
}
