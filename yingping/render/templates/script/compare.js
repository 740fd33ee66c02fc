// Chosen films side by side.

const MOST_COMPARED = 6;
const MOST_SUGGESTED = 12;
const TOPICS_COMPARED = { themes: 8, people: 5 };

function comparePage(keys) {
  const asked = [...new Set(keys.filter(Boolean).map(filmCalled).filter(Boolean))];
  const chosen = asked.slice(0, MOST_COMPARED);
  const linkTo = (some) => href({ compare: some.length ? some.map((film) => film.key) : true });
  const suggestions = html("p", { class: "tags suggestions" });
  const suggest = (query) => {
    const others = films.filter((film) => film.key && !chosen.includes(film) && titleHas(film, query));
    refill(
      suggestions,
      others
        .slice(0, MOST_SUGGESTED)
        .map((film) => html("a", { class: "tag", href: linkTo([...chosen, film]) }, `+ ${film.title}`)),
      !others.length && query && html("small", {}, say("no_such_title")),
    );
  };
  suggest("");
  const remove = (film, place) =>
    html(
      "a",
      {
        class: "tag chosen",
        href: linkTo(chosen.filter((each) => each !== film)),
        "aria-label": say("remove_film", film),
      },
      html("i", { class: `film-${place}` }),
      film.title,
      " ×",
    );

  const title = chosen.length ? chosen.map((film) => film.title).join(say("between_films")) : say("compare");
  const sideBySide = chosen.length > 0 ? comparison(chosen) : null;
  const node = html(
    "article",
    { class: "compare" },
    html("header", { class: "page-head" }, html("h1", {}, title)),
    keys.filter((key) => key && !filmCalled(key)).map((name) => warning(say("no_such_film", { name }))),
    asked.length > chosen.length && warning(say("most_compared", { n: MOST_COMPARED })),
    html(
      "section",
      { class: "picker on-screen" },
      chosen.length
        ? html("p", { class: "tags" }, chosen.map(remove))
        : note(say("compare_hint", { n: MOST_COMPARED })),
      chosen.length < Math.min(MOST_COMPARED, films.filter((film) => film.key).length) && [
        searchInput("add", say("add_film"), suggest),
        suggestions,
      ],
    ),
    sideBySide?.nodes,
  );
  return { title, node, update: (choices) => sideBySide?.update(choices) };
}

const colouredName = (film, place) => [html("i", { class: `key film-${place}` }), filmLink(film)];

function comparison(chosen) {
  const cards = (content) =>
    html(
      "div",
      { class: "cards", style: `--films: ${chosen.length > 4 ? 3 : chosen.length}` },
      chosen.map((film, place) =>
        html("div", {}, html("h3", { class: "film-name" }, colouredName(film, place)), content(film)),
      ),
    );
  const shares = (film) => [
    note(
      reviewsLink(film, {}, {}, sayCount("reviews", film.reviews)),
      film.days && ` · ${dateRange(...film.days)}`,
    ),
    meanStars(film),
    sharesFigures(film),
    filmWarnings(film),
  ];
  const topics = (kind) => (film) => {
    const own = detailsOf(film)[kind].slice(0, TOPICS_COMPARED[kind]);
    const scale = sidesScale(own);
    const rows = own.map((topic) => topicRow(film, { ...topic, terms: null, quotations: null }, scale));
    return own.length ? html("ul", { class: "topics" }, topicsHead(false), rows) : note(say(`no_${kind}`));
  };
  const trend = comparedTrend(chosen);
  return {
    update: trend.update,
    nodes: [
      section(
        "compared-shares",
        say("three_shares"),
        { canSave: true },
        cards(shares),
        note(say("shares_note")),
      ),
      trend.node,
      comparedAspects(chosen),
      ["themes", "people"].map((kind) => section(kind, say(kind), { canSave: true }, cards(topics(kind)))),
      aboutSample(),
    ],
  };
}

/** Bars are parts of each film's reviews, so that a film with more reviews does not look louder. */
function comparedAspects(chosen) {
  const largestPart = greatest(chosen.map((film) => sidesScale(detailsOf(film).aspects) / film.reviews));
  const row = ([aspect, name]) => {
    const own = chosen.map((film) => detailsOf(film).topics.get(`aspect:${aspect}`));
    const cells = chosen.map((film, place) => sidesBar(film, own[place] ?? {}, largestPart * film.reviews));
    return own.some(Boolean) && tableRow(name, cells);
  };
  const rows = report.aspects.map(row).filter(Boolean);
  const heads = [
    "",
    ...chosen.map((film, place) => [
      html("div", { class: "film-name" }, colouredName(film, place)),
      sidesHead(),
    ]),
  ];
  return section(
    "compared-aspects",
    say("aspects"),
    { canSave: rows.length > 0 },
    rows.length ? [note(say("compared_aspects_note")), table(heads, rows)] : note(say("no_aspects")),
  );
}
