// Live previews, and the buttons in their title bar.

import * as vscode from "vscode";
import { Diff } from "./diff";
import { Live } from "./live";
import { mayHaveFix, reasonOf, sentence, showFailure, verdictOf, withoutIcons, withoutLinks, withProgress } from "./messages";
import type { Picker } from "./picker";
import type { Engine, PreviewParams, PreviewResult, Rest } from "./protocol";
import { nameOf, type Sources } from "./sources";
import { noticeOf } from "./state";
import { showText, uriOf } from "./tabs";
import { keyOf, type Subject, type Views } from "./views";

/** With more characters than this outside the function, diffing them at each key would be felt. */
const mostLiveRest = 1_000_000;

class Preview {
  readonly diff: Diff;
  /** The user has asked to see a large rest. */
  showsAll = false;

  constructor(
    views: Views,
    readonly live: Live<PreviewParams, PreviewResult>,
    private readonly first: PreviewResult,
    /** The engine to go back to from a comparison of two. */
    readonly ownEngine: Engine | undefined,
    onClose: () => void,
  ) {
    const title = `${live.params.pipeline} on @${first.function}${live.params.against ? ", two engines" : ""}`;
    const subject = (): Subject => ({ params: live.params, live, sides: [this.diff.before.uri, this.diff.after.uri], lineOffset: 0, open: () => this.diff.open() });
    this.diff = new Diff(views, "irlens-preview", title, subject, () => {
      live.dispose();
      onClose();
    });
    live.onChange(() => this.draw());
    this.draw();
  }

  get result(): PreviewResult {
    return this.live.result ?? this.first;
  }

  /** A comparison of engines cannot be applied, so it has none. */
  get rest(): Rest | undefined {
    return this.live.params.against ? undefined : (this.result.rest ?? undefined);
  }

  get withholdsRest(): boolean {
    const { rest } = this;
    return rest !== undefined && !this.showsAll && rest.before.length + rest.after.length > mostLiveRest;
  }

  draw(): void {
    const { live, result, rest, withholdsRest } = this;
    const rival = live.params.against && { builtin: "built-in", opt: "other opt" }[live.params.against];
    this.diff.show(live.state, result, result, { rival, rest, withholdsRest });
  }
}

