// The model's verdicts beside the reviewers' stars.

const DISAGREEING_AT_FIRST = 4;

function starsSection(film) {
  if (film.basis !== "stars") return null;
  const reviews = detailsOf(film).reviews.filter((review) => review.isCounted);
  const rated = reviews.filter(({ rating }) => rating);
  const hasStars = rated.every(({ stars }) => stars);
  const groups = hasStars
    ? [5, 4, 3, 2, 1].map((n) => [n, `${n}★`, rated.filter(({ stars }) => wholeStars(stars) === n)])
    : GRADES.map((grade) => [grade, say(`rated_${grade}`), rated.filter(({ rating }) => rating === grade)]);
  if (rated.length < reviews.length)
    groups.push(["unrated", say("rating_unrated"), reviews.filter(({ rating }) => !rating)]);
  const scale = greatest(groups.map(([, , own]) => own.length));

  const row = ([stars, name, own]) => {
    const counts = GRADES.map((grade) => own.filter(({ verdict }) => verdict === grade).length);
    const link = (n, verdict) => (n ? reviewsLink(film, { stars, verdict }, {}, count(n)) : "0");
    const bar = html(
      "span",
      { class: "shares-bar", style: `width: ${(100 * own.length) / scale}%` },
      GRADES.map((grade, place) => html("i", { class: grade, style: `flex-grow: ${counts[place]}` })),
    );
    return tableRow(name, [
      bar,
      link(own.length),
      ...GRADES.map((grade, place) => link(counts[place], grade)),
    ]);
  };
  return section(
    "by-rating",
    say("words_and_stars"),
    { canSave: true },
    note(sentences(say("words_and_stars_note"), film.held < film.stored && say("counted_from_held"))),
    legend(GRADES.map((grade) => [grade, say(`reads_${grade}`)])),
    table([say("rating"), "", say("reviews"), ...GRADES.map((grade) => say(grade))], groups.map(row)),
  );
}

function disagreeingSection(film) {
  const rated = detailsOf(film).reviews.filter(
    ({ isCounted, rating }) => isCounted && ["good", "bad"].includes(rating),
  );
  const disagreeing = rated.filter((review) => review.disagrees);
  return (
    disagreeing.length > 0 &&
    section(
      "disagreeing",
      say("disagree"),
      {},
      note(
        reviewsLink(
          film,
          { verdict: "disagrees" },
          {},
          say("n_of_rated", { n: disagreeing.length, rated: rated.length }),
        ),
        say("disagree_note"),
      ),
      quoteList(disagreeing.slice(0, DISAGREEING_AT_FIRST)),
    )
  );
}
