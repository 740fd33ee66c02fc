// Pieces that several pages share.

const note = (...text) => html("p", { class: "note" }, text);
const warning = (...text) => html("p", { class: "warning" }, text);
const bullets = (items, attributes = {}) =>
  html(
    "ul",
    attributes,
    items.filter(Boolean).map((item) => html("li", {}, item)),
  );
const filmLink = (film) => html("a", { href: href({ film: film.key }) }, film.title);
const reviewsLink = (film, filters, attributes, ...content) =>
  html("a", { href: href({ reviews: film.key, ...filters }), ...attributes }, content);

function section(name, title, { canSave = false }, ...content) {
  const save = canSave && html("button", { class: "save link on-screen" }, say("save_picture"));
  return html("section", { class: name }, html("header", {}, html("h2", {}, title), save), content);
}

const columnHeads = (names) =>
  html(
    "thead",
    {},
    html(
      "tr",
      {},
      names.map((name) => html("th", { scope: "col" }, name)),
    ),
  );
const tableRow = (head, cells) =>
  html(
    "tr",
    {},
    html("th", { scope: "row" }, head),
    cells.map((cell) => html("td", {}, cell)),
  );
const table = (names, rows) =>
  html("div", { class: "scroll" }, html("table", {}, columnHeads(names), html("tbody", {}, rows)));
const withInterval = (share) => (share ? [percent(share[0]), " ", html("small", {}, interval(share))] : "–");
const legend = (entries) =>
  html(
    "p",
    { class: "legend" },
    entries.map(([kind, name]) => html("span", {}, html("i", { class: kind }), name)),
  );

const field = (name, control) => html("label", { class: "field" }, html("span", {}, name), control);
const options = (entries) => entries.map(([value, name]) => html("option", { value }, name));

/** A control whose value lives in the address, under `key`. */
const select = (key, entries) =>
  html(
    "select",
    { name: key, onchange: ({ target }) => choose({ [key]: target.value || null }) },
    options(entries),
  );
const dateInput = (key) =>
  html("input", {
    type: "date",
    name: key,
    max: "9999-12-31",
    onchange: ({ target }) => choose({ [key]: target.value || null }),
  });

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

/** Good, middling and bad, each opening onto its reviews. `own` is the film or one of its platforms. */
function sharesFigure(film, own) {
  const [source, shares] = [own.basis, leadingShares(own)];
  const title = html(
    "h3",
    {},
    own.platform && `${own.name} · `,
    say(`by_${source}`),
    shares && html("small", {}, sayCount("reviews", shares.reviews)),
  );
  if (!shares)
    return html(
      "div",
      { class: "shares" },
      title,
      note(say(own.sampling === "quota" ? "sampling_quota" : `no_${source}`)),
    );
  const figure = (grade) =>
    reviewsLink(
      film,
      { [source === "stars" ? "stars" : "verdict"]: grade, platform: own.platform },
      { class: grade },
      html("span", {}, say(grade)),
      html("b", {}, percent(shares[grade][0])),
      html("small", {}, interval(shares[grade])),
    );
  return html(
    "div",
    { class: `shares by-${source}${own === film || film.sampling === "mixed" ? " leading" : ""}` },
    title,
    sharesBar(shares),
    html("div", { class: "grades" }, GRADES.map(figure)),
  );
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
  return html("div", { class: "sides" }, half("blame"), half("praise"));
}

const signedCounts = (praise, blame) =>
  [praise && `+${count(praise)}`, blame && `−${count(blame)}`].filter(Boolean).join(" ");
const sidesScale = (topics) => greatest([1, ...topics.flatMap(({ praise, blame }) => [praise, blame])]);
const sidesHead = () =>
  html(
    "div",
    { class: "sides" },
    ["blame", "praise"].map((side) => html("span", { class: side }, say(side))),
  );

const filmWarnings = (film) => film.is_few && warning(say("few_reviews"));

function aboutSample(...notes) {
  const general = [say("douban_limit"), say("words_method", { model: report.model }), say("opinions_err")];
  return section("about", say("about_sample"), {}, bullets([...general, ...notes], { class: "notes" }));
}
