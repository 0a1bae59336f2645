// The panel in Chromium: a stage's end, the slider, typing, streaming, and reopening a long run.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { temporaryFolder } from '../support/bundle.mjs';
import { startBrowser, ui } from '../support/lab.mjs';
import { writeLongRun } from '../support/long-run.mjs';
import { watchScreen } from '../support/page-timing.mjs';
import {
  allAt,
  expect,
  firstEditor,
  models,
  open,
  roundTrip,
  slide,
  stageEnd,
  stream,
  type
} from '../support/panel-use.mjs';
import { inTurns, median } from '../support/timing.mjs';

const LONG_TASK_MS = 50;

/** The same JupyterLab, with MUSE's extension switched off. */
function startWithoutMuse() {
  const config = temporaryFolder();
  ui.writeJson(path.join(config, 'labconfig', 'page_config.json'), {
    disabledExtensions: { 'jupyterlab-muse': true }
  });
  return ui.startLab({ JUPYTER_CONFIG_DIR: config });
}

export default async function* panel({ quick }) {
  const rounds = quick ? 1 : 3;
  const provider = await models.startProviderServer(() => ({ text: '' }), {
    providers: ['anthropic']
  });
  const [browser, withMuse, without] = await Promise.all([
    startBrowser(),
    ui.startLab(provider.env),
    startWithoutMuse()
  ]);
  let current;
  /** One page at a time, each with an empty cache, so that none takes time from another. */
  const visit = async server => {
    await current?.page.close();
    await current?.server.stopKernels();
    current = new ui.Lab(await browser.newPage(), server, 'work');
    await watchScreen(current.page);
    await current.goto();
    if (server === withMuse) await current.showPanel();
    else await expect(current.page.getByRole('tab', { name: 'MUSE' })).toHaveCount(0);
    return current;
  };
  const row = (name, value, baseline, met) => ({ name, value, baseline, unit: 'ms', met });

  try {
    let lab = await visit(without);
    lab.writeNotebook('trivial.ipynb');
    await open(lab, 'trivial');
    const trips = [];
    while (trips.length < 9) trips.push(await roundTrip(lab));
    const plainFolder = lab.file('');

    lab = await visit(withMuse);
    const short = await writeLongRun(lab, 'short', 30);
    const long = await writeLongRun(lab, 'long', 1000);
    fs.copyFileSync(lab.file('long.ipynb'), path.join(plainFolder, 'long.ipynb'));
    lab.writeNotebook('stages.ipynb', { cells: [ui.code('import pandas as pd')] });
    await open(lab, 'stages', 1);
    const ends = [];
    while (ends.length < rounds + 2) ends.push(await stageEnd(lab, provider, ends.length));
    const [end, trip] = [median(ends.map(({ fromEnd }) => fromEnd)), median(trips)];
    const isPrompt = end <= Math.max(3 * trip, 100);
    yield row('Stage end to card and warning, against a trivial cell', end, trip, isPrompt);
    const fromReply = median(ends.map(({ fromReply }) => fromReply));
    yield row("The same, from the model's last word", fromReply, trip, isPrompt);

    const use = async lab => {
      await expect(lab.panel.getByRole('button', { name: /trust/i })).toHaveCount(0);
      const slider = await slide(lab);
      await lab.setLevel(2);
      await allAt(lab, 2);
      return {
        slider,
        chat: await type(lab, lab.box),
        cell: await type(lab, firstEditor(lab)),
        agent: await stream(lab, provider, 'agent'),
        answer: await stream(lab, provider, 'muse')
      };
    };
    await lab.command('application:close-all');
    await open(lab, 'short', short.cards);
    const few = await use(lab);

    const shown = [];
    let plainTyping;
    const opening = await inTurns(rounds, {
      without: async round => {
        lab = await visit(without);
        const { usable } = await open(lab, 'long');
        if (round === 0) plainTyping = await type(lab, firstEditor(lab));
        return usable;
      },
      withMuse: async () => {
        lab = await visit(withMuse);
        const times = await open(lab, 'long', long.cards);
        shown.push(times.shown);
        return times.usable;
      }
    });
    const many = await use(lab);
    assert.deepEqual(provider.violations, []);

    const isSmooth = many.slider <= 2 * few.slider;
    yield row('Slider at 1,000 cells, against 30 cells', many.slider, few.slider, isSmooth);
    for (const [doing, value, baseline] of [
      ['typing in a cell, against the same without MUSE', many.cell, plainTyping],
      ['typing in the chat, against 30 cells', many.chat, few.chat],
      ["the agent's reply streams, against 30 cells", many.agent, few.agent],
      ['an answer streams, against 30 cells', many.answer, few.answer]
    ]) {
      const name = `Longest task at 1,000 cells while ${doing}`;
      yield row(name, value, baseline, value <= LONG_TASK_MS);
    }
    for (const [until, value] of [
      ['the notebook shows', opening.withMuse],
      ['its cards and warnings show', median(shown)]
    ]) {
      const name = `Reopening 1,000 cells until ${until}, against the notebook without MUSE`;
      yield row(name, value, opening.without, value <= 1.1 * opening.without);
    }
  } finally {
    await browser.close();
    await Promise.all([withMuse.stop(), without.stop(), provider.close()]);
  }
}
