// A side-by-side diff of one comparison: a preview, or one step of a pipeline.

import * as vscode from "vscode";
import { count, coverageOf, gapsOf, isWarning, sentence, verdictOf, withoutIcons, withSource } from "./messages";
import type { Comparison, Finding, Gap, Rest, Run } from "./protocol";
import type { State } from "./state";
import { editorOf, tabs, tabsOf } from "./tabs";
import { type Content, keyOf, type Place, type Scheme, type Subject, type View, type Views } from "./views";

/** So many lost variables are named in a banner. */
const mostNames = 4;

/** What a preview adds to its comparison. */
export interface Extras {
  /** The engine whose result is the before side. */
  rival?: string;
  rest?: Rest;
  /** The rest is announced, but its text is left out. */
  withholdsRest?: boolean;
}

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
    if (!this.views.get(this.after.uri)) {
      throw new Error(`The diff of ${this.title} was closed.`);
    }
    const [tab] = tabsOf(this.after.uri);
    const viewColumn = tab?.group.viewColumn ?? (await diffColumn());
    // Without a selection, VS Code scrolls past the verdict to the first change.
    const selection = tab ? undefined : new vscode.Range(0, 0, 0, 0);
    const options: vscode.TextDocumentShowOptions = { viewColumn, selection, preserveFocus: true, preview: true };
    await vscode.commands.executeCommand("vscode.diff", this.before.uri, this.after.uri, this.title, options);
  }

  /** Only if sticky scroll will keep the verdict in view. */
  revealFirstChange(): void {
    const editor = editorOf(this.after.uri);
    const [before, after] = [this.before.content.text.split("\n"), this.after.content.text.split("\n")];
    const line = after.findIndex((text, index) => text !== before[index]) + 1;
    if (editor && vscode.workspace.getConfiguration("editor", editor.document).get<boolean>("stickyScroll.enabled")) {
      editor.revealRange(new vscode.Range(line, 0, line, 0), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }

  show(state: State, comparison: Comparison, run: Run, { rival, rest, withholdsRest }: Extras = {}): void {
    // A finding with no line of its own after the pass, such as a deleted record, is marked where it was.
    const isLeft = ({ afterLine, beforeLine }: Finding): boolean => afterLine === null && beforeLine !== null;
    const placeOf = (finding: Finding): Place =>
      isLeft(finding)
        ? { finding, key: keyOf(this.before.uri), line: finding.beforeLine ?? 1 }
        : { finding, key: keyOf(this.after.uri), line: finding.afterLine ?? 1 };
    const placeOfGap = ({ reason, source, beforeLine, afterLine }: Gap): Place => ({
      finding: { code: "not judged", variable: null, message: reason, source },
      key: keyOf((afterLine === null ? this.before : this.after).uri),
      line: afterLine ?? beforeLine ?? 1,
    });
    const gaps = gapsOf(comparison).map(placeOfGap);
    const reasons = comparison.unchecked.map(({ reason }) => `unchecked: ${reason}`);
    const [left, right] = [comparison.findings.filter(isLeft), comparison.findings.filter((finding) => !isLeft(finding))];
    const verdict = (findings: Finding[], engine: string, sameAs: string, more?: string): Content["banner"] => {
      const { tone, text } = verdictOf({ ...comparison, findings });
      const isSame = tone === "fine" && comparison.before === comparison.after;
      const summary = sentence(isSame ? `${comparison.verdict}, ${sameAs}` : text, lostIn(findings), engine, more);
      const places = findings.filter(({ severity }) => severity !== "hint").sort((one, other) => rankOf(one) - rankOf(other)).map(placeOf);
      return { tone, text: summary, details: [summary, ...(tone === "warning" ? reasons : []), ...run.notes], places: [...places, ...gaps] };
    };
    const [variables, lines] = [comparison.coverage, comparison.lineCoverage].map(coverageOf);
    const coverage = sentence(variables && `coverage ${variables}`, lines && `line coverage ${lines}`);
    const exercised = comparison.coverage && `${comparison.coverage.exercised} of ${count(comparison.coverage.records, "record")} exercised`;
    const notes = sentence(rest?.summary ?? "before", coverage, exercised, run.notes.length > 0 && count(run.notes.length, "note"));
    const same = rival ? "same result" : rest ? "no change in the function" : "no change";
    const withRest = (text: string, side: "before" | "after"): string =>
      rest ? `${text}\n\n; ${rest.summary}${withholdsRest ? ". Show All That Apply Changes, in the title bar, has the text." : `:\n${rest[side]}`}` : text;
    // What the input had belongs to neither of two engines.
    const existing = rival ? [] : comparison.existing;
    this.views.update(this.before, {
      state,
      text: withRest(comparison.before, "before"),
      banner: rival ? verdict(left, rival, same, coverage) : { tone: rest ? "notable" : "plain", text: notes, details: [notes, ...run.notes] },
      marks: [...left, ...existing].map((finding) => [finding, finding.beforeLine ?? 1]),
    });
    this.views.update(this.after, {
      state,
      text: withRest(comparison.after, "after"),
      banner: verdict(rival ? right : comparison.findings, run.engineName, same),
      marks: right.map((finding) => [finding, finding.afterLine ?? 1]),
    });
  }

  /** Keeps the last texts in view. */
  showState(state: State): void {
    [this.before, this.after].forEach((view) => this.views.update(view, { state }));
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

function rankOf(finding: Finding): number {
  return isWarning(finding) ? 0 : finding.code === "dbg-lost" ? 1 : 2;
}

/** Names the variables that lost their value. */
export function lostIn(findings: Finding[]): string | undefined {
  const names = [...new Set(findings.flatMap(({ code, variable }) => (code === "dbg-lost" && variable !== null ? [variable] : [])))];
  const more = names.length > mostNames ? ` and ${names.length - mostNames} more` : "";
  return names.length > 0 ? `lost: ${names.slice(0, mostNames).join(", ")}${more}` : undefined;
}

/** Lets the user choose among the findings of a view and its other side, and goes there. */
export async function listFindings(views: Views, subject: Subject): Promise<void> {
  const places = subject.sides.flatMap((uri) => views.get(uri)?.content.banner.places ?? []);
  const items = places.map((place) => {
    const { code, variable, message, source } = place.finding;
    return { label: withoutIcons(variable ?? code), description: code, detail: withoutIcons(withSource(message, source)), place };
  });
  const placeHolder = items.length > 0 ? "Go to a warning or a lost variable" : "There are no findings";
  const picked = await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true });
  if (picked) {
    await views.reveal(picked.place);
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
