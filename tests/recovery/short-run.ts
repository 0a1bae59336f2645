// A run of three cells, of which the second waits at a gate while something breaks.
import fs from 'node:fs';
import path from 'node:path';
import { outputText } from '../../src/workspace/outputs';
import type { Notebook } from '../../src/workspace/notebook';
import { inTurn, until } from '../support/agent';
import { addCell } from '../support/scripted-analysis';

export const TABLE_SIZE = 20_000;
export const UNDISTURBED = [
  ['First', ''],
  ['Slow', "waiting\n['first', 'slow']"],
  ['Last', "['first', 'slow', 'last']"]
];

export const steps = (notebook: Notebook) =>
  notebook
    .cells()
    .filter(({ muse }) => muse?.role === 'step')
    .map(({ muse, outputs }) => [muse!.title, outputText(outputs)]);

export function shortRun(home: string) {
  const gate = path.join(fs.mkdtempSync(path.join(home, 'gate-')), 'open');
  const slow = `import os, time
print("waiting", flush=True)
while not os.path.exists(${JSON.stringify(gate)}): time.sleep(0.01)
(RUN_DIR / "table.csv").write_text("x" * ${TABLE_SIZE})
done.append("slow")
print(done)`;
  const replies = [
    { calls: [addCell('First', 'done = ["first"]'), addCell('Slow', slow)] },
    { thinking: 'Hm. '.repeat(2000), calls: [addCell('Last', 'done.append("last")\nprint(done)')] },
    { text: 'Done.' }
  ];
  return {
    replies,
    script: inTurn(...replies),
    atGate: (notebook: Notebook) => until(() => steps(notebook)[1]?.[1] === 'waiting'),
    openGate: () => fs.writeFileSync(gate, '')
  };
}
