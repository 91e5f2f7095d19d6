// Gives scripts the page's language: the messages whose keys begin with "script.".
"use strict";

const messages = JSON.parse(document.getElementById("messages").textContent);
const pluralRules = new Intl.PluralRules(document.documentElement.lang);
const numberFormat = new Intl.NumberFormat(document.documentElement.lang, { maximumFractionDigits: 6 });

// say returns text, for textContent. The value named count chooses the plural form.
function say(key, values = {}) {
  const forms = messages[key];
  const phrase = forms[pluralRules.select(values.count)] ?? forms.other;
  return phrase.replace(/\{(\w+)\}/g, (_, name) =>
    typeof values[name] === "number" ? numberFormat.format(values[name]) : values[name]);
}
