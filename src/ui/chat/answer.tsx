import * as React from 'react';
import type { QuestionView } from '../../run/inquiry-view';
import { forAgent } from '../anchors';
import { LineList } from '../cards/line';
import { Button } from '../common/controls';
import { Markdown } from '../common/rendered';
import { SetUpLink } from '../common/set-up-link';
import { useDocument, useFocusRequest, useHost } from '../hooks';
import { ScratchCells } from '../verify/scratch-cells';
import { Chips } from './chips';
import { useChoice } from './choice';
import { Progress } from './progress';

interface Props {
  readonly question: QuestionView;
  readonly agentListens: boolean;
  /** The agent has been sent the question's `handOver`. */
  readonly handedOver: boolean;
}

function HandOver({ question, agentListens, handedOver }: Props): JSX.Element {
  const { trans } = useHost();
  const { session } = useDocument();
  const choice = useChoice();
  const [sending, setSending] = React.useState(false);
  const { handOver = '', anchors } = question;
  const send = async (): Promise<void> => {
    setSending(true);
    const driver = await choice.settle();
    if (driver) await session.send(forAgent(handOver, anchors, session.view), driver);
    setSending(false);
  };
  const blocked = handedOver || sending || !agentListens;
  return (
    <div className="muse-Offer">
      <p className="muse-Label">{trans.__('Only the agent can change the notebook')}</p>
      <p>{handOver}</p>
      <div className="muse-Actions">
        <Button aria-disabled={blocked} onClick={() => blocked || void send()}>
          {handedOver ? trans.__('Sent to the agent') : trans.__('Send this to the agent')}
        </Button>
      </div>
    </div>
  );
}

/** A question to MUSE, the scratch cells that it led to, and the answer. */
export const Answer = React.memo(function Answer(props: Props) {
  const host = useHost();
  const { trans } = host;
  const { text, anchors, answer, citations, answeredBy, handOver, status, cells } = props.question;
  // Enter on a link is a click too.
  const followCitation = (event: React.MouseEvent): void => {
    const href = (event.target as Element).closest('a')?.getAttribute('href');
    const cited = /^#muse-cite-(\d+)$/.exec(href ?? '');
    if (!cited) return;
    event.preventDefault();
    event.stopPropagation();
    void host.follow(citations[Number(cited[1])]?.links ?? []);
  };
  const ref = useFocusRequest<HTMLLIElement>(`check ${props.question.id}`);
  return (
    <li
      ref={ref}
      className="muse-Exchange"
      data-status={status}
      aria-busy={status === 'working'}
      tabIndex={-1}
    >
      <div className="muse-Message" data-from="user">
        <Chips anchors={anchors} />
        {text || trans.__('Explain this.')}
      </div>
      <ScratchCells cells={cells} />
      {answer && (
        <div className="muse-Answer" onClickCapture={followCitation}>
          <Markdown text={answer} />
        </div>
      )}
      {status === 'done' && (
        <p className="muse-Hint">
          {answeredBy
            ? trans.__('Answered by %1, which can be wrong.', answeredBy)
            : trans.__('Answered from the facts, with no model.')}
        </p>
      )}
      {answer && !answeredBy && <SetUpLink after={answer} />}
      {status === 'done' && citations.length > 0 && (
        <details className="muse-Fold">
          <summary>{trans._n('%1 source', '%1 sources', citations.length)}</summary>
          <LineList lines={citations} />
        </details>
      )}
      {handOver && <HandOver {...props} />}
      <Progress exchange={props.question} />
    </li>
  );
});
