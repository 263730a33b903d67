// The pipeline view: the passes that changed a function, with what each one broke.

import * as vscode from "vscode";
import { Diff } from "./diff";
import { count, coverageOf, isWarning, reasonOf, sentence, verdictOf, withoutLinks, withProgress } from "./messages";
import type { BlameResult, Finding, PreviewParams, Step } from "./protocol";
import type { Server } from "./server";
import { showText, type Subject, type Views } from "./views";

interface Node {
  step: Step;
  index: number;
  finding?: Finding;
}

const icons = {
  fine: new vscode.ThemeIcon("diff"),
  warning: new vscode.ThemeIcon("warning", new vscode.ThemeColor("list.warningForeground")),
  unknown: new vscode.ThemeIcon("question"),
};

export class Blame implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly tree = vscode.window.createTreeView("irlens.pipeline", { treeDataProvider: this });
  private readonly subscriptions: vscode.Disposable;
  private shown: { params: PreviewParams; result: BlameResult } | undefined;
  private asked: PreviewParams | undefined;
  private running: vscode.CancellationTokenSource | undefined;

  constructor(
    private readonly server: Server,
    private readonly views: Views,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.tree,
      vscode.commands.registerCommand("irlens.showStep", (node: Node) => this.showStep(node)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => document.uri.toString() === this.shown?.params.textDocument.uri && this.describe()),
      vscode.window.registerFileDecorationProvider({
        provideFileDecoration: ({ scheme, query }) =>
          scheme === "irlens-warnings"
            ? new vscode.FileDecoration(query.length > 1 ? "9+" : query, undefined, new vscode.ThemeColor("list.warningForeground"))
            : undefined,
      }),
    );
  }

  async run(params: PreviewParams): Promise<void> {
    this.running?.cancel();
    const running = (this.running = new vscode.CancellationTokenSource());
    // A run that fails must not leave another function's result standing for its own.
    this.shown = undefined;
    this.tree.badge = undefined;
    this.tree.message = withoutLinks(`No result for ${params.pipeline}.`);
    this.changed.fire(undefined);
    this.asked = params;
    await withProgress(`Auditing every pass of ${params.pipeline}`, async (token) => {
      token.onCancellationRequested(() => running.cancel());
      const first = await this.server.request("irlens/blame", { ...params, nameVariables: true, quick: true }, running.token);
      const named = { ...params, nameVariables: true, position: undefined, function: first.function };
      this.show(named, first);
      await vscode.commands.executeCommand("setContext", "irlens.hasBlame", true);
      await vscode.commands.executeCommand("irlens.pipeline.focus");
      if (first.provisional) {
        try {
          this.show(named, await this.server.request("irlens/blame", named, running.token));
        } catch (error) {
          this.describe(`The full run did not finish: ${reasonOf(error)}`);
        }
      }
    });
  }

  async runAgain(): Promise<void> {
    const params = this.shown?.params ?? this.asked;
    if (params) {
      await this.run(params);
    }
  }

  getChildren(node?: Node): Node[] {
    if (!node) {
      return this.shown?.result.steps.map((step, index) => ({ step, index })) ?? [];
    }
    return node.finding ? [] : node.step.findings.map((finding) => ({ ...node, finding }));
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const { step, finding } = node;
    const command = { command: "irlens.showStep", title: "Show Diff", arguments: [node] };
    if (finding) {
      return Object.assign(new vscode.TreeItem(finding.variable ?? finding.code), {
        description: finding.variable === null ? finding.message : finding.code,
        tooltip: `${finding.code}: ${finding.message}`,
        iconPath: isWarning(finding) ? icons.warning : new vscode.ThemeIcon("info"),
        command,
      });
    }
    const verdict = verdictOf(step);
    const warnings = step.findings.filter(isWarning).length;
    const coverage = coverageOf(step);
    const { Expanded, Collapsed, None } = vscode.TreeItemCollapsibleState;
    return Object.assign(new vscode.TreeItem(step.pass), {
      description: sentence(verdict.tone === "unknown" && "not checked", coverage),
      tooltip: [`${step.pass}: ${verdict.text}`, coverage && `variable coverage ${coverage}`].filter(Boolean).join("\n"),
      iconPath: icons[verdict.tone],
      // A tree item gets a badge only by way of a resource.
      resourceUri: warnings > 0 ? vscode.Uri.from({ scheme: "irlens-warnings", path: "/", query: String(warnings) }) : undefined,
      collapsibleState: warnings > 0 ? Expanded : step.findings.length > 0 ? Collapsed : None,
      command,
    });
  }

  dispose(): void {
    this.running?.cancel();
    this.subscriptions.dispose();
  }

  private show(params: PreviewParams, result: BlameResult): void {
    this.shown = { params, result };
    const warnings = result.steps.flatMap(({ findings }) => findings).filter(isWarning).length;
    this.tree.badge = { value: warnings, tooltip: count(warnings, "warning") };
    this.describe();
    this.changed.fire(undefined);
  }

  private describe(trouble?: string): void {
    if (!this.shown) {
      return;
    }
    const { params, result } = this.shown;
    const source = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === params.textDocument.uri);
    const times = result.steps.length === 0 ? "does not change" : `makes ${count(result.steps.length, "change")} to`;
    const sentences = [
      `${params.pipeline} (${result.engineName}) ${times} @${result.function}.`,
      result.provisional && "This result is provisional.",
      source && source.version !== result.version && "Stale: the file has changed since.",
      result.failure,
      trouble,
    ];
    this.tree.message = withoutLinks(sentences.filter(Boolean).join(" "));
  }

  private async showStep({ step, index, finding }: Node): Promise<void> {
    if (!this.shown) {
      return;
    }
    const { params, result } = this.shown;
    const source = vscode.Uri.parse(params.textDocument.uri);
    const subject: Subject = {
      params: { textDocument: params.textDocument, function: result.function },
      origin: params,
      sides: [source],
      lineOffset: -1,
      open: () => showText(source),
    };
    const diff = new Diff(this.views, "irlens-step", `${index + 1}. ${step.pass} on @${result.function}`, () => subject);
    diff.show(step, result);
    await diff.open();
    const place = finding ?? step.findings.find(isWarning);
    const [view, line] = place?.afterLine ? [diff.after, place.afterLine] : [diff.before, place?.beforeLine];
    const editor = vscode.window.visibleTextEditors.find(({ document }) => this.views.get(document.uri) === view);
    if (editor && line) {
      editor.selection = new vscode.Selection(line, 0, line, 0);
      editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }
}
