// Verifies as a user would: selects text, takes a plan, and answers what MUSE asks.
import type { VerificationView } from '../../src/run/inquiry-view';
import type { NotebookSession } from '../../src/run/session';
import type { Anchor } from '../../src/trace/inquiry';
import type { Cell } from '../../src/workspace/notebook';
import { OutputCollector, outputText } from '../../src/workspace/outputs';
import { scriptCells } from '../../src/workspace/script';
import type { Workspace } from '../support/workspace';

let notebooks = 0;

/** Runs a cell as JupyterLab does when MUSE is not watching. */
export async function execute(space: Workspace, code: string) {
  const collector = new OutputCollector();
  const future = space.connection.requestExecute({ code });
  future.onIOPub = ({ header, content }) =>
    void collector.add({ type: header.msg_type, content: content as any });
  const { content } = await future.done;
  if (content.status !== 'ok') throw new Error(outputText(collector.outputs));
  return { outputs: collector.outputs, execution_count: content.execution_count };
}

/** Runs a person's notebook, whose cells are parted by `# %%`, and then opens it in MUSE. */
export async function personal(space: Workspace, script: string) {
  const cells = [];
  for (const [at, { type, source }] of scriptCells(script).entries()) {
    const ran = type === 'code' && (await execute(space, source));
    cells.push({ id: `c${at}`, cell_type: type, metadata: {}, source, ...ran });
  }
  const name = `own${++notebooks}.ipynb`;
  space.write(name, JSON.stringify({ nbformat: 4, nbformat_minor: 5, metadata: {}, cells }));
  return space.open(name);
}

/** The first number after a label, or the label's own group, in a text. */
export function selectionIn(text: string, label: string | RegExp) {
  const pattern =
    typeof label === 'string' ? `${label}[^\\d\\n-]*(-?\\d[\\d,]*(?:\\.\\d+)?%?)` : label;
  const found = new RegExp(pattern, 'dm').exec(text);
  if (!found) throw new Error(`${label} is not in ${text}`);
  const [start, end] = found.indices![1];
  const [before, after] = [
    text.slice(0, start).split('\n').at(-1)!,
    text.slice(end).split('\n')[0]
  ];
  return { before, text: found[1], after };
}

export function pointAt(cell: Cell, label?: string | RegExp): Anchor {
  const isCode = cell.type === 'code';
  const text = isCode ? outputText(cell.outputs) : cell.source;
  const selection = label === undefined ? undefined : selectionIn(text, label);
  return { type: isCode ? 'output' : 'cell', cellId: cell.id, label: 'this', selection };
}

/** Does something with the inquiry, and gives the exchange with what was asked on the way. */
export async function answering(
  { inquiry }: NotebookSession,
  act: () => Promise<void>,
  agree = true
) {
  const asked: string[] = [];
  const last = () => inquiry.exchanges.at(-1) as VerificationView;
  const seen = new Set<object>();
  const stop = inquiry.subscribe(() => {
    const { id, approval } = last() ?? {};
    if (!approval || seen.has(approval)) return;
    seen.add(approval);
    asked.push(approval.topic);
    queueMicrotask(() => inquiry.approve(id, agree));
  });
  await act();
  stop();
  if (last().status === 'failed') throw new Error(last().message);
  return {
    ...last(),
    asked,
    outcome: last().outcomes[0],
    verdicts: last().outcomes.map(one => one.verdict)
  };
}

export function verify(session: NotebookSession, anchor: Anchor, plan?: string, agree = true) {
  const { inquiry } = session;
  const act = async () => {
    await inquiry.offer(anchor);
    const { id, plans } = inquiry.exchanges.at(-1) as VerificationView;
    if (plans.length > 0) await inquiry.choose(id, plan ?? plans[0].id);
  };
  return answering(session, act, agree);
}
