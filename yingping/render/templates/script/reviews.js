// The report's data. A film's details are read when they are first needed.

const GRADES = ["good", "middling", "bad"];
const SIDES = ["praise", "blame", "neither"];
// Grades and sides come as the numbers that the summary's tables use.
const GRADE_NAMES = ["bad", "middling", "good", null];
const SIDE_NAMES = ["blame", "neither", "praise", "neither"];
const TOPIC_KINDS = ["themes", "people", "reasons", "aspects", "points"];

const report = readJson("report");
const films = report.films.map((film, place) => ({ ...film, place }));
const namedFilms = films.filter((film) => film.key);
const filmsByKey = new Map(films.map((film) => [film.key, film]));

/** A title works too, since a film that was known by its title may since have gained an id. */
const filmCalled = (name) => filmsByKey.get(name) ?? films.find((film) => film.title === name);
const leadingShares = (film) => film[`by_${film.basis}`];

function detailsOf(film) {
  if (!film.details) {
    const details = report.app ? servedDetails(film) : readJson(`film-${film.place}`);
    details.reviews = reviewsFrom(film, details);
    for (const person of details.people)
      person.reasons = details.reasons.filter((reason) => reason.person === person.key);
    details.topics = new Map(TOPIC_KINDS.flatMap((kind) => details[kind]).map((topic) => [topic.key, topic]));
    film.details = details;
  }
  return film.details;
}

function reviewsFrom(film, { reviews: columns, repeats }) {
  return columns.text.map((text, row) => ({
    film,
    row,
    text,
    stars: columns.tenths_of_stars[row] / 10 || null,
    day: columns.day[row],
    votes: columns.votes[row],
    rating: GRADE_NAMES[columns.rating[row]],
    verdict: GRADE_NAMES[columns.verdict[row]],
    platform: film.platforms[columns.platform[row]],
    disagrees: columns.disagrees[row] > 0,
    isTrainedOn: columns.trained_on[row] > 0,
    isCounted: columns.is_counted[row] > 0,
    repeat: repeats[columns.repeat[row]],
  }));
}

/** For each row that mentions the topic, its mentions. An opinion is its own passage, with no term. */
function mentionsOf(topic) {
  if (!topic.byRow) {
    topic.byRow = new Map();
    for (const [row, side, ...spans] of topic.mentions) {
      if (!topic.byRow.has(row)) topic.byRow.set(row, []);
      const term = spans.length > 2 ? spans.slice(0, 2) : [0, 0];
      topic.byRow.get(row).push({ side: SIDE_NAMES[side], term, passage: spans.slice(-2) });
    }
  }
  return topic.byRow;
}

const searchWords = (query) => (query ?? "").split(/[\s,，、;；…]+/).filter(Boolean);
const literal = (word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** The mentions for which a review is listed under the chosen topic and side. */
function mentionsAsked(review, asked) {
  const topic = review.film.details.topics.get(asked.get("topic"));
  const mentions = (topic && mentionsOf(topic).get(review.row)) ?? [];
  return mentions.filter(({ side }) => [null, side].includes(asked.get("side")));
}

/** A film's reviews that pass every filter in an address, the most upvoted first. */
function matching(film, asked) {
  const details = detailsOf(film);
  const [topicKey, side, stars, verdict] = ["topic", "side", "stars", "verdict"].map((key) => asked.get(key));
  const [from, to] = [dayOf(asked.get("from")), dayOf(asked.get("to"))];
  const repeat = details.repeats.find(({ key }) => key === topicKey);
  const topic = details.topics.get(topicKey);
  if (topicKey && !repeat && !topic) return [];

  const words = searchWords(asked.get("q"));
  const cited = asked.has("cited") && new Set(details.cited[asked.get("cited")]);
  const tests = [];
  if (cited) tests.push(({ row }) => cited.has(row));
  if (repeat) tests.push((review) => review.repeat === repeat);
  if (asked.has("platform")) tests.push(({ platform }) => platform.platform === asked.get("platform"));
  if (topic) {
    const byRow = mentionsOf(topic);
    tests.push(({ row }) => byRow.get(row)?.some((mention) => !side || mention.side === side));
  }
  if (GRADES.includes(stars)) tests.push(({ rating }) => rating === stars);
  else if (/rated$/.test(stars)) tests.push(({ rating }) => !rating === (stars === "unrated"));
  else if (stars) tests.push((review) => wholeStars(review.stars) === Number(stars));
  if (verdict === "disagrees") tests.push((review) => review.disagrees);
  else if (verdict === "rated") tests.push((review) => review.verdict);
  else if (verdict) tests.push((review) => review.verdict === verdict);
  if (from !== null) tests.push(({ day }) => day !== null && day >= from);
  if (to !== null) tests.push(({ day }) => day !== null && day <= to);
  for (const word of words) {
    const pattern = new RegExp(literal(word), "i");
    tests.push(({ text }) => pattern.test(text));
  }
  const found = details.reviews.filter((review) => tests.every((passes) => passes(review)));
  if (cited || repeat) return found;
  // A pasted text is listed once. A near copy stands in where only it has the words searched for.
  const listed = new Set(found.filter(({ isCounted }) => isCounted).map((review) => review.repeat));
  const standsIn = (copy) => words.length && !listed.has(copy.repeat) && listed.add(copy.repeat);
  return found.filter((review) => review.isCounted || standsIn(review));
}

/** A half star goes with the side of three that it is on. */
const wholeStars = (stars) => stars && Math.max(1, stars < 3 ? Math.floor(stars) : Math.ceil(stars));
