// A film's own page.

const REPEATS_AT_FIRST = 5;

function filmPage(film) {
  const figures = filmFigures(film);
  const head = pageHead(film.title, filmFacts(film), { reviews: film.key });
  const news = report.opening && [report.opening.notices.map((each) => warning(each)), filmNews([film])];
  const node = html("article", { class: "film" }, head, filmWarnings(film), news, figures.nodes);
  head.after(contents(node));
  return { title: film.title, node, update: figures.update };
}

function filmFigures(film) {
  const trend = trendSection([film]);
  const disagreeing = detailsOf(film).reviews.filter((review) => review.disagrees).length;
  const nodes = [
    writtenSections(film),
    trend.node,
    ["themes", "people", "aspects"].map((kind) => topicSection(film, kind)),
    repeatsSection(film),
    aboutSample(
      [film],
      disagreeing > 0 && reviewsLink(film, { verdict: "disagrees" }, {}, say("disagree", { n: disagreeing })),
      film.trained_on > 0 && say("trained_count", { n: film.trained_on }),
      film.held < film.stored && say("left_out", film),
    ),
  ];
  return { nodes, update: trend.update };
}

/** The sections of the report that is handed in as a document. */
function writtenSections(film) {
  const { written, points } = detailsOf(film);
  const lines = (name) => linkedList(film, written[name]);
  const side = (name) => [pointList(film, name, sidesScale(points)), lines(`points_${name}`)];
  const finding = (name) => [html("h3", {}, say(name)), lines(name)];
  const findings = ["people", "trend", "risks", "quotable"].map(finding);
  const sides = [side("praise"), side("blame")];
  return [
    figure("summary", say("verdict"), columns([lines("verdict"), sharesFigures(film)])),
    figure("points", say("points"), note(say("points_note")), columns(sides)),
    figure("findings", say("findings"), columns(findings)),
  ];
}

function contents(page) {
  const link = (section) => button(section.querySelector("h2").textContent, () => goTo(section), "link");
  return html("p", { class: "contents on-screen" }, Array.from(page.querySelectorAll("section"), link));
}

function filmFacts(film, offersRivals = films.length > 1) {
  const facts = separated([
    reviewsLink(film, {}, {}, sayCount("reviews", film.reviews)),
    film.stored > film.reviews && say("copies_set_aside", { n: film.stored - film.reviews }),
    film.days && html("span", { class: "unbroken" }, dateRange(...film.days)),
    film.address && outsideLink(film.address, say("on_douban", { id: film.key })),
  ]);
  const compare = html("a", { href: href({ compare: film.key }) }, say("compare_with"));
  return [facts, film.key && offersRivals && html("span", { class: "on-screen" }, " · ", compare)];
}

function repeatsSection(film) {
  const pasted = detailsOf(film).reviews.filter((review) => review.repeat && review.isCounted);
  pasted.sort((a, b) => b.repeat.copies - a.repeat.copies);
  const list = html("ul", { class: "quotes" });
  const below = growing(list, REPEATS_AT_FIRST).show(pasted, quote);
  return pasted.length > 0 && section("repeats", say("repeats"), note(say("repeats_note")), list, below);
}
