// Draws the part of the heat map that is in view.

import { percent } from "./format.js";

/** @typedef {import("./map_layout.js").Block} Block */
/** @typedef {import("./map_layout.js").Cell} Cell */
/** @typedef {import("./map_layout.js").Layout} Layout */
/** @typedef {ReturnType<typeof readPalette>} Palette */

/**
 * @typedef {object} Scene
 * @property {Layout} layout
 * @property {string} resource
 * @property {string} nameless The title of the block whose nodes have no group.
 * @property {string[]} marked The names of the nodes to outline.
 * @property {{top: number, width: number, height: number}} view
 */

const SHADES = 32;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 */
export function paint(canvas, scene) {
  const { layout, view } = scene;
  const context = canvas.getContext("2d");
  if (!context) {
    return;
  }
  canvas.width = Math.round(view.width * devicePixelRatio);
  canvas.height = Math.round(view.height * devicePixelRatio);
  canvas.style.width = `${view.width}px`;
  canvas.style.height = `${view.height}px`;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.translate(0, -view.top);

  const palette = readPalette(canvas);
  /** @param {{y: number}} part */
  const inView = ({ y }) => y > view.top - 2 * layout.pitch && y < view.top + view.height;
  layout.blocks.filter(inView).forEach((block) => paintTitle(context, block, scene, palette));
  layout.cells.filter(inView).forEach((cell) => paintCell(context, cell, scene, palette));
}

/** @param {Element} styled */
function readPalette(styled) {
  const style = getComputedStyle(styled);
  /** @param {string} name */
  const colour = (name) => style.getPropertyValue(`--${name}`).trim();
  const [idle, half, full] = ["heat-idle", "heat-half", "heat-full"].map(colour);
  const heat = Array.from({ length: SHADES + 1 }, (_, shade) => {
    const along = (2 * shade) / SHADES;
    return along < 1 ? mix(idle, half, along) : mix(half, full, along - 1);
  });
  return {
    heat,
    font: style.fontFamily,
    text: colour("text"),
    muted: colour("muted"),
    line: colour("line"),
    panel: colour("panel"),
    reserved: colour("waiting-mark"),
    cordoned: colour("bad"),
  };
}

/**
 * @param {string} from As #rrggbb.
 * @param {string} to Likewise.
 * @param {number} share
 */
function mix(from, to, share) {
  const channels = [1, 3, 5].map((start) => {
    const [a, b] = [from, to].map((colour) => parseInt(colour.slice(start, start + 2), 16));
    return Math.round(a + (b - a) * share);
  });
  return `rgb(${channels.join(" ")})`;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Block} block
 * @param {Scene} scene
 * @param {Palette} palette
 */
function paintTitle(context, block, { resource, nameless }, palette) {
  /** @param {"used" | "allocatable"} field */
  const sum = (field) =>
    block.cells.reduce((all, { node }) => all + (node[field][resource] || 0), 0);
  const usage = sum("allocatable") > 0 ? percent(sum("used"), sum("allocatable")) : "";
  const baseline = block.y + 13;

  context.font = `600 11px ${palette.font}`;
  const room = block.width - context.measureText(` ${usage} `).width;
  const title = shorten(context, block.name || nameless, room);
  const titleWidth = context.measureText(`${title}  `).width;
  context.fillStyle = palette.text;
  context.fillText(title, block.x, baseline);
  context.font = `11px ${palette.font}`;
  context.fillStyle = palette.muted;
  context.fillText(usage, block.x + titleWidth, baseline);
}

/**
 * Keeps the end, which is where the names of racks and zones differ.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} room
 */
function shorten(context, text, room) {
  let shown = text;
  for (let cut = 1; cut < text.length && context.measureText(shown).width > room; cut++) {
    shown = `…${text.slice(cut)}`;
  }
  return shown;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Cell} cell
 * @param {Scene} scene
 * @param {Palette} palette
 */
function paintCell(context, { node, x, y }, { layout, resource, marked }, palette) {
  const size = layout.pitch - (layout.pitch > 12 ? 2 : 1);
  /** @type {(colour: string, width: number, inset?: number) => void} */
  const outline = (colour, width, inset = 0) => {
    const edge = inset + width / 2;
    context.strokeStyle = colour;
    context.lineWidth = width;
    context.strokeRect(x + edge, y + edge, size - 2 * edge, size - 2 * edge);
  };
  /** @type {(colour: string, width: number) => void} */
  const slash = (colour, width) => {
    context.strokeStyle = colour;
    context.lineWidth = width;
    context.beginPath();
    context.moveTo(x + 1, y + size - 1);
    context.lineTo(x + size - 1, y + 1);
    context.stroke();
  };

  if (node.allocatable[resource] > 0) {
    const share = (node.used[resource] || 0) / node.allocatable[resource];
    context.fillStyle = palette.heat[Math.min(Math.ceil(share * SHADES), SHADES)];
    context.fillRect(x, y, size, size);
  } else {
    outline(palette.line, 1);
  }
  if (node.unschedulable) {
    // The wider line sets the mark off from any shade.
    slash(palette.panel, size / 4);
    slash(palette.cordoned, 1.5);
  }
  if (node.reserved) {
    outline(palette.reserved, size > 8 ? 2 : 1.5);
  }
  if (marked.includes(node.name)) {
    outline(palette.text, 2);
    outline(palette.panel, 1, 2);
  }
}
