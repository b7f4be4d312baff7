// The page viewer. The URL fragment stores the current page, filter, search and view.

const getById = (id) => document.getElementById(id);
// A `Viewer` of templates.py. `runs` has [heading, directory URL, page indexes], `pages` has [key, title], and
// each list in `rows_by_filter` has [page index, label, CSS class].
const viewerIndex = JSON.parse(getById("index").textContent);
const VIEW_LABELS = { html: "Rendered", markdown: "Markdown", raw: "Raw response" };
const BOX_CHOICES = [...(viewerIndex.runs.length > 1 ? ["A's boxes", "B's boxes"] : ["Boxes"]), "No boxes"];
// `from` is the URL of the ranking that linked to this report.
const DEFAULT_STATE = {
  page: "",
  filter: Object.keys(viewerIndex.rows_by_filter)[0],
  search: "",
  view: "html",
  from: "",
};
const ROW_BATCH_SIZE = 200; // the page list grows by this many rows as the user scrolls
const pageFileCache = new Map();
// The filtered rows, the selected row, its page in each run, and the selected index in BOX_CHOICES.
const displayed = { rows: [], rowIndex: -1, pages: [], boxChoice: viewerIndex.runs.length - 1 };
let state = DEFAULT_STATE;

// Return one run's data for the viewer's page `pageIndex`, or null if its data file is missing or has other pages.
async function loadPage([, directory, storedIndexes], pageIndex) {
  const storedIndex = storedIndexes?.[pageIndex] ?? pageIndex;
  const src = `${directory}/pages-${Math.floor(storedIndex / viewerIndex.pagesPerFile)}.js`;
  if (!pageFileCache.has(src)) {
    pageFileCache.set(
      src,
      new Promise((resolve) => {
        const script = Object.assign(document.createElement("script"), { src });
        script.onload = script.onerror = () => resolve(script.pages);
        document.head.append(script);
      }),
    );
  }
  const page = (await pageFileCache.get(src))?.[storedIndex % viewerIndex.pagesPerFile];
  return page && (storedIndexes || page.key === viewerIndex.pages[pageIndex][0]) ? { ...page, directory } : null;
}

// URL state

function applyUrlState() {
  const parameters = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  state = { ...DEFAULT_STATE, from: state.from, ...parameters };
  if (!Object.hasOwn(viewerIndex.rows_by_filter, state.filter)) state.filter = DEFAULT_STATE.filter;
  if (!Object.hasOwn(VIEW_LABELS, state.view)) state.view = DEFAULT_STATE.view;
  // Accept only a relative path to a report as the back link.
  if (/^(?:[\w.~%-]+\/)*report\.html$/.test(state.from))
    Object.assign(getById("back"), { href: state.from, hidden: false });
  filterRows();
  if (state.page && findRowIndex(state.page) < 0) {
    state = { ...state, filter: DEFAULT_STATE.filter, search: "" };
    filterRows();
  }
  showPage();
  if (parameters.page || parameters.filter) getById("viewer").scrollIntoView();
}

function navigate(changes, replaceHistory = false) {
  state = { ...state, ...changes };
  if ("filter" in changes || "search" in changes) filterRows();
  state.page ||= getRowKey(displayed.rows[0]);
  showPage();
  const changedNames = Object.keys(DEFAULT_STATE).filter((name) => state[name] !== DEFAULT_STATE[name]);
  const hash = `#${new URLSearchParams(changedNames.map((name) => [name, state[name]]))}`;
  if (hash !== location.hash) history[replaceHistory ? "replaceState" : "pushState"](null, "", hash);
}

// The list of pages

function getRowKey(row) {
  if (!row) return "";
  const [pageIndex] = row;
  const [key] = viewerIndex.pages[pageIndex];
  return key;
}

const findRowIndex = (key) => displayed.rows.findIndex((row) => getRowKey(row) === key);

function filterRows() {
  const normalizeText = (text) => text.normalize().toLowerCase();
  const words = normalizeText(state.search).split(/\s+/);
  const matches = ([pageIndex]) =>
    words.every((word) => normalizeText(viewerIndex.pages[pageIndex].join(" ")).includes(word));
  displayed.rows = viewerIndex.rows_by_filter[state.filter].filter(matches);
  getById("filter").value = state.filter;
  getById("search").value = state.search;
  getById("list").replaceChildren();
}

function extendList(length) {
  const list = getById("list");
  for (let rowIndex = list.children.length; rowIndex < Math.min(length, displayed.rows.length); rowIndex++) {
    const [pageIndex, label, className] = displayed.rows[rowIndex];
    const [page, title] = viewerIndex.pages[pageIndex];
    const item = createElement(
      "div",
      "",
      createElement("span", "", createElement("bdi", "", title)),
      createElement("b", className, label),
    );
    list.append(Object.assign(item, { role: "option", title, onclick: () => navigate({ page }) }));
  }
}

function selectRow(rowIndex) {
  const list = getById("list");
  extendList(rowIndex + ROW_BATCH_SIZE);
  list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  if (!list.children[rowIndex]) return;
  list.children[rowIndex].setAttribute("aria-selected", "true");
  const [rowRect, listRect] = [list.children[rowIndex], list].map((element) => element.getBoundingClientRect());
  list.scrollTop += Math.min(0, rowRect.top - listRect.top) + Math.max(0, rowRect.bottom - listRect.bottom);
}

