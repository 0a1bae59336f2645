import { shorten } from './words';

export interface Heading {
  readonly level: number;
  readonly text: string;
}

/** What a Markdown cell says, as plain text. */
export interface Notes {
  readonly headings: readonly Heading[];
  readonly paragraphs: readonly string[];
  readonly bullets: readonly string[];
}

const ENTITIES = new Map(Object.entries({ amp: '&', lt: '<', gt: '>', quot: '"', nbsp: ' ' }));
const INLINE =
  /\\([!-/:-@[-`{-~])|&#(\d{1,5});|&(\w+);|`([^`]*)`|(!?)\[([^[\]]*)\]\([^()]*\)|<\/?[a-z][^<>]*>|\*+(?=\S)|(?<=\S)\*+|~~|(?<![\p{L}\p{N}_])_+|(?<!_)_+(?![\p{L}\p{N}_])/giu;

/** One pass, so that what an escape gives is never read as markup again. */
export function plain(markdown: string): string {
  const text = markdown.replace(INLINE, (all, ...groups: (string | undefined)[]) => {
    const [escaped, code, entity, span, image, label] = groups;
    if (code) return String.fromCodePoint(Number(code));
    if (entity) return ENTITIES.get(entity) ?? all;
    return escaped ?? span ?? (label && !image ? plain(label) : '');
  });
  return text.replace(/\s+/g, ' ').trim();
}

/** People also use heading marks to make a remark stand out. */
const isRemark = (text: string): boolean =>
  text.length > 90 || (text.split(' ').length > 7 && /[^.]\.$/.test(text));

export function readNotes(source: string): Notes {
  const headings: Heading[] = [];
  const paragraphs: string[] = [];
  const bullets: string[] = [];
  let lines: string[] = [];
  let into = paragraphs;
  let fence: string | undefined;

  const flush = (): void => {
    const text = plain(lines.join(' '));
    if (text) into.push(text);
    [lines, into] = [[], paragraphs];
  };
  const heading = (level: number, markdown: string): void => {
    const text = plain(markdown);
    if (isRemark(text)) paragraphs.push(text);
    else if (/[\p{L}\p{N}]/u.test(text))
      headings.push({ level, text: shorten(text.replace(/ ?:$/, ''), 90) });
  };

  const visible = source
    .replace(/<!--[^]*?(?:-->|$)|<(style|script)\b[^]*?(?:<\/\1>|$)/gi, '')
    .replace(
      /<h([1-6])\b[^<>]*>([^]{0,500}?)<\/h\1>/gi,
      (_, level: string, text: string) =>
        `\n${'#'.repeat(Number(level))} ${text.replace(/\s+/g, ' ')}\n`
    );
  for (const line of visible.split(/\r?\n/)) {
    const marks = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1];
    // Colab needs no space after the marks.
    const hashes = /^ {0,3}(#{1,6})(?:[ \t]+|(?=\p{Lu}))(.*)/u.exec(line);
    const bullet = /^\s*(?:[-*+]|\d+[.)])\s+(.*)/.exec(line);
    if (fence) {
      if (marks?.startsWith(fence)) fence = undefined;
    } else if (/^ {0,3}(=+|-{2,})\s*$/.test(line) && lines.length === 1 && into === paragraphs) {
      heading(line.includes('=') ? 1 : 2, lines.pop()!);
    } else if (marks || hashes || bullet || /^\s*\||^[-=*_\s]*$/.test(line)) {
      flush();
      fence = marks;
      if (hashes) heading(hashes[1]!.length, hashes[2]!.trimEnd().replace(/ #+$/, ''));
      if (bullet) [lines, into] = [[bullet[1]!], bullets];
    } else {
      lines.push(line.replace(/^\s*> ?/, ''));
    }
  }
  flush();
  return { headings, paragraphs, bullets };
}
