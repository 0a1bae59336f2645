import type { Expression } from '../../../dataflow/ast';
import type { Subject } from '../../subject';
import { itemsIn, stringIn, stringsIn } from '../code/syntax';
import { type Scene, scenesOf } from '../code/tables';
import { argumentOf, calledName, type NodeOf, remembered, sitesOf } from '../walk';
import { positionOf, type Spot } from './places';

/** The columns that a column transformer lets through, unless the code does not spell them out. */
function pickedBy({ held }: Scene, call: NodeOf<'call'>): string[] | undefined {
  const remainder = argumentOf(call, undefined, 'remainder');
  if (remainder && stringIn(remainder) !== 'drop') return undefined;
  const valueOf = (node: Expression | undefined): Expression | undefined =>
    held(node)?.value ?? node;
  const listed =
    calledName(call) === 'ColumnTransformer' && valueOf(argumentOf(call, 0, 'transformers'));
  const steps = listed ? itemsIn(listed) : call.args;
  const names = steps.map(step =>
    step.kind === 'tuple' ? stringsIn(valueOf(step.items.at(-1))) : undefined
  );
  return names.length > 0 && names.every(one => one !== undefined) ? names.flat() : undefined;
}

const transformers = remembered((subject: Subject) =>
  scenesOf(subject).flatMap((scene, position) =>
    sitesOf(scene.cell.module, 'call')
      .filter(({ node }) => /^(ColumnTransformer|make_column_transformer)$/.test(calledName(node)))
      .map(({ node }) => ({ position, picked: pickedBy(scene, node) }))
  )
);

/** Whether a model that is handed this column never sees it, because its pipeline picks others. */
export function isPassedOver(subject: Subject, training: Spot, column: string): boolean {
  const before = transformers(subject).filter(one => one.position <= positionOf(subject, training));
  return before.length > 0 && before.every(({ picked }) => picked && !picked.includes(column));
}
