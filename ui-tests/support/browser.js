const fs = require('node:fs');
const path = require('node:path');

// The headless shell has no window of its own to draw, which saves over a second on each page.
const NAMES = [
  'chromium-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  'chrome'
];

/** An installed Chromium or Chrome, or else Playwright's own if it has been downloaded. */
exports.findBrowser = function findBrowser() {
  const { PATH = '', PROGRAMFILES, LOCALAPPDATA, 'PROGRAMFILES(X86)': programs32 } = process.env;
  return [
    ...NAMES.flatMap(name => PATH.split(path.delimiter).map(folder => path.join(folder, name))),
    '/opt/google/chrome/chrome',
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    '/Applications/Chromium.app/Contents/MacOS/Chromium',
    ...[PROGRAMFILES, programs32, LOCALAPPDATA]
      .filter(Boolean)
      .map(folder => path.join(folder, 'Google', 'Chrome', 'Application', 'chrome.exe')),
    require('@playwright/test').chromium.executablePath()
  ].find(file => fs.statSync(file, { throwIfNoEntry: false })?.isFile());
};
