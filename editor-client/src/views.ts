// Read-only documents that show a function's text under a one-line banner, with squiggles, hover
// and go-to-definition. The banner is line 0, so a line of the text counted from 1 is its own index.

import * as vscode from "vscode";
import type { Verdict } from "./messages";
import type { Finding, Lookup, PictureParams } from "./protocol";
import type { Server } from "./server";

const schemes = ["irlens-preview", "irlens-step", "irlens-function"] as const;
export type Scheme = (typeof schemes)[number];

export interface Banner {
  tone: Verdict["tone"] | "plain" | "stale";
  text: string;
  /** Paragraphs shown on hover. */
  details: string[];
}

export interface Content {
  text: string;
  banner: Banner;
  /** Findings, each with its line in `text`. */
  marks: [Finding, number][];
}

/** A function on display, which the pictures can draw and link to. */
export interface Subject {
  params: PictureParams;
  /** What produced the findings on display, if `params` did not. */
  origin?: PictureParams;
  /** The only text, or the before and the after text. */
  sides: vscode.Uri[];
  /** What to add to a line that the server names to get its index in those texts. */
  lineOffset: number;
  open(): Promise<void>;
}

export interface View {
  readonly uri: vscode.Uri;
  readonly subject: () => Subject;
  content: Content;
}

const severities = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  info: vscode.DiagnosticSeverity.Information,
  hint: vscode.DiagnosticSeverity.Hint,
};

const tones = {
  plain: { symbol: "", color: "descriptionForeground" },
  fine: { symbol: "✓ ", color: "testing.iconPassed" },
  warning: { symbol: "⚠ ", color: "editorWarning.foreground" },
  unknown: { symbol: "? ", color: "editorInfo.foreground" },
  stale: { symbol: "⚠ ", color: "editorError.foreground" },
};

export class Views implements vscode.Disposable {
  /** Shows a place in a file that VS Code does not have open. Says whether the file was one. */
  locateOnDisk: (uri: string, line: number) => Promise<vscode.Location | undefined> = () => Promise.resolve(undefined);
  private readonly views = new Map<string, View>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly diagnostics = vscode.languages.createDiagnosticCollection("irlens views");
  private readonly banner = vscode.window.createTextEditorDecorationType({});
  private readonly faded = vscode.window.createTextEditorDecorationType({ opacity: "0.45" });
  private readonly subscriptions: vscode.Disposable;
  private serial = 0;

