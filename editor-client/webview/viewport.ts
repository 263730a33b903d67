// A scrolling window onto an SVG drawing, with zoom and drag.

import { html, svg } from "./page";

const margin = 24;

export class Viewport {
  private readonly canvas = svg("svg");
  readonly element = html("main", { class: "viewport" }, [this.canvas]);
  private size = { width: 0, height: 0 };
  private scale = 1;

  constructor() {
    this.element.addEventListener(
      "wheel",
      (event) => {
        if (event.ctrlKey || event.metaKey) {
          event.preventDefault();
          this.zoom(Math.exp(-event.deltaY / 300), event);
        }
      },
      { passive: false },
    );
    this.element.addEventListener("pointermove", ({ buttons, movementX, movementY, target }) => {
      if (buttons === 1 && target !== this.element) {
        this.element.scrollBy(-movementX, -movementY);
      }
    });
  }

  show(content: SVGElement, width: number, height: number): void {
    this.size = { width: width + 2 * margin, height: height + 2 * margin };
    this.canvas.setAttribute("viewBox", `${-margin} ${-margin} ${this.size.width} ${this.size.height}`);
    this.canvas.replaceChildren(content);
    this.setScale(this.scale);
  }

  /** Shows the whole drawing, or as much as fits at the scale `least`. */
  fit(least = 0): void {
    const { clientWidth, clientHeight } = this.element;
    this.setScale(Math.max(least, Math.min(1.15, (clientWidth - 4) / this.size.width, (clientHeight - 4) / this.size.height)));
  }

  /** Keeps the point under the pointer, or else the middle, where it is. */
  zoom(factor: number, pointer?: { clientX: number; clientY: number }): void {
    const frame = this.element.getBoundingClientRect();
    const { clientX, clientY } = pointer ?? { clientX: frame.x + frame.width / 2, clientY: frame.y + frame.height / 2 };
    const before = this.canvas.getBoundingClientRect();
    this.setScale(Math.min(3, Math.max(0.01, this.scale * factor)));
    const after = this.canvas.getBoundingClientRect();
    const growth = after.width / before.width;
    this.element.scrollBy(after.x + (clientX - before.x) * growth - clientX, after.y + (clientY - before.y) * growth - clientY);
  }

  bringIntoView(element: Element): void {
    const [box, frame] = [element.getBoundingClientRect(), this.element.getBoundingClientRect()];
    if (box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom) {
      element.scrollIntoView({ block: "center", inline: "center" });
    }
  }

  private setScale(scale: number): void {
    this.scale = scale;
    this.canvas.setAttribute("width", String(this.size.width * scale));
    this.canvas.setAttribute("height", String(this.size.height * scale));
  }
}
