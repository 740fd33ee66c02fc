// One review as it is listed: its text with the words in question marked, and its facts.

const LONGEST_EXCERPT = 160;
const LEAD_IN = 40;

/** Stored offsets count code points, where a string's own indices count UTF-16 units. */
function inUnits(text, offsets) {
  const characters = Array.from(text);
  return offsets.map((offset) => characters.slice(0, offset).join("").length);
}

function marksIn(text, mentions, words) {
  const marks = mentions.flatMap(({ side, term, passage }) => [
    [...inUnits(text, passage), side],
    [...inUnits(text, term), "term"],
  ]);
  for (const word of words) {
    for (const found of text.matchAll(new RegExp(literal(word), "gi"))) {
      marks.push([found.index, found.index + found[0].length, "found"]);
    }
  }
  return marks.filter(([start, end]) => start < end);
}

/** Marks may overlap, so the text is cut at every edge of one. */
function markedText(text, marks, from, to) {
  const inside = marks.flatMap(([start, end]) => [start, end]).filter((edge) => from < edge && edge < to);
  const edges = [...new Set([from, ...inside, to])].sort((a, b) => a - b);
  const pieces = edges.slice(1).map((end, place) => {
    const start = edges[place];
    const kinds = new Set(marks.filter((mark) => mark[0] <= start && end <= mark[1]).map((mark) => mark[2]));
    const piece = text.slice(start, end);
    return kinds.size ? html("mark", { class: [...kinds].join(" ") }, piece) : piece;
  });
  return [from > 0 && "…", pieces, to < text.length && "…"];
}

function excerptOf(text, marks) {
  if (text.length <= LONGEST_EXCERPT + LEAD_IN) return [0, text.length];
  const [first = 0, last = 0] =
    marks.find((mark) => mark[2] === "found") ?? marks.find((mark) => mark[2] === "term") ?? marks[0] ?? [];
  const from = last <= LONGEST_EXCERPT - LEAD_IN ? 0 : Math.max(first - LEAD_IN, 0);
  const outsidePair = (place) => place - /[\udc00-\udfff]/.test(text.charAt(place));
  return [outsidePair(from), outsidePair(Math.min(from + LONGEST_EXCERPT, text.length))];
}

function quote(review, { mentions = [], words = [], namesFilm = false } = {}) {
  const { text, film, stars, rating, verdict, votes, day, repeat } = review;
  const marks = marksIn(text, mentions, words);
  const [from, to] = excerptOf(text, marks);
  const paragraph = html("p", { lang: "zh" }, markedText(text, marks, from, to));
  const onclick = ({ target }) => {
    const isWhole = target.ariaExpanded !== "true";
    refill(paragraph, isWhole ? markedText(text, marks, 0, text.length) : markedText(text, marks, from, to));
    Object.assign(target, { ariaExpanded: isWhole, textContent: say(isWhole ? "show_less" : "show_whole") });
  };
  return html(
    "li",
    { "data-film": film.key, "data-row": review.row },
    paragraph,
    html(
      "small",
      {},
      namesFilm && filmLink(film),
      rating && html("span", { class: `stars ${rating}` }, stars ? `${stars}★` : say(`rated_${rating}`)),
      verdict && html("span", {}, say(`reads_${verdict}`)),
      film.platforms.length > 1 && html("span", {}, review.platform.name),
      votes > 0 && html("span", {}, sayCount("votes", votes)),
      day !== null && html("span", {}, dateOf(day)),
      repeat && [
        reviewsLink(film, { topic: repeat.key }, { class: "badge" }, say("n_copies", { n: repeat.copies })),
        html("span", {}, repeat.times.join(" – ")),
      ],
      review.isTrainedOn && html("span", { class: "badge" }, say("trained_on")),
      to - from < text.length &&
        button(say("show_whole"), onclick, "link on-screen", { "aria-expanded": "false" }),
    ),
  );
}
