// A scripted model that takes any table with a two-class target through the seven stages. Its
// cells really run, and it learns where it is from the request alone, as a model would.
import type { Script, ScriptReply, ScriptRequest } from './provider-server';

type Call = NonNullable<ScriptReply['calls']>[number];

export const addCell = (title: string, source: string): Call => ({
  name: 'add_cell',
  input: { title, source }
});

function cells(read: string, target: string): Record<string, Call[]> {
  return {
    objective: [
      addCell(
        'Read the file',
        `import pandas as pd\n\nraw = ${read}\nTARGET = ${JSON.stringify(target)}\nprint(len(raw), "rows")\nraw.head()`
      ),
      {
        name: 'set_framing',
        input: {
          frame: 'raw',
          target,
          task: 'classification',
          metric: 'roc_auc',
          split: 'stratified',
          excluded: [],
          doubtful: []
        }
      }
    ],
    issues: [addCell('Count missing values', 'print(raw.isna().sum().sum(), "missing values")')],
    cleaning: [
      addCell(
        'Set the test rows aside',
        `from sklearn.model_selection import train_test_split

clean = raw.assign(row=raw.index, split="train")
_, held = train_test_split(clean.index, test_size=0.2, stratify=clean[TARGET], random_state=0)
clean.loc[held, "split"] = "test"
clean.to_csv(RUN_DIR / "data_cleaned.csv", index=False)
print(len(held), "test rows")`
      )
    ],
    eda: [
      addCell(
        'Plot the target',
        `import matplotlib.pyplot as plt

counts = clean.query("split == 'train'")[TARGET].value_counts()
counts.plot.bar(title="Rows in each class", ylabel="Rows")
plt.savefig(RUN_DIR / "eda_target.png")
plt.show()
print(counts.max(), "rows in the larger class")`
      )
    ],
    features: [
      addCell(
        'Choose the numeric columns',
        `features = list(raw.drop(columns=TARGET).select_dtypes("number"))
clean[["row", "split", *features, TARGET]].to_csv(RUN_DIR / "data_engineered.csv", index=False)
print(len(features), "features")`
      )
    ],
    modeling: [
      addCell(
        'Train and score a model',
        `import json

import joblib
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier

train, test = clean.query("split == 'train'"), clean.query("split == 'test'")
model = DecisionTreeClassifier(max_depth=3, random_state=0)
cv = cross_val_score(model, train[features], train[TARGET], scoring="roc_auc")
score = model.fit(train[features], train[TARGET]).predict_proba(test[features])[:, 1]
auc = roc_auc_score(test[TARGET], score)
predictions = test[["row"]].assign(y_true=test[TARGET], y_pred=model.predict(test[features]), y_score=score)
predictions.to_csv(RUN_DIR / "predictions.csv", index=False)
joblib.dump(model, RUN_DIR / "model.joblib")
metrics = dict(
    target=TARGET, task="classification", split="stratified", features=features, excluded={},
    recommended="tree", metric="roc_auc", test={"roc_auc": auc}, dummy={"roc_auc": 0.5},
    cv={"tree": {"mean": cv.mean(), "std": cv.std()}},
)
(RUN_DIR / "baseline_metrics.json").write_text(json.dumps(metrics))
print(f"{auc:.3f} test AUC")`
      )
    ],
    report: [
      addCell(
        'Score a new file',
        `def score_file(path):
    table = pd.read_csv(path)
    if absent := [name for name in features if name not in table]:
        raise ValueError(f"The file lacks {absent}.")
    table["prediction"] = joblib.load(RUN_DIR / "model.joblib").predict(table[features])
    table.to_csv(RUN_DIR / f"scored_{Path(path).stem}.csv", index=False)
    return table


print(f"{auc:.3f} test AUC")`
      )
    ]
  };
}

const REPORTS: Record<string, string> = {
  objective: 'objective_dataset_report.md',
  issues: 'data_issue_report.md',
  cleaning: 'data_cleaning_report.md',
  eda: 'eda_report.md',
  features: 'feature_engineering_report.md',
  modeling: 'baseline_model_report.md',
  report: 'final_report.md'
};

const SENT_BACK = /^(The report cannot be|No cell of this stage|When the user has)/;

const everything = ({ turns }: ScriptRequest) =>
  turns.flatMap(turn => [...turn.results.map(result => result.text), turn.text]).join('\n');

/** The stage that MUSE last named, or undefined once none is left. */
export function stageOf(request: ScriptRequest) {
  const named =
    /(?:The current stage is|Next is stage) "(\w+)"|No stage is left|There are no stages/g;
  return [...everything(request).matchAll(named)].at(-1)?.[1];
}

/** One to look at the file, one to work and one to report in each stage, and the answer. */
export const SCRIPTED_TURNS = 1 + 2 * Object.keys(REPORTS).length + 1;
export const FINAL_ANSWER = 'The analysis is complete.';
export const FOLLOW_UP_ANSWER = 'I counted the rows for you.';
export const PROSE = 'A second model worded this stage.';

export function scriptedAnalysis(target: string): Script {
  return request => {
    if (request.schema?.properties.faults) return { json: { faults: [] } };
    if (request.schema) return { json: { summary: PROSE, findings: [], steps: [] } };
    const stage = stageOf(request);
    const last = request.turns.at(-1)!;
    const refusal = last.results.find(({ text }) => SENT_BACK.test(text))?.text;
    if (refusal) {
      const answers = [...refusal.matchAll(/^- (\S+), on cell/gm)].map(([, warning]) => ({
        name: 'answer_warning',
        input: { warning, reason: 'The script cannot repair it.' }
      }));
      const input = { stage, summary: `Finished ${stage}.`, findings: [] };
      return { calls: [...answers, { name: 'complete_stage', input }] };
    }
    // After compaction, the latest results come in the briefing.
    const ran = /Cell (\w+) ran\.\n(?!.*Next is stage)(.*)/s.exec(
      [...last.results.map(({ text }) => text), last.text].join('\n')
    );
    if (!stage) {
      if (last.text.includes('The user says:') || last.text.includes('There are no stages')) {
        return { calls: [addCell('Count the rows', 'print(len(raw), "rows")')] };
      }
      return { text: ran ? FOLLOW_UP_ANSWER : FINAL_ANSWER };
    }
    const inspected = last.results.find(result => result.name === 'inspect_file')?.text ?? '';
    const read = /^Read it with:\n(.*?)(?:\n\n|$)/s.exec(inspected)?.[1] ?? '';
    if (stage === 'objective' && !read && !ran) {
      const path = JSON.parse(/Data files:\n- (.*)/.exec(request.turns[0].text)![1]);
      return {
        thinking: 'First I need the instructions and the format of the file.',
        calls: [
          { name: 'load_skill', input: { name: 'ds-pipeline' } },
          { name: 'inspect_file', input: { path } }
        ]
      };
    }
    const [, cell_id, shown] = ran ?? [];
    if (!cell_id) {
      return {
        thinking: `Now for the stage ${stage}.`,
        text: 'On to the next step.',
        calls: cells(read, target)[stage]
      };
    }
    const finding = `The output says: ${/^\d.*/m.exec(shown)![0]}.`;
    return {
      thinking: 'The output is as expected.',
      calls: [
        {
          name: 'write_report',
          input: { name: REPORTS[stage], markdown: `# ${stage}\n\n${finding}` }
        },
        {
          name: 'complete_stage',
          input: { stage, summary: `Finished ${stage}.`, findings: [{ text: finding, cell_id }] }
        }
      ]
    };
  };
}
