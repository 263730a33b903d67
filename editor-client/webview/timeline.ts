// A row for each source variable, running along the function's instructions in text order.

import type { Place, Span, Timeline, TimelineSide, TimelineVariable } from "../src/pictureData";
import { button, connect, count, type Drawing, html, legend, onPress, reveal } from "./page";

const stateNames = { value: "has a value", lost: "has no value", wrong: "is wrong" };
const widestZoom = 256;

function stretch(element: HTMLElement, start: number, end: number, { lines }: TimelineSide): HTMLElement {
  element.style.left = `${(100 * start) / lines.length}%`;
  element.style.width = `${(100 * (end - start)) / lines.length}%`;
  return element;
}

/** Wrong variables come first, then those that the pass left with more gaps. */
function urgency({ sides }: TimelineVariable): number {
  const has = (spans: Span[] | undefined, state: Span["state"]): boolean => spans?.some((span) => span.state === state) ?? false;
  const [first, last] = [sides[0], sides.at(-1)];
  if (has(last, "wrong")) {
    return 2;
  }
  return (has(last, "lost") && !has(first, "lost")) || (has(first, "value") && !has(last, "value")) ? 1 : 0;
}

class TimelineDrawing implements Drawing<Timeline> {
  private readonly heading = html("h1");
  private readonly filter = html("input", { type: "search", placeholder: "Filter variables", "aria-label": "Filter variables" });
  private readonly table = html("div", { class: "timeline" });
  private readonly scroller = html("main", {}, [this.table]);
  private timeline: Timeline = { function: "", sides: [], variables: [] };
  private pipeline: string | undefined;
  private cursors: HTMLElement[] = [];
  private zoom = 1;
  /** Fills in a row when it scrolls into view: a large function has hundreds of thousands of spans. */
  private readonly waiting = new Map<Element, () => void>();
  private readonly observer = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter(({ isIntersecting }) => isIntersecting)) {
      this.waiting.get(target)?.();
      this.waiting.delete(target);
    }
  });

  constructor() {
    const zoom = [button("−", "Zoom out", () => this.setZoom(this.zoom / 2)), button("+", "Zoom in", () => this.setZoom(this.zoom * 2))];
    const key = legend({ value: "has a value", lost: "lost (optimised out)", wrong: "wrong", unset: "not yet assigned" });
    document.body.append(html("header", {}, [this.heading, this.filter, ...zoom]), this.scroller, key);
    this.filter.addEventListener("input", () => this.render());
  }

  draw(timeline: Timeline, pipeline: string | undefined): void {
    if (timeline.function !== this.timeline.function) {
      this.filter.value = "";
      this.setZoom(1);
      this.scroller.scrollTo(0, 0);
    }
    this.timeline = timeline;
    this.pipeline = pipeline;
    this.heading.replaceChildren(html("code", {}, [`@${timeline.function}`]), html("small", {}, [count(timeline.variables.length, "variable")]));
    this.render();
  }

  showCursor({ side, line }: Place): void {
    const [cursor, lines] = [this.cursors[side], this.timeline.sides[side]?.lines];
    if (cursor && lines) {
      const index = lines.findIndex((each) => each >= line);
      // The first instruction may have a label and records above it.
      cursor.hidden = index < 0 || (index === 0 && line < (lines[0] ?? 0) - 20);
      cursor.style.left = `${(100 * (index + 0.5)) / lines.length}%`;
    }
  }

  private setZoom(zoom: number): void {
    const { scrollLeft, scrollWidth, clientWidth } = this.scroller;
    const middle = (scrollLeft + clientWidth / 2) / scrollWidth;
    this.zoom = Math.min(widestZoom, Math.max(1, zoom));
    this.table.style.width = `${100 * this.zoom}%`;
    this.scroller.scrollLeft = middle * this.scroller.scrollWidth - clientWidth / 2;
  }

  private render(): void {
    const { sides, variables } = this.timeline;
    const wanted = this.filter.value.toLowerCase();
    const shown = variables.filter(({ name }) => name.toLowerCase().includes(wanted)).sort((left, right) => urgency(right) - urgency(left));
    this.observer.disconnect();
    this.waiting.clear();
    if (shown.length === 0) {
      this.table.replaceChildren(html("p", {}, [variables.length === 0 ? "This function has no debug records." : "No variable matches."]));
      return;
    }
    this.cursors = sides.map(() => html("div", { class: "cursor", hidden: "" }));
    const overlay = html("div", { class: "row overlay" }, [html("div"), ...this.cursors.map((cursor) => html("div", { class: "side" }, [cursor]))]);
    const head = html("div", { class: "row head" }, [html("div", { class: "variable" }), ...sides.map((side, index) => this.ruler(side, index))]);
    this.table.replaceChildren(head, html("div", {}, shown.map((variable) => this.row(variable))), overlay);
  }

  private ruler(side: TimelineSide, index: number): HTMLElement {
    const blocks = side.blocks.map(({ name, start }, at) => {
      const element = html("div", { class: "tick", title: `%${name}` }, [html("span", {}, [name])]);
      element.addEventListener("click", () => reveal({ side: index, line: side.lines[start] ?? 1 }));
      return stretch(element, start, side.blocks[at + 1]?.start ?? side.lines.length, side);
    });
    const title = this.pipeline === undefined ? "blocks, in text order" : index === 0 ? "before" : `after ${this.pipeline}`;
    return html("div", { class: "side" }, [html("h2", {}, [title]), html("div", { class: "track" }, blocks)]);
  }

  private row(variable: TimelineVariable): HTMLElement {
    const { name, detail } = variable;
    const label = html("div", { class: `variable urgency${urgency(variable)}`, title: `${name}, ${detail}` }, [html("code", {}, [name]), html("small", {}, [detail])]);
    const row = html("div", { class: "row" }, [label]);
    this.waiting.set(row, () => {
      this.timeline.sides.forEach((side, index) => {
        const spans = (variable.sides[index] ?? []).map((span) => this.span(name, span, side, index));
        row.append(html("div", { class: "side" }, [html("div", { class: "track" }, spans)]));
      });
    });
    this.observer.observe(row);
    return row;
  }

  private span(name: string, { start, end, state, text, line }: Span, side: TimelineSide, index: number): HTMLElement {
    const element = html("div", { class: `span ${state}`, title: `${name} ${stateNames[state]}: ${text}` }, [html("span", {}, [text])]);
    onPress(element, () => reveal({ side: index, line: line ?? side.lines[start] ?? 1 }));
    return stretch(element, start, end, side);
  }
}

connect(new TimelineDrawing());
