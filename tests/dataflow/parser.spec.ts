import fc from 'fast-check';
import { maskMagics } from '../../src/dataflow/magics';
import { loadParser, type PythonParser } from '../../src/dataflow/parser';

let parser: PythonParser;
beforeAll(async () => {
  parser = await loadParser();
});

/** A tree in one line: names and constants as they are, and other nodes as `(kind fields…)`. */
function show(node: any): string {
  if (Array.isArray(node)) return `[${node.map(show).join(' ')}]`;
  if (typeof node !== 'object') return String(node ?? '_');
  if (node.kind === 'name') return node.id;
  if (node.kind === 'constant') return JSON.stringify(node.value);
  if (node.kind === 'expression') return show(node.value);
  const fields = Object.entries(node).filter(([key]) => !['start', 'end', 'line'].includes(key));
  return `(${fields.map(([, value]) => show(value)).join(' ')})`;
}
const tree = (source: string) => parser.parse(source).body.map(show).join(' ');

function* nodes(value: any): Generator<any> {
  if (typeof value !== 'object' || value === null) return;
  if ('kind' in value) yield value;
  for (const child of Object.values(value)) yield* nodes(child);
}

test.each([
  ['a = b = -1_000', '(assign [a b] -1000)'],
  ['a: int = 1\nb: int', '(assign [a] 1)'],
  ['a, *b = c', '(assign [(tuple [a (starred b)])] c)'],
  ['a //= 2', '(update a // 2)'],
  ['f(1, *a, k=None, **b)', '(call f [1 (starred a)] [(k null) (b)])'],
  ['[*f(x)]', '(list [(starred (call f [x] []))])'],
  ['a[:n, 1::2]', '(subscript a (tuple [(slice _ n _) (slice 1 _ 2)]))'],
  ['a[1,]', '(subscript a (tuple [1]))'],
  ['(a).b', '(attribute a b)'],
  ['not a < b not in c', '(unary not (compare [< not in] [a b c]))'],
  ['a if b else c or d', '(conditional b a (binary or c d))'],
  ['{"a": True, **b}', '(dict [("a" true) (_ b)])'],
  ['{k: v for k, v in d if v}', '(comprehension k v [((tuple [k v]) d [v])])'],
  ['sum(x for x in y)', '(call sum [(comprehension _ x [(x y [])])] [])'],
  ['lambda a, b=1: a', '(lambda [(a) (b 1)] a)'],
  ['(a := 1)', '(walrus a 1)'],
  ['"a\\n\\x41\\u00e9" r"\\d" ""', '"a\\nAé\\\\d"'],
  ['f"{{{a}}} {b:.1f}"', '(template ["{" a "} " (opaque [b])])'],
  ['import a.b, c.d as e', '(import [(a a) (e c.d)])'],
  ['from a.b import (c as d, e)', '(import [(d a.b.c) (e a.b.e)])'],
  ['from a import *', '(import [(* a)])'],
  ['del a, b[0]', '(delete [a (subscript b 0)])'],
  ['print "a"', '(call print ["a"] [])'],
  ['if a: b\nelif c: d\nelse: e', '(if a [b] [(if c [d] [e])])'],
  ['for a in b:\n  # note\n  break\nelse: c', '(for a b [(break)] [c])'],
  ['with a as b, c: d', '(with [(a b) (c)] [d])'],
  ['try: a\nexcept E as e: b\nfinally: c', '(try [a] [([E] e [b])] [] [c])'],
  ['try: a\nexcept (E, F): b\nexcept: c', '(try [a] [([E F] _ [b]) ([] _ [c])] [] [])'],
  ['match a:\n  case 1: b\n  case _: c', '(match a [[b] [c]])'],
  [
    '@d\ndef f(a: int, /, *b, c: int = 1, **e): return a',
    '(function f [(a) (b *) (c 1) (e **)] [(return a)])'
  ],
  ['class A(B, metaclass=M): pass', '(class A [B] [])']
])('reads %j', (source, expected) => {
  expect(tree(source)).toBe(expected);
  expect(parser.parse(source).hasError).toBe(false);
});

