// A film over time: its shares, or the praise and blame of one topic.

function trendSection(film) {
  if (!film.days) return { node: section("trend", say("over_time"), {}, note(say("no_dates"))), update() {} };
  const controls = stretchControls([film]);
  const followed = select("follow", [["", say("whole_film")]]);
  refill(followed, [...followed.children], topicOptions([film], ["themes", "people", "aspects"]));
  const site = select(
    "site",
    [film.sampling !== "mixed" && ["", say("any")], ...platformsOf([film])].filter(Boolean),
  );
  const [chart, numbers] = [html("div", {}), numbersBehind()];

  function update(asked) {
    const stretch = stretchAsked([film], asked);
    const topic = detailsOf(film).topics.get(asked.get("follow"));
    const all = periodsOf(film, stretch.unit);
    const periods = within(all, stretch.first, stretch.last);
    controls.show(stretch);
    setValue(followed, topic?.key);
    setValue(site, drawnPlatform(film).platform);
    numbers.node.hidden = !periods.length;
    if (!periods.length) return refill(chart, note(say("none_in_period")));

    const name = (period) => periodName(stretch.unit, period);
    const view = topic ? topicTrend(film, topic, periods, name) : sharesTrend(film, periods, name);
    const [first, last] = [periods[0].first, periods.at(-1).last];
    refill(
      chart,
      legend(view.lines.map(({ kind, name }) => [kind, name])),
      timeline({ title: say("over_time"), first, last, ticks: dateTicks(stretch.unit, periods), ...view }),
      note(
        sentences(
          say("trend_note", {
            unit: say(`by_${stretch.unit}`),
            dates: dateRange(first, last),
            shown: reviewsIn(periods),
            dated: reviewsIn(all),
          }),
          view.note,
          say("thin_periods", { fewest: report.fewest_in_a_period }),
        ),
      ),
    );
    numbers.show([say("period"), ...view.columns], view.rows);
  }

  const fields = html(
    "div",
    { class: "fields on-screen" },
    field(say("follow"), followed),
    film.platforms.length > 1 && field(say("platform"), site),
    controls.fields,
  );
  return { node: section("trend", say("over_time"), { canSave: true }, fields, chart, numbers.node), update };
}

function sharesTrend(film, periods, name) {
  const source = drawnPlatform(film).basis;
  const lines = [
    {
      kind: "good",
      name: say(`good_by_${source}`),
      points: pointsOf(periods, ({ leading }) => leading?.good),
    },
    {
      kind: "bad",
      name: say(`bad_by_${source}`),
      points: pointsOf(periods, ({ leading }) => leading?.bad.slice(0, 1)),
    },
  ];
  const figures = ({ leading }) =>
    leading ? GRADES.map((grade) => `${say(grade)} ${percent(leading[grade][0])}`) : [];
  return {
    lines,
    barsName: say("reviews"),
    note: say("intervals_drawn"),
    bars: periods.map((period) => ({
      ...period,
      parts: [["volume", period.reviews]],
      link: href({ reviews: film.key, ...periodFilter(period) }),
      label: [name(period), sayCount("reviews", period.reviews), ...figures(period)].join(" · "),
    })),
    columns: ["reviews", ...GRADES].map((key) => say(key)),
    rows: periods.map((period) =>
      tableRow(name(period), [
        reviewsLink(film, periodFilter(period), {}, count(period.reviews)),
        ...GRADES.map((grade) => withInterval(period.leading?.[grade])),
      ]),
    ),
  };
}

/** Each period with how many of its reviews mention, praise and blame the topic. */
function tallied(film, topic, periods) {
  const { reviews } = detailsOf(film);
  const mentioning = [...mentionsOf(topic)].map(([row, mentions]) => ({ ...reviews[row], mentions }));
  return periods.map((period) => {
    const own = mentioning.filter(
      ({ day, platform }) =>
        day !== null &&
        period.first <= day &&
        day <= period.last &&
        [null, platform.platform].includes(period.platform),
    );
    const taking = (side) => own.filter(({ mentions }) => mentions.some((each) => each.side === side)).length;
    return { ...period, mentions: own.length, praise: taking("praise"), blame: taking("blame") };
  });
}

function topicTrend(film, topic, periods, name) {
  const tallies = tallied(film, topic, periods);
  const lines = ["praise", "blame"].map((side) => ({
    kind: side,
    name: say(`share_that_${side}`, { name: topic.name }),
    points: pointsOf(
      tallies,
      (tally) => tally.reviews >= report.fewest_in_a_period && [tally[side] / tally.reviews],
    ),
  }));
  const highest = greatest(lines.flatMap(({ points }) => points.map(({ share }) => share[0])));
  const filters = (tally, side) => ({ topic: topic.key, side, ...periodFilter(tally) });
  return {
    lines,
    top: [0.04, 0.08, 0.2, 0.4, 0.6, 0.8, 1].find((top) => top >= highest),
    barsName: say("reviews_mentioning"),
    note: film.held < film.stored && say("counted_from_held"),
    bars: tallies.map((tally) => ({
      ...tally,
      parts: [["volume", tally.mentions]],
      link: href({ reviews: film.key, ...filters(tally) }),
      label: [name(tally), ...["praise", "blame"].map((side) => `${say(side)} ${tally[side]}`)].join(" · "),
    })),
    columns: ["reviews", "reviews_mentioning", "praise", "blame"].map((key) => say(key)),
    rows: tallies.map((tally) =>
      tableRow(name(tally), [
        count(tally.reviews),
        ...[
          [null, tally.mentions],
          ["praise", tally.praise],
          ["blame", tally.blame],
        ].map(([side, n]) => (n ? reviewsLink(film, filters(tally, side), {}, count(n)) : "0")),
      ]),
    ),
  };
}
