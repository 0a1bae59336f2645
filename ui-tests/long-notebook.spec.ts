// A notebook whose cards are too many to draw in one go.
import { expect, test } from './support/fixtures';
import { code, markdown } from './support/lab';

const PARTS = 60;
const LEAK = `from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.linear_model import Ridge
X = StandardScaler().fit_transform(df.drop(columns="y"))
X_train, X_test, y_train, y_test = train_test_split(X, df["y"])
Ridge().fit(X_train, y_train).score(X_test, y_test)`;

test('the cards in view follow the slider at once, and the rest can still be found', async ({
  lab
}) => {
  const parts = Array.from({ length: PARTS }, (_, at) => [
    markdown(`## Region ${at}`),
    code(`import pandas as pd\ndf = pd.read_csv("region_${at}.csv", nrows=${7000 + at})`)
  ]);
  lab.writeNotebook('long.ipynb', { cells: [...parts.flat(), code(LEAK)] });
  await lab.open('long.ipynb');
  await expect(lab.cards).toHaveCount(PARTS);

  const watched = await lab.panel.getByRole('slider').evaluateHandle(slider => ({
    firstFrame: new Promise<{ level?: string; inView: boolean }[]>(resolve => {
      const look = () => {
        const view = document.querySelector('.muse-Scroll')!.getBoundingClientRect();
        resolve(
          [...document.querySelectorAll<HTMLElement>('.muse-Card')].map(card => ({
            level: card.dataset.level,
            inView: card.getBoundingClientRect().top < view.bottom
          }))
        );
      };
      slider.addEventListener('input', () => requestAnimationFrame(look), { once: true });
    })
  }));
  await lab.setLevel(4);
  const atOnce = await watched.evaluate(({ firstFrame }) => firstFrame);
  expect(new Set(atOnce.filter(card => card.inView).map(card => card.level))).toEqual(new Set('4'));
  expect(atOnce.at(-1)!.level).not.toBe('4');

  await expect(lab.panel.locator('article[data-level="4"]')).toHaveCount(PARTS);
  await expect(lab.card('Region 50')).toContainText('nrows=7050');

  // The browser skips a card that is far from view, and yet knows its height.
  const far = lab.cards.nth(40);
  const isSkipped = () =>
    far.evaluate(card => !card.firstElementChild!.checkVisibility({ contentVisibilityAuto: true }));
  await expect.poll(isSkipped).toBe(true);
  const height = () => far.evaluate(card => card.clientHeight);
  const skipped = await height();
  await far.scrollIntoViewIfNeeded();
  await expect.poll(isSkipped).toBe(false);
  expect(await height()).toBe(skipped);
  await lab.cards.first().scrollIntoViewIfNeeded();

  // The jump comes while the cards around the warning are still at the earlier level.
  await lab.setLevel(1);
  await expect(lab.panel.locator('article[data-level="1"]')).toHaveCount(PARTS);
  await lab.setLevel(4);
  await lab.command('muse:next-warning');
  await expect(lab.panel.locator('article[data-level="4"]')).toHaveCount(PARTS);
  const warnings = lab.card(`Region ${PARTS - 1}`).getByRole('group', { name: 'Warnings' });
  await expect(warnings).toBeInViewport();
  await expect(warnings.locator(':focus')).toHaveCount(1);

  // Under the pointer, the warnings reach beyond their card and are not cut off there.
  await lab.page.keyboard.press('Escape');
  await lab.setLevel(1);
  await expect(lab.panel.locator('article[data-level="1"]')).toHaveCount(PARTS);
  await lab.cards.last().locator('.muse-Badge').hover();
  await expect(warnings).toHaveAttribute('data-place', /above|below/);
  await expect(warnings).toBeInViewport({ ratio: 0.5 });
});
