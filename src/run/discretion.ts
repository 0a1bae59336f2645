/** A path is a file's if it starts in one of these. Others may be data, such as a site's pages. */
const ROOTS =
  /^\/(?:home|Users|root|tmp|var|opt|usr|etc|mnt|media|srv|data|work\w*|private|Volumes|content|kaggle|app|run|nix|scratch|dbfs|nfs)\//;
const FILE_ENDING = /\.(?!html?\b|php\b|aspx?\b)[a-z]\w{0,7}\.?$/i;

const NAME = String.raw`[^\s/"'“”‘’<>|,;:()]+`;
const BEFORE = String.raw`(\w+://|~|(?:\.\./)+\.\.)?`;
/** A folder's name can be taken to have spaces only where a quotation mark opens the path. */
const POSIX = [
  new RegExp(String.raw`(?<=["'“‘])${BEFORE}((?:/${NAME}(?: ${NAME}){0,3})+/${NAME})`, 'g'),
  new RegExp(String.raw`(?:(?<![\w./~*)\]}<…])|(?<=\\n))${BEFORE}((?:/${NAME}){2,})`, 'g')
];
const WINDOWS =
  /(?<![\w\\])(?:[A-Za-z]:(?:\\+|\/(?!\/))|\\{2,4}(?=\w{2,}[\w.-]*\\))(?:[\w$][^\\/\n"'“”<>|:*?]{0,60}[\\/]+)+(?=[^\\/])/g;

/** Text in which each absolute path is cut down to its last name. */
export function withoutPaths(text: string): string {
  const cut = (whole: string, before: string | undefined, path: string): string => {
    if (!before && !ROOTS.test(path) && !FILE_ENDING.test(path)) return whole;
    return /^\/(?:home|Users)\/[^/]+$/.test(path) ? '…' : `…${path.slice(path.lastIndexOf('/'))}`;
  };
  return POSIX.reduce((so, pattern) => so.replace(pattern, cut), text.replace(WINDOWS, '…/'));
}

function mapTexts(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map(item => mapTexts(item, change));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key,
      key === 'base64' ? item : mapTexts(item, change)
    ])
  );
}

const MASK = '[secret]';
const TELLING = 6;

/** How the secrets begin that masking took out of a text. */
function startsOfSecrets(text: string, masked: string): string[] {
  if (text === masked) return [];
  const [first, ...later] = masked.split(MASK);
  let at = first!.length;
  return later.map(kept => {
    const start = text.slice(at, at + TELLING);
    at = text.indexOf(kept, at + 1) + kept.length;
    return start;
  });
}

/** Cards cut long values short, and what is left of a secret is not known to the server. */
function withoutStumps(text: string, starts: readonly string[]): string {
  if (starts.length === 0 || !text.includes('…')) return text;
  return text.replace(/[^\s…]+…?/g, word => {
    const start = word.endsWith('…') && starts.find(one => word.includes(one));
    return start ? word.slice(0, word.indexOf(start)) + MASK : word;
  });
}

/** Plain data as it may be given to others. Only the server knows the secrets, so it has to `mask`. */
export async function discreet<T>(
  data: T,
  mask: (texts: string[]) => Promise<string[]>
): Promise<T> {
  const found = new Set<string>();
  mapTexts(data, text => (found.add(text), text));
  const texts = [...found];
  const masked = await mask(texts);
  const starts = texts.flatMap((text, at) => startsOfSecrets(text, masked[at]!));
  const safe = new Map(
    texts.map((text, at) => [text, withoutPaths(withoutStumps(masked[at]!, starts))])
  );
  return mapTexts(data, text => safe.get(text)!) as T;
}
