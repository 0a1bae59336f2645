import { MuseError } from '../../trace/errors';
import { pipelineStage, type StageId } from '../../trace/stages';
import type { Workbench } from '../context';
import { escapeMarkdown } from '../markdown';
import { framingOf, makePlan, type Plan } from './plan';
import { type StageWriter, say } from './stage';
import { writeCleaning } from './stages/cleaning';
import { writeEda } from './stages/eda';
import { writeFeatures } from './stages/features';
import { writeIssues } from './stages/issues';
import { writeModeling } from './stages/modeling';
import { writeObjective } from './stages/objective';
import { writeReport } from './stages/report';
import { reportText } from './words';

const WRITERS: Readonly<Record<StageId, StageWriter>> = {
  objective: writeObjective,
  issues: writeIssues,
  cleaning: writeCleaning,
  eda: writeEda,
  features: writeFeatures,
  modeling: writeModeling,
  report: writeReport
};

/** Drives a run without a model, from the current stage to the last. */
export async function runAnalyst(bench: Workbench): Promise<void> {
  let plan: Plan | undefined;
  for (let id = bench.stage(); id !== undefined; id = bench.stage()) {
    const stage = pipelineStage(id);
    if (!stage) throw new MuseError('A follow-up request needs a model. Set one up and ask again.');
    if (!plan) {
      plan = await makePlan(bench);
      bench.record('agent', { type: 'framing', framing: framingOf(plan) });
    }
    const { summary, findings, report } = await WRITERS[stage.id](bench, plan);
    await bench.report(stage.report, reportText(stage.title, summary, ...report));
    if (stage.id === 'report') say(bench, escapeMarkdown(summary));
    await bench.complete(summary, findings);
  }
}
