import { PathExt } from '@jupyterlab/coreutils';
import * as React from 'react';
import type { Line, Link } from '../../summary/card';
import { anchored, lineAnchor } from '../anchors';
import { useHost } from '../hooks';

export const CardIdContext = React.createContext('');

/** Gives the props that make an element stand for one line of the card around it. */
export function useLineAnchor(): (line: Line) => object {
  const cardId = React.useContext(CardIdContext);
  return line => anchored(cardId ? lineAnchor(cardId, line) : undefined);
}

/** Text that leads somewhere. It is no anchor or button, so that it can still be selected. */
export function LinkText({
  links,
  className = 'muse-Link',
  children
}: React.PropsWithChildren<{ links: readonly Link[]; className?: string }>): JSX.Element {
  const host = useHost();
  const first = links.find(link => link.type === 'cell') ?? links[0];
  if (!first) return <span>{children}</span>;
  const onClick = (event: React.MouseEvent): void => {
    const selection = window.getSelection();
    const selecting = selection?.isCollapsed === false;
    if (!selecting || !event.currentTarget.contains(selection.anchorNode)) void host.follow(links);
  };
  return (
    <span
      className={className}
      role="link"
      tabIndex={0}
      title={
        first.type === 'cell'
          ? host.trans.__('Show in the notebook')
          : host.trans.__('Open %1', first.path)
      }
      onClick={onClick}
      onKeyDown={event => event.key === 'Enter' && void host.follow(links)}
    >
      {children}
    </span>
  );
}

/**
 * A line of a card. The text leads to its cells or first file, and each other file has a chip,
 * unless the line that it stands `under` has that file.
 */
export function LineText({ line, under }: { line: Line; under?: Line }): JSX.Element {
  const files = line.links.filter(link => link.type === 'file');
  const chips = (files.length === line.links.length ? files.slice(1) : files).filter(
    ({ path }) => !under?.links.some(link => link.type === 'file' && link.path === path)
  );
  // A line that ends in its file's name has the chip in that place.
  const ending = chips[0] && ` ${PathExt.basename(chips[0].path)}`;
  const text =
    ending && line.text.endsWith(ending) ? line.text.slice(0, -ending.length) : line.text;
  return (
    <>
      <LinkText links={line.links}>{text}</LinkText>
      {chips.map(link => (
        <React.Fragment key={link.path}>
          {' '}
          <LinkText links={[link]} className="muse-Chip">
            {PathExt.basename(link.path)}
          </LinkText>
        </React.Fragment>
      ))}
    </>
  );
}

export function LineList({ lines, under }: { lines: readonly Line[]; under?: Line }): JSX.Element {
  const anchorOf = useLineAnchor();
  return (
    <ul className="muse-Findings">
      {lines.map((line, index) => (
        <li key={index} {...anchorOf(line)}>
          <LineText line={line} under={under} />
        </li>
      ))}
    </ul>
  );
}
