// Where each node goes on the heat map: a block of square cells for each group, in rows of blocks.

/** @typedef {import("./types.js").ClusterNode} ClusterNode */
/** @typedef {{node: ClusterNode, x: number, y: number}} Cell */
/** @typedef {{name: string, x: number, y: number, width: number, cells: Cell[]}} Block */
/** @typedef {{blocks: Block[], cells: Cell[], pitch: number, height: number}} Layout */

export const TITLE_HEIGHT = 19;
const BLOCK_GAP = 14;
const NARROWEST_BLOCK = 96;
const COMFORTABLE_HEIGHT = 300;
/** From one cell to the next, in pixels. The largest that keeps the map comfortable is taken. */
const PITCHES = [44, 34, 28, 24, 20, 17, 14, 12, 10, 8, 6];

const { compare } = new Intl.Collator("en", { numeric: true });

/**
 * @param {ClusterNode[]} nodes
 * @returns {[string, ClusterNode[]][]} In order of name, and last those with no group, as "".
 */
export function groupNodes(nodes) {
  /** @type {Map<string, ClusterNode[]>} */
  const groups = new Map();
  for (const node of [...nodes].sort((a, b) => compare(a.name, b.name))) {
    const members = groups.get(node.group || "") || [];
    members.push(node);
    groups.set(node.group || "", members);
  }
  return [...groups].sort(([a], [b]) => Number(!a) - Number(!b) || compare(a, b));
}

/**
 * @param {[string, ClusterNode[]][]} groups
 * @param {number} width
 * @returns {Layout}
 */
export function layOut(groups, width) {
  const mostAcross = Math.max(Math.floor((width + BLOCK_GAP) / (NARROWEST_BLOCK + BLOCK_GAP)), 1);
  const across = evenly(groups.length, mostAcross);
  const stride = Math.floor((width + BLOCK_GAP) / across);

  let layout = place(groups, across, stride, PITCHES[0]);
  for (let i = 1; i < PITCHES.length && layout.height > COMFORTABLE_HEIGHT; i++) {
    layout = place(groups, across, stride, PITCHES[i]);
  }
  return layout;
}

/**
 * How many to put in a row, so that the rows are few and the last is as full as it can be.
 * @param {number} count
 * @param {number} most
 */
function evenly(count, most) {
  return count > 0 ? Math.ceil(count / Math.ceil(count / most)) : 1;
}

/**
 * @param {[string, ClusterNode[]][]} groups
 * @param {number} across Blocks in a row.
 * @param {number} stride From one block to the next.
 * @param {number} pitch
 * @returns {Layout}
 */
function place(groups, across, stride, pitch) {
  const width = stride - BLOCK_GAP;
  const mostColumns = Math.max(Math.floor(width / pitch), 1);
  let top = 0;
  let height = 0;
  const blocks = groups.map(([name, nodes], index) => {
    const columns = evenly(nodes.length, mostColumns);
    const left = (index % across) * stride;
    if (index > 0 && left === 0) {
      top = height + BLOCK_GAP / 2;
    }
    const cells = nodes.map((node, rank) => ({
      node,
      x: left + (rank % columns) * pitch,
      y: top + TITLE_HEIGHT + Math.floor(rank / columns) * pitch,
    }));
    height = Math.max(height, cells[cells.length - 1].y + pitch);
    return { name, x: left, y: top, width, cells };
  });
  return { blocks, cells: blocks.flatMap((block) => block.cells), pitch, height };
}

/**
 * @param {Layout} layout
 * @param {number} x
 * @param {number} y
 */
export function cellAt({ cells, pitch }, x, y) {
  /** @param {number} offset */
  const isWithin = (offset) => offset >= 0 && offset < pitch;
  return cells.find((cell) => isWithin(x - cell.x) && isWithin(y - cell.y));
}

/**
 * The cell that a key leads to: the same one at an edge, and none if the key is not for moving.
 * @param {Layout} layout
 * @param {Cell} from
 * @param {string} key
 * @returns {Cell | undefined}
 */
export function cellAfterKey({ blocks, cells }, from, key) {
  /** @param {number} step */
  const firstOfBlock = (step) => {
    const block = blocks[blocks.findIndex((each) => each.cells.includes(from)) + step];
    return block ? block.cells[0] : from;
  };
  switch (key) {
    case "ArrowLeft":
      return cells[cells.indexOf(from) - 1] || from;
    case "ArrowRight":
      return cells[cells.indexOf(from) + 1] || from;
    case "ArrowUp":
      return nearest(cells.filter((cell) => cell.y < from.y), from);
    case "ArrowDown":
      return nearest(cells.filter((cell) => cell.y > from.y), from);
    case "PageUp":
      return firstOfBlock(-1);
    case "PageDown":
      return firstOfBlock(1);
    case "Home":
      return cells[0];
    case "End":
      return cells[cells.length - 1];
    default:
      return undefined;
  }
}

/**
 * @param {Cell[]} cells
 * @param {Cell} from
 */
function nearest(cells, from) {
  /** @param {Cell} cell Straying sideways counts for more, so that a move keeps its column. */
  const distance = (cell) => Math.abs(cell.y - from.y) + 4 * Math.abs(cell.x - from.x);
  const first = cells[0] || from;
  return cells.reduce((best, cell) => (distance(cell) < distance(best) ? cell : best), first);
}
