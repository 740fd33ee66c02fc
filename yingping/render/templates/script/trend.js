// One film or several over time: their shares, or the praise and blame of one topic.

function trendSection(chosen) {
  const dated = chosen.filter((film) => film.days);
  if (!dated.length) return { node: section("trend", say("over_time"), note(say("no_dates"))), update() {} };
  const hasRivals = chosen.length > 1;
  const spans = RELEASE_SPANS.map((n) => [n, say("first_days", { n })]);
  const followed = select("follow", [["", say("whole_film")]]);
  const kinds = hasRivals ? ["aspects"] : ["points", "themes", "people", "aspects"];
  refill(followed, [...followed.children], topicOptions(dated, kinds));
  const grade = select("grade", []);
  const fields = [
    field(say("follow"), followed),
    field(say("platform"), select("site", [["", say("all_platforms")], ...platformsOf(dated)])),
    field(say("share"), grade),
    field(say("line_up"), select("align", labelled(["release", "date"], "align_"))),
    field(say("period"), select("days", spans)),
    ...dated.map((film) => field(say("day_one", film), dateInput(`day1.${film.key}`))),
    field(say("period"), select("unit", labelled([...STRETCHES.keys()], "by_"))),
    field(say("filter_from"), dateInput("since")),
    field(say("filter_to"), dateInput("until")),
  ];
  const showAll = () => {
    const days = dated.flatMap((film) => film.days);
    const [unit] = [...STRETCHES].find(([, most]) => greatest(days) - least(days) < 2 * most);
    choose({ unit, since: dateOf(least(days)), until: dateOf(greatest(days)) });
  };
  const allDates = button(say("all_dates"), showAll);
  const [chart, rows] = [html("div", { class: "drawing" }), html("div", {})];
  const numbers = html("details", { class: "numbers" }, html("summary", {}, say("numbers")), rows);

  function update(asked) {
    const [key, site] = [asked.get("follow"), asked.get("site")];
    const topic = dated.map((film) => detailsOf(film).topics.get(key)).find(Boolean);
    const measure = topic ? topicMeasure(topic) : sharesMeasure();
    const series = dated.flatMap((film) => seriesOf(film, site)).filter(({ periods }) => periods.length);
    const axis = linedUp(series, asked, hasRivals);
    const kind = measure.kinds.find((each) => each === asked.get("grade")) ?? measure.kinds[0];
    refill(grade, options(labelled(measure.kinds)));

    // A control is shown only while it has a say in the chart.
    const choices = { follow: topic?.key, ...axis.choices };
    if (!hasRivals) delete choices.align;
    if (series.length > 1) choices.grade = kind;
    if (site || dated.some((film) => film.platforms.length > 1)) choices.site = site;
    for (const { control } of fields) {
      control.parentNode.hidden = !(control.name in choices);
      // A date that is half typed is left alone.
      if (!control.matches("input:focus")) setValue(control, choices[control.name]);
    }
    allDates.hidden = !choices.unit;

    const tallies = axis.shown.map((periods, at) => measure.tally(series[at], periods));
    const undrawn = chosen.filter((film) => !series.some((each) => each.film === film));
    const absent = [
      ...undrawn.map((film) => film.title),
      ...series.filter((_, at) => !tallies[at].length).map(({ name }) => name),
    ];
    const notes = [
      axis.note,
      measure.note,
      ...absent.map((title) => say("film_not_drawn", { title })),
      ...series.filter(({ part }) => part.is_unbalanced).map((each) => say("quota_drawn", each)),
      topic && dated.some((film) => film.held < film.stored) && say("counted_from_held"),
    ];
    numbers.hidden = !tallies.flat().length;
    refill(
      chart,
      key && !topic && warning(say("no_such_topic", { name: key.replace(/^\w+:/, "") })),
      numbers.hidden
        ? note(say("none_in_period"))
        : [trendChart(series, tallies, axis.ticks, measure, kind), note(sentences(...notes))],
    );
    refill(rows, trendTable(series, tallies, measure));
  }

  const controls = html("div", { class: "fields on-screen" }, fields, allDates);
  return { node: figure("trend", say("over_time"), controls, chart, numbers), update };
}

const countLink = (film, filters, n) => (n ? reviewsLink(film, filters, {}, count(n)) : "0");

