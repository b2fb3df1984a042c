// Shows one view of a leaderboard. The numbers, and the escaped labels, come from kinds/leaderboard.py.
((root) => {
  const data = JSON.parse(root.querySelector('script[type="application/json"]').textContent);
  const menus = root.querySelector("form").elements;
  const TROUBLE = { too_large: "too large", timeout: "timed out", skipped: "skipped", failed: "failed" };
  const REMARKS = { fallback: "fell back", unchanged: "did nothing" };
  const VERDICTS = { beats: ["good", "beats it"], ties: ["neutral", "ties"], loses: ["bad", "loses to it"], untested: ["remark", "untested"] };
  let sorting = { key: "place", sign: 1 };

  const fixed = (value, digits) => (value === null ? "–" : value.toFixed(digits).replace("-", "−"));
  const counted = (n, one, many) => `${n} ${n === 1 ? one : many}`;

  // A menu keeps its choice when the new options have it too.
  function fill(menu, options) {
    const chosen = menu.selectedOptions[0]?.text;
    menu.replaceChildren(...options.map(({ label }) => new Option(label, label, false, label === chosen)));
    menu.parentElement.hidden = options.length < 2;
    return options[menu.selectedIndex];
  }

  function interval(row, size) {
    if (row.mean_rank === null) return "not ranked";
    const at = (rank) => (100 * (rank - 1)) / (size - 1 || 1);
    const known = row.rank_low !== null;
    const line = known ? `<i style="left:${at(row.rank_low)}%;right:${100 - at(row.rank_high)}%"></i>` : "";
    const ends = known ? `${fixed(row.rank_low, 1)} to ${fixed(row.rank_high, 1)}` : "";
    const dot = `<b style="left:${at(row.mean_rank)}%"></b>`;
    return `${fixed(row.mean_rank, 1)}<span class="track">${line}${dot}</span><span class="ends">${ends}</span>`;
  }

  function remarks(row, band) {
    const tags = (events, tone) =>
      Object.entries(events)
        .filter(([event]) => row[event])
        .map(([event, words]) => `<span class="${tone}">${words}: ${counted(row[event], "set", "sets")}</span>`);
    const lacking = Object.keys(TROUBLE).reduce((left, event) => left - row[event], band.datasets - row.datasets);
    const found = [...tags(TROUBLE, "trouble"), ...tags(REMARKS, "remark")];
    if (lacking > 0) found.unshift(`<span class="trouble">no such score: ${counted(lacking, "set", "sets")}</span>`);
    if (row.reused) found.push(`<span class="remark">reused${row.reused < row.datasets ? " in part" : ""}</span>`);
    return found.join(" ");
  }

  // `sign` is the order of a first click, which puts the best on top.
  function columnsFor(rows, metric, band, together) {
    const size = rows.filter((row) => row.place !== null).length;
    const verdict = ({ focus }) => (focus ? `<span class="${VERDICTS[focus][0]}">${VERDICTS[focus][1]}</span>` : "");
    const rate = ({ win_rate }) => (win_rate === null ? "–" : `${fixed(100 * win_rate, 0)}%`);
    return [
      { key: "place", title: "Place", sign: 1, show: (row) => fixed(row.place, 0) },
      { key: "name", title: together ? "Pipeline" : "Method", sign: 1, left: true, show: (row) => `${row.name} ${remarks(row, band)}` },
      { key: "mean_rank", title: "Mean rank and 95% interval", sign: 1, show: (row) => interval(row, size) },
      { key: "win_rate", title: "Win rate", sign: -1, show: rate },
      { key: "mean", title: "Mean score", sign: -metric.direction, show: (row) => fixed(row.mean, 3) },
      { key: "datasets", title: "Data sets", sign: -1, show: (row) => `${row.datasets} of ${band.datasets}` },
      rows.some((row) => row.focus) && { key: "focus", title: "The focus…", sign: 1, left: true, show: verdict },
    ].filter(Boolean);
  }

  // Missing values go last, whichever way the rest is sorted.
  function compare(first, second) {
    const [a, b] = [first[sorting.key], second[sorting.key]];
    if (a === null || b === null) return (a === null) - (b === null);
    return sorting.sign * (typeof a === "string" ? a.localeCompare(b) : a - b);
  }

  function heading({ key, title, sign, left }) {
    const cell = Object.assign(document.createElement("th"), { scope: "col", className: left ? "l" : "" });
    const button = Object.assign(document.createElement("button"), { textContent: title, name: key });
    if (key === sorting.key) cell.setAttribute("aria-sort", sorting.sign > 0 ? "ascending" : "descending");
    button.onclick = () => {
      sorting = { key, sign: key === sorting.key ? -sorting.sign : sign };
      show();
      root.querySelector(`button[name="${key}"]`).focus();
    };
    cell.append(button);
    return cell;
  }

  function show() {
    const board = fill(menus.board, data.boards);
    const metric = fill(menus.metric, board.metrics);
    const { names, own } = fill(menus.classifier, board.classifiers);
    const band = fill(menus.band, board.bands);
    const together = menus.classifier.selectedIndex === 0;
    const view = board.views[menus.metric.selectedIndex][menus.classifier.selectedIndex][menus.band.selectedIndex];
    const rows = view.map((values) => {
      const row = Object.fromEntries(data.columns.map((key, index) => [key, values[index]]));
      return { ...row, own: own.includes(row.entry), name: names[row.entry] };
    });
    const columns = columnsFor(rows, metric, band, together);
    const header = document.createElement("tr");
    header.append(...columns.map(heading));
    root.querySelector("thead").replaceChildren(header);
    const cells = (row) => columns.map(({ key, left, show }) => `<td class="${key === "name" ? "name l" : left ? "l" : ""}">${show(row)}</td>`);
    root.querySelector("tbody").innerHTML = rows
      .sort(compare)
      .map((row) => `<tr${row.own ? ' class="focus"' : ""}>${cells(row).join("")}</tr>`)
      .join("");
    root.querySelector(".scroll").scrollTop = 0;
    root.querySelector('[role="status"]').textContent =
      `${counted(rows.length, ...(together ? ["pipeline", "pipelines"] : ["method", "methods"]))} on ` +
      `${counted(band.datasets, "data set", "data sets")} in ${counted(band.families, "family", "families")}. ` +
      `A ${metric.direction > 0 ? "higher" : "lower"} ${metric.label} is better. Click a heading to sort.`;
  }

  root.querySelector("form").onchange = show;
  show();
})(document.currentScript.parentElement);
