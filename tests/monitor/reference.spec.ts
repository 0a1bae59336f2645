import fs from 'node:fs';
import path from 'node:path';
import { ruleReference } from '../../src/monitor/reference';
import type { Example } from '../../src/monitor/rule';
import { RULES } from '../../src/monitor/rules';
import { runMeasured } from '../support/measured';
import { warningsOf } from '../support/rules';
import { type Workspace, startWorkspace } from '../support/workspace';

let workspace: Workspace;
beforeAll(async () => void (workspace = await startWorkspace()));
afterAll(() => workspace.stop());

it('has a reference that matches the rules; `npm run docs` writes it', () => {
  const page = path.resolve(__dirname, '../../docs/rules.md');
  expect(fs.readFileSync(page, 'utf8')).toBe(ruleReference(RULES));
});

describe.each(RULES.filter(rule => rule.examples))('$id', rule => {
  const check = async ({ notebook, run }: Example, mayFail: boolean) =>
    warningsOf(rule, run ? await runMeasured(workspace, notebook, { mayFail }) : notebook);

  it('fires on its example', async () =>
    expect(await check(rule.examples!.fires, true)).not.toEqual([]));
  it('is quiet on its near miss', async () =>
    expect(await check(rule.examples!.quiet, false)).toEqual([]));
});
