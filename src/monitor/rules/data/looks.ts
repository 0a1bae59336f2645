import type { Operation } from '../../../dataflow/operations';
import type { CodeCell, Subject } from '../../subject';
import { remembered } from '../walk';

const TESTS = /^(isna|isnull|notna|notnull|isnan|is_null|is_not_null|null_count|hasnans)$/;
const OVERVIEWS = /^(info|describe|ProfileReport|profile_report|skim|glimpse)$/;

/** Whether an operation shows, counts or tests for missing values. */
function looksAtNulls({ name, imported, args }: Operation): boolean {
  const keepsNulls = args.some(arg => arg.keyword === 'dropna' && arg.value.constant === false);
  return (
    TESTS.test(name) || OVERVIEWS.test(name) || keepsNulls || /^missingno\./.test(imported ?? '')
  );
}

const lastLook = remembered(({ code }: Subject) => {
  const position = code.findLastIndex(({ facts }) => facts.operations.some(looksAtNulls));
  const line = code[position]?.facts.operations.findLast(looksAtNulls)?.line ?? 0;
  return { line, cell: code[position], before: new Set(code.slice(0, Math.max(position, 0))) };
});

export const everLooksAtNulls = (subject: Subject): boolean => lastLook(subject).cell !== undefined;

export function looksAtNullsFrom(subject: Subject, cell: CodeCell, line: number): boolean {
  const last = lastLook(subject);
  return last.before.has(cell) || (last.cell === cell && last.line >= line);
}
