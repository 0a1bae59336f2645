// Grounds for a removal that the code, an output or a few words make plain.
import type { Subject } from '../../subject';
import { shownBy } from '../code/shown';
import { stringsIn } from '../code/syntax';
import { commentsAt, proseBefore, wordsOf } from '../code/wording';
import { calledName, type Node } from '../walk';
import { choosesRows, conditionsIn, type Removal } from './removals';
import { type Act, callIn } from './statements';

/** Records that are none of the things under study. */
const UNREAL = /\b(bot|robot|crawler|spam|dummy|invalid|void|voided|corrupt|corrupted)\b/;
/** Terms of method that are a reason in themselves. */
const METHOD =
  /\b(common support|wash out|washout|burn in|warm up|warmup|top coded|censored|(in)?eligib\w+|(inclusion|exclusion) criteria|per protocol)\b/;

const says = (terms: RegExp, text: string): boolean => terms.test(wordsOf(text).join(' '));

/** The groups or the flag that a condition tests. */
function labelsOf(node: Node): string[] | undefined {
  if (node.kind === 'unary') return labelsOf(node.operand);
  if (node.kind === 'compare') return stringsIn(node.operands[1]);
  if (node.kind === 'call') return stringsIn(node.args[0]);
  if (node.kind === 'attribute') return [node.name];
  return node.kind === 'subscript' ? stringsIn(node.index) : undefined;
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
  /\w\s(that|which|who|whose|with|without)\s[^.!?\n]*\b((ha(ve|s|d)|carry|carries|gives?) no|lacks?|cannot|can't|never)\b/i;

function isIntroduced(subject: Subject, act: Act): boolean {
  return choosesRows(act.nodes) && SOME_LACK.test(proseBefore(subject, act.cell));
}

/** Rows that are made unique by a key were sorted to say which stays, or were counted as copies. */
function dropsKnownCopies({ code }: Subject, { act, frame, rowsBefore }: Removal): boolean {
  if (!callIn(act, /^drop_duplicates$/) || choosesRows(act.nodes)) return false;
  if (callIn(act, /^(dropna|drop_nulls)$/)) return false;
  return (
    act.nodes.some(node => calledName(node) === 'sort_values') ||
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
    isIntroduced(subject, act) ||
    dropsKnownCopies(subject, removal)
  );
}
