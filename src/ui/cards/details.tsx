import { codeIcon, fileIcon, saveIcon } from '@jupyterlab/ui-components';
import * as React from 'react';
import type { Detail } from '../../summary/card';
import { Icon } from '../common/controls';
import { Python } from '../common/rendered';
import { LineText, LinkText, useLineAnchor } from './line';

const ICONS = { reads: fileIcon, writes: saveIcon, call: codeIcon };

/** L4: files, and calls with their parameters. */
export function Details({ details }: { details: readonly Detail[] }): JSX.Element | null {
  const anchorOf = useLineAnchor();
  if (details.length === 0) return null;
  return (
    <ul className="muse-Details">
      {details.map((detail, index) => (
        <li key={index} data-kind={detail.kind} {...anchorOf(detail)}>
          <Icon icon={ICONS[detail.kind]} />
          <div>
            {detail.text !== detail.code && <LineText line={detail} />}
            {detail.code && (
              <LinkText links={detail.links} className="muse-Call">
                <Python code={detail.code} />
              </LinkText>
            )}
          </div>
        </li>
      ))}
    </ul>
  );
}
