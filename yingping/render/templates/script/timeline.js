// A chart over days: shares as lines, above counts as bars.

const MARGIN = { left: 44, right: 12, top: 10, bottom: 24 };
const [LINES_HEIGHT, GAP, BARS_HEIGHT] = [180, 30, 64];
const WIDEST_BAR = 44;

/**
 * Everything spans the days from the first tick to the last.
 *   lines: {kind, points: [{first, last, share: [value, low?, high?]}]}
 *   bars: {first, last, kind, size, lane, link, label}; `lanes` of them stand side by side.
 */
function timeline(lines, bars, lanes, ticks, barsName) {
  const [first, last] = [ticks[0].first, ticks.at(-1).last];
  const highest = greatest(lines.flatMap(({ points }) => points.map(({ share }) => share.at(-1))));
  const guides = highest >= 0 ? [0, 0.25, 0.5, 0.75, 1] : [];
  const top = [0.04, 0.08, 0.2, 0.4].find((each) => each >= highest) ?? 1;
  const width = Math.max(Math.min(document.querySelector("main").clientWidth - 70, 1040), 300);
  const floor = MARGIN.top + (guides.length && LINES_HEIGHT) + GAP + BARS_HEIGHT;
  const perDay = (width - MARGIN.left - MARGIN.right) / (last - first + 1);
  const x = (day) => MARGIN.left + (day - first) * perDay;
  const middle = (span) => (x(span.first) + x(span.last + 1)) / 2;
  const y = (share) => MARGIN.top + LINES_HEIGHT * (1 - share / top);
  const tallest = greatest([1, ...bars.map(({ size }) => size)]);

  const guide = (height, label) => [
    svg("line", { class: "guide", x1: MARGIN.left, x2: width - MARGIN.right, y1: height, y2: height }),
    svg("text", { x: MARGIN.left - 6, y: height + 4, "text-anchor": "end" }, label),
  ];

  function line({ kind, points }) {
    // A gap in the line is a stretch with too few reviews.
    const steps = points.map(
      (point, place) =>
        `${points[place - 1]?.last + 1 === point.first ? "L" : "M"}${middle(point)} ${y(point.share[0])}`,
    );
    const intervals = points
      .filter(({ share }) => share.length > 1)
      .map((point) => `M${middle(point)} ${y(point.share[1])}V${y(point.share[2])}`);
    return svg(
      "g",
      { class: `line ${kind}` },
      svg("path", { class: "interval", d: intervals.join("") }),
      svg("path", { d: steps.join("") }),
      points.map((point) => svg("circle", { cx: middle(point), cy: y(point.share[0]), r: 3 })),
    );
  }

  function bar({ kind, size, lane, link, label, ...span }) {
    const room = x(span.last + 1) - x(span.first);
    const thickness = Math.max(Math.min((room * 0.8) / lanes, WIDEST_BAR), 1);
    const left = middle(span) + (lane - lanes / 2) * thickness;
    const height = size && Math.max((BARS_HEIGHT * size) / tallest, 1);
    const reach = { x: x(span.first) + (room * lane) / lanes, y: 0, width: room / lanes, height: floor };
    // The table of numbers has the same links, for the keyboard.
    return svg(
      "a",
      { href: link, tabindex: -1 },
      svg("title", {}, label),
      svg("rect", { class: "reach", ...reach }),
      svg("rect", { class: kind, x: left, y: floor - height, width: thickness, height }),
    );
  }

  let free = 0;
  const labels = ticks.map(({ name, ...span }) => {
    const half = name.length * 3.6 + 8;
    if (middle(span) - half < free || middle(span) + half - 8 > width) return null;
    free = middle(span) + half;
    return svg("text", { x: middle(span), y: floor + 17, "text-anchor": "middle" }, name);
  });

  return svg(
    "svg",
    {
      class: "timeline",
      viewBox: `0 0 ${width} ${floor + MARGIN.bottom}`,
      role: "img",
      "aria-label": say("over_time"),
    },
    guides.map((part) => guide(y(part * top), percent(part * top))),
    guide(floor, "0"),
    guide(floor - BARS_HEIGHT, count(tallest)),
    svg("text", { x: width - MARGIN.right, y: floor - BARS_HEIGHT - 5, "text-anchor": "end" }, barsName),
    labels,
    lines.map(line),
    bars.map(bar),
  );
}
