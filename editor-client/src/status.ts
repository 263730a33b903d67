// The status bar item: which engine is in use, and which LLVM.

import * as vscode from "vscode";
import { reasonOf, withoutIcons } from "./messages";
import type { Previews } from "./previews";
import type { Passes } from "./protocol";
import type { Server } from "./server";
import { uriOf } from "./tabs";

export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("irlens.status", vscode.StatusBarAlignment.Right, 100);
  private readonly subscriptions: vscode.Disposable;
  private engines: Passes | string | undefined;

  constructor(
    private readonly server: Server,
    private readonly previews: Previews,
  ) {
    this.item.name = "irlens";
    this.subscriptions = vscode.Disposable.from(
      this.item,
      server.onRefresh(async () => {
        this.engines = await server.request("irlens/passes", {}).catch(reasonOf);
        this.draw();
      }),
      previews.onChange(() => this.draw()),
      vscode.window.onDidChangeVisibleTextEditors(() => this.draw()),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private draw(): void {
    const { item, engines } = this;
    const inUse =
      vscode.window.visibleTextEditors.some(({ document }) => document.languageId.startsWith("llvm")) ||
      vscode.window.tabGroups.all.some(({ activeTab }) => uriOf(activeTab)?.path.endsWith(".ll"));
    if (engines === undefined || !inUse) {
      item.hide();
      return;
    }
    if (typeof engines === "string") {
      item.text = `$(error) irlens: ${this.server.problem === undefined ? "not answering" : "stopped"}`;
      item.tooltip = `${engines}\nClick to restart the server.`;
      item.command = "irlens.restart";
      item.backgroundColor = new vscode.ThemeColor("statusBarItem.errorBackground");
    } else {
      const { opt, optProblem } = engines;
      const available = opt ? `built-in + LLVM ${opt.version}` : "built-in";
      item.text = `$(circuit-board) irlens: ${withoutIcons(this.previews.summary ?? available)}`;
      item.tooltip = `${opt ? `LLVM ${opt.version}: ${opt.path}` : (optProblem ?? "No opt was found.")}\nClick to choose an opt.`;
      item.command = "irlens.chooseOpt";
      item.backgroundColor = undefined;
    }
    item.show();
  }
}

export async function chooseOpt(): Promise<void> {
  const settings = vscode.workspace.getConfiguration("irlens");
  const opt = await vscode.window.showInputBox({
    title: "Choose opt",
    prompt: "A name such as opt-22, or a path. Leave it empty for the newest on PATH.",
    value: settings.get<string>("opt"),
  });
  if (opt !== undefined) {
    const inWorkspace = vscode.workspace.isTrusted && settings.inspect("opt")?.workspaceValue !== undefined;
    await settings.update("opt", opt.trim(), !inWorkspace);
  }
}
