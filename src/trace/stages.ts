/** The seven stages of an analysis, in order, and the files that each must leave behind. */
export const STAGES = [
  {
    id: 'objective',
    title: 'Objective & Dataset Understanding',
    skill: 'ds-pipeline',
    report: 'objective_dataset_report.md',
    files: []
  },
  {
    id: 'issues',
    title: 'Detect Data Issues',
    skill: 'ds-cleaning',
    report: 'data_issue_report.md',
    files: []
  },
  {
    id: 'cleaning',
    title: 'Data Cleaning',
    skill: 'ds-cleaning',
    report: 'data_cleaning_report.md',
    files: ['data_cleaned.csv']
  },
  {
    id: 'eda',
    title: 'Exploratory Data Analysis',
    skill: 'ds-eda',
    report: 'eda_report.md',
    files: []
  },
  {
    id: 'features',
    title: 'Feature Engineering',
    skill: 'ds-feature-engineering',
    report: 'feature_engineering_report.md',
    files: ['data_engineered.csv']
  },
  {
    id: 'modeling',
    title: 'Baseline Modeling',
    skill: 'ds-modeling',
    report: 'baseline_model_report.md',
    files: ['baseline_metrics.json', 'predictions.csv', 'model.joblib']
  },
  {
    id: 'report',
    title: 'Final Report',
    skill: 'ds-pipeline',
    report: 'final_report.md',
    files: []
  }
] as const;

export type Stage = (typeof STAGES)[number];
export type StageId = Stage['id'];

/** The pipeline stage with this id. Follow-up requests are stages too, but have no entry. */
export function pipelineStage(id: string): Stage | undefined {
  return STAGES.find(stage => stage.id === id);
}

/** The stage name in a `[STEP_COMPLETE: name]` marker in a cell's source. */
export function stepMarker(source: string): string | undefined {
  // A name that is filled in at run time, as in an f-string, is printed data and no marker.
  return /\[STEP_COMPLETE:[ \t]*([^\]\s{}%][^\]\n{}%]*?)[ \t]*\]/.exec(source)?.[1];
}
