import { DomUtils, parseDocument } from 'htmlparser2';
import * as React from 'react';
import type { ShownCell } from '../../run/dossier';
import { Scrolling } from './markdown';

const span = (text?: string): number | undefined => Number.parseInt(text ?? '') || undefined;

/** Of an output's HTML only the text of a lone table is kept, in a table of the report's own. */
export function Output({ text, html = '' }: ShownCell['outputs'][number]): JSX.Element {
  const [table, other] = DomUtils.getElementsByTagName('table', parseDocument(html));
  if (!table || other) {
    return (
      <Scrolling>
        <pre className="output">{text}</pre>
      </Scrolling>
    );
  }
  return (
    <Scrolling>
      <table className="output">
        <tbody>
          {DomUtils.getElementsByTagName('tr', table).map((row, at) => (
            <tr key={at}>
              {DomUtils.getElementsByTagName(name => /^t[dh]$/.test(name), row).map(
                (cell, column) => {
                  const content = DomUtils.textContent(cell).trim();
                  const Cell = cell.name === 'th' && content ? 'th' : 'td';
                  const { colspan, rowspan } = cell.attribs;
                  return (
                    <Cell key={column} colSpan={span(colspan)} rowSpan={span(rowspan)}>
                      {content}
                    </Cell>
                  );
                }
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </Scrolling>
  );
}
