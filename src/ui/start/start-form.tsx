import * as React from 'react';
import { Button, Field, Form, once, TextBox } from '../common/controls';
import { DriverPicker, ListingProblems, useDriverChoice } from '../common/driver-picker';
import { Notice } from '../common/mark';
import { SetUpLink } from '../common/set-up-link';
import { useFocusRequest, useHost, useLive, usePanel } from '../hooks';
import { documentOf, draftOf } from '../host';
import { approvalWords } from '../setup/words';
import { DataFiles } from './data-files';

interface Props {
  /** The notebook has cells, so a goal without files is a request about them. */
  readonly hasCells?: boolean;
  /** Why nothing can start now. */
  readonly blocked?: string;
  onCancel?(): void;
}

function ExampleOffer(): JSX.Element {
  const host = useHost();
  const { trans } = host;
  return (
    <section className="muse-Example" aria-label={trans.__('Example')}>
      <h4>{trans.__('No data at hand?')}</h4>
      <p className="muse-Hint">
        {trans.__(
          'Find out which of 2,000 subscribers will cancel. The data is made up by a script, and goes in a new folder. It needs no key.'
        )}
      </p>
      <Button onClick={once(() => host.openExample())}>{trans.__('Try the example')}</Button>
    </section>
  );
}

export function StartForm(props: Props): JSX.Element {
  const { hasCells } = props;
  const host = useHost();
  const { trans, state, models } = host;
  const draft = usePanel(draftOf);
  const { busy, formProblem, document, notebookName } = usePanel(all => all);
  const choice = useDriverChoice();
  const { providers, policy } = useLive(models, () => models.value);
  const approvals = approvalWords(trans, policy);
  const goal = useFocusRequest<HTMLTextAreaElement>('goal');
  const isApart = !document || !!draft.inNewNotebook;
  // A goal that the notebook proposes belongs in it.
  const canGoApart =
    document && (hasCells || isApart) && draft !== documentOf(state.value)?.suggestion;
  const blocked = isApart ? undefined : props.blocked;
  const aboutNotebook = hasCells && !isApart && draft.files.length === 0;
  const onCancel = draft.inNewNotebook
    ? () => state.set({ draft: undefined, composing: false })
    : props.onCancel;

  const submit = async (): Promise<void> => {
    if (busy || blocked) return;
    if (draft.files.length === 0 && !aboutNotebook) {
      return state.set({ formProblem: trans.__('Choose a data file first.') });
    }
    if (!draft.text.trim()) {
      return state.set({ formProblem: trans.__('Say what you want to find out.'), focus: 'goal' });
    }
    state.set({ busy: trans.__('Starting…'), formProblem: undefined });
    const driver = await choice.settle();
    if (driver) await host.start(driver);
    state.set({ busy: undefined });
  };

  return (
    <Form className="muse-Start" aria-label={trans.__('New goal')} onSubmit={() => void submit()}>
      <h3>{trans.__('What do you want to find out?')}</h3>
      <div className="muse-Stack" onFocus={() => void models.list()}>
        <DataFiles
          files={draft.files}
          onChange={files => state.set({ draft: { ...draft, files }, focus: 'goal' })}
        />
        <Field label={trans.__('Goal')}>
          <TextBox
            ref={goal}
            rows={3}
            value={draft.text}
            placeholder={
              aboutNotebook
                ? trans.__('With no data file, this is a request about the notebook')
                : trans.__('For example: predict which customers will leave')
            }
            onChange={({ target }) =>
              state.set({ draft: { ...draft, text: target.value }, formProblem: undefined })
            }
          />
        </Field>
        <div className="muse-Field">
          <Field label={trans.__('Who does the work')}>
            <DriverPicker choice={choice} />
          </Field>
          <span className="muse-Hint">
            {choice.driver !== 'builtin'
              ? trans.__('MUSE asks you before anything is sent to the model.')
              : aboutNotebook
                ? trans.__('The built-in analyst needs a data file. Other requests need a model.')
                : draft.files.length > 1
                  ? trans.__('The built-in analyst reads one file. Several files need a model.')
                  : trans.__('Predicts one column of one table, and needs no key.')}
          </span>
          {providers?.length === 0 && <SetUpLink />}
        </div>
      </div>
      {canGoApart && (
        <label className="muse-Check">
          <input
            type="checkbox"
            checked={isApart}
            onChange={({ target }) =>
              state.set({ draft: { ...draft, inNewNotebook: target.checked } })
            }
          />
          {trans.__('Use a new notebook, not %1', notebookName)}
        </label>
      )}
      {approvals && <p className="muse-Hint">{approvals}</p>}
      <ListingProblems />
      {formProblem && <Notice kind="failed">{formProblem}</Notice>}
      {blocked && <Notice kind="attention">{blocked}</Notice>}
      <div className="muse-Actions">
        <Button look="primary" type="submit" aria-disabled={!!(busy ?? blocked)}>
          {trans.__('Start')}
        </Button>
        {onCancel && <Button onClick={onCancel}>{trans.__('Cancel')}</Button>}
        <span className="muse-Hint" role="status">
          {busy ?? (document ? '' : trans.__('Opens a new notebook.'))}
        </span>
      </div>
      {draft.files.length === 0 && !aboutNotebook && <ExampleOffer />}
    </Form>
  );
}
