// Shows the page that the address names.

const main = document.querySelector("main");
const training = document.getElementById("training-page");
const showFinder = finder();
const hasOverview = films.length > 1;

function homePage() {
  if (report.opening) return briefPage();
  if (report.are_films_chosen && hasOverview && films.length <= MOST_COMPARED)
    return comparePage(keysOf(films));
  return hasOverview ? overviewPage() : filmPage(films[0]);
}

function pageAt(asked) {
  if (report.app && (asked.has("app") || !films.length)) return appPage(asked);
  if (asked.has("compare")) return comparePage(asked.getAll("compare"));
  if (asked.has("films") && hasOverview) return overviewPage();
  if (asked.has("training") && training)
    return { title: say("training_title"), node: training.content.firstElementChild.cloneNode(true) };
  const film = asked.has("film") && filmCalled(asked.get("film"));
  if (film) return filmPage(film);
  const home = homePage();
  if (asked.has("film")) home.node.prepend(warning(say("no_such_film", { name: asked.get("film") })));
  return home;
}

function navigation() {
  const compared = keysOf(report.are_films_chosen && films.length <= MOST_COMPARED ? films : []);
  const links = [
    report.opening && ["#", say("brief")],
    hasOverview && [href({ films: true }), say("all_films")],
    hasOverview && [href({ compare: compared }), say("compare")],
    films.length === 1 &&
      (report.opening || training || report.app) && [href({ film: films[0].key }), films[0].title],
    training && [href({ training: true }), say("training_title")],
    ...(report.app && films.length ? appLinks() : []),
  ];
  return html(
    "nav",
    {},
    html("a", { class: "brand", href: "#" }, "yingping"),
    links.filter(Boolean).map(([to, name]) => html("a", { href: to }, name)),
  );
}

const PAGE_KEYS = ["film", "films", "compare", "training", "app"];
let showing = {};

/** A page is built anew only when it is another page, so that controls keep their focus. */
function render() {
  const asked = address();
  const identity = JSON.stringify(PAGE_KEYS.map((key) => asked.getAll(key)));
  const choices = String(withoutFinder(asked));
  const isNew = identity !== showing.identity;
  if (isNew) {
    showing = { identity, page: pageAt(asked) };
    main.replaceChildren(showing.page.node);
  }
  if (choices !== showing.choices) showing.page.update?.(asked);
  showing.choices = choices;
  document.title = `${showFinder(asked) ?? showing.page.title} · yingping`;
  announceDrawing();
}

document.addEventListener("click", (event) => {
  const to = event.target.closest("a")?.getAttribute("href");
  if (!to?.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  follow(to);
});
addEventListener("popstate", arrive);
addEventListener("pagehide", rememberPlace);

// Paper cannot be unfolded, so what is folded away is open while it prints.
const MOST_PRINTED = 1000;
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...main.querySelectorAll("details:not([open])")];
  for (const details of unfolded) details.open = true;
  for (const list of everyOne(".growing")) list.growTo(MOST_PRINTED);
});
addEventListener("afterprint", () => {
  for (const details of unfolded) details.open = false;
});

history.scrollRestoration = "manual";
main.before(navigation());
if (report.app) startApp();
arrive();
// Read once the first page is drawn, so that a search of every film need not wait.
if (!report.app) requestAnimationFrame(() => setTimeout(() => films.forEach(detailsOf)));
