import type { Card } from '../summary/card';
import { MuseError } from '../trace/errors';
import { MASKED } from './consent';
import type { Host } from './host';
import type { Monitor } from './monitor';
import { hostOf, openReviewer, reviewer } from './reviewer';
import type { Session } from './view';

export async function reviewNotice(host: Host): Promise<string | undefined> {
  const model = await reviewer(host);
  if (!model) return undefined;
  const where = await hostOf(host.server.catalog, model);
  return `This notebook's code, text and outputs, which may show rows of data, will be sent to ${model.name} at ${where}. ${MASKED}`;
}

/** Has a model judge the chunks that no run's judge has seen. */
export async function review(
  session: Pick<Session, 'view' | 'cards' | 'caughtUp'>,
  host: Host,
  monitor: Monitor,
  signal: AbortSignal
): Promise<void> {
  const chosen = await reviewer(host);
  if (!chosen) throw new MuseError('A review needs a model, and none is set up.');
  const model = await openReviewer(host, chosen);
  const judged = ({ run, stage }: Card): boolean =>
    session.view.runs.some(
      ({ state }) =>
        state.id === run &&
        state.stages.some(({ id, judgement }) => id === stage && judgement && !judgement.failure)
    );
  const unjudged = session.cards().filter(card => !judged(card));
  await monitor.review(model, unjudged, signal);
  await session.caughtUp();
}
