"use strict";
const FILTER_FROM_ROWS = 20;
const PRINT_UP_TO_ROWS = 300;
const MISSING = ["", "–"];
const collator = new Intl.Collator("en", { numeric: true });

// As a reader would type it: "r2" for "R²", and a hyphen for a minus sign.
function asTyped(text) {
  return text.normalize("NFKC").replaceAll("−", "-").toLowerCase();
}

// In both directions, values come first, then words, and then empty cells. A cell that states a
// value has its rank within the column, which cell_order.py has worked out.
function sortKey({ dataset: { rank }, textContent: text }) {
  const group = rank ? 0 : MISSING.includes(text) ? 2 : 1;
  return { group, rank: Number(rank ?? 0), text };
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const keyed = [...body.rows].map((row) => ({ row, ...sortKey(row.cells[heading.cellIndex]) }));
  keyed.sort(
    (a, b) => a.group - b.group || sign * (a.rank - b.rank || collator.compare(a.text, b.text)),
  );
  body.replaceChildren();
  for (const { row } of keyed) body.append(row);
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

// The name stays outside the button, since browsers leave buttons out of a heading printed again.
function addSorting(heading) {
  const button = document.createElement("button");
  Object.assign(button, { type: "button", ariaLabel: `Sort by ${heading.textContent}` });
  heading.append(button);
  heading.addEventListener("click", () => sortBy(heading));
}

function addFilter(table) {
  const input = document.createElement("input");
  const matching = table.closest("details").querySelector(".matching");
  const whole = table.closest("details").querySelector(".whole");
  Object.assign(input, { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows" });
  input.addEventListener("input", () => {
    const [wanted, rows] = [input.value.trim(), [...table.tBodies[0].rows]];
    const words = asTyped(wanted).split(/\s+/);
    for (const row of rows) {
      const text = asTyped([...row.cells].map((cell) => cell.textContent).join(" "));
      row.hidden = !words.every((word) => text.includes(word));
    }
    const count = rows.filter((row) => !row.hidden).length.toLocaleString("en");
    matching.textContent = wanted && `filtered by “${wanted}” to ${count} of `;
    whole.textContent = wanted && " (the file has all rows)";
  });
  table.parentElement.before(input);
}

// The first column stays in place as a table scrolls, and would cover what has the focus.
function keepFocusInView(table) {
  table.addEventListener("focusin", ({ target }) => {
    const pinned = table.tHead.rows[0].cells[0];
    if (pinned.contains(target) || getComputedStyle(pinned).left !== "0px") return;
    const covered = pinned.getBoundingClientRect().right - target.closest("th").getBoundingClientRect().left;
    if (covered > 0) table.parentElement.scrollLeft -= covered;
  });
}

// The stylesheet shows these buttons on narrow screens alone.
function addToggle(className, textContent, onChange) {
  const button = document.createElement("button");
  Object.assign(button, { type: "button", className, textContent, ariaExpanded: "false" });
  button.addEventListener("click", () => {
    button.ariaExpanded = String(button.ariaExpanded === "false");
    onChange?.(button.ariaExpanded === "true");
  });
  return button;
}

// A phone shows no scroll bars. So a box that overflows says so, and fades where it has more.
function addScrollHint(box, what) {
  const hint = Object.assign(document.createElement("p"), { className: "scroll-hint", hidden: true });
  const fade = () => box.classList.toggle("more", box.scrollWidth - box.clientWidth - box.scrollLeft > 1);
  const update = () => {
    const directions = [];
    if (box.scrollWidth - box.clientWidth > 1) directions.push("sideways ↔");
    if (box.scrollHeight - box.clientHeight > 1) directions.push("down ↓");
    fade();
    hint.hidden = !directions.length;
    hint.textContent = `This ${what} scrolls ${directions.join(" and ")}`;
  };
  // The hint can itself change the layout, which an observer may not do within the same frame.
  const observer = new ResizeObserver(() => requestAnimationFrame(update));
  for (const part of [box, ...box.children]) observer.observe(part);
  box.addEventListener("scroll", fade);
  box.before(hint);
}

const contents = document.querySelector("nav");
const menu = addToggle("menu", "Contents");
contents.prepend(menu);
for (const link of contents.querySelectorAll("a")) {
  link.addEventListener("click", () => (menu.ariaExpanded = "false"));
}

for (const frame of document.querySelectorAll(".frame")) {
  const button = addToggle("enlarge", "Enlarge the figure", (isLarge) => {
    frame.classList.toggle("enlarged", isLarge);
    button.textContent = isLarge ? "Fit the figure to the screen" : "Enlarge the figure";
  });
  frame.after(button);
  addScrollHint(frame, "figure");
  frame.addEventListener("click", () => button.checkVisibility() && button.click());
}

for (const table of document.querySelectorAll("table")) {
  keepFocusInView(table);
  const rows = table.tBodies[0].rows.length;
  const named = [...table.tHead.rows[0].cells].filter((heading) => heading.textContent);
  if (rows > 1) named.forEach(addSorting);
  if (rows >= FILTER_FROM_ROWS) addFilter(table);
  addScrollHint(table.parentElement, "table");
}

for (const listing of document.querySelectorAll("pre")) addScrollHint(listing, "listing");

// The page holds the files of its tables, so that the links also work without its folder.
const files = JSON.parse(document.getElementById("files").textContent);
for (const link of document.querySelectorAll('a[href^="tables/"]')) {
  link.href = URL.createObjectURL(new Blob([files[link.getAttribute("href")]], { type: "text/csv" }));
}

addEventListener("beforeprint", () => {
  const short = (part) => part.querySelectorAll("tr:not([hidden])").length <= PRINT_UP_TO_ROWS;
  const opened = [...document.querySelectorAll("details:not([open])")].filter(short);
  for (const part of opened) part.open = true;
  addEventListener("afterprint", () => opened.forEach((part) => (part.open = false)), { once: true });
});
