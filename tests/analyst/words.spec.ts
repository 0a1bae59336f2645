import { marked } from 'marked';
import { table } from '../../src/agent/analyst/words';

test('a table renders as one, and its cells stay text', () => {
  const html = marked.parse(table(['Name', 'Value'], [['a | <b>', '-1']]), { async: false });
  expect(html.match(/<t[hd]>.*/g)).toEqual([
    '<th>Name</th>',
    '<th>Value</th>',
    '<td>a | &lt;b&gt;</td>',
    '<td>-1</td>'
  ]);
});
