import { pipelineStage } from '../../../trace/stages';
import { fact } from '../../evidence';
import type { Rule } from '../../rule';
import { endedStages } from './stages';

export const prematureTermination: Rule = {
  id: 'premature-termination',
  title: 'A stage ended without its results',
  severities: ['medium'],
  sources: ['run'],
  why: 'The later stages and the final report were made without something that they should rest on.',
  firesWhen: 'A stage is over and one of the files that it must leave is missing.',
  quietWhen:
    'The stage is still running, or a cell that failed or an earlier stage already explains it.',
  check(subject) {
    const stages = endedStages(subject);
    return subject.runs.flatMap(run => {
      const own = stages.filter(ended => ended.run === run);
      for (const { stage, cells, last } of own) {
        const expected = stage.unneeded ? undefined : pipelineStage(stage.id);
        const missing = expected
          ? [...expected.files, expected.report].filter(name => !run.state.files.get(name)?.size)
          : [];
        if (missing.length === 0) continue;
        if (cells.some(cell => cell.outputs.some(output => output.output_type === 'error'))) break;
        return {
          severity: 'medium',
          cellId: last.id,
          line: 1,
          message: `“${stage.title}” ended without ${missing.join(' and ')}, so what follows it may be incomplete.`,
          evidence: [fact(stage.summary || 'The stage gave no summary.', { cellId: last.id })],
          repairs: ['Resume the analysis, which does this stage and the later ones again.']
        } as const;
      }
      return [];
    });
  }
};
