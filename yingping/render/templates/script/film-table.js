// A table of films, which the address filters and sorts.

const ROWS_AT_ONCE = 100;
const byTitle = new Intl.Collator("zh", { numeric: true });

const titleHas = (film, query) =>
  searchWords(query).every((word) => `${film.title} ${film.key}`.toLowerCase().includes(word.toLowerCase()));

/** Blanks come last either way, and before them the films with too few reviews to rank. */
function sorted(some, column, isAscending) {
  const lastness = (film) => (!isPresent(column.value(film)) ? 2 : column.isRank && film.is_few ? 1 : 0);
  const compare = (a, b) => (typeof a === "string" ? byTitle.compare(a, b) : a - b);
  return some
    .map((film) => ({ film, value: column.value(film), lastness: lastness(film) }))
    .sort(
      (a, b) =>
        a.lastness - b.lastness || (a.lastness < 2 && (isAscending ? 1 : -1) * compare(a.value, b.value)),
    )
    .map(({ film }) => film);
}

/** The address keeps the sort under `sortKey`, with a minus for descending. */
function filmTable(id, sortKey, columns) {
  const heads = columns.map((column) => {
    const sort = () => {
      const before = address().get(sortKey);
      const isAscending = before === `-${column.key}` || (before !== column.key && column.key === "title");
      choose({ [sortKey]: isAscending ? column.key : `-${column.key}` });
    };
    return html("th", { scope: "col" }, column.value ? button(column.name, sort, null) : column.name);
  });
  const [body, foot] = [html("tbody", {}), html("tfoot", {})];
  const head = html("thead", {}, html("tr", {}, heads));
  const box = scrollBox("scroll tall", html("table", { class: "sortable", id }, head, body, foot));
  const listing = growing(body, ROWS_AT_ONCE);
  const cells = (film) => columns.map(({ cell }) => cell(film));
  const row = (film) => html("tr", { class: film.is_few && "few" }, cells(film));
  let shownFor = null;

  function update(asked) {
    const [sort, query] = [asked.get(sortKey) ?? "", asked.get("name")];
    if (shownFor === `${sort} ${query}`) return;
    shownFor = `${sort} ${query}`;
    const column = columns.find(({ key, value }) => value && [key, `-${key}`].includes(sort));
    const passing = films.filter((film) => titleHas(film, query));
    const listed = passing.filter((film) => film.key);
    heads.forEach(
      (head, place) =>
        (head.ariaSort = columns[place] !== column ? null : sort === column.key ? "ascending" : "descending"),
    );
    listing.show(column ? sorted(listed, column, sort === column.key) : listed, row);
    refill(
      foot,
      passing.filter((film) => !film.key).map(row),
      !passing.length && html("tr", {}, html("th", { colspan: columns.length }, say("no_such_title"))),
    );
    box.scrollTop = 0;
  }
  return { nodes: [box, listing.below], update };
}