function moveSelection(rowOffset, event) {
  const rowIndex = Math.max(0, Math.min(displayed.rowIndex + rowOffset, displayed.rows.length - 1));
  getById("viewer").scrollIntoView();
  navigate({ page: getRowKey(displayed.rows[rowIndex]) }, event.repeat);
}

// Page rendering

async function showPage() {
  const requestedState = state;
  selectRow((displayed.rowIndex = state.page ? findRowIndex(state.page) : 0));
  if (displayed.rowIndex < 0) return renderPage(`This report has no page with the key “${state.page}”.`, []);
  if (!displayed.rows.length) return renderPage("No page matches.", []);
  const [pageIndex] = displayed.rows[displayed.rowIndex];
  const pages = await Promise.all(viewerIndex.runs.map((run) => loadPage(run, pageIndex)));
  if (state !== requestedState) return; // the user navigated away while this page was loading
  if (pages.includes(null))
    return renderPage("This page's data is missing. Keep the report_files directory next to the report.", []);
  const [, title] = viewerIndex.pages[pageIndex];
  renderPage(title, pages);
}

function renderPage(title, pages) {
  const pageWithImage = pages.find((page) => page.image);
  const isSamePage = pages.length && pages[0].key === displayed.pages[0]?.key;
  displayed.pages = pages;
  getById("page-title").textContent = title;
  for (const pane of getById("panes").querySelectorAll(isSamePage ? ".run" : ".run, .image-pane")) pane.remove();
  if (pageWithImage && !isSamePage) getById("panes").append(createImagePane(pageWithImage, toggleZoom));
  getById("panes").append(
    ...createRunPanes(
      pages,
      viewerIndex.runs.map(([heading]) => heading),
      state.view,
    ),
  );
  renderSwitch("tabs", Object.entries(VIEW_LABELS), state.view, (view) => navigate({ view }));
  renderBoxes(displayed.boxChoice);
}

// Draw the layout boxes of the run with the index `boxChoice`. The last choice matches no run, and draws none.
function renderBoxes(boxChoice) {
  displayed.boxChoice = boxChoice;
  const hasBoxes = displayed.pages.some((page) => page.image && createBoxes(page).length);
  renderSwitch("boxes", hasBoxes ? [...BOX_CHOICES.entries()] : [], boxChoice, renderBoxes);
  document.querySelector(".boxes")?.replaceChildren(...createBoxes(displayed.pages[boxChoice]));
}

// Fill the element `id` with a toggle button for each [value, label] in `choices`.
function renderSwitch(id, choices, selected, onSelect) {
  const container = getById(id);
  const focusedIndex = [...container.children].indexOf(document.activeElement);
  container.hidden = !choices.length;
  container.replaceChildren(
    ...choices.map(([value, name]) =>
      Object.assign(createElement("button", "", name), {
        ariaPressed: String(value === selected),
        onclick: () => onSelect(value),
      }),
    ),
  );
  container.children[focusedIndex]?.focus({ preventScroll: true });
}

function toggleZoom() {
  getById("panes").classList.toggle("zoomed");
}

// Keyboard shortcuts and initialization

const createMoveHandler = (rowOffset) => (event) => moveSelection(rowOffset, event);
const KEY_HANDLERS = {
  j: createMoveHandler(1),
  k: createMoveHandler(-1),
  b: () => renderBoxes((displayed.boxChoice + 1) % BOX_CHOICES.length),
  z: toggleZoom,
  "/": () => getById("search").focus(),
  ...Object.fromEntries(Object.keys(VIEW_LABELS).map((view, number) => [number + 1, () => navigate({ view })])),
};
const LIST_KEY_HANDLERS = {
  ArrowDown: createMoveHandler(1),
  ArrowUp: createMoveHandler(-1),
  Home: createMoveHandler(-Infinity),
  End: createMoveHandler(Infinity),
};
const leaveSearch = () => getById("list").focus({ preventScroll: true });
const SEARCH_KEY_HANDLERS = { Enter: leaveSearch, Escape: leaveSearch };

document.addEventListener("keydown", (event) => {
  const handlers =
    { search: SEARCH_KEY_HANDLERS, list: { ...KEY_HANDLERS, ...LIST_KEY_HANDLERS } }[event.target.id] ?? KEY_HANDLERS;
  if (handlers[event.key] && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    handlers[event.key](event);
  }
});

for (const [name, rows] of Object.entries(viewerIndex.rows_by_filter)) {
  if (rows.length || !getById("filter").length) getById("filter").add(new Option(`${name} (${rows.length})`, name));
}
getById("filter").onchange = ({ target }) => navigate({ filter: target.value, page: "" });
getById("search").oninput = ({ target }) => navigate({ search: target.value, page: "" }, Boolean(state.search));
getById("list").onscroll = ({ target: list }) => {
  if (list.scrollTop + 2 * list.clientHeight > list.scrollHeight) extendList(list.children.length + ROW_BATCH_SIZE);
};
window.onhashchange = applyUrlState;
applyUrlState();
