import { call, inTurn, useAgent } from '../support/agent';
import { addCell } from '../support/scripted-analysis';
import { answering } from '../verify/verifying';

const { agent, play } = useAgent();
const end = (stage: string, more = {}) =>
  call('complete_stage', { stage, summary: 'Ended.', findings: [], ...more });
const write = (name: string, markdown = 'Fine.') => call('write_report', { name, markdown });
const unneeded = { unneeded: true };
const READ = addCell('Read', 'import pandas as pd\ndf = pd.read_csv("customers.csv")');
const errors = () => agent.results().flatMap(({ text, isError }) => (isError ? text : []));

it('answers a question that needs no model, and verifies the groups’ figures', async () => {
  const plot = `import matplotlib.pyplot as plt
df.groupby("left").months.mean().plot.bar()
plt.savefig(RUN_DIR / "eda_months.png")
print(df.groupby("left").months.mean().round(2).to_dict())`;
  const page = await play(
    inTurn(
      {
        calls: [
          ...[READ, write('objective_dataset_report.md'), end('objective')],
          ...[write('data_issue_report.md'), end('issues', unneeded)]
        ]
      },
      {
        calls: [
          end('issues'),
          addCell('Save', 'df.to_csv(RUN_DIR / "data_cleaned.csv", index=False)'),
          ...[write('data_cleaning_report.md'), end('cleaning'), addCell('Compare', plot)]
        ]
      },
      ({ turns }) => {
        const [no, yes] = turns
          .at(-1)!
          .results.at(-1)!
          .text.match(/(?<=': )[\d.]+/g)!;
        const report = `They stay.\n\n“months” averages ${yes} where “left” is “yes”, against ${Number(no) + 1} where it is “no”.`;
        const rest = [end('features', unneeded), end('modeling', unneeded)];
        return {
          calls: [
            write('eda_report.md'),
            end('eda'),
            ...rest,
            write('final_report.md', report),
            end('report')
          ]
        };
      }
    )
  );
  expect(errors()).toEqual([expect.stringContaining('Only features and modeling')]);
  const statuses = () => page.run().state.stages.map(({ status }) => status);
  expect(statuses()).toEqual(Array(7).fill('done'));
  const { session } = page;
  expect(session.view.checks.warnings.map(({ rule }) => rule)).not.toContain(
    'premature-termination'
  );
  const { verdicts } = await answering(session, () => session.inquiry.verifyEverything());
  expect(verdicts).toEqual(['passed', 'failed']);

  const { seq } = page.run().state.stages.at(-1)!;
  await session.resume();
  expect(page.run().state.stages.at(-1)).toMatchObject({ seq, status: 'done' });
});

it('does not pass over the model of a target that the user was shown', async () => {
  const framing = { frame: 'df', target: 'left', task: 'classification', metric: 'roc_auc' };
  const frame = call('set_framing', { ...framing, split: 'random', excluded: [], doubtful: [] });
  const skip = ['objective', 'issues', 'cleaning', 'eda'].flatMap(stage =>
    Array(2).fill(end(stage, { impossible: true }))
  );
  await play(inTurn({ calls: [READ, frame, ...skip, end('features', unneeded)] }));
  expect(errors()).toEqual([expect.stringContaining('expects a prediction of "left"')]);
});
