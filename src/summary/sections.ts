import { pipelineStage } from '../trace/stages';
import { splitByActivity, type Phase } from './phases';
import { isCode, type Reading } from './reading';
import { capitalise, shorten } from './words';

/** A section with more code cells than this is split at its own headings. */
const LONG = 12;
/** One with more than this and no headings is split by what its cells do. */
const TOO_LONG = 24;

const codeCells = (readings: readonly Reading[]): number => readings.filter(isCode).length;

/** Cuts before each cell that has a heading of this level or a higher one. */
function cut(readings: readonly Reading[], level: number): Reading[][] {
  const sections: Reading[][] = [];
  let headed = false;
  let hasContent = false;
  for (const reading of readings) {
    const { headings, paragraphs, bullets } = reading.notes;
    const starts = headings.some(heading => heading.level <= level);
    // Headings with nothing under them, and notes with no heading, stay with the next section.
    if (sections.length === 0 || (starts && hasContent)) {
      sections.push([]);
      hasContent = false;
    }
    sections.at(-1)!.push(reading);
    headed ||= headings.length > 0;
    hasContent ||= isCode(reading) || (headed && paragraphs.length + bullets.length > 0);
  }
  return sections;
}

/** Of the headings that open a section, the last one at the level of the cut or above. */
function titleOf(readings: readonly Reading[], level: number): string | undefined {
  const firstCode = readings.findIndex(isCode);
  const opening = readings.slice(0, firstCode < 0 ? undefined : firstCode);
  const headings = opening.flatMap(({ notes }) => notes.headings);
  const heading = headings.findLast(one => one.level <= level) ?? headings[0];
  return (firstCode < 0 ? headings[0] : heading)?.text;
}

function splitByHeadings(readings: readonly Reading[], above = 0): Phase[] {
  const title = titleOf(readings, above);
  const size = codeCells(readings);
  if (above > 0 && size <= LONG && title) return [{ title, readings }];

  const levels = new Set(readings.flatMap(({ notes }) => notes.headings.map(one => one.level)));
  for (const level of [...levels].filter(one => one > above).sort()) {
    const sections = cut(readings, level);
    if (sections.filter(section => size === 0 || section.some(isCode)).length < 2) continue;
    return sections.flatMap(section => splitByHeadings(section, level));
  }
  if (title && size <= (above > 0 ? TOO_LONG : 3)) return [{ title, readings }];
  const phases = splitByActivity(readings);
  if (title && phases.length === 1) return [{ title, readings }];
  // The title of a whole notebook says nothing about one of its parts.
  if (!title || above === 0) return phases;
  return phases.map(phase => ({
    ...phase,
    title: `${shorten(title, 50)}: ${phase.title.toLowerCase()}`
  }));
}

/** Chunks a stretch of cells that MUSE did not write: by markers, headings or what the cells do. */
export function splitSections(readings: readonly Reading[]): Phase[] {
  const marked: Phase[] = [];
  let start = 0;
  readings.forEach(({ marker }, at) => {
    if (marker === undefined) return;
    const title =
      pipelineStage(marker)?.title ?? capitalise(shorten(marker.replaceAll('_', ' '), 90));
    marked.push({ title: title || marker, readings: readings.slice(start, at + 1) });
    start = at + 1;
  });
  return start < readings.length ? [...marked, ...splitByHeadings(readings.slice(start))] : marked;
}
