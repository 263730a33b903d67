// A side-by-side diff of one comparison: a preview, or one step of a pipeline.

import * as vscode from "vscode";
import { count, coverageOf, isWarning, sentence, verdictOf } from "./messages";
import type { Comparison, Run } from "./protocol";
import { type Banner, type Scheme, type Subject, tabs, tabsOf, type View, type Views } from "./views";

export class Diff implements vscode.Disposable {
  readonly before: View;
  readonly after: View;
  private readonly closing: vscode.Disposable;

  constructor(
    private readonly views: Views,
    scheme: Scheme,
    private readonly title: string,
    subject: () => Subject,
    onClose: () => void = () => undefined,
  ) {
    this.before = views.create(scheme, `before ${title}`, subject);
    this.after = views.create(scheme, `after ${title}`, subject);
    let seen = false;
    this.closing = vscode.window.tabGroups.onDidChangeTabs(() => {
      const open = tabsOf(this.after.uri).length > 0;
      if (seen && !open) {
        this.dispose();
        onClose();
      }
      seen ||= open;
    });
  }

  /** Opens the diff and leaves the focus where it is. */
  async open(): Promise<void> {
    const viewColumn = tabsOf(this.after.uri)[0]?.group.viewColumn ?? (await diffColumn());
    const options: vscode.TextDocumentShowOptions = { viewColumn, preserveFocus: true, preview: true };
    await vscode.commands.executeCommand("vscode.diff", this.before.uri, this.after.uri, this.title, options);
  }

  show(comparison: Comparison, run: Run, left = "before"): void {
    const verdict = run.provisional ? { tone: "unknown" as const, text: "provisional, still working…" } : verdictOf(comparison);
    const coverage = coverageOf(comparison);
    const summary = sentence(verdict.text, run.engineName, coverage && `coverage ${coverage}`);
    const details = [summary, ...comparison.findings.filter(isWarning).map(({ code, message }) => `${code}: ${message}`), ...run.notes];
    const exercised = comparison.coverage && `${comparison.coverage.exercised} of ${count(comparison.coverage.records, "record")} exercised`;
    const notes = sentence(left, exercised, run.notes.length > 0 && count(run.notes.length, "note"));
    // A finding with no line of its own after the pass, such as a deleted record, is marked where it was.
    const gone = comparison.findings.filter(({ afterLine, beforeLine }) => afterLine === null && beforeLine !== null);
    const kept = comparison.findings.filter(({ afterLine, beforeLine }) => afterLine !== null || beforeLine === null);
    this.views.update(this.before, {
      text: comparison.before,
      banner: { tone: "plain", text: notes, details: [notes, ...run.notes] },
      marks: [...gone, ...comparison.existing].map((finding) => [finding, finding.beforeLine ?? 1]),
    });
    this.views.update(this.after, {
      text: comparison.after,
      banner: { tone: verdict.tone, text: summary, details },
      marks: kept.map((finding) => [finding, finding.afterLine ?? 1]),
    });
  }

  /** Keeps the last result in view, faded, with the reason that there is no newer one. */
  markStale(reason: string): void {
    const banner: Banner = { tone: "stale", text: `stale: ${reason}`, details: [reason] };
    this.views.update(this.before, { banner: { ...banner, text: "stale" } });
    this.views.update(this.after, { banner });
  }

  markBusy(): void {
    this.views.update(this.after, { banner: { tone: "unknown", text: "updating…", details: [] } });
  }

  async close(): Promise<void> {
    await vscode.window.tabGroups.close(tabsOf(this.after.uri), true);
  }

  dispose(): void {
    this.closing.dispose();
    this.views.remove(this.before);
    this.views.remove(this.after);
  }
}

/** Lines of IR are long, so the first diff goes below the source, where both sides have room. */
async function diffColumn(): Promise<vscode.ViewColumn> {
  const other = tabs(({ scheme }) => scheme === "irlens-preview" || scheme === "irlens-step")[0];
  if (other) {
    return other.group.viewColumn;
  }
  if (vscode.window.tabGroups.all.length > 1) {
    return vscode.ViewColumn.Beside;
  }
  await vscode.commands.executeCommand("vscode.setEditorLayout", { orientation: 1, groups: [{ size: 0.42 }, { size: 0.58 }] });
  return vscode.ViewColumn.Two;
}