  constructor(private readonly server: Server) {
    const selector = schemes.map((scheme) => ({ scheme }));
    const provider: vscode.TextDocumentContentProvider = {
      onDidChange: this.changed.event,
      provideTextDocumentContent: (uri) => `;\n${this.get(uri)?.content.text ?? ""}`,
    };
    this.subscriptions = vscode.Disposable.from(
      this.diagnostics,
      this.banner,
      this.faded,
      ...schemes.map((scheme) => vscode.workspace.registerTextDocumentContentProvider(scheme, provider)),
      vscode.languages.registerHoverProvider(selector, { provideHover: (...query) => this.hover(...query) }),
      vscode.languages.registerDefinitionProvider(selector, { provideDefinition: (...query) => this.define(...query) }),
      vscode.window.registerFileDecorationProvider({
        onDidChangeFileDecorations: this.changed.event,
        provideFileDecoration: (uri) =>
          this.get(uri)?.content.banner.tone === "stale" ? new vscode.FileDecoration("!", "Stale") : undefined,
      }),
      vscode.window.onDidChangeVisibleTextEditors((editors) => editors.forEach(({ document }) => this.decorate(document))),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.decorate(document)),
      // An update made while the document was still opening went unheard.
      vscode.workspace.onDidOpenTextDocument(({ uri }) => this.get(uri) && this.changed.fire(uri)),
    );
    // Tabs restored from the last window have nothing behind them.
    void vscode.window.tabGroups.close(tabs((uri) => schemes.some((scheme) => scheme === uri.scheme)));
  }

  create(scheme: Scheme, name: string, subject: () => Subject): View {
    const uri = vscode.Uri.from({ scheme, path: `/${name.replace(/[/\\]/g, "_").slice(0, 120)}.ll`, query: String(++this.serial) });
    const view: View = { uri, subject, content: { text: "", banner: { tone: "plain", text: "", details: [] }, marks: [] } };
    this.views.set(uri.toString(), view);
    return view;
  }

  get(uri: vscode.Uri): View | undefined {
    return this.views.get(uri.toString());
  }

  update(view: View, change: Partial<Content>): void {
    if (!this.get(view.uri)) {
      return;
    }
    view.content = { ...view.content, ...change };
    this.changed.fire(view.uri);
    const document = vscode.workspace.textDocuments.find(({ uri }) => this.get(uri) === view);
    if (document) {
      this.decorate(document);
    }
  }

  remove(view: View): void {
    this.views.delete(view.uri.toString());
    this.diagnostics.delete(view.uri);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** Runs again after each change of text, which would otherwise drag the marks out of place. */
  private decorate(document: vscode.TextDocument): void {
    const view = this.get(document.uri);
    if (!view) {
      return;
    }
    const { banner, marks } = view.content;
    this.diagnostics.set(view.uri, marks.map(([finding, line]) => diagnostic(document, finding, line)));
    const { symbol, color } = tones[banner.tone];
    const after = { contentText: symbol + banner.text.replace(/\s+/g, " "), color: new vscode.ThemeColor(color), margin: "0 0 0 1ch" };
    for (const editor of vscode.window.visibleTextEditors.filter((each) => each.document === document)) {
      editor.setDecorations(this.banner, [{ range: new vscode.Range(0, 0, 0, 1), renderOptions: { after } }]);
      editor.setDecorations(this.faded, banner.tone === "stale" ? [new vscode.Range(1, 0, document.lineCount, 0)] : []);
    }
  }

  private async hover(document: vscode.TextDocument, position: vscode.Position, token: vscode.CancellationToken): Promise<vscode.Hover | undefined> {
    if (position.line === 0) {
      const details = this.get(document.uri)?.content.banner.details ?? [];
      return new vscode.Hover(details.map((paragraph) => new vscode.MarkdownString().appendText(paragraph)));
    }
    const found = await this.lookUp(document, position, token);
    return found && new vscode.Hover(new vscode.MarkdownString(found.hover), rangeOf(found.range, 1));
  }

  private async define(document: vscode.TextDocument, position: vscode.Position, token: vscode.CancellationToken): Promise<vscode.Location | undefined> {
    const source = this.get(document.uri)?.subject().params.textDocument.uri;
    const definition = (await this.lookUp(document, position, token))?.definition;
    if (!definition || source === undefined) {
      return undefined;
    }
    if (definition.inText) {
      return new vscode.Location(document.uri, rangeOf(definition.range, 1));
    }
    const onDisk = await this.locateOnDisk(source, definition.range.start.line);
    return onDisk ?? new vscode.Location(vscode.Uri.parse(source), rangeOf(definition.range, 0));
  }

  private async lookUp(document: vscode.TextDocument, { line, character }: vscode.Position, token: vscode.CancellationToken): Promise<Lookup | undefined> {
    const view = this.get(document.uri);
    if (!view || line === 0) {
      return undefined;
    }
    const params = { textDocument: view.subject().params.textDocument, text: view.content.text, position: { line: line - 1, character } };
    return (await this.server.request("irlens/lookup", params, token)) ?? undefined;
  }
}

function rangeOf({ start, end }: Lookup["range"], shift: number): vscode.Range {
  return new vscode.Range(start.line + shift, start.character, end.line + shift, end.character);
}

function diagnostic(document: vscode.TextDocument, finding: Finding, line: number): vscode.Diagnostic {
  const { range, firstNonWhitespaceCharacterIndex } = document.lineAt(Math.min(line, document.lineCount - 1));
  const words = range.with(range.start.translate(0, firstNonWhitespaceCharacterIndex));
  return Object.assign(new vscode.Diagnostic(words, finding.message, severities[finding.severity]), { code: finding.code, source: "irlens" });
}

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

/** Focuses a document, in the group that already has it if there is one. */
export async function showText(uri: vscode.Uri): Promise<void> {
  await vscode.window.showTextDocument(uri, { viewColumn: tabsOf(uri)[0]?.group.viewColumn ?? vscode.ViewColumn.One });
}
