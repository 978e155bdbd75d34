// What the levels mean, and how often they were right, in each disease's own words.
import { diseaseLink, diseaseTitle, passage } from "./disease-page.js";
import { MOST_BUTTONS, byCrop } from "./disease-picker.js";
import { card, html, prosePage } from "./dom.js";
import { NO_DATA, OFF_SEASON, badge } from "./levels.js";
import { capitalised } from "./numbers.js";

const paragraph = (...text) => html("p", {}, text);

/** Many diseases are listed by crop, and each opens where it stands. */
function diseaseCards(diseases) {
  const levels = (disease) => [disease.card.map(passage), diseaseLink(disease)];
  if (diseases.length <= MOST_BUTTONS) return diseases.map((d) => card(diseaseTitle(d), levels(d)));
  const folded = (d) => html("details", {}, html("summary", {}, capitalised(d.name)), levels(d));
  return byCrop(diseases).map(([crop, own]) => card(capitalised(crop), own.map(folded)));
}

export function levelsPage(overview) {
  return prosePage(
    "What the levels mean",
    diseaseCards(overview.diseases),
    card(
      "When there is no level",
      paragraph(
        badge(NO_DATA),
        " Too much weather is missing. The risk is unknown, and may be high.",
      ),
      paragraph(badge(OFF_SEASON), " The crop is not at a stage when this disease is scored."),
    ),
  );
}
