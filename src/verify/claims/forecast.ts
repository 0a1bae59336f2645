import type { Claim } from './claim';

const OWNER = '^(?:the|our) forecasts?';
const COUNT = '[\\d,]+';
/** What is counted, and then the sentence's end. More words could speak of a part of the forecast. */
const ENDING = '(?: (?!(?:a|at|by|each|for|in|on|per|this|next|with)\\b)\\p{L}+){0,3}\\.?\\s*$';

const FORMS = {
  total: `${OWNER} (?:adds? up to|totals?|comes? to) (?:about |around |roughly )?[$€£]?#${ENDING}`,
  flagged: `${OWNER} flags? # of (?:the )?${COUNT}${ENDING}`,
  rows: `${OWNER} (?:flags? ${COUNT} of (?:the )?#${ENDING}|has # rows\\.?\\s*$)`
};

export type ForecastFigure = keyof typeof FORMS;

/** The figure of a run's `forecast.csv` that a sentence states, if it has a form that MUSE knows. */
export const forecastFigureOf = ({ around }: Claim): ForecastFigure | undefined =>
  (Object.keys(FORMS) as ForecastFigure[]).find(name => new RegExp(FORMS[name], 'iu').test(around));
