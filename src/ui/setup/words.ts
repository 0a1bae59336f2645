import type { TranslationBundle } from '@jupyterlab/translation';
import type { Policy, Source } from '../../llm/setup';

export function sourceWords(trans: TranslationBundle, { source, hasKey, hub }: Source): string {
  if (hub) return trans.__("Your organisation's key, kept by JupyterHub.");
  return {
    user: hasKey ? trans.__('Your own key.') : trans.__('An address that you gave, with no key.'),
    administrator: hasKey
      ? trans.__("Your administrator's key.")
      : trans.__('Set up by your administrator, with no key.'),
    environment: hasKey
      ? trans.__('A key from the environment that Jupyter started in.')
      : trans.__('An address from the environment that Jupyter started in, with no key.')
  }[source];
}

/** Empty if the administrator requires none. */
export function approvalWords(trans: TranslationBundle, policy?: Policy): string {
  const when = {
    cell: trans.__('before each step that a model runs'),
    stage: trans.__('after each stage'),
    'serious-warning': trans.__('after a stage with a serious warning')
  };
  const required = policy?.requiredApprovals.map(approval => when[approval]) ?? [];
  return required.length === 0
    ? ''
    : trans.__(
        'Your administrator requires your approval, whatever your own settings: %1.',
        required.join('; ')
      );
}

/** Whether what is sent there crosses a network unencrypted. */
export function isExposed(endpoint: string): boolean {
  return /^http:\/\/(?!(localhost|127(\.\d+){3}|\[::1\])([:/]|$))/i.test(endpoint.trim());
}
