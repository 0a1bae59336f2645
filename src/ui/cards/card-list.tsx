import * as React from 'react';
import type { RunView } from '../../run/view';
import type { Card } from '../../summary/card';
import { usePanel } from '../hooks';
import { ActivityView } from '../run/activity';
import { isWorking } from '../run/status';
import { CardView } from './card';

interface Props {
  readonly cards: readonly Card[];
  readonly runs: readonly RunView[];
}

export function CardList({ cards, runs }: Props): JSX.Element {
  const level = usePanel(state => state.level);
  const cardLevels = usePanel(state => state.cardLevels);
  const activeCellId = usePanel(state => state.activeCellId);
  const selected = React.useMemo(
    () => cards.find(card => activeCellId !== undefined && card.cellIds.includes(activeCellId)),
    [cards, activeCellId]
  );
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
    <div className="muse-Cards">
      {cards.map(card => (
        <React.Fragment key={card.id}>
          {goals.has(card) && <h3 className="muse-Cards-goal">{goals.get(card)}</h3>}
          <CardView
            card={card}
            level={cardLevels.get(card.id) ?? level}
            selected={card === selected}
            halted={card.status === 'running' && card.run !== undefined && card !== working}
            activity={card === working ? run?.activity : undefined}
          />
        </React.Fragment>
      ))}
      {run?.activity && !working && <ActivityView activity={run.activity} />}
    </div>
  );
}
