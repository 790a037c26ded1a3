// Added to the end of a profile's page: uses it as a person would, and leaves what it saw in the page as JSON.
const texts = (selector) => [...document.querySelectorAll(selector)].map((element) => element.textContent);
const isPainted = (canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
const canvases = [...document.querySelectorAll("canvas.lane")];
const seen = {
  lanes: texts("#timeline span").slice(1),
  painted: canvases.filter(isPainted).length,
  regions: texts("#regions td:first-child"),
  variables: texts("#variables td:first-child"),
  advice: texts("#advice li"),
  files: texts("#files option"),
  foreign: texts("img, u").length,
  fetched: performance.getEntriesByType("resource").length,
};

const last = canvases.at(-1);
const { left, right } = last.getBoundingClientRect();
for (let clientX = left; clientX <= right && !texts("#source .chosen").length; clientX++) {
  last.dispatchEvent(new PointerEvent("pointermove", { clientX }));
  last.dispatchEvent(new MouseEvent("click", { clientX }));
}
seen.clicked = texts("#source .chosen, #detail");

const picture = () => document.querySelector("canvas").toDataURL();
const before = picture();
document.getElementById("zoom-in").click();
seen.zooms = picture() !== before;
document.getElementById("zoom-all").click();
seen.zooms &&= picture() === before;

// Nothing is left that the browser would escape as it prints the page.
const escaped = JSON.stringify(seen).replace(/[^ -~]|[<>&]/g, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`);
document.body.textContent = `\n${escaped}\n`;
