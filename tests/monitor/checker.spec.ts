import fc from 'fast-check';
import { loadParser } from '../../src/dataflow/parser';
import { Checker } from '../../src/monitor/checker';
import type { Rule } from '../../src/monitor/rule';
import { RULES } from '../../src/monitor/rules';
import { scriptCells } from '../../src/workspace/script';

const parser = loadParser();
const alarm = { severity: 'high', line: 1, message: 'Bad.', evidence: [], repairs: [] } as const;
const flagsBad: Rule = {
  ...RULES[0],
  id: 'bad',
  check: ({ code }) =>
    code.filter(cell => cell.source.includes('bad')).map(({ id }) => ({ ...alarm, cellId: id }))
};
const check = async (script: string, more = {}, rules = [flagsBad]) =>
  new Checker(await parser, rules).check({ cells: scriptCells(script), ...more });

it('reports a rule that throws as not having run, and runs the others', async () => {
  const broken = { ...flagsBad, id: 'broken', check: () => JSON.parse('{') };
  expect(await check('bad', {}, [broken, flagsBad])).toMatchObject({
    warnings: [{ rule: 'bad' }],
    unchecked: [{ rule: 'broken', message: expect.stringContaining('did not run') }]
  });
});

it('leaves out a rule that is switched off', async () => {
  expect((await check('bad', { off: ['bad'] })).warnings).toEqual([]);
});

it('keeps a dismissal while the line stays the same, wherever it moves, and for that warning alone', async () => {
  const [{ key }] = (await check('bad(1)')).warnings;
  const { warnings } = await check('# %%\nbad(2)\n# %%\nbad(1)\n# %%\nbad(1)', {
    dismissed: { [key]: 'Meant' }
  });
  expect(warnings.map(warning => warning.dismissed)).toEqual([undefined, 'Meant', undefined]);
});

it('gives one warning for a line whose first repair mends both faults, until that one is set aside', async () => {
  const rules = [flagsBad, { ...flagsBad, id: 'worse', yieldsTo: 'bad' }];
  const found = async (script: string, more = {}) =>
    (await check(script, more, rules)).warnings.map(({ rule }) => rule);
  const [{ key }] = (await check('bad')).warnings;
  expect(await found('bad')).toEqual(['bad']);
  expect(await found('bad', { dismissed: { [key]: 'Meant' } })).toEqual(['bad', 'worse']);
  expect(await found('bad', { off: ['bad'] })).toEqual(['worse']);
  expect(await found('bad # muse: ignore[bad]')).toEqual(['worse']);
});

it('has each rule after the one that it yields to', () => {
  RULES.forEach(({ yieldsTo }, at) => {
    if (yieldsTo) expect(RULES.slice(0, at).map(({ id }) => id)).toContain(yieldsTo);
  });
});

it.each([
  ['bad(\n  1\n)  # muse: ignore[bad]', 0],
  ['bad(1)\nother()  # muse: ignore[bad]', 1],
  ['if bad:\n  other()  # muse: ignore[bad]', 1]
])('takes a comment at the end of a wrapped statement, and no other: %j', async (script, left) => {
  expect((await check(script)).warnings).toHaveLength(left);
});

it("merges a model's finding into the rule's", async () => {
  const judged = ['cell-0', 'cell-1'].map(cellId => ({
    ...alarm,
    cellId,
    rule: 'bad',
    judgedBy: 'model'
  }));
  const { warnings } = await check('# %%\nbad\n# %%\nsubtle', { judged });
  expect(warnings.map(warning => warning.judgedBy)).toEqual([undefined, 'model']);
});

it('has thirty rules, none of which fails or points nowhere on shuffled and cut-off code', async () => {
  expect(new Set(RULES.map(rule => rule.id)).size).toBe(30);
  const pieces = RULES.flatMap(({ examples }) =>
    examples ? [examples.fires, examples.quiet] : []
  ).flatMap(({ notebook }) => notebook.split('\n'));
  const piece = fc.oneof(
    { weight: 12, arbitrary: fc.constantFrom(...pieces) },
    fc.constantFrom(...pieces).map(line => line.slice(0, line.length / 2)),
    fc.constant('# %%')
  );
  const checker = new Checker(await parser);
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 60, size: 'max' }), lines => {
      const cells = scriptCells(lines.join('\n'));
      const { warnings, unchecked } = checker.check({ cells });
      expect(unchecked.filter(gap => gap.rule)).toEqual([]);
      for (const { cellId, line, repairs, rule, severity } of warnings) {
        expect(cells.find(cell => cell.id === cellId)!.source.split('\n')[line - 1]).toBeDefined();
        expect(repairs.length).toBeLessThanOrEqual(3);
        expect(RULES.find(({ id }) => id === rule)!.severities).toContain(severity);
      }
    }),
    { seed: 5, numRuns: 400 }
  );
});
