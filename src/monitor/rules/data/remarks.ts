// A person's words beside a step that may be a reason for it. No rule can tell, so they make a note.
import type { Subject } from '../../subject';
import { stringsIn } from '../code/syntax';
import { stepsOf, touchesOf } from '../code/variables';
import { commentsAt, proseBefore, wordsOf } from '../code/wording';
import { codeOf } from '../walk';
import { type Act, actAt, gives } from './statements';

const INSTRUCTION =
  /\b(remov|drop|exclud|filter|delet|discard|keep|kept|select|restrict|limit|trim|cut|clean|rid\b|ignor|skip|subset|tak(e|ing) out|leav(e|ing) out|handl|deal)/i;
/** Words that label a step, or spell its condition out. In the form that `wordsOf` gives. */
const PLAIN =
  /^(\d+|\w{1,2}|the|and|for|with|only|all|now|next|step|data|dataset|row|value|column|outlier|extreme|missing|null|nan|iqr|score|preprocessing|preparation|prepare|processing|feature|engineering|over|under|above|below|between|than|more|les|greater)$/;

/** An agent can be asked for a plain reason, and its user has no other way to learn of one. */
const isByPerson = ({ runs }: Subject): boolean => runs.length === 0;

/** Whether a statement's comment says more than what it does. */
function saysMore({ cell, line, lastLine, statement }: Act): boolean {
  const comment = commentsAt(cell, line, lastLine);
  const written = wordsOf(codeOf(cell.module, statement).replace(/#.*/g, ''));
  return (
    !INSTRUCTION.test(comment) &&
    wordsOf(comment).some(word => !PLAIN.test(word) && !written.includes(word))
  );
}

/** The statements that last set the variables which this one compares with. */
function limitsOf({ code }: Subject, act: Act): Act[] {
  const limits = act.nodes.flatMap(node =>
    node.kind === 'compare' && node.operands[1]?.kind === 'name' ? node.operands[1].id : []
  );
  const earlier = code.slice(0, code.indexOf(act.cell) + 1).toReversed();
  return limits.flatMap(limit => {
    for (const cell of earlier) {
      const set = touchesOf(cell.module).findLast(
        ({ kind, name, line }) =>
          kind === 'binds' && name === limit && (cell !== act.cell || line < act.line)
      );
      if (set) return actAt(cell, set.line) ?? [];
    }
    return [];
  });
}

export const hasRemark = (subject: Subject, act: Act): boolean =>
  isByPerson(subject) && [act, ...limitsOf(subject, act)].some(saysMore);

/** The statement opens its cell, and the text before it ends by stating a fact. */
export function hasLeadIn(subject: Subject, { cell, line, nodes }: Act): boolean {
  // Text about a group that the code names would name it too.
  const namesGroup = nodes.some(node => node.kind === 'compare' && stringsIn(node.operands[1]));
  const last = proseBefore(subject, cell)
    .trim()
    .split(/[.!?]\s/)
    .at(-1)!;
  const opens = stepsOf(cell.module)[0]!.statement.line === line;
  return isByPerson(subject) && opens && !namesGroup && gives(last);
}
