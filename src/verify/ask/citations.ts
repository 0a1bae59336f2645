import { escapeMarkdown, inertMarkdown } from '../../agent/markdown';
import type { Line, Link } from '../../summary/card';

export interface Answer {
  /** Markdown, in which a link to `#muse-cite-N` cites the Nth citation, from 0. */
  readonly answer: string;
  readonly citations: readonly Line[];
}

const LINK = /!?\[((?:\\.|[^[\]\\]|\[[^[\]]*\])*)\]\(((?:[^()\n]|\([^()\n]*\))*)\)/g;
/** A link whose address has not arrived in full. */
const UNFINISHED = /\[([^[\]]*)\]\([^)\n]*$/;

/** Markdown that loads nothing, and leads nowhere but to its citations. A space of no width keeps a bare address from becoming a link. */
export function inertAnswer(markdown: string): string {
  // Between two prices, JupyterLab would see a formula.
  const priced = markdown.replace(/(`+)[^]*?\1|\\?\$/g, (all, code?: string) =>
    code ? all : '&#36;'
  );
  return inertMarkdown(priced)
    .replace(/!(?=\[)/g, '! ')
    .replace(/\]\((?!#muse-cite-\d+\))/g, '] (')
    .replaceAll(']:', '] :')
    .replace(/(https?:|ftp:|www)(?=\/\/|\.)/gi, '$1\u200b')
    .replace(/@(?=[\w-])/g, '@\u200b');
}

/** Numbers the places that an answer cites. */
export class Citations {
  readonly all: Line[] = [];

  /** The address for a link to a place. */
  to({ text, links }: Line): string {
    const key = JSON.stringify(links);
    const known = this.all.findIndex(one => JSON.stringify(one.links) === key);
    return `#muse-cite-${known < 0 ? this.all.push({ text, links }) - 1 : known}`;
  }

  /** Plain text as Markdown, with a link to where it can be seen. */
  line(line: Line): string {
    const text = escapeMarkdown(line.text);
    return line.links.length > 0 ? `[${text}](${this.to(line)})` : text;
  }
}

function linkAt(address: string): Link | undefined {
  const [, scheme, place = ''] = /^<?(cell|file):(.+?)>?$/.exec(address.trim()) ?? [];
  if (scheme === 'file') return { type: 'file', path: place.replaceAll('%20', ' ') };
  const [, cellId, line] = /^(.+?)(?:#L?(\d+)(?:-L?\d+)?)?$/.exec(place) ?? [];
  return cellId ? { type: 'cell', cellId, line: line ? Number(line) : undefined } : undefined;
}

/**
 * A model's text, in which `cell:ID`, `cell:ID#L3` and `file:PATH` links become citations if `find`
 * knows the place. Of any other link only the words are left.
 */
export function withCitations(text: string, find: (link: Link) => Line | undefined): Answer {
  const citations = new Citations();
  // Only the addresses made here may look like citations.
  const plain = text.replaceAll('#muse-cite-', '#').replace(UNFINISHED, '$1');
  const linked = plain.replace(LINK, (whole, label: string, address: string, at: number) => {
    const link = linkAt(address);
    const place = link && find(link);
    if (place) return `[${label}](${citations.to(place)})`;
    // In `models[0](x)` the brackets are code.
    return !link && /[\w\])]/.test(plain[at - 1] ?? '') && !/[:#]/.test(address) ? whole : label;
  });
  return { answer: inertAnswer(linked), citations: citations.all };
}

/** An answer as a model would have written it. */
export function withAddresses({ answer, citations }: Answer): string {
  return answer.replace(/\(#muse-cite-(\d+)\)/g, (_, index: string) => {
    const link = citations[Number(index)]?.links[0];
    return !link ? '' : link.type === 'cell' ? `(cell:${link.cellId})` : `(file:${link.path})`;
  });
}
