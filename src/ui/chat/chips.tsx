import {
  closeIcon,
  codeIcon,
  errorIcon,
  fileIcon,
  listIcon,
  tableRowsIcon,
  tocIcon,
  type LabIcon
} from '@jupyterlab/ui-components';
import * as React from 'react';
import type { Anchor } from '../../trace/inquiry';
import { keyOf, linksOf } from '../anchors';
import { LinkText } from '../cards/line';
import { Icon, IconButton } from '../common/controls';
import { useDocument, useHost } from '../hooks';

export const ANCHOR_ICONS: Record<Anchor['type'], LabIcon> = {
  cell: codeIcon,
  output: tableRowsIcon,
  card: tocIcon,
  line: listIcon,
  warning: errorIcon,
  file: fileIcon
};

interface Props {
  readonly anchors: readonly Anchor[];
  onRemove?(anchor: Anchor): void;
}

/** What a question or a check is about. Each chip leads back to its place. */
export function Chips({ anchors, onRemove }: Props): JSX.Element | null {
  const { trans } = useHost();
  const { session } = useDocument();
  if (anchors.length === 0) return null;
  return (
    <ul className="muse-Anchors" aria-label={trans.__('About')}>
      {anchors.map(anchor => (
        <li key={keyOf(anchor)} title={anchor.label}>
          <Icon icon={ANCHOR_ICONS[anchor.type]} />
          <LinkText links={linksOf(anchor, session.view)}>{anchor.label}</LinkText>
          {onRemove && (
            <IconButton
              icon={closeIcon}
              label={trans.__('Remove %1', anchor.label)}
              onClick={() => onRemove(anchor)}
            />
          )}
        </li>
      ))}
    </ul>
  );
}
