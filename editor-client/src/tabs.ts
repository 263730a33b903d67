// Finding the tabs that show a document.

import * as vscode from "vscode";

/** The document that a tab shows; for a diff, its right side. */
export function uriOf(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  const input = tab?.input;
  return input instanceof vscode.TabInputTextDiff ? input.modified : input instanceof vscode.TabInputText ? input.uri : undefined;
}

export function tabs(matches: (uri: vscode.Uri) => boolean): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter((tab) => {
      const uri = uriOf(tab);
      return uri !== undefined && matches(uri);
    });
}

export function tabsOf(uri: vscode.Uri): vscode.Tab[] {
  return tabs((other) => other.toString() === uri.toString());
}

/** Focuses a document, in the group that already has it if there is one, and never over a diff or a picture. */
export async function showText(uri: vscode.Uri): Promise<void> {
  const hasRoom = ({ activeTab }: vscode.TabGroup): boolean => !activeTab || activeTab.input instanceof vscode.TabInputText;
  const group = tabsOf(uri)[0]?.group ?? vscode.window.tabGroups.all.find(hasRoom);
  if (!group) {
    // A file that is gone must fail before a group is made for it.
    await vscode.workspace.openTextDocument(uri);
    await vscode.commands.executeCommand("workbench.action.newGroupAbove");
  }
  await vscode.window.showTextDocument(uri, { viewColumn: group?.viewColumn ?? vscode.ViewColumn.Active });
}

export function editorOf(uri: vscode.Uri | undefined): vscode.TextEditor | undefined {
  return vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri?.toString());
}

/** Puts the cursor on the first word of a line, counted from 0, and gives the line's range. */
export function revealLine(editor: vscode.TextEditor, line: number): vscode.Range {
  const text = editor.document.lineAt(Math.min(line, editor.document.lineCount - 1));
  const start = new vscode.Position(text.lineNumber, text.firstNonWhitespaceCharacterIndex);
  editor.selection = new vscode.Selection(start, start);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  return text.range;
}
