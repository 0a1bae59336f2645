import fc from 'fast-check';
import { inItsLine, selectionOf } from '../../src/lab/selection';

/** Selects from « to » in a piece of HTML. */
function select(html: string) {
  const root = document.createElement('div');
  root.innerHTML = html;
  // JupyterLab's test setup puts a stub in the place of Range.
  const range = Document.prototype.createRange.call(document);
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode as Text;
    for (const sign of '«»') {
      const at = node.data.indexOf(sign);
      if (at < 0) continue;
      node.deleteData(at, 1);
      if (sign === '«') range.setStart(node, at);
      else range.setEnd(node, at);
    }
  }
  return selectionOf(range);
}

it.each([
  ['<pre>MAE 3\nR2:  «0.69» (test)\nnext</pre>', 'R2:  ', '0.69', ' (test)'],
  ['<p>No.</p><p>The\n<b>R²</b> is<em>« 0.69»</em>.<br>More</p>', 'The R² is ', '0.69', '.'],
  ['<h2>AUC 0.«8»1<a class="jp-InternalAnchorLink">¶</a></h2>', 'AUC 0.', '8', '1'],
  ['<ul><li>«It is 5</li><li>»Next</li></ul>', '', 'It is 5', '']
])('reads the selection in %s with its line', (html, before, text, after) => {
  expect(select(html)).toEqual({ before, text, after });
});

it('names the column, also where a row label spans rows and a heading spans columns', () => {
  const selection = select(`<table><thead>
    <tr><th></th><th></th><th colspan=2>test</th></tr>
    <tr><th></th><th></th><th>r2</th><th>mae</th></tr></thead><tbody>
    <tr><th rowspan=2>north</th><th>ridge</th><td>0.5</td><td>4</td></tr>
    <tr> <th>forest</th> <td>«0.69»</td> <td>3</td></tr></tbody></table>`);
  expect(selection).toEqual({ before: ' forest\t', text: '0.69', after: '\t3', column: 'test r2' });
});

it('takes blank space for no selection', () => {
  expect(select('<p>a«  »b</p>')).toBeUndefined();
});

it('always gives a piece of the text as it stands', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '1', ' ', '\n') });
  const property = fc.property(text, text, text, (before, selected, after) => {
    const found = inItsLine(before, selected, after);
    expect(found?.text ?? '').toBe(selected.trim());
    if (!found) return;
    expect(`\n${before}${selected}${after}\n`).toContain(
      `\n${found.before}${found.text}${found.after}\n`
    );
  });
  fc.assert(property, { seed: 1 });
});
