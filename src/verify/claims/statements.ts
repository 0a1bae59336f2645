import type { Claim } from './claim';

/** A figure about a table's rows, as a sentence describes it. Columns are named as it names them. */
export interface Statement {
  readonly statistic:
    | 'rows'
    | 'columns'
    | 'duplicates'
    | 'missing'
    | 'mean'
    | 'median'
    | 'max'
    | 'min'
    | 'sum'
    | 'share';
  readonly column?: string;
  /** For a share: the value that is counted. */
  readonly value?: string;
  /** Only the rows whose column has this value, or lies in this range. */
  readonly where?: { readonly column: string; readonly value: string };
  readonly rows?: 'train' | 'test';
  /** Whether the sentence says nothing else that could narrow it down. */
  readonly complete: boolean;
}

const NAME = '(?:“([^”]+)”|([\\p{L}\\d_ ]+?))';
const WORDS = {
  average: 'mean',
  maximum: 'max',
  highest: 'max',
  largest: 'max',
  minimum: 'min',
  lowest: 'min',
  smallest: 'min',
  total: 'sum'
} as const;
const ROUGHLY = '(?:about |around |roughly )?[$€£]?';
const VALUE = '(“[^”]+”|-?[\\d.,]*\\d(?: to -?[\\d.,]*\\d)?)';
const OF_COLUMN = new RegExp(
  `\\b(mean|median|${Object.keys(WORDS).join('|')}) (?:of (?:the )?)?${NAME}(?: (?:is|was|of)|:) ${ROUGHLY}#`,
  'iu'
);
const NARROWS =
  /\b(for|among|where|when|with(?:out)?|who|that|which|after|before|per|each|only|removed?|dropp\w+|lost|left|remain\w*|of which|in (?!the (?:data|table|file))\w+)\b/i;
const unquoted = (text: string): string => text.replace(/^“|”$/g, '');

/** What the sentence around a number says that it is, if it has a form that MUSE knows. */
export function statementOf({ around }: Claim): Statement | undefined {
  const [lead = '', tail = ''] = around.split('#') as [string, string];
  const rows = /\btraining (?:rows|set|data)\b/i.test(around)
    ? 'train'
    : /\btest (?:rows|set|data)\b/i.test(around)
      ? 'test'
      : undefined;
  const complete = !NARROWS.test(
    around.replace(/“[^”]*”|\b(?:in|of) the (?:training|test) \w+/g, '')
  );

  // "“Churn” is “Yes” in 42.6% of rows where “Contract” is “Monthly”, against 2.8% where it is “Yearly”."
  const [, column, value] =
    /^“([^”]+)” (?:is “([^”]+)” in|averages) (?:#|.*, against #)/.exec(around) ?? [];
  if (column) {
    const statistic = value === undefined ? 'mean' : 'share';
    const [, by] = /where “([^”]+)” is /.exec(around) ?? [];
    const [, group] =
      new RegExp(`^(?: (?:of|in) rows)? where (?:it|“[^”]+”) is ${VALUE}(?:[,.]|$)`).exec(tail) ??
      [];
    if (by && group)
      return {
        statistic,
        column,
        value,
        where: { column: by, value: group },
        rows,
        complete: true
      };
    return /^ (?:of|in) (?:the )?(?:training |test )?rows\.?\s*$/.test(tail)
      ? { statistic, column, value, rows, complete: true }
      : undefined;
  }
  const [, word, quoted, bare] = OF_COLUMN.exec(around) ?? [];
  if (word) {
    const named = word.toLowerCase();
    const statistic = (WORDS as Record<string, Statement['statistic']>)[named] ?? (named as 'mean');
    return { statistic, column: quoted ?? bare, rows, complete };
  }
  if (/^ duplicated? /.test(tail)) return { statistic: 'duplicates', rows, complete };
  const missing = /^ (?:missing|empty|null) values(?: in (?:the )?(“[^”]+”|\w+))?/.exec(tail);
  if (missing)
    return {
      statistic: 'missing',
      column: missing[1] && unquoted(missing[1]),
      rows,
      complete: !NARROWS.test(lead)
    };
  if (/^ (?:rows|records|observations|entries)\b/.test(tail))
    return { statistic: 'rows', rows, complete };
  return /^ columns\b/.test(tail) ? { statistic: 'columns', rows, complete } : undefined;
}
