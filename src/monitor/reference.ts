import type { Example, Rule } from './rule';

function example(heading: string, { notebook, run }: Example): string {
  return `${heading}${run ? ', once it has run' : ''}:\n\n\`\`\`python\n${notebook.trim()}\n\`\`\``;
}

function section({ id, title, why, firesWhen, quietWhen, examples }: Rule): string {
  const cases = examples
    ? [example('This fires', examples.fires), example('This does not', examples.quiet)]
    : [];
  const definition = `- **Fires when:** ${firesWhen}\n- **Stays quiet when:** ${quietWhen}`;
  return [`## ${id}`, `**${title}.** ${why}`, definition, ...cases].join('\n\n');
}

/** The text of `docs/rules.md`. */
export function ruleReference(rules: readonly Rule[]): string {
  const rows = rules.map(
    ({ id, title, severities, sources }) =>
      `| [${id}](#${id}) | ${title} | ${severities.join(', ')} | ${sources.join(', ')} |`
  );
  return `${[
    '# Rules',
    'Generated from the rules by `npm run docs`; the examples run as tests. [Warnings](warnings.md) explains the severities and the kinds of evidence.',
    ['| Rule | Fault | Severity | Evidence |', '| --- | --- | --- | --- |', ...rows].join('\n'),
    ...rules.map(section)
  ].join('\n\n')}\n`;
}
