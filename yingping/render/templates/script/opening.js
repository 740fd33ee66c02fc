// What a brief says before the figures: alerts, and what changed.

function alertBox(film, alert, namesFilm) {
  const quoted = (text) => html("p", { class: "passage", lang: "zh" }, linked(film, text));
  const reason = ([said, quotation]) => [linked(film, said), quotation && quoted(quotation)];
  const kind = html("b", {}, separated([alert.kind, namesFilm && filmLink(film)]));
  return block(
    alert.is_better ? "alert good" : "alert bad",
    html("p", {}, kind, " ", linked(film, alert.message)),
    note(linked(film, alert.reasons_note)),
    bullets(alert.reasons.map(reason), { class: "reasons" }),
    alert.quotations.map(quoted),
    html("p", { class: "on-screen" }, linked(film, alert.read)),
  );
}

/** The alerts of some films, and then what changed in each. */
function filmNews(some, namesFilms = false) {
  const told = some.filter((film) => detailsOf(film).news);
  if (!told.length) return null;
  const ofEach = (part, draw) =>
    told.flatMap((film) => film.details.news[part].map((each) => draw(film, each)));
  const rows = ofEach("table", (film, [head, ...cells]) => tableRow(head, allLinked(film, cells)));
  const figures = ["day", "written", "good_on_day", "good_before", "bad_on_day", "bad_before"];
  const names = [say("film"), ...figures.map((key) => say(`column_${key}`))];
  const changes = (film) => [namesFilms && filmName(film), linkedList(film, film.details.news.changes)];
  return [
    ofEach("alerts", (film, alert) => alertBox(film, alert, namesFilms)),
    section(
      "changes",
      say("what_changed"),
      rows.length > 0 && table(names, rows),
      columns(told.map(changes)),
    ),
  ];
}

function briefFigures() {
  if (!films.length) return { nodes: [] };
  if (films.length > MOST_COMPARED)
    return {
      nodes: [note(html("a", { href: href({ films: true }) }, say("all_films"))), aboutSample(films)],
    };
  if (films.length > 1) return comparison(films);
  const { nodes, update } = filmFigures(films[0]);
  const lead = html("p", { class: "lead" }, filmLink(films[0]), " · ", filmFacts(films[0]));
  return { nodes: [lead, nodes], update };
}

function briefPage() {
  const { title, notices } = report.opening;
  const figures = briefFigures();
  const node = html(
    "article",
    { class: "brief", "data-subject": films.length === 1 && `${films[0].title} · ${title}` },
    pageHead(title, null, films.length > 0 && { everywhere: true }),
    notices.map((notice) => warning(notice)),
    filmNews(films, true),
    figures.nodes,
  );
  return { title, node, update: figures.update };
}
