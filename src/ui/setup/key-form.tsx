import * as React from 'react';
import type { ProviderState } from '../../llm/setup';
import { messageOf } from '../../trace/errors';
import { Button, Field, Form } from '../common/controls';
import { Notice } from '../common/mark';
import { useHost } from '../hooks';
import { isExposed } from './words';

interface Props {
  readonly state: ProviderState;
  /** Whether the user is asked for an address too. */
  readonly withAddress: boolean;
  onSaved(): Promise<void>;
  onCancel(): void;
}

export function KeyForm({ state, withAddress, onSaved, onCancel }: Props): JSX.Element {
  const { trans, models } = useHost();
  const own = state.sources.find(({ source }) => source === 'user');
  const [address, setAddress] = React.useState(
    withAddress && own && own.endpoint !== state.endpoint ? own.endpoint : ''
  );
  // React would copy a controlled value into the page's markup.
  const key = React.useRef<HTMLInputElement>(null);
  const [saving, setSaving] = React.useState(false);
  const [problem, setProblem] = React.useState<string>();

  const save = async (): Promise<void> => {
    if (saving) return;
    // Else a key that is meant for a local server would go to the provider.
    if (withAddress && !address.trim()) return setProblem(trans.__('Enter the address.'));
    setSaving(true);
    try {
      await models.catalog.setup.handOver(state.provider, { key: key.current!.value, address });
      await onSaved();
    } catch (error) {
      setProblem(messageOf(error));
      setSaving(false);
    }
  };
  const onKeyDown = (event: React.KeyboardEvent): void => {
    if (event.key !== 'Escape') return;
    event.stopPropagation();
    onCancel();
  };
  const plain = { className: 'muse-Input', autoComplete: 'off', spellCheck: false };
  return (
    <Form onSubmit={() => void save()} onKeyDown={onKeyDown} onChange={() => setProblem(undefined)}>
      {withAddress && (
        <Field label={trans.__('Address, as the Jupyter server reaches it')}>
          <input
            {...plain}
            autoFocus
            value={address}
            placeholder={state.provider === 'anthropic' ? 'http://localhost:11434' : 'https://'}
            onChange={({ target }) => setAddress(target.value)}
          />
        </Field>
      )}
      <Field label={withAddress ? trans.__('Key, if it needs one') : trans.__('Key')}>
        {/* With any other hint, a browser may fill in the password of the Jupyter login. */}
        <input
          {...plain}
          ref={key}
          autoComplete="new-password"
          type="password"
          autoFocus={!withAddress}
        />
      </Field>
      <p className="muse-Hint">
        {!withAddress
          ? trans.__(
              'Your Jupyter server keeps the key, never shows it again, and sends it only to %1',
              new URL(state.endpoint).host
            )
          : own?.hasKey
            ? trans.__('Saving removes your present key. If this address needs it, enter it again.')
            : trans.__('A key that you enter here is sent only to this address.')}
      </p>
      {isExposed(withAddress ? address : state.endpoint) && (
        <Notice kind="attention">
          {trans.__('The key and your data would cross the network unencrypted.')}
        </Notice>
      )}
      {problem && <Notice kind="failed">{problem}</Notice>}
      <div className="muse-Actions">
        <Button look="primary" type="submit" aria-disabled={saving}>
          {trans.__('Save and test')}
        </Button>
        <Button onClick={onCancel}>{trans.__('Cancel')}</Button>
      </div>
    </Form>
  );
}
