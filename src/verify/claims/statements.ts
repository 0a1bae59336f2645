import type { Claim } from './claim';

/** A figure about a table's rows, as a sentence describes it. Columns are named as it names them. */
export interface Statement {
  readonly statistic:
    | 'rows'
    | 'distinct'
    | 'columns'
    | 'duplicates'
    | 'missing'
    | 'mean'
    | 'median'
    | 'max'
    | 'min'
    | 'sum'
    | 'share';
  /** For `distinct`: the thing that is counted, such as "customer". */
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
/** "The data covers 7,043 customers", with nothing after it that picks some of them. */
const OF_ALL =
  /(?:\b(?:data(?: ?set)?|file|table) (?:has|holds|covers|contains|lists|describes|of|on)|\b(?:analy[sz]ed|studied|looked at)|^(?:out )?of(?: the)?) (?:all )?# (\p{L}+)s(?:[,.;:]| in (?:all|total)\b| and \d|\s*$)/iu;

/** A column's name as texts and checks compare it. */
export const keyOf = (name: string): string => name.toLowerCase().replace(/[^\p{L}\d]/gu, '');

/** The names of a column that tells such things apart. */
export const identifiersOf = (thing: string): string[] =>
  ['id', 'no', 'number', 'code', ''].map(ending => keyOf(thing) + ending);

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
  if (/^ columns\b/.test(tail)) return { statistic: 'columns', rows, complete };
  const thing = OF_ALL.exec(around)?.[1];
  return thing && !rows ? { statistic: 'distinct', column: thing, complete: true } : undefined;
}
