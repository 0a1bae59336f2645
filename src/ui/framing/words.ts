import type { TranslationBundle } from '@jupyterlab/translation';
import { METRICS, type MetricId } from '../../agent/analyst/metrics';
import type { Framing } from '../../trace/events';

/** A metric's usual name and what it means. One that only a model knows keeps its own name. */
export function describeMetric(metric: string): { label: string; meaning?: string } {
  return Object.hasOwn(METRICS, metric) ? METRICS[metric as MetricId] : { label: metric };
}

export function splitName(trans: TranslationBundle, { split, time, group }: Framing): string {
  switch (split) {
    case 'time':
      return time ? trans.__('The latest rows, by %1', time) : trans.__('The latest rows');
    case 'group':
      return trans.__('Rows of a %1 it has not seen', group ?? trans.__('group'));
    case 'stratified':
    case 'random':
      return trans.__('Rows set aside at random');
  }
}
