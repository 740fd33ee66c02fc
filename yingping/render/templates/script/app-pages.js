// The pages that only the app has, and its controls for correcting the report's own pages.

const APP_PAGES = { add: addPage, corrections: correctionsPage, watch: watchPage, download: downloadPage };
const RIVALS = 3;

const appSection = (name, ...content) =>
  section(`app-${name}`, say(`app_${name}`), {}, note(say(`app_${name}_note`)), content);
const appLinks = () => Object.keys(APP_PAGES).map((name) => [href({ app: name }), say(`app_page_${name}`)]);

function appPage(asked) {
  const name = films.length && Object.hasOwn(APP_PAGES, asked.get("app")) ? asked.get("app") : "add";
  const title = say(report.app.imports.length ? `app_page_${name}` : "app_welcome");
  const head = html("header", { class: "page-head" }, html("h1", {}, title));
  return { title, node: html("article", { class: "app" }, head, APP_PAGES[name]()) };
}

function addPage() {
  const preview = async (files) =>
    files.length && act("preview", { upload: await upload([...files]), options: {} });
  const chooser = html("input", {
    type: "file",
    multiple: true,
    onchange: ({ target }) => preview(target.files).then(() => (target.value = "")),
  });
  const ondrop = (event) => {
    event.preventDefault();
    preview(event.dataTransfer.files);
  };
  // What was copied goes to the server as a file. It never enters this page.
  const onpaste = async (event) => {
    event.preventDefault();
    const page = new File(
      ["<!doctype html>", event.clipboardData.getData("text/html")],
      `${say("app_pasted_name")}.html`,
    );
    act("paste", { upload: await upload([page]) });
  };
  const undoable = ({ number, started, about, rows }) =>
    tableRow(about, [
      started.slice(0, 16),
      count(rows),
      button(say("app_undo"), () => confirm(say("app_remove_sure", { about })) && act("remove", { number })),
    ]);
  const { imports, workspace } = report.app;
  return [
    !imports.length &&
      appSection(
        "start",
        button(say("app_try_demo"), () => act("demo")),
      ),
    appSection(
      "files",
      html(
        "label",
        { class: "drop", ondrop, ondragover: (event) => event.preventDefault() },
        say("app_drop"),
        chooser,
      ),
    ),
    appSection(
      "paste",
      html("textarea", {
        class: "drop",
        onpaste,
        placeholder: say("app_paste_here"),
        "aria-label": say("app_paste_here"),
      }),
    ),
    appSection(
      "crawl",
      form(
        [[say("app_film_address"), textInput("film", { required: true })]],
        say("app_start_crawl"),
        (given) => act("crawl", given),
      ),
    ),
    imports.length > 0 &&
      appSection("imports", table(["", say("when_column"), say("reviews"), ""], imports.map(undoable))),
    note(say("app_stored_in", { folder: workspace })),
  ];
}

function correctionsPage() {
  const row = ([number, film, said]) =>
    tableRow(said, [film, button(say("app_undo"), () => act("undo", { number }))]);
  const { corrections } = report.app;
  return appSection(
    "corrected",
    corrections.length ? table(["", say("film"), ""], corrections.map(row)) : note(say("no_corrections")),
  );
}

function filmAndRivals(...firstChoices) {
  const [own, ...rivals] = report.app.watched;
  const rival = (_, place) => [
    say("app_rival"),
    choiceInput("films", [["", "–"], ...filmChoices()], rivals[place] ?? ""),
  ];
  const mine = choiceInput("films", [...firstChoices, ...films.map((film) => [film.key, film.title])], own);
  return [
    [say("app_your_film"), mine],
    ...Array.from({ length: Math.max(Math.min(RIVALS, films.length - 1), rivals.length) }, rival),
  ];
}

function watchPage() {
  const { has_address, briefs, is_served, has_source } = report.app;
  const earlier = (name) => [
    reportLink(`briefs/${name}.html`, name.slice(6)),
    " · ",
    reportLink(`briefs/${name}.xlsx`, say("app_xlsx")),
  ];
  return [
    appSection(
      "films",
      form(filmAndRivals(["", say("all_films")]), say("app_save"), (_, given) =>
        act("watch", { films: given.getAll("films") }),
      ),
    ),
    appSection(
      "briefs",
      button(say("app_write_brief"), () => act("brief"), "primary"),
      bullets(briefs.map(earlier)),
    ),
    appSection(
      "alerts",
      html("p", {}, say(has_address ? "app_has_address" : "app_no_address")),
      form([[say("app_address"), textInput("address", { type: "password" })]], say("app_save"), (given) =>
        act("address", given),
      ),
      has_address && button(say("app_send_test"), () => act("test_alert")),
    ),
    appSection(
      "schedule",
      html("p", {}, say(is_served ? "app_served" : "app_not_served")),
      !has_source && note(say("app_no_source")),
    ),
  ];
}

