// The searchable list of passes, which also takes any pipeline typed into it.

import * as vscode from "vscode";
import { sentence, withoutIcons } from "./messages";
import type { Passes, PreviewParams } from "./protocol";
import type { Server } from "./server";

export type Choice = Pick<PreviewParams, "pipeline" | "engine">;
type Item = vscode.QuickPickItem & { choice?: Choice };

const recentKey = "recentPipelines";
const recentLimit = 8;
const wholePipelines = ["default<O1>", "default<O2>", "default<O3>", "default<Os>"];

export class Picker {
  constructor(
    private readonly server: Server,
    private readonly memory: vscode.Memento,
  ) {}

  async pick(title: string): Promise<Choice | undefined> {
    const passes = await this.server.request("irlens/passes", {});
    const picker = vscode.window.createQuickPick<Item>();
    picker.title = title;
    picker.placeholder = "Search for a pass, or type a pipeline such as sroa,instcombine";
    picker.items = this.items(passes, "");
    picker.onDidChangeValue((typed) => (picker.items = this.items(passes, typed.trim())));
    picker.show();
    const choice = await new Promise<Choice | undefined>((resolve) => {
      // Enter can come before the list has caught up with the typing, and then no row is selected.
      picker.onDidAccept(() => resolve(picker.selectedItems[0]?.choice ?? (picker.value.trim() ? { pipeline: picker.value.trim() } : undefined)));
      picker.onDidHide(() => resolve(undefined));
    });
    picker.dispose();
    return choice;
  }

  async remember({ pipeline, engine }: Choice): Promise<void> {
    const others = this.recent().filter((choice) => choice.pipeline !== pipeline);
    await this.memory.update(recentKey, [{ pipeline, engine }, ...others].slice(0, recentLimit));
  }

  private recent(): Choice[] {
    return this.memory.get<Choice[]>(recentKey, []);
  }

  /**
   * VS Code puts first the rows whose label matches, and Enter takes the first. So a row that must
   * never win by matching, as a longer recent pipeline must not, has only an icon for its label.
   * It also reports a row by its index, so each row keeps its index whatever is typed.
   */
  private items({ passes, opt }: Passes, typed: string): Item[] {
    const engineNames = { builtin: "built-in", opt: opt ? `LLVM ${opt.version}` : "opt" };
    const item = (choice: Choice, about = ""): Item => ({
      label: withoutIcons(choice.pipeline),
      description: sentence(choice.engine && engineNames[choice.engine], about),
      choice,
    });
    const section = (label: string, items: Item[]): Item[] => [{ label, kind: vscode.QuickPickItemKind.Separator }, ...items];
    // After a comma the list completes the last pass, and the server chooses an engine for the whole.
    const head = typed.slice(0, typed.lastIndexOf(",") + 1);
    const known = passes.map(({ name, engine, description }) => item({ pipeline: head + name, engine: head ? undefined : engine }, description));
    const whole = opt ? wholePipelines.map((pipeline) => item({ pipeline, engine: "opt" })) : [];
    const unmatched = (icon: string, choice: Choice, about = ""): Item => ({
      label: `$(${icon})`,
      description: sentence(withoutIcons(choice.pipeline), item(choice, about).description),
      alwaysShow: typed !== "" && choice.pipeline.includes(typed),
      choice,
    });
    const isSearch = [...known, ...whole].some(({ choice }) => choice?.pipeline.includes(typed));
    const asTyped = isSearch ? unmatched("play", { pipeline: typed }, "run as typed") : { ...item({ pipeline: typed }, "run as typed"), alwaysShow: true };
    return [
      ...(typed ? [asTyped] : section("", [])),
      ...section("recent", this.recent().map((choice) => unmatched("history", choice))),
      ...section("passes", known),
      ...section("pipelines", whole),
    ];
  }
}
