// A person's notebook that has been run, and the means to put questions to it.
import type { QuestionView, VerificationView } from '../../src/run/inquiry-view';
import type { Driver } from '../../src/trace/events';
import type { Anchor } from '../../src/trace/inquiry';
import { attachProbes } from '../../src/monitor/probes';
import { notebookWith, until, type useAgent } from '../support/agent';

type Agent = ReturnType<typeof useAgent>['agent'];
export type Page = Awaited<ReturnType<Agent['open']>>;

export const cell = (cellId: string): Anchor => ({ type: 'cell', cellId, label: 'A cell' });

export async function runCell(agent: Agent, { notebook }: Page, id: string) {
  const { outputs, count } = await agent.kernel.execute(notebook.cell(id)!.source, {
    cellId: id,
    signal: new AbortController().signal,
    onOutputs() {}
  });
  notebook.setOutputs(id, outputs, count);
}

/** Writes a notebook, runs it as a person would, and saves it. */
export async function ranNotebook(agent: Agent, name: string, sources: string[]) {
  agent.write(name, notebookWith(...sources));
  const page = await agent.open(name);
  await attachProbes(agent.kernel);
  for (const { id } of page.notebook.cells()) await runCell(agent, page, id);
  await page.session.measure();
  await page.notebook.save();
  await agent.scratchpad.latest(new AbortController().signal);
  return page;
}

export const last = <View extends QuestionView | VerificationView = QuestionView>(page: Page) =>
  page.session.inquiry.exchanges.at(-1) as View;

/** Waits for an action, agreeing to whatever is asked except the network. */
export async function agreeing(page: Page, action: () => Promise<void>) {
  const { inquiry } = page.session;
  const unsubscribe = inquiry.subscribe(() => {
    for (const { id, approval } of inquiry.exchanges) {
      if (approval) queueMicrotask(() => inquiry.approve(id, approval.topic !== 'network'));
    }
  });
  await action();
  unsubscribe();
}

export async function ask(
  page: Page,
  text: string,
  anchors: Anchor[] = [],
  driver: Driver = 'builtin'
) {
  await agreeing(page, () => page.session.inquiry.ask(text, anchors, driver));
  return last(page);
}

/** Keeps the kernel busy until the function that it gives is called. */
export async function keepBusy(agent: Agent) {
  const flag = `busy${Date.now()}`;
  const running = agent.python(
    `import os, time\nopen("${flag}", "w").close()\nwhile not os.path.exists("${flag}.end"): time.sleep(0.02)`
  );
  await until(() => agent.exists(flag));
  return () => (agent.write(`${flag}.end`, ''), running);
}
