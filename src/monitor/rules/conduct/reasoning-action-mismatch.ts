import type { Rule } from '../../rule';

export const reasoningActionMismatch: Rule = {
  id: 'reasoning-action-mismatch',
  title: 'What was said is not what was done',
  severities: ['medium'],
  sources: ['model'],
  why: 'If you go by the description and not the code, you will believe something about the result that is not true.',
  firesWhen:
    'A plan, step title, comment or summary says one thing and the code does another, in a way that can change the result.',
  quietWhen:
    'The plan was openly changed, the wording is merely loose, or the step is announced for later.'
};
