import type { TranslationBundle } from '@jupyterlab/translation';
import * as React from 'react';
import type { Dossier } from '../../run/dossier';

export interface Props {
  readonly trans: TranslationBundle;
  readonly dossier: Dossier;
}

export type Tone = 'good' | 'bad' | 'caution' | 'plain';

/** Its words say what its colour does. */
export function Badge({ tone, children }: React.PropsWithChildren<{ tone: Tone }>): JSX.Element {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

export function Section({
  id,
  title,
  children
}: React.PropsWithChildren<{ id: string; title: string }>): JSX.Element {
  return (
    <section aria-labelledby={id}>
      <h2 id={id}>{title}</h2>
      {children}
    </section>
  );
}

export function Lines({ lines }: { lines: readonly { text: string }[] }): JSX.Element | null {
  if (lines.length === 0) return null;
  return (
    <ul>
      {lines.map(({ text }, at) => (
        <li key={at}>{text}</li>
      ))}
    </ul>
  );
}

export const dateOf = (time: number): string =>
  new Date(time).toLocaleDateString(undefined, { dateStyle: 'long' });
