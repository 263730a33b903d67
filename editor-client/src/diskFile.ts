// A file too large for VS Code to pass to extensions. The server reads it from disk, and its
// functions are shown one at a time.

import * as vscode from "vscode";
import { Live } from "./live";
import { count, isWarning, showFailure, withoutLinks } from "./messages";
import type { Excerpt, FunctionEntry, Target } from "./protocol";
import { nameOf, type Sources } from "./sources";
import { needsRefresh, noticeOf } from "./state";
import { showText, tabsOf, uriOf } from "./tabs";
import type { Subject, View, Views } from "./views";

/** VS Code's own limit, in UTF-16 units, which for IR are bytes. */
const hiddenAbove = 50 * 1024 * 1024;

interface Listing {
  functions: FunctionEntry[];
}

/** One definition of the file, in a view. */
interface Shown {
  view: View;
  live: Live<Target, Excerpt>;
}

export class DiskFile implements vscode.TreeDataProvider<FunctionEntry>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly tree = vscode.window.createTreeView("irlens.functions", { treeDataProvider: this });
  private readonly subscriptions: vscode.Disposable;
  private readonly offered = new Set<string>();
  private listing: Live<Target, Listing> | undefined;
  private shown: Shown[] = [];

  constructor(
    private readonly sources: Sources,
    private readonly views: Views,
  ) {
    views.locateOnDisk = (uri, line) => this.locate(uri, line);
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
    const source = uri.toString();
    await this.sources.readFromDisk(source);
    if (this.listing?.uri !== source) {
      await this.close();
      const listing = (this.listing = new Live<Target, Listing>(this.sources, { textDocument: { uri: source } }, {
        activity: "Listing functions",
        follows: true,
        ask: () => Promise.resolve({ functions: this.sources.functionsOnDisk }),
      }));
      listing.onChange(() => this.draw(listing));
    }
    await this.listing.run();
    await vscode.commands.executeCommand("setContext", "irlens.hasDiskFile", true);
    await vscode.commands.executeCommand("irlens.functions.focus");
    await this.showFunction();
  }

  async showFunction(chosen?: FunctionEntry): Promise<void> {
    const listing = this.require();
    await this.sources.restore(listing.uri);
    const name = chosen?.name ?? (await this.sources.pickFunction(listing.uri));
    await showText((await this.load({ function: name })).view.uri);
  }

  async refresh(): Promise<void> {
    await this.sources.readFromDisk(this.require().uri);
  }

  getChildren(entry?: FunctionEntry): FunctionEntry[] {
    return entry ? [] : (this.listing?.result?.functions ?? []);
  }

  getTreeItem(entry: FunctionEntry): vscode.TreeItem {
    return Object.assign(new vscode.TreeItem(entry.demangled ?? entry.name), {
      description: count(entry.lines, "line"),
      tooltip: `@${entry.name}, line ${entry.line}`,
      iconPath: new vscode.ThemeIcon(this.listing && needsRefresh(this.listing.state) ? "history" : "symbol-function"),
      command: { command: "irlens.showFunction", title: "Show Function", arguments: [entry] },
    });
  }

  dispose(): void {
    this.subscriptions.dispose();
    [this.listing, ...this.shown.map(({ live }) => live)].forEach((live) => live?.dispose());
  }

  private require(): Live<Target, Listing> {
    if (!this.listing) {
      throw new Error("No large file is open.");
    }
    return this.listing;
  }

  private async close(): Promise<void> {
    this.listing?.dispose();
    for (const { view, live } of this.shown.splice(0)) {
      live.dispose();
      await vscode.window.tabGroups.close(tabsOf(view.uri));
      this.views.remove(view);
    }
  }

  private draw({ uri, result, state }: Live<Target, Listing>): void {
    const notice = needsRefresh(state) && `⚠ ${noticeOf(state) ?? ""}. Refresh (↻) reads it again. `;
    this.tree.message = withoutLinks(`${notice || ""}${nameOf(uri)}: ${count(result?.functions.length ?? 0, "function")}`);
    this.tree.description = noticeOf(state) && state.kind;
    this.changed.fire(undefined);
  }

  private async load(where: Omit<Target, "textDocument">): Promise<{ view: View; line: number }> {
    const textDocument = { uri: this.require().uri };
    const live = new Live<Target, Excerpt>(this.sources, { textDocument, ...where }, {
      activity: "Checking the function",
      follows: true,
      ask: (asked, token) => this.sources.server.request("irlens/function", asked, token),
    });
    const first = await live.start();
    const known = this.shown.find((other) => other.live.params.function === first.function);
    if (known) {
      live.dispose();
      return { view: known.view, line: first.line };
    }
    const subject = (): Subject => ({
      params: live.params,
      live,
      sides: [view.uri],
      // A picture keeps its subject while the function moves in the file.
      get lineOffset() {
        return 1 - (live.result ?? first).line;
      },
      open: () => showText(view.uri),
    });
    const view: View = this.views.create("irlens-function", first.function, subject);
    const draw = (): void => {
      const { line, text, findings } = live.result ?? first;
      const warnings = findings.filter(isWarning).length;
      const place = `line ${line.toLocaleString("en")} of ${nameOf(live.uri)}, read-only`;
      this.views.update(view, {
        text,
        state: live.state,
        banner: { tone: warnings > 0 ? "warning" : "plain", text: warnings > 0 ? `${count(warnings, "problem")} · ${place}` : place, details: [] },
        marks: findings.map((finding) => [finding, (finding.line ?? line) - line + 1]),
      });
    };
    live.onChange(draw);
    draw();
    this.shown.push({ view, live });
    return { view, line: first.line };
  }

  private async locate(uri: string, line: number): Promise<vscode.Location | undefined> {
    if (!this.sources.isOnDisk(uri)) {
      return undefined;
    }
    // The line is one of the file as it was read.
    const obstacle = this.sources.obstacleOf(uri);
    if (obstacle !== undefined) {
      throw new Error(`${obstacle}. Refresh first.`);
    }
    const loaded = await this.load({ position: { line, character: 0 } });
    return new vscode.Location(loaded.view.uri, new vscode.Position(line - loaded.line + 2, 0));
  }

  private async offer(tab: vscode.Tab | undefined): Promise<void> {
    const uri = await hiddenFileIn(tab);
    if (uri && !this.offered.has(uri.toString())) {
      this.offered.add(uri.toString());
      const message = `VS Code hides ${nameOf(uri.toString())} from extensions because it is over 50 MiB. irlens can read it from disk.`;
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
