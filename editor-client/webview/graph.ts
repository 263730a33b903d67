// The control-flow graph, or the dominator tree, with the path behind each dominance finding.

import type { Block, Escape, Graph, Place } from "../src/pictureData";
import { type Cell, cellHeight, layOut, type Layout, type Link } from "./layout";
import { button, connect, count, type Drawing, html, legend, onPress, reveal, svg } from "./page";
import { Viewport } from "./viewport";

const characterWidth = 7.3;
const longestName = 28;
const readableScale = 0.75;

function shorten(name: string): string {
  return name.length > longestName ? `${name.slice(0, longestName - 12)}…${name.slice(-11)}` : name;
}

function summary({ instructions, records }: Block): string {
  return `${instructions} instr${records > 0 ? ` · ${records} dbg` : ""}`;
}

/** Where each link meets a block's edge: spread out, in the order of their other ends. */
function ports(cells: Cell[], side: "above" | "below"): Map<Link, number> {
  const result = new Map<Link, number>();
  const far = (link: Link): number => (side === "above" ? link.upper : link.lower).x + (link.back ? 0.5 : 0);
  for (const cell of cells) {
    const links = cell[side].toSorted((left, right) => far(left) - far(right));
    const step = Math.min(24, (cell.width - 16) / links.length);
    links.forEach((link, index) => result.set(link, cell.x + (index - (links.length - 1) / 2) * step));
  }
  return result;
}

class GraphDrawing implements Drawing<Graph> {
  private readonly viewport = new Viewport();
  private readonly heading = html("h1");
  private readonly mode = html("select", { "aria-label": "Edges" }, [html("option", {}, ["Control flow"]), html("option", {}, ["Dominator tree"])]);
  private readonly finding = html("select", { "aria-label": "Dominance finding" });
  private readonly explanation = html("span");
  private readonly findings = html("aside", {}, [this.finding, this.explanation]);
  private graph: Graph = { function: "", blocks: [], escapes: [] };
  private side = 0;
  private layout: Layout | undefined;
  private nodes: SVGGElement[] = [];
  private edges = new Map<Link, SVGPathElement>();
  private selected: number | undefined;

  constructor() {
    const zoom = [
      button("−", "Zoom out", () => this.viewport.zoom(1 / 1.4)),
      button("+", "Zoom in (or Ctrl and the wheel)", () => this.viewport.zoom(1.4)),
      button("Fit", "Show the whole graph", () => this.viewport.fit()),
    ];
    const key = legend({ selected: "selected", dominator: "its dominators", loop: "in a loop", back: "back edge", escape: "misses the definition" });
    document.body.append(html("header", {}, [this.heading, this.mode, ...zoom]), this.findings, this.viewport.element, key);
    this.mode.addEventListener("change", () => this.render(true));
    this.finding.addEventListener("change", () => {
      this.showEscape();
      const escape = this.escape();
      if (escape) {
        reveal({ side: this.side, line: escape.line });
      }
    });
  }

  draw(graph: Graph, pipeline: string | undefined): void {
    const fresh = graph.function !== this.graph.function;
    this.graph = graph;
    this.side = pipeline === undefined ? 0 : 1;
    const loops = graph.blocks.filter(({ loopHeader }, index) => loopHeader === index).length;
    const facts = [pipeline && `after ${pipeline}`, count(graph.blocks.length, "block"), loops > 0 && count(loops, "loop")];
    this.heading.replaceChildren(html("code", {}, [`@${graph.function}`]), html("small", {}, [facts.filter(Boolean).join(" · ")]));
    const chosen = fresh ? 0 : Math.max(0, Math.min(this.finding.selectedIndex, graph.escapes.length - 1));
    const options = graph.escapes.map(({ variable }, index) => `⚠ ${index + 1}/${graph.escapes.length} ${shorten(variable)}`);
    this.finding.replaceChildren(...[...options, "No path"].map((label) => html("option", {}, [label])));
    this.finding.selectedIndex = chosen;
    this.findings.hidden = graph.escapes.length === 0;
    this.render(fresh);
  }

