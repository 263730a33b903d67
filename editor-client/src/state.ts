// How a result stands to the text that it came from, and the words that every view has for that.

/**
 * `stale` keeps an older result in view. `failed` has none, or only a provisional one that the full
 * run did not bear out.
 */
export type State = { kind: "current" | "updating" | "provisional" } | { kind: "stale" | "failed"; reason: string; isCrash?: boolean };

/** Whether nothing newer will come until the user acts. Views fade such a result, and offer Refresh. */
export function needsRefresh(state: State): state is Extract<State, { reason: string }> {
  return "reason" in state;
}

/** A current result needs no notice. */
export function noticeOf(state: State): string | undefined {
  if (needsRefresh(state)) {
    return `${state.kind}: ${state.isCrash ? "Reduce Finding can shrink this crash: " : ""}${state.reason}`;
  }
  return { current: undefined, updating: "updating…", provisional: "provisional, still working…" }[state.kind];
}
