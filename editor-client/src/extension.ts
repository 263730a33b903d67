// Wires the commands to the views. All analysis is the server's.

import * as vscode from "vscode";
import { Blame } from "./blame";
import { listFindings } from "./diff";
import { DiskFile, hiddenFileIn } from "./diskFile";
import { LitTests } from "./litTests";
import { LogSteps } from "./logSteps";
import { showFailure } from "./messages";
import { Picker } from "./picker";
import { Picture } from "./pictures";
import { Previews } from "./previews";
import type { FunctionEntry, LogPlace, PreviewParams } from "./protocol";
import { reduce, reduceFinding, type ReduceParams } from "./reduce";
import { Server } from "./server";
import { SourceCommands } from "./sourceCommands";
import { Sources } from "./sources";
import { chooseOpt, Status } from "./status";
import { showText, uriOf } from "./tabs";
import { type Subject, Views } from "./views";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context.extensionUri));
  const sources = new Sources(server);
  const views = new Views(server);
  const picker = new Picker(server, context.globalState);
  const previews = new Previews(sources, views, picker);
  const blame = new Blame(sources, views);
  const graph = new Picture("graph", sources, context.extensionUri);
  const timeline = new Picture("timeline", sources, context.extensionUri);
  const stepping = new Picture("stepping", sources, context.extensionUri);
  const diskFile = new DiskFile(sources, views);
  const logSteps = new LogSteps(server);
  const sourceCommands = new SourceCommands(server, previews);

  /** Makes a command that acts on the function under the cursor, or in the editor whose button or link was pressed. */
  const onSubject = (act: (subject: Subject) => Promise<void>) => async (pressed?: unknown): Promise<void> => {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    const subject = subjectOf(views, pressed instanceof vscode.Uri ? pressed : typeof pressed === "string" ? vscode.Uri.parse(pressed) : uriOf(tab));
    if (subject) {
      await act(subject);
    } else if (await hiddenFileIn(tab)) {
      await diskFile.open();
    } else {
      throw new Error("Put the cursor in a function of an LLVM IR file first.");
    }
  };
  const withPipeline = (title: string, act: (params: PreviewParams) => Promise<void>): ReturnType<typeof onSubject> =>
    onSubject(async ({ params }) => {
      const choice = await picker.pick(title);
      if (choice) {
        await act({ textDocument: params.textDocument, position: params.position, function: params.function, ...choice });
      }
    });

  const commands: Record<string, (argument: never) => unknown> = {
    showPreview: withPipeline("Preview a pass", (params) => previews.open(params)),
    applyPreview: (uri?: vscode.Uri) => previews.apply(uri),
    applyToModule: (uri?: vscode.Uri) => previews.apply(uri),
    applyWithFix: (uri?: vscode.Uri | string) => previews.applyWithFix(typeof uri === "string" ? vscode.Uri.parse(uri) : uri),
    showAllChanges: (uri?: vscode.Uri) => previews.showAll(uri),
    switchPass: (uri?: vscode.Uri) => previews.switchPass(uri),
    switchEngine: (uri?: vscode.Uri) => previews.switchEngine(uri),
    compareEngines: (uri?: vscode.Uri) => previews.compareEngines(uri),
    stopComparing: (uri?: vscode.Uri) => previews.stopComparing(uri),
    hideRecords: (uri?: vscode.Uri) => previews.hideRecords(true, uri),
    showRecords: (uri?: vscode.Uri) => previews.hideRecords(false, uri),
    refresh: onSubject(async ({ live }) => live?.refresh()),
    listFindings: onSubject((subject) => listFindings(views, subject)),
    reduceFinding: () => reduceFinding(server, views),
    showBlame: withPipeline("Blame a pipeline", async (params) => {
      if (await blame.run(params)) {
        await picker.remember(params);
      }
    }),
    refreshBlame: () => blame.refresh(),
    showGraph: onSubject((subject) => graph.open(subject)),
    showTimeline: onSubject((subject) => timeline.open(subject)),
    showStepping: onSubject(async (subject) => {
      if (subject.params.pipeline === undefined) {
        throw new Error("Preview a pass first: stepping compares two versions.");
      }
      await stepping.open(subject);
    }),
    why: () => sourceCommands.why(false),
    whyInCall: () => sourceCommands.why(true),
    openIr: () => sourceCommands.openIr(),
    openFromDisk: (uri?: vscode.Uri) => diskFile.open(uri),
    refreshDiskFile: () => diskFile.refresh(),
    showFunction: (entry?: FunctionEntry) => diskFile.showFunction(entry),
    chooseOpt,
    restart: () => server.restart(),
    showLog: () => server.log.show(),
  };
  server.ownCommands.set("irlens.reduce", (params: ReduceParams) => reduce(server, params));
  server.ownCommands.set("irlens.logStep", (place: LogPlace) => logSteps.open(place));
  server.ownCommands.set("irlens.preview", (params: PreviewParams) => previews.open(params));

  context.subscriptions.push(
    sources,
    views,
    previews,
    blame,
    graph,
    timeline,
    stepping,
    diskFile,
    logSteps,
    sourceCommands,
    new LitTests(server),
    new Status(server, previews),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`irlens.${name}`, (argument: never) => Promise.resolve(argument).then(run).catch(showFailure)),
    ),
    vscode.workspace.onDidChangeConfiguration((change) => server.applySettings(change)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
  );
  server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function subjectOf(views: Views, uri: vscode.Uri | undefined): Subject | undefined {
  const view = uri && views.get(uri);
  if (view) {
    return view.subject();
  }
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  const editor = editors.find((each) => (uri ? each?.document.uri.toString() === uri.toString() : each?.document.uri.path.endsWith(".ll")));
  if (!editor) {
    return undefined;
  }
  const source = editor.document.uri;
  const { line, character } = editor.selection.active;
  return (
    views.get(source)?.subject() ?? {
      params: { textDocument: { uri: source.toString() }, position: { line, character } },
      sides: [source],
      lineOffset: -1,
      open: () => showText(source),
    }
  );
}
