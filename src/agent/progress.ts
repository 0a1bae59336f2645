import { messageOf } from '../trace/errors';
import { type Metrics, metricsSchema } from '../trace/events';
import { type Stage, STAGES } from '../trace/stages';
import type { RunState } from '../trace/state';
import type { Desk } from './desk';

const MOST_PLOTS = 8;

const validMetrics = metricsSchema.refine(
  ({ metric, test, dummy }) => [test, dummy].every(of => typeof of[metric] === 'number'),
  '"test" and "dummy" need a number under the name that "metric" gives'
);

const LARGEST_JSON = 2 ** 20;

/** The metrics of a modelling stage that has passed the check. */
export async function readMetrics(desk: Desk): Promise<Metrics> {
  const path = `${desk.runDir}/baseline_metrics.json`;
  return metricsSchema.parse(JSON.parse((await desk.files.readText(path, 0, LARGEST_JSON)).text));
}

/** What is wrong with a file's content, if anything. Only its start is read. */
async function contentFault(desk: Desk, name: string): Promise<string | undefined> {
  const limit = name.endsWith('.json') ? LARGEST_JSON : 2 ** 16;
  const { text, next } = await desk.files.readText(`${desk.runDir}/${name}`, 0, limit);
  if (name.endsWith('.json')) {
    try {
      const { error } = validMetrics.safeParse(JSON.parse(text));
      return error?.issues
        .map(issue => `${issue.path.join('.')} ${issue.message}`.trim())
        .join('; ');
    } catch (error) {
      return `it is not valid JSON, in which NaN is not allowed (${messageOf(error)})`;
    }
  }
  const [header = '', ...rows] = text.trim().split(/\r?\n/);
  if (rows.length === 0 && next === null) return 'it has no rows';
  const columns = header.replaceAll('"', '').split(',');
  const needed = name === 'predictions.csv' ? ['row', 'y_true', 'y_pred'] : [];
  const absent = needed.filter(column => !columns.includes(column));
  return absent.length > 0 ? `it lacks the columns ${absent.join(', ')}` : undefined;
}

/** What is missing or invalid among a stage's outputs. */
export async function outputFaults(desk: Desk, stage: Stage): Promise<string[]> {
  const { files } = desk.state();
  const faults: string[] = [];
  for (const name of [...stage.files, stage.report]) {
    if (!files.get(name)?.size) {
      faults.push(`${name} is missing or empty`);
    } else if (/\.(csv|json)$/.test(name)) {
      const fault = await contentFault(desk, name);
      if (fault) faults.push(`${name} is invalid: ${fault}`);
    }
  }
  const plots = [...files.keys()].filter(name => /^eda_.*\.png$/.test(name)).length;
  if (stage.id === 'eda' && (plots === 0 || plots > MOST_PLOTS)) {
    faults.push(`there are ${plots} eda_*.png figures, and there must be 1 to ${MOST_PLOTS}`);
  }
  return faults;
}

function statusOf(state: RunState, stage: Stage): string {
  return state.stages.find(({ id }) => id === stage.id)?.status ?? 'pending';
}

/** The first pipeline stage that has not ended. A run without data files has no pipeline. */
export function nextStage(state: RunState): Stage | undefined {
  if (state.inputs.length === 0) return undefined;
  return STAGES.find(stage => !['done', 'failed'].includes(statusOf(state, stage)));
}

/** The progress check's two files. `invalid` is what kept the current stage from ending. */
export function progressFiles(state: RunState, invalid: readonly string[]): Record<string, string> {
  const having = (...statuses: string[]): string[] =>
    STAGES.filter(stage => statuses.includes(statusOf(state, stage))).map(stage => stage.id);
  const next = nextStage(state);
  const check = {
    completed_stages: having('done'),
    failed_stages: having('failed'),
    missing_stages: having('pending', 'running'),
    invalid_artifacts: invalid,
    next_action: next ? { action: 'run', stage: next.id, skill: next.skill } : { action: 'finish' }
  };
  const rows = STAGES.map(stage => `| ${stage.title} | ${statusOf(state, stage)} |\n`).join('');
  return {
    'progress_check.json': `${JSON.stringify(check, null, 2)}\n`,
    'progress_check_report.md': `# Progress\n\n| Stage | Status |\n|---|---|\n${rows}\nNext: ${next?.title ?? 'nothing'}.\n`
  };
}
