// What the picture requests return, and what the extension and its webviews say to each other.

import type { State } from "./state";

export interface Block {
  name: string;
  line: number;
  endLine: number;
  instructions: number;
  records: number;
  successors: { block: number; label: string }[];
  dominator: number | null;
  loopHeader: number | null;
  loopDepth: number;
  reachable: boolean;
}

export interface Escape {
  variable: string;
  value: string;
  line: number;
  definitionLine: number;
  definition: number;
  path: number[];
}

export interface Graph {
  function: string;
  blocks: Block[];
  escapes: Escape[];
}

export interface Span {
  start: number;
  end: number;
  state: "value" | "lost" | "wrong";
  text: string;
  line: number | null;
}

export interface TimelineSide {
  lines: number[];
  blocks: { name: string; start: number }[];
}

export interface TimelineVariable {
  name: string;
  detail: string;
  sides: Span[][];
}

export interface Timeline {
  function: string;
  sides: TimelineSide[];
  variables: TimelineVariable[];
}

export interface StepRow {
  file: string;
  line: number;
  label: string;
  runs: boolean;
  stops: boolean;
  text: string | null;
}

export interface StepTable {
  code: string;
  message: string;
  afterLine: number | null;
  rows: StepRow[];
  focus: number;
  goesOn: [boolean, boolean];
  notes: string[];
}

export interface Stepping {
  function: string;
  verdict: string;
  tables: StepTable[];
}

/** A line of the only text (side 0), or of a preview's before (0) or after (1) text. */
export interface Place {
  side: number;
  line: number;
}

export type ToPicture<Data> =
  | { kind: "data"; data: Data; pipeline: string | undefined }
  | { kind: "state"; state: State }
  | { kind: "cursor"; place: Place };

export type FromPicture = { kind: "ready" } | { kind: "refresh" } | { kind: "reveal"; place: Place };
