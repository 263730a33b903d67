// The requests of docs/protocol.md.

import type { Command, Position, Range } from "vscode-languageclient/node";
import type { Graph, Stepping, Timeline } from "./pictureData";

export type Engine = "builtin" | "opt";

export interface Target {
  textDocument: { uri: string };
  position?: Position;
  function?: string;
}

export interface PreviewParams extends Target {
  pipeline: string;
  engine?: Engine;
  options?: string[];
  against?: Engine;
  hideRecords?: boolean;
  nameVariables?: boolean;
  quick?: boolean;
  prove?: boolean;
}

/** One step of a blame: the pass, and which of that pass's steps, from 0. */
export interface StepName {
  pass: string;
  occurrence: number;
}

/** A function as written, a preview, or a step of a blame. */
export type PictureParams = Target & Partial<PreviewParams> & { step?: StepName };

export interface Finding {
  code: string;
  severity: "error" | "warning" | "info" | "hint";
  message: string;
  line: number | null;
  column: number | null;
  variable: string | null;
  pass: string | null;
  beforeLine: number | null;
  afterLine: number | null;
  source: SourceLine | null;
}

/** A line of the user's program. */
export interface SourceLine {
  file: string;
  line: number;
}

/** Something that the audit did not judge. */
export interface Gap {
  reason: string;
  source: SourceLine | null;
  beforeLine: number | null;
  afterLine: number | null;
}

export interface Judgement {
  verdict: "proved" | "tested" | "partial" | "unchecked";
  partial: { reason: string; gaps: Gap[] }[];
  unchecked: { reason: string }[];
}

export interface Comparison extends Judgement {
  before: string;
  after: string;
  findings: Finding[];
  existing: Finding[];
  coverage: { before: number; after: number; records: number; exercised: number } | null;
  lineCoverage: { before: number; after: number } | null;
}

/** What every run of a pipeline says of itself. */
export interface Run {
  engineName: string;
  function: string;
  version: number;
  notes: string[];
  provisional: boolean;
}

export interface PreviewResult extends Comparison, Run {
  engine: Engine;
  rest: Rest | null;
}

/** All that Apply changes outside the function. */
export interface Rest {
  summary: string;
  before: string;
  after: string;
  wholeModule: boolean;
}

export interface Step extends Comparison {
  pass: string;
}

export interface BlameResult extends Judgement, Run {
  steps: Step[];
  failure: string | null;
}

export interface Passes {
  passes: { name: string; engine: Engine; description: string }[];
  opt: { path: string; version: string } | null;
  optProblem: string | null;
}

export interface Lookup {
  range: Range;
  hover: string;
  definition: { inText: boolean; range: Range } | null;
}

export interface Excerpt {
  function: string;
  line: number;
  text: string;
  findings: Finding[];
}

export interface FunctionEntry {
  name: string;
  demangled: string | null;
  line: number;
  lines: number;
}

/** A line of a C, C++ or Rust file, and how to compile that. */
export interface CompileParams {
  textDocument: { uri: string };
  line: number;
  command?: string;
}

/** A function in a file of IR that the server wrote. */
export interface IrPlace {
  uri: string;
  function: string;
  line: number;
}

export interface WhyResult {
  state: "shown" | "lost" | "wrong" | "out-of-scope";
  message: string;
  notes: string[];
  pass: string | null;
  evidence: { title: string; lines: string[] }[];
  step: (IrPlace & { pipeline: string }) | null;
}

export type TestStatus = "passed" | "failed" | "expected-failure" | "skipped";

export interface TestResult {
  status: TestStatus;
  reason: string | null;
  runs: { line: number; status: TestStatus; reason: string | null }[];
  diagnostics: { range: { start: Position; end: Position }; message: string }[];
}

/** Each method's parameters and result. */
export interface LogPlace {
  textDocument: { uri: string };
  position: Position;
}

export interface Requests {
  "irlens/preview": [PreviewParams, PreviewResult];
  "irlens/fixes": [PreviewParams & { version: number }, Command[]];
  "irlens/blame": [PreviewParams, BlameResult];
  "irlens/passes": [object, Passes];
  "irlens/lookup": [{ textDocument: { uri: string }; text: string; position: Position; origin?: PictureParams; side?: "before" | "after" }, Lookup | null];
  "irlens/graph": [PictureParams, Graph];
  "irlens/timeline": [PictureParams, Timeline];
  "irlens/stepping": [PictureParams, Stepping];
  "irlens/logStep": [LogPlace, { title: string; before: string; after: string }];
  "irlens/open": [{ uri: string }, { functions: FunctionEntry[] }];
  "irlens/function": [Target, Excerpt];
  "irlens/test": [{ textDocument: { uri: string } }, TestResult];
  "irlens/why": [CompileParams & { variable: string; inCall: boolean }, WhyResult];
  "irlens/sourceIr": [CompileParams & { optimised: boolean }, IrPlace & { notes: string[] }];
  "workspace/executeCommand": [{ command: string; arguments: unknown[] }, unknown];
}
