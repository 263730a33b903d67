// The server process: starting it, restarting it after a crash, and typed requests.

import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { reasonOf, showFailure, withoutLinks, withProgress } from "./messages";
import type { Requests } from "./protocol";

const crashWindowMilliseconds = 3 * 60 * 1000;
const crashesForgiven = 3;

const documentSelector: lsp.DocumentSelector = ["file", "untitled"].flatMap((scheme) => [
  { scheme, language: "llvm" },
  { scheme, language: "llvm-ir" },
  { scheme, pattern: "**/*.ll" },
]);

/** In a folder that the user does not trust, opening a test is not enough to run it. */
function settings(): object {
  const own = vscode.workspace.getConfiguration().get<object>("irlens");
  return { ...own, ...(!vscode.workspace.isTrusted && { liveTests: false }) };
}

/** Leaves it to `Server` to say, once and plainly, that the server is down. */
class Client extends lsp.LanguageClient {
  override error(message: string, data?: unknown, notify?: boolean | "force"): void {
    super.error(message, data, this.isRunning() ? notify : false);
  }
}

export class Server {
  /** Why the server is not running, if it is not. */
  problem: string | undefined;
  readonly log = vscode.window.createOutputChannel("irlens", { log: true });
  private readonly refreshed = new vscode.EventEmitter<void>();
  /** Fires when results may have changed with no edit, as after a restart. */
  readonly onRefresh = this.refreshed.event;
  /** Server commands that the extension carries out in its own way. */
  readonly ownCommands = new Map<string, (argument: never) => Promise<void>>();
  /** Run on a new server before any other request, to give it back what the last one held. */
  readonly onStart: ((client: lsp.LanguageClient) => Promise<void>)[] = [];
  private client: Promise<Client | undefined> = Promise.resolve(undefined);
  private child: ChildProcess | undefined;
  private crashes: number[] = [];

  constructor(private readonly extension: vscode.Uri) {}

  restart(): void {
    this.client = this.stop().then(() => this.start());
    void this.client.then(() => this.refreshed.fire());
  }

  async stop(): Promise<void> {
    const client = await this.client;
    await client?.dispose().catch((error: unknown) => this.log.warn(reasonOf(error)));
    this.child?.kill();
  }

  async request<Method extends keyof Requests>(
    method: Method,
    params: Requests[Method][0],
    token = new vscode.CancellationTokenSource().token,
  ): Promise<Requests[Method][1]> {
    const client = await this.client;
    if (!client?.isRunning()) {
      throw new Error(this.problem ?? "The server is not running.");
    }
    const reply = client.sendRequest<Requests[Method][1]>(method, params, token);
    await Promise.allSettled([reply]);
    // A reply that crossed the cancellation is out of date too.
    if (token.isCancellationRequested) {
      throw new vscode.CancellationError();
    }
    return reply;
  }

  /** Passes on to `report` what the server says that it is doing. */
  async requestWithProgress<Method extends keyof Requests>(
    method: Method,
    params: Requests[Method][0],
    token: vscode.CancellationToken,
    report: (activity: string) => void,
  ): Promise<Requests[Method][1]> {
    const workDoneToken = randomUUID();
    const listening = (await this.client)?.onProgress(lsp.WorkDoneProgress.type, workDoneToken, ({ message }) => report(message ?? ""));
    try {
      return await this.request(method, { ...params, workDoneToken }, token);
    } finally {
      listening?.dispose();
    }
  }

  async notify(method: string, params: object): Promise<void> {
    const client = await this.client;
    if (client?.isRunning()) {
      await client.sendNotification(method, params);
    }
  }

  async applySettings(change: vscode.ConfigurationChangeEvent): Promise<void> {
    if (change.affectsConfiguration("irlens.server")) {
      this.restart();
    } else if (change.affectsConfiguration("irlens")) {
      await this.notify("workspace/didChangeConfiguration", { settings: { irlens: settings() } });
    }
  }

  private async start(): Promise<Client | undefined> {
    const bundled = vscode.Uri.joinPath(this.extension, "dist", process.platform === "win32" ? "irlens.exe" : "irlens");
    const program = vscode.workspace.getConfiguration("irlens").get<string>("server") || bundled.fsPath;
    // A relative path in the user's own settings must not find a program in an untrusted folder.
    const folder = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0]?.uri : undefined;
    try {
      const child = (this.child = spawn(program, ["lsp"], { cwd: (folder ?? this.extension).fsPath, windowsHide: true }));
      await once(child, "spawn");
      const client = this.connect(child);
      await Promise.race([client.start(), once(child, "exit").then(() => Promise.reject(new Error("it exited at once")))]);
      await Promise.all(this.onStart.map((restore) => restore(client)));
      this.problem = undefined;
      return client;
    } catch (error) {
      const missing = (error as NodeJS.ErrnoException).code === "ENOENT";
      this.giveUp(`Could not start the server ${program}: ${missing ? "there is no such program" : reasonOf(error)}.`);
      return undefined;
    }
  }

  private connect(child: ChildProcess): Client {
    const client: Client = new Client("irlens", "irlens", () => Promise.resolve(child), {
      documentSelector,
      outputChannel: this.log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      initializationOptions: settings(),
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
        closed: () => {
          if (client.isRunning()) {
            setTimeout(() => this.recover());
          }
          return { action: lsp.CloseAction.DoNotRestart, handled: true };
        },
      },
      middleware: {
        workspace: { configuration: ({ items }) => items.map(settings) },
        executeCommand: (command, parameters) => this.execute(command, parameters).catch(showFailure),
        // A large file gets tokens only by range. VS Code would take an empty result for final, and stop asking.
        provideDocumentSemanticTokens: async (document, token, next) => (await next(document, token)) ?? Promise.reject(new vscode.CancellationError()),
      },
    });
    client.onNotification("irlens/refresh", () => this.refreshed.fire());
    client.onNotification(lsp.ShowMessageNotification.type, ({ type, message }) => {
      const show = type <= lsp.MessageType.Warning ? vscode.window.showWarningMessage : vscode.window.showInformationMessage;
      void show(withoutLinks(message));
    });
    return client;
  }

  private async execute(command: string, parameters: unknown[]): Promise<unknown> {
    const own = this.ownCommands.get(command);
    return own
      ? own(parameters[0] as never)
      : withProgress(`Running ${command}`, (token) => this.request("workspace/executeCommand", { command, arguments: parameters }, token));
  }

  private recover(): void {
    const now = Date.now();
    this.crashes = [...this.crashes.filter((time) => now - time < crashWindowMilliseconds), now];
    if (this.crashes.length > crashesForgiven) {
      this.crashes = [];
      this.giveUp("The server keeps crashing and was not restarted. Your text is untouched.");
      this.refreshed.fire();
      return;
    }
    this.restart();
    void vscode.window
      .showWarningMessage("irlens: The server crashed and was restarted. Your text is untouched.", "Show Log")
      .then((choice) => choice && this.log.show());
  }

  private giveUp(problem: string): void {
    this.problem = problem;
    this.log.error(problem);
    const choices: Record<string, () => unknown> = {
      Restart: () => this.restart(),
      "Open Settings": () => vscode.commands.executeCommand("workbench.action.openSettings", "irlens.server"),
      "Show Log": () => this.log.show(),
    };
    void vscode.window
      .showErrorMessage(withoutLinks(`irlens: ${problem}`), ...Object.keys(choices))
      .then((choice) => choice && choices[choice]?.());
  }
}
