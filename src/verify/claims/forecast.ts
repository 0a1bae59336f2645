import type { Claim } from './claim';

const OWNER = '^(?:the|our) forecasts?';
const COUNT = '[\\d,]+';
/** These make a figure that of a part, a rate or a difference. */
const QUALIFIERS =
  'an?|at|by|for|from|in|on|with|without|during|before|after|until|excluding|this|next|today|tomorrow|' +
  'each|every|per|(?:hour|dai|night|week|month|quarter|year|annual)ly|' +
  'more|less|fewer|higher|lower|extra|over|under|above|below';
/** What is counted, and then the sentence's end. */
const ENDING = `(?: (?!(?:${QUALIFIERS})\\b)\\p{L}+){0,3}\\.?\\s*$`;

const FORMS = {
  total: `${OWNER} (?:adds? up to|totals?|comes? to) (?:about |around |roughly )?[$€£]?#${ENDING}`,
  flagged: `${OWNER} flags? # of (?:the )?${COUNT}${ENDING}`,
  rows: `${OWNER} (?:flags? ${COUNT} of (?:the )?#${ENDING}|has # rows\\.?\\s*$)`
};

export type ForecastFigure = keyof typeof FORMS;

/** The figure of a run's `forecast.csv` that a sentence states, if it has a form that MUSE knows. */
export const forecastFigureOf = ({ around }: Claim): ForecastFigure | undefined =>
  (Object.keys(FORMS) as ForecastFigure[]).find(name => new RegExp(FORMS[name], 'iu').test(around));
