// Themes, people, aspects and points on a film's page.

const PEOPLE_AT_FIRST = 6;

/** The passage of a review that speaks of a topic. It opens onto others like it. */
function passage(film, topic, { text, side, term_start, term_end }) {
  const name = side === "none" ? "neither" : side;
  return reviewsLink(
    film,
    { topic: topic.key, side: name },
    { class: `passage ${name}`, lang: "zh" },
    markedText(text, [[...inUnits(text, [term_start, term_end]), "term"]], 0, text.length),
  );
}

function starsBeside(film, topic) {
  if (!isPresent(topic.stars_gap)) return html("span", { class: "topic-stars" });
  const difference = Math.round(topic.stars_gap * 10) / 10;
  const kind = difference >= 0.2 ? "good" : difference <= -0.2 ? "bad" : "";
  const sign = difference > 0 ? "+" : difference < 0 ? "−" : "±";
  return html(
    "span",
    { class: "topic-stars" },
    isPresent(film.mean_stars) && `${(film.mean_stars + topic.stars_gap).toFixed(1)}★ `,
    html("small", { class: kind }, sign + Math.abs(difference).toFixed(1)),
  );
}

function reasonTag(film, { key, reason, praise, blame }) {
  const side = praise > blame ? "praise" : blame > praise ? "blame" : "neither";
  return reviewsLink(
    film,
    { topic: key },
    { class: `tag ${side}` },
    `${reason} ${signedCounts(praise, blame)}`,
  );
}

function topicRow(film, topic, scale) {
  const terms = topic.terms ?? [];
  const judged = (topic.reasons ?? []).map((reason) => reasonTag(film, reason));
  return html(
    "li",
    { class: "topic", "data-film": film.key, "data-topic": topic.key },
    html(
      "div",
      { class: "topic-name" },
      reviewsLink(film, { topic: topic.key }, {}, topic.name),
      topic.gloss && [" ", html("span", { class: "gloss" }, topic.gloss)],
      terms.length > 0 && html("small", { lang: "zh", title: terms.join("、") }, terms.join("、")),
    ),
    reviewsLink(film, { topic: topic.key }, { class: "topic-reviews" }, count(topic.reviews)),
    sidesBar(film, topic, scale),
    topic.quotations && [
      starsBeside(film, topic),
      html(
        "div",
        { class: "passages" },
        judged.length > 0 && html("p", { class: "tags" }, judged),
        topic.quotations.map((each) => passage(film, topic, each)),
      ),
    ],
  );
}

const topicsHead = (isFull) =>
  html(
    "li",
    { class: "topic head", "aria-hidden": "true" },
    html("span", {}),
    html("span", { class: "topic-reviews" }, say("reviews")),
    sidesHead(),
    isFull && [
      html("span", { class: "topic-stars" }, say("their_stars")),
      html("span", { class: "passages" }, say("in_their_words")),
    ],
  );

/** `kind` is "themes", "people" or "aspects". Aspects have neither stars nor passages. */
function topicSection(film, kind) {
  const topics = detailsOf(film)[kind];
  if (!topics.length) return section(kind, say(kind), {}, note(say(`no_${kind}`)));
  const isFull = kind !== "aspects";
  const scale = sidesScale(topics);
  const rows = topics.map((topic) => topicRow(film, topic, scale));
  const first = kind === "people" && rows.length > PEOPLE_AT_FIRST + 2 ? PEOPLE_AT_FIRST : rows.length;
  const list = html(
    "ul",
    { class: isFull ? "topics full" : "topics" },
    topicsHead(isFull),
    rows.slice(0, first),
  );
  const showRest = ({ target }) => {
    list.append(...rows.slice(first));
    rows[first].querySelector("a").focus();
    target.remove();
    announceDrawing();
  };
  return section(
    kind,
    say(kind),
    { canSave: true },
    note(
      sentences(
        say(`${kind}_note`),
        kind === "themes" && isPresent(film.mean_stars) && say("their_stars_note"),
      ),
    ),
    list,
    first < rows.length &&
      html(
        "button",
        { class: "button on-screen", onclick: showRest },
        say("more_of", { n: rows.length - first }),
      ),
  );
}

function pointsSection(film) {
  const { points } = detailsOf(film);
  const chips = (side) => {
    const own = points.filter((point) => point[side]);
    return (
      own.length > 0 && [
        html("h3", {}, say(side)),
        html(
          "p",
          { class: "tags", lang: "zh" },
          own.map((point) =>
            reviewsLink(
              film,
              { topic: point.key },
              { class: `tag ${side}` },
              point.name,
              " ",
              html("small", {}, count(point.reviews)),
            ),
          ),
        ),
      ]
    );
  };
  return (
    points.length > 0 &&
    section("points", say("points"), {}, note(say("points_note")), chips("praise"), chips("blame"))
  );
}
