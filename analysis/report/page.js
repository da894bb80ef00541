// A click on a column's heading sorts by it: numbers by value, then text, then empty cells.
const value = (text) => parseFloat(text.replace(/[,<>]/g, "")) * (/^\S+ times/.test(text) ? 100 : 1);
const rank = (text) => (text === "" ? 2 : Number.isNaN(value(text)) ? 1 : 0);
for (const heading of document.querySelectorAll("th")) {
  heading.tabIndex = 0;
  heading.onkeydown = (event) => event.key === "Enter" && heading.click();
  heading.onclick = () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const body = heading.closest("table").tBodies[0];
    const rows = [...body.rows].map((row) => [row.cells[heading.cellIndex].textContent, row]);
    rows.sort(([a], [b]) => rank(a) - rank(b) || sign * (value(a) - value(b) || a.localeCompare(b)));
    body.append(...rows.map(([, row]) => row));
  };
}

// A folded part opens when a link leads to it, and for printing.
onhashchange = onload = () => document.querySelector("details:target")?.setAttribute("open", "");
onbeforeprint = () => document.querySelectorAll("details").forEach((part) => (part.open = true));
