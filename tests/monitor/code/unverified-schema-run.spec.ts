import { unverifiedSchema } from '../../../src/monitor/rules/code/unverified-schema';
import { notebook, onKernel } from '../evaluation/cases';

const after = (step: string) =>
  notebook('df = pd.DataFrame({"Age": range(50), "Town": "a"})', step);

onKernel(unverifiedSchema, {
  fires: {
    'a rename that finds nothing': [
      after('df = df.rename(columns={"age": "years"})'),
      'df =',
      '“age”'
    ],
    'a drop that finds nothing': [
      after('df = df.drop(columns=["town"], errors="ignore")'),
      'df =',
      '“town”'
    ]
  },
  quiet: {
    'a rename that works': after('df = df.rename(columns={"Age": "years"})'),
    'a rename into another table': after('other = df.rename(columns={"Age": "years"})'),
    'a drop that works': after('df = df.drop(columns=["Town"], errors="ignore")')
  }
});
