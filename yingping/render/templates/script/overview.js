// All films: a table to filter, sort and choose from, and their aspects side by side.

const titleColumn = (before = () => null) => ({
  key: "title",
  name: say("film"),
  isText: true,
  value: (film) => film.title,
  cell: (film) =>
    html(
      "th",
      { scope: "row" },
      html(
        "div",
        { class: "title" },
        before(film),
        html(
          "span",
          { title: film.title },
          filmLink(film),
          ["quota", "mixed"].includes(film.sampling) && " †",
          film.trained_on > 0 && " *",
          film.is_few && [" ", html("small", { class: "badge" }, say("few"))],
        ),
      ),
    ),
});

function figureColumns() {
  const column = (key, value, content, more = {}) => ({
    key,
    name: say(key),
    value,
    cell: (film) => html("td", { class: key }, content(film) ?? "–"),
    ...more,
  });
  const standingOut = (key, side) => {
    const name = (film) => report.aspects.find(([aspect]) => aspect === film[key])?.[1];
    return column(
      key,
      name,
      (film) => film[key] && reviewsLink(film, { topic: `aspect:${film[key]}`, side }, {}, name(film)),
      { isText: true },
    );
  };
  return [
    column(
      "reviews",
      (film) => film.reviews,
      (film) => reviewsLink(film, {}, {}, count(film.reviews)),
    ),
    column("three_shares", null, (film) => leadingShares(film) && sharesBar(leadingShares(film))),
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
    standingOut("most_praised", "praise"),
    standingOut("most_blamed", "blame"),
  ];
}

function aspectColumn([aspect, name]) {
  const sides = (film) => film.aspects.find(([key]) => key === aspect)?.slice(1) ?? [0, 0, null];
  function cell(film) {
    const [praise, blame, share] = sides(film);
    if (!praise && !blame) return html("td", {}, "–");
    return html(
      "td",
      { class: share !== null && `heat-${Math.floor(share * 4.999)}` },
      reviewsLink(
        film,
        { topic: `aspect:${aspect}` },
        {},
        share !== null && percent(share),
        html("small", {}, signedCounts(praise, blame)),
      ),
    );
  }
  return { key: aspect, name, value: (film) => sides(film)[2], cell, isRank: true };
}

function overviewPage() {
  const picked = () => address().getAll("pick");
  const tick = (film) =>
    film.key !== "" &&
    html("input", {
      type: "checkbox",
      class: "on-screen",
      value: film.key,
      checked: picked().includes(film.key),
      "aria-label": say("pick", film),
      onchange: ({ target }) =>
        choose({
          pick: target.checked ? [...picked(), film.key] : picked().filter((key) => key !== film.key),
        }),
    });
  const tables = [
    filmTable("film-table", "sort", [titleColumn(tick), ...figureColumns()]),
    filmTable("aspect-table", "aspect-sort", [titleColumn(), ...report.aspects.map(aspectColumn)]),
  ];
  const filter = searchInput("name", say("filter_films"));
  const compare = html("a", { class: "button primary" });
  const [named, unnamed] = [films.filter((film) => film.key), filmsByKey.get("")];
  const copies = sum(films.map((film) => film.stored - film.reviews));
  const lead = say("overview_lead", {
    reviews: sayCount("reviews", sum(named.map((film) => film.reviews))),
    films: sayCount("films", named.length),
  });

  const node = html(
    "article",
    { class: "overview" },
    html(
      "header",
      { class: "page-head" },
      html(
        "div",
        {},
        html("h1", {}, say("report_title")),
        html(
          "p",
          { class: "lead" },
          lead,
          unnamed && say("and_unnamed", { n: unnamed.reviews }),
          copies > 0 && ` · ${say("copies_set_aside", { n: copies })}`,
        ),
      ),
      searchForm({ everywhere: true }, say("search_all")),
    ),
    report.films_left_out > 0 &&
      warning(say("films_left_out", { n: report.films_left_out, shown: named.length })),
    section(
      "films",
      say("films"),
      { canSave: true },
      html("div", { class: "search on-screen" }, filter, compare),
      tables[0].nodes,
      note(
        sentences(
          say("intervals_note"),
          films.some((film) => film.is_few) && say("few_note", { n: report.few_reviews }),
        ),
      ),
      films.some((film) => ["quota", "mixed"].includes(film.sampling)) && note("† ", say("no_overall")),
      films.some((film) => film.trained_on) && note("* ", say("trained_some")),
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
    const keys = asked.getAll("pick");
    for (const box of node.querySelectorAll("[type=checkbox]")) box.checked = keys.includes(box.value);
    // With none ticked, a filter that leaves a few films is a choice of them.
    const passing = asked.has("name") ? films.filter((film) => titleHas(film, asked.get("name"))) : [];
    const chosen = keys.length
      ? keys
      : passing.length <= MOST_COMPARED
        ? passing.map((film) => film.key)
        : [];
    compare.href = href({ compare: chosen.length ? chosen : true });
    compare.textContent = chosen.length ? say("compare_n", { n: chosen.length }) : say("compare");
  }
  return { title: say("report_title"), node, update };
}
