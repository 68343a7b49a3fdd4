// Keyboard shortcuts, and what a form shows while it is sent or when that fails.

const TYPING = "input:not([type=radio], [type=checkbox]), select, textarea";

// `code` names the physical key, so shortcuts also work on an Arabic layout.
document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches(TYPING)) return;
  const code = event.code.replace("NumpadEnter", "Enter").replace("Numpad", "Digit");
  if (code === "Enter" && event.target.matches("a, summary, button:not([type=button])")) return;
  const control = document.querySelector(`[data-key="${CSS.escape(code)}"]`);
  if (!control || control.closest("[hidden]")) return;
  event.preventDefault();
  control.click();
});

for (const name of ["htmx:error", "htmx:response:error"]) {
  document.addEventListener(name, (event) => {
    if (event.detail.ctx?.request.method !== "POST") return;
    document.getElementById("unsaved")?.removeAttribute("hidden");
  });
}

document.addEventListener("submit", ({ target: form, submitter }) => {
  if (form.hasAttribute("hx-post")) return;
  form.setAttribute("aria-busy", "true");
  if (submitter?.dataset.busy) submitter.textContent = submitter.dataset.busy;
});

// A file that is too large is refused before it is uploaded.
document.addEventListener("change", ({ target: input }) => {
  const { limit, tooLarge } = input.dataset;
  if (limit) input.setCustomValidity(input.files[0]?.size > limit ? tooLarge : "");
});

document.addEventListener("input", ({ target: input }) => {
  if (input.type === "range") document.getElementById(`${input.id}-value`).value = `${input.value}%`;
});
