// What a scripted analysis sends to its models, counted at the test server.
import assert from 'node:assert/strict';
import { load } from '../support/bundle.mjs';

const LEAST_CACHED = 85;
const STAGES = 7;

const muse = await load(
  'tests/support/agent',
  'tests/support/model-input',
  'tests/support/provider-server',
  'tests/support/scripted-analysis',
  'tests/support/workspace'
);
const { askedAgain, cachedShare, isJudge, isTurn, isWording } = muse;
const analysis = muse.scriptedAnalysis('left');

/** Starts an analysis at a server with an empty cache, and lets `go` take it on from its first rest. */
async function analyse(providers, settings, go) {
  const provider = await muse.startProviderServer(analysis, { providers });
  const workspace = await muse.startWorkspace(provider.env);
  try {
    workspace.write('customers.csv', muse.CUSTOMERS);
    const { provider: name, id } = await workspace.server.catalog.preferred('agent');
    const driver = { provider: name, id };
    const open = () => workspace.open('analysis.ipynb', { attended: true, settings });
    const page = await open();
    await page.session.start({ text: 'Who will leave?', inputs: ['customers.csv'], driver });
    await page.session.answer('agree');
    const rows = await go({ page, open, driver, provider, workspace });
    assert.deepEqual(provider.violations, []);
    return rows;
  } finally {
    await Promise.all([workspace.stop(), provider.close()]);
  }
}

function assertFinished({ run }) {
  const { status, state } = run();
  const reviewed = state.stages.filter(
    stage => stage.status === 'done' && stage.prose && stage.judgement && !stage.judgement.failure
  );
  assert.equal(status, 'finished');
  assert.equal(reviewed.length, state.stages.length);
  assert(reviewed.length >= STAGES);
}

/** Resending everything uncached is 0%. */
function cachedRow(name, requests) {
  const value = 100 * cachedShare(requests);
  const unit = '% of the input';
  return { name: `model input: ${name}`, value, baseline: 0, unit, met: value >= LEAST_CACHED };
}

const callsRow = (name, value, baseline) => ({
  name: `model calls: ${name}`,
  value,
  baseline,
  unit: 'calls',
  met: value === 0
});

function cachedRows(name, { page, provider: { requests } }) {
  assertFinished(page);
  return [
    cachedRow(`${name}, the agent alone`, requests.filter(isTurn)),
    cachedRow(`${name}, with the second model's calls`, requests)
  ];
}

/** A call that neither moves the script on nor words or judges a stage could only check progress. */
function progressRow({ page, provider: { requests }, workspace }) {
  const lines = workspace.read(`${page.run().dir}/trace.jsonl`).trim().split('\n');
  const events = lines.map(line => JSON.parse(line));
  const checks = events.filter(({ type, name }) => type === 'result' && name === 'complete_stage');
  assert.equal(checks.length, STAGES);
  const others = requests.filter(request => !isWording(request) && !isJudge(request));
  return callsRow(
    'for progress checks, against one for each check',
    others.length - muse.SCRIPTED_TURNS,
    checks.length
  );
}

/** Reloads and resumes after each stage, asks a follow-up, and revises the modelling. */
async function interrupted({ page, open, driver, provider }) {
  const { requests } = provider;
  let chances = 0;
  const reloaded = async action => {
    page.session.dispose();
    page = await open();
    chances += 2 * page.run().state.stages.filter(({ status }) => status === 'done').length;
    await action(page.session);
  };
  const resumeToEnd = async () => {
    for (let pause = 0; pause < STAGES && page.run().status === 'paused'; pause++)
      await reloaded(session => session.resume());
    assertFinished(page);
  };
  await resumeToEnd();
  const resumed = cachedRow(
    'cache-marked prefix for Claude, the agent alone, with a reload after each stage',
    requests.filter(isTurn)
  );
  await reloaded(session => session.send('How many rows are there?', driver));

  const before = requests.length;
  provider.script = request =>
    JSON.parse(JSON.stringify(analysis(request)).replace('max_depth=3', 'max_depth=2'));
  await reloaded(async ({ steering, view }) => {
    const cardId = view.cards.find(({ stage }) => stage === 'modeling').id;
    const latest = () => steering.view.revisions.at(-1);
    await steering.offer({ type: 'card', cardId }, driver);
    await steering.propose(latest().id, { intent: 'Use a smaller tree' });
    await steering.apply(latest().id, latest().repairs.at(-1).id, driver);
  });
  await resumeToEnd();
  const judged = requests.slice(before).filter(isJudge);
  assert(judged.some(({ turns }) => turns[0].text.includes('max_depth=2')));
  return [
    resumed,
    callsRow(
      'for an unchanged chunk, over reloads, Resumes, a follow-up and a revision, against asking at each',
      askedAgain(requests).length,
      chances
    )
  ];
}

export default async function* () {
  yield* await analyse(['anthropic'], {}, run => [
    ...cachedRows('cache-marked prefix for Claude', run),
    progressRow(run)
  ]);
  yield* await analyse(['gemini'], {}, run => cachedRows('identical prefix for Gemini', run));
  yield* await analyse(['anthropic', 'gemini'], { pauseAfterStage: true }, interrupted);
}
