// A live result: the server's answer for one version of one document, and how it stands now.
//
// Its parameters name the document, function, pipeline and engine. Every view draws `result` and
// `state` when `onChange` fires, and has no idea of its own of whether the result still holds.

import * as vscode from "vscode";
import { Crash, isCrash, reasonOf, withProgress } from "./messages";
import type { Target } from "./protocol";
import { nameOf, type Sources } from "./sources";
import type { State } from "./state";

/** Long enough for an edit to reach the server first, and for a burst of keys to count once. */
const settleMilliseconds = 40;
/** An update that is done sooner is not announced, so that typing causes no flicker. */
const graceMilliseconds = 300;
const pauseMilliseconds = 300;
const cancelled = "the run was cancelled";

/** What a result may say of itself. */
interface Answer {
  function?: string;
  provisional?: boolean;
}

export interface Question<Params, Result> {
  /** Shown, with a Cancel button, while the user waits. */
  activity: string;
  /** Whether to ask again after every change. What costs too much for that goes stale instead. */
  follows: boolean;
  /** With `quick`, a provisional result is welcome. */
  ask(params: Params & { quick: boolean }, token: vscode.CancellationToken): Promise<Result>;
  /** What to ask once the typing pauses, if a slower answer may say more than `result`. */
  further?(result: Result): Partial<Params> | undefined;
}

export class Live<Params extends Target = Target, Result extends object = object> implements vscode.Disposable {
  state: State = { kind: "updating" };
  /** The newest answer, whatever the state. */
  result: Result | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  /** Of the source, when it was last looked at. */
  private version: string | undefined;
  private running: vscode.CancellationTokenSource | undefined;
  private settling: NodeJS.Timeout | undefined;
  private grace: NodeJS.Timeout | undefined;
  private waiting: (() => void)[] = [];
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly sources: Sources,
    public params: Params,
    private readonly question: Question<Params, Result>,
  ) {
    this.version = sources.versionOf(this.uri);
    this.subscriptions = vscode.Disposable.from(
      sources.onChange(() => sources.versionOf(this.uri) === this.version || this.outdate(`${nameOf(this.uri)} has changed`)),
      sources.server.onRefresh(() => this.outdate("the settings, opt or the server have changed")),
    );
  }

  get uri(): string {
    return this.params.textDocument.uri;
  }

  /** Gives the first result. A view that has none would be empty, so a failure is thrown, and ends this. */
  async start(): Promise<Result> {
    try {
      await this.run();
      if (this.result) {
        return this.result;
      }
      if (!("reason" in this.state) || this.state.reason === cancelled) {
        throw new vscode.CancellationError();
      }
      throw this.state.isCrash ? new Crash(this.state.reason, this.params) : new Error(this.state.reason);
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  /** Gets the source back if need be, and asks. Ends with the first answer, which may be provisional. */
  async run(): Promise<void> {
    await this.sources.restore(this.uri);
    const answered = new Promise<void>((resolve) => this.waiting.push(resolve));
    this.update(true);
    await answered;
  }

  /** What the Refresh button does. */
  async refresh(): Promise<void> {
    await this.sources.restore(this.uri);
    this.params = { ...this.params, function: await this.sources.findAgain(this.params) };
    await this.run();
  }

  change(params: Partial<Params>): void {
    this.params = { ...this.params, ...params };
    this.update(false);
  }

  dispose(): void {
    this.stop();
    this.subscriptions.dispose();
    this.changed.dispose();
    this.announce({ kind: "stale", reason: cancelled });
  }

  private outdate(reason: string): void {
    if (this.question.follows || this.sources.obstacleOf(this.uri) !== undefined) {
      this.update(false);
    } else {
      this.version = this.sources.versionOf(this.uri);
      this.stop();
      this.announce(this.state.kind === "stale" ? this.state : { kind: "stale", reason });
    }
  }

  /** Only the newest update goes on. */
  private update(isAwaited: boolean): void {
    this.stop();
    this.version = this.sources.versionOf(this.uri);
    const obstacle = this.sources.obstacleOf(this.uri);
    if (obstacle !== undefined) {
      this.announce({ kind: "stale", reason: obstacle });
      return;
    }
    this.state = { kind: "updating" };
    // More typing does not put the notice off.
    this.grace ??= setTimeout(() => this.changed.fire(), graceMilliseconds);
    const running = (this.running = new vscode.CancellationTokenSource());
    this.settling = setTimeout(() => void this.ask(running, isAwaited), isAwaited && !this.result ? 0 : settleMilliseconds);
  }

  private async ask(running: vscode.CancellationTokenSource, isAwaited: boolean): Promise<void> {
    const ask = async (quick: boolean, shown: boolean): Promise<boolean> => {
      const send = (button?: vscode.CancellationToken): Promise<Result> => {
        button?.onCancellationRequested(() => running.cancel());
        return this.question.ask({ ...this.params, quick }, running.token);
      };
      const result: Result & Answer = await (shown ? withProgress(this.question.activity, send) : send());
      if (this.running !== running) {
        return false;
      }
      this.result = result;
      // The name keeps hold of the function while edits move it about.
      this.params = { ...this.params, position: undefined, function: result.function };
      this.announce({ kind: result.provisional ? "provisional" : "current" });
      return result.provisional === true;
    };
    try {
      if (await ask(true, isAwaited)) {
        await ask(false, true);
      }
      if (this.running === running) {
        this.settling = setTimeout(() => void this.askFurther(running), pauseMilliseconds);
      }
    } catch (error) {
      if (this.running !== running) {
        return;
      }
      const hasOlder = this.result !== undefined && this.state.kind !== "provisional";
      const isCancelled = running.token.isCancellationRequested;
      this.announce({ kind: hasOlder || isCancelled ? "stale" : "failed", reason: isCancelled ? cancelled : reasonOf(error), isCrash: isCrash(error) });
    }
  }

  /** The result in view holds whether or not this one comes. */
  private async askFurther(running: vscode.CancellationTokenSource): Promise<void> {
    const further = this.result && this.question.further?.(this.result);
    const result = further && (await this.question.ask({ ...this.params, ...further, quick: false }, running.token).catch(() => undefined));
    if (result && this.running === running && JSON.stringify(result) !== JSON.stringify(this.result)) {
      this.result = result;
      this.announce({ kind: "current" });
    }
  }

  private stop(): void {
    clearTimeout(this.settling);
    this.running?.cancel();
    this.running = undefined;
  }

  private announce(state: State): void {
    clearTimeout(this.grace);
    this.grace = undefined;
    this.state = state;
    this.changed.fire();
    this.waiting.splice(0).forEach((resolve) => resolve());
  }
}
