import * as vscode from "vscode";
import { reasonOf } from "./messages";
import type { Server } from "./server";

/** Long enough for the edit to reach the server first, and for a burst of keys to count once. */
const settleMilliseconds = 40;

/** Runs `update` again whenever a document or the server changes. Only the newest run goes on. */
export class Follower implements vscode.Disposable {
  private timer: NodeJS.Timeout | undefined;
  private running: vscode.CancellationTokenSource | undefined;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    server: Server,
    uri: () => string,
    private readonly update: (token: vscode.CancellationToken) => Promise<void>,
    private readonly fail: (reason: string) => void,
  ) {
    this.subscriptions = vscode.Disposable.from(
      server.onRefresh(() => this.schedule()),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length > 0 && document.uri.toString() === uri()) {
          this.schedule();
        }
      }),
      vscode.workspace.onDidOpenTextDocument((document) => {
        if (document.uri.toString() === uri()) {
          this.schedule();
        }
      }),
    );
  }

  schedule(): void {
    this.cancel();
    const { token } = (this.running = new vscode.CancellationTokenSource());
    this.timer = setTimeout(() => {
      this.update(token).catch((error: unknown) => {
        if (!token.isCancellationRequested) {
          this.fail(reasonOf(error));
        }
      });
    }, settleMilliseconds);
  }

  cancel(): void {
    clearTimeout(this.timer);
    this.running?.cancel();
  }

  dispose(): void {
    this.cancel();
    this.subscriptions.dispose();
  }
}
