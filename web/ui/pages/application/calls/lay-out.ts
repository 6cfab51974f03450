// Where the boxes and arrows of the picture go. It is loaded on demand, with its library.
import { Graph, layout } from '@dagrejs/dagre';
import type { Neighbour } from './neighbours.js';

interface Point {
  x: number;
  y: number;
}

export interface Frame {
  left: number;
  top: number;
  width: number;
  height: number;
}

export interface Placed {
  neighbour: Neighbour;
  frame: Frame;
  /** The arrow, as an SVG path. */
  path: string;
  /** Above the arrow, at the neighbour's end. */
  label: Point & { 'text-anchor': string };
}

export interface Layout {
  width: number;
  height: number;
  own: Frame;
  placed: Placed[];
}

/** Below this, three columns fit only if the arrows are short and bare. */
const ROOMY = 640;
const WIDEST_BOX = 250;

function curve(from: Point, to: Point): string {
  const middle = (from.x + to.x) / 2;
  return `L${from.x} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${to.x} ${to.y}`;
}

/** Callers at the left and callees at the right, so one that is both has two boxes and no arrow turns back. */
export function layOut(callers: readonly Neighbour[], callees: readonly Neighbour[], room: number): Layout {
  const isRoomy = room >= ROOMY;
  const gaps = Number(callers.length > 0) + Number(callees.length > 0);
  // An arrow runs straight for a little beside its neighbour, to carry the port.
  const [ranksep, straight] = isRoomy ? [140, 52] : [22, 0];
  const size = { width: Math.min(WIDEST_BOX, (room - gaps * ranksep) / (gaps + 1)), height: 54 };
  const graph = new Graph().setGraph({
    rankdir: 'LR',
    ranksep,
    nodesep: 10,
    edgesep: 0,
  });
  graph.setNode('own', { ...size });
  const neighbours = [...callers, ...callees];
  for (const at of neighbours.keys()) {
    graph.setNode(`n${at}`, { ...size });
    if (at < callers.length) graph.setEdge(`n${at}`, 'own', {});
    else graph.setEdge('own', `n${at}`, {});
  }
  layout(graph, { disableOptimalOrderHeuristic: true });

  function frameOf(name: string): Frame {
    const { x, y } = graph.node(name) as Point;
    return { left: x - size.width / 2, top: y - size.height / 2, ...size };
  }
  const leftOf = ({ left, top, height }: Frame): Point => ({ x: left, y: top + height / 2 });
  const rightOf = (frame: Frame): Point => ({ ...leftOf(frame), x: frame.left + frame.width });

  const own = frameOf('own');
  const placed = neighbours.map((neighbour, at): Placed => {
    const frame = frameOf(`n${at}`);
    const isCaller = at < callers.length;
    const [from, to] = isCaller ? [rightOf(frame), leftOf(own)] : [rightOf(own), leftOf(frame)];
    const bend = isCaller ? { x: from.x + straight, y: from.y } : { x: to.x - straight, y: to.y };
    const path = `M${from.x} ${from.y}${isCaller ? curve(bend, to) : curve(from, bend)}L${to.x} ${to.y}`;
    const label = { x: isCaller ? from.x + 6 : to.x - 10, y: bend.y - 6, 'text-anchor': isCaller ? 'start' : 'end' };
    return { neighbour, frame, path, label };
  });
  const { width, height } = graph.graph() as Frame;
  return { width, height, own, placed };
}
