// The app's link to its server: starting an action, following it, and showing how it ended.

const KEY = new URLSearchParams(location.search).get("key");
const served = (path, query = {}) => `/app/${path}?${new URLSearchParams({ ...query, key: KEY })}`;
const jobBox = html("div", { class: "job on-screen", role: "status", tabindex: -1 });
// These change nothing that the page shows, so it need not be loaded again after them.
const READING_ACTIONS = ["preview", "download", "test_alert"];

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
  const said = say({ 413: "app_too_large", 409: "app_busy" }[answer?.status] ?? "app_gone");
  showJob({ state: "failed", result: { said: [said] } });
  throw new Error(said);
}

async function act(action, values = {}) {
  showJob({ state: "running" });
  await followJob(await ask("POST", `actions/${action}`, {}, JSON.stringify(values)));
}

async function followJob(job) {
  for (; job.state === "running"; job = await ask("GET", "job")) showJob(job);
  // A reload would otherwise lose the reader's place in a long page or list.
  if (films.length) rememberPlace();
  if (job.state !== "failed" && !READING_ACTIONS.includes(job.action)) return location.reload();
  showJob(job);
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

function showJob({ number, state, progress, result = {} }) {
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
  const isEnglish = document.documentElement.lang === "en";
  const next = [
    choices?.map(answer),
    links.map((path) => reportLink(path)),
    outside.map((to) => outsideLink(to, say("app_next_page"))),
    undo && actionButton("app_undo", "undo", { number: undo }),
    button(say("close"), dismiss),
  ];
  refill(
    jobBox,
    wrapped("p", state === "cancelled" ? [say("app_cancelled")] : said, { class: state }),
    detail && html("details", { open: isEnglish }, html("summary", {}, say("app_detail")), detail),
    rows && previewOf(result),
    html("p", { class: "actions" }, next),
  );
}

const actionButton = (label, action, values, kind) => button(say(label), () => act(action, values), kind);

/** `send` gets the fields' values as a `FormData`. */
function form(fields, submit, send) {
  const onsubmit = (event) => {
    event.preventDefault();
    send(new FormData(event.target));
  };
  const last = html("button", { class: "button primary" }, say(submit));
  return html("form", { class: "fields wide", onsubmit }, fields, last);
}

const textField = (label, name, more = {}) =>
  field(say(label), html("input", { name, autocomplete: "off", ...more }));
const choiceField = (label, name, entries, chosen) =>
  field(say(label), Object.assign(html("select", { name }, options(entries)), chosen && { value: chosen }));

/** A text field that offers the names that are known. */
function nameField(label, name, known, required) {
  const offers = html("datalist", { id: `known-${name}` }, wrapped("option", known));
  return [textField(label, name, { list: offers.id, required }), offers];
}

/** How the files were read, their first rows, and the last step before they are stored. */
function previewOf({ files, rows, arguments: asked }) {
  const roles = ["text", "rating", "film", "time", "votes"];
  const roleName = (role) => say(`app_role_${role}`);
  const reading = ({ file, ...columns }) => {
    const taken = roles.filter((role) => columns[role]).map((role) => `${roleName(role)} ← ${columns[role]}`);
    return [file.split(/[\\/]/).at(-1), ...taken].join(" · ");
  };
  const row = ({ text, stars, label, film, time }) =>
    tableRow(text.slice(0, 60), [stars ?? label ?? "–", film ?? "–", time?.slice(0, 10) ?? "–"]);
  const send = (given) => {
    const own = Object.fromEntries([...given].filter(([, value]) => value.trim()));
    if (own.film) own.film = filmCalled(own.film)?.key ?? own.film;
    act("add", { ...asked, options: { ...asked.options, ...own } });
  };
  const titles = namedFilms.map((film) => film.title);
  const sites = ["douban", "maoyan", "taopiaopiao", "weibo"].map((site) => say(`platform_${site}`));
  const fields = [
    rows.some((each) => !each.film) && nameField("app_which_film", "film", titles, true),
    nameField("app_which_platform", "platform", sites, false),
  ];
  return [
    bullets(files.map(reading), { class: "notes" }),
    table(roles.slice(0, 4).map(roleName), rows.map(row)),
    form(fields, "app_confirm", send),
  ];
}
