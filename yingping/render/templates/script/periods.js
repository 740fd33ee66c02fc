// Which stretch of time a trend shows, and in what unit.

/** The most days that are shown in each unit, until the reader asks for more. */
const STRETCHES = new Map([
  ["day", 45],
  ["week", 365],
  ["month", 5 * 365],
  ["year", Infinity],
]);

const RELEASE_SPANS = [7, 14, 30, 60, 90];
const USUAL_SPAN = 14;

/** What is drawn of a film: itself, or platforms. Those that differ are never drawn as one. */
function seriesOf(film, site) {
  const apart = film.platforms.filter(({ platform }) => !site || platform === site);
  return (site || film.sampling === "mixed" ? apart : [film]).map((part) => {
    const platform = (film.platforms.length > 1 && part.platform) || null;
    const periods = detailsOf(film)
      .periods.filter((period) => period[1] === platform)
      .map(([unit, , first, last, reviews, shares]) => {
        const filters = { from: dateOf(first), to: dateOf(last), platform };
        return { unit, first, last, reviews, shares, filters };
      });
    return { film, part, periods, name: separated([film.title, part.name]).join("") };
  });
}

const periodsOf = (series, unit) => series.periods.filter((period) => period.unit === unit);
const periodName = (unit, { first }) => dateOf(first).slice(0, { month: 7, year: 4 }[unit]);
const reviewsIn = (periods) => sum(periods.map((period) => period.reviews));
const within = (periods, first, last) =>
  periods.filter((period) => period.last >= first && period.first <= last);

/** The stretch with the most reviews, without its thin ends. A brief is about the latest. */
function usualStretch(series, unit) {
  const ofEach = series.map((each) => periodsOf(each, unit));
  const periods = ofEach.flat().sort((a, b) => a.first - b.first);
  if (!periods.length) return { unit, first: 0, last: 0, drawn: 0, part: 0 };
  let [best, start, held] = [{ held: -1 }, 0, 0];
  periods.forEach((period, end) => {
    held += period.reviews;
    while (period.last - periods[start].first >= STRETCHES.get(unit)) held -= periods[start++].reviews;
    if (held > best.held || report.opening) best = { held, start, end };
  });
  const stretch = periods.slice(best.start, best.end + 1);
  const drawn = stretch.filter((period) => period.shares);
  const kept = drawn.length > 1 && !report.opening ? drawn : stretch;
  const [first, last] = [kept[0].first, kept.at(-1).last];
  const partDrawn = (own) =>
    reviewsIn(within(own, first, last).filter((period) => period.shares)) / reviewsIn(own);
  return {
    unit,
    first,
    last,
    drawn: new Set(drawn.map((period) => period.first)).size,
    // A sample that was drawn by rating has no shares in any unit, so it has no say here.
    part: least(ofEach.filter((_, at) => series[at].part.sampling !== "quota").map(partDrawn)),
  };
}

/** Unless the address says otherwise, the finest unit that draws a good part of each film's reviews. */
function byDate(series, asked) {
  const usual = [...STRETCHES.keys()].map((unit) => usualStretch(series, unit));
  const { unit, ...stretch } =
    usual.find(({ unit }) => unit === asked.get("unit")) ??
    usual.find(({ drawn, part }) => drawn > 1 && (part >= 0.4 || report.opening)) ??
    usual.findLast(({ drawn }) => drawn > 1) ??
    usual.find(({ part }) => part >= 0.4) ??
    usual[2];
  const [first, last] = [
    dayOf(asked.get("since")) ?? stretch.first,
    dayOf(asked.get("until")) ?? stretch.last,
  ];
  const shown = series.map((each) =>
    within(periodsOf(each, unit), first, last).map((period) => ({
      ...period,
      name: periodName(unit, period),
    })),
  );
  const skipsYear = dateOf(first).slice(0, 4) === dateOf(last).slice(0, 4) && ["day", "week"].includes(unit);
  const ticks = shown.flat().map((period) => ({ ...period, name: period.name.slice(skipsYear ? 5 : 0) }));
  const dated = reviewsIn(series.flatMap((each) => periodsOf(each, unit)));
  return {
    shown,
    ticks: ticks.sort((a, b) => a.first - b.first),
    choices: { align: "date", unit, since: dateOf(first), until: dateOf(last) },
    note: say("trend_note", {
      unit: say(`by_${unit}`),
      dates: dateRange(first, last),
      shown: reviewsIn(ticks),
      dated,
    }),
  };
}

/** Each day's `first` and `last` are moved onto an axis that starts at its film's release. */
function sinceRelease(series, asked) {
  const days = RELEASE_SPANS.find((n) => n === Number(asked.get("days"))) ?? USUAL_SPAN;
  const start = (film) => dayOf(asked.get(`day1.${film.key}`)) ?? film.release;
  const ticks = Array.from({ length: days }, (_, day) => ({
    first: day,
    last: day,
    name: say("day_n", { n: day + 1 }),
  }));
  const shown = series.map(({ film, ...each }) =>
    within(periodsOf(each, "day"), start(film), start(film) + days - 1).map((period) => ({
      ...period,
      ...ticks[period.first - start(film)],
    })),
  );
  const starts = Object.fromEntries(series.map(({ film }) => [`day1.${film.key}`, dateOf(start(film))]));
  const guesses = new Set(series.map(({ film }) => `${film.title} ${dateOf(start(film))}`));
  return {
    shown,
    ticks,
    choices: { align: "release", days: String(days), ...starts },
    note: say("release_note", { guesses: [...guesses].join(say("between_items")) }),
  };
}

/** A brief is about the latest dates, if its films have them in common. */
function linedUp(series, asked, hasRivals) {
  const [calendar, align] = [byDate(series, asked), asked.get("align")];
  const isCurrent = report.opening && calendar.shown.every((periods) => periods.length);
  return !hasRivals || (align ? align === "date" : isCurrent) ? calendar : sinceRelease(series, asked);
}
