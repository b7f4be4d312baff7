// Highlights the differences between two texts or two tables.

// These scripts have no spaces between words, so each of their characters counts as a word.
const UNSPACED_SCRIPTS = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
// Matches a run of letters, digits and combining marks, or any other single visible character.
const WORD = new RegExp(`(?:(?![${UNSPACED_SCRIPTS}])[\\p{L}\\p{N}\\p{M}])+|\\S`, "gu");
const BLOCK_SELECTOR = "tr, p, li, h1, h2, h3, h4, h5, h6, pre > span, .output, pre";
const MAX_ALIGNMENT_CELLS = 2e7; // limits the size of the alignment table

// Return the `items` outside the longest common subsequence with `other`. Items are compared by `text`.
function diffOrdered(items, other) {
  const width = other.length + 1;
  if (items.length * width > MAX_ALIGNMENT_CELLS) return diffUnordered(items, other);
  const lcsLengths = new Uint16Array((items.length + 1) * width);
  for (let i = items.length - 1; i >= 0; i--) {
    for (let j = other.length - 1, offset = i * width + j; j >= 0; j--, offset--) {
      const isEqual = items[i].text === other[j].text;
      lcsLengths[offset] = isEqual
        ? lcsLengths[offset + width + 1] + 1
        : Math.max(lcsLengths[offset + width], lcsLengths[offset + 1]);
    }
  }
  let j = 0;
  return items.filter((item, i) => {
    const shouldSkipOther = () => lcsLengths[i * width + j + 1] > lcsLengths[(i + 1) * width + j];
    while (j < other.length && item.text !== other[j].text && shouldSkipOther()) j++;
    if (item.text !== other[j]?.text) return true;
    j++;
    return false;
  });
}

// Return the `items` that `other` does not contain, ignoring order (a multiset difference).
function diffUnordered(items, other) {
  const remaining = Map.groupBy(other, (item) => item.text);
  return items.filter((item) => !remaining.get(item.text)?.pop());
}

// Return each paragraph, row or line with its words. A formula counts as one word.
function extractBlocks(root) {
  const words = [];
  const visit = (node) => {
    if (node.localName === "math") words.push({ node, text: node.innerHTML });
    else if (node.nodeType !== Node.TEXT_NODE) node.childNodes.forEach(visit);
    else for (const { 0: text, index: start } of node.data.matchAll(WORD)) words.push({ node, text, start });
  };
  visit(root);
  const blocks = Map.groupBy(words, ({ node }) => node.parentElement.closest(BLOCK_SELECTOR));
  return [...blocks.values()].map((blockWords) => ({
    words: blockWords,
    text: blockWords.map(({ text }) => text).join(" "),
  }));
}

// Pair every word of `blocks` with the CSS class `className`.
const classifyWords = (blocks, className) => blocks.flatMap((block) => block.words.map((word) => [word, className]));

// Highlight the words that differ, and the blocks that both sides contain in different positions.
function markWords(a, b) {
  const blocks = [a, b].map(extractBlocks);
  const unique = [0, 1].map((side) => new Set(diffUnordered(blocks[side], blocks[1 - side])));
  const shared = [0, 1].map((side) => blocks[side].filter((block) => !unique[side].has(block)));
  const words = unique.map((sideBlocks) => [...sideBlocks].flatMap((block) => block.words));
  for (const side of [0, 1]) {
    const classNames = new Map([
      ...diffOrdered(words[side], words[1 - side]).map((word) => [word, "changed"]),
      ...classifyWords(diffOrdered(shared[side], shared[1 - side]), "moved"),
    ]);
    highlightWords(blocks[side], classNames);
  }
}

// Highlight the numbered lines that are absent from the other side or in a different position.
function markOrder(a, b) {
  const lines = [a, b].map((root) => extractBlocks(root).map(({ words }) => ({ words, text: words[0].text })));
  for (const side of [0, 1])
    highlightWords(lines[side], new Map(classifyWords(diffOrdered(lines[side], lines[1 - side]), "moved")));
}

// Give each word of `blocks` its CSS class from the map `classNames`. Adjacent words share one <mark> element.
function highlightWords(blocks, classNames) {
  // Later words come first, so that splitting a text node leaves the offsets of the earlier ones valid.
  const words = blocks.flatMap((block) => block.words).filter((word) => classNames.has(word));
  let lastMark = null;
  for (const item of words.toReversed()) {
    const [{ node, text, start }, className] = [item, classNames.get(item)];
    if (start === undefined) {
      // A formula is a whole element, not a range of a text node.
      node.classList.add(className);
      continue;
    }
    const word = node.splitText(start);
    if (lastMark?.previousSibling === word && !word.data.slice(text.length).trim()) lastMark.prepend(word);
    else {
      word.splitText(text.length);
      word.replaceWith((lastMark = createElement("mark", className)));
      lastMark.append(word);
    }
  }
}

// Highlight the table cells whose text the other side has only in other columns.
function markColumns(a, b) {
  const cells = [a, b].map((root) => [...root.querySelectorAll("table")].flatMap(locateCells));
  for (const side of [0, 1]) {
    const otherCells = Map.groupBy(cells[1 - side], ({ text }) => text);
    for (const { cell, text, column } of cells[side])
      if (text && otherCells.get(text)?.every((other) => other.column !== column)) cell.classList.add("moved");
  }
}

// Return each cell of `table` with its text and its first column, taking rowspans and colspans into account.
function locateCells(table) {
  const spanEnds = []; // by column: the first row that no earlier cell covers
  return [...table.rows].flatMap((row, rowIndex) => {
    let nextColumn = 0;
    return [...row.cells].map((cell) => {
      while (spanEnds[nextColumn] > rowIndex) nextColumn++;
      const column = nextColumn;
      while (nextColumn < column + cell.colSpan) spanEnds[nextColumn++] = rowIndex + cell.rowSpan;
      return { cell, column, text: cell.textContent.replace(/\s/g, "") };
    });
  });
}

// Highlight the table cells that differ in text, in spans, or in whether they start a row.
function markCells(a, b) {
  const cells = [a, b].map((root) =>
    [...root.querySelectorAll("td, th")].map((cell) => ({
      cell,
      text: [cell.cellIndex === 0, cell.rowSpan, cell.colSpan, cell.textContent.replace(/\s/g, "")].join(),
    })),
  );
  for (const side of [0, 1])
    for (const { cell } of diffOrdered(cells[side], cells[1 - side])) cell.classList.add("wrong");
}
