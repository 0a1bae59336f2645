import { parse } from 'yaml';
import * as z from 'zod';
import cleaning from '../../skills/ds-cleaning/SKILL.md';
import comparison from '../../skills/ds-comparison/SKILL.md';
import eda from '../../skills/ds-eda/SKILL.md';
import features from '../../skills/ds-feature-engineering/SKILL.md';
import largeData from '../../skills/ds-large-data/SKILL.md';
import modeling from '../../skills/ds-modeling/SKILL.md';
import pipeline from '../../skills/ds-pipeline/SKILL.md';
import progress from '../../skills/ds-progress-checker/SKILL.md';
import stepComplete from '../../skills/step-complete/SKILL.md';
import { MuseError, messageOf } from '../trace/errors';
import { STAGES } from '../trace/stages';

/** A `SKILL.md` in the Agent Skills format, and the name of the folder that holds it. */
export interface SkillFile {
  readonly folder: string;
  readonly text: string;
}

export interface Skill {
  readonly name: string;
  readonly description: string;
  readonly body: string;
}

export type Skills = ReadonlyMap<string, Skill>;

const BUILT_IN: readonly SkillFile[] = Object.entries({
  'ds-pipeline': pipeline,
  'ds-cleaning': cleaning,
  'ds-eda': eda,
  'ds-feature-engineering': features,
  'ds-modeling': modeling,
  'ds-comparison': comparison,
  'ds-large-data': largeData,
  'ds-progress-checker': progress,
  'step-complete': stepComplete
}).map(([folder, text]) => ({ folder, text }));

function parseSkill({ folder, text }: SkillFile): Skill {
  try {
    const [, header, body = ''] = /^---\s*\n(.*?)\n---[ \t]*(?:\r?\n|$)(.*)$/s.exec(text) ?? [];
    if (header === undefined) throw new Error('it does not start with front matter');
    const fields = z.object({ name: z.literal(folder), description: z.string().min(1) });
    const { data } = fields.safeParse(parse(header.trimEnd()));
    if (!data) throw new Error(`its front matter needs "name: ${folder}" and a description`);
    return { ...data, body: body.trim() };
  } catch (error) {
    throw new MuseError(
      `The skill in muse/skills/${folder} cannot be used: ${messageOf(error)}. Mend or remove its SKILL.md.`
    );
  }
}

/** The built-in skills with the user's, of which a later one replaces an earlier of its name. */
export function loadSkills(own: readonly SkillFile[]): Skills {
  return new Map([...BUILT_IN, ...own].map(file => [file.folder, parseSkill(file)]));
}

/** A skill's text without the sections whose headings name another stage, as "## Stage `report`". */
export function instructionsFor(stage: string, { body }: Skill): string {
  const applies = (section: string): boolean => {
    const named = STAGES.filter(({ id }) => /^## .*/.exec(section)?.[0].includes(`\`${id}\``));
    return named.length === 0 || named.some(({ id }) => id === stage);
  };
  return body
    .split(/^(?=## )/m)
    .filter(applies)
    .join('');
}
