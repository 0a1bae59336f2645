// Revising a stage beside a restart and rerun, and checkpoints and rewinds beside Kishu's.
import assert from 'node:assert/strict';
import { load } from '../support/bundle.mjs';
import { placeDemand } from '../support/demand.mjs';
import { evaluate } from '../support/evaluate.mjs';
import { openKishu } from '../support/kishu.mjs';
import { inTurns, median, timed } from '../support/timing.mjs';

const muse = await load(
  'tests/support/scratch',
  'tests/support/workspace',
  'tests/verify/verifying',
  'src/steer/restore'
);

const EARLIER = ['objective', 'issues', 'cleaning', 'eda'];

async function* revising({ demand, quick }) {
  const workspace = await muse.startWorkspace();
  try {
    const file = placeDemand(muse.PYTHON, workspace.dir, demand, quick ? 30 : 1826);
    const { session, notebook, run } = await workspace.open('demand.ipynb');
    const { steering } = session;
    const hints = quick ? { models: ['linear'] } : {};
    await session.start({ text: 'Forecast sales', inputs: [file], driver: 'builtin', hints });
    assert.equal(run().status, 'finished', run().state.statusMessage);
    const earlier = () =>
      notebook.cells().filter(cell => cell.type === 'code' && EARLIER.includes(cell.muse.stage));
    const before = earlier();
    const holds = name => workspace.python(`print("${name}" in globals())`);

    /** From Apply until the first cell of the stage is sent to the kernel. Then it is undone. */
    async function revise() {
      const { id: cardId } = session.view.cards.find(({ stage }) => stage === 'features');
      await steering.offer({ type: 'card', cardId }, 'builtin');
      const latest = () => steering.view.revisions.at(-1);
      await steering.propose(latest().id, { hints: { models: ['boosting'] } });
      assert.equal(await holds('predictions'), 'True');
      let watch;
      const sent = new Promise(resolve => {
        watch = (_, { direction, msg }) => {
          const cell = direction === 'send' && notebook.cell(msg.metadata.cellId ?? '');
          if (cell) resolve([performance.now(), cell.muse.stage]);
        };
      });
      workspace.connection.anyMessage.connect(watch);
      const start = performance.now();
      const applied = steering.apply(latest().id, latest().repairs.at(-1).id, 'builtin');
      const [end, stage] = (await Promise.race([sent, applied])) ?? [];
      workspace.connection.anyMessage.disconnect(watch);
      assert.equal(stage, 'features', latest().message);
      await Promise.all([session.pause(), applied]);
      assert.deepEqual([await holds('train'), await holds('predictions')], ['True', 'False']);
      assert.deepEqual(earlier(), before);
      await steering.goTo(latest().undo);
      return end - start;
    }

    // The library warns of the connection that a restart drops.
    console.warn = () => undefined;
    // The baseline has a kernel of its own, so that the run keeps its snapshots.
    const plain = await muse.startWorkspace();
    placeDemand(muse.PYTHON, plain.dir, `${workspace.dir}/${file}`);
    const rerun = () =>
      timed(async () => {
        await plain.connection.restart();
        for (const { source } of before) await muse.execute(plain, source);
      });
    const sides = await inTurns(quick ? 1 : 3, { value: revise, baseline: rerun }).finally(
      plain.stop
    );
    yield {
      name: `Revising stage 5 of ${demand ? 'T2' : 'a generated T2'} until the agent continues`,
      ...sides,
      unit: 'ms',
      met: 10 * sides.value <= sides.baseline
    };
  } finally {
    await workspace.stop();
  }
}

const FRAMES = [0, 1, 2, 3, 4, 5, 6, 7].map(number => `df${number}`);
const loading = megabytes => `import numpy as np, pandas as pd
rng = np.random.default_rng(1)
${FRAMES.map(name => `${name} = pd.DataFrame(rng.random((${megabytes} * 2**20 // 640, 10)))`).join('\n')}
note = 0`;
const STATE = `(note, "summary" in globals(), [float(one.to_numpy().sum()) for one in (${FRAMES})])`;
/** `faster` is how many times as fast a rewind must be. Kishu takes long over a change of frames. */
const CHANGES = [
  {
    what: 'seven frames of eight',
    source: FRAMES.slice(1)
      .map(name => `${name} = ${name} * 2`)
      .join('\n'),
    faster: 2,
    rounds: 1
  },
  { what: 'one value in a frame', source: 'df0.iloc[500, 5] = -1', faster: 1, rounds: 1 },
  {
    what: 'a new small frame',
    source: 'summary = pd.DataFrame({"a": range(1000)}).describe()',
    faster: 1,
    rounds: 1
  },
  { what: 'one number', source: 'note = 1', faster: 1, rounds: 5 }
];

/** As an ordinary user, since root has a quicker way to see that memory is unchanged. */
async function openMuse() {
  const workspace = await muse.startScratch({}, true);
  const restorer = muse.createRestorer(workspace);
  return {
    ...workspace,
    async checkpoint() {
      let snapshot;
      return [await timed(async () => (snapshot = await workspace.latest())), snapshot];
    },
    rewind: snapshot => restorer.restore(snapshot, muse.signal)
  };
}

/** A checkpoint, a change, a checkpoint and a rewind, which must bring back the same sums. */
async function trial(tool, change) {
  const state = () => evaluate(tool, STATE);
  const before = await state();
  const [, start] = await tool.checkpoint();
  await tool.python(change);
  const [checkpoint] = await tool.checkpoint();
  assert.notEqual(await state(), before);
  const rewind = await timed(() => tool.rewind(start));
  assert.equal(await state(), before);
  return { checkpoint, rewind };
}

async function* rewinding({ quick }) {
  const megabytes = quick ? 32 : 1024;
  const tools = [];
  try {
    tools.push(await openMuse());
    tools.push(await openKishu(muse.startWorkspace));
    for (const tool of tools) await tool.python(loading(megabytes));
    for (const { what, source, faster, rounds } of CHANGES) {
      const pairs = [];
      while (pairs.length < rounds)
        pairs.push([await trial(tools[0], source), await trial(tools[1], source)]);
      const row = (step, title, times) => {
        const [value, baseline] = [0, 1].map(side => median(pairs.map(pair => pair[side][step])));
        const name = `${title} beside Kishu's, ${megabytes} MB, after a change of ${what}`;
        return { name, value, baseline, unit: 'ms', met: times * value <= baseline };
      };
      yield row('checkpoint', 'Checkpoint', 10);
      yield row('rewind', 'Rewind', faster);
    }
  } finally {
    for (const tool of tools) await tool.stop();
  }
}

export default async function* (options) {
  yield* revising(options);
  yield* rewinding(options);
}
