// The address holds all that the reader has chosen, so links, Back and reloading need nothing else.

const FILTER_KEYS = ["q", "topic", "side", "stars", "verdict", "platform", "cited", "from", "to", "order"];
const FINDER_KEYS = ["reviews", "everywhere", ...FILTER_KEYS];

const address = () => new URLSearchParams(location.hash.slice(1));
const isFinding = (asked) => asked.has("reviews") || asked.has("everywhere");

/** `true` writes a key alone, a list repeats it, and null or false removes it. */
function changed(asked, changes) {
  const result = new URLSearchParams(asked);
  for (const [key, value] of Object.entries(changes)) {
    result.delete(key);
    for (const each of [value].flat().filter(isPresent)) result.append(key, each === true ? "" : each);
  }
  return result;
}

const hashOf = (asked) => `#${String(asked).replace(/=(?=&|$)/g, "")}`;
const href = (choices) => hashOf(changed("", choices));
const removalOf = (keys) => Object.fromEntries(keys.map((key) => [key, null]));
const withoutFinder = (asked) => changed(asked, removalOf(FINDER_KEYS));

/** A filter or a sort is no step for Back to retrace. */
function choose(changes) {
  history.replaceState(history.state, "", hashOf(changed(address(), changes)));
  render();
}

const everyOne = (selector) => [...document.querySelectorAll(selector)];

/** How far the reader has scrolled and unfolded everything, so that Back can return there. */
const currentPlace = () => ({
  top: scrollY,
  sizes: everyOne(".growing").map((list) => list.children.length),
  unfolded: everyOne("details").map((details) => details.open),
  offsets: everyOne(".scroll, .dialog-body").map((box) => [box.scrollLeft, box.scrollTop]),
});
const rememberPlace = () => history.replaceState({ ...history.state, place: currentPlace() }, "");

function returnTo({ top, sizes, unfolded, offsets }) {
  everyOne(".growing").forEach((list, at) => list.growTo(sizes[at] ?? 0));
  everyOne("details").forEach((details, at) => (details.open = unfolded[at]));
  everyOne(".scroll, .dialog-body").forEach((box, at) => box.scrollTo(...(offsets[at] ?? [])));
  scrollTo(0, top);
}

/** Shows an entry of the history: where it was left, or else at what its address asks for. */
function arrive() {
  render();
  const chart = address().has("follow") && document.querySelector(".trend");
  if (history.state?.place) returnTo(history.state.place);
  else if (!isFinding(address())) chart ? goTo(chart) : scrollTo(0, 0);
}

/** Reviews open over the page that is showing. `depth` counts the steps back to it. */
function follow(hash) {
  const [here, there] = [address(), new URLSearchParams(hash.slice(1))];
  rememberPlace();
  const { depth = 0, place } = history.state;
  if (isFinding(there)) {
    const over = new URLSearchParams([...withoutFinder(here), ...there]);
    history.pushState({ depth: isFinding(here) ? depth && depth + 1 : 1 }, "", hashOf(over));
  } else if (here.has("compare") && there.has("compare")) {
    // Adding or removing a film keeps all else that was chosen.
    history.pushState({ place }, "", hashOf(changed(here, { compare: there.getAll("compare") })));
  } else history.pushState({}, "", hash);
  arrive();
  if (document.activeElement === document.body) focusOn(document.querySelector("h1"));
}

function leaveFinder() {
  if (history.state?.depth) return history.go(-history.state.depth);
  history.replaceState(history.state, "", hashOf(withoutFinder(address())));
  render();
}
