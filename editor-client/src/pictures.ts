// The panel of one picture. It shows a live result, and links the picture and the text both ways.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { Live } from "./live";
import { showFailure } from "./messages";
import type { FromPicture, Graph, Place, Stepping, Timeline, ToPicture } from "./pictureData";
import type { PictureParams } from "./protocol";
import type { Sources } from "./sources";
import { needsRefresh } from "./state";
import { editorOf, revealLine, tabs } from "./tabs";
import type { Subject } from "./views";

const titles = { graph: "Control flow", timeline: "Variables", stepping: "Stepping" };
type Kind = keyof typeof titles;
type Data = Graph | Timeline | Stepping;

const flashMilliseconds = 1500;

export class Picture implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private shown: { live: Live<PictureParams, Data>; subject: Subject; subscriptions: vscode.Disposable } | undefined;
  private drawn: Data | undefined;
  private readonly flash = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.findMatchHighlightBackground"),
  });
  private flashTimer: NodeJS.Timeout | undefined;
  private readonly selecting = vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.sendCursor(textEditor));

  constructor(
    private readonly kind: Kind,
    private readonly sources: Sources,
    private readonly extension: vscode.Uri,
  ) {}

  async open(subject: Subject): Promise<void> {
    // The picture's lines are those of the text that it was opened from.
    const text: Live<PictureParams> | undefined = subject.live;
    if (text && needsRefresh(text.state)) {
      await text.refresh();
    }
    const params = { ...subject.params, ...text?.params };
    const live = new Live<PictureParams, Data>(this.sources, params, {
      activity: "Drawing",
      follows: params.step === undefined,
      ask: (asked, token) => this.sources.server.request(`irlens/${this.kind}`, { ...asked, quick: false }, token),
    });
    await live.start();
    const keepInStep = (): void => {
      const hideRecords = text?.params.hideRecords;
      if (hideRecords !== live.params.hideRecords || (text?.state.kind === "current" && needsRefresh(live.state))) {
        live.change({ hideRecords, function: text?.params.function });
      }
    };
    const subscriptions = vscode.Disposable.from(live, live.onChange(() => this.draw()), ...(text ? [text.onChange(keepInStep)] : []));
    this.panel?.reveal(undefined, true);
    this.panel ??= this.createPanel(await pictureColumn());
    this.shown?.subscriptions.dispose();
    this.shown = { live, subject, subscriptions };
    this.draw();
  }

  dispose(): void {
    this.panel?.dispose();
    this.selecting.dispose();
    this.flash.dispose();
  }

  private createPanel(viewColumn: vscode.ViewColumn): vscode.WebviewPanel {
    const dist = vscode.Uri.joinPath(this.extension, "dist");
    const panel = vscode.window.createWebviewPanel(
      `irlens.${this.kind}`,
      titles[this.kind],
      { viewColumn, preserveFocus: true },
      { enableScripts: true, enableForms: false, localResourceRoots: [dist] },
    );
    const { webview } = panel;
    const resource = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
    const nonce = randomUUID();
    // The page holds nothing from the file: that arrives as messages and is set as text.
    webview.html = `<!DOCTYPE html>
      <html lang="en">
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
      <link rel="stylesheet" href="${resource("pictures.css")}">
      <body><script nonce="${nonce}" src="${resource(`${this.kind}.js`)}"></script></body>
      </html>`;
    webview.onDidReceiveMessage((message: FromPicture) => this.receive(message).catch(showFailure));
    panel.onDidDispose(() => {
      this.shown?.subscriptions.dispose();
      this.shown = this.panel = undefined;
    });
    return panel;
  }

  private async receive(message: FromPicture): Promise<void> {
    if (message.kind === "ready") {
      this.drawn = undefined;
      this.draw();
    } else if (message.kind === "refresh") {
      await this.shown?.live.refresh();
    } else {
      await this.reveal(message.place);
    }
  }

  private send(message: ToPicture<Data>): void {
    void this.panel?.webview.postMessage(message);
  }

  private draw(): void {
    const live = this.shown?.live;
    if (!this.panel || !live?.result) {
      return;
    }
    this.send({ kind: "state", state: live.state });
    if (live.result !== this.drawn) {
      this.drawn = live.result;
      this.panel.title = `${titles[this.kind]} of @${live.result.function}`;
      this.send({ kind: "data", data: live.result, pipeline: live.params.step?.pass ?? live.params.pipeline });
      vscode.window.visibleTextEditors.forEach((editor) => this.sendCursor(editor));
    }
  }

  private sendCursor({ document, selection }: vscode.TextEditor): void {
    const subject = this.shown?.subject;
    const side = subject?.sides.findIndex((uri) => uri.toString() === document.uri.toString()) ?? -1;
    if (subject && side >= 0) {
      this.send({ kind: "cursor", place: { side, line: selection.active.line - subject.lineOffset } });
    }
  }

  private async reveal({ side, line }: Place): Promise<void> {
    const subject = this.shown?.subject;
    if (!subject) {
      return;
    }
    if (!editorOf(subject.sides[side])) {
      await subject.open();
    }
    const editor = editorOf(subject.sides[side]);
    if (editor) {
      // The focus stays in the picture, where the editor's own cursor would not show.
      editor.setDecorations(this.flash, [revealLine(editor, line + subject.lineOffset)]);
      clearTimeout(this.flashTimer);
      this.flashTimer = setTimeout(() => vscode.window.visibleTextEditors.forEach((each) => each.setDecorations(this.flash, [])), flashMilliseconds);
    }
  }
}

/** A group that hides neither the source nor a diff: the other picture's, or a new one. */
async function pictureColumn(): Promise<vscode.ViewColumn> {
  const groups = vscode.window.tabGroups.all;
  const other = groups.find((group) => group.tabs.some(({ input }) => input instanceof vscode.TabInputWebview && input.viewType.includes("irlens.")));
  if (other) {
    return other.viewColumn;
  }
  const source = tabs(({ scheme, path }) => path.endsWith(".ll") && scheme !== "irlens-preview" && scheme !== "irlens-step")[0]?.group;
  const stacked = (await vscode.commands.executeCommand<{ orientation: number }>("vscode.getEditorLayout")).orientation === 1;
  if (groups.length === 2 && stacked && source?.viewColumn === vscode.ViewColumn.One) {
    // Share the source's row, and leave the diff below its full width.
    await vscode.commands.executeCommand("workbench.action.focusFirstEditorGroup");
    await vscode.commands.executeCommand("workbench.action.newGroupRight");
    return vscode.ViewColumn.Active;
  }
  return vscode.ViewColumn.Beside;
}
