// The pages that only the app has, and its controls for correcting the report's own pages.

const APP_PAGES = { add: addPage, corrections: correctionsPage, watch: watchPage, download: downloadPage };
const RIVALS = 3;
// The keys of the film, or of the compared films, that the reader saw last.
let lastSeen = [];

const appSection = (name, ...content) =>
  section(`app-${name}`, say(`app_${name}`), note(say(`app_${name}_note`)), content);
const filmChoices = (some) => some.map((film) => [film.key, film.title]);
const appLinks = () => Object.keys(APP_PAGES).map((name) => [href({ app: name }), say(`app_page_${name}`)]);

function appPage(asked) {
  const name = films.length && Object.hasOwn(APP_PAGES, asked.get("app")) ? asked.get("app") : "add";
  const title = say(report.app.imports.length ? `app_page_${name}` : "app_welcome");
  return { title, node: html("article", { class: "app" }, pageHead(title), APP_PAGES[name]()) };
}

function filesInput() {
  const preview = async (files) =>
    files.length && act("preview", { upload: await upload([...files]), options: {} });
  const onchange = ({ target }) => preview(target.files).then(() => (target.value = ""));
  const ondragover = (event) => event.preventDefault();
  const ondrop = (event) => {
    event.preventDefault();
    preview(event.dataTransfer.files);
  };
  const chooser = html("input", { type: "file", multiple: true, onchange });
  return html("label", { class: "drop", ondrop, ondragover }, say("app_drop"), chooser);
}

/** What was copied goes to the server as a file. It never enters this page. */
function pasteInput() {
  const onpaste = async (event) => {
    event.preventDefault();
    const page = ["<!doctype html>", event.clipboardData.getData("text/html")];
    act("paste", { upload: await upload([new File(page, `${say("app_pasted_name")}.html`)]) });
  };
  const placeholder = say("app_paste_here");
  return html("textarea", { class: "drop", onpaste, placeholder, "aria-label": placeholder });
}

/** A form whose fields are its action's arguments. Those that are named `films` make a list. */
function actionForm(action, submit, ...fields) {
  const listed = (given) => given.has("films") && { films: given.getAll("films") };
  return form(fields, submit, (given) => act(action, { ...Object.fromEntries(given), ...listed(given) }));
}

function addPage() {
  const { imports, workspace } = report.app;
  const row = ({ number, started, about, rows }) => {
    const remove = () => (!rows || confirm(say("app_remove_sure", { about }))) && act("remove", { number });
    return tableRow(about, [started.slice(0, 16), count(rows), button(say("app_undo"), remove)]);
  };
  const filmAddress = textField("app_film_address", "film", { required: true });
  const twins = ["first", "second"].map((own) =>
    choiceField(`app_join_${own}`, "films", filmChoices(namedFilms)),
  );
  return [
    !imports.length && appSection("start", actionButton("app_try_demo", "demo")),
    appSection("files", filesInput()),
    appSection("paste", pasteInput()),
    appSection("crawl", actionForm("crawl", "app_start_crawl", filmAddress)),
    namedFilms.length > 1 && appSection("join", actionForm("join", "app_do_join", twins)),
    imports.length > 0 &&
      appSection("imports", table(["", say("when_column"), say("reviews"), ""], imports.map(row))),
    note(say("app_stored_in", { folder: workspace })),
  ];
}

function correctionsPage() {
  const row = ([number, film, said]) => tableRow(said, [film, actionButton("app_undo", "undo", { number })]);
  const rows = report.app.corrections.map(row);
  const list = rows.length ? table(["", say("film"), ""], rows) : note(say("no_corrections"));
  return appSection("corrected", list);
}

function filmAndRivals([own, ...rivals], ...firstChoices) {
  const rival = (_, at) =>
    choiceField("app_rival", "films", [["", "–"], ...filmChoices(namedFilms)], rivals[at]);
  return [
    choiceField("app_your_film", "films", [...firstChoices, ...filmChoices(films)], own),
    Array.from({ length: Math.max(Math.min(RIVALS, films.length - 1), rivals.length) }, rival),
  ];
}

function watchPage() {
  const { has_address, briefs, is_served, has_source, watched } = report.app;
  const earlier = (name) => [
    reportLink(`briefs/${name}.html`, name.slice(6)),
    " · ",
    reportLink(`briefs/${name}.xlsx`, say("app_xlsx")),
  ];
  const write = actionButton("app_write_brief", "brief", {}, "button primary");
  const schedule = html("p", {}, say(is_served ? "app_served" : "app_not_served"));
  return [
    appSection("films", actionForm("watch", "app_save", filmAndRivals(watched, ["", say("all_films")]))),
    appSection("briefs", write, bullets(briefs.map(earlier))),
    appSection(
      "alerts",
      html("p", {}, say(has_address ? "app_has_address" : "app_no_address")),
      actionForm("address", "app_save", textField("app_address", "address", { type: "password" })),
      has_address && actionButton("app_send_test", "test_alert"),
    ),
    appSection("schedule", schedule, !has_source && note(say("app_no_source"))),
  ];
}

