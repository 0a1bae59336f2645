import { defineConfig } from '@playwright/test';
import { findBrowser } from './support/browser';

export default defineConfig({
  outputDir: '../test-results',
  reporter: 'list',
  workers: 2,
  timeout: 240_000,
  expect: { timeout: 30_000 },
  forbidOnly: true,
  // The hub's long tests would otherwise come last, with one worker idle.
  projects: [
    { name: 'hub', testMatch: 'hub.spec.ts' },
    { name: 'lab', testIgnore: 'hub.spec.ts' },
    ...(process.env.MUSE_SHOTS ? [{ name: 'pictures', testMatch: '*.pictures.ts' }] : [])
  ],
  use: {
    actionTimeout: 30_000,
    // With no GPU, drawing a spinner takes cores from the kernel.
    contextOptions: { reducedMotion: 'reduce' },
    locale: 'en-US',
    viewport: { width: 1440, height: 900 },
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: findBrowser(),
      args: [
        '--disable-background-networking',
        '--disable-component-update',
        '--disable-gpu',
        '--no-proxy-server',
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'
      ]
    }
  }
});
