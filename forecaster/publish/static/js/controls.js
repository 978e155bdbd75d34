// The reader's choices. Each control lasts as long as its page, so it keeps the keyboard's focus.
import { weekDay } from "./days.js";
import { html } from "./dom.js";
import { capitalised } from "./numbers.js";
import { adjust } from "./route.js";

/** `options` are pairs of value and label. */
export function segmented(legend, name, options, onchange) {
  const inputs = options.map(([value]) =>
    html("input", { type: "radio", name, value, onchange: () => onchange(value) }),
  );
  const labels = options.map(([, label], n) =>
    html("label", {}, inputs[n], html("span", {}, label)),
  );
  return {
    element: html(
      "fieldset",
      { class: `segmented ${name}` },
      html("legend", {}, legend),
      html("div", {}, labels),
    ),
    show: (value) => inputs.forEach((input) => (input.checked = input.value === value)),
  };
}

function dropDown(id, options, onchange) {
  const items = options.map(([value, label]) => html("option", { value }, label));
  return html("select", { id, onchange: (event) => onchange(event.target.value) }, items);
}

function labelled(label, select, control = select) {
  return html("div", { class: "field" }, html("label", { for: select.id }, label), control);
}

/**
 * `dates` are the flowering dates on offer. Other classes are scored for those dates alone, so
 * choosing a class also chooses a date: the nearest to `usualDate`.
 */
export function riskControls(overview, { id, diseases, dates, today, usualDate, own }) {
  const nearest = dates.findLast((date) => date <= usualDate) ?? dates[0];
  const chooseDate = (date) => adjust(date ? { date } : { date, cultivar: "" });
  const dateLabel = (date) => `${weekDay(date)}${date === today ? " (today)" : ""}`;

  const names = diseases.map(({ key, name }) => [key, capitalised(name)]);
  const disease = segmented("Disease", "disease", names, (key) => adjust({ disease: key }));
  const dateOptions = dates.map((date) => [date, dateLabel(date)]);
  const date = dropDown(`${id}-date`, [["", own.date], ...dateOptions], chooseDate);
  const classes = overview.cultivars.map(({ code, name }) => [code, capitalised(name)]);
  const cultivar = dropDown(`${id}-cultivar`, [["", own.cultivar], ...classes], (code) =>
    adjust({ cultivar: code, date: date.value || nearest }),
  );
  const stepper = (label, sign, step) => {
    const stepped = () => dates[dates.indexOf(date.value) + step] ?? date.value;
    const onclick = () => chooseDate(date.value ? stepped() : nearest);
    return html("button", { type: "button", "aria-label": label, onclick }, sign);
  };
  const steps = [stepper("A day earlier", "‹", -1), date, stepper("A day later", "›", 1)];
  const wheat = [
    labelled("Flowering date", date, html("div", { class: "stepper" }, steps)),
    labelled("Cultivar class", cultivar),
  ];
  disease.element.hidden = diseases.length < 2;

  const element = html("div", { class: "controls" }, disease.element, wheat);
  return {
    element,
    show(choice) {
      disease.show(choice.disease.key);
      date.value = choice.date ?? "";
      cultivar.value = overview.cultivars[choice.cultivar]?.code ?? "";
      for (const field of wheat) field.hidden = choice.disease.key !== "fhb" || !dates.length;
      element.hidden = [...element.children].every((child) => child.hidden);
    },
  };
}
