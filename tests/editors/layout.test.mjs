import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { client, requireFromClient } from "./sandbox.mjs";

const bundle = requireFromClient("esbuild").buildSync({ entryPoints: [join(client, "webview/layout.ts")], format: "esm", write: false });
const { layOut } = await import(`data:text/javascript,${encodeURIComponent(bundle.outputFiles[0].text)}`);

test("in any graph, no two cells overlap and each edge is drawn from its source to its target", () => {
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  for (let round = 0; round < 300; round++) {
    const size = 1 + below(30);
    const successors = Array.from({ length: size }, () => Array.from({ length: below(4) }, () => below(size)));
    const layout = layOut(successors, successors.map(() => 40 + below(100)));
    const cells = [...new Set([...layout.cells, ...layout.links.flatMap(({ upper, lower }) => [upper, lower])])];
    cells.sort((left, right) => left.y - right.y || left.x - right.x);
    cells.slice(1).forEach((cell, index) => {
      const left = cells[index];
      assert.ok(left.y < cell.y || left.x + left.width / 2 < cell.x - cell.width / 2, `overlap in round ${round}`);
    });
    successors.forEach((targets, from) => {
      for (const to of targets) {
        let at = layout.cells[from];
        for (const { upper, lower, back } of layout.route(from, to)) {
          assert.ok(upper.y < lower.y && at === (back ? lower : upper), `broken edge in round ${round}`);
          at = back ? upper : lower;
        }
        assert.ok(at === layout.cells[to], `stray edge in round ${round}`);
      }
    });
  }
});

test("a long chain of early exits shares one lane", () => {
  const size = 10_000;
  const successors = Array.from({ length: size }, (_, block) => (block + 1 < size ? [block + 1, size - 1] : []));
  assert.ok(layOut(successors, successors.map(() => 80)).links.length < 3 * size);
});

test("a graph with a quadratic drawing is refused", () => {
  const size = 4000;
  const successors = Array.from({ length: size }, (_, block) => (block < size / 2 ? [block + 1, size - 1 - block] : block + 1 < size ? [block + 1] : []));
  assert.equal(layOut(successors, successors.map(() => 80)), undefined);
});
