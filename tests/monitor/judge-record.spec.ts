import { scoringSource } from '../../src/agent/scoring';
import { measuredForJudge } from '../../src/monitor/judge-measured';
import { ownSource } from '../../src/summary/content';

it("gives the judge a cell's own calls, and of a library's only the splits", () => {
  const own = { line: 1, method: 'predict' };
  const inner = { line: 2, within: 'permutation_importance' };
  const measured = { uses: [inner, own], metrics: [inner], splits: [inner], partial: true };
  expect(measuredForJudge(measured as any)).toEqual({
    uses: [own],
    splits: [inner],
    partial: true
  });
  expect(measuredForJudge({ uses: [inner] } as any)).toBeUndefined();
});

it("leaves MUSE's own code out of a scoring cell, and keeps its author's", () => {
  const predict = 'def predict_rows(rows):\n    return rows * 2';
  const table: any = { rows: 1, columns: [], style: { encoding: 'utf-8' } };
  const shown = ownSource({ source: scoringSource({ table, used: [], predict }) });
  expect(shown).toContain(predict);
  expect(shown).toContain('\nif NEW_FILE:');
  expect(shown.length).toBeLessThan(600);
  const byHand = 'def score_file(path):\n    return predict(read(path))\n';
  expect(ownSource({ source: byHand })).toBe(byHand);
});
