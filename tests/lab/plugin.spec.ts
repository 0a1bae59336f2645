import { jupyterlab } from '../../package.json';
import plugin from '../../src/lab';

it("replaces none of JupyterLab's services or plugins", () => {
  expect(plugin.id).toMatch(/^jupyterlab-muse:/);
  expect(plugin.provides).toBeUndefined();
  expect(jupyterlab).not.toHaveProperty('disabledExtensions');
});