  showCursor({ side, line }: Place): void {
    if (side !== this.side) {
      return;
    }
    const escape = this.graph.escapes.findIndex((each) => each.line === line);
    if (escape >= 0 && escape !== this.finding.selectedIndex) {
      this.finding.selectedIndex = escape;
      this.showEscape();
    }
    const index = this.graph.blocks.findIndex((block) => block.line <= line && line <= block.endLine);
    const node = this.nodes[index];
    if (node && index !== this.selected) {
      this.viewport.bringIntoView(node);
    }
    this.select(node && index);
  }

  private get showsTree(): boolean {
    return this.mode.selectedIndex === 1;
  }

  private escape(): Escape | undefined {
    return this.graph.escapes[this.finding.selectedIndex];
  }

  private render(fresh: boolean): void {
    const { blocks } = this.graph;
    const successors = blocks.map((block) => (this.showsTree ? [] : block.successors.map((edge) => edge.block)));
    if (this.showsTree) {
      blocks.forEach(({ dominator }, index) => dominator !== null && successors[dominator]?.push(index));
    }
    const widths = blocks.map((block, index) => {
      const name = shorten(block.name).length + (block.loopHeader === index ? 2 : 0);
      return Math.max(name * characterWidth, summary(block).length * 5.4, 70) + 20;
    });
    const layout = (this.layout = layOut(successors, widths));
    this.nodes = [];
    this.edges.clear();
    if (!layout) {
      this.viewport.show(svg("text", { class: "refusal" }, ["This graph has too many long edges to draw. Try the dominator tree."]), 460, 20);
      this.viewport.fit();
      return;
    }
    this.nodes = blocks.flatMap((block, index) => (layout.cells[index] ? [this.node(block, index, layout.cells[index])] : []));
    const markers = ["plain", "back", "touching", "escape"].map((style) =>
      svg("marker", { id: style, class: style, viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse", orient: "auto" }, [
        svg("path", { d: "M0 0.5L8 4L0 7.5z" }),
      ]),
    );
    const content = svg("g", {}, [svg("defs", {}, markers), svg("g", {}, this.drawEdges(layout)), svg("g", {}, this.nodes)]);
    this.viewport.show(content, layout.width, layout.height);
    this.select(fresh ? undefined : this.selected);
    this.showEscape();
    if (fresh) {
      this.viewport.fit(readableScale);
      const start = this.nodes[this.escape()?.path.at(-1) ?? 0];
      if (start) {
        this.viewport.bringIntoView(start);
      }
    }
  }

  private node(block: Block, index: number, { x, y, width }: Cell): SVGGElement {
    const { blocks } = this.graph;
    const about = [
      `%${block.name}: ${count(block.instructions, "instruction")}, ${count(block.records, "debug record")}`,
      block.dominator !== null && `immediate dominator %${blocks[block.dominator]?.name ?? ""}`,
      block.loopHeader !== null && `in the loop of %${blocks[block.loopHeader]?.name ?? ""}, depth ${block.loopDepth}`,
      !block.reachable && "unreachable",
    ];
    const box = { x: -width / 2, width, height: cellHeight, rx: 5 };
    const node = svg("g", { class: `block depth${Math.min(block.loopDepth, 3)}`, transform: `translate(${x} ${y})` }, [
      svg("title", {}, [about.filter(Boolean).join("\n")]),
      svg("rect", box),
      svg("text", { class: "name", y: 16 }, [(block.loopHeader === index ? "↻ " : "") + shorten(block.name)]),
      svg("text", { class: "summary", y: 30 }, [summary(block)]),
    ]);
    node.classList.toggle("unreachable", !block.reachable);
    if (!this.showsTree && block.successors.some((edge) => edge.block === index)) {
      node.append(svg("path", { class: "edge back arrow", d: `M${width / 2} 28c22 10 22 -28 0 -18` }));
    }
    onPress(node, () => {
      this.select(index);
      reveal({ side: this.side, line: block.line });
    });
    return node;
  }

