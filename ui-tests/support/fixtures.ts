import { test as base, expect, type Page } from '@playwright/test';
import { startProviderServer, type ProviderServer } from '../../tests/support/provider-server';
import { Lab } from './lab';
import { startLab, type LabServer } from './server';

async function withLab(page: Page, server: LabServer, use: (lab: Lab) => Promise<void>) {
  const errors: string[] = [];
  page.on('pageerror', ({ stack = '' }) => stack.includes('jupyterlab-muse') && errors.push(stack));
  await use(new Lab(page, server));
  for (const open of page.context().pages()) await open.close();
  await server.stopKernels();
  expect(errors).toEqual([]);
}

/** `lab` has no key. `modelLab` reaches `provider`, whose script each test sets. */
export const test = base.extend<
  { lab: Lab; modelLab: Lab },
  { plainServer: LabServer; keyedServer: LabServer; provider: ProviderServer }
>({
  plainServer: [
    // Playwright reads a fixture's needs from this pattern.
    // eslint-disable-next-line no-empty-pattern
    async ({}, use) => {
      const server = await startLab();
      await use(server);
      await server.stop();
    },
    { scope: 'worker' }
  ],
  provider: [
    // eslint-disable-next-line no-empty-pattern
    async ({}, use) => {
      const provider = await startProviderServer(() => ({ text: 'No script was set.' }));
      await use(provider);
      await provider.close();
    },
    { scope: 'worker' }
  ],
  keyedServer: [
    async ({ provider }, use) => {
      const server = await startLab(provider.env);
      await use(server);
      await server.stop();
    },
    { scope: 'worker' }
  ],
  lab: ({ page, plainServer }, use) => withLab(page, plainServer, use),
  modelLab: async ({ page, keyedServer, provider }, use) => {
    provider.requests.length = provider.violations.length = 0;
    await withLab(page, keyedServer, use);
    expect(provider.violations).toEqual([]);
  }
});

export { expect };
