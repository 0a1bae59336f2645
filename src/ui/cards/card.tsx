import * as React from 'react';
import type { Warning } from '../../monitor/warning';
import type { RevisionView } from '../../run/steering-view';
import type { Activity } from '../../run/view';
import type { Card, Level } from '../../summary/card';
import { anchored, cardAnchor, lineAnchor } from '../anchors';
import { Mark } from '../common/mark';
import { useHost } from '../hooks';
import { ActivityView } from '../run/activity';
import { CardActions } from '../steer/card-actions';
import { Revisions } from '../steer/revision';
import type { Verdict } from '../verify/standing';
import { Verdicts } from '../verify/verdicts';
import { Badge } from '../warnings/badge';
import { isFlagged } from '../warnings/select';
import { WarningList } from '../warnings/warning';
import { Details } from './details';
import { useMeasured } from './drawn-levels';
import { CardLevel } from './level-controls';
import { CardIdContext, LineList, LineText, LinkText } from './line';
import { Pictures } from './pictures';
import { Reasoning, Steps } from './steps';

const Body = React.memo(function Body({
  card,
  level,
  halted
}: Pick<Props, 'card' | 'level' | 'halted'>) {
  const { trans } = useHost();
  return (
    <CardIdContext.Provider value={card.id}>
      {card.summary.text && (
        <p className="muse-Card-summary" {...anchored(lineAnchor(card.id, card.summary))}>
          <LineText line={card.summary} />
        </p>
      )}
      <Pictures card={card} inFull={level === 5} />
      {card.findings.length > 0 && <LineList lines={card.findings} under={card.summary} />}
      {level >= 3 && <Steps steps={card.steps} level={level} halted={halted} />}
      {level >= 4 && <Details details={card.files} />}
      {level === 5 && <Reasoning texts={card.reasoning} links={card.title.links} />}
      {card.wordedBy && <p className="muse-Hint">{trans.__('Worded by %1', card.wordedBy)}</p>}
    </CardIdContext.Provider>
  );
});

interface Props {
  readonly card: Card;
  /** Those that are not dismissed. */
  readonly warnings?: readonly Warning[];
  readonly verdicts?: readonly Verdict[];
  readonly revisions?: readonly RevisionView[];
  /** A revision has outdated some of its outputs. */
  readonly stale: boolean;
  readonly level: Level;
  /** It holds the notebook's active cell. */
  readonly selected: boolean;
  /** Its stage is unfinished, and nobody is working on it. */
  readonly halted: boolean;
  readonly activity?: Activity;
}

/** Scrolls to a card unless some of it shows, so that a click inside one never moves it. */
function bringIntoView(node: HTMLElement): void {
  const card = node.getBoundingClientRect();
  const view = node.closest('.muse-Scroll')!.getBoundingClientRect();
  if (card.bottom <= view.top || card.top >= view.bottom) node.scrollIntoView({ block: 'nearest' });
}

/** Warnings, verdicts and revisions are made anew each time, so they are compared by what they say. */
function sameProps(a: Props, b: Props): boolean {
  return (Object.keys(b) as (keyof Props)[]).every(
    name =>
      a[name] === b[name] ||
      ((name === 'warnings' || name === 'verdicts' || name === 'revisions') &&
        JSON.stringify(a[name]) === JSON.stringify(b[name]))
  );
}

export const CardView = React.memo(function CardView(props: Props) {
  const {
    card,
    warnings = [],
    verdicts,
    revisions,
    stale,
    level,
    selected,
    halted,
    activity
  } = props;
  const { trans } = useHost();
  const flagged = warnings.filter(isFlagged);
  const faulted = verdicts?.some(({ standing }) => standing === 'failed' || standing === 'doubted');
  // A green tick beside a warning or a failed check would read as approval.
  const status =
    card.status === 'done' && (flagged.length > 0 || faulted) ? 'attention' : card.status;
  const ref = React.useRef<HTMLElement>(null);
  useMeasured(ref);
  const wasSelected = React.useRef(selected);
  React.useEffect(() => {
    if (selected && !wasSelected.current) bringIntoView(ref.current!);
    wasSelected.current = selected;
  }, [selected]);
  return (
    <article
      ref={ref}
      className="muse-Card"
      aria-label={card.title.text}
      aria-current={selected}
      data-status={card.status}
      data-stale={stale}
      data-level={level}
      {...anchored(cardAnchor(card))}
    >
      <header {...anchored(cardAnchor(card))}>
        <Mark kind={halted ? 'paused' : stale && status !== 'running' ? 'stale' : status} />
        <h4>
          <LinkText links={card.title.links}>{card.title.text}</LinkText>
        </h4>
        <CardLevel cardId={card.id} level={level} />
      </header>
      {stale && <p className="muse-Label">{trans.__('Out of date: not run since the revision')}</p>}
      {flagged.length > 0 && <Badge cardId={card.id} warnings={flagged} />}
      {verdicts && <Verdicts verdicts={verdicts} />}
      <Revisions revisions={revisions} />
      {level >= 2 && <Body card={card} level={level} halted={halted} />}
      {level >= 4 && <WarningList warnings={warnings.filter(warning => !isFlagged(warning))} />}
      {activity && <ActivityView activity={activity} brief={level === 1} />}
      {level >= 2 && <CardActions card={card} />}
    </article>
  );
}, sameProps);
