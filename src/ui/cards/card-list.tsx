import * as React from 'react';
import type { Warning } from '../../monitor/warning';
import type { Exchange } from '../../run/inquiry-view';
import type { RunView } from '../../run/view';
import type { Card } from '../../summary/card';
import { useDocument, useLive, usePanel } from '../hooks';
import { ActivityView } from '../run/activity';
import { isWorking } from '../run/status';
import { revisionsByCard } from '../steer/revise';
import { Revisions } from '../steer/revision';
import { verdictsByCard } from '../verify/standing';
import { Badge } from '../warnings/badge';
import { cardsByCell, groupBy, isFlagged, isOpen, NO_CARD } from '../warnings/select';
import { CardView } from './card';
import { FEW_LINES, useDrawnLevels } from './drawn-levels';

interface Props {
  readonly cards: readonly Card[];
  readonly runs: readonly RunView[];
  readonly warnings: readonly Warning[];
  readonly exchanges: readonly Exchange[];
}

export function CardList({ cards, runs, warnings, exchanges }: Props): JSX.Element {
  const level = usePanel(state => state.level);
  const cardLevels = usePanel(state => state.cardLevels);
  const activeCellId = usePanel(state => state.activeCellId);
  const cardOf = React.useMemo(() => cardsByCell(cards), [cards]);
  const selected = cardOf.get(activeCellId ?? '');
  const byCard = React.useMemo(
    () => groupBy(warnings.filter(isOpen), ({ cellId }) => cardOf.get(cellId)?.id ?? NO_CARD),
    [warnings, cardOf]
  );
  const verdicts = React.useMemo(() => verdictsByCard(exchanges, cardOf), [exchanges, cardOf]);
  const ref = React.useRef<HTMLDivElement>(null);
  const wanted = React.useMemo(
    () => new Map(cards.map(({ id }) => [id, cardLevels.get(id) ?? level])),
    [cards, cardLevels, level]
  );
  const isLong = cards.reduce((lines, { steps }) => lines + 1 + steps.length, 0) > FEW_LINES;
  const levelOf = useDrawnLevels({ ref, selector: '.muse-Card', wanted, lowest: 1, isLong });
  const { steering } = useDocument().session;
  const steered = useLive(steering, () => steering.view);
  const revisions = React.useMemo(
    () => revisionsByCard(steered.revisions, cards),
    [steered, cards]
  );
  const stale = new Set(steered.staleCellIds.map(id => cardOf.get(id)));
  const strays = byCard.get(NO_CARD)?.filter(isFlagged) ?? [];
  const run = runs.at(-1);
  const working =
    run && isWorking(run)
      ? cards.find(card => card.run === run.state.id && card.status === 'running')
      : undefined;
  // With several goals in one notebook, each one heads its first card.
  const goals = new Map(
    runs.length > 1
      ? runs.map(({ state }) => [cards.find(card => card.run === state.id), state.goal])
      : []
  );
  return (
    <div className="muse-Cards" data-long={isLong} ref={ref}>
      {strays.length > 0 && <Badge cardId={NO_CARD} warnings={strays} />}
      {cards.map(card => (
        <React.Fragment key={card.id}>
          {goals.has(card) && <h3 className="muse-Cards-goal">{goals.get(card)}</h3>}
          <CardView
            card={card}
            warnings={byCard.get(card.id)}
            verdicts={verdicts.get(card.id)}
            revisions={revisions.get(card.id)}
            stale={stale.has(card)}
            level={levelOf(card.id)}
            selected={card === selected}
            halted={card.status === 'running' && card.run !== undefined && card !== working}
            activity={card === working ? run?.activity : undefined}
          />
        </React.Fragment>
      ))}
      <Revisions revisions={revisions.get(NO_CARD)} />
      {run?.activity && !working && <ActivityView activity={run.activity} />}
    </div>
  );
}
