// The panel of one picture. It follows edits, and links the picture and the text both ways.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { Follower } from "./follower";
import { withProgress } from "./messages";
import type { FromPicture, Graph, Place, Timeline, ToPicture } from "./pictureData";
import type { PictureParams } from "./protocol";
import type { Server } from "./server";
import { type Subject, tabs } from "./views";

const titles = { graph: "Control flow", timeline: "Variables" };
type Kind = keyof typeof titles;
type Data = Graph | Timeline;

const flashMilliseconds = 1500;

export class Picture implements vscode.Disposable {
  private shown: { panel: vscode.WebviewPanel; follower: Follower; subject: Subject; data: Data } | undefined;
  private readonly flash = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.findMatchHighlightBackground"),
  });
  private flashTimer: NodeJS.Timeout | undefined;
  private readonly selecting = vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.sendCursor(textEditor));

  constructor(
    private readonly kind: Kind,
    private readonly server: Server,
    private readonly extension: vscode.Uri,
  ) {}

  async open(requested: Subject): Promise<void> {
    const data = await withProgress("Drawing", (token) => this.request(requested.params, token));
    const params = { ...requested.params, position: undefined, function: data.function };
    const subject = { ...requested, params };
    if (this.shown) {
      this.shown = { ...this.shown, subject, data };
      this.shown.follower.cancel();
      this.shown.panel.reveal(undefined, true);
      this.sendData();
    } else {
      const follower = new Follower(
        this.server,
        () => this.shown?.subject.params.textDocument.uri ?? "",
        (token) => this.update(token),
        (reason) => this.send({ kind: "stale", reason }),
      );
      this.shown = { panel: this.createPanel(await pictureColumn()), follower, subject, data };
    }
    this.shown.panel.title = `${titles[this.kind]} of @${data.function}`;
  }

  dispose(): void {
    this.shown?.panel.dispose();
    this.selecting.dispose();
    this.flash.dispose();
  }

  private request(params: PictureParams, token: vscode.CancellationToken): Promise<Data> {
    return this.server.request(`irlens/${this.kind}`, params, token);
  }

  private async update(token: vscode.CancellationToken): Promise<void> {
    const shown = this.shown;
    if (shown) {
      shown.data = await this.request(shown.subject.params, token);
      this.sendData();
    }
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
    webview.onDidReceiveMessage((message: FromPicture) => (message.kind === "ready" ? this.sendData() : this.reveal(message.place)));
    panel.onDidDispose(() => {
      this.shown?.follower.dispose();
      this.shown = undefined;
    });
    return panel;
  }

  private send(message: ToPicture<Data>): void {
    void this.shown?.panel.webview.postMessage(message);
  }

  private sendData(): void {
    if (this.shown) {
      this.send({ kind: "data", data: this.shown.data, pipeline: this.shown.subject.params.pipeline });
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
    const find = (): vscode.TextEditor | undefined =>
      vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === subject.sides[side]?.toString());
    if (!find()) {
      await subject.open();
    }
    const editor = find();
    if (editor) {
      const text = editor.document.lineAt(Math.min(line + subject.lineOffset, editor.document.lineCount - 1));
      const start = new vscode.Position(text.lineNumber, text.firstNonWhitespaceCharacterIndex);
      editor.selection = new vscode.Selection(start, start);
      editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
      // The focus stays in the picture, where the editor's own cursor would not show.
      editor.setDecorations(this.flash, [text.range]);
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