test.each([
  ['%matplotlib inline\na', 'a', ['%matplotlib inline']],
  ['\n%%time\na', 'a', ['%%time']],
  ['%%bash\nfor a in *; do', '', ['%%bash']],
  ["!echo it's (\\\n  more\na", 'a', ["!echo it's (\\\n  more"]],
  ['a = !ls -l', '(assign [a] (opaque []))', ['!ls -l']],
  ['if a:\n    !ls\nb', '(if a [] []) b', ['!ls']],
  ['pd.merge?\n??len\na', 'a', ['pd.merge?', '??len']],
  ['pip install x\r\na', 'a', ['pip install x']],
  ['%time a = 1\nb = %time f()', '(assign [a] 1) (assign [b] (call f [] []))', []],
  ['a = (b\n  % c\n  != d)', '(assign [a] (compare [!=] [(binary % b c) d]))', []],
  ['"""\n!ls\n%x\n"""', '"\\n!ls\\n%x\\n"', []],
  ['a # why?', 'a', []],
  ['cd = 1', '(assign [cd] 1)', []]
])('masks the magics of %j', (source, expected, magics) => {
  const module = parser.parse(source);
  expect(tree(source)).toBe(expected);
  expect(module.hasError).toBe(false);
  expect(module.magics.map(({ text }) => text)).toEqual(magics);
});

test('lines and offsets are those of the source as written', () => {
  const source = '%%time\n!ls\ns = "é😀"; f(\n  x)';
  const { body, magics } = parser.parse(source);
  expect(magics.map(({ line }) => line)).toEqual([1, 2]);
  const names = [...nodes(body)].filter(node => node.kind === 'name');
  expect(names.map(({ start, end, line }) => [source.slice(start, end), line])).toEqual([
    ['s', 3],
    ['f', 3],
    ['x', 4]
  ]);
});

test('statements beside a syntax error are still read', () => {
  const source = 'a = 1\nb = $$\nc = 2';
  expect(parser.parse(source).hasError).toBe(true);
  expect(tree(source)).toContain('(assign [a] 1)');
});

test('very deep code does not overflow the stack', () => {
  expect(parser.parse(`a = ${'b + '.repeat(20_000)}b\nc`).body).toHaveLength(2);
  const chain = parser.parse(`if a: b\n${'elif a: b\n'.repeat(20_000)}c`);
  expect(JSON.parse(JSON.stringify(chain.body))).toHaveLength(2);
});

test('the cache keeps recent sources, and is bounded', () => {
  const [used, unused] = [parser.parse('used'), parser.parse('unused')];
  for (let n = 0; n < 30; n++) {
    parser.parse(`# ${n} ${'x'.repeat(100_000)}`);
    expect(parser.parse('used')).toBe(used);
  }
  expect(parser.parse('unused')).not.toBe(unused);
});

test('any text parses, and masking moves nothing', () => {
  const pieces =
    'a|1| |\n|\n  |(|)|[|]|{|}|"|"""|f"|\\|%|%%time|%time |!|?|=|:|,|.|*|#|😀|if |for |in |def |lambda |import |from |with |as |try:|except |class |del |print ';
  const code = fc.array(fc.constantFrom(...pieces.split('|')), { maxLength: 30 });
  fc.assert(
    fc.property(code, parts => {
      const source = parts.join('');
      const lengths = (text: string) => text.split('\n').map(line => line.length);
      expect(lengths(maskMagics(source).python)).toEqual(lengths(source));
      for (const { start, end, line } of nodes(parser.parse(source).body)) {
        expect(start).toBeLessThanOrEqual(end);
        expect(line).toBe(source.slice(0, start).split('\n').length);
      }
    }),
    { seed: 1, numRuns: 2000 }
  );
});
