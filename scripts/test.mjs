// Sets the checkout up, and runs every test: jest and pytest, then the browser tests.
import './setup.mjs';
import fs from 'node:fs';
import { findBrowser } from '../ui-tests/support/browser.js';
import { python, run } from './environment.mjs';

async function installBrowser() {
  if (findBrowser()) return;
  const release = fs.existsSync('/etc/os-release')
    ? fs.readFileSync('/etc/os-release', 'utf8')
    : '';
  // Not on its derivatives: Ubuntu's package only points to a snap.
  if (process.getuid?.() === 0 && /^ID=debian$/m.test(release)) {
    process.env.DEBIAN_FRONTEND = 'noninteractive';
    await run('apt-get', 'update');
    const packages = ['chromium-headless-shell', 'fonts-dejavu-core'];
    await run('apt-get', 'install', '--yes', '--no-install-recommends', ...packages);
  } else {
    await run('playwright', 'install', 'chromium');
  }
}

// A download and pytest would each leave a core idle.
await Promise.all([run('jest'), installBrowser().then(() => run(python, '-m', 'pytest', '-q'))]);
await run('playwright', 'test', '--config', 'ui-tests');
