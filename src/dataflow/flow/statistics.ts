// Calls that learn something from many rows.
import { spread } from './columns';
import { CRITERIA, SCALINGS, STATISTICS, TOTALS } from './libraries';
import { asLabels, score } from './operators';
import type { Recorder } from './recorder';
import { hasRows } from './rows';
import type { Lesson } from './types';
import {
  addMarks,
  blank,
  type Call,
  derive,
  given,
  isPredicted,
  listOf,
  type Mark,
  numberOf,
  textOf,
  type Value
} from './value';

/** The first or last date, or the highest id, is a point to count from and no statistic. */
const ORIGINS = /date|time|year|month|week|day|(^|_)id$/i;

/** Whether this function learns from the column that it transforms. */
function scales(call: Call): boolean {
  const { name, subject } = call;
  if (subject) return name === 'rank' && !subject.by;
  if (name === 'cut') return numberOf(given(call, 1, 'bins')) !== undefined;
  if (name === 'normalize') return given(call, undefined, 'axis')?.constant === 0;
  if (name === 'boxcox' || name === 'yeojohnson') return !given(call, 1, 'lmbda');
  return SCALINGS.has(name) && given(call, undefined, 'axis')?.constant !== 1;
}

export function statisticCall(recorder: Recorder, data: Value, call: Call): Value | undefined {
  const { subject, args } = call;
  const named = /^(transform|agg|aggregate|apply)$/.test(call.name) ? args[0] : undefined;
  const reducer = textOf(named) ?? named?.imported?.split('.').at(-1);
  const name = reducer && (STATISTICS.has(reducer) || TOTALS.has(reducer)) ? reducer : call.name;
  const reduces = STATISTICS.has(name) || TOTALS.has(name) || name === 'pivot_table';
  if (!reduces && !CRITERIA.has(name) && !scales(call)) return undefined;
  if (data.residual) {
    score(recorder, 'by hand', data, data);
    return blank({ marks: data.marks });
  }
  if (!hasRows(data)) return blank({ marks: data.marks });

  const learn = (kind: Lesson['kind'], supervised = false): readonly Mark[] =>
    data.single || data.mask || (isPredicted(data) && (data.series || !data.table))
      ? spread(data.marks)
      : addMarks(spread(data.marks), [{ lesson: recorder.learn(kind, name, data, supervised) }]);
  if (CRITERIA.has(name)) {
    recorder.use(args);
    return blank({ marks: learn('selection', name !== 'skew') });
  }
  if (!reduces) {
    const scaled = derive(data, { marks: learn('statistic') });
    const both = /boxcox|yeojohnson/.test(name) || call.keywords.get('retbins')?.constant === true;
    return both ? listOf([scaled, blank({ marks: scaled.marks })]) : scaled;
  }

  const scalesColumns = name === 'norm' && call.keywords.get('axis')?.constant === 0;
  const counts = TOTALS.has(name) && !name.startsWith('agg') && !scalesColumns;
  if (data.by === 'groups' || name === 'pivot_table') {
    const marks = counts ? data.marks : learn('groups');
    if (call.name === 'transform') return derive(data, { marks, by: undefined });
    return derive(data, {
      rows: recorder.source(undefined, undefined, data.rows.parts[0]!.source.stored).rows,
      marks,
      by: undefined,
      summary: true
    });
  }
  const at = /quantile|percentile/.test(name) ? undefined : subject ? 0 : 1;
  const axis = given(call, at, 'axis', 'dim');
  const ofColumns = axis?.constant === 0 && !data.open && data.items?.every(item => item.series);
  const alongRows =
    ofColumns || [1, -1, 2, 'columns'].includes((axis?.items?.[0] ?? axis)?.constant as number);
  if (data.by === 'window' || alongRows || data.single) {
    const marks = name === 'max' ? asLabels(data.marks) : data.marks;
    return derive(data, { marks: spread(marks), by: undefined, series: true });
  }
  const isOrigin =
    /^(min|max)$/.test(name) && data.columns?.named.some(column => ORIGINS.test(column));
  return blank({
    marks: counts || (isOrigin && data.series) ? spread(data.marks) : learn('statistic')
  });
}
