// Pieces that several pages share.

const note = (...text) => html("p", { class: "note" }, text);
const warning = (...text) => html("p", { class: "warning" }, text);
const block = (kind, ...content) => html("div", { class: kind }, content);
const wrapped = (tag, items, attributes = {}) => items.map((item) => html(tag, attributes, item));
const columns = (contents) => block("columns", wrapped("div", contents));
const bullets = (items, attributes = {}) => html("ul", attributes, wrapped("li", items.filter(Boolean)));
const button = (name, onclick, kind = "button", more = {}) =>
  html("button", { type: "button", class: kind, onclick, ...more }, name);
const outsideLink = (to, name) => html("a", { href: to, target: "_blank", rel: "noopener noreferrer" }, name);
const filmLink = (film) => html("a", { href: href({ film: film.key }) }, film.title);
const filmName = (film) => html("h3", { class: "film-name" }, filmLink(film));
const reviewsLink = (film, filters, attributes, ...content) =>
  html("a", { href: href({ reviews: film.key, ...filters }), ...attributes }, content);

/** A sentence is plain text, or else pieces, some of which are figures that open their reviews. */
const linked = (film, said) =>
  said.map?.(([text, filters]) => (filters ? reviewsLink(film, filters, {}, text) : text)) ?? said;
const allLinked = (film, lines) => lines.map((line) => linked(film, line));
const linkedList = (film, lines) => bullets(allLinked(film, lines), { class: "sentences" });
const separated = (items) => items.filter(Boolean).flatMap((item, at) => (at ? [" · ", item] : [item]));

/** Lets `list` be filled a part at a time. Returns what goes below it, and how to start it anew. */
function growing(list, atFirst) {
  let [items, draw] = [[], null];
  const onclick = () => {
    const shown = list.children.length;
    list.growTo(shown + Math.max(shown, 50));
    focusOn(list.children[shown]);
  };
  const more = button("", onclick, "button more on-screen");
  const leftOut = html("p", { class: "note on-paper" });
  list.classList.add("growing");
  list.growTo = (size) => {
    list.append(...items.slice(list.children.length, size).map((item) => draw(item)));
    const n = items.length - list.children.length;
    Object.assign(more, { hidden: !n, textContent: say("more_of", { n }) });
    Object.assign(leftOut, { hidden: !n, textContent: say("not_shown", { n }) });
    announceDrawing();
  };
  const show = (...given) => {
    [items, draw] = given;
    refill(list).growTo(atFirst);
    return [more, leftOut];
  };
  return { below: [more, leftOut], show };
}

const section = (name, title, ...content) =>
  html("section", { class: name }, html("header", {}, html("h2", {}, title)), content);

/** A section that can be saved as a picture. */
function figure(name, title, ...content) {
  const node = section(name, title, content);
  node.firstChild.append(html("button", { class: "save link on-screen" }, say("save_picture")));
  return node;
}

/** `title` is its heading, which has an id. */
function modal(attributes, title, ...content) {
  const close = button(say("close"), () => dialog.close());
  const head = html("header", {}, title, close);
  const dialog = html("dialog", { ...attributes, "aria-labelledby": title.id }, head, content);
  return document.body.appendChild(dialog);
}

/** `scope` says where its search box looks: in one film's reviews, or everywhere. */
function pageHead(title, lead, scope) {
  const placeholder = say(scope?.everywhere ? "search_all" : "search_film");
  const input = html("input", { type: "search", placeholder, "aria-label": placeholder });
  const onsubmit = (event) => {
    event.preventDefault();
    follow(href({ ...scope, q: input.value || null }));
  };
  const find = html("button", { class: "button primary" }, say("find_reviews"));
  return html(
    "header",
    { class: "page-head" },
    html("div", {}, html("h1", {}, title), lead && html("p", { class: "lead" }, lead)),
    scope && html("form", { class: "search on-screen", role: "search", onsubmit }, input, find),
  );
}

const columnHeads = (names) => html("thead", {}, html("tr", {}, wrapped("th", names, { scope: "col" })));
const tableRow = (head, cells) => html("tr", {}, html("th", { scope: "row" }, head), wrapped("td", cells));
const scrollBox = (kind, content) => html("div", { class: kind, "data-hint": say("scrolls") }, content);
const table = (names, rows) =>
  scrollBox("scroll", html("table", {}, columnHeads(names), html("tbody", {}, rows)));
const withInterval = (share) => (share ? [percent(share[0]), " ", html("small", {}, interval(share))] : "–");

const field = (name, control) => html("label", { class: "field" }, html("span", {}, name), control);
const labelled = (values, prefix = "") => values.map((value) => [value, say(prefix + value)]);
const options = (entries) => entries.map(([value, name]) => html("option", { value }, name));

