// The commands on a C, C++ or Rust file. Only these ever make the server run a compile command.

import { sep } from "node:path";
import * as vscode from "vscode";
import { showFailure, withoutLinks, withProgress } from "./messages";
import type { Previews } from "./previews";
import type { CompileParams, IrPlace, WhyResult } from "./protocol";
import type { Server } from "./server";
import { nameOf } from "./sources";
import { revealLine, tabsOf } from "./tabs";

const languages = ["c", "cpp", "rust"];
const identifier = /[\p{L}_$][\p{L}\p{N}_$]*/u;

export class SourceCommands implements vscode.Disposable {
  private details: vscode.OutputChannel | undefined;

  constructor(
    private readonly server: Server,
    private readonly previews: Previews,
  ) {}

  async why(inCall: boolean): Promise<void> {
    const { document, selection } = sourceEditor();
    const word = document.getWordRangeAtPosition(selection.active, identifier);
    const line = selection.active.line + 1;
    const variable = word ? document.getText(word) : (await vscode.window.showInputBox({ title: `Which variable, at line ${line}?` }))?.trim();
    if (!variable) {
      return;
    }
    const params = { ...(await compileParams(document, line)), variable, inCall };
    const answer = await withProgress(`Following ${variable}`, (token, report) => this.server.requestWithProgress("irlens/why", params, token, report));
    // The notification may stay for long, and the command should not.
    this.tell(answer).catch(showFailure);
  }

  async openIr(): Promise<void> {
    const { document, selection } = sourceEditor();
    const choices = [
      { label: "Before optimisation", description: "as the optimiser receives it", optimised: false },
      { label: "After optimisation", description: "as code generation receives it", optimised: true },
    ];
    const choice = await vscode.window.showQuickPick(choices, { title: "Open IR for this function" });
    if (!choice) {
      return;
    }
    const params = { ...(await compileParams(document, selection.active.line + 1)), optimised: choice.optimised };
    const title = `Compiling ${nameOf(params.textDocument.uri)}`;
    const result = await withProgress(title, (token, report) => this.server.requestWithProgress("irlens/sourceIr", params, token, report));
    await showIr(result, vscode.ViewColumn.Beside);
    if (result.notes.length > 0) {
      void vscode.window.showInformationMessage(notice(`irlens: ${result.notes.join("; ")}`));
    }
  }

  dispose(): void {
    this.details?.dispose();
  }

  private async tell({ state, message, notes, pass, evidence, step }: WhyResult): Promise<void> {
    const actions = new Map<string, () => unknown>();
    if (step) {
      actions.set(`Show ${pass ?? "the Pass"}`, async () => {
        await showIr(step, vscode.ViewColumn.Active);
        await this.previews.open({ textDocument: { uri: vscode.Uri.parse(step.uri).toString() }, function: step.function, pipeline: step.pipeline, engine: "opt" });
      });
    }
    actions.set("Details", () => {
      this.details ??= vscode.window.createOutputChannel("irlens why", "plaintext");
      const excerpts = evidence.map(({ title, lines }) => [`${title}:`, ...lines].join("\n    "));
      this.details.replace(`${[message, ...excerpts, ...notes.map((note) => `note: ${note}`)].join("\n\n")}\n`);
      this.details.show(true);
    });
    const show = state === "wrong" ? vscode.window.showWarningMessage : vscode.window.showInformationMessage;
    const choice = await show(notice([...message.split("\n"), ...notes].join(" · ")), ...actions.keys());
    await actions.get(choice ?? "")?.();
  }
}

/** A notification is narrow, so its paths start from the workspace. */
function notice(text: string): string {
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath + sep);
  return withoutLinks(folders.reduce((shorter, folder) => shorter.replaceAll(` ${folder}`, " "), text));
}

function sourceEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !languages.includes(editor.document.languageId)) {
    throw new Error("Put the cursor in a C, C++ or Rust file first.");
  }
  if (!vscode.workspace.isTrusted) {
    throw new Error("This runs the workspace's compile command, so it needs a workspace that you trust.");
  }
  if (editor.document.uri.scheme !== "file") {
    throw new Error("The compiler reads files from disk. Save this text as a file first.");
  }
  return editor;
}

async function compileParams(document: vscode.TextDocument, line: number): Promise<CompileParams> {
  const uri = document.uri.toString();
  const command = vscode.workspace.getConfiguration("irlens", document).get<string>("compileCommand");
  // Go to Definition leads to files whose folder nobody has vouched for.
  if (!command && !vscode.workspace.getWorkspaceFolder(document.uri)) {
    await agreed(`${nameOf(uri)} is outside the workspace. A compile_commands.json near it would choose the program that is run.`, "Trust It and Compile");
  }
  if (document.isDirty) {
    await agreed(`${nameOf(uri)} has unsaved changes, and the compiler reads it from disk.`, "Save and Continue");
    if (!(await document.save())) {
      throw new Error(`${nameOf(uri)} was not saved, so nothing was compiled.`);
    }
  }
  return { textDocument: { uri }, line, command };
}

async function agreed(message: string, button: string): Promise<void> {
  if (!(await vscode.window.showWarningMessage(withoutLinks(`irlens: ${message}`), button))) {
    throw new vscode.CancellationError();
  }
}

async function showIr({ uri, line }: IrPlace, otherwise: vscode.ViewColumn): Promise<void> {
  const file = vscode.Uri.parse(uri);
  const viewColumn = tabsOf(file)[0]?.group.viewColumn ?? otherwise;
  revealLine(await vscode.window.showTextDocument(file, { viewColumn, preview: false }), line - 1);
}
