// A layered drawing of a directed graph, after Sugiyama: rank, order by barycentre, then place.
// Long edges with one target share a lane, which keeps a switch with hundreds of cases readable and
// the work near linear. Nothing recurses.

export interface Cell {
  rank: number;
  /** The centre. */
  x: number;
  /** The top. */
  y: number;
  /** Zero for a point of a lane. */
  width: number;
  above: Link[];
  below: Link[];
}

/** Joins cells of neighbouring ranks. On a link that goes `back`, control flows upward. */
export interface Link {
  upper: Cell;
  lower: Cell;
  back: boolean;
}

export interface Layout {
  /** One for each node. */
  cells: Cell[];
  links: Link[];
  width: number;
  height: number;
  /** The links that draw the edge, from its source on. None for an edge from a node to itself. */
  route(from: number, to: number): Link[];
}

export const cellHeight = 38;
const cellLimit = 150_000;
const nodeGap = 24;
const laneGap = 12;
const orderingSweeps = 6;
const placingSweeps = 36;
/** Holds a cell with no links where it is. */
const inertia = 1e-6;

/** Gives nothing for a graph whose drawing would pass `cellLimit`. */
export function layOut(successors: number[][], widths: number[]): Layout | undefined {
  const cells = widths.map((width): Cell => ({ rank: 0, x: 0, y: 0, width, above: [], below: [] }));
  const targets = new Map(cells.map((cell, node) => [cell, [...new Set(successors[node])].flatMap((other) => cells[other] ?? [])]));
  const order = rank(cells, targets);
  const layers: Cell[][] = [];
  const links: Link[] = [];
  const entries = new Map(cells.map((cell) => [cell, new Map<Cell, Link>()]));
  // A lane's points, nearest the target first.
  const lanes = new Map(cells.map((cell) => [cell, { forward: [] as Cell[], back: [] as Cell[] }]));
  let size = cells.length;

  const join = (from: Cell, to: Cell, back: boolean): Link => {
    const link = back ? { upper: to, lower: from, back } : { upper: from, lower: to, back };
    link.upper.below.push(link);
    link.lower.above.push(link);
    links.push(link);
    return link;
  };
  for (const source of order) {
    (layers[source.rank] ??= []).push(source);
    for (const target of targets.get(source) ?? []) {
      if (target === source) {
        continue;
      }
      const back = target.rank < source.rank;
      const lane = lanes.get(target)?.[back ? "back" : "forward"] ?? [];
      const between = Math.abs(target.rank - source.rank) - 1;
      while (lane.length < between) {
        const point: Cell = { rank: target.rank + (back ? 1 : -1) * (lane.length + 1), x: 0, y: 0, width: 0, above: [], below: [] };
        (layers[point.rank] ??= []).push(point);
        join(point, lane.at(-1) ?? target, back);
        lane.push(point);
        if (++size > cellLimit) {
          return undefined;
        }
      }
      entries.get(source)?.set(target, join(source, lane[between - 1] ?? target, back));
    }
  }

  reduceCrossings(layers);
  place(layers);
  straighten([...lanes.values()].flatMap(({ forward, back }) => [forward, back]), layers);
  const width = alignLeft(layers.flat());
  const route = (from: number, to: number): Link[] => {
    const [source, target] = [cells[from], cells[to]];
    const path: Link[] = [];
    for (let link = source && target && entries.get(source)?.get(target); link; ) {
      path.push(link);
      const next: Cell = link.back ? link.upper : link.lower;
      link = next === target ? undefined : (link.back ? next.above : next.below)[0];
    }
    return path;
  };
  return { cells, links, width, height: stack(layers), route };
}

/** Ranks by the longest path that takes no retreating edge. Returns the cells in reverse postorder. */
function rank(cells: Cell[], targets: Map<Cell, Cell[]>): Cell[] {
  const seen = new Set<Cell>();
  const postorder: Cell[] = [];
  for (const root of cells) {
    const path = seen.has(root) ? [] : [{ cell: root, waiting: [...(targets.get(root) ?? [])] }];
    seen.add(root);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const next = top.waiting.pop();
      if (!next) {
        postorder.push(top.cell);
        path.pop();
      } else if (!seen.has(next)) {
        seen.add(next);
        path.push({ cell: next, waiting: [...(targets.get(next) ?? [])] });
      }
    }
  }
  const order = postorder.reverse();
  const done = new Set<Cell>();
  for (const cell of order) {
    done.add(cell);
    for (const target of targets.get(cell) ?? []) {
      if (!done.has(target)) {
        target.rank = Math.max(target.rank, cell.rank + 1);
      }
    }
  }
  return order;
}

