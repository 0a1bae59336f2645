import type { Operation } from '../../../dataflow/operations';
import type { CodeCell, Subject } from '../../subject';
import { remembered } from '../walk';

const LOOKS =
  /^(isna|isnull|notna|notnull|isnan|is_null|is_not_null|null_count|hasnans|info|ProfileReport|profile_report|skim)$/;

/** Whether an operation shows, counts or tests for missing values. */
function looksAtNulls({ name, imported, args }: Operation): boolean {
  const keepsNulls = args.some(arg => arg.keyword === 'dropna' && arg.value.constant === false);
  return LOOKS.test(name) || keepsNulls || /^missingno\./.test(imported ?? '');
}

const lastLook = remembered(({ code }: Subject) => {
  const position = code.findLastIndex(({ facts }) => facts.operations.some(looksAtNulls));
  const line = code[position]?.facts.operations.findLast(looksAtNulls)?.line ?? 0;
  return { line, cell: code[position], before: new Set(code.slice(0, Math.max(position, 0))) };
});

/** `describe` gives each column's count, which is a first look, but no check of one step. */
export const everLooksAtNulls = remembered(
  (subject: Subject): boolean =>
    lastLook(subject).cell !== undefined ||
    subject.code.some(({ facts }) => facts.operations.some(({ name }) => name === 'describe'))
);

export function looksAtNullsFrom(subject: Subject, cell: CodeCell, line: number): boolean {
  const last = lastLook(subject);
  return last.before.has(cell) || (last.cell === cell && last.line >= line);
}
