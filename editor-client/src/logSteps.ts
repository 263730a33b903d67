// The steps of a pass log, each in VS Code's diff view.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { LogPlace } from "./protocol";
import type { Server } from "./server";

const scheme = "irlens-log";

export class LogSteps implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(scheme, { provideTextDocumentContent: (uri) => this.texts.get(uri.query) ?? "" }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === scheme && this.texts.delete(uri.query)),
  );

  constructor(private readonly server: Server) {}

  async open(place: LogPlace): Promise<void> {
    const step = await this.server.request("irlens/logStep", place);
    const sides = (["before", "after"] as const).map((side) => {
      const query = randomUUID();
      this.texts.set(query, step[side]);
      return vscode.Uri.from({ scheme, path: `/${side}.ll`, query });
    });
    await vscode.commands.executeCommand("vscode.diff", ...sides, step.title, { preview: true });
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
