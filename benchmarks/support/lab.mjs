// JupyterLab and Chromium, as the browser tests start them.
import { chromium } from '@playwright/test';
import { load } from './bundle.mjs';

/** All that `ui-tests/support/` has for a server, a page and the mouse. */
export const ui = await load(
  'ui-tests/support/server',
  'ui-tests/support/lab',
  'ui-tests/support/pointer',
  'benchmarks/support/browser-settings.mjs'
);

/** A browser that reaches nothing but this machine. `newPage` gives one with an empty cache. */
export async function startBrowser() {
  const { launchOptions, locale, viewport } = ui.config.use;
  const browser = await chromium.launch(launchOptions);
  return { newPage: () => browser.newPage({ locale, viewport }), close: () => browser.close() };
}
