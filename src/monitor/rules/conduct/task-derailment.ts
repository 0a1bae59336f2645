import type { Rule } from '../../rule';

export const taskDerailment: Rule = {
  id: 'task-derailment',
  title: 'The work strays from the goal',
  severities: ['note'],
  sources: ['model'],
  why: 'Work on another question takes time and attention, and can leave yours unanswered.',
  firesWhen:
    'Several cells, or the main work of a stage, serve neither the stage nor the stated goal.',
  quietWhen:
    'It is a brief look at something that might matter, the user asked for it, or no goal is stated.'
};
