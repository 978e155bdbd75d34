// The reader's choices. Each control lasts as long as its page, so it keeps the keyboard's focus.
import { weekDay } from "./days.js";
import { MOST_BUTTONS, diseaseList } from "./disease-picker.js";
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

/** Other variants are scored for the dates on offer alone, so choosing one also chooses a date. */
function whatIfControls(id, disease, today, own) {
  const { dates, what_if } = disease;
  const nearest = dates.findLast((date) => date <= own.usualDate) ?? dates[0];
  const chooseDate = (date) => adjust(date ? { date } : { date, [what_if.noun]: "" });
  const dateLabel = (date) => `${weekDay(date)}${date === today ? " (today)" : ""}`;

  const dateOptions = dates.map((date) => [date, dateLabel(date)]);
  const date = dropDown(`${id}-date`, [["", own.date], ...dateOptions], chooseDate);
  const names = what_if.variants.map(([code, name]) => [code, capitalised(name)]);
  const variant = dropDown(`${id}-variant`, [["", own.variant], ...names], (code) =>
    adjust({ [what_if.noun]: code, date: date.value || nearest }),
  );
  const stepper = (label, sign, step) => {
    const stepped = () => dates[dates.indexOf(date.value) + step] ?? date.value;
    const onclick = () => chooseDate(date.value ? stepped() : nearest);
    return html("button", { type: "button", "aria-label": label, onclick }, sign);
  };
  const steps = [stepper("A day earlier", "‹", -1), date, stepper("A day later", "›", 1)];
  const stage = capitalised(disease.dated_by);
  const fields = [
    labelled(`${stage} date`, date, html("div", { class: "stepper" }, steps)),
    labelled(what_if.label, variant),
  ];
  return {
    fields,
    show(choice, day = today) {
      if (day !== today) {
        today = day;
        dates.forEach((each, n) => (date.options[n + 1].text = dateLabel(each)));
      }
      date.value = choice.date ?? "";
      variant.value = what_if.variants[choice.variant]?.[0] ?? "";
      for (const field of fields) field.hidden = choice.disease !== disease || !dates.length;
    },
  };
}

/** `ownOf(disease)` gives the labels for no what-if, and the `usualDate` to start from. */
export function riskControls(id, diseases, today, ownOf) {
  const names = diseases.map(({ key, name }) => [key, capitalised(name)]);
  const choose = (key) => adjust({ disease: key });
  const disease =
    diseases.length > MOST_BUTTONS
      ? diseaseList(`${id}-disease`, diseases, choose)
      : segmented("Disease", "disease", names, choose);
  disease.element.hidden = diseases.length < 2;
  const whatIfs = diseases
    .filter(({ what_if }) => what_if)
    .map((each) => whatIfControls(`${id}-${each.key}`, each, today, ownOf(each)));
  const fields = whatIfs.map((each) => each.fields);
  const element = html("div", { class: "controls" }, disease.element, fields);
  return {
    element,
    /** `day` is today, on a page that outlasts one. */
    show(choice, day) {
      disease.show(choice.disease.key);
      for (const each of whatIfs) each.show(choice, day);
      element.hidden = [...element.children].every((child) => child.hidden);
    },
  };
}
