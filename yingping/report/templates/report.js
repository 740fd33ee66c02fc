"use strict";
// Reviews reach the page through textContent only, so nothing in one is ever read as markup.

const PAGE_SIZE = 30;
const dialog = document.getElementById("evidence");
const [list, count, more] = [".quotes", ".count", ".more"].map((s) => dialog.querySelector(s));
let data;
let open = { entries: [], total: 0 };

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function quote({ side, entry: [place, targetStart, targetEnd, start, end] }) {
  const [text, stars, date, votes, trained] = data.quotes[place];
  // Offsets count code points, where a string's own indices count UTF-16 units.
  const characters = Array.from(text);
  const marks = [[targetStart, targetEnd, "target"], [start, end, side]].sort((a, b) => a[0] - b[0]);
  const paragraph = element("p", "");
  paragraph.lang = "zh";
  let done = 0;
  for (const [from, to, kind] of marks) {
    const marked = characters.slice(Math.max(from, done), to).join("");
    paragraph.append(characters.slice(done, from).join(""), element("mark", kind, marked));
    done = Math.max(done, to);
  }
  paragraph.append(characters.slice(done).join(""));
  const facts = [
    stars !== null && `${stars}★`,
    votes > 0 && dialog.dataset.votes.replace("{n}", votes.toLocaleString("en")),
    date,
  ].filter(Boolean).map((fact) => element("span", "", fact));
  if (trained) facts.push(element("span", "trained", dialog.dataset.trained));
  return element("li", "", paragraph, element("small", "", ...facts));
}

function showMore() {
  const from = list.children.length;
  list.append(...open.entries.slice(from, from + PAGE_SIZE).map(quote));
  const shown = list.children.length;
  count.textContent = dialog.dataset.count
    .replace("{shown}", shown)
    .replace("{total}", open.total.toLocaleString("en"));
  more.hidden = shown === open.entries.length;
}

function showReviews(title, buttons) {
  data ??= JSON.parse(document.getElementById("evidence-data").textContent);
  const votes = ({ entry }) => data.quotes[entry[0]][3];
  open = {
    entries: buttons
      .flatMap((button) => data.lists[button.dataset.list].map((entry) => ({ side: button.className, entry })))
      .sort((a, b) => votes(b) - votes(a)),
    total: buttons.reduce((sum, button) => sum + Number(button.dataset.total), 0),
  };
  dialog.querySelector("h2").textContent = title;
  list.replaceChildren();
  showMore();
  dialog.showModal();
  dialog.scrollTop = 0;
}

function sortBy(heading) {
  const column = heading.cellIndex;
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : column > 0;
  for (const each of heading.parentElement.cells) each.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const collator = new Intl.Collator("zh", { numeric: true });
  const body = heading.closest("table").tBodies[0];
  const keyed = Array.from(body.rows, (row) => {
    const { dataset, textContent } = row.cells[column];
    return { row, isBlank: dataset.value === "", number: Number(dataset.value), textContent };
  });
  const compare = (a, b) =>
    Number.isNaN(a.number) ? collator.compare(a.textContent, b.textContent) : a.number - b.number;
  keyed.sort((a, b) => a.isBlank - b.isBlank || (descending ? -1 : 1) * compare(a, b));
  body.append(...keyed.map(({ row }) => row));
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (target === dialog || button?.matches(".close")) dialog.close();
  else if (button === more) showMore();
  else if (button?.matches("[data-list]")) showReviews(button.dataset.title, [button]);
  else if (button?.matches("[data-row]"))
    showReviews(button.textContent, [...button.closest("tr").querySelectorAll("[data-list]")]);
  else if (button?.matches(".sortable thead button")) sortBy(button.parentElement);
});

// Paper cannot be unfolded, so the numbers behind charts are open while it prints.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details:not([open])")].filter((each) => each.checkVisibility());
  for (const details of unfolded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of unfolded) details.open = false;
});
