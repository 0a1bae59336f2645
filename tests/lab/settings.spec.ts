import schema from '../../schema/plugin.json';
import { RULES } from '../../src/monitor/rules';

it('has a box for every rule in the settings, under its title', () => {
  expect(schema.properties.rulesOff.properties).toEqual(
    Object.fromEntries(
      RULES.map(({ id, title }) => [id, { title, type: 'boolean', default: false }])
    )
  );
});
