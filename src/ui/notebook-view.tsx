import * as React from 'react';
import { CardList } from './cards/card-list';
import { LevelSlider } from './cards/level-controls';
import { Chat } from './chat/chat';
import { Choice } from './chat/choice';
import { Working } from './chat/progress';
import { Boundary } from './common/boundary';
import { Button } from './common/controls';
import { Notice } from './common/mark';
import { FramingView } from './framing/framing';
import { useDocument, useHost, useLive, usePanel } from './hooks';
import { Headlines } from './overview/headlines';
import { useOverview } from './overview/use-overview';
import { Handover } from './run/handover';
import { QuestionView } from './run/question';
import { RunHeader } from './run/run-header';
import { isWorking } from './run/status';
import { TrustNotice } from './run/trust';
import { Whereabouts } from './run/whereabouts';
import { StartForm } from './start/start-form';
import { Moving, Versions } from './steer/versions';
import { OpenWarnings, ReviewOffer } from './warnings/overview';

export function Loading(): JSX.Element {
  const { trans } = useHost();
  return (
    <div className="muse-Loading" role="status">
      <Working message={trans.__('Reading the notebook…')} />
    </div>
  );
}

/** The panel for one notebook: the run at the top, the cards, and the chat at the foot. */
export function NotebookView(): JSX.Element {
  const { trans, state } = useHost();
  const { session, suggestion } = useDocument();
  const view = useLive(session, () => session.view);
  const { loading, runs, apart, cards, checks, reviewing, problem } = view;
  const overview = useOverview(view);
  const hasResult = overview.headline !== undefined;
  const exchanges = useLive(session.inquiry, () => session.inquiry.exchanges);
  const chatLarge = usePanel(all => all.chatLarge);
  const composing = usePanel(all => all.composing);
  const reading = usePanel(all => all.reading);
  if (loading) return <Loading />;

  const run = runs.at(-1);
  const fresh =
    !run && !reading && exchanges.length === 0 && (cards.length === 0 || suggestion !== undefined);
  const problemNotice = problem && (
    <div className="muse-Problem">
      <Notice kind="failed">{problem}</Notice>
    </div>
  );
  if (fresh || composing) {
    return (
      <div className="muse-Scroll">
        {problemNotice}
        {fresh && <Whereabouts apart={apart} runs={runs} />}
        {fresh && <TrustNotice />}
        <StartForm
          hasCells={cards.length > 0}
          blocked={
            run && isWorking(run)
              ? trans.__('This notebook has a run going. Wait for it to end, or stop it.')
              : undefined
          }
          onCancel={fresh ? undefined : () => state.set({ composing: false })}
        />
      </div>
    );
  }

  const isAtRest = cards.length > 0 && !(run && isWorking(run));
  const question = run?.status === 'waiting' ? run.state.question : undefined;
  return (
    <Choice key={run?.state.id} run={run}>
      {run ? (
        <RunHeader run={run} hasResult={hasResult} />
      ) : (
        <div className="muse-Run">
          <Button onClick={() => state.set({ composing: true, focus: 'goal' })}>
            {trans.__('New analysis or request…')}
          </Button>
        </div>
      )}
      {problemNotice}
      <Whereabouts apart={apart} runs={runs} />
      <TrustNotice />
      <Moving agentWorks={run !== undefined && isWorking(run)} />
      {question && <QuestionView key={question.key} question={question} />}
      <OpenWarnings checks={checks} cards={cards} />
      <div className="muse-Scroll" hidden={chatLarge}>
        <Headlines view={view} overview={overview} exchanges={exchanges}>
          {hasResult && isAtRest && <Handover run={run} />}
        </Headlines>
        {cards.length > 0 && <LevelSlider />}
        {run?.state.framing && (
          <FramingView
            framing={run.state.framing}
            hints={run.state.hints}
            byAnalyst={run.state.driver === 'builtin'}
            readOnly={run.status === 'elsewhere'}
            hasResult={hasResult}
          />
        )}
        <Boundary trans={trans}>
          <CardList cards={cards} runs={runs} warnings={checks.warnings} exchanges={exchanges} />
        </Boundary>
        <Versions />
        {isAtRest && !hasResult && (
          <div className="muse-Review muse-Hint">
            <Handover run={run} />
          </div>
        )}
        {isAtRest && <ReviewOffer reviewing={reviewing} />}
      </div>
      <Boundary trans={trans}>
        <Chat run={run} exchanges={exchanges} />
      </Boundary>
    </Choice>
  );
}
