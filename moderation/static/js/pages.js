// Keyboard shortcuts, masked words, and what a form shows while it is sent.

const TYPING = "input:not([type=radio], [type=checkbox]), select, textarea";
const VEILED = ".masks :is(mark, .veil):not(.revealed)";

// `code` names the physical key, so shortcuts also work on an Arabic layout.
document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const code = event.code.replace("NumpadEnter", "Enter").replace("Numpad", "Digit");
  if (event.target.matches(".turn textarea") && !event.shiftKey && ["Enter", "Escape"].includes(code)) {
    event.preventDefault();
    event.target.blur(); // a note is saved with the answer
  }
  if (event.target.matches(TYPING)) return;
  if (code === "Enter" && event.target.matches("a, summary, button:not([type=button])")) return;
  const isShown = (element) => !element.closest("[hidden], [inert]");
  if (code === "KeyM") for (const each of document.querySelectorAll(VEILED)) each.classList.toggle("revealed", isShown(each));
  const control = [...document.querySelectorAll(`[data-key="${CSS.escape(code)}"]`)].find(isShown);
  if (!control) return;
  event.preventDefault();
  control.matches(TYPING) ? control.focus() : control.click();
});

document.addEventListener("click", (event) => {
  const veiled = event.target.closest(VEILED);
  if (!veiled) return;
  event.preventDefault();
  veiled.classList.add("revealed");
});

document.addEventListener("submit", ({ target: form, submitter, defaultPrevented }) => {
  if (defaultPrevented || form.method !== "post") return;
  form.setAttribute("aria-busy", "true");
  if (submitter?.dataset.busy) submitter.textContent = submitter.dataset.busy;
});

document.addEventListener("change", ({ target: input }) => {
  // A file that is too large is refused before it is uploaded.
  const { limit, tooLarge, ticks } = input.dataset;
  if (limit) input.setCustomValidity(input.files[0]?.size > limit ? tooLarge : "");
  if (ticks) for (const box of input.form.querySelectorAll(`[name=${ticks}]`)) box.checked = input.checked;
});

document.addEventListener("input", ({ target: input }) => {
  if (input.type === "range") document.getElementById(`${input.id}-value`).value = `${input.value}%`;
});
