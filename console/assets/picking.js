// The picker's screen, which is replaced under their hands by every tap and recall.

// The second half of a double tap could land on the next item's button, which has a key of its own.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("#pick button")) event.preventDefault();
}, true);

// What the picker has typed about the current item outlives a change to the rest of the list.
let typed;

const inputName = (input) => `${input.form.elements.do.value} ${input.name}`;
const currentInputs = () =>
  [...document.querySelectorAll("#current :is(input, select):not([type=hidden], [data-scan=send])")];

document.addEventListener("htmx:before:swap", ({ detail: { ctx } }) => {
  const unsent = currentInputs().filter((input) => input.form !== ctx.sourceElement);
  const focused = unsent.find((input) => input === document.activeElement);
  typed = {
    item: document.getElementById("current")?.dataset.item,
    values: new Map(unsent.map((input) => [inputName(input), input.value])),
    focus: focused && inputName(focused),
    open: document.querySelector("#current details[open]")?.id,
  };
});

// restoreTyped returns the input that had the focus, if it is still there.
function restoreTyped() {
  if (!typed?.item || typed.item !== document.getElementById("current")?.dataset.item) return undefined;
  for (const input of currentInputs()) input.value = typed.values.get(inputName(input)) ?? input.value;
  if (typed.open) document.getElementById(typed.open)?.setAttribute("open", "");
  return currentInputs().find((input) => inputName(input) === typed.focus);
}

document.addEventListener("htmx:after:swap", () => {
  if (!document.getElementById("pick")) return;
  (restoreTyped() ?? document.querySelector("#scan [name=barcode]"))?.focus({ preventScroll: true });
});
