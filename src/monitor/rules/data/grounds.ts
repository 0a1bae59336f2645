// Grounds for a removal that the code, an output or a few words make plain.
import type { Subject } from '../../subject';
import { shownBy } from '../code/shown';
import { stringsIn } from '../code/syntax';
import { commentsAt, proseBefore, sentencesAbout, wordsOf } from '../code/wording';
import { type Node, nodesIn } from '../walk';
import { choosesRows, columnOf, conditionsIn, type Removal } from './removals';
import { type Act, callIn, gives } from './statements';

/** Records that are none of the things under study. */
const UNREAL =
  /\b(bot|robot|crawler|spam|dummy|invalid|void|voided|corrupt|corrupted|subtotal|grand total)\b/;
/** Terms of method that are a reason in themselves. */
const METHOD =
  /\b(common support|wash out|washout|burn in|warm up|warmup|top coded|censored|(in)?eligib\w+|(inclusion|exclusion) criteria|per protocol)\b/;

const says = (terms: RegExp, text: string): boolean => terms.test(wordsOf(text).join(' '));

/** The groups or the flag that a condition tests. */
function labelsOf(node: Node): string[] | undefined {
  if (node.kind === 'unary') return labelsOf(node.operand);
  if (node.kind === 'compare') return stringsIn(node.operands[1]);
  if (node.kind === 'call') return stringsIn(node.args[0]);
  const flag = columnOf(node);
  return flag === undefined ? undefined : [flag];
}

function dropsUnreal(act: Act): boolean {
  const conditions = conditionsIn(act.nodes);
  return (
    conditions.length > 0 &&
    !callIn(act, /^(dropna|drop_nulls|drop_duplicates)$/) &&
    conditions.every(one => labelsOf(one)?.every(label => says(UNREAL, label)))
  );
}

/** "Loans that still run have no outcome" picks out some rows, and says what they are short of. */
const SOME_LACK =
  /\w\s(that|which|who|whose|with|without)\s[^.!?\n]*\b((ha(ve|s|d)|carry|carries|gives?) no|lacks?|cannot|can't|could not|never)\b/i;

export const saysWhoLacks = (subject: Subject, { cell }: Act): boolean =>
  SOME_LACK.test(proseBefore(subject, cell));

const SCOPE_HEADING =
  /^#+\W*\d*\W*(the |study )?(cohort|population|scope)( definition| selection)?\s*$/im;

/** The text that leads into a condition states a fact about its column, or about the rows that stay. */
function isIntroduced(subject: Subject, { act, frame }: Removal): boolean {
  if (!choosesRows(act.nodes)) return false;
  const prose = proseBefore(subject, act.cell);
  const columns = nodesIn(...conditionsIn(act.nodes)).flatMap(node =>
    node.kind === 'compare' ? (columnOf(node.operands[0]!) ?? []) : []
  );
  const isOwnName = frame.name !== frame.from && !/^(df|data|\w)$/.test(frame.name);
  return (
    saysWhoLacks(subject, act) ||
    SCOPE_HEADING.test(prose) ||
    sentencesAbout(prose, isOwnName ? [...columns, frame.name] : columns).some(gives)
  );
}

/** Rows that are made unique by a key were sorted to say which stays, or were counted as copies. */
function dropsKnownCopies({ code }: Subject, { act, frame, rowsBefore }: Removal): boolean {
  if (!callIn(act, /^drop_duplicates$/) || choosesRows(act.nodes)) return false;
  if (callIn(act, /^(dropna|drop_nulls)$/)) return false;
  return (
    act.cell.facts.operations.some(
      ({ name, line }) => name === 'sort_values' && line <= act.lastLine
    ) ||
    code
      .slice(0, code.indexOf(act.cell) + 1)
      .filter(({ facts }) => facts.operations.some(({ name }) => name === 'duplicated'))
      .some(({ outputs }) => shownBy(outputs).plain.includes(rowsBefore - frame.after.rows))
  );
}

export function hasGrounds(subject: Subject, removal: Removal): boolean {
  const { act } = removal;
  const comments = commentsAt(act.cell, act.line, act.lastLine);
  return (
    says(METHOD, comments) ||
    dropsUnreal(act) ||
    isIntroduced(subject, removal) ||
    dropsKnownCopies(subject, removal)
  );
}
