// The first figure's slider. It shows frames that the simulator drew when the site was built.
// This is written into each page's head, so it waits for no download.
{
  const STEP_MS = 350;
  /** @type {WeakMap<Element, string[][]>} The readout and the picture, for each position. */
  const parsed = new WeakMap();
  let playing = 0;

  /** @param {Element} figure @param {HTMLInputElement} slider */
  const show = (figure, slider) => {
    const frames = parsed.get(figure) ?? JSON.parse(figure.querySelector("script")?.text ?? "");
    parsed.set(figure, frames);
    [".airtime-readout", ".airtime-diagram"].forEach((name, part) => {
      const element = figure.querySelector(`${name} > .widget-html-content`);
      if (element) element.innerHTML = frames[slider.valueAsNumber][part];
    });
    slider.ariaValueText = figure.querySelector(".airtime-readout")?.textContent ?? "";
  };

  /** @param {Element} figure @param {boolean} on */
  const setPlaying = (figure, on) => {
    clearInterval(playing);
    const icon = figure.querySelector(".fa-play, .fa-pause");
    if (!icon?.parentElement) return;
    icon.className = on ? "fa fa-pause" : "fa fa-play";
    icon.parentElement.ariaLabel = on ? "Pause" : "Play";
  };

  document.addEventListener("input", ({ target }) => {
    if (!(target instanceof HTMLInputElement)) return;
    const figure = target.closest(".frames");
    if (!figure) return;
    setPlaying(figure, false);
    show(figure, target);
  });

  document.addEventListener("click", ({ target }) => {
    const button = target instanceof Element ? target.closest(".frames button") : null;
    const figure = button?.closest(".frames");
    const slider = figure?.querySelector("input");
    if (!button || !figure || !slider) return;
    const pressed = button.ariaLabel;
    setPlaying(figure, pressed === "Play");
    if (pressed === "Pause") return;
    if (pressed === "Rewind" || slider.value === slider.max) slider.value = slider.min;
    show(figure, slider);
    if (pressed !== "Play") return;
    playing = window.setInterval(() => {
      slider.stepUp();
      show(figure, slider);
      if (slider.value === slider.max || !figure.isConnected) setPlaying(figure, false);
    }, STEP_MS);
  });
}
