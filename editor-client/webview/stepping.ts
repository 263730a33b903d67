// The lines that the program runs beside those that a debugger stops on, for each finding about a line.

import type { Stepping, StepRow, StepTable } from "../src/pictureData";
import { connect, type Drawing, html, legend, onPress, reveal } from "./page";

function rowOf({ file, line, label, runs, stops, text }: StepRow, isFocus: boolean): HTMLElement {
  const cell = (has: boolean): HTMLElement =>
    has ? html("td", { class: isFocus ? "fault" : runs && stops ? "" : "alone", title: `${file}:${line} ${text ?? ""}` }, [html("b", {}, [label]), text ?? ""]) : html("td", { class: "lost" });
  return html("tr", isFocus ? { class: "focus" } : {}, [cell(runs), cell(stops)]);
}

function sectionOf({ code, message, afterLine, rows, focus, goesOn, notes }: StepTable): HTMLElement {
  const link = html("a", { title: "Go to the instruction" }, [code]);
  onPress(link, () => reveal({ side: 1, line: afterLine ?? 1 }));
  const more = (isThere: boolean): HTMLElement[] => (isThere ? [html("tr", {}, [html("td", {}, ["…"]), html("td", {}, ["…"])])] : []);
  const head = html("thead", {}, [html("tr", {}, [html("th", {}, ["The program runs"]), html("th", {}, ["A debugger stops on"])])]);
  const body = html("tbody", {}, [...more(goesOn[0]), ...rows.map((row, index) => rowOf(row, index === focus)), ...more(goesOn[1])]);
  return html("section", {}, [html("p", {}, [link, `: ${message}`]), ...notes.map((note) => html("aside", {}, [note])), html("table", {}, [head, body])]);
}

class SteppingDrawing implements Drawing<Stepping> {
  private readonly heading = html("h1");
  private readonly tables = html("main", { class: "stepping" });
  private isFirst = true;

  constructor() {
    document.body.append(html("header", {}, [this.heading]), this.tables, legend({ fault: "the line in question", alone: "only on this side" }));
  }

  draw({ function: name, verdict, tables }: Stepping, pipeline: string | undefined): void {
    this.heading.replaceChildren(`@${name}`, html("small", {}, [pipeline ?? ""]));
    const none = verdict === "unchecked" ? "The two versions were not compared." : `No run showed a wrong or lost line. The verdict is: ${verdict}.`;
    this.tables.replaceChildren(...(tables.length > 0 ? tables.map(sectionOf) : [html("p", {}, [none])]));
    if (this.isFirst) {
      this.tables.querySelector(".focus")?.scrollIntoView({ block: "nearest" });
    }
    this.isFirst = false;
  }

  showCursor(): void {
    // The rows are lines of the source, and the cursor is in the IR.
  }
}

connect(new SteppingDrawing());
