// Several films over time, lined up by date or by day since release.

const RELEASE_SPANS = [7, 14, 30, 60, 90];
const USUAL_SPAN = 14;

function comparedTrend(chosen) {
  const dated = chosen.filter((film) => film.days);
  if (!dated.length)
    return { node: section("trend", say("over_time"), {}, note(say("no_dates"))), update() {} };
  const align = select(
    "align",
    ["release", "date"].map((each) => [each, say(`align_${each}`)]),
  );
  const grade = select(
    "grade",
    GRADES.map((each) => [each, say(each)]),
  );
  const span = select(
    "days",
    RELEASE_SPANS.map((n) => [n, say("first_days", { n })]),
  );
  const releases = dated.map((film) => dateInput(`day1.${film.key}`));
  const byDate = stretchControls(dated);
  const releaseFields = [
    field(say("period"), span),
    ...dated.map((film, place) => field(say("day_one", film), releases[place])),
  ];
  const [chart, numbers] = [html("div", {}), numbersBehind()];

  /** Each film's periods, with `first` and `last` moved onto the shared axis. */
  function sinceRelease(asked) {
    const days = RELEASE_SPANS.find((n) => n === Number(asked.get("days"))) ?? USUAL_SPAN;
    setValue(span, String(days));
    const starts = dated.map((film) => dayOf(asked.get(`day1.${film.key}`)) ?? film.release);
    releases.forEach(
      (input, place) => document.activeElement !== input && setValue(input, dateOf(starts[place])),
    );
    const ticks = Array.from({ length: days }, (_, day) => ({
      first: day,
      last: day,
      name: say("day_n", { n: day + 1 }),
    }));
    const series = dated.map((film, place) =>
      within(periodsOf(film, "day"), starts[place], starts[place] + days - 1).map((period) => ({
        ...period,
        ...ticks[period.first - starts[place]],
        filter: periodFilter(period),
      })),
    );
    const guesses = dated
      .map((film, place) => `${film.title} ${dateOf(starts[place])}`)
      .join(say("between_items"));
    return { series, ticks, note: say("release_note", { guesses }) };
  }

  function byCalendar(asked) {
    const stretch = stretchAsked(dated, asked);
    byDate.show(stretch);
    const series = dated.map((film) =>
      within(periodsOf(film, stretch.unit), stretch.first, stretch.last).map((period) => ({
        ...period,
        name: periodName(stretch.unit, period),
        filter: periodFilter(period),
      })),
    );
    const all = series.flat().sort((a, b) => a.first - b.first);
    return { series, ticks: all.length ? dateTicks(stretch.unit, all) : [] };
  }

  function update(asked) {
    const isByDate = (asked.get("align") ?? (report.opening ? "date" : "release")) === "date";
    const shown = GRADES.find((each) => each === asked.get("grade")) ?? "good";
    setValue(align, isByDate ? "date" : "release");
    setValue(grade, shown);
    for (const each of releaseFields) each.hidden = isByDate;
    for (const each of byDate.fields) each.hidden = !isByDate;
    const view = isByDate ? byCalendar(asked) : sinceRelease(asked);
    numbers.node.hidden = !view.series.flat().length;
    if (numbers.node.hidden) refill(chart, note(say("none_in_period")));
    else draw(view, shown);
  }

  function draw({ series, ticks, note: remark }, shown) {
    const kinds = dated.map((film) => `film-${chosen.indexOf(film)}`);
    const shareOf = (period) => period.leading?.[shown];
    const bars = series.flatMap((periods, lane) =>
      periods.map((period) => ({
        ...period,
        lane,
        parts: [[kinds[lane], period.reviews]],
        link: href({ reviews: dated[lane].key, ...period.filter }),
        label: [
          dated[lane].title,
          period.name,
          sayCount("reviews", period.reviews),
          shareOf(period) && percent(shareOf(period)[0]),
        ]
          .filter(Boolean)
          .join(" · "),
      })),
    );
    refill(
      chart,
      html("h3", {}, say("share_of", { grade: say(shown) })),
      legend(
        dated.map((film, place) => [
          kinds[place],
          say(`film_by_${drawnPlatform(film).basis}`, {
            title: [film.title, drawnPlatform(film).name].filter(Boolean).join(" · "),
          }),
        ]),
      ),
      timeline({
        title: say("over_time"),
        first: ticks[0].first,
        last: ticks.at(-1).last,
        ticks,
        bars,
        lanes: dated.length,
        barsName: say("reviews"),
        lines: series.map((periods, place) => ({ kind: kinds[place], points: pointsOf(periods, shareOf) })),
      }),
      note(
        sentences(
          remark,
          say("intervals_drawn"),
          say("thin_periods", { fewest: report.fewest_in_a_period }),
          ...chosen.filter((film) => !film.days).map((film) => say("film_undated", film)),
        ),
      ),
    );

    const names = new Map(
      series
        .flat()
        .sort((a, b) => a.first - b.first)
        .map(({ first, name }) => [first, name]),
    );
    const byFirstDay = series.map((periods) => new Map(periods.map((period) => [period.first, period])));
    const cell = (period, film) =>
      period
        ? [
            shareOf(period) && [withInterval(shareOf(period)), " · "],
            reviewsLink(film, period.filter, {}, sayCount("reviews", period.reviews)),
          ]
        : "–";
    numbers.show(
      [say("period"), ...dated.map((film) => film.title)],
      [...names].map(([first, name]) =>
        tableRow(
          name,
          dated.map((film, place) => cell(byFirstDay[place].get(first), film)),
        ),
      ),
    );
  }

  const fields = html(
    "div",
    { class: "fields on-screen" },
    field(say("line_up"), align),
    field(say("share"), grade),
    releaseFields,
    byDate.fields,
  );
  return { node: section("trend", say("over_time"), { canSave: true }, fields, chart, numbers.node), update };
}