/** Here `x` stands for the position in the layer. */
function reduceCrossings(layers: Cell[][]): void {
  const number = (layer: Cell[]): void => layer.forEach((cell, index) => (cell.x = (index + 0.5) / layer.length));
  layers.forEach(number);
  for (let sweep = 0; sweep <= orderingSweeps; sweep++) {
    const down = sweep % 2 === 0;
    for (const layer of down ? layers : layers.toReversed()) {
      for (const cell of layer) {
        const neighbours = down ? cell.above.map(({ upper }) => upper) : cell.below.map(({ lower }) => lower);
        if (neighbours.length > 0) {
          cell.x = neighbours.reduce((sum, { x }) => sum + x, 0) / neighbours.length;
        }
      }
      number(layer.sort((left, right) => left.x - right.x));
    }
  }
}

/** Draws each cell toward its neighbours, lanes most strongly so that they run straight. */
function place(layers: Cell[][]): void {
  for (let sweep = 0; sweep <= placingSweeps; sweep++) {
    for (const layer of sweep % 2 === 0 ? layers : layers.toReversed()) {
      settle(layer, sweep);
    }
  }
}

function distance(left: Cell, right: Cell): number {
  return (left.width + right.width) / 2 + (left.width > 0 || right.width > 0 ? nodeGap : laneGap);
}

/** Makes each lane vertical for as long as its neighbours leave room. */
function straighten(lanes: Cell[][], layers: Cell[][]): void {
  const positions = new Map(layers.flatMap((layer) => layer.map((cell, index) => [cell, index] as const)));
  for (const lane of lanes) {
    let [run, least, most] = [[] as Cell[], -Infinity, Infinity];
    const finish = (): void => {
      const x = Math.min(most, Math.max(least, run[run.length >> 1]?.x ?? 0));
      run.forEach((point) => (point.x = x));
      [run, least, most] = [[], -Infinity, Infinity];
    };
    for (const point of lane) {
      const index = positions.get(point) ?? 0;
      const [left, right] = [layers[point.rank]?.[index - 1], layers[point.rank]?.[index + 1]];
      const from = left ? left.x + distance(left, point) : -Infinity;
      const to = right ? right.x - distance(point, right) : Infinity;
      if (from > most || to < least) {
        finish();
      }
      run.push(point);
      [least, most] = [Math.max(least, from), Math.min(most, to)];
    }
    finish();
  }
}

/** Returns the width. */
function alignLeft(all: Cell[]): number {
  const left = all.reduce((least, { x, width }) => Math.min(least, x - width / 2), Infinity);
  all.forEach((cell) => (cell.x -= left));
  return all.reduce((most, { x, width }) => Math.max(most, x + width / 2), 0);
}

/** Leaves more room under a layer whose links run far sideways, so that they stay apart. Returns the height. */
function stack(layers: Cell[][]): number {
  let [y, bottom] = [0, 0];
  for (const layer of layers) {
    layer.forEach((cell) => (cell.y = y));
    const run = layer.flatMap(({ below }) => below).reduce((most, { upper, lower }) => Math.max(most, Math.abs(upper.x - lower.x)), 0);
    bottom = y + cellHeight;
    y = bottom + 32 + Math.min(90, run / 14);
  }
  return bottom;
}

/**
 * The least-squares positions that keep the layer's order and gaps, by pooling adjacent violators.
 * Later sweeps weigh a link less the longer it is, so that one far neighbour does not skew a chain.
 */
function settle(layer: Cell[], sweep: number): void {
  const pools: { first: number; weight: number; sum: number }[] = [];
  const offsets: number[] = [];
  let offset = 0;
  layer.forEach((cell, index) => {
    const previous = layer[index - 1];
    if (previous) {
      offset += distance(previous, cell);
    }
    offsets.push(offset);
    const pool = { first: index, weight: inertia, sum: inertia * (cell.x - offset) };
    for (const { upper, lower } of sweep === 0 ? cell.above : [...cell.above, ...cell.below]) {
      const strength = upper.width === 0 && lower.width === 0 ? 4 : upper.width > 0 && lower.width > 0 ? 2 : 0.5;
      const weight = sweep < placingSweeps / 3 ? strength : strength / Math.hypot(upper.x - lower.x, 8);
      pool.weight += weight;
      pool.sum += weight * ((upper === cell ? lower : upper).x - offset);
    }
    for (let last = pools.at(-1); last && last.sum / last.weight > pool.sum / pool.weight; last = pools.at(-1)) {
      pools.pop();
      pool.first = last.first;
      pool.weight += last.weight;
      pool.sum += last.sum;
    }
    pools.push(pool);
  });
  pools.forEach(({ first, weight, sum }, index) => {
    layer.slice(first, pools[index + 1]?.first).forEach((cell, at) => (cell.x = sum / weight + (offsets[first + at] ?? 0)));
  });
}
