import type { TranslationBundle } from '@jupyterlab/translation';
import type { Severity } from '../../monitor/rule';
import type { Warning } from '../../monitor/warning';

export function severityName(trans: TranslationBundle, severity: Severity): string {
  return { high: trans.__('Serious'), medium: trans.__('Caution'), note: trans.__('Note') }[
    severity
  ];
}

export function warningCount(trans: TranslationBundle, flagged: readonly Warning[]): string {
  const all = flagged.length;
  const high = flagged.filter(({ severity }) => severity === 'high').length;
  if (high === all) return trans._n('%1 serious warning', '%1 serious warnings', all);
  if (high === 0) return trans._n('%1 warning', '%1 warnings', all);
  return trans.__('%1 warnings, %2 serious', all, high);
}
