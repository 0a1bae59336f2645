import { list, quote } from '../../../summary/words';
import { factAt } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import type { CodeCell } from '../../subject';
import { calledName, receiverOf, sitesOf } from '../walk';
import { scenesOf, tableOf } from './tables';

const FLAT_FILE = /^(to|write)_(csv|excel|json)$/;

/** The cell saves an encoder or a mapping, or takes the labels out of one. */
function keepsMapping({ module }: CodeCell): boolean {
  return (
    sitesOf(module, 'attribute').some(({ node }) => /^(classes_|categories_?)$/.test(node.name)) ||
    sitesOf(module, 'call').some(
      ({ node }) =>
        calledName(node) === 'dump' &&
        /enc|\ble(\b|_)|map|label|categor|codes|uniques/i.test(
          module.source.slice(node.callee.end, node.end)
        )
    )
  );
}

export const lostCategoricalSemantics: Rule = {
  id: 'lost-categorical-semantics',
  title: 'Category codes saved without their meaning',
  severities: ['note'],
  sources: ['code'],
  why: 'A flat file keeps only the numbers. Whoever opens it cannot tell which category each one stands for, and other tools will treat them as amounts.',
  firesWhen:
    'Automatic category codes replace their labels, and the table is saved as CSV, Excel or JSON.',
  quietWhen:
    'The labels are saved beside the codes, or the notebook spells out, shows or saves the mapping.',
  examples: {
    fires: {
      notebook: `df['region'] = df['region'].astype('category').cat.codes
df.to_csv('prepared.csv')`
    },
    quiet: {
      notebook: `df['region_code'] = df['region'].astype('category').cat.codes
df.to_csv('prepared.csv')`
    }
  },
  check(subject) {
    const alarms: Alarm[] = [];
    const reported = new Set<string>();
    for (const scene of scenesOf(subject)) {
      const { cell } = scene;
      for (const { node } of sitesOf(cell.module, 'call')) {
        const table = FLAT_FILE.test(calledName(node)) && receiverOf(node);
        const lost = [...((table && tableOf(scene, table).codes) || [])].filter(
          ([name, { source, labels }]) => !labels && source === name && !reported.has(name)
        );
        if (lost.length === 0) continue;
        lost.forEach(([name]) => reported.add(name));
        const names = list(lost.flatMap(([name]) => (name ? quote(name) : [])));
        const coding = lost[0]![1];
        alarms.push({
          severity: 'note',
          cellId: cell.id,
          line: node.line,
          message: `The saved file has code numbers in place of ${names ? `the labels of ${names}` : 'category labels'}, and nothing records what each number means.`,
          evidence: [
            factAt(coding.cell, coding.line, 'Numbers replace the labels here.'),
            factAt(cell, node.line, 'The table is saved here.')
          ],
          repairs: [
            'Keep the labels in the file, and put the codes in a new column.',
            'Save the list of codes and labels beside the file.'
          ]
        });
      }
    }
    return alarms.length > 0 && subject.code.some(keepsMapping) ? [] : alarms;
  }
};
