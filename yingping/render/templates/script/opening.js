// What a brief says before the figures: alerts, and what changed.

function alertBox(alert, namesFilm) {
  const film = filmsByKey.get(alert.film ?? "");
  return html(
    "div",
    { class: "alert" },
    html(
      "p",
      {},
      html("b", {}, say("alert"), namesFilm && film && [" · ", filmLink(film)]),
      " ",
      alert.message,
    ),
    alert.quotations.length > 0 && bullets(alert.quotations, { class: "evidence", lang: "zh" }),
    film && reviewsLink(film, { alert: alert.key }, { class: "on-screen" }, say("read_reviews")),
  );
}

const changesOf = (film) => new Map(Object.entries(report.opening?.changes ?? {})).get(film.key) ?? [];

function filmNews(film) {
  if (!report.opening) return null;
  const changes = changesOf(film);
  return [
    report.opening.notices.map((notice) => warning(notice)),
    report.opening.alerts
      .filter((alert) => (alert.film ?? "") === film.key)
      .map((alert) => alertBox(alert, false)),
    changes.length > 0 &&
      section("changes", say("what_changed"), {}, bullets(changes, { class: "sentences" })),
  ];
}

function briefFigures() {
  if (!films.length) return { nodes: [] };
  if (films.length > MOST_COMPARED)
    return { nodes: [note(html("a", { href: href({ films: true }) }, say("all_films"))), aboutSample()] };
  if (films.length > 1) return comparison(films);
  const { nodes, update } = filmFigures(films[0]);
  return {
    nodes: [
      html("p", { class: "lead" }, filmLink(films[0]), " · ", filmFacts(films[0])),
      filmWarnings(films[0]),
      nodes,
    ],
    update,
  };
}

function briefPage() {
  const {
    title,
    notices,
    alerts,
    table: [names, ...rows],
  } = report.opening;
  const withChanges = films.filter((film) => changesOf(film).length);
  const changes = (film) =>
    html(
      "div",
      {},
      html("h3", { class: "film-name" }, filmLink(film)),
      bullets(changesOf(film), { class: "sentences" }),
    );
  const figures = briefFigures();
  const node = html(
    "article",
    { class: "brief", "data-subject": films.length === 1 && `${films[0].title} · ${title}` },
    html(
      "header",
      { class: "page-head" },
      html("h1", {}, title),
      films.length > 0 && searchForm({ everywhere: true }, say("search_all")),
    ),
    notices.map((notice) => warning(notice)),
    alerts.map((alert) => alertBox(alert, true)),
    (names || withChanges.length > 0) &&
      section(
        "changes",
        say("what_changed"),
        {},
        names &&
          table(
            names,
            rows.map(([head, ...cells]) => tableRow(head, cells)),
          ),
        html("div", { class: "columns" }, withChanges.map(changes)),
      ),
    figures.nodes,
  );
  return { title, node, update: figures.update };
}
