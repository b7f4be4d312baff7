// Renders one page, a `ViewerPage` of viewer_pages.py. `markWords` and the other mark functions are in marks.js.
// Only fields ending in `html` are set as markup; they were sanitized when written.

const MISMATCH_TITLES = { text: "Text that differs", formula: "Formulas that differ", order: "Reading order" };
const sectionOpenStates = new Map();

function createElement(tag, className = "", ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const createRenderedHtml = (html) => Object.assign(createElement("div", "output"), { innerHTML: html, dir: "auto" });
const createPlainText = (text) =>
  createElement(
    "pre",
    "",
    text.split(/(?<=\n)/).map((line) => createElement("span", "", line)),
  );
const createNote = (text) => createElement("p", "muted", text);

// A section keeps the open state that the user chose on a previous page.
function createSection(title, annotation, isOpenByDefault, content) {
  const summary = createElement("summary", "", title, createElement("span", "muted", ` (${annotation})`));
  const details = Object.assign(createElement("details", "", summary, content), {
    open: sectionOpenStates.get(title) ?? isOpenByDefault,
  });
  summary.onclick = () => void sectionOpenStates.set(title, !details.open);
  return details;
}

function createImagePane(page, onclick) {
  const image = Object.assign(createElement("img"), { src: `${page.directory}/${page.image}`, alt: "The page" });
  return createElement(
    "div",
    "image-pane",
    Object.assign(createElement("div", "page-image", image, createElement("div", "boxes")), { onclick }),
  );
}

function createBoxes({ blocks = [], crops = [] } = {}) {
  const createBox = (className, label, [x1, y1, x2, y2]) => {
    const element = createElement("div", className);
    element.dataset.label = label;
    element.style.inset = [y1, 1 - x2, 1 - y2, x1].map((edge) => `${100 * edge}%`).join(" ");
    return element;
  };
  return [
    ...crops.map(([label, edges]) => createBox("box crop", `${label} crop`, edges)),
    ...blocks.map(([label, edges]) => createBox("box", label, edges)),
  ];
}

// Create a pane per run that shows the field `view` ("html", "markdown" or "raw") of its page.
// In a comparison, words that only one run contains are highlighted.
function createRunPanes(pages, headings, view) {
  const emptyMessages = pages.map((page) => getEmptyMessage(page, view));
  const texts = pages.map((page) =>
    view === "html" ? createRenderedHtml(page.html) : createPlainText(page[view] ?? ""),
  );
  if (pages.length > 1 && !emptyMessages.some(Boolean))
    for (const markDifferences of [markColumns, markWords]) markDifferences(...texts);
  return pages.map((page, runIndex) => {
    const sections = createDetailSections(page, pages[1 - runIndex]).filter(Boolean);
    return createElement(
      "div",
      "run",
      headings[runIndex] && createElement("h4", "", headings[runIndex]),
      createElement(
        "p",
        "",
        page.facts.map((tagText) => createElement("span", "tag", tagText)), // `facts` is the stored name of `tags`
        page.file && createFileLink(page.file),
      ),
      page.problems.map((problem) => createElement("p", "problem", problem)),
      sections,
      sections.length && createElement("h4", "", "The output"),
      emptyMessages[runIndex] ? createNote(emptyMessages[runIndex]) : createElement("div", "text", texts[runIndex]),
    );
  });
}

const createFileLink = (href) => Object.assign(createElement("a", "", "Open the Markdown file"), { href });

function getEmptyMessage(page, view) {
  if (page.markdown === null) return "This page has no output.";
  if (view === "raw" && page.raw?.trim()) return null;
  if (view === "raw")
    return page.raw === null || page.markdown.trim() ? "No raw response was stored." : "The response is empty.";
  if (!page.markdown.trim()) return page.markdown ? "The output contains only whitespace." : "The output is empty.";
  return view === "html" && !page.html.trim() ? "None of the output can be rendered. See its Markdown." : null;
}

// In a comparison, long sections start collapsed so that the outputs stay visible.
// `otherPage` is the same page in the other run, or undefined if the report has one run.
function createDetailSections(page, otherPage) {
  const { mismatches = [], missing_words: missing = "" } = page;
  const byKind = [...Map.groupBy(mismatches, ({ kind }) => kind)];
  return [
    page.failed_rules.length && createFailedRuleSection(page, otherPage),
    missing &&
      createSection(
        "Words missing from the output",
        "of the PDF's text layer",
        true,
        createElement("p", "missing", missing),
      ),
    page.expected_html && createTableSection(page, !otherPage),
    ...byKind.map(([kind, items]) =>
      createSection(
        MISMATCH_TITLES[kind],
        kind === "order"
          ? "the start of each paragraph"
          : kind === "text"
            ? `the largest ${items.length}`
            : items.length,
        !otherPage,
        createElement("div", "mismatches", items.map(createMismatch)),
      ),
    ),
  ];
}

// In a comparison, the rules that only this run fails come first.
function createFailedRuleSection(page, otherPage) {
  const shared = new Set((otherPage ?? page).failed_rules);
  const uniqueRules = page.failed_rules.filter((rule) => !shared.has(rule));
  const list = createElement(
    "ul",
    "rules",
    uniqueRules.map((rule) => createElement("li", "bad", rule)),
    page.failed_rules.filter((rule) => shared.has(rule)).map((rule) => createElement("li", "", rule)),
  );
  return createSection(
    "Failed rules",
    uniqueRules.length ? `${uniqueRules.length} only in this run` : page.failed_rules.length,
    true,
    list,
  );
}

function createPair(expected, predicted) {
  const createSide = (name, parts) => createElement("div", name.toLowerCase(), createElement("small", "", name), parts);
  return createElement("div", "pair", createSide("Expected", expected), createSide("Predicted", predicted));
}

function createTableSection(page, canStartOpen) {
  const predictedTables = [...createRenderedHtml(page.html).querySelectorAll("table:not(table table)")];
  const [expected, predicted] = [
    createRenderedHtml(page.expected_html),
    createElement("div", "output", predictedTables),
  ];
  for (const markDifferences of predictedTables.length ? [markCells, markWords] : [])
    markDifferences(expected, predicted);
  const wrongCellCount = Math.max(...[expected, predicted].map((side) => side.querySelectorAll(".wrong").length));
  const annotation = predictedTables.length ? `cells that differ: ${wrongCellCount}` : "none in the output";
  return createSection(
    "Tables",
    annotation,
    canStartOpen && (wrongCellCount > 0 || !predictedTables.length),
    createPair(expected, predictedTables.length ? predicted : createNote("No table.")),
  );
}

function createMismatch({ kind, expected, given: predicted, expected_html: expectedHtml, given_html: predictedHtml }) {
  const texts = [expected, predicted].map(createPlainText);
  if (expected && predicted) (kind === "order" ? markOrder : markWords)(...texts);
  const createSide = (html, text) =>
    text.textContent ? [html && createRenderedHtml(html), text] : createNote("Nothing.");
  return createPair(createSide(expectedHtml, texts[0]), createSide(predictedHtml, texts[1]));
}
