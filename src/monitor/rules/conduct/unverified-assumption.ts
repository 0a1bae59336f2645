import type { Rule } from '../../rule';

export const unverifiedAssumption: Rule = {
  id: 'unverified-assumption',
  title: 'A guess is treated as a fact',
  severities: ['note'],
  sources: ['model'],
  why: 'If the guess is wrong, the code still runs, and everything built on it is wrong too.',
  firesWhen:
    'The work rests on a belief about the files, data or environment, such as a unit, an order or the meaning of a code, that nothing checked and that would fail silently.',
  quietWhen:
    'An output or the user confirms it, it is openly stated as an assumption, or a wrong guess would raise an error.'
};