function downloadPage() {
  const formats = ["docx", "xlsx", "html"].map((end) => [`.${end}`, say(`app_${end}`)]);
  const format = choiceField("app_format", "suffix", formats);
  const languages = Object.entries({ en: "English", zh: "中文" });
  const language = choiceField(
    "app_language",
    "language",
    languages,
    document.documentElement.lang.slice(0, 2),
  );
  const { watched } = report.app;
  const chosen = lastSeen.length > 1 || (lastSeen.length && lastSeen[0] !== watched[0]) ? lastSeen : watched;
  const sites = new Map(films.flatMap((film) => film.platforms.map((own) => [own.platform, own.name])));
  const site = sites.size > 1 && choiceField("platform", "platform", [["", say("all_platforms")], ...sites]);
  return appSection(
    "take",
    actionForm("download", "app_write", filmAndRivals(chosen), site, format, language),
  );
}

/** `offers` has the fields for each action. Without a field called `name`, it acts on `name`. */
function correctionDialog(film, title, offers, name = "") {
  const forms = Object.entries(offers).map(([action, fields]) =>
    form(fields, `app_do_${action}`, (given) => {
      dialog.close();
      const values = given.getAll("values");
      act("correct", { film: film.key, action, name: given.get("name") ?? name, values });
    }),
  );
  const heading = html("h2", { id: "correction-title" }, title);
  const dialog = modal({ class: "correction", onclose: () => dialog.remove() }, heading, forms);
  dialog.showModal();
}

function correctTopic(film, key) {
  const [kind, name] = key.split(/:(.*)/s);
  const { topics } = detailsOf(film);
  // A point merges only with a point on its side, and other topics have no side.
  const others = [...topics.values()]
    .filter((other) => other.key !== key && other.key.startsWith(`${kind}:`))
    .filter((other) => other.side === topics.get(key).side && !other.person)
    .map((other) => [other.key, other.name]);
  const offers = { hide: [], rename: textField("app_new_name", "values", { value: name, required: true }) };
  if (others.length) offers.merge = choiceField("app_merge_into", "values", others);
  correctionDialog(film, name, offers, key);
}

/** The correction that each section of a film's page offers. */
const ADDITIONS = { summary: "shares", points: "point", themes: "theme", people: "person" };

function fieldsFor(action) {
  const inPercent = { inputmode: "decimal", placeholder: "%", required: true };
  if (action === "shares") return GRADES.map((grade) => textField(grade, "values", inPercent));
  const name = textField(action === "point" ? "app_sentence" : "column_name", "name", { required: true });
  if (action === "point") return [name, choiceField("filter_side", "values", labelled(["blame", "praise"]))];
  return [name, textField("app_more_words", "values")];
}

function addCorrectionControls() {
  const fresh = (selector) => everyOne(selector).filter((each) => !each.querySelector(".correct"));
  const control = (name, onclick, more) => button(name, onclick, "link correct on-screen", more);
  for (const row of fresh("[data-topic]:not([data-topic^='aspect:'])")) {
    const [film, { topic }] = [filmsByKey.get(row.dataset.film), row.dataset];
    const label = { "aria-label": `${say("app_edit")} ${topic.split(/:(.*)/s)[1]}` };
    const edit = control(say("app_edit"), () => correctTopic(film, topic), label);
    row.firstElementChild.append(" ", edit);
  }
  for (const row of fresh("[data-row]")) {
    const film = filmsByKey.get(row.dataset.film);
    const { ids, reviews } = detailsOf(film);
    const flip = (grade) =>
      control(say("app_really", { grade: say(grade) }), () =>
        act("correct", { film: film.key, action: "verdict", name: ids[row.dataset.row], values: [grade] }),
      );
    row.lastElementChild.append(
      ...GRADES.filter((grade) => grade !== reviews[row.dataset.row].verdict).map(flip),
    );
    const point = row.closest("#finder") && address().get("topic");
    const exclude = () =>
      act("correct", { film: film.key, action: "exclude", name: point, values: [ids[row.dataset.row]] });
    if (point?.startsWith("point:")) row.lastElementChild.append(control(say("app_exclude"), exclude));
  }
  const film = document.querySelector("article.film") && (filmCalled(address().get("film")) ?? films[0]);
  for (const [name, action] of film ? Object.entries(ADDITIONS) : []) {
    const title = say(`app_do_${action}`);
    const open = () => correctionDialog(film, title, { [action]: fieldsFor(action) });
    for (const header of fresh(`section.${name} > header`)) header.firstChild.after(control(title, open));
  }
}

/** An open list of reviews covers the page and makes it inert, so the box then moves into it. */
function placeJobBox() {
  const above = document.querySelector("#finder[open] > header") ?? document.querySelector("nav");
  if (above.nextSibling !== jobBox) above.after(jobBox);
}

function noteFilmsSeen() {
  const asked = ["film", "compare"].flatMap((key) => address().getAll(key));
  const seen = asked.filter(Boolean).map(filmCalled).filter(Boolean);
  if (seen.length) lastSeen = seen.map((film) => film.key);
}

function startApp() {
  const { job, has_finished } = report.app;
  for (const each of [addCorrectionControls, placeJobBox, noteFilmsSeen])
    document.addEventListener("drawn", each);
  if (job.state === "running") return followJob(job);
  if (String(job.number) !== sessionStorage.getItem(KEY)) showJob(job);
  if (!has_finished) jobBox.append(warning(say("app_unfinished"), " ", actionButton("app_go_on", "refresh")));
}
