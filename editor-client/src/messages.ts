// Words for the user. Text that came from a file passes through here so that it stays text.

import * as vscode from "vscode";
import type { Comparison, Finding, Gap, Judgement, SourceLine } from "./protocol";

/** Notifications and tree messages turn `[label](command:...)` into a link that runs the command. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** Pickers and the status bar turn `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether the server's error says that opt crashed, hung or left invalid IR. */
export function isCrash(error: unknown): boolean {
  return (error as { data?: { isCrash?: unknown } } | undefined)?.data?.isCrash === true;
}

/** A crash of opt, with the parameters that it came from. */
export class Crash extends Error {
  constructor(
    reason: string,
    readonly params: object,
  ) {
    super(reason);
  }
}

let details: vscode.OutputChannel | undefined;

/** A notification runs its lines together, so a failure of several also opens in the Output panel. */
export function showFailure(error: unknown): void {
  if (error instanceof vscode.CancellationError) {
    return;
  }
  const reason = reasonOf(error).trimEnd();
  const [first = "", ...rest] = reason.split(/\r\n?|\n/);
  if (rest.length > 0) {
    details ??= vscode.window.createOutputChannel("irlens failure", "plaintext");
    details.replace(`${reason}\n`);
    details.show(true);
  }
  const more = rest.length > 0 ? ` (${count(rest.length, "more line")} in the Output panel)` : "";
  const crashed = error instanceof Crash ? error.params : undefined;
  const buttons = crashed ? ["Reduce to a lit Test"] : [];
  vscode.window
    .showErrorMessage(withoutLinks(`irlens: ${first}${more}`), ...buttons)
    .then((pressed) => pressed && vscode.commands.executeCommand("irlens.reduce", { ...crashed, code: "crash" }))
    .then(undefined, showFailure);
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Joins the parts that are there. */
export function sentence(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function isWarning(finding: Finding): boolean {
  return finding.severity === "warning" || finding.severity === "error";
}

export function isAboutLine({ code }: Finding): boolean {
  return code === "dbg-line-wrong" || code === "dbg-line-lost";
}

export function mayHaveFix({ code }: Finding): boolean {
  return code === "dbg-lost" || code === "dbg-line-wrong";
}

export interface Verdict {
  tone: "fine" | "warning" | "unknown";
  text: string;
}

/** A comparison that was not judged in full never reads as fine. */
export function verdictOf(comparison: Comparison): Verdict {
  const warnings = comparison.findings.filter(isWarning).length;
  if (warnings > 0) {
    return { tone: "warning", text: `${count(warnings, "warning")}, ${comparison.verdict}` };
  }
  if (comparison.verdict === "partial" || comparison.verdict === "unchecked") {
    return { tone: "unknown", text: withReason(comparison) };
  }
  return { tone: "fine", text: `${comparison.verdict}, ${comparison.before === comparison.after ? "no change" : "no warnings"}` };
}

export function gapsOf({ partial }: Judgement): Gap[] {
  return partial.flatMap(({ gaps }) => gaps);
}

/** The verdict, and the first reason why it is no better. */
export function withReason(judgement: Judgement): string {
  const first = gapsOf(judgement)[0] ?? judgement.unchecked[0];
  return first ? `${judgement.verdict}: ${first.reason}` : judgement.verdict;
}

export function withSource(text: string, source: SourceLine | null): string {
  return source ? `${text} (${source.file}:${source.line})` : text;
}

export function coverageOf(coverage: { before: number; after: number } | null): string | undefined {
  if (!coverage) {
    return undefined;
  }
  const [before, after] = [coverage.before, coverage.after].map((share) => `${Math.round(share * 100)}%`);
  return before === after ? before : `${before ?? ""} → ${after ?? ""}`;
}

const quietMilliseconds = 500;

/** Runs `work`, with a progress notification and a Cancel button once it has proved slow. It may `report` what it is doing. */
export async function withProgress<T>(title: string, work: (token: vscode.CancellationToken, report: (activity: string) => void) => Promise<T>): Promise<T> {
  const cancellation = new vscode.CancellationTokenSource();
  let message: string | undefined;
  let notification: vscode.Progress<{ message?: string }> | undefined;
  const result = work(cancellation.token, (activity) => {
    message = withoutLinks(activity);
    notification?.report({ message });
  });
  const timer = setTimeout(() => {
    const options = { title: withoutLinks(title), location: vscode.ProgressLocation.Notification, cancellable: true };
    void vscode.window.withProgress(options, async (progress, token) => {
      (notification = progress).report({ message });
      token.onCancellationRequested(() => cancellation.cancel());
      await Promise.allSettled([result]);
    });
  }, quietMilliseconds);
  try {
    return await result;
  } finally {
    clearTimeout(timer);
    cancellation.dispose();
  }
}
