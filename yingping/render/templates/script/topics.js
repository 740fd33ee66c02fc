// Points, themes, people and aspects.

const PEOPLE_AT_FIRST = 6;

/** The passage of a review that speaks of a topic. It opens that review. */
function passage(film, topic, { text, side, term_start, term_end }) {
  return reviewsLink(
    film,
    { topic: topic.key, q: text },
    { class: `passage ${side === "none" ? "neither" : side}`, lang: "zh" },
    markedText(text, [[...inUnits(text, [term_start, term_end]), "term"]], 0, text.length),
  );
}

function starsBeside(film, topic) {
  if (!isPresent(topic.stars_gap)) return block("topic-stars");
  const difference = tenths(topic.stars_gap);
  const kind = difference >= 0.2 ? "good" : difference <= -0.2 ? "bad" : "neither";
  const sign = difference > 0 ? "+" : difference < 0 ? "−" : "±";
  return block(
    "topic-stars",
    isPresent(film.mean_stars) && `${tenths(film.mean_stars + topic.stars_gap).toFixed(1)}★ `,
    html("small", { class: kind }, sign + Math.abs(difference).toFixed(1)),
  );
}

function reasonTag(film, { key, reason, praise, blame }) {
  const kind = `tag ${praise > blame ? "praise" : blame > praise ? "blame" : "neither"}`;
  return block(kind, reason, " ", signedCounts(film, key, praise, blame));
}

/** `beside` follows the topic's name, and `cells` follow its count. */
function topicRow(film, { key, name, reviews }, beside, ...cells) {
  return html(
    "li",
    { class: "topic", "data-film": film.key, "data-topic": key },
    block("topic-name", reviewsLink(film, { topic: key }, {}, name), " ", beside),
    reviewsLink(film, { topic: key }, { class: "topic-reviews" }, count(reviews)),
    cells,
  );
}

const topicsHead = (title, ...cells) =>
  block("topic head", title, block("topic-reviews", say("reviews")), cells);
const starsHead = (topics) =>
  block("topic-stars", topics.some((topic) => isPresent(topic.stars_gap)) && say("their_stars"));

/** A full list has each topic's terms, stars and passages too. A count of `scale` fills a bar. */
function topicList(film, topics, { scale = sidesScale(topics), isFull = false, atFirst = Infinity }) {
  const passages = ({ reasons = [], ...topic }) => {
    const tags = reasons.map((reason) => reasonTag(film, reason));
    const quoted = topic.quotations.map((each) => passage(film, topic, each));
    return block("passages", tags.length > 0 && block("tags", tags), quoted);
  };
  const row = (topic) => {
    const gloss = html("span", { class: "gloss" }, topic.gloss);
    const terms = isFull && html("small", { lang: "zh" }, topic.terms.join("、"));
    const more = isFull && [starsBeside(film, topic), passages(topic)];
    return topicRow(film, topic, [gloss, terms], sidesBar(film, topic, scale), more);
  };
  const head = topicsHead(
    html("span", {}),
    block("sides", block("blame", say("blame")), block("praise", say("praise"))),
    isFull && [starsHead(topics), block("passages", say("in_their_words"))],
  );
  const list = html("ul", {});
  return block(isFull ? "topics full" : "topics", head, list, growing(list, atFirst).show(topics, row));
}

/** `kind` is "themes", "people" or "aspects". Aspects have neither stars nor passages. */
function topicSection(film, kind) {
  const topics = detailsOf(film)[kind];
  if (!topics.length) return section(kind, say(kind), note(say(`no_${kind}`)));
  const atFirst = kind === "people" && topics.length > PEOPLE_AT_FIRST + 2 ? PEOPLE_AT_FIRST : Infinity;
  const list = topicList(film, topics, { isFull: kind !== "aspects", atFirst });
  return figure(kind, say(kind), note(say(`${kind}_note`)), list);
}

/** The points on one side. A count of `scale` fills a bar. */
function pointList(film, side, scale, most = Infinity) {
  const points = detailsOf(film).points.filter((point) => point.side === side);
  const row = (point) => {
    const byDay = { class: "follow on-screen", href: href({ film: film.key, follow: point.key }) };
    const bar = html("i", { style: `--part: ${point.reviews / scale}` });
    const beside = [film.days && html("a", byDay, say("follow_point")), bar];
    return topicRow(film, point, beside, starsBeside(film, point));
  };
  const head = topicsHead(html("h3", {}, say(`points_${side}`)), starsHead(points));
  return block(`topics claims ${side}`, head, html("ul", {}, points.slice(0, most).map(row)));
}
