// What the pictures share: building elements, and the line to the extension.
// Strings become text nodes or attribute values, never markup.

import type { FromPicture, Place, ToPicture } from "../src/pictureData";
import { needsRefresh, noticeOf } from "../src/state";

type Attributes = Record<string, string | number>;
type Child = Node | string;

function fill<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(value));
  }
  for (const child of children) {
    element.append(child);
  }
  return element;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, attributes: Attributes = {}, children: Child[] = []): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(tag: Tag, attributes: Attributes = {}, children: Child[] = []): SVGElementTagNameMap[Tag] {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(label: string, title: string, press: () => void): HTMLButtonElement {
  const element = html("button", { title }, [label]);
  element.addEventListener("click", press);
  return element;
}

/** Makes an element work like a button, for the mouse and the keyboard. */
export function onPress(element: HTMLElement | SVGElement, press: () => void): void {
  element.setAttribute("tabindex", "0");
  element.setAttribute("role", "button");
  element.addEventListener("click", press);
  element.addEventListener("keydown", (event) => (event as KeyboardEvent).key === "Enter" && press());
}

export function legend(entries: Record<string, string>): HTMLElement {
  const items = Object.entries(entries).map(([style, label]) => html("span", {}, [html("i", { class: `swatch ${style}` }), label]));
  return html("footer", {}, items);
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

const host = acquireVsCodeApi();

function send(message: FromPicture): void {
  host.postMessage(message);
}

export function reveal(place: Place): void {
  send({ kind: "reveal", place });
}

export interface Drawing<Data> {
  draw(data: Data, pipeline: string | undefined): void;
  showCursor(place: Place): void;
}

export function connect<Data>(drawing: Drawing<Data>): void {
  const notice = html("div", { class: "notice", role: "status", hidden: "" });
  document.body.prepend(notice);
  window.addEventListener("message", ({ data: message }: MessageEvent<ToPicture<Data>>) => {
    if (message.kind === "cursor") {
      drawing.showCursor(message.place);
    } else if (message.kind === "state") {
      const words = noticeOf(message.state);
      const refresh = button("Refresh", "Draw the function as it is now", () => send({ kind: "refresh" }));
      notice.hidden = words === undefined;
      notice.replaceChildren(html("span", {}, [words ?? ""]), ...(needsRefresh(message.state) ? [refresh] : []));
      document.body.classList.toggle("stale", needsRefresh(message.state));
    } else {
      drawing.draw(message.data, message.pipeline);
    }
  });
  send({ kind: "ready" });
}
