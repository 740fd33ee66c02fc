// All films: a table to filter and sort, and their aspects side by side.

const FEWEST_OPINIONS = 5;
const lacksOverall = (film) => ["quota", "mixed"].includes(film.sampling);

function titleCell(film) {
  const few = film.is_few && [" ", html("small", { class: "badge" }, say("few"))];
  const title = html(
    "div",
    { class: "title", title: film.title },
    filmLink(film),
    lacksOverall(film) && " †",
    few,
  );
  return html("th", { scope: "row" }, title);
}

function figureColumns() {
  const column = (key, content, value) => {
    const cell = (film) => html("td", { class: key }, content(film) ?? "–");
    return { key, name: say(key), value, cell, isRank: key !== "reviews" };
  };
  const reviews = (film) => reviewsLink(film, {}, {}, count(film.reviews));
  const bar = (own) => leadingShares(own) && [html("small", {}, own.name), sharesBar(leadingShares(own))];
  const good = (film) => [
    withInterval(leadingShares(film)?.good),
    film.basis === "words" && ` (${say("by_words")})`,
  ];
  const stars = (film) => film.mean_stars && tenths(film.mean_stars).toFixed(1);
  return [
    column("reviews", reviews, (film) => film.reviews),
    column("three_shares", (film) => (film.sampling === "mixed" ? film.platforms : [film]).map(bar)),
    column("good", good, (film) => leadingShares(film)?.good[0]),
    column("mean_stars", stars, (film) => film.mean_stars),
  ];
}

function aspectColumn([aspect, name]) {
  function sides(film) {
    const [, praise, blame, share] = film.aspects.find(([key]) => key === aspect) ?? [aspect, 0, 0];
    return { praise, blame, share: praise + blame < FEWEST_OPINIONS ? null : share };
  }
  function cell(film) {
    const { praise, blame, share } = sides(film);
    const counts = html(
      "small",
      {},
      praise + blame ? signedCounts(film, `aspect:${aspect}`, praise, blame) : "–",
    );
    if (share === null) return html("td", {}, counts);
    return html("td", { class: `heat-${Math.floor(share * 4.999)}` }, percent(share), counts);
  }
  return { key: aspect, name, value: (film) => sides(film).share, cell, isRank: true };
}

function overviewPage() {
  const title = { key: "title", name: say("film"), value: (film) => film.title, cell: titleCell };
  const figures = filmTable("film-table", "sort", [title, ...figureColumns()]);
  const aspects = filmTable("aspect-table", "aspect-sort", [title, ...report.aspects.map(aspectColumn)]);
  const filter = searchInput("name", say("filter_films"));
  const unnamed = filmsByKey.get("");
  const copies = sum(films.map((film) => film.stored - film.reviews));
  const reviews = sayCount("reviews", sum(namedFilms.map((film) => film.reviews)));
  const lead = [
    say("overview_lead", { reviews, films: sayCount("films", namedFilms.length) }),
    unnamed && say("and_unnamed", { n: unnamed.reviews }),
    copies > 0 && ` · ${say("copies_set_aside", { n: copies })}`,
  ];
  const notes = [
    films.some((film) => film.is_few) && note(say("few_note", { n: report.few_reviews })),
    films.some(lacksOverall) && note("† ", say("no_overall")),
  ];
  const method = note(say("side_by_side_note", { fewest: FEWEST_OPINIONS }));

  const node = html(
    "article",
    { class: "overview" },
    pageHead(say("report_title"), lead, { everywhere: true }),
    report.films_left_out > 0 &&
      warning(say("films_left_out", { n: report.films_left_out, shown: namedFilms.length })),
    figure("films", say("films"), block("search on-screen", filter), figures.nodes, notes),
    report.aspects.length > 0 && figure("heat", say("side_by_side"), method, aspects.nodes),
    aboutSample(films),
  );

  function update(asked) {
    setValue(filter, asked.get("name"));
    for (const each of [figures, aspects]) each.update(asked);
  }
  return { title: say("report_title"), node, update };
}
