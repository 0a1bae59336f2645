import type { RevisionView } from '../../run/steering-view';
import type { Card } from '../../summary/card';
import type { Driver } from '../../trace/events';
import type { Revised } from '../../trace/steering';
import type { Host, NotebookDocument } from '../host';
import { modelOf } from '../run/status';
import { groupBy, NO_CARD } from '../warnings/select';

/** Offers repairs on the card, and takes the keyboard there. */
export async function revise(
  { state, models }: Pick<Host, 'state' | 'models'>,
  { session }: NotebookDocument,
  revised: Revised
): Promise<void> {
  const { steering } = session;
  let driver: Driver | undefined = modelOf(session.view.runs.at(-1));
  if (!driver && models.value.providers?.length !== 0) {
    await models.list();
    driver = models.value.preferred;
  }
  const earlier = new Set(steering.view.revisions.map(({ id }) => id));
  const offered = steering.offer(revised, driver ?? 'builtin');
  const added = steering.view.revisions.find(({ id }) => !earlier.has(id));
  const focus = added && (`revision ${added.id}` as const);
  state.set({ composing: false, reading: true, chatLarge: false, focus });
  await offered;
}

function hasEnded({ status }: RevisionView): boolean {
  return ['applied', 'undone', 'stopped', 'failed'].includes(status);
}

export function canUndo(revision: RevisionView): boolean {
  return !!revision.undo && hasEnded(revision) && revision.status !== 'undone';
}

/** What each card shows: the revisions under way, and the last one that ended. */
export function revisionsByCard(
  revisions: readonly RevisionView[],
  cards: readonly Card[]
): Map<string, RevisionView[]> {
  const ids = new Set(cards.map(({ id }) => id));
  const groups = groupBy(revisions, ({ cardId }) => (ids.has(cardId) ? cardId : NO_CARD));
  for (const [cardId, own] of groups) {
    const last = own.findLast(hasEnded);
    groups.set(
      cardId,
      own.filter(one => one === last || !hasEnded(one))
    );
  }
  return groups;
}
