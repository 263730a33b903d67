// Read-only documents that show a function's text under a one-line banner, with squiggles, hover
// and go-to-definition. The banner is line 0, so a line of the text counted from 1 is its own index.

import * as vscode from "vscode";
import type { Live } from "./live";
import { isAboutLine, mayHaveFix, type Verdict, withSource } from "./messages";
import type { Finding, Lookup, PictureParams } from "./protocol";
import type { Server } from "./server";
import { needsRefresh, noticeOf, type State } from "./state";
import { editorOf, revealLine, tabs } from "./tabs";

const schemes = ["irlens-preview", "irlens-step", "irlens-function"] as const;
export type Scheme = (typeof schemes)[number];

export interface Banner {
  tone: Verdict["tone"] | "plain" | "notable";
  text: string;
  /** Paragraphs shown on hover. */
  details: string[];
  /** Shown on hover as links. */
  places?: Place[];
}

/** A finding or a gap, and the line of a view that it concerns. */
export interface Place {
  finding: Pick<Finding, "code" | "variable" | "message" | "source">;
  key: string;
  line: number;
}

export interface Content {
  text: string;
  /** Any state but `current` takes the banner's place. */
  state: State;
  banner: Banner;
  /** Findings, each with its line in `text`. */
  marks: [Finding, number][];
}

/** A function on display, which the pictures can draw and link to. */
export interface Subject {
  params: PictureParams;
  /** The result on display, unless this is the user's own text. */
  live?: Live;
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
  /**
   * Differs from one banner to the next. Sticky scroll redraws a line only when its symbol's range
   * changes, and asks for symbols only when the text does. So the banner's line ends in this many
   * spaces, on both sides of a diff, and the symbol ends this many lines early.
   */
  padding: number;
}

const severities = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  info: vscode.DiagnosticSeverity.Information,
  hint: vscode.DiagnosticSeverity.Hint,
};

const tones = {
  plain: { symbol: "", color: "descriptionForeground" },
  notable: { symbol: "", color: "editorInfo.foreground" },
  fine: { symbol: "✓ ", color: "charts.green" },
  warning: { symbol: "⚠ ", color: "editorWarning.foreground" },
  unknown: { symbol: "? ", color: "editorInfo.foreground" },
  stale: { symbol: "⚠ ", color: "editorError.foreground" },
};