export class Previews implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  /** Oldest first. */
  private previews: Preview[] = [];
  private readonly subscriptions = vscode.Disposable.from(
    vscode.window.tabGroups.onDidChangeTabs(() => this.announce()),
    vscode.window.tabGroups.onDidChangeTabGroups(() => this.announce()),
  );

  constructor(
    private readonly sources: Sources,
    private readonly views: Views,
    private readonly picker: Picker,
  ) {}

  /** The engine and the verdict, for when the diff's first line has scrolled away. */
  get summary(): string | undefined {
    const preview = this.find();
    if (!preview) {
      return undefined;
    }
    const { live, result } = preview;
    const { tone, text } = verdictOf(result);
    const verdict = live.state.kind !== "current" ? live.state.kind : tone === "unknown" ? result.verdict : text;
    return sentence(live.params.against ? "two engines" : result.engineName, verdict);
  }

  open(params: PreviewParams): Promise<void> {
    return this.show(params, params.engine);
  }

  private async show(params: PreviewParams, ownEngine: Engine | undefined): Promise<void> {
    const live = new Live<PreviewParams, PreviewResult>(this.sources, { ...params, nameVariables: true }, {
      activity: `Running ${params.pipeline}`,
      follows: true,
      ask: (asked, token) => this.sources.server.request("irlens/preview", asked, token),
      further: ({ verdict }) => (verdict === "tested" || verdict === "partial" ? { prove: true } : undefined),
    });
    const first = await live.start();
    const preview: Preview = new Preview(this.views, live, first, ownEngine, () => {
      this.previews = this.previews.filter((other) => other !== preview);
      this.announce();
    });
    this.previews.push(preview);
    live.onChange(() => this.announce());
    // A tab cannot change its title, so another function needs another tab.
    const retitling = live.onChange(() => {
      if (preview.result.function !== first.function) {
        retitling.dispose();
        this.replace(preview, {}, ownEngine).catch(showFailure);
      }
    });
    const editor = vscode.window.activeTextEditor;
    await preview.diff.open();
    preview.diff.revealFirstChange();
    // Making room for the diff can take the focus from the source, and push its cursor out of view.
    if (editor && editor.document === this.sources.documentOf(live.uri)) {
      const again = await vscode.window.showTextDocument(editor.document, editor.viewColumn);
      again.revealRange(again.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
    // Which engine is on the right of a comparison was not the user's choice.
    await this.picker.remember({ pipeline: params.pipeline, engine: ownEngine });
  }

  async apply(uri?: vscode.Uri): Promise<void> {
    const preview = this.require(uri);
    await this.carryOut(preview, { command: "irlens.apply", arguments: [await this.paramsToApply(preview)] });
  }

  /** The quick fixes of a preview. It is a command because read-only editors have no code actions. */
  async applyWithFix(uri?: vscode.Uri): Promise<void> {
    const preview = this.require(uri);
    const params = await this.paramsToApply(preview);
    const fixes = await withProgress("Looking for fixes", (token) => this.sources.server.request("irlens/fixes", params, token));
    if (fixes.length === 0) {
      void vscode.window.showInformationMessage("irlens: No finding of this preview has a fix. A lost variable has one only where it is proved.");
      return;
    }
    const picked = await vscode.window.showQuickPick(fixes.map((fix) => ({ label: withoutIcons(fix.title), fix })), { placeHolder: "Apply with a fix" });
    if (picked) {
      await this.carryOut(preview, { command: picked.fix.command, arguments: picked.fix.arguments ?? [] });
    }
  }

  /** Throws unless the result in view is the one that would be applied. */
  private async paramsToApply(preview: Preview): Promise<PreviewParams & { version: number }> {
    const { live, result: seen } = preview;
    const name = nameOf(live.uri);
    if (live.params.against) {
      throw new Error("Nothing was applied: this diff is between two engines. Stop comparing them first.");
    }
    if (this.sources.isOnDisk(live.uri)) {
      throw new Error(`Nothing was applied: ${name} is not open in the editor. To transform a large file, run \`irlens apply\` on it.`);
    }
    if (!this.sources.documentOf(live.uri)) {
      await live.run();
      if (textsOf(preview.result).some((text, index) => text !== textsOf(seen)[index])) {
        throw new Error(`Nothing was applied: ${name} is open again, and the result is not what you saw. Look it over, then apply.`);
      }
    }
    if (live.state.kind !== "current") {
      throw new Error(`Nothing was applied. Preview ${noticeOf(live.state) ?? ""}`);
    }
    return { ...live.params, version: preview.result.version };
  }

  private async carryOut({ live }: Preview, request: { command: string; arguments: unknown[] }): Promise<void> {
    await withProgress(`Applying ${live.params.pipeline}`, (token) => this.sources.server.request("workspace/executeCommand", request, token));
    // Undo goes to the focused editor.
    await showText(vscode.Uri.parse(live.uri));
  }

  /** A comparison of engines goes on with the new pass, if both can run it. */
  async switchPass(uri?: vscode.Uri): Promise<void> {
    const preview = this.require(uri);
    const choice = await this.picker.pick(`Preview a pass on @${preview.result.function}`);
    if (!choice) {
      return;
    }
    const plain = { pipeline: choice.pipeline, engine: choice.engine, options: [], against: undefined };
    const { against } = preview.live.params;
    try {
      await this.replace(preview, against ? { ...plain, engine: "opt", against } : plain, choice.engine);
    } catch (error) {
      if (!against || error instanceof vscode.CancellationError) {
        throw error;
      }
      await this.replace(preview, plain, choice.engine);
      void vscode.window.showInformationMessage(withoutLinks(`irlens: Showing one engine only: ${reasonOf(error)}`));
    }
  }

  async switchEngine(uri?: vscode.Uri): Promise<void> {
    const preview = this.require(uri);
    const engine = preview.result.engine === "opt" ? "builtin" : "opt";
    await this.replace(preview, { against: undefined, engine }, engine);
  }

  /** Puts another engine's result on the left of opt's. */
  async compareEngines(uri?: vscode.Uri): Promise<void> {
    const preview = this.require(uri);
    const hasTwo = preview.result.engine === "opt" && vscode.workspace.getConfiguration("irlens").get<string>("otherOpt");
    await this.replace(preview, { engine: "opt", against: hasTwo ? "opt" : "builtin" }, preview.ownEngine);
  }

  async stopComparing(uri?: vscode.Uri): Promise<void> {
    const preview = this.require(uri);
    await this.replace(preview, { engine: preview.ownEngine, against: undefined }, preview.ownEngine);
  }

  hideRecords(hideRecords: boolean, uri?: vscode.Uri): void {
    this.require(uri).live.change({ hideRecords });
    this.announce();
  }

  async showAll(uri?: vscode.Uri): Promise<void> {
    const preview = this.require(uri);
    preview.showsAll = true;
    preview.draw();
    this.announce();
    await this.views.reveal({ key: keyOf(preview.diff.after.uri), line: preview.result.after.split("\n").length + 2 });
  }

  dispose(): void {
    this.subscriptions.dispose();
    this.previews.forEach(({ live }) => live.dispose());
  }

  /** The old preview stays if the new one fails. */
  private async replace(preview: Preview, change: Partial<PreviewParams>, ownEngine: Engine | undefined): Promise<void> {
    await this.show({ ...preview.live.params, ...change }, ownEngine);
    await preview.diff.close();
  }

  /** The preview whose button was pressed, else one that is in view, else the newest. */
  private find(pressed?: vscode.Uri): Preview | undefined {
    const { activeTabGroup, all } = vscode.window.tabGroups;
    const candidates = [pressed, ...[activeTabGroup, ...all].map(({ activeTab }) => uriOf(activeTab))];
    const shown = candidates.map((uri) => this.previews.find(({ diff }) => uri && [diff.before, diff.after].some((side) => keyOf(side.uri) === keyOf(uri))));
    return shown.find(Boolean) ?? this.previews.at(-1);
  }

  private require(pressed?: vscode.Uri): Preview {
    const preview = this.find(pressed);
    if (!preview) {
      throw new Error("No preview is open.");
    }
    return preview;
  }

  private announce(): void {
    const preview = this.find();
    const context = {
      hasPreview: preview !== undefined,
      recordsHidden: preview?.live.params.hideRecords === true,
      mayHaveFix: preview?.live.params.against === undefined && preview?.result.findings.some(mayHaveFix) === true,
      comparing: preview?.live.params.against !== undefined,
      wholeModule: preview?.rest?.wholeModule === true,
      restWithheld: preview?.withholdsRest === true,
    };
    Object.entries(context).forEach(([key, value]) => void vscode.commands.executeCommand("setContext", `irlens.${key}`, value));
    this.changed.fire();
  }
}

function textsOf({ before, after, rest }: PreviewResult): (string | undefined)[] {
  return [before, after, rest?.before, rest?.after];
}
