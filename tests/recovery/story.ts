// What a model does in a run of tiny cells: seven stages, a revision and a follow-up. Every cell
// adds to the list `done` and prints it, so one that ran twice or never shows in all later outputs.
import { STAGES } from '../../src/trace/stages';
import type { Notebook } from '../../src/workspace/notebook';
import { call } from '../support/agent';
import type { ScriptReply } from '../support/provider-server';
import { addCell } from '../support/scripted-analysis';

export const MESSAGES = ['Use another model', 'Add a footnote'];

const METRICS = {
  target: 'left',
  task: 'classification',
  split: 'random',
  features: ['months'],
  excluded: {},
  recommended: 'tree',
  metric: 'accuracy',
  test: { accuracy: 0.7 },
  dummy: { accuracy: 0.5 },
  cv: {}
};

const source = (word: string, files: readonly string[] = []) =>
  [
    `done.append("${word}")`,
    ...files.map(name => {
      const text = name.endsWith('.json') ? JSON.stringify(METRICS) : `row,y_true,y_pred\n${word}`;
      return `(RUN_DIR / "${name}").write_text(${JSON.stringify(text)})`;
    }),
    'print(done)'
  ].join('\n');

function stage({ id, files, report }: (typeof STAGES)[number], word: string = id) {
  const scoring = id === 'report' ? 'def score_file(path): ...\n' : '';
  return {
    calls: [
      addCell(`Do ${id}`, scoring + source(word, id === 'eda' ? ['eda_plot.png'] : files)),
      call('write_report', { name: report, markdown: `# On ${word}\n\nThe accuracy is 0.7.` }),
      call('complete_stage', { stage: id, summary: `Finished ${word}.`, findings: [] })
    ]
  };
}

type Turn = ScriptReply | ((idOf: (title: string) => string) => ScriptReply);

const TURNS: Turn[] = [
  {
    calls: [
      addCell('Begin', 'done = []'),
      addCell('Broken', 'done.apend(1)'),
      addCell('Skipped', source('skipped'))
    ]
  },
  idOf => ({
    calls: [
      call('edit_cell', { cell_id: idOf('Broken'), source: source('mended') }),
      addCell('Spare', 'print(len(done))')
    ]
  }),
  idOf => ({
    calls: [
      call('delete_cell', { cell_id: idOf('Spare') }),
      call('add_cell', { title: 'Remark', type: 'markdown', source: 'A remark' }),
      call('complete_stage', { stage: 'objective', summary: 'Too early.', findings: [] })
    ]
  }),
  ...STAGES.map(one => stage(one)),
  {},
  { calls: [call('revise_stage', { stage: 'modeling', intent: MESSAGES[0] })] },
  ...STAGES.slice(-2).map(one => stage(one, `${one.id} again`)),
  {},
  { calls: [addCell('Footnote', source('footnote', ['footnote.txt']))] },
  {}
];
export const LENGTH = TURNS.length;

export function turn(number: number, notebook: Notebook): ScriptReply {
  const idOf = (title: string) => notebook.cells().find(cell => cell.muse?.title === title)!.id;
  const reply = TURNS[number];
  return { ...(typeof reply === 'function' ? reply(idOf) : reply), text: `Turn ${number}` };
}
