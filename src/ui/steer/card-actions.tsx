import * as React from 'react';
import type { Card } from '../../summary/card';
import { Button, once } from '../common/controls';
import { useDocument, useHost } from '../hooks';
import { revise } from './revise';

/** A card with nothing but text, or a stage that has not begun, has nothing to change. */
export function CardActions({ card }: { card: Card }): JSX.Element | null {
  const host = useHost();
  const { trans } = host;
  const document = useDocument();
  const { id: cardId, cellIds, stage, status } = card;
  const begun = status !== 'pending';
  const hasCode = cellIds.some(id => document.notebook.cell(id)?.type === 'code');
  if (!hasCode && !(stage && begun)) return null;
  return (
    <div className="muse-Actions muse-Card-actions">
      <Button look="link" onClick={once(() => revise(host, document, { type: 'card', cardId }))}>
        {trans.__('Revise')}
      </Button>
      {begun && (
        <Button look="link" onClick={once(() => document.session.steering.rewind(cardId))}>
          {trans.__('Rewind to before this stage')}
        </Button>
      )}
    </div>
  );
}