  private drawEdges(layout: Layout): SVGElement[] {
    const [tops, bottoms] = [ports(layout.cells, "above"), ports(layout.cells, "below")];
    for (const link of layout.links) {
      const { upper, lower, back } = link;
      const top = { x: bottoms.get(link) ?? upper.x, y: upper.y + cellHeight };
      const bottom = { x: tops.get(link) ?? lower.x, y: lower.y };
      const [from, to, end] = back ? [bottom, top, upper] : [top, bottom, lower];
      const middle = (from.y + to.y) / 2;
      const lead = back ? -5 : 5;
      const onward = end.width === 0 ? `v${back ? -cellHeight : cellHeight}` : "";
      const d = `M${from.x} ${from.y}C${from.x} ${middle} ${to.x} ${middle - lead} ${to.x} ${to.y - lead}V${to.y}${onward}`;
      this.edges.set(link, svg("path", { class: `edge${back ? " back" : ""}${end.width > 0 ? " arrow" : ""}`, d }));
    }
    const labels = this.graph.blocks.flatMap(({ successors }, index) => {
      const cell = layout.cells[index];
      // The labels of a wide switch would lie on top of each other.
      const labelled = this.showsTree || successors.length > 2 ? [] : successors.filter(({ label }) => label !== "");
      return labelled.flatMap(({ block, label }) => {
        const [link] = layout.route(index, block);
        const x = link && (link.back ? tops : bottoms).get(link);
        if (!link || !cell || x === undefined) {
          return [];
        }
        const left = x < cell.x;
        const y = cell.y + (link.back ? -4 : cellHeight + 10);
        return [svg("text", { class: "label", x: x + (left ? -5 : 5), y, "text-anchor": left ? "end" : "start" }, [shorten(label)])];
      });
    });
    return [...this.edges.values(), ...labels];
  }

  private mark(style: string, elements: (Element | undefined)[]): void {
    this.viewport.element.querySelectorAll(`.block.${style}, .edge.${style}`).forEach(({ classList }) => classList.remove(style));
    elements.forEach((element) => element?.classList.add(style));
  }

  private edgesOf(from: number, to: number): (Element | undefined)[] {
    return this.layout?.route(from, to).map((link) => this.edges.get(link)) ?? [];
  }

  private select(index: number | undefined): void {
    const { blocks } = this.graph;
    const block = index === undefined ? undefined : blocks[index];
    this.selected = index;
    const dominators: number[] = [];
    for (let above = block?.dominator ?? null; above !== null; above = blocks[above]?.dominator ?? null) {
      dominators.push(above);
    }
    this.mark("selected", index === undefined ? [] : [this.nodes[index]]);
    this.mark("dominator", dominators.map((each) => this.nodes[each]));
    this.mark("touching", index === undefined ? [] : (block?.successors.flatMap((edge) => this.edgesOf(index, edge.block)) ?? []));
  }

  private showEscape(): void {
    const escape = this.escape();
    const path = escape?.path ?? [];
    const steps = this.showsTree ? [] : path.slice(1).flatMap((to, at) => this.edgesOf(path[at] ?? to, to));
    this.mark("escape", [...path.map((index) => this.nodes[index]), ...steps]);
    this.mark("definition", escape ? [this.nodes[escape.definition]] : []);
    this.viewport.element.querySelectorAll(".role").forEach((role) => role.remove());
    this.explanation.replaceChildren();
    const use = path.at(-1);
    if (!escape || use === undefined) {
      return;
    }
    const link = (label: string, line: number): HTMLElement => {
      const element = html("a", {}, [label]);
      onPress(element, () => reveal({ side: this.side, line }));
      return element;
    };
    this.explanation.append("The marked path reaches ", link("the record", escape.line), " before any ", link(`definition of ${escape.value}`, escape.definitionLine), ".");
    if (use !== escape.definition) {
      this.retitle(escape.definition, "the definition");
    }
    this.retitle(use, use === escape.definition ? "record first" : "the record");
  }

  /** Puts a block's part in the finding where its summary was. */
  private retitle(block: number, role: string): void {
    this.nodes[block]?.append(svg("text", { class: "role", y: 31 }, [role]));
  }
}

connect(new GraphDrawing());
