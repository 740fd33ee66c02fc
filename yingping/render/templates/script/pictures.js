// Saves a section as a PNG, by drawing a copy of it inside an SVG image.

const PICTURE_SCALE = 2;

/** The styles as they apply now. An image has its own width, at which other rules would hold. */
function stylesInForce(rules) {
  const inForce = (rule) => {
    if (!rule.media) return rule.cssText;
    return matchMedia(rule.media.mediaText).matches ? stylesInForce(rule.cssRules) : "";
  };
  return Array.from(rules, inForce).join("\n");
}

async function savePicture(section) {
  const page = section.closest("article");
  const subject = page.dataset.subject ?? page.querySelector("h1").textContent;
  const copy = html(
    "div",
    { class: "picture", lang: document.documentElement.lang },
    html("h1", {}, subject),
    section.cloneNode(true),
  );
  const overflows = [...section.querySelectorAll(".scroll")].map((box) => box.scrollWidth - box.clientWidth);
  copy.style.width = `${section.offsetWidth + greatest([0, ...overflows])}px`;
  document.body.append(copy);
  const { offsetWidth: width, offsetHeight: height } = copy;
  const drawing = svg(
    "svg",
    { width, height },
    svg("style", {}, stylesInForce(document.styleSheets[0].cssRules)),
    svg("foreignObject", { width, height }, copy),
  );

  const image = new Image();
  const markup = new XMLSerializer().serializeToString(drawing);
  // XML has no place for most control characters, which a review may hold.
  image.src = `data:image/svg+xml,${encodeURIComponent(markup.replace(/[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]|\p{Cs}/gu, ""))}`;
  await image.decode();
  const canvas = html("canvas", { width: width * PICTURE_SCALE, height: height * PICTURE_SCALE });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  const name = `${subject.slice(0, 60)} - ${section.querySelector("h2").textContent}.png`;
  html("a", { href: canvas.toDataURL(), download: name }).click();
}

document.addEventListener("click", ({ target }) => {
  if (target.closest(".save")) savePicture(target.closest("section"));
});
