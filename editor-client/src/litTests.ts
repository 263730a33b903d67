// Lists lit tests in the Testing view, and has the server run them.

import { open } from "node:fs/promises";
import { availableParallelism } from "node:os";
import * as vscode from "vscode";
import { reasonOf, withoutIcons } from "./messages";
import type { TestResult } from "./protocol";
import type { Server } from "./server";

const pattern = "**/*.ll";
/** Only the start of a file is read, since a workspace may hold gigabytes of IR. */
const headBytes = 32 << 10;
const filesAtOnce = 32;

export class LitTests implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("irlens", "lit tests");
  private readonly subscriptions: vscode.Disposable[] = [];
  private watcher: vscode.FileSystemWatcher | undefined;

  constructor(private readonly server: Server) {
    this.controller.resolveHandler = () => this.discover();
    this.controller.refreshHandler = () => this.discover();
    this.controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, (request, token) => this.run(request, token), true);
    const look = (document: vscode.TextDocument): void => {
      if (document.uri.scheme === "file" && document.uri.path.endsWith(".ll")) {
        void this.update(document.uri);
      }
    };
    vscode.workspace.textDocuments.forEach(look);
    this.subscriptions.push(vscode.workspace.onDidOpenTextDocument(look), vscode.workspace.onDidSaveTextDocument(look));
  }

  dispose(): void {
    this.controller.dispose();
    this.watcher?.dispose();
    this.subscriptions.forEach((each) => void each.dispose());
  }

  private async discover(): Promise<void> {
    if (!this.watcher) {
      this.watcher = vscode.workspace.createFileSystemWatcher(pattern);
      for (const event of [this.watcher.onDidCreate, this.watcher.onDidChange, this.watcher.onDidDelete]) {
        event((uri) => this.update(uri));
      }
    }
    const known = leavesOf(this.controller.items).flatMap(({ uri }) => uri ?? []);
    await inParallel([...known, ...(await vscode.workspace.findFiles(pattern))], filesAtOnce, (uri) => this.update(uri));
  }

  /** Adds or removes a file, with the folders above it. */
  private async update(uri: vscode.Uri): Promise<void> {
    const names = vscode.workspace.getWorkspaceFolder(uri) ? vscode.workspace.asRelativePath(uri).split("/") : [uri.fsPath];
    const line = names.includes("Inputs") ? -1 : await firstRunLine(uri);
    const place = (items: vscode.TestItemCollection, [name, ...rest]: string[]): void => {
      if (name === undefined) {
        return;
      }
      const own = vscode.Uri.joinPath(uri, ...rest.map(() => ".."));
      const known = items.get(own.toString());
      const item = known ?? this.controller.createTestItem(own.toString(), withoutIcons(name), own);
      if (!known && line >= 0) {
        items.add(item);
      }
      place(item.children, rest);
      if (line < 0 && item.children.size === 0) {
        items.delete(item.id);
      } else if (rest.length === 0) {
        item.range = new vscode.Range(line, 0, line, 0);
      }
    };
    place(this.controller.items, names);
  }

  private async run(request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> {
    if (!request.include && !this.watcher) {
      await this.discover();
    }
    const excluded = new Set(leavesOf(request.exclude ?? []));
    const tests = leavesOf(request.include ?? this.controller.items).filter((test) => !excluded.has(test));
    const run = this.controller.createTestRun(request);
    tests.forEach((test) => run.enqueued(test));
    await inParallel(tests, availableParallelism(), async (test) => {
      if (token.isCancellationRequested) {
        return;
      }
      run.started(test);
      const started = Date.now();
      try {
        const result = await this.server.request("irlens/test", { textDocument: { uri: test.id } }, token);
        report(run, test, result, Date.now() - started);
      } catch (error) {
        if (!(error instanceof vscode.CancellationError)) {
          run.errored(test, new vscode.TestMessage(reasonOf(error)));
        }
      }
    });
    run.end();
  }
}

function report(run: vscode.TestRun, test: vscode.TestItem, { status, reason, diagnostics }: TestResult, milliseconds: number): void {
  test.description = status === "expected-failure" ? "fails as expected" : withoutIcons(reason ?? "");
  if (status === "skipped") {
    run.appendOutput(`${test.label} is skipped: ${(reason ?? "").replace(/\p{Cc}/gu, " ")}\r\n`, undefined, test);
    run.skipped(test);
  } else if (status === "failed") {
    const messages = diagnostics.map(({ message, range: { start, end } }) => {
      const located = new vscode.TestMessage(message);
      located.location = new vscode.Location(vscode.Uri.parse(test.id), new vscode.Range(start.line, start.character, end.line, end.character));
      return located;
    });
    run.failed(test, reason === null ? messages : new vscode.TestMessage(reason), milliseconds);
  } else {
    run.passed(test, milliseconds);
  }
}

/** From 0, or -1 if the file is no test of `opt`, or is gone. */
async function firstRunLine(uri: vscode.Uri): Promise<number> {
  try {
    const file = await open(uri.fsPath);
    const { buffer, bytesRead } = await file.read(Buffer.alloc(headBytes)).finally(() => file.close());
    return buffer.toString("utf8", 0, bytesRead).split("\n").findIndex((line) => /RUN:.*\bopt\b/.test(line));
  } catch {
    return -1;
  }
}

function leavesOf(items: vscode.TestItemCollection | readonly vscode.TestItem[]): vscode.TestItem[] {
  const list = "size" in items ? [...items].map(([, item]) => item) : items;
  return list.flatMap((item) => (item.children.size > 0 ? leavesOf(item.children) : [item]));
}

async function inParallel<T>(items: T[], width: number, work: (item: T) => Promise<void>): Promise<void> {
  const queue = items.values();
  const worker = async (): Promise<void> => {
    for (const item of queue) {
      await work(item);
    }
  };
  await Promise.all(Array.from({ length: width }, worker));
}
