// A sortable table. Only the rows that were asked for are in the document.

import { element } from "./dom.js";
import { count } from "./format.js";

const MORE_ROWS = 200;
const LONG_NAME = 40;

/**
 * @template T
 * @param {Column<T>[]} columns
 * @param {T[]} rows in their first order
 */
export function table(columns, rows, firstRows = 15) {
  let ordered = rows;
  let matching = rows;
  /** @type {(row: T) => boolean} */
  let wanted = () => true;
  const isNumber = columns.map((column) => rows.length > 0 && typeof column.value(rows[0]) === "number");
  const body = element("tbody", {});
  const more = element("button", { type: "button", onclick: () => extend(MORE_ROWS) });
  const empty = element("p", { className: "quiet" }, "There is none.");

  /** @param {number} by */
  function extend(by) {
    for (const row of matching.slice(body.rows.length, body.rows.length + by)) {
      const cells = columns.map((column, i) => {
        const content = element("div", {}, column.show?.(row) ?? String(column.value(row)));
        // A long name is cut to a few lines.
        content.title = (content.textContent ?? "").length > LONG_NAME ? (content.textContent ?? "") : "";
        return element("td", { className: isNumber[i] ? "number" : "" }, content);
      });
      body.append(element("tr", {}, ...cells));
    }
    more.hidden = body.rows.length === matching.length;
    more.textContent = `Show more (${count(matching.length - body.rows.length)} left)`;
    empty.hidden = matching.length > 0;
  }

  function draw() {
    matching = ordered.filter(wanted);
    body.replaceChildren();
    extend(firstRows);
  }

  /** @param {number} index */
  function sort(index) {
    const before = heads[index].ariaSort;
    const descending = before ? before === "ascending" : isNumber[index];
    heads.forEach((head) => head.removeAttribute("aria-sort"));
    heads[index].ariaSort = descending ? "descending" : "ascending";
    const keyed = rows.map((row) => ({ row, key: columns[index].value(row) }));
    keyed.sort((a, b) => (a.key === b.key ? 0 : a.key < b.key === descending ? 1 : -1));
    ordered = keyed.map((it) => it.row);
    draw();
  }

  const heads = columns.map((column, i) =>
    element(
      "th",
      { scope: "col", className: isNumber[i] ? "number" : "" },
      element("button", { type: "button", onclick: () => sort(i) }, column.title),
    ),
  );
  const grid = element("table", { className: "rows" }, element("thead", {}, element("tr", {}, ...heads)), body);
  draw();
  return {
    node: element("div", {}, element("div", { className: "scroll" }, grid), empty, more),
    /** @param {(row: T) => boolean} test */
    filter(test) {
      wanted = test;
      draw();
    },
  };
}
