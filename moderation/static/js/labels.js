// Keeps the answers of the labelling form consistent. The server checks them again.

const questions = () => [...document.querySelectorAll(".questions [data-task]")];
const question = (key) => questions().find((each) => each.dataset.task === key);
const answerOf = (fieldset) => fieldset?.querySelector(":checked")?.value;

function answer(fieldset, value) {
  const option = fieldset?.querySelector(`[value="${value}"]`);
  if (!option) return;
  option.checked = true;
  follow(fieldset);
}

function follow(fieldset) {
  const { task, implies } = fieldset.dataset;
  if (answerOf(fieldset) === "yes") answer(question(implies), "yes");
  if (answerOf(fieldset) === "no") {
    for (const other of questions()) if (other.dataset.implies === task) answer(other, "no");
  }
  showRelevant();
}

function showRelevant() {
  for (const fieldset of questions()) {
    const { parent } = fieldset.dataset;
    if (parent) fieldset.hidden = fieldset.disabled = answerOf(question(parent)) !== "yes";
  }
}

document.addEventListener("change", ({ target }) => {
  const fieldset = target.closest("[data-task]");
  if (fieldset) follow(fieldset);
});

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-all-no]")) for (const each of questions()) answer(each, "no");
  const fieldset = target.closest("[data-toggle]")?.closest("[data-task]");
  if (fieldset) answer(fieldset, answerOf(fieldset) === "yes" ? "no" : "yes");
});

document.addEventListener("htmx:after:settle", showRelevant);
showRelevant();
