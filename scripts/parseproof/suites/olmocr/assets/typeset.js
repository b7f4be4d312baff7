// Renders the JSON list `sources` with KaTeX. `trust` is off, so an equation cannot add a link or an image.
// Layout dominates the run time, so equations are attached to the document only if `measureBoxes` is true.
([sources, measureBoxes]) => {
  const equations = JSON.parse(sources).map((source) => {
    const container = measureBoxes ? document.getElementById("equation") : document.createElement("div");
    try {
      katex.render(source, container, { displayMode: true, throwOnError: true, strict: "ignore" });
    } catch {
      return { mathml: "", texts: [], boxes: [] };
    }
    const leafSpans = [...container.querySelectorAll("span")].filter(
      (span) => !span.childElementCount && !["", "\u200b"].includes(span.textContent.trim()),
    );
    const boxes = measureBoxes ? leafSpans.map((span) => span.getBoundingClientRect()) : [];
    return {
      mathml: container.querySelector("math").outerHTML,
      texts: leafSpans.map((span) => span.textContent.trim()),
      boxes: boxes.map(({ x, y, width, height }) => [x, y, width, height]),
    };
  });
  return JSON.stringify(equations);
}
