import { Parser } from 'htmlparser2';
import type { MimeBundle, Output } from './notebook';
import { IMAGE_TYPES } from './outputs';

const TAGS = new Set(
  (
    'div span p pre code b i em strong small sub sup br hr ul ol li h1 h2 h3 h4 h5 h6 ' +
    'table caption thead tbody tfoot tr th td style'
  ).split(' ')
);
const ATTRIBUTES = new Set(
  'class id style scoped type border align halign valign colspan rowspan'.split(' ')
);
/** CSS can only fetch through a function or an at-rule, or an escape that hides one. */
const FETCHING_CSS = /[@\\]|(?<!\brgba?|\bhsla?|:nth-child|:not)\(/i;

/** Whether HTML is made only of text and tables, and so can run and load nothing. */
function isInert(html: string): boolean {
  let inert = true;
  let inStyle = false;
  const reject = (): void => void (inert = false);
  new Parser({
    onopentagname(name) {
      inStyle = name === 'style';
      if (!TAGS.has(name)) reject();
    },
    onclosetag: () => void (inStyle = false),
    onattribute(name, value) {
      if (!ATTRIBUTES.has(name) || (name === 'style' && FETCHING_CSS.test(value))) reject();
    },
    ontext(text) {
      if (inStyle && FETCHING_CSS.test(text)) reject();
    },
    // Parsers disagree about where these end.
    oncomment: reject,
    onprocessinginstruction: reject
  }).end(html);
  return inert && !/<style[^>]*\/>/i.test(html);
}

function inertBundle(data: MimeBundle): MimeBundle {
  const kept = Object.entries(data).filter(([mime, value]) =>
    mime === 'text/html'
      ? isInert(String(value))
      : mime === 'text/plain' || mime === 'application/json' || IMAGE_TYPES.includes(mime)
  );
  const plain = data['text/markdown'] ?? data['text/plain'] ?? '[output that is not shown]';
  return { ...Object.fromEntries(kept), 'text/plain': plain };
}

const checked = new WeakMap<Output, Output>();

/**
 * Outputs with only the forms that can run no script and load nothing remote: text, plain tables
 * and bitmaps. Anything else falls back on its text form.
 */
export function inertOutputs(outputs: readonly Output[]): Output[] {
  return outputs.map(output => {
    if (!('data' in output)) return output;
    if (!checked.has(output)) checked.set(output, { ...output, data: inertBundle(output.data) });
    return checked.get(output)!;
  });
}