/** A measure gives each period a bar of `size` that `opens` reviews, `shares` to draw, and `cells`. */
const sharesMeasure = () => ({
  kinds: GRADES,
  barsName: say("reviews"),
  columns: ["shares_base", ...GRADES],
  note: say("shares_drawn", { fewest: report.fewest_in_a_period }),
  lineName: (kind, { part }) =>
    say("share_by", { grade: say(kind), basis: say(`by_${part.basis}`).toLowerCase() }),
  tally: ({ film, part }, periods) =>
    periods.map(({ shares, filters, ...period }) => {
      const known = { ...filters, [part.basis === "stars" ? "stars" : "verdict"]: "rated" };
      const cells = [
        shares ? countLink(film, known, shares.reviews) : "–",
        ...GRADES.map((grade) => withInterval(shares?.[grade])),
      ];
      return { ...period, filters, shares, size: period.reviews, opens: filters, cells };
    }),
});

const topicMeasure = ({ key, name, side: ownSide }) => ({
  kinds: ownSide ? [ownSide] : ["praise", "blame"],
  barsName: say(ownSide ? "reviews_making" : "reviews_mentioning"),
  columns: ownSide ? ["reviews_making"] : ["reviews_mentioning", "praise", "blame"],
  note: say("topic_drawn", { fewest: report.fewest_in_a_period }),
  lineName: (kind) => say(`share_that_${ownSide ? "say" : kind}`, { name }),
  tally({ film, part }, periods) {
    // These are the very lists that the counts open.
    const daysOf = (filters) =>
      matching(film, changed("", { ...filters, platform: part.platform }))
        .map(({ day }) => day)
        .filter(isPresent);
    const days = [null, "praise", "blame"].map((side) => [side, daysOf({ topic: key, side })]);
    // Where the page holds only some of the reviews, a share must be of those.
    const held = film.held < film.stored && daysOf({});
    return periods.map((period) => {
      const [from, to] = [dayOf(period.filters.from), dayOf(period.filters.to)];
      const within = (own) => own.filter((day) => from <= day && day <= to).length;
      const counts = days.map(([, own]) => within(own));
      const total = held ? within(held) : period.reviews;
      const [size, praise, blame] = counts;
      const opens = { ...period.filters, topic: key };
      const cells = days.map(([side], at) => countLink(film, { ...opens, side }, counts[at]));
      const shares = total >= report.fewest_in_a_period && {
        praise: [praise / total],
        blame: [blame / total],
      };
      return { ...period, shares, size, opens, cells: cells.slice(0, ownSide ? 1 : 3) };
    });
  },
});

/** One series has a line for each side. Several have one line each, of the `kind` that is chosen. */
function trendChart(series, tallies, ticks, measure, kind) {
  const isAlone = series.length === 1;
  const colour = (at) => `series-${at % MOST_COMPARED}`;
  const line = (at, own) => ({
    kind: isAlone ? own : colour(at),
    name: separated([
      (!isAlone || series[at].part.name) && series[at].name,
      measure.lineName(own, series[at]),
    ]),
    points: tallies[at].filter(({ shares }) => shares).map((each) => ({ ...each, share: each.shares[own] })),
  });
  const lines = isAlone
    ? measure.kinds.filter((own) => own !== "middling").map((own) => line(0, own))
    : series.map((_, at) => line(at, kind));
  const bars = tallies.flatMap((own, lane) =>
    own.map((tally) => ({
      ...tally,
      lane,
      kind: isAlone ? "volume" : colour(lane),
      link: href({ reviews: series[lane].film.key, ...tally.opens }),
      label: `${series[lane].name} · ${tally.name} · ${sayCount("reviews", tally.size)}`,
    })),
  );
  const keyed = lines.filter(({ points }) => points.length || !isAlone);
  const legend = keyed.map(({ kind, name }) => html("span", {}, html("i", { class: kind }), name));
  return [block("legend", legend), timeline(lines, bars, series.length, ticks, measure.barsName)];
}

function trendTable(series, tallies, measure) {
  const rows = tallies.flatMap((own, at) => own.map((tally) => ({ ...tally, of: series[at] })));
  const row = ({ name, of, filters, reviews, cells }) =>
    tableRow(separated([name, series.length > 1 && of.name]), [
      countLink(of.film, filters, reviews),
      ...cells,
    ]);
  const names = ["period", "reviews", ...measure.columns].map((key) => say(key));
  return table(names, rows.sort((a, b) => a.first - b.first).map(row));
}
