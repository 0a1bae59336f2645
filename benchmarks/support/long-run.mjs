// A finished run of any length: one request after another, each worked through by a model.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ServerConnection } from '@jupyterlab/services';
import { checkout, load } from './bundle.mjs';

const muse = await load('src/jupyter/server', 'src/trace/log', 'src/trace/hash');

/** With its heading and its findings, a request has ten cells. */
const STEPS = 8;
const EVENTS_PER_CELL = 20;
const DRIVER = { provider: 'anthropic', id: 'claude-capable' };
const USAGE = { input: 20, output: 50, cacheRead: 100, cacheWrite: 0 };
const THOUGHT =
  'The last output looks as expected, and the counts agree with those of the earlier steps. ' +
  'Next I will look at the step that follows, and compare its result with what the goal needs.';

/** The code cells of the planted analyses, which read, clean, split, fit and score. */
function realCells() {
  const folder = path.join(checkout, 'benchmarks', 'planted', 'analyses');
  return fs
    .readdirSync(folder)
    .map(name => fs.readFileSync(path.join(folder, name), 'utf8'))
    .flatMap(table => [...table.matchAll(/^(\w+) = '''\n(.*?)'''/gms)])
    .map(([, name, code]) => ({ name, code }));
}

function outputsOf(count) {
  const rows = [1, 2, 3, 4, 5].map(row => [row, (count * row) % 97, (count / row).toFixed(2)]);
  const text = `${rows.map(row => row.join('   ')).join('\n')}\n`;
  if (count % 4 > 0) return [{ output_type: 'stream', name: 'stdout', text }];
  const html = `<table>${rows.map(row => `<tr><td>${row.join('</td><td>')}</td></tr>`).join('')}</table>`;
  const data = { 'text/plain': text, 'text/html': html };
  return [{ output_type: 'execute_result', execution_count: count, metadata: {}, data }];
}

/**
 * Writes `<name>.ipynb` in a page's folder, and its trace through the server, which seals it as the
 * user's own. No two cells have the same source, so no cache of parsed code helps.
 */
export async function writeLongRun(lab, name, cellCount) {
  const { url: baseUrl, token } = lab.server;
  const dir = `${name}.muse`;
  const server = muse.connect(ServerConnection.makeSettings({ baseUrl, token }));
  const store = server.store(() => `${lab.folder}/${dir}`);
  const log = new muse.TraceLog(muse.randomId(), store, () => undefined);
  const [sources, cells] = [realCells(), []];
  let count = 0;

  const reply = (text, calls) => {
    const content = [
      { type: 'thinking', thinking: THOUGHT, signature: muse.randomId(96) },
      ...calls.map(call => ({ type: 'tool_use', ...call })),
      ...(text ? [{ type: 'text', text }] : [])
    ];
    // Only the reasoning before a new cell is long enough to be shown.
    const thinking = calls[0]?.name === 'add_cell' ? THOUGHT : '';
    log.append('agent', { type: 'reply', raw: { content }, text, thinking, calls, usage: USAGE });
  };
  const call = (tool, input, work) => {
    const one = { id: `toolu_${muse.randomId(12)}`, name: tool, input };
    reply('', [one]);
    log.append('agent', { type: 'call', call: one });
    const result = { callId: one.id, name: tool, text: work(one.id), images: [], isError: false };
    log.append('muse', { type: 'result', ...result });
  };
  const write = (cellType, source, tag, more = {}) => {
    const [cellId, after] = [muse.randomId(), cells.at(-1)?.id ?? null];
    log.append('agent', { type: 'cell-written', cellId, cellType, source, tag, after });
    const metadata = { muse: { run: log.id, ...tag } };
    cells.push({ id: cellId, cell_type: cellType, source, metadata, ...more });
    return cellId;
  };
  const step = stage => {
    const { name: topic, code } = sources[count++ % sources.length];
    const [title, source] = [`Work on the ${topic} step`, `${code}\n# Step ${count} of ${log.id}`];
    call('add_cell', { title, source }, callId => {
      const outputs = outputsOf(count);
      const tag = { stage, role: 'step', title };
      const cellId = write('code', source, tag, { outputs, execution_count: count });
      const execution = { executionId: muse.randomId(8), cellId };
      const started = { hash: muse.hashText(source), incarnation: 'earlier', callId };
      log.append('agent', { type: 'execution-started', ...execution, ...started });
      log.append('agent', { type: 'execution-finished', ...execution, status: 'ok', count });
      return `Cell ${cellId} ran.\n${outputs[0].text ?? outputs[0].data['text/plain']}`;
    });
  };
  const read = ({ id: cellId, source }) =>
    call('read_cell', { cell_id: cellId }, () => {
      log.append('agent', { type: 'cell-read', cellId, hash: muse.hashText(source) });
      return source;
    });

  const goal = { format: 1, text: 'Compare the models', inputs: [], driver: DRIVER, hints: {} };
  log.append('user', { type: 'goal', ...goal });
  log.append('muse', { type: 'notebook', name: `${name}.ipynb` });
  for (let number = 1; cells.length < cellCount; number++) {
    const [stage, title] = [`follow-up-${number}`, `Look into question ${number}`];
    if (number > 1) log.append('user', { type: 'message', text: title, driver: DRIVER });
    log.append('muse', { type: 'prompt', text: `The user says:\n${title}` });
    log.append('muse', { type: 'stage-started', stage, title });
    write('markdown', `## ${title}`, { stage, role: 'heading', title });
    for (let at = 0; at < STEPS; at++) step(stage);
    while (log.events.length < (cells.length + 1) * EVENTS_PER_CELL - 3)
      read(cells.at(-1 - (log.events.length % 7)));
    const summary = `Question ${number} is answered: the table was prepared, and the models were compared.`;
    const findings = cells.slice(-3).map(({ id }) => ({ text: THOUGHT.slice(0, 90), cellId: id }));
    reply(summary, []);
    write('markdown', summary, { stage, role: 'findings', title });
    log.append('agent', { type: 'stage-completed', stage, summary, findings });
    log.append('muse', { type: 'status', status: 'finished' });
    await log.flush();
  }
  await store.release();
  assert.equal(cells.length, cellCount);
  assert(log.events.length >= cellCount * EVENTS_PER_CELL);

  const metadata = {
    kernelspec: { name: 'python3', display_name: 'python3', language: 'python' },
    muse: { runs: [{ id: log.id, dir, seq: log.events.length - 1 }] }
  };
  const notebook = { cells, metadata, nbformat: 4, nbformat_minor: 5 };
  fs.writeFileSync(lab.file(`${name}.ipynb`), JSON.stringify(notebook));
  return { cards: cellCount / (STEPS + 2) };
}
