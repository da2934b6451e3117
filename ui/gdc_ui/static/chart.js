import { clock } from "./language.js";

const [WIDTH, LEFT, RIGHT, TOP, BOTTOM] = [260, 34, 6, 7, 17];

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** Lines over time. Each series is {className, points: [[seconds, value, low, high]], target}; the last two are optional. */
export function chart({ label, series, seconds, top, height, format }) {
  const x = (time) => LEFT + (WIDTH - LEFT - RIGHT) * Math.min(1, time / seconds);
  const y = (value) => height - BOTTOM - ((height - BOTTOM - TOP) * Math.min(top, Math.max(0, value))) / top;
  const level = (value, className) =>
    shape("line", { class: className, x1: x(0), x2: x(seconds), y1: y(value), y2: y(value) });
  const text = (words, left, down, anchor) => shape("text", { x: left, y: down, "text-anchor": anchor }, words);
  const path = (points, index) => points.map((point) => `${x(point[0])},${y(point[index])}`).join(" ");
  return shape("svg", { class: "chart", viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": label },
    ...[0, top].flatMap((value) => [level(value, "grid"), text(format(value), LEFT - 5, y(value) + 3, "end")]),
    text("0:00", x(0), height - 3, "start"),
    text(clock(seconds), x(seconds), height - 3, "end"),
    ...series.map(({ className = "", points, target }) => shape("g", { class: className },
      ...(target === undefined ? [] : [level(target, "target")]),
      ...(points[0]?.length > 2 ? [shape("polygon", { points: `${path(points, 2)} ${path(points.toReversed(), 3)}` })] : []),
      shape("polyline", { points: path(points, 1) }),
      ...points.map(([time, value]) => shape("circle", { cx: x(time), cy: y(value), r: 2 })))));
}
