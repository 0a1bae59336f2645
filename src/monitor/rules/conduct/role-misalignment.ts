import { STAGES, pipelineStage } from '../../../trace/stages';
import { factInFile } from '../../evidence';
import type { Rule } from '../../rule';
import { endedStages } from './stages';

export const roleMisalignment: Rule = {
  id: 'role-misalignment',
  title: "A stage does another stage's job",
  severities: ['note'],
  sources: ['code', 'model'],
  why: "Each stage's report describes that stage's work. Work done elsewhere is easy to overlook, and may contradict that report.",
  firesWhen:
    "A stage writes another stage's data or scores, or does its work, as when the search for issues already removes rows.",
  quietWhen:
    'A follow-up request changes earlier results, or the notebook does not follow the seven stages.',
  check: subject =>
    endedStages(subject).flatMap(({ run, stage, last }) => {
      const strays = STAGES.flatMap(owner =>
        owner.files
          .filter(name => owner.id !== stage.id && run.state.files.get(name)?.stage === stage.id)
          .map(name => ({ name, owner }))
      );
      const [first] = strays;
      if (!first || !pipelineStage(stage.id)) return [];
      return {
        severity: 'note',
        cellId: run.state.files.get(first.name)?.cellId ?? last.id,
        line: 1,
        message: `“${stage.title}” wrote ${first.name}, which is the job of “${first.owner.title}”.`,
        evidence: strays.map(({ name, owner }) =>
          factInFile(`${name} belongs to “${owner.title}”.`, `${run.dir}/${name}`)
        ),
        repairs: [`Move that work into “${first.owner.title}”, and update its report.`]
      } as const;
    })
};
