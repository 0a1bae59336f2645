import fc from 'fast-check';
import { Parser } from 'htmlparser2';
import { marked } from 'marked';
import { escapeMarkdown, inertMarkdown } from '../../src/agent/markdown';
import { inertOutputs } from '../../src/workspace/inert';

const keepsHtml = (html: string) => {
  const [output] = inertOutputs([
    { output_type: 'display_data', data: { 'text/html': html, 'text/plain': 'x' }, metadata: {} }
  ]);
  return 'text/html' in (output as any).data;
};

it.each([
  '<div><style scoped>.dataframe tbody tr th:only-of-type { vertical-align: middle; }</style><table border="1" class="dataframe"><tr style="text-align: right;"><td>&lt;b&gt; (a@b)</td></tr></table></div>',
  '<td style="background-color: rgb(1, 2, 3)">1</td>'
])('keeps a table: %s', html => expect(keepsHtml(html)).toBe(true));

it.each([
  '<script>1</script>',
  '<IMG src=x>',
  '<p onclick="1">',
  '<table background="x">',
  '<p style="background: url(x)">',
  '<p style="background: u&#114;l&#40;x)">',
  '<p style="background: u\\72l(x)">',
  '<style>@import "x";</style>',
  '<style>p { background: image-set("x" 1x) }</style>',
  '<style/>@import "x";</style>',
  '<svg><image href="x"/></svg>',
  '<!--><img src=x>-->'
])('falls back on text for %s', html => expect(keepsHtml(html)).toBe(false));

/** The tags, image sources and text of Markdown, as JupyterLab's Markdown library renders it. */
function rendered(markdown: string) {
  const found = { tags: [] as string[], sources: [] as string[], text: '' };
  new Parser({
    onopentag(name, attributes) {
      found.tags.push(name);
      if (attributes.src !== undefined) found.sources.push(attributes.src);
    },
    ontext: text => (found.text += text)
  }).end(marked.parse(markdown, { async: false }));
  return found;
}

const hostile = fc
  .array(
    fc.constantFrom(
      ...[
        '!',
        '[',
        ']',
        '(',
        ')',
        '`',
        '```',
        '<',
        '>',
        '\\',
        '\n',
        '\n\n',
        ' ',
        '*',
        '_',
        '$',
        '&amp;',
        '|',
        '~',
        'a',
        '#',
        '- ',
        '1. '
      ],
      ...[
        '![a](//b/c.png)',
        '![a]',
        '[a]: //b/c.png',
        '![a](c.png)',
        '<video src=x>',
        '<script>',
        '(//b/c.png)'
      ]
    ),
    { maxLength: 25, size: 'max' }
  )
  .map(pieces => pieces.join(''));

it('lets no Markdown load anything remote or bring its own tags', () =>
  fc.assert(
    fc.property(hostile, markdown => {
      const { tags, sources } = rendered(inertMarkdown(markdown));
      expect(sources.filter(source => source !== 'c.png')).toEqual([]);
      expect(tags.filter(tag => ['video', 'script'].includes(tag))).toEqual([]);
    }),
    { seed: 3, numRuns: 3000 }
  ));

it('shows escaped text as just that text', () =>
  fc.assert(
    fc.property(hostile, text => {
      const shown = rendered(escapeMarkdown(`${text}.`));
      expect(shown.tags).toEqual(['p']);
      expect(shown.text.trim()).toBe(`${text}.`.replace(/\s+/g, ' ').trim());
    }),
    { seed: 4, numRuns: 2000 }
  ));
