// Reducing a finding to a lit test, which opens as an unsaved file.

import * as vscode from "vscode";
import { withProgress } from "./messages";
import type { PictureParams } from "./protocol";
import type { Server } from "./server";
import type { Views } from "./views";

export type ReduceParams = PictureParams & { code: string; variable: string | null; line: number | null };

/** Takes the crash that made the preview stale, or else the finding nearest to the cursor. It is a command because read-only editors have no code actions. */
export async function reduceFinding(server: Server, views: Views): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const view = editor && views.get(editor.document.uri);
  const state = view?.subject().live?.state;
  if (view && state && "reason" in state && state.isCrash) {
    return reduce(server, { ...view.subject().params, code: "crash", variable: null, line: null });
  }
  const distance = (line: number): number => Math.abs(line - (editor?.selection.active.line ?? 0));
  const [nearest] = (view?.content.marks ?? [])
    .filter(([{ severity, code }]) => severity === "warning" || code === "dbg-lost")
    .sort(([, left], [, right]) => distance(left) - distance(right));
  if (!view || !nearest) {
    throw new Error("Put the cursor on a warning in a preview first.");
  }
  const [{ code, variable, line, pass }] = nearest;
  const { params } = view.subject();
  // A finding that no pass introduced is the document's own, which an empty pipeline stands for.
  await reduce(server, { ...params, ...(pass === null && { pipeline: "" }), code, variable, line });
}

export async function reduce(server: Server, params: ReduceParams): Promise<void> {
  const viewColumn = columnAfter(vscode.window.tabGroups.activeTabGroup.viewColumn);
  // It is shown while still empty, or VS Code would give it a tab of its own choosing.
  const test = await unsavedFile(vscode.Uri.parse(params.textDocument.uri), `reduced-${params.code}`);
  const editor = await vscode.window.showTextDocument(test, { viewColumn });
  const request = { command: "irlens.reduce", arguments: [{ ...params, into: test.uri.toString() }] };
  try {
    await withProgress(`Reducing ${params.code}`, (token) => server.request("workspace/executeCommand", request, token));
  } catch (error) {
    if (!test.isClosed && test.getText() === "") {
      await vscode.window.showTextDocument(test, { viewColumn: editor.viewColumn });
      if (vscode.window.activeTextEditor?.document === test) {
        await vscode.commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
      }
    }
    throw error;
  }
  editor.selection = new vscode.Selection(0, 0, 0, 0);
  editor.revealRange(editor.selection);
}

/** An untitled document with a path is saved to that path, so it must be one that is free. */
async function unsavedFile(source: vscode.Uri, stem: string): Promise<vscode.TextDocument> {
  const beside = source.scheme === "file" ? vscode.Uri.joinPath(source, "..") : undefined;
  const folder = vscode.workspace.getWorkspaceFolder(source) ? beside : (vscode.workspace.workspaceFolders?.[0]?.uri ?? beside);
  if (!folder) {
    return vscode.workspace.openTextDocument({ language: "llvm" });
  }
  for (let serial = 1; ; serial++) {
    const file = vscode.Uri.joinPath(folder, serial === 1 ? `${stem}.ll` : `${stem}-${serial}.ll`);
    const exists = await vscode.workspace.fs.stat(file).then(() => true, () => false);
    if (!exists && !vscode.workspace.textDocuments.some(({ uri }) => uri.path === file.path)) {
      return vscode.workspace.openTextDocument(file.with({ scheme: "untitled" }));
    }
  }
}

/** The next group that hides no diff or picture, or else a new one. */
function columnAfter(column: vscode.ViewColumn): vscode.ViewColumn {
  const groups = vscode.window.tabGroups.all;
  const free = groups.find(({ viewColumn, activeTab }) => viewColumn > column && (!activeTab || activeTab.input instanceof vscode.TabInputText));
  // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- a column is its number, counted from 1
  return free?.viewColumn ?? groups.length + 1;
}
