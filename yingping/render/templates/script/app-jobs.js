// The app's link to its server: starting an action, following it, and showing how it ended.

const KEY = new URLSearchParams(location.search).get("key");
const served = (path, query = {}) => `/app/${path}?${new URLSearchParams({ ...query, key: KEY })}`;
const jobBox = html("div", { class: "job on-screen", role: "status", tabindex: -1 });
// These change nothing that the page shows, so it need not be loaded again after them.
const READING_ACTIONS = ["preview", "download", "test_alert"];

const button = (name, onclick, kind = "") =>
  html("button", { type: "button", class: `button ${kind}`, onclick }, name);
const outsideLink = (to, name) => html("a", { href: to, target: "_blank", rel: "noopener noreferrer" }, name);
const reportLink = (path, name = path.split("/").at(-1)) =>
  outsideLink(served(`files/${path.split("/").map(encodeURIComponent).join("/")}`), name);

/** It blocks, since every view reads a film's details as if they were in the page. */
function servedDetails(film) {
  const request = new XMLHttpRequest();
  request.open("GET", served("film", { film: film.key }), false);
  request.send();
  return JSON.parse(request.responseText);
}

async function ask(method, path, query, body) {
  const headers = { "Content-Type": "application/json" };
  const answer = await fetch(served(path, query), { method, headers, body }).catch(() => null);
  if (answer?.ok) return answer.json();
  const said =
    answer?.status === 413
      ? say("app_too_large")
      : answer?.status === 409
        ? say("app_busy")
        : say("app_gone");
  showJob({ state: "failed", result: { said: [said] } });
  throw new Error(said);
}

async function act(action, values = {}) {
  showJob({ state: "running" });
  await followJob(await ask("POST", `actions/${action}`, {}, JSON.stringify(values)));
}

async function followJob(job) {
  for (; job.state === "running"; job = await ask("GET", "job")) showJob(job);
  // A reload would otherwise lose her place in a long page or list.
  if (films.length) rememberPlace();
  if (job.state !== "failed" && !READING_ACTIONS.includes(job.action)) return location.reload();
  showJob(job);
  document.querySelector("dialog[open]")?.close();
  jobBox.focus();
}

async function upload(files) {
  const id = crypto.randomUUID().replaceAll("-", "");
  showJob({ state: "running" });
  for (const file of files) await ask("PUT", `uploads/${id}`, { name: file.name }, file);
  return id;
}

const [progressText, progressBar] = [html("span", {}), html("progress", {})];
const cancelButton = button(say("app_cancel"), () => ask("POST", "cancel"));

function showJob({ number, action, state, progress, result = {} }) {
  if (state === "running") {
    const [activity, done, total] = progress ?? ["working"];
    progressText.textContent = phrases[`app_progress_${activity}`]
      ? say(`app_progress_${activity}`, { done, total })
      : say("app_progress_working");
    total ? Object.assign(progressBar, { max: total, value: done }) : progressBar.removeAttribute("value");
    // The button is kept between updates, so that it keeps the keyboard's focus.
    return jobBox.contains(cancelButton) || refill(jobBox, progressText, progressBar, cancelButton);
  }
  const dismiss = () => {
    sessionStorage.setItem(KEY, number);
    refill(jobBox);
  };
  const { said = [], detail, choices, rows, links = [], outside = [], undo, arguments: asked } = result;
  if (state === "done" && !said.length) return refill(jobBox);
  const answer = ([label, more]) =>
    button(label, () => act("preview", { ...asked, options: { ...asked.options, ...more } }));
  refill(
    jobBox,
    (state === "cancelled" ? [say("app_cancelled")] : said).map((text) => html("p", { class: state }, text)),
    detail &&
      html(
        "details",
        { open: document.documentElement.lang === "en" },
        html("summary", {}, say("app_detail")),
        detail,
      ),
    action === "preview" && rows && previewOf(result),
    html(
      "p",
      { class: "actions" },
      choices?.map(answer),
      links.map((path) => reportLink(path)),
      outside.map((to) => outsideLink(to, say("app_next_page"))),
      undo && button(say("app_undo"), () => act("undo", { number: undo })),
      button(say("close"), dismiss),
    ),
  );
}

/** A form whose `fields` are a label and a control each. `send` gets the controls' values by name. */
function form(fields, submit, send) {
  const onsubmit = (event) => {
    event.preventDefault();
    send(Object.fromEntries(new FormData(event.target)), new FormData(event.target));
  };
  const controls = fields.filter(Boolean).map(([name, control]) => field(name, control));
  return html(
    "form",
    { class: "fields wide", onsubmit },
    controls,
    html("button", { class: "button primary" }, submit),
  );
}

const textInput = (name, more = {}) => html("input", { name, autocomplete: "off", ...more });
const choiceInput = (name, entries, chosen) =>
  Object.assign(html("select", { name }, options(entries)), isPresent(chosen) && { value: chosen });
const filmChoices = () => films.filter((film) => film.key).map((film) => [film.key, film.title]);

/** How the files were read, their first rows, and the last step before they are stored. */
function previewOf({ files, rows, arguments: asked }) {
  const roles = ["text", "rating", "film", "time", "votes"];
  const reading = ({ file, ...columns }) => {
    const taken = roles
      .filter((role) => columns[role])
      .map((role) => `${say(`app_role_${role}`)} ← ${columns[role]}`);
    return [file.split(/[\\/]/).at(-1), ...taken].join(" · ");
  };
  const cells = (row) =>
    [row.stars ?? row.label, row.film, row.time?.slice(0, 10)].map((cell) => String(cell ?? "–"));
  const known = (id, names) => html("datalist", { id }, options(names.map((name) => [name, name])));
  const send = (given) => {
    const typed = Object.entries(given).filter(([, value]) => value.trim());
    const own = Object.fromEntries(typed);
    if (own.film) own.film = filmCalled(own.film)?.key ?? own.film;
    act("add", { ...asked, options: { ...asked.options, ...own } });
  };
  return [
    bullets(files.map(reading), { class: "notes" }),
    table(
      roles.slice(0, 4).map((role) => say(`app_role_${role}`)),
      rows.map((row) => tableRow(row.text.slice(0, 60), cells(row))),
    ),
    known(
      "known-films",
      filmChoices().map(([, title]) => title),
    ),
    known(
      "known-sites",
      ["douban", "maoyan", "taopiaopiao", "weibo"].map((site) => say(`platform_${site}`)),
    ),
    form(
      [
        rows.some((row) => !row.film) && [
          say("app_which_film"),
          textInput("film", { list: "known-films", required: true }),
        ],
        [say("app_which_platform"), textInput("platform", { list: "known-sites" })],
      ],
      say("app_confirm"),
      send,
    ),
  ];
}
