import fc from 'fast-check';
import { marked, type Token } from 'marked';
import type { Link } from '../../src/summary/card';
import { HIDDEN, hiding, withoutNumbers } from '../../src/verify/ask/blinding';
import {
  Citations,
  inertAnswer,
  withAddresses,
  withCitations
} from '../../src/verify/ask/citations';
import { termsIn } from '../../src/verify/ask/glossary';

const seeded = { seed: 4, numRuns: 1500 };
const find = (link: Link) =>
  (link.type === 'cell' ? link.cellId === 'a' : link.path === 'my data.csv')
    ? { text: 'There', links: [link] }
    : undefined;

/** What a viewer would make live. */
function live(markdown: string) {
  const found: string[] = [];
  marked.walkTokens(marked.lexer(markdown), (token: Token) => {
    if (token.type === 'link') found.push(token.href);
    if (token.type === 'image' || token.type === 'html') found.push(token.type);
  });
  return found;
}

const awkward = fc
  .array(
    fc.constantFrom(
      ...'[ ] ( ) ! < > ` \\ : * _ x 1 @'.split(' '),
      ' ',
      '\n',
      '](',
      '[x]: ',
      'cell:a',
      'cell:b',
      'a.png',
      'img src=x',
      'https://e.org/',
      'www.e.org',
      'me@e.org',
      '#muse-cite-7',
      '[w](cell:a)'
    ),
    { maxLength: 14 }
  )
  .map(parts => parts.join(''));

describe('citations', () => {
  test('only what exists is cited, and once', () => {
    const said = withCitations(
      '[One](cell:a#L2), [two](cell:b), [three](file:my%20data.csv), [four](file:no.csv), [five](cell:a#L2), [six](https://e.org), `fits[0](x)`',
      find
    );
    expect(said.answer).toBe(
      '[One](#muse-cite-0), two, [three](#muse-cite-1), four, [five](#muse-cite-0), six, `fits[0] (x)`'
    );
    expect(said.citations.map(({ links }) => links)).toEqual([
      [{ type: 'cell', cellId: 'a', line: 2 }],
      [{ type: 'file', path: 'my data.csv' }]
    ]);
    expect(withAddresses(said)).toContain('[One](cell:a), two, [three](file:my data.csv)');
  });

  test('prices are no formula, and code keeps its signs', () => {
    expect(inertAnswer('$5 or \\$6, in `df["$"]`')).toBe('&#36;5 or &#36;6, in `df["$"]`');
  });

  test('half an address is not shown', () => {
    expect(withCitations('It has [ten rows](cell:', find).answer).toBe('It has ten rows');
  });

  test('whatever a model writes, its answer leads only to its citations', () => {
    fc.assert(
      fc.property(awkward, text => {
        const { answer, citations } = withCitations(text, find);
        const allowed = citations.map((_, index) => `#muse-cite-${index}`);
        expect(live(answer).filter(href => !allowed.includes(href))).toEqual([]);
        expect(inertAnswer(answer)).toBe(answer);
      }),
      seeded
    );
  });

  test('text from data makes no link, image or tag', () => {
    fc.assert(
      fc.property(awkward, text => {
        const line = new Citations().line({ text, links: [] });
        expect(live(inertAnswer(`- ${line}`))).toEqual([]);
      }),
      seeded
    );
  });
});

describe('hiding a claim', () => {
  test.each([
    ['0.691', 'Is it 0.691, .69, 0.7, 69%, 69.1 or 0.69123?', 'Is it @, @, @, @, @ or @?'],
    [
      '0.691',
      'R2 for class 1 with tenure over 12 and size 0.2',
      'R2 for class 1 with tenure over 12 and size 0.2'
    ],
    ['26.5%', 'about 0.265, or 27%', 'about @, or @'],
    ['7,043 rows', 'all 7043, some 7k, in 5 folds', 'all @, some @, in 5 folds'],
    ['3', 'there are 3, not 4', 'there are @, not 4'],
    ['-0.42', 'is it -0.42 or 0.42', 'is it @ or @']
  ])('%s in "%s"', (claimed, text, left) => {
    expect(hiding(claimed)(text)).toBe(left.replaceAll('@', HIDDEN));
  });

  test('an output keeps its names and no number', () => {
    expect(withoutNumbers('r2_score x1 float64 (7,043, 21) -0.69 1e-05 auc0.84 auc_.84')).toBe(
      'r2_score x1 float64 (# #) -# # auc# auc_.#'
    );
  });
});

test.each([
  ['what is r^2', ['R²']],
  ['R-squared vs adjusted R2', ['Adjusted R²', 'R²']],
  ['root mean squared error', ['RMSE']],
  ['roc_auc and log-loss', ['ROC AUC', 'Log loss']],
  ['balanced accuracy', ['Balanced accuracy']],
  ['average precision', ['Average precision']],
  ['because of the sauce', []]
])('the terms in "%s"', (text, names) => {
  expect(termsIn(text).terms.map(({ name }) => name)).toEqual(names);
});
