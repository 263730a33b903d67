// Reducing a finding of a view. It is a command because read-only editors have no code actions.

import * as vscode from "vscode";
import { withProgress } from "./messages";
import type { Server } from "./server";
import type { Views } from "./views";

/** Takes the finding nearest to the cursor. */
export async function reduceFinding(server: Server, views: Views): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const view = editor && views.get(editor.document.uri);
  const distance = (line: number): number => Math.abs(line - (editor?.selection.active.line ?? 0));
  const [nearest] = (view?.content.marks ?? [])
    .filter(([{ severity, code }]) => severity === "warning" || code === "dbg-lost")
    .sort(([, left], [, right]) => distance(left) - distance(right));
  if (!view || !nearest) {
    throw new Error("Put the cursor on a warning in a preview first.");
  }
  const [{ code, variable, line, pass }] = nearest;
  const { origin, params } = view.subject();
  // A finding that no pass introduced is the document's own, which an empty pipeline stands for.
  const argument = { ...(origin ?? params), ...(pass === null && { pipeline: "" }), code, variable, line };
  await withProgress(`Reducing ${code}`, (token) =>
    server.request("workspace/executeCommand", { command: "irlens.reduce", arguments: [argument] }, token),
  );
}
