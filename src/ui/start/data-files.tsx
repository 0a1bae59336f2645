import { PathExt } from '@jupyterlab/coreutils';
import { closeIcon, fileUploadIcon, spreadsheetIcon } from '@jupyterlab/ui-components';
import * as React from 'react';
import { Icon, IconButton } from '../common/controls';
import { useHost } from '../hooks';

interface Props {
  readonly files: readonly string[];
  onChange(files: readonly string[]): void;
}

export function DataFiles({ files, onChange }: Props): JSX.Element {
  const host = useHost();
  const { trans } = host;
  return (
    <div className="muse-Field" role="group" aria-label={trans.__('Data')}>
      <span className="muse-Label">{trans.__('Data')}</span>
      {files.length > 0 && (
        <ul className="muse-Files">
          {files.map(path => (
            <li key={path} title={path}>
              <Icon icon={spreadsheetIcon} />
              <span className="muse-Files-name">{PathExt.basename(path)}</span>
              <IconButton
                icon={closeIcon}
                label={trans.__('Remove %1 from the list', PathExt.basename(path))}
                onClick={() => onChange(files.filter(other => other !== path))}
              />
            </li>
          ))}
        </ul>
      )}
      <button
        type="button"
        className="muse-DropZone"
        data-empty={files.length === 0}
        onClick={() => void host.pickFiles()}
      >
        {files.length === 0 ? (
          <>
            <Icon icon={fileUploadIcon} />
            <strong>{trans.__('Choose data files')}</strong>
            <span className="muse-Hint">{trans.__('or drop them here: CSV, Excel, Parquet')}</span>
          </>
        ) : (
          trans.__('Add another file')
        )}
      </button>
    </div>
  );
}
