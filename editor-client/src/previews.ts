// Live previews, and the buttons in their title bar.

import * as vscode from "vscode";
import { Diff } from "./diff";
import { Follower } from "./follower";
import { sentence, verdictOf, withProgress } from "./messages";
import type { Picker } from "./picker";
import type { PreviewParams, PreviewResult } from "./protocol";
import type { Server } from "./server";
import { showText, type Subject, uriOf, type Views } from "./views";

const busyMilliseconds = 400;

class Preview {
  readonly diff: Diff;
  readonly follower: Follower;
  /** Why what is shown is no longer the result for the document, if it is not. */
  stale: string | undefined;

  constructor(
    private readonly server: Server,
    views: Views,
    public params: PreviewParams,
    public result: PreviewResult,
    private readonly onShow: () => void,
    onClose: () => void,
  ) {
    const title = `${params.pipeline} on @${result.function}${params.against ? ", two engines" : ""}`;
    this.diff = new Diff(views, "irlens-preview", title, () => this.subject(), () => {
      this.follower.dispose();
      onClose();
    });
    this.follower = new Follower(server, () => params.textDocument.uri, (token) => this.update(token), (reason) => {
      this.stale = reason;
      this.diff.markStale(reason);
      onShow();
    });
    this.show(result);
  }

  /** Replaces a provisional result, for as long as the user is willing to wait. */
  async complete(superseded?: vscode.CancellationToken): Promise<void> {
    const result = await withProgress(`Running ${this.params.pipeline}`, (cancelled) => {
      const either = new vscode.CancellationTokenSource();
      cancelled.onCancellationRequested(() => either.cancel());
      superseded?.onCancellationRequested(() => either.cancel());
      return this.server.request("irlens/preview", this.params, either.token);
    });
    this.show(result);
  }

  private subject(): Subject {
    return { params: this.params, sides: [this.diff.before.uri, this.diff.after.uri], lineOffset: 0, open: () => this.diff.open() };
  }

  private async update(token: vscode.CancellationToken): Promise<void> {
    const busy = setTimeout(() => token.isCancellationRequested || this.diff.markBusy(), busyMilliseconds);
    const result = await this.server.request("irlens/preview", { ...this.params, quick: true }, token).finally(() => clearTimeout(busy));
    this.show(result);
    if (result.provisional) {
      await this.complete(token);
    }
  }

  private show(result: PreviewResult): void {
    this.result = result;
    this.stale = undefined;
    this.diff.show(result, result, this.params.against && { builtin: "built-in", opt: "other opt" }[this.params.against]);
    this.onShow();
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
    private readonly server: Server,
    private readonly views: Views,
    private readonly picker: Picker,
  ) {}

  /** The engine and the verdict, for when the diff's first line has scrolled away. */
  get summary(): string | undefined {
    const preview = this.find();
    if (!preview) {
      return undefined;
    }
    const { stale, result } = preview;
    const { tone, text } = verdictOf(result);
    const verdict = result.provisional ? "provisional" : tone === "unknown" ? "not checked" : text;
    return sentence(result.engineName, stale === undefined ? verdict : "stale");
  }

  async open(asked: PreviewParams): Promise<void> {
    const requested = { ...asked, nameVariables: true };
    const result = await withProgress(`Running ${requested.pipeline}`, (token) =>
      this.server.request("irlens/preview", { ...requested, quick: true }, token),
    );
    // The name keeps hold of the function while edits move it about.
    const params = { ...requested, position: undefined, function: result.function };
    const preview: Preview = new Preview(this.server, this.views, params, result, () => this.announce(), () => {
      this.previews = this.previews.filter((other) => other !== preview);
      this.announce();
    });
    this.previews.push(preview);
    const source = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === params.textDocument.uri);
    if (result.provisional || (source && source.version !== result.version)) {
      preview.follower.schedule();
    }
    const editor = vscode.window.activeTextEditor;
    await preview.diff.open();
    // Making room for the diff can take the focus from the source, and push its cursor out of view.
    if (editor && editor.document === source) {
      const again = await vscode.window.showTextDocument(editor.document, editor.viewColumn);
      again.revealRange(again.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
    await this.picker.remember(params);
  }

  async apply(uri?: vscode.Uri): Promise<void> {
    const { params, result, stale } = this.require(uri);
    const source = vscode.workspace.textDocuments.find((document) => document.uri.toString() === params.textDocument.uri);
    if (!source) {
      throw new Error("The file is not open in the editor. To transform a large file, run `irlens apply` on it.");
    }
    if (stale !== undefined || result.provisional) {
      throw new Error(`Nothing was applied, because the preview is ${stale === undefined ? "provisional." : `stale: ${stale}`}`);
    }
    const request = { command: "irlens.apply", arguments: [{ ...params, version: result.version }] };
    await withProgress(`Applying ${params.pipeline}`, (token) => this.server.request("workspace/executeCommand", request, token));
    // Undo goes to the focused editor.
    await showText(source.uri);
  }

  async switchPass(uri?: vscode.Uri): Promise<void> {
    const preview = this.require(uri);
    const choice = await this.picker.pick(`Preview a pass on @${preview.result.function}`);
    if (choice) {
      await this.replace(preview, { ...preview.params, engine: undefined, options: [], against: undefined, ...choice });
    }
  }

  async switchEngine(uri?: vscode.Uri): Promise<void> {
    const preview = this.require(uri);
    await this.replace(preview, { ...preview.params, against: undefined, engine: preview.result.engine === "opt" ? "builtin" : "opt" });
  }

  /** Puts another engine's result on the left of opt's, or goes back to the plain preview. */
  async compareEngines(uri?: vscode.Uri): Promise<void> {
    const preview = this.require(uri);
    const hasTwo = preview.result.engine === "opt" && vscode.workspace.getConfiguration("irlens").get<string>("otherOpt");
    const against = hasTwo ? "opt" : "builtin";
    await this.replace(preview, { ...preview.params, engine: "opt", against: preview.params.against ? undefined : against });
  }

  hideRecords(hideRecords: boolean, uri?: vscode.Uri): void {
    const preview = this.require(uri);
    preview.params = { ...preview.params, hideRecords };
    preview.follower.schedule();
    this.announce();
  }

  dispose(): void {
    this.subscriptions.dispose();
    this.previews.forEach(({ follower }) => follower.dispose());
  }

  /** The old preview stays if the new one fails. */
  private async replace(preview: Preview, params: PreviewParams): Promise<void> {
    await this.open(params);
    await preview.diff.close();
  }

  /** The preview whose button was pressed, else one that is in view, else the newest. */
  private find(pressed?: vscode.Uri): Preview | undefined {
    const { activeTabGroup, all } = vscode.window.tabGroups;
    const candidates = [pressed, ...[activeTabGroup, ...all].map(({ activeTab }) => uriOf(activeTab))];
    const shown = candidates.map((uri) => this.previews.find(({ diff }) => diff.after.uri.toString() === uri?.toString()));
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
    void vscode.commands.executeCommand("setContext", "irlens.hasPreview", preview !== undefined);
    void vscode.commands.executeCommand("setContext", "irlens.recordsHidden", preview?.params.hideRecords === true);
    this.changed.fire();
  }
}
