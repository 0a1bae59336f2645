// Things that a person does in JupyterLab, each with the milliseconds that they wait or feel.
/* global document, jupyterapp, onScreen */
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect as briefly } from '@playwright/test';
import { load } from './bundle.mjs';
import { longestTask } from './page-timing.mjs';

export const expect = briefly.configure({ timeout: 60_000 });
export const models = await load(
  'tests/support/provider-server',
  'tests/support/scripted-analysis'
);
const now = () => performance.timeOrigin + performance.now();

function gate() {
  let open;
  return { opened: new Promise(resolve => (open = resolve)), open };
}

/** Opens a notebook. Gives the milliseconds until its first cell shows, and until its cards do. */
export async function open(lab, name, cards = 0) {
  const times = await lab.page.evaluate(
    async ([path, cards]) => {
      const start = performance.timeOrigin + performance.now();
      const panel = await jupyterapp.commands.execute('docmanager:open', { path });
      await panel.revealed;
      const usable = await onScreen(() => panel.node.querySelector('.jp-Cell')?.offsetHeight);
      const shown = await onScreen(() => document.querySelectorAll('.muse-Card').length === cards);
      return { usable: usable - start, shown: shown - start };
    },
    [`${lab.folder}/${name}.ipynb`, cards]
  );
  await lab.kernelIdle();
  return times;
}

export const roundTrip = lab =>
  lab.page.evaluate(async () => {
    const { content } = jupyterapp.shell.currentWidget;
    const number = String(Math.round(1e9 * Math.random()));
    content.activeCell.model.sharedModel.setSource(number);
    await onScreen(() => true);
    const start = performance.timeOrigin + performance.now();
    void jupyterapp.commands.execute('notebook:run-cell');
    const shown = () => content.node.querySelector('.jp-OutputArea-output')?.textContent === number;
    return (await onScreen(shown)) - start;
  });

/** Sends a request, and agrees to the model if that is asked. */
async function request(lab, text, isTaken) {
  await lab.request(text);
  await expect(async () => {
    if (await lab.button('Continue').isVisible()) await lab.button('Continue').click();
    assert(isTaken());
  }).toPass({ intervals: [100], timeout: 60_000 });
}

/** Until a stage that loses half its rows has its card and warning, in `stages.ipynb`. */
export async function stageEnd(lab, provider, round) {
  const summary = `The blanks of table ${round} are gone.`;
  const source = `import pandas as pd
t${round} = pd.DataFrame({"a": [1, None] * 500, "b": range(1000)})
t${round} = t${round}.dropna()`;
  const [second, mayEnd] = [models.scriptedAnalysis('a'), gate()];
  let [replies, ended] = [0];
  provider.script = async asked => {
    if (asked.schema) return second(asked);
    if (replies++ === 0)
      return { calls: [{ name: 'add_cell', input: { title: 'Clean', source } }] };
    await mayEnd.opened;
    ended = now();
    return { text: summary };
  };
  await request(lab, `Clean table ${round}`, () => replies > 1);
  const card = lab.card(`Clean table ${round}`);
  await expect(card).toHaveAttribute('data-status', 'running');
  const shown = card.evaluate(card =>
    onScreen(() => card.dataset.status === 'done' && card.querySelector('.muse-Badge'))
  );
  await sleep(200);
  mayEnd.open();
  const drawn = await shown;
  await lab.finished();
  const events = lab
    .read('stages.muse/trace.jsonl')
    .trim()
    .split('\n')
    .map(line => JSON.parse(line));
  const { time, summary: recorded } = events.findLast(({ type }) => type === 'stage-completed');
  assert.equal(recorded, summary);
  return { fromEnd: drawn - time, fromReply: drawn - ended };
}

/** Every card is at this level, in view or not. */
export const allAt = (lab, level) =>
  expect(lab.panel.locator(`.muse-Card:not([data-level="${level}"])`)).toHaveCount(0);

/** The mean time from a key to the frame in which all cards in view have followed, up and down. */
export async function slide(lab) {
  const slider = lab.panel.getByRole('slider');
  await lab.setLevel(1);
  await allAt(lab, 1);
  await lab.panel.locator('.muse-Card').evaluateAll(all => all[all.length >> 1].scrollIntoView());
  await slider.focus();
  let total = 0;
  for (const [key, levels] of Object.entries({
    ArrowRight: [2, 3, 4, 5],
    ArrowLeft: [4, 3, 2, 1]
  })) {
    for (const level of levels) {
      await slider.evaluate((slider, level) => {
        const view = document.querySelector('#muse-panel .muse-Scroll').getBoundingClientRect();
        const follows = () =>
          [...document.querySelectorAll(`.muse-Card:not([data-level="${level}"])`)]
            .map(card => card.getBoundingClientRect())
            .every(({ top, bottom }) => bottom <= view.top || top >= view.bottom);
        globalThis.moved = new Promise(resolve =>
          slider.addEventListener(
            'keydown',
            async ({ timeStamp }) =>
              resolve((await onScreen(follows)) - performance.timeOrigin - timeStamp),
            { once: true }
          )
        );
      }, level);
      await lab.page.keyboard.press(key);
      const one = await lab.page.evaluate(() => globalThis.moved);
      total += one;
      await sleep(150);
    }
    // The way down starts with the most on the page.
    await allAt(lab, levels.at(-1));
  }
  return total / 8;
}

/** Types three words with pauses in which the checks start, so that keys also arrive during one. */
export async function type(lab, field) {
  await field.click();
  await lab.page.keyboard.press('ControlOrMeta+End');
  await sleep(500);
  const longest = await longestTask(lab.page, async () => {
    for (const word of ['_total', ' = rows', '.sum']) {
      await lab.page.keyboard.type(word, { delay: 60 });
      await sleep(450);
    }
    await sleep(500);
  });
  assert.match(await field.evaluate(node => node.value ?? node.textContent), /_total = rows\.sum$/);
  return longest;
}

export const firstEditor = lab => lab.notebook.locator('.jp-CodeCell .cm-content').first();

/** The longest task while the agent's reply, or the answer to a question, comes in word by word. */
export async function stream(lab, provider, to) {
  const mark = `So much from the ${to}.`;
  const text = `${'The **first** model did better on the rows that were set aside. '.repeat(30)}${mark}`;
  const mayStart = gate();
  let isAsked = false;
  provider.script = async () => {
    isAsked = true;
    await mayStart.opened;
    return { text: text + ' That is all.'.repeat(9), trickle: { pieces: 120, pauseMs: 15 } };
  };
  if (to === 'agent') await request(lab, 'Which model is better?', () => isAsked);
  else {
    await lab.box.fill('Why is it better?');
    await lab.box.press('Enter');
    await expect(async () => {
      if (await lab.button('Allow').isVisible()) await lab.button('Allow').click();
      assert(isAsked);
    }).toPass({ intervals: [100], timeout: 60_000 });
  }
  await sleep(1000);
  const longest = await longestTask(lab.page, () => {
    mayStart.open();
    // On a busy machine, the agent's reply may reach the chat before its stream shows the mark.
    const places = '.muse-Activity-stream, .muse-Chat-log > ol > li:last-child';
    return lab.page.evaluate(
      ([places, mark]) =>
        onScreen(() =>
          [...document.querySelectorAll(places)].some(one => one.textContent.includes(mark))
        ),
      [places, mark]
    );
  });
  await lab.finished();
  await expect(lab.chat.locator('[aria-busy=true]')).toHaveCount(0);
  return longest;
}
