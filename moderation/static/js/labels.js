// Keeps the answers of a labelling form consistent. The server checks them again.

const questions = (form) => [...form.querySelectorAll("[data-task]")];
const question = (form, key) => questions(form).find((each) => each.dataset.task === key);
const answerOf = (fieldset) => fieldset?.querySelector(":checked")?.value;

function answer(fieldset, value) {
  const option = fieldset?.querySelector(`[value="${value}"]`);
  if (!option) return;
  option.checked = true;
  follow(fieldset);
}

function follow(fieldset) {
  const { form, dataset } = fieldset;
  if (answerOf(fieldset) === "yes") answer(question(form, dataset.implies), "yes");
  if (answerOf(fieldset) === "no") {
    for (const other of questions(form)) if (other.dataset.implies === dataset.task) answer(other, "no");
  }
  showRelevant();
}

function showRelevant() {
  for (const form of document.querySelectorAll(".questions")) {
    for (const fieldset of questions(form)) {
      const { parent } = fieldset.dataset;
      if (parent) fieldset.hidden = fieldset.disabled = answerOf(question(form, parent)) !== "yes";
    }
    const isBlank = !form.querySelector("[data-task] :checked");
    form.querySelector("[data-task] input").setCustomValidity(isBlank ? form.dataset.unanswered : "");
  }
}

document.addEventListener("change", ({ target }) => {
  const fieldset = target.closest("[data-task]");
  if (fieldset) follow(fieldset);
});

document.addEventListener("click", ({ target }) => {
  const filler = target.closest("[data-rest]");
  for (const each of filler ? questions(filler.form) : []) {
    const isOpen = answerOf(each) === undefined && !each.disabled;
    if (isOpen || "all" in filler.dataset) answer(each, filler.dataset.rest);
  }
  const fieldset = target.closest("[data-toggle]")?.closest("[data-task]");
  if (fieldset) answer(fieldset, answerOf(fieldset) === "yes" ? "no" : "yes");
});

document.addEventListener("deck:dealt", showRelevant);
showRelevant();
