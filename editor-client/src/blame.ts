// The pipeline view: the passes that changed a function, with what each one broke.

import * as vscode from "vscode";
import { Diff, lostIn } from "./diff";
import { Live } from "./live";
import { count, coverageOf, isWarning, sentence, showFailure, verdictOf, withoutLinks, withReason, withSource } from "./messages";
import type { BlameResult, Finding, PreviewParams, Step, StepName } from "./protocol";
import type { Sources } from "./sources";
import { needsRefresh, noticeOf } from "./state";
import { keyOf, type Subject, type Views } from "./views";

interface Node {
  step: Step;
  name: StepName;
  finding?: Finding;
}

const icons = {
  fine: new vscode.ThemeIcon("diff"),
  warning: new vscode.ThemeIcon("warning", new vscode.ThemeColor("list.warningForeground")),
  unknown: new vscode.ThemeIcon("question"),
  stale: new vscode.ThemeIcon("history", new vscode.ThemeColor("disabledForeground")),
};

export class Blame implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly tree = vscode.window.createTreeView("irlens.pipeline", { treeDataProvider: this });
  private readonly subscriptions: vscode.Disposable;
  private live: Live<PreviewParams, BlameResult> | undefined;
  /** What the rows show. */
  private drawn: { result?: BlameResult; isStale?: boolean } = {};
  /** The diffs that are open, by the name of their step. */
  private readonly diffs = new Map<string, Diff>();

  constructor(
    private readonly sources: Sources,
    private readonly views: Views,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.tree,
      vscode.commands.registerCommand("irlens.showStep", (node: Node) => this.showStep(node)),
      vscode.window.registerFileDecorationProvider({
        provideFileDecoration: ({ scheme, query }) =>
          scheme === "irlens-warnings"
            ? new vscode.FileDecoration(query.length > 1 ? "9+" : query, undefined, new vscode.ThemeColor("list.warningForeground"))
            : undefined,
      }),
    );
  }

  /** Says whether there is a result. If not, the view says why. */
  async run(params: PreviewParams): Promise<boolean> {
    await this.sources.restore(params.textDocument.uri);
    this.live?.dispose();
    const live = (this.live = new Live<PreviewParams, BlameResult>(this.sources, { ...params, nameVariables: true }, {
      activity: `Auditing every pass of ${params.pipeline}`,
      follows: false,
      ask: (asked, token) => this.sources.server.request("irlens/blame", asked, token),
    }));
    live.onChange(() => this.draw());
    this.draw();
    await Promise.all([...this.diffs.values()].map((diff) => diff.close()));
    await vscode.commands.executeCommand("setContext", "irlens.hasBlame", true);
    await Promise.all([vscode.commands.executeCommand("irlens.pipeline.focus"), live.run()]);
    // The view runs the lines of a message together.
    const failure = live.state.kind === "failed" ? live.state.reason : live.result?.failure;
    if (failure?.trim().includes("\n")) {
      showFailure(failure);
    }
    return live.result !== undefined;
  }

  async refresh(): Promise<void> {
    await this.live?.refresh();
  }

  getChildren(node?: Node): Node[] {
    if (!node) {
      return nodesOf(this.live?.result);
    }
    return node.finding ? [] : node.step.findings.map((finding) => ({ ...node, finding }));
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const { step, finding } = node;
    const command = { command: "irlens.showStep", title: "Show Diff", arguments: [node] };
    if (finding) {
      return Object.assign(new vscode.TreeItem(finding.variable ?? finding.code), {
        description: finding.variable === null ? finding.message : finding.code,
        tooltip: `${finding.code}: ${withSource(finding.message, finding.source)}`,
        iconPath: this.drawn.isStale ? icons.stale : isWarning(finding) ? icons.warning : new vscode.ThemeIcon("info"),
        command,
      });
    }
    const verdict = verdictOf(step);
    const warnings = step.findings.filter(isWarning).length;
    const coverage = coverageOf(step.coverage);
    const { Expanded, Collapsed, None } = vscode.TreeItemCollapsibleState;
    return Object.assign(new vscode.TreeItem(step.pass), {
      description: sentence(verdict.tone === "unknown" && step.verdict, lostIn(step.findings), coverage),
      tooltip: [`${step.pass}: ${verdict.text}`, coverage && `variable coverage ${coverage}`].filter(Boolean).join("\n"),
      iconPath: icons[this.drawn.isStale ? "stale" : verdict.tone],
      // A tree item gets a badge only by way of a resource.
      resourceUri: warnings > 0 && !this.drawn.isStale ? vscode.Uri.from({ scheme: "irlens-warnings", path: "/", query: String(warnings) }) : undefined,
      collapsibleState: warnings > 0 ? Expanded : step.findings.length > 0 ? Collapsed : None,
      command,
    });
  }

  dispose(): void {
    this.live?.dispose();
    this.subscriptions.dispose();
  }

  private draw(): void {
    if (!this.live) {
      return;
    }
    const { params, result, state } = this.live;
    const isStale = needsRefresh(state);
    const notice = noticeOf(state);
    const times = result?.steps.length ? `makes ${count(result.steps.length, "change")} to` : "does not change";
    const sentences = [
      notice && (isStale ? `⚠ ${notice}. Refresh (↻) runs it again.` : notice),
      result ? `${params.pipeline} (${result.engineName}) ${times} @${result.function}.` : `No result for ${params.pipeline}.`,
      result && `Verdict: ${withReason(result)}.`,
      result?.failure,
    ];
    this.tree.message = withoutLinks(sentences.filter(Boolean).join(" "));
    this.tree.description = notice && state.kind;
    const warnings = isStale ? 0 : (result?.steps.flatMap(({ findings }) => findings).filter(isWarning).length ?? 0);
    this.tree.badge = { value: warnings, tooltip: count(warnings, "warning") };
    // New rows lose what the user has opened.
    if (result !== this.drawn.result || isStale !== this.drawn.isStale) {
      this.drawn = { result, isStale };
      this.changed.fire(undefined);
    }
  }

  private async showStep({ step, name, finding }: Node): Promise<void> {
    if (!this.live) {
      return;
    }
    const diff = this.diffs.get(JSON.stringify(name)) ?? this.createDiff(this.live, name);
    await diff.open();
    const place = finding ?? step.findings.find(isWarning);
    const [view, line] = place?.afterLine ? [diff.after, place.afterLine] : [diff.before, place?.beforeLine];
    if (line) {
      await this.views.reveal({ key: keyOf(view.uri), line });
    }
  }

  /** The diff has the state of the blame, and follows its step from one run to the next. */
  private createDiff(live: Live<PreviewParams, BlameResult>, name: StepName): Diff {
    const key = JSON.stringify(name);
    const subject = (): Subject => ({ params: { ...live.params, step: name }, live, sides: [diff.before.uri, diff.after.uri], lineOffset: 0, open: () => diff.open() });
    const named = live.params.function;
    const title = `${name.pass}${name.occurrence > 0 ? ` (${name.occurrence + 1})` : ""} on @${named ?? ""}`;
    const draw = (): void => {
      const step = nodesOf(live.result).find((node) => JSON.stringify(node.name) === key)?.step;
      if (live.params.function !== named) {
        void diff.close();
      } else if (step && live.result) {
        diff.show(live.state, step, live.result);
      } else {
        diff.showState({ kind: "stale", reason: `${name.pass} no longer makes this change` });
      }
    };
    const following = live.onChange(draw);
    const diff: Diff = new Diff(this.views, "irlens-step", title, subject, () => {
      following.dispose();
      this.diffs.delete(key);
    });
    this.diffs.set(key, diff);
    draw();
    return diff;
  }
}

function nodesOf(result: BlameResult | undefined): Node[] {
  const seen = new Map<string, number>();
  return (result?.steps ?? []).map((step) => {
    const occurrence = seen.get(step.pass) ?? 0;
    seen.set(step.pass, occurrence + 1);
    return { step, name: { pass: step.pass, occurrence } };
  });
}