// A control's value lives in the address, under the control's name.
const chooseValue = ({ target }) => choose({ [target.name]: target.value || null });
const select = (name, entries) => html("select", { name, onchange: chooseValue }, options(entries));
const dateInput = (name) => html("input", { type: "date", name, max: "9999-12-31", onchange: chooseValue });

/** Pinyin that is still being composed is not searched for. */
function searchInput(name, placeholder, search = (text) => choose({ [name]: text || null })) {
  const typed = (event) => event.isComposing || search(event.target.value);
  return html("input", {
    type: "search",
    name,
    placeholder,
    "aria-label": placeholder,
    autocomplete: "off",
    oninput: typed,
    oncompositionend: typed,
  });
}

/** Setting a value again would move the caret of someone who is typing. */
function setValue(control, value) {
  if (control.value !== (value ?? "")) control.value = value ?? "";
}

function topicOptions(filmsShown, kinds) {
  return kinds.map((kind) => {
    const named = new Map(
      filmsShown.flatMap((film) => detailsOf(film)[kind]).map(({ key, name }) => [key, name]),
    );
    return named.size > 0 && html("optgroup", { label: say(kind) }, options([...named]));
  });
}

function sharesBar(shares) {
  const label = GRADES.map((grade) => `${say(grade)} ${percent(shares[grade][0])}`).join(
    say("between_items"),
  );
  return html(
    "span",
    { class: "shares-bar", role: "img", "aria-label": label, title: label },
    GRADES.map((grade) => html("i", { class: grade, style: `flex-grow: ${shares[grade][0] * 100}` })),
  );
}

const platformsOf = (some) => [
  ...new Map(some.flatMap((film) => film.platforms).map(({ platform, name }) => [platform, name])),
];

/** The film's shares where its platforms agree, and each platform's where it has several. */
const sharesFigures = (film) => [
  film.sampling !== "mixed" && sharesFigure(film, film),
  film.platforms.length > 1 && film.platforms.map((own) => sharesFigure(film, own)),
];

/** Good, middling and bad, each with its reviews. `own` is the film or one of its platforms. */
function sharesFigure(film, own) {
  const [shares, { platform }] = [leadingShares(own), own];
  const isCount = !["stated", "estimated", "quota"].includes(own.sampling);
  const stars = isPresent(own.mean_stars) && html("b", {}, `${tenths(own.mean_stars).toFixed(1)}★`);
  const title = html("h3", {}, separated([own.name, stars, say(`by_${isCount ? own.basis : own.sampling}`)]));
  if (isCount && !shares) return html("div", {}, title, note(say("no_words")));
  const ofGrade = (grade, at) =>
    reviewsLink(
      film,
      { [own.basis === "stars" ? "stars" : "verdict"]: grade, platform },
      { class: grade },
      html("span", {}, say(grade)),
      shares && html("b", {}, percent(shares[grade][0])),
      shares && html("small", {}, interval(shares[grade])),
      html("small", {}, sayCount("reviews", detailsOf(film).grades[platform ?? ""][at])),
    );
  const kind = shares && (own === film || film.sampling === "mixed") ? "shares leading" : "shares";
  return block(kind, title, shares && sharesBar(shares), block("grades", GRADES.map(ofGrade)));
}

/** Blame runs left and praise right. A count of `scale` fills its half. */
function sidesBar(film, topic, scale) {
  const half = (side) => {
    if (!topic[side]) return html("span", { class: side }, html("span", { class: "zero" }, "0"));
    const label = say("side_of", { name: topic.name, side: say(side), n: topic[side] });
    return reviewsLink(
      film,
      { topic: topic.key, side },
      { class: side, title: label, "aria-label": label },
      html("i", { style: `--part: ${topic[side] / scale}` }),
      count(topic[side]),
    );
  };
  return block("sides", half("blame"), half("praise"));
}

const signedCounts = (film, topic, praise, blame) => [
  praise > 0 && reviewsLink(film, { topic, side: "praise" }, {}, `+${count(praise)}`),
  " ",
  blame > 0 && reviewsLink(film, { topic, side: "blame" }, {}, `−${count(blame)}`),
];
const sidesScale = (topics) => greatest([1, ...topics.flatMap(({ praise, blame }) => [praise, blame])]);

const filmWarnings = (film) => film.is_few && warning(say("few_reviews"));

function aboutSample(some, ...notes) {
  const weighted = ["stated", "estimated"].filter((way) => some.some((film) => film.sampling === way));
  const keys = ["shares_note", "douban_limit", "opinions_err", ...weighted.map((way) => `sampling_${way}`)];
  const all = [...keys.map((key) => say(key, report)), ...notes];
  return section("about", say("about_sample"), bullets(all, { class: "notes" }));
}
