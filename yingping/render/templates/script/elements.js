// Text enters the page only as text nodes and attribute values, so none is ever read as markup.

const readJson = (id) => JSON.parse(document.getElementById(id).textContent);
const phrases = readJson("phrases");

const say = (key, values = {}) =>
  phrases[key].replace(/\{(\w+)\}/g, (_, name) =>
    typeof values[name] === "number" ? count(values[name]) : values[name],
  );

/** For a phrase that has a singular form under `one_<key>`. */
const sayCount = (key, n) => say(n === 1 ? `one_${key}` : `n_${key}`, { n });
const sentences = (...parts) => parts.filter(Boolean).join(say("between_sentences"));

const isPresent = (value) => value !== null && value !== undefined && value !== false;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (isPresent(value)) node.setAttribute(name, value === true ? "" : value);
  }
  return refill(node, children);
}

function refill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (isPresent(child)) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const focusOn = (node) => Object.assign(node, { tabIndex: -1 }).focus({ preventScroll: true });

function goTo(section) {
  section.scrollIntoView();
  focusOn(section.querySelector("h2"));
}

/** A later script may add its own controls to whatever has been drawn. */
const announceDrawing = () => document.dispatchEvent(new Event("drawn"));

const grouped = new Intl.NumberFormat("en");
const count = (n) => grouped.format(n);
const sum = (numbers) => numbers.reduce((total, n) => total + n, 0);
const greatest = (numbers) => numbers.reduce((most, n) => Math.max(most, n), -Infinity);
const least = (numbers) => numbers.reduce((fewest, n) => Math.min(fewest, n), Infinity);

/** Rounding never makes a share into none or all. */
function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  if (share < 1 && share >= 0.995) return ">99%";
  return `${Math.round(share * 100)}%`;
}

/** A half is rounded up, although a float may fall just short of it. */
const tenths = (stars) => Math.round(stars * 10 + 1e-6) / 10;

/** Rounded outwards, so that it holds the share as that is shown. A stated share has none. */
const interval = ([, low, high]) =>
  low < high && `${Math.floor(low * 100 + 1e-6)}–${Math.ceil(high * 100 - 1e-6)}%`;

// A day is a number, counted from 1970-01-01. No time zone comes into it.
const MS_IN_A_DAY = 86_400_000;
const dateOf = (day) => new Date(day * MS_IN_A_DAY).toISOString().slice(0, 10);
const dayOf = (date) =>
  /^\d{4}-\d\d-\d\d$/.test(date) && Date.parse(date) ? Date.parse(date) / MS_IN_A_DAY : null;
const dateRange = (first, last) =>
  first === last ? dateOf(first) : say("date_range", { first: dateOf(first), last: dateOf(last) });
