import type { Place } from '../../../dataflow/flow';
import type { Subject } from '../../subject';
import { itemsIn } from '../code/syntax';
import { cellAt } from '../evaluation/places';
import { calledName, codeOf, enclosing, nodesIn, rootName, sitesOf } from '../walk';

/** Whether this line scores a batch that a single pass over the rows only then learns from. */
export function scoresBeforeLearning(subject: Subject, place: Place): boolean {
  const { module } = cellAt(subject, place);
  return sitesOf(module, 'call').some(site => {
    const [batch] = calledName(site.node) === 'partial_fit' ? site.node.args : [];
    const loop = enclosing(site, 'for');
    if (!batch || !loop || enclosing(loop, 'for', 'while')) return false;
    if (place.line <= loop.node.line || place.line >= site.node.line) return false;
    const nodes = nodesIn(loop.node);
    const changing = [
      loop.node.target,
      ...nodes.flatMap(one => (one.kind === 'assign' ? one.targets : []))
    ]
      .flatMap(itemsIn)
      .map(rootName);
    return (
      nodesIn(batch).some(one => one.kind === 'name' && changing.includes(one.id)) &&
      nodes.some(
        one =>
          one.kind === 'call' &&
          one.line <= place.line &&
          /^(predict|score|decision)/.test(calledName(one)) &&
          one.args.some(arg => codeOf(module, arg) === codeOf(module, batch))
      )
    );
  });
}
