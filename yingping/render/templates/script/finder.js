// The dialog that lists reviews. Every figure opens it with its own filters set.

const LISTED_AT_ONCE = 50;
const ORDERS = new Map([
  ["newest", (a, b) => (b.day ?? -1e9) - (a.day ?? -1e9)],
  ["oldest", (a, b) => (a.day ?? 1e9) - (b.day ?? 1e9)],
]);

function finder() {
  const any = ["", say("any")];
  const controls = {
    q: searchInput("q", say("search_words")),
    topic: select("topic", []),
    side: select("side", [any, ...labelled(SIDES)]),
    stars: select("stars", [
      any,
      ...labelled(GRADES, "stars_"),
      ...[5, 4, 3, 2, 1].map((n) => [n, `${n}★`]),
      ...labelled(["rated", "unrated"], "rating_"),
    ]),
    verdict: select("verdict", [any, ...labelled([...GRADES, "rated", "disagrees"], "reads_")]),
    platform: select("platform", []),
    from: dateInput("from"),
    to: dateInput("to"),
    order: select("order", []),
  };
  const chooseFilm = ({ target }) => {
    const [film, topic] = [films[target.value], address().get("topic")];
    const isKept = film ? detailsOf(film).topics.has(topic) : /^(aspect:|person:[^/]*$)/.test(topic);
    choose({ everywhere: !film, reviews: film?.key, topic: isKept && topic });
  };
  const filmChoice = html(
    "select",
    { name: "film", onchange: chooseFilm },
    options([["", say("all_films")], ...films.map((film) => [film.place, film.title])]),
  );
  const clear = button(say("clear_filters"), () => choose(removalOf(FILTER_KEYS)), "link");
  const fields = Object.entries(controls)
    .slice(1)
    .map(([key, control]) => field(say(`filter_${key}`), control));

  const title = html("h2", { id: "finder-title" });
  const [total, leftOut] = [html("span", { class: "total", role: "status" }), warning()];
  const list = html("ul", { class: "quotes" });
  const listing = growing(list, LISTED_AT_ONCE);
  const filters = html(
    "details",
    { open: innerWidth > 700 },
    html("summary", {}, say("filters")),
    block("fields", films.length > 1 && field(say("film"), filmChoice), fields),
  );
  const status = block("note found-note", total, clear);
  const body = block("dialog-body", controls.q, filters, status, leftOut, list, listing.below);
  const dialog = modal({ id: "finder" }, title, body);

  dialog.addEventListener("close", () => !dialog.open && isFinding(address()) && leaveFinder());
  // Selecting text and letting go outside is a click on the backdrop too.
  let isPressedOutside = false;
  dialog.addEventListener("pointerdown", ({ target }) => (isPressedOutside = target === dialog));
  dialog.addEventListener("click", ({ target }) => isPressedOutside && target === dialog && dialog.close());
  dialog.addEventListener("keydown", keepFocusInside);

  let optionsFor = null;

  function offer(film, searched) {
    if (optionsFor === film) return;
    optionsFor = film;
    const kinds = film ? [...TOPIC_KINDS, "repeats"] : ["aspects", "people"];
    refill(controls.topic, options([any]), topicOptions(searched, kinds));
    refill(controls.platform, options([any, ...platformsOf(searched)]));
    controls.platform.parentNode.hidden = controls.platform.length < 3;
    // "Most upvoted" is only offered where there are votes.
    const first = searched.some((each) => each.has_votes) ? "order_votes" : "order_stored";
    refill(controls.order, options([["", say(first)], ...labelled([...ORDERS.keys()], "order_")]));
  }

  /** Returns its title, or null when the address asks for no reviews. */
  return function show(asked) {
    const film = asked.has("reviews") ? filmCalled(asked.get("reviews")) : undefined;
    if (!film && !asked.has("everywhere")) {
      dialog.close();
      return null;
    }
    const searched = film ? [film] : films;
    offer(film, searched);
    for (const [key, control] of Object.entries(controls)) setValue(control, asked.get(key));
    setValue(filmChoice, film && String(film.place));
    controls.side.disabled = !searched.some((each) => each.details.topics.has(asked.get("topic")));
    clear.hidden = !FILTER_KEYS.some((key) => asked.has(key));

    const found = searched.flatMap((each) => matching(each, asked));
    found.sort(ORDERS.get(asked.get("order")) ?? ((a, b) => b.votes - a.votes));
    const words = searchWords(asked.get("q"));
    listing.show(found, (review) =>
      quote(review, { mentions: mentionsAsked(review, asked), words, namesFilm: !film }),
    );

    const [held, stored] = ["held", "stored"].map((key) => sum(searched.map((each) => each[key])));
    const isOrdered = asked.has("order") || found.some(({ votes }) => votes > 0);
    const order = found.length > 1 && isOrdered && controls.order.selectedOptions[0]?.text;
    refill(total, separated([found.length ? sayCount("reviews", found.length) : say("none_found"), order]));
    Object.assign(leftOut, { hidden: held === stored, textContent: say("left_out", { held, stored }) });
    refill(title, separated([film?.title ?? say("all_films"), ...filtersInWords(controls, asked)]));
    if (!dialog.open) {
      dialog.showModal();
      focusOn(body);
    }
    body.scrollTop = 0;
    return title.textContent;
  };
}

function filtersInWords(controls, asked) {
  const chosen = (key) =>
    asked.has(key) && !controls[key].disabled && (controls[key].selectedOptions[0]?.text ?? asked.get(key));
  const [from, to] = [dayOf(asked.get("from")), dayOf(asked.get("to"))];
  return [
    ...["topic", "side", "stars", "platform", "verdict"].map(chosen),
    asked.has("cited") && say("cited"),
    from !== null && to !== null && dateRange(from, to),
    from !== null && to === null && say("from_date", { date: dateOf(from) }),
    from === null && to !== null && say("to_date", { date: dateOf(to) }),
    asked.get("q") && say("quoted", { text: asked.get("q") }),
  ];
}

/** A modal dialog would let Tab go on to the browser's own controls. */
function keepFocusInside(event) {
  if (event.key !== "Tab") return;
  const stops = [...event.currentTarget.querySelectorAll("a, button, input, select, summary")].filter(
    (each) => !each.disabled && each.checkVisibility(),
  );
  const [leaving, next] = event.shiftKey ? [stops[0], stops.at(-1)] : [stops.at(-1), stops[0]];
  if (document.activeElement !== leaving) return;
  event.preventDefault();
  next.focus();
}
