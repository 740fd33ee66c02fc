// The address holds all that the reader has chosen, so links, Back and reloading need nothing else.

const FINDER_KEYS = [
  "reviews",
  "everywhere",
  "q",
  "topic",
  "side",
  "stars",
  "verdict",
  "platform",
  "alert",
  "from",
  "to",
  "order",
];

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
const withoutFinder = (asked) => changed(asked, Object.fromEntries(FINDER_KEYS.map((key) => [key, null])));

/** A filter or a sort is no step for Back to retrace. */
function choose(changes) {
  history.replaceState(history.state, "", hashOf(changed(address(), changes)));
  render();
}

/** Reviews open over the page that is showing. `depth` counts the steps back to it. */
function follow(hash) {
  const [here, there] = [address(), new URLSearchParams(hash.slice(1))];
  const depthHere = history.state?.depth ?? 0;
  history.replaceState({ depth: depthHere, scrollY }, "");
  if (isFinding(there)) {
    const depth = isFinding(here) ? depthHere && depthHere + 1 : 1;
    history.pushState(
      { depth, scrollY },
      "",
      hashOf(new URLSearchParams([...withoutFinder(here), ...there])),
    );
  } else {
    history.pushState({ depth: 0, scrollY: 0 }, "", hash);
  }
  render();
}

function leaveFinder() {
  if (history.state?.depth) return history.go(-history.state.depth);
  history.replaceState(history.state, "", hashOf(withoutFinder(address())));
  render();
}
