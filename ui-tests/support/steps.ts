// A scripted run whose steps leave a mark each time that they run, and wait until they are let go.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from '@playwright/test';
import type { ProviderServer } from '../../tests/support/provider-server';
import { addCell } from '../../tests/support/scripted-analysis';
import { type Lab, RUN } from './lab';

const GOAL = 'Take the steps';

export function scriptSteps(lab: Lab, provider: ProviderServer, count: number) {
  const gate = (step: number) => path.join(lab.server.root, `${lab.folder}.${step}`);
  const source = (step: number) => `import os, time
with open(RUN_DIR / "marks.txt", "a") as marks:
    marks.write("${step}")
print("begun", ${step}, flush=True)
while not os.path.exists(${JSON.stringify(gate(step))}):
    time.sleep(0.02)
print("ended", ${step})`;
  const numbers = Array.from({ length: count }, (_, index) => index + 1);
  provider.script = ({ schema, turns }) => {
    const step = (turns.length + 1) / 2;
    if (schema) return { json: { summary: '', findings: [], steps: [] } };
    return step > count ? { text: 'Done.' } : { calls: [addCell(`Step ${step}`, source(step))] };
  };
  return {
    end: (step: number) => fs.writeFileSync(gate(step), ''),
    begun: (page: Lab, step: number) =>
      expect
        .poll(async () => JSON.stringify((await page.state()).cells), RUN)
        .toContain(`begun ${step}`),
    /** The outputs of a notebook that holds every step once, run to its end. */
    outputs: numbers.map(step => `begun ${step}\nended ${step}\n`)
  };
}

/** What the steps of a saved notebook show. */
export const savedOutputs = (lab: Lab, name: string): string[] =>
  JSON.parse(lab.read(name))
    .cells.filter((cell: any) => cell.metadata.muse?.role === 'step')
    .map((cell: any) =>
      cell.outputs.flatMap((output: any) => output.text ?? output.ename).join('')
    );

export async function start(lab: Lab) {
  await lab.panel.getByRole('textbox', { name: 'Goal' }).fill(GOAL);
  await expect(lab.panel.getByRole('combobox')).toHaveValue(/^anthropic\//);
  await lab.button('Start').click();
  await lab.button('Continue').click();
}

export const dialogButton = (lab: Lab, name: string | RegExp) =>
  lab.page.locator('.jp-Dialog').getByRole('button', { name });
