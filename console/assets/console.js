// Small comforts for every page. Each page works without them.
"use strict";

const localTime = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });

function showLocalTimes() {
  for (const time of document.querySelectorAll("time[datetime]")) {
    time.textContent = localTime.format(new Date(time.dateTime));
  }
}

function suggestTimeZones() {
  const inputs = document.querySelectorAll("input[name=time_zone]");
  if (inputs.length === 0) return;
  const zones = Object.assign(document.createElement("datalist"), { id: "zones" });
  zones.append(...Intl.supportedValuesOf("timeZone").map((zone) => new Option(zone)));
  document.body.append(zones);
  for (const input of inputs) {
    input.setAttribute("list", zones.id);
    input.value ||= localTime.resolvedOptions().timeZone;
  }
}

showLocalTimes();
suggestTimeZones();
document.querySelector(".side nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
document.addEventListener("htmx:after:swap", showLocalTimes);
document.addEventListener("page:drawn", showLocalTimes);

// The history forgets that this page answered a form, so Back and Reload fetch it and never offer to send it again.
if (document.body.hasAttribute("data-posted")) history.replaceState(history.state, "", location.href);

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-print]")) print();
  if (target.dataset.copy) {
    const source = document.getElementById(target.dataset.copy);
    getSelection().selectAllChildren(source);
    navigator.clipboard?.writeText(source.textContent).then(() => (target.textContent = say("script.copied")));
  }
});

// This runs before htmx sends the form, so that one file's column choices are not applied to the next.
document.addEventListener("change", ({ target }) => {
  if (target.dataset.clears) document.getElementById(target.dataset.clears)?.remove();
  if (target.matches("[data-submit-on-change] select")) target.form.requestSubmit();
}, true);

// A search that is refused comes back without the part to swap, so show it as a page.
document.addEventListener("htmx:response:error", ({ detail: { ctx } }) => {
  if (ctx.request.method === "GET") location.assign(ctx.request.action);
});

document.addEventListener("htmx:error", ({ detail: { ctx } }) => {
  if (ctx?.sourceElement.id !== "import") return;
  const message = Object.assign(document.createElement("p"), { className: "alert bad", role: "alert" });
  message.textContent = say("script.file_not_sent");
  document.getElementById("review").prepend(message);
});
