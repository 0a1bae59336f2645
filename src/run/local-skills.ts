import { whereabouts } from '../agent/artifacts';
import type { Desk } from '../agent/desk';
import type { SkillFile } from '../agent/skills';
import { list } from '../summary/words';
import { escapeMarkdown } from '../agent/markdown';
import { hashText } from '../trace/hash';

/** The skills beside the notebook, if the user agrees to them just as they now read. */
export async function agreedSkills(desk: Desk, found: SkillFile[]): Promise<SkillFile[]> {
  if (found.length === 0) return [];
  const place = await whereabouts({ ...desk, runDir: `${desk.runDir}/..` });
  const key = `consent skills ${hashText(JSON.stringify([place, found]))}`;
  const names = list(found.map(({ folder }) => folder));
  if (!desk.attended && !desk.state().answers.has(key)) {
    const text = `Nobody was there to agree, so the skills beside the notebook were not used: ${names}.`;
    desk.record('muse', { type: 'note', text: escapeMarkdown(text) });
    desk.record('muse', { type: 'answer', key, value: 'no' });
  }
  const answer = desk.ask({
    key,
    topic: 'skills',
    text: `This notebook's folder holds instructions for the agent: ${names}. They can change what it does and how its work is reviewed, so use them only if you trust whoever wrote them.`,
    code: found.map(({ text }) => text.trim()).join('\n\n\n'),
    options: [
      { value: 'no', label: 'Go on without them' },
      { value: 'yes', label: 'Use them' }
    ]
  });
  return answer === 'yes' ? found : [];
}
