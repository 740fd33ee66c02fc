// All films: a table to filter and sort, and their aspects side by side.

function titleCell(film) {
  const marks = [
    ["quota", "mixed"].includes(film.sampling) && " †",
    film.is_few && [" ", html("small", { class: "badge" }, say("few"))],
  ];
  return html(
    "th",
    { scope: "row" },
    html("div", { class: "title", title: film.title }, filmLink(film), marks),
  );
}

function figureColumns() {
  const column = (key, value, content, more = {}) => ({
    key,
    name: say(key),
    value,
    cell: (film) => html("td", { class: key }, content(film) ?? "–"),
    ...more,
  });
  const bar = (own) => leadingShares(own) && [html("small", {}, own.name), sharesBar(leadingShares(own))];
  return [
    column(
      "reviews",
      (film) => film.reviews,
      (film) => reviewsLink(film, {}, {}, count(film.reviews)),
    ),
    column("three_shares", null, (film) => (film.sampling === "mixed" ? film.platforms : [film]).map(bar)),
    column(
      "good",
      (film) => leadingShares(film)?.good[0],
      (film) => [withInterval(leadingShares(film)?.good), film.basis === "words" && ` (${say("by_words")})`],
      { isRank: true },
    ),
    column(
      "mean_stars",
      (film) => film.mean_stars,
      (film) => film.mean_stars?.toFixed(1),
      { isRank: true },
    ),
  ];
}

function aspectColumn([aspect, name]) {
  const sides = (film) => film.aspects.find(([key]) => key === aspect)?.slice(1) ?? [0, 0, null];
  function cell(film) {
    const [praise, blame, share] = sides(film);
    if (!praise && !blame) return html("td", {}, "–");
    const counts = html("small", {}, signedCounts(film, `aspect:${aspect}`, praise, blame));
    if (share === null) return html("td", {}, counts);
    return html("td", { class: `heat-${Math.floor(share * 4.999)}` }, percent(share), counts);
  }
  return { key: aspect, name, value: (film) => sides(film)[2], cell, isRank: true };
}

function overviewPage() {
  const title = {
    key: "title",
    name: say("film"),
    isText: true,
    value: (film) => film.title,
    cell: titleCell,
  };
  const tables = [
    filmTable("film-table", "sort", [title, ...figureColumns()]),
    filmTable("aspect-table", "aspect-sort", [title, ...report.aspects.map(aspectColumn)]),
  ];
  const filter = searchInput("name", say("filter_films"));
  const [named, unnamed] = [films.filter((film) => film.key), filmsByKey.get("")];
  const copies = sum(films.map((film) => film.stored - film.reviews));
  const reviews = sayCount("reviews", sum(named.map((film) => film.reviews)));
  const lead = [
    say("overview_lead", { reviews, films: sayCount("films", named.length) }),
    unnamed && say("and_unnamed", { n: unnamed.reviews }),
    copies > 0 && ` · ${say("copies_set_aside", { n: copies })}`,
  ];

  const node = html(
    "article",
    { class: "overview" },
    pageHead(say("report_title"), lead, { everywhere: true }),
    report.films_left_out > 0 &&
      warning(say("films_left_out", { n: report.films_left_out, shown: named.length })),
    section(
      "films",
      say("films"),
      { canSave: true },
      block("search on-screen", filter),
      tables[0].nodes,
      note(
        sentences(
          say("intervals_note"),
          films.some((film) => film.is_few) && say("few_note", { n: report.few_reviews }),
        ),
      ),
      films.some((film) => ["quota", "mixed"].includes(film.sampling)) && note("† ", say("no_overall")),
    ),
    report.aspects.length > 0 &&
      section(
        "heat",
        say("side_by_side"),
        { canSave: true },
        note(say("side_by_side_note", { fewest: report.fewest_for_a_share })),
        tables[1].nodes,
      ),
    aboutSample(
      films.some((film) => ["stated", "estimated"].includes(film.sampling)) && say("sampling_some"),
    ),
  );

  function update(asked) {
    setValue(filter, asked.get("name"));
    for (const each of tables) each.update(asked);
  }
  return { title: say("report_title"), node, update };
}
