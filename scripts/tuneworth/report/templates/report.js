"use strict";
const FILTER_FROM_ROWS = 20;
const PRINT_UP_TO_ROWS = 300;
const collator = new Intl.Collator("en", { numeric: true });

function leadingNumber(text) {
  return parseFloat(text.replaceAll("−", "-").replace(/[,<>]/g, ""));
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const numeric = heading.classList.contains("number");
  const keyed = [...body.rows].map((row) => {
    const text = row.cells[heading.cellIndex].textContent;
    return { row, key: numeric ? leadingNumber(text) : text };
  });
  // Missing numbers go last in both directions.
  const byNumber = (a, b) => isNaN(a.key) - isNaN(b.key) || sign * (a.key - b.key) || 0;
  keyed.sort(numeric ? byNumber : (a, b) => sign * collator.compare(a.key, b.key));
  body.replaceChildren();
  for (const { row } of keyed) body.append(row);
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

function addFilter(table) {
  const input = document.createElement("input");
  Object.assign(input, { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows" });
  input.addEventListener("input", () => {
    const words = input.value.toLowerCase().split(/\s+/);
    for (const row of table.tBodies[0].rows) {
      const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
  });
  table.parentElement.before(input);
}

for (const table of document.querySelectorAll("table")) {
  for (const heading of table.tHead.rows[0].cells) {
    heading.addEventListener("click", () => sortBy(heading));
  }
  if (table.rows.length > FILTER_FROM_ROWS) addFilter(table);
}

addEventListener("beforeprint", () => {
  const short = (part) => part.querySelectorAll("tr").length <= PRINT_UP_TO_ROWS;
  const opened = [...document.querySelectorAll("details:not([open])")].filter(short);
  for (const part of opened) part.open = true;
  addEventListener("afterprint", () => opened.forEach((part) => (part.open = false)), { once: true });
});
