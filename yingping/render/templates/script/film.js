// A film's own page.

const REPEATS_AT_FIRST = 5;

function filmPage(film) {
  const figures = filmFigures(film);
  const node = html(
    "article",
    { class: "film" },
    html(
      "header",
      { class: "page-head" },
      html("div", {}, html("h1", {}, film.title), html("p", { class: "lead" }, filmFacts(film))),
      searchForm({ reviews: film.key }, say("search_film")),
    ),
    filmWarnings(film),
    filmNews(film),
    figures.nodes,
  );
  node.querySelector(".page-head").after(contents(node));
  return { title: film.title, node, update: figures.update };
}

function filmFigures(film) {
  const trend = trendSection(film);
  const beside = [pointsSection(film), starsSection(film)].filter(Boolean);
  const nodes = [
    summarySection(film),
    topicSection(film, "themes"),
    topicSection(film, "people"),
    html(
      "div",
      { class: "columns" },
      topicSection(film, "aspects"),
      beside.length > 0 && html("div", { class: "stack" }, beside),
    ),
    trend.node,
    repeatsSection(film),
    quotesSection(film),
    disagreeingSection(film),
    aboutSample(
      ["stated", "estimated"].includes(film.sampling) && say(`sampling_${film.sampling}`),
      film.trained_on > 0 && say("trained_count", { n: film.trained_on }),
      film.held < film.stored && say("left_out", film),
    ),
  ];
  return { nodes, update: trend.update };
}

function contents(page) {
  const sections = page.querySelectorAll(".themes, .people, .aspects, .trend, .repeats, .quoted");
  return html(
    "p",
    { class: "contents on-screen" },
    Array.from(sections, (each) =>
      html(
        "button",
        { class: "link", onclick: () => each.scrollIntoView() },
        each.querySelector("h2").textContent,
      ),
    ),
  );
}

function filmFacts(film) {
  const facts = [
    reviewsLink(film, {}, {}, sayCount("reviews", film.reviews)),
    film.stored > film.reviews && say("copies_set_aside", { n: film.stored - film.reviews }),
    film.days && html("span", { class: "unbroken" }, dateRange(...film.days)),
    film.address &&
      html(
        "a",
        { href: film.address, target: "_blank", rel: "noopener noreferrer" },
        say("on_douban", { id: film.key }),
      ),
    film.key &&
      films.length > 1 &&
      html("a", { class: "on-screen", href: href({ compare: film.key }) }, say("compare_with")),
  ];
  return facts.filter(Boolean).flatMap((fact, place) => (place ? [" · ", fact] : [fact]));
}

function searchForm(scope, placeholder) {
  const input = html("input", { type: "search", placeholder, "aria-label": placeholder });
  const search = (event) => {
    event.preventDefault();
    follow(href({ ...scope, q: input.value || null }));
  };
  return html(
    "form",
    { class: "search on-screen", role: "search", onsubmit: search },
    input,
    html("button", { class: "button primary" }, say("find_reviews")),
  );
}

const meanStars = (film) =>
  isPresent(film.mean_stars) &&
  html("p", { class: "mean" }, html("b", {}, `${film.mean_stars.toFixed(1)}★`), " ", say("on_average"));

function summarySection(film) {
  return section(
    "summary",
    say("in_brief"),
    { canSave: true },
    html(
      "div",
      { class: "columns" },
      html("div", {}, meanStars(film), bullets(detailsOf(film).sentences, { class: "sentences" })),
      html("div", {}, sharesFigures(film), note(say("shares_note"))),
    ),
  );
}

function repeatsSection(film) {
  const { repeats } = detailsOf(film);
  const item = (repeat) =>
    html(
      "li",
      {},
      html("p", { lang: "zh" }, repeat.text),
      html(
        "small",
        {},
        reviewsLink(film, { topic: repeat.key }, { class: "badge" }, say("n_copies", { n: repeat.copies })),
        html("span", {}, repeat.times.join(" – ")),
      ),
    );
  const list = (some) => html("ul", { class: "quotes" }, some.map(item));
  const rest = repeats.slice(REPEATS_AT_FIRST);
  return (
    repeats.length > 0 &&
    section(
      "repeats",
      say("repeats"),
      {},
      note(say("repeats_note")),
      list(repeats.slice(0, REPEATS_AT_FIRST)),
      rest.length > 0 &&
        html("details", {}, html("summary", {}, say("more_of", { n: rest.length })), list(rest)),
    )
  );
}

function quotesSection(film) {
  const { reviews, clearest } = detailsOf(film);
  const side = (grade) =>
    html(
      "div",
      { class: "upvoted" },
      html("h3", {}, say(grade)),
      quoteList(clearest[grade].map((row) => reviews[row])),
    );
  const hasVotes = Object.values(clearest)
    .flat()
    .some((row) => reviews[row].votes > 0);
  return section(
    "quoted",
    say(hasVotes ? "upvoted" : "clearest"),
    {},
    !hasVotes && note(say("no_votes")),
    html("div", { class: "columns" }, side("good"), side("bad")),
  );
}
