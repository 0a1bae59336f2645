import { missingJudgement } from '../../src/run/monitor';

const QUOTA = 'You have used up your allowance.';
const GAP = 'A model could not review “Objective”, so only the rules checked that.';

it.each([
  [undefined, `${GAP} ${QUOTA}`],
  ['The kernel stopped.', `${GAP} ${QUOTA}`],
  [QUOTA, GAP]
])('names the cause of a missing review once, when the run says: %s', (statusMessage, message) => {
  const stages = [{ title: 'Objective', status: 'done', judgement: { failure: QUOTA } }];
  expect(missingJudgement({ state: { stages, statusMessage } } as any)).toEqual([{ message }]);
});
