// The files that results come from: those open in the editor, and one that the server reads from disk.

import { unwatchFile, watchFile } from "node:fs";
import { posix } from "node:path";
import * as vscode from "vscode";
import { count, reasonOf, withoutIcons, withProgress } from "./messages";
import type { FunctionEntry, Target } from "./protocol";
import type { Server } from "./server";
import { showText, tabsOf } from "./tabs";

const pollMilliseconds = 1000;

interface OnDisk {
  uri: string;
  functions: FunctionEntry[];
  hasChanged: boolean;
  unwatch(): void;
}

export class Sources implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the version of any source may have changed. */
  readonly onChange = this.changed.event;
  private onDisk: OnDisk | undefined;
  private readings = 0;
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(() => this.changed.fire()),
    vscode.workspace.onDidOpenTextDocument(() => this.changed.fire()),
    vscode.workspace.onDidCloseTextDocument(() => this.changed.fire()),
    vscode.window.tabGroups.onDidChangeTabs(() => this.changed.fire()),
    vscode.window.tabGroups.onDidChangeTabGroups(() => this.changed.fire()),
  );

  constructor(readonly server: Server) {
    server.onStart.push(async (client) => {
      if (this.onDisk) {
        await client.sendRequest("irlens/open", { uri: this.onDisk.uri }).catch((error: unknown) => server.log.warn(reasonOf(error)));
      }
    });
  }

  /** VS Code keeps a document for a while after its last tab has closed; to the user it is closed. */
  documentOf(uri: string): vscode.TextDocument | undefined {
    return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri && tabsOf(document.uri).length > 0);
  }

  isOnDisk(uri: string): boolean {
    return this.onDisk?.uri === uri && !this.documentOf(uri);
  }

  /** Names the text that the server has. There is none while there is an obstacle. */
  versionOf(uri: string): string | undefined {
    return this.obstacleOf(uri) === undefined ? String(this.documentOf(uri)?.version ?? `reading ${this.readings}`) : undefined;
  }

  /** Why the server does not have the user's text, if it does not. */
  obstacleOf(uri: string): string | undefined {
    if (this.isOnDisk(uri)) {
      return this.onDisk?.hasChanged ? `${nameOf(uri)} has changed on disk` : undefined;
    }
    return this.documentOf(uri) ? undefined : `${nameOf(uri)} was closed, or saved under another name`;
  }

  /** Removes the obstacle, by opening or reading the file again. */
  async restore(uri: string): Promise<void> {
    if (this.obstacleOf(uri) === undefined) {
      return;
    }
    if (this.isOnDisk(uri)) {
      await this.readFromDisk(uri);
    } else if (vscode.Uri.parse(uri).scheme === "untitled") {
      throw new Error(`${nameOf(uri)} is gone. If you saved it, start again from the saved file.`);
    } else {
      await showText(vscode.Uri.parse(uri));
    }
  }

  /** Takes the place of the file that was read before. */
  async readFromDisk(uri: string): Promise<void> {
    const path = vscode.Uri.parse(uri).fsPath;
    const notice = (): void => {
      file.hasChanged = true;
      this.changed.fire();
    };
    const file: OnDisk = { uri, functions: [], hasChanged: false, unwatch: () => unwatchFile(path, notice) };
    // Polling also works outside the workspace, and when a compiler replaces the file.
    watchFile(path, { interval: pollMilliseconds, persistent: false }, notice);
    try {
      file.functions = (await withProgress(`Reading ${nameOf(uri)}`, (token) => this.server.request("irlens/open", { uri }, token))).functions;
    } catch (error) {
      file.unwatch();
      throw error;
    }
    const previous = this.onDisk;
    previous?.unwatch();
    this.onDisk = file;
    this.readings++;
    this.changed.fire();
    if (previous && previous.uri !== uri) {
      await this.server.notify("irlens/close", { uri: previous.uri });
    }
  }

  get functionsOnDisk(): FunctionEntry[] {
    return this.onDisk?.functions ?? [];
  }

  /** Lets the user choose a function of a source, and gives its name. */
  async pickFunction(uri: string, title?: string): Promise<string> {
    const options = { title, placeHolder: "Search for a function", matchOnDetail: true };
    const picked = await vscode.window.showQuickPick(this.choicesIn(uri), options);
    if (!picked) {
      throw new vscode.CancellationError();
    }
    return picked.where.function ?? (await this.server.request("irlens/function", { textDocument: { uri }, ...picked.where })).function;
  }

  /** The name of a target's function. If that is gone, as after a rename, only the user knows which took its place. */
  async findAgain({ textDocument, function: name }: Target): Promise<string | undefined> {
    const isThere = name === undefined || (await this.server.request("irlens/function", { textDocument, function: name }).then(() => true, () => false));
    return isThere || this.server.problem !== undefined ? name : this.pickFunction(textDocument.uri, `@${name} is gone. Go on with which function?`);
  }

  dispose(): void {
    this.onDisk?.unwatch();
    this.subscriptions.dispose();
  }

  private async choicesIn(uri: string): Promise<(vscode.QuickPickItem & { where: Omit<Target, "textDocument"> })[]> {
    if (this.isOnDisk(uri)) {
      return this.functionsOnDisk.map(({ name, demangled, lines }) => ({
        label: withoutIcons(demangled ?? name),
        description: count(lines, "line"),
        detail: demangled === null ? undefined : withoutIcons(name),
        where: { function: name },
      }));
    }
    const symbols = await vscode.commands.executeCommand<vscode.DocumentSymbol[] | undefined>("vscode.executeDocumentSymbolProvider", vscode.Uri.parse(uri));
    return (symbols ?? [])
      .filter(({ kind, range }) => kind === vscode.SymbolKind.Function && !range.isSingleLine)
      .map(({ name, range: { start } }) => ({ label: withoutIcons(name), where: { position: { line: start.line, character: start.character } } }));
  }
}

export function nameOf(uri: string): string {
  return posix.basename(vscode.Uri.parse(uri).path);
}