function downloadPage() {
  const formats = ["docx", "xlsx", "html"].map((end) => [`.${end}`, say(`app_${end}`)]);
  const send = ({ suffix }, given) => act("download", { suffix, films: given.getAll("films") });
  return appSection(
    "take",
    form([...filmAndRivals(), [say("app_format"), choiceInput("suffix", formats)]], say("app_write"), send),
  );
}

/** A small dialog over the page, with a form for each correction that it offers. */
function correctionDialog(film, title, offers) {
  const forms = offers.filter(Boolean).map(([action, name, fields]) =>
    form(fields, say(`app_do_${action}`), (given, all) => {
      dialog.close();
      act("correct", { film: film.key, action, name: name ?? given.name, values: all.getAll("values") });
    }),
  );
  const head = html(
    "header",
    {},
    html("h2", { id: "correction-title" }, title),
    button(say("close"), () => dialog.close()),
  );
  const dialog = html(
    "dialog",
    { class: "correction", "aria-labelledby": "correction-title", onclose: () => dialog.remove() },
    head,
    forms,
  );
  document.body.append(dialog);
  dialog.showModal();
}

function correctTopic(film, key) {
  const [kind, name] = key.split(/:(.*)/s);
  const { topics } = detailsOf(film);
  const alike = [...topics.values()].filter(
    (other) =>
      other.key !== key &&
      other.key.startsWith(`${kind}:`) &&
      (kind !== "point" || other.side === topics.get(key).side),
  );
  const others = alike.map((other) => [other.key.slice(kind.length + 1), other.name]);
  correctionDialog(film, name, [
    ["hide", name, []],
    ["rename", name, [[say("app_new_name"), textInput("values", { value: name, required: true })]]],
    others.length > 0 && ["merge", name, [[say("app_merge_into"), choiceInput("values", others)]]],
  ]);
}

const named = (label) => [say(label), textInput("name", { required: true })];
const ADDITIONS = {
  summary: [
    "shares",
    () =>
      GRADES.map((grade) => [
        `${say(grade)} %`,
        textInput("values", { inputmode: "decimal", required: true }),
      ]),
  ],
  points: [
    "point",
    () => [
      named("app_sentence"),
      [
        say("filter_side"),
        choiceInput(
          "values",
          ["blame", "praise"].map((side) => [side, say(side)]),
        ),
      ],
    ],
  ],
  themes: ["theme", () => [named("column_name"), [say("app_more_words"), textInput("values")]]],
  people: ["person", () => [named("column_name"), [say("app_more_words"), textInput("values")]]],
};

function addCorrectionControls() {
  const fresh = (selector) =>
    [...document.querySelectorAll(selector)].filter((each) => !each.querySelector(".correct"));
  const control = (name, onclick, more = {}) =>
    html("button", { class: "link correct on-screen", onclick, ...more }, name);
  for (const row of fresh("[data-topic]:not([data-topic^='aspect:'])")) {
    const [film, { topic }] = [filmsByKey.get(row.dataset.film), row.dataset];
    const edit = control(say("app_edit"), () => correctTopic(film, topic), {
      "aria-label": `${say("app_edit")} ${topic.split(/:(.*)/s)[1]}`,
    });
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
  }
  const film = document.querySelector("article.film") && (filmCalled(address().get("film")) ?? films[0]);
  for (const [name, [action, fields]] of film ? Object.entries(ADDITIONS) : []) {
    const open = () =>
      correctionDialog(film, say(`app_do_${action}`), [[action, action === "shares" ? "" : null, fields()]]);
    for (const header of fresh(`section.${name} > header`))
      header.firstElementChild.after(control(say(`app_do_${action}`), open));
  }
}

function startApp() {
  const { job, has_finished } = report.app;
  document.querySelector("main").before(jobBox);
  document.addEventListener("drawn", addCorrectionControls);
  if (job.state === "running") return followJob(job);
  if (String(job.number) !== sessionStorage.getItem(KEY)) showJob(job);
  if (!has_finished)
    jobBox.append(
      warning(
        say("app_unfinished"),
        " ",
        button(say("app_go_on"), () => act("refresh")),
      ),
    );
}