const badges = { current: undefined, updating: "…", provisional: "?", stale: "!", failed: "!" };
/** So many findings are listed in the banner's hover. */
const mostPlaces = 30;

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
      provideTextDocumentContent: (uri) => `;${" ".repeat(this.get(uri)?.padding ?? 0)}\n${this.get(uri)?.content.text ?? ""}`,
    };
    this.subscriptions = vscode.Disposable.from(
      this.diagnostics,
      this.banner,
      this.faded,
      ...schemes.map((scheme) => vscode.workspace.registerTextDocumentContentProvider(scheme, provider)),
      vscode.languages.registerHoverProvider(selector, { provideHover: (...query) => this.hover(...query) }),
      vscode.languages.registerHoverProvider(selector, { provideHover: (document, { line }) => this.remedies(document, line) }),
      vscode.languages.registerDefinitionProvider(selector, { provideDefinition: (...query) => this.define(...query) }),
      // Sticky scroll keeps the first line of a symbol in view, which is the banner.
      vscode.languages.registerDocumentSymbolProvider(selector, { provideDocumentSymbols: (document) => this.wholeOf(document) }),
      vscode.commands.registerCommand("irlens.reveal", (place: Omit<Place, "finding">) => this.reveal(place)),
      vscode.window.registerFileDecorationProvider({
        onDidChangeFileDecorations: this.changed.event,
        provideFileDecoration: (uri) => {
          const state = this.get(uri)?.content.state;
          return state && badges[state.kind] ? new vscode.FileDecoration(badges[state.kind], noticeOf(state)) : undefined;
        },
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
    const view: View = { uri, subject, padding: 0, content: { text: "", state: { kind: "updating" }, banner: { tone: "plain", text: "", details: [] }, marks: [] } };
    this.views.set(keyOf(uri), view);
    return view;
  }

  get(uri: vscode.Uri): View | undefined {
    return this.views.get(keyOf(uri));
  }

  update(view: View, change: Partial<Content>): void {
    if (!this.get(view.uri)) {
      return;
    }
    const words = bannerOf(view).text;
    view.content = { ...view.content, ...change };
    const document = vscode.workspace.textDocuments.find(({ uri }) => this.get(uri) === view);
    if (document) {
      this.decorate(document);
    }
    const isReworded = bannerOf(view).text !== words;
    const padding = (view.padding + Number(isReworded)) % 5;
    for (const side of isReworded ? view.subject().sides.flatMap((uri) => this.get(uri) ?? []) : [view]) {
      side.padding = padding;
      this.changed.fire(side.uri);
    }
    this.announce();
  }

  async reveal({ key, line }: Omit<Place, "finding">): Promise<void> {
    const view = this.views.get(key);
    if (view && !editorOf(view.uri)) {
      await view.subject().open();
    }
    const editor = editorOf(view?.uri);
    if (editor) {
      revealLine(editor, line);
    }
  }

  remove(view: View): void {
    this.views.delete(keyOf(view.uri));
    this.diagnostics.delete(view.uri);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private announce(): void {
    const stale = [...this.views.values()].filter(({ content }) => needsRefresh(content.state)).map(({ uri }) => uri.toString());
    void vscode.commands.executeCommand("setContext", "irlens.staleViews", stale);
  }

  private wholeOf(document: vscode.TextDocument): vscode.DocumentSymbol[] {
    const name = this.get(document.uri)?.subject().params.function;
    const whole = new vscode.Range(0, 0, Math.max(1, document.lineCount - document.lineAt(0).text.length), 0);
    return [new vscode.DocumentSymbol(`@${name ?? ""}`, "", vscode.SymbolKind.Function, whole, new vscode.Range(0, 0, 0, 1))];
  }

  /** Runs again after each change of text, which would otherwise drag the marks out of place. */
  private decorate(document: vscode.TextDocument): void {
    const view = this.get(document.uri);
    if (!view) {
      return;
    }
    const { state, marks } = view.content;
    const isStale = needsRefresh(state);
    this.diagnostics.set(view.uri, (isStale ? [] : marks).map(([finding, line]) => diagnostic(document, finding, line)));
    const banner = bannerOf(view);
    const { symbol, color } = tones[isStale ? "stale" : banner.tone];
    const after = { contentText: symbol + banner.text.replace(/\s+/g, " "), color: new vscode.ThemeColor(color), margin: "0 0 0 1ch" };
    for (const editor of vscode.window.visibleTextEditors.filter((each) => each.document === document)) {
      editor.setDecorations(this.banner, [{ range: new vscode.Range(0, 0, 0, 1), renderOptions: { after } }]);
      editor.setDecorations(this.faded, isStale ? [new vscode.Range(1, 0, document.lineCount, 0)] : []);
    }
  }

  private async hover(document: vscode.TextDocument, position: vscode.Position, token: vscode.CancellationToken): Promise<vscode.Hover | undefined> {
    const view = this.get(document.uri);
    if (view && position.line === 0) {
      const { details, places = [] } = bannerOf(view);
      const refresh = needsRefresh(view.content.state) ? [link("Refresh", "irlens.refresh", keyOf(view.uri))] : [];
      const listed = places.slice(0, mostPlaces).map(({ finding: { code, variable, message, source }, key, line }) =>
        link(variable ?? code, "irlens.reveal", { key, line }).appendMarkdown(escaped(withSource(variable === null ? `: ${message}` : ` (${code}): ${message}`, source))),
      );
      const more = places.length > mostPlaces ? [link(`All ${places.length} findings…`, "irlens.listFindings", keyOf(view.uri))] : [];
      const paragraphs = details.map((paragraph) => new vscode.MarkdownString(escaped(paragraph)));
      return new vscode.Hover([...paragraphs.slice(0, 1), ...refresh, ...listed, ...more, ...paragraphs.slice(1)]);
    }
    const found = await this.lookUp(document, position, token);
    return found && new vscode.Hover(new vscode.MarkdownString(found.hover), rangeOf(found.range, 1));
  }

  /** What can be done about the findings on a line, under their messages. */
  private remedies({ uri }: vscode.TextDocument, line: number): vscode.Hover | undefined {
    const view = this.get(uri);
    if (view?.content.state.kind !== "current") {
      return undefined;
    }
    const findings = view.content.marks.flatMap(([finding, at]) => (at === line ? [finding] : []));
    const canApply = uri.scheme === "irlens-preview" && !view.subject().params.against;
    const links = [
      ...(findings.some(isAboutLine) ? [link("Show Stepping", "irlens.showStepping", keyOf(uri))] : []),
      ...(canApply && findings.some(mayHaveFix) ? [link("Apply with a Fix…", "irlens.applyWithFix", keyOf(uri))] : []),
    ];
    return links.length > 0 ? new vscode.Hover(links) : undefined;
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
    const { params, sides } = view.subject();
    const { text, state } = view.content;
    // Only a result that still holds can be made again, to look into it.
    const origin = state.kind === "current" && params.pipeline !== undefined ? params : undefined;
    const side = sides[0] === view.uri ? "before" : "after";
    const position = { line: line - 1, character };
    return (await this.server.request("irlens/lookup", { textDocument: params.textDocument, text, position, origin, side }, token)) ?? undefined;
  }
}

/** A view's address without its name, which would not survive the decoding that VS Code gives a link. */
export function keyOf({ scheme, query }: vscode.Uri): string {
  return `${scheme}:/?${query}`;
}

/** Of two sides, the right one has the verdict, so that is where a reason goes. */
function bannerOf({ uri, subject, content: { banner, state } }: View): Banner {
  const notice = noticeOf(state);
  if (notice === undefined) {
    return banner;
  }
  const isLast = subject().sides.at(-1) === uri;
  const hint = needsRefresh(state) ? `${state.kind}: hover here, or use the title bar, to refresh` : state.kind;
  return { tone: "unknown", text: isLast ? notice : hint, details: [notice] };
}

/** Text as Markdown. VS Code's own escaping would keep its lines from wrapping. */
function escaped(text: string): string {
  return new vscode.MarkdownString().appendText(text).value.replace(/(?<=\S)&nbsp;(?!&nbsp;)/g, " ");
}

/** The label is text, and the link can run only this command. */
function link(label: string, command: string, argument: unknown): vscode.MarkdownString {
  const query = encodeURIComponent(JSON.stringify([argument]));
  const markdown = new vscode.MarkdownString("[").appendText(label).appendMarkdown(`](command:${command}?${query})`);
  return Object.assign(markdown, { isTrusted: { enabledCommands: [command] } });
}

function rangeOf({ start, end }: Lookup["range"], shift: number): vscode.Range {
  return new vscode.Range(start.line + shift, start.character, end.line + shift, end.character);
}

function diagnostic(document: vscode.TextDocument, finding: Finding, line: number): vscode.Diagnostic {
  const { range, firstNonWhitespaceCharacterIndex } = document.lineAt(Math.min(line, document.lineCount - 1));
  const words = range.with(range.start.translate(0, firstNonWhitespaceCharacterIndex));
  return Object.assign(new vscode.Diagnostic(words, withSource(finding.message, finding.source), severities[finding.severity]), { code: finding.code, source: "irlens" });
}
