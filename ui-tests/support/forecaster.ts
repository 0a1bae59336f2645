// A scripted model for the demand forecast. Every number and id in its replies is read from what
// MUSE sent it.
import { pipelineStage } from '../../src/trace/stages';
import type { Script, ScriptReply, ScriptRequest } from '../../tests/support/provider-server';
import { addCell, stageOf } from '../../tests/support/scripted-analysis';
import { DROPNA, WORK, type Shown } from './demand';

const FRAMING = {
  frame: 'raw',
  target: 'sales',
  task: 'regression',
  metric: 'r2',
  split: 'time',
  time: 'week',
  excluded: [],
  doubtful: []
};

const SEASON_BY_SERIES = `by_month = past.groupby(["item", "store", past["week"].dt.month])["sales"].transform("mean")
series = [past["item"], past["store"]]
share = by_month.groupby(series).var() / past["sales"].groupby(series).var()
print("Seasonal:", (share > 0.5).sum())
print("Not seasonal:", (share <= 0.5).sum(), *share[share <= 0.5].index.unique("item"))`;

const resultsIn = ({ turns }: ScriptRequest) =>
  turns.flatMap(({ results }) => results.map(({ text }) => text)).join('\n');

const shownIn =
  (request: ScriptRequest): Shown =>
  label =>
    [...resultsIn(request).matchAll(new RegExp(`^${label}: (.*)`, 'gm'))].at(-1)![1];

/** The record of the notebook and the user's words, if this request is a question. */
export function questionIn({ turns }: ScriptRequest) {
  const [record, text] = turns[0].text.split(/\s*The user asks:\n/);
  return text === undefined ? undefined : { text, record: JSON.parse(record) };
}

function answer(request: ScriptRequest): ScriptReply {
  const { text, record } = questionIn(request)!;
  const cell = record.cells.find(({ type }: any) => type === 'code')?.id;
  if (text.includes('R²')) {
    return {
      text: `R² is the share of the ups and downs in sales that the forecast accounts for: 1 is perfect, and 0 is no better than guessing the average. [The report](file:final_report.md) recommends the forest for it.`
    };
  }
  if (text.includes('line')) {
    return {
      text: `[This line](cell:${cell}) removes every row that has an empty value, which includes each series' first year.`
    };
  }
  if (request.turns.length === 1) {
    const input = { title: 'Measure the season in each series', code: SEASON_BY_SERIES };
    return { calls: [{ name: 'run_scratch', input }] };
  }
  const shown = shownIn(request);
  const [flat, items] = shown('Not seasonal').split(' ');
  return {
    text: `No. [The overall season](cell:${cell}) is clear in ${shown('Seasonal')} series, but the ${flat} for ${items} are mostly noise.`
  };
}

function work(request: ScriptRequest): ScriptReply {
  const stage = stageOf(request);
  if (!stage) return { text: 'The forecast is ready.' };
  const { title, source, summary } = WORK[stage];
  const last = request.turns.at(-1)!;
  if (last.results.some(({ name }) => name.endsWith('_cell'))) {
    const { title, report } = pipelineStage(stage)!;
    const said = summary(shownIn(request));
    return {
      calls: [
        { name: 'write_report', input: { name: report, markdown: `# ${title}\n\n${said}` } },
        { name: 'complete_stage', input: { stage, summary: said, findings: [] } }
      ]
    };
  }
  const flawed = /warning, on line \d+ of cell \d+ \(id (\w+)\).*partial history/s.exec(last.text);
  if (flawed) {
    const input = { cell_id: flawed[1], source: source.replace(`${DROPNA}\n`, '') };
    return { calls: [{ name: 'edit_cell', input }] };
  }
  const framing = stage === 'objective' ? [{ name: 'set_framing', input: FRAMING }] : [];
  return { calls: [addCell(title, source), ...framing] };
}

/** As a judge it finds no fault, and as a writer it leaves the cards as they are. */
export const forecaster: Script = request => {
  if (request.schema?.properties.faults) return { json: { faults: [] } };
  if (request.schema) return { json: { summary: '', findings: [], steps: [] } };
  return questionIn(request) ? answer(request) : work(request);
};
