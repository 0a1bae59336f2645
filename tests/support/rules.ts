// Checks small notebooks, written as scripts with `# %%` between the cells.
import { loadParser } from '../../src/dataflow/parser';
import { type CheckInput, Checker } from '../../src/monitor/checker';
import type { Rule } from '../../src/monitor/rule';
import { scriptCells } from '../../src/workspace/script';

const parser = loadParser();

/** The rule's warnings, each with the `code` of its line. Throws if the rule does. */
export async function warningsOf(rule: Rule, notebook: string | CheckInput) {
  const input = typeof notebook === 'string' ? { cells: scriptCells(notebook) } : notebook;
  const { warnings, unchecked } = new Checker(await parser, [rule]).check(input);
  const failure = unchecked.find(entry => entry.rule);
  if (failure) throw new Error(failure.message);
  return warnings.map(warning => {
    const cell = input.cells.find(({ id }) => id === warning.cellId);
    return { ...warning, code: cell?.source.split('\n')[warning.line - 1]?.trim() };
  });
}
