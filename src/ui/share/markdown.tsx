import { DomUtils, parseDocument } from 'htmlparser2';
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import * as React from 'react';
import type { Findings } from '../../run/dossier';
import { type Picture, pictureUrl } from '../../summary/plots';

// Everything here becomes React elements and text, and never markup, so no content can add a tag.

export function Image({ picture, alt }: { picture: Picture; alt: string }): JSX.Element {
  return <img src={pictureUrl(picture)} alt={alt} />;
}

/** Wide content scrolls inside this, from the keyboard too. */
export function Scrolling({ children }: React.PropsWithChildren): JSX.Element {
  return (
    <div className="scrolling" tabIndex={0}>
      {children}
    </div>
  );
}

const decoded = (text: string): string =>
  text.includes('&') ? DomUtils.textContent(parseDocument(text.replaceAll('<', '&lt;'))) : text;

interface Setting {
  readonly pictures: Findings['pictures'];
  /** The level of the page's heading for each of the text's own. Without it, they are bold lines. */
  readonly levels?: ReadonlyMap<Token, number>;
}

function table({ header, rows }: Tokens.Table, setting: Setting): JSX.Element {
  const row = (cells: Tokens.TableCell[], at = 0): JSX.Element => (
    <tr key={at}>
      {cells.map(({ header, text, tokens }, column) => {
        const Cell = header && text ? 'th' : 'td';
        return <Cell key={column}>{all(tokens, setting)}</Cell>;
      })}
    </tr>
  );
  return (
    <Scrolling>
      <table>
        <thead>{row(header)}</thead>
        <tbody>{rows.map(row)}</tbody>
      </table>
    </Scrolling>
  );
}

function one(token: MarkedToken, setting: Setting): React.ReactNode {
  const inner = (): React.ReactNode => all(('tokens' in token && token.tokens) || [], setting);
  switch (token.type) {
    case 'heading': {
      const level = setting.levels?.get(token);
      if (level) return React.createElement(`h${level}`, null, inner());
      return <p className="lead-in">{inner()}</p>;
    }
    case 'paragraph':
      return <p>{inner()}</p>;
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return React.createElement(token.type, null, inner());
    case 'br':
    case 'hr':
      return React.createElement(token.type);
    case 'list':
      return token.ordered ? (
        <ol start={token.start || 0}>{all(token.items, setting)}</ol>
      ) : (
        <ul>{all(token.items, setting)}</ul>
      );
    case 'list_item':
      return <li>{inner()}</li>;
    case 'table':
      return table(token, setting);
    case 'code':
      return <pre>{token.text}</pre>;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'text':
      return token.tokens ? inner() : decoded(token.text);
    case 'escape':
      return token.text;
    case 'link':
      // An address is shown and not followed, since it may have come from the data.
      return token.raw.startsWith('[') ? (
        <>
          {inner()}
          {/^https?:/.test(token.href) && ` (${token.href})`}
        </>
      ) : (
        token.raw
      );
    case 'image': {
      const picture = setting.pictures.find(({ name }) => name === token.href.replace(/^\.\//, ''));
      const alt = decoded(token.text);
      return picture ? <Image picture={picture} alt={alt} /> : `[${alt || token.href}]`;
    }
    case 'space':
    case 'def':
      return null;
    default:
      return token.raw;
  }
}

function all(tokens: readonly Token[], setting: Setting): React.ReactNode {
  return tokens.map((token, at) => (
    <React.Fragment key={at}>{one(token as MarkedToken, setting)}</React.Fragment>
  ));
}

/** Levels from 3 down that skip none, whichever the author used. */
function levelsOf(tokens: readonly Token[]): Map<Token, number> {
  const levels = new Map<Token, number>();
  let above: number[] = [];
  for (const token of tokens as MarkedToken[]) {
    if (token.type !== 'heading' || !token.text) continue;
    above = [...above.filter(depth => depth < token.depth), token.depth];
    levels.set(token, Math.min(6, 2 + above.length));
  }
  return levels;
}

/** With `pictures` it is a section's whole text, whose title gives way to that of the section. */
export function Markdown({
  text,
  pictures
}: {
  text: string;
  pictures?: Findings['pictures'];
}): JSX.Element {
  const tokens = Lexer.lex(pictures ? text.replace(/^\s*# +Final report *\r?\n/i, '') : text);
  const levels = pictures && levelsOf(tokens);
  return <div className="prose">{all(tokens, { pictures: pictures ?? [], levels })}</div>;
}
