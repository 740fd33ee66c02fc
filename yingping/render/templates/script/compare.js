// Chosen films side by side.

const MOST_COMPARED = 6;
const MOST_SUGGESTED = 12;
const TOPICS_COMPARED = { points: 5, themes: 8, people: 5 };

const keysOf = (some) => (some.length ? some.map((film) => film.key) : true);

function comparePage(keys) {
  const asked = [...new Set(keys.filter(Boolean).map(filmCalled).filter(Boolean))];
  const chosen = asked.slice(0, MOST_COMPARED);
  const tag = (some, text, more) =>
    html("a", { class: "tag", href: href({ compare: keysOf(some) }), ...more }, text);
  const suggestions = block("tags suggestions");
  const suggest = (query) => {
    const others = namedFilms.filter((film) => !chosen.includes(film) && titleHas(film, query));
    const tags = others.slice(0, MOST_SUGGESTED).map((film) => tag([...chosen, film], `+ ${film.title}`));
    refill(suggestions, tags, !others.length && query && html("small", {}, say("no_such_title")));
  };
  suggest("");
  const remove = (film) => {
    const rest = chosen.filter((each) => each !== film);
    return tag(rest, `${film.title} ×`, { "aria-label": say("remove_film", film) });
  };

  const title = chosen.length ? chosen.map((film) => film.title).join(say("between_films")) : say("compare");
  const sideBySide = chosen.length > 0 ? comparison(chosen) : null;
  const node = html(
    "article",
    { class: "compare" },
    pageHead(title),
    keys.filter((key) => key && !filmCalled(key)).map((name) => warning(say("no_such_film", { name }))),
    asked.length > chosen.length && warning(say("most_compared", { n: MOST_COMPARED })),
    html(
      "section",
      { class: "picker on-screen" },
      chosen.length
        ? block("tags chosen", chosen.map(remove))
        : note(say("compare_hint", { n: MOST_COMPARED })),
      chosen.length < Math.min(MOST_COMPARED, namedFilms.length) && [
        searchInput("add", say("add_film"), suggest),
        suggestions,
      ],
    ),
    sideBySide?.nodes,
  );
  return { title, node, update: (choices) => sideBySide?.update(choices) };
}

function comparison(chosen) {
  const cards = (name, content, ...notes) => {
    const style = `--films: ${chosen.length > 4 ? 3 : chosen.length}`;
    const ofEach = chosen.map((film) => html("div", {}, filmName(film), content(film)));
    const grid = html("div", { class: "cards", style }, ofEach);
    return figure(name, say(name), note(sentences(...notes)), grid);
  };
  const shares = (film) => [note(filmFacts(film, false)), sharesFigures(film), filmWarnings(film)];
  // Bars are parts of each film's reviews, so that a film with more reviews does not look louder.
  const scale = (film, kind) =>
    film.reviews * greatest(chosen.map((each) => sidesScale(detailsOf(each)[kind]) / each.reviews));
  const points = (film) =>
    ["praise", "blame"].map((side) => pointList(film, side, scale(film, "points"), TOPICS_COMPARED.points));
  // Every film has a row for each aspect, so that they line up.
  const aspects = report.aspects
    .map(([aspect, name]) => ({ key: `aspect:${aspect}`, name, reviews: 0, praise: 0, blame: 0 }))
    .filter(({ key }) => chosen.some((film) => detailsOf(film).topics.has(key)));
  const topics = (kind) => (film) => {
    const own =
      kind === "aspects"
        ? aspects.map((blank) => film.details.topics.get(blank.key) ?? blank)
        : film.details[kind].slice(0, TOPICS_COMPARED[kind]);
    return own.length ? topicList(film, own, { scale: scale(film, kind) }) : note(say(`no_${kind}`));
  };
  const trend = trendSection(chosen);
  return {
    update: trend.update,
    nodes: [
      cards("three_shares", shares),
      cards("points", points, say("points_note"), say("compared_bars")),
      trend.node,
      ["aspects", "themes", "people"].map((kind) => cards(kind, topics(kind), say("compared_bars"))),
      aboutSample(chosen),
    ],
  };
}
