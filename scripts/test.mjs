// Sets the checkout up, and runs every test: jest, pytest, then the browser tests.
import './setup.mjs';
import fs from 'node:fs';
import { findBrowser } from '../ui-tests/support/browser.js';
import { python, run } from './environment.mjs';

function installBrowser() {
  const release = fs.existsSync('/etc/os-release')
    ? fs.readFileSync('/etc/os-release', 'utf8')
    : '';
  // Not on its derivatives: Ubuntu's package only points to a snap.
  if (process.getuid?.() === 0 && /^ID=debian$/m.test(release)) {
    process.env.DEBIAN_FRONTEND = 'noninteractive';
    run('apt-get', 'update');
    run('apt-get', 'install', '--yes', '--no-install-recommends', 'chromium', 'fonts-dejavu-core');
  } else {
    run('playwright', 'install', 'chromium');
  }
}

if (!findBrowser()) installBrowser();
run('jest');
run(python, '-m', 'pytest');
run('playwright', 'test', '--config', 'ui-tests');
