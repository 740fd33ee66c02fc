// Which stretch of time a trend shows, and in what unit.

/** The most days that are shown in each unit, until the reader asks for more. */
const STRETCHES = new Map([
  ["day", 45],
  ["week", 365],
  ["month", 5 * 365],
  ["year", Infinity],
]);

/** Platforms that differ are never drawn as one, so such a film shows its largest. */
const drawnPlatform = (film) =>
  (film.platforms.length > 1 && film.platforms.find(({ platform }) => platform === address().get("site"))) ||
  (film.sampling === "mixed" ? film.platforms[0] : film);

function periodsOf(film, unit) {
  const platform = drawnPlatform(film).platform ?? null;
  return detailsOf(film)
    .periods.filter((period) => period[0] === unit && period[1] === platform)
    .map(([, , first, last, reviews, leading]) => ({ first, last, reviews, leading, platform }));
}

const periodName = (unit, { first }) => dateOf(first).slice(0, { month: 7, year: 4 }[unit]);
const reviewsIn = (periods) => sum(periods.map((period) => period.reviews));
const within = (periods, first, last) =>
  periods.filter((period) => period.last >= first && period.first <= last);

/** The stretch with the most reviews, without its thin ends. A brief is about the latest. */
function usualStretch(filmsShown, unit) {
  const ofEach = filmsShown.map((film) => periodsOf(film, unit));
  const periods = ofEach.flat().sort((a, b) => a.first - b.first);
  if (!periods.length) return { unit, first: 0, last: 0, drawn: 0, part: 0 };
  let [best, start, held] = [{ held: -1 }, 0, 0];
  periods.forEach((period, end) => {
    held += period.reviews;
    while (period.last - periods[start].first >= STRETCHES.get(unit)) held -= periods[start++].reviews;
    if (held > best.held || report.opening) best = { held, start, end };
  });
  const stretch = periods.slice(best.start, best.end + 1);
  const drawn = stretch.filter((period) => period.leading);
  const kept = drawn.length > 1 && !report.opening ? drawn : stretch;
  const [first, last] = [kept[0].first, kept.at(-1).last];
  const partDrawn = (own) =>
    reviewsIn(within(own, first, last).filter((period) => period.leading)) / reviewsIn(own);
  return {
    unit,
    first,
    last,
    drawn: new Set(drawn.map((period) => period.first)).size,
    part: least(ofEach.map(partDrawn)),
  };
}

/** Unless the address says otherwise, the finest unit that draws a good part of each film's reviews. */
function stretchAsked(filmsShown, asked) {
  const usual = [...STRETCHES.keys()].map((unit) => usualStretch(filmsShown, unit));
  const stretch =
    usual.find(({ unit }) => unit === asked.get("unit")) ??
    usual.find(({ drawn, part }) => drawn > 1 && (part >= 0.4 || report.opening)) ??
    usual.findLast(({ drawn }) => drawn > 1) ??
    usual.find(({ part }) => part >= 0.4) ??
    usual[2];
  return {
    unit: stretch.unit,
    first: dayOf(asked.get("since")) ?? stretch.first,
    last: dayOf(asked.get("until")) ?? stretch.last,
  };
}

function stretchControls(filmsShown) {
  const unit = select(
    "unit",
    [...STRETCHES.keys()].map((each) => [each, say(`by_${each}`)]),
  );
  const [since, until] = [dateInput("since"), dateInput("until")];
  const [first, last] = [
    least(filmsShown.map((film) => film.days[0])),
    greatest(filmsShown.map((film) => film.days[1])),
  ];
  const showAll = () => {
    const [fitting] = [...STRETCHES].find(([, days]) => last - first < 2 * days);
    choose({ unit: fitting, since: dateOf(first), until: dateOf(last) });
  };
  return {
    fields: [
      field(say("period"), unit),
      field(say("filter_from"), since),
      field(say("filter_to"), until),
      html("button", { class: "button", onclick: showAll }, say("all_dates")),
    ],
    show(stretch) {
      setValue(unit, stretch.unit);
      // A date that is half typed is left alone.
      for (const [control, day] of [
        [since, stretch.first],
        [until, stretch.last],
      ]) {
        if (document.activeElement !== control) setValue(control, dateOf(day));
      }
    },
  };
}

function dateTicks(unit, periods) {
  const [first, last] = [periods[0], periods.at(-1)].map((period) => dateOf(period.first).slice(0, 4));
  const skipsYear = first === last && ["day", "week"].includes(unit);
  return periods.map((period) => ({ ...period, name: periodName(unit, period).slice(skipsYear ? 5 : 0) }));
}

const periodFilter = ({ first, last, platform }) => ({ from: dateOf(first), to: dateOf(last), platform });
const pointsOf = (periods, shareOf) =>
  periods.filter(shareOf).map((period) => ({ ...period, share: shareOf(period) }));

/** The figures behind a chart, folded away until they are asked for or printed. */
function numbersBehind() {
  const [details, body] = [html("details", { class: "numbers" }), html("div", {})];
  refill(details, html("summary", {}, say("numbers")), body);
  return { node: details, show: (names, rows) => refill(body, table(names, rows)) };
}
