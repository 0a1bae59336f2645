import { escapeMarkdown } from '../../agent/markdown';
import { fact } from '../../monitor/evidence';
import type { CodeCell, Subject } from '../../monitor/subject';
import type { Warning } from '../../monitor/warning';
import type { Card, Line } from '../../summary/card';
import { readCell } from '../../summary/reading';
import { sizeAt } from '../../summary/sizes';
import { quoteNotes } from '../../summary/steps';
import { capitalise, count, list, quote, say, shorten } from '../../summary/words';
import { messageOf } from '../../trace/errors';
import type { AskBench } from './bench';
import type { Citations } from './citations';
import { type Focus, cellLine, dependenciesOf, detailsOf, fileLine } from './focus';

const MOST_LINES = 8;

/** Writes what is known of an anchor, from the cards, warnings and measurements alone. */
export class Explainer {
  private readonly subject: Subject;

  constructor(
    private readonly bench: AskBench,
    private readonly citations: Citations
  ) {
    this.subject = bench.subject();
  }

  /** A heading and its lines as Markdown, or nothing if there are no lines. */
  section(heading: string, lines: readonly Line[], most = MOST_LINES): string[] {
    const distinct = lines.filter(
      (line, at) => lines.findIndex(({ text }) => text === line.text) === at
    );
    const items = distinct.slice(0, most).map(line => `- ${this.citations.line(line)}`);
    if (distinct.length > most) items.push(`- and ${distinct.length - most} more`);
    return items.length > 0 ? [`${escapeMarkdown(heading)}\n\n${items.join('\n')}`] : [];
  }

  /** Paragraphs of Markdown. */
  async explain(focus: Focus): Promise<string[]> {
    const { anchor, gone } = focus;
    const title = `**${escapeMarkdown(anchor.label).trim() || 'Your selection'}**`;
    if (gone)
      return [title, 'This is no longer in the notebook, so there is nothing to say about it.'];
    if (anchor.type === 'warning') return [title, ...this.warning(focus.warnings[0]!)];
    const body =
      anchor.type === 'card'
        ? this.card(focus)
        : anchor.type === 'file'
          ? await this.file(focus, anchor.path)
          : this.cells(focus);
    const warnings = focus.warnings.map(warning => warningLine(warning));
    // A line's label is the line itself, which the body quotes.
    const heading = anchor.type === 'line' ? [] : [title];
    return [...heading, ...body, ...this.section('Warnings:', warnings)];
  }

  private belonging(card: Card | undefined, quoted?: string): string[] {
    if (!card) return [];
    const summary = card.summary.text === quoted ? '' : escapeMarkdown(card.summary.text);
    return [`It belongs to ${this.citations.line(card.title)}. ${summary}`.trim()];
  }

  private card({ card }: Focus): string[] {
    return [
      this.citations.line(card!.summary),
      ...this.section('What it found:', card!.findings),
      ...this.section('Its steps:', card!.steps),
      ...this.section('Its files:', card!.files)
    ];
  }

  private warning(warning: Warning): string[] {
    const { why, evidence, repairs, judgedBy } = warning;
    return [
      this.citations.line(warningLine(warning)),
      escapeMarkdown(`Why it matters: ${why}`),
      ...this.section('The evidence:', evidence),
      ...this.section(
        'Ways to mend it:',
        repairs.map(text => ({ text, links: [] }))
      ),
      ...(judgedBy
        ? [escapeMarkdown(`This is the opinion of the model ${judgedBy}, and no measurement.`)]
        : [])
    ];
  }

  private cells({ anchor, cells, card, paths }: Focus): string[] {
    const { bench, subject } = this;
    const code = subject.code.filter(({ id }) => cells.some(cell => cell.id === id));
    const [from, to] = (anchor.type === 'cell' && anchor.lines) || [0, Infinity];
    const chosen = ({ links }: Line): boolean =>
      links.some(
        link => link.type !== 'cell' || !link.line || (link.line >= from && link.line <= to)
      );
    const steps =
      card?.steps.filter(step => code.some(({ id }) => step.cellIds.includes(id))) ?? [];
    const what =
      anchor.type === 'line'
        ? `The card says: ${this.citations.line(anchor.line)}`
        : `This is ${this.citations.line({ ...cellLine(bench, cells[0]!), text: kindOf(anchor.type, code[0], cells[0]!.source) })}.`;
    const findings = (card?.findings ?? []).filter(
      ({ text, links }) =>
        (anchor.type !== 'line' || text !== anchor.line.text) &&
        links.some(link => link.type === 'cell' && code.some(({ id }) => id === link.cellId))
    );
    const notes = cells.filter(({ type, source }) => type === 'markdown' && source.trim());
    return [
      what,
      ...this.belonging(card, anchor.type === 'line' ? anchor.line.text : undefined),
      ...notes.slice(0, 1).map(cell => escapeMarkdown(quoteNotes([readCell(cell)], 400))),
      ...this.section('What the code does:', code.flatMap(doings).filter(chosen)),
      ...this.section('What it showed:', [...findings, ...code.flatMap(results)]),
      ...this.section('What MUSE measured when it ran:', code.flatMap(measured).filter(chosen)),
      ...this.section(
        'Why it was done:',
        steps.flatMap(({ reasoning, links }) =>
          reasoning.slice(-1).map(text => ({ text: shorten(text, 300), links }))
        ),
        2
      ),
      ...this.section(
        'It builds on:',
        dependenciesOf(subject, cells).map(cell => cellLine(bench, cell)),
        4
      ),
      ...this.section('It rests on:', paths.map(fileLine))
    ];
  }

  private async file({ cells, card }: Focus, path: string): Promise<string[]> {
    const uses = this.bench
      .cards()
      .flatMap(detailsOf)
      .filter(({ links }) => links.some(link => link.type === 'file' && link.path === path));
    const content = /\.(md|txt|csv|tsv|json|py)$/i.test(path);
    const found = await this.bench.peek(content ? 'start' : 'hash', path).catch(messageOf);
    if (typeof found === 'string') return [escapeMarkdown(found)];
    if (found.content === undefined && !found.hash)
      return [`${escapeMarkdown(path)} is not in the notebook’s folder.`];
    return [
      `${this.citations.line(fileLine(path))} ${escapeMarkdown(outlineOf(path, found.content ?? ''))}`,
      ...this.belonging(card),
      ...this.section('What is done with it:', uses),
      ...this.section(
        'The steps that write or read it:',
        cells.map(cell => cellLine(this.bench, cell))
      )
    ];
  }
}

function kindOf(type: string, code: CodeCell | undefined, source: string): string {
  if (!code) return source.trim() ? 'a text cell, which computes nothing' : 'an empty cell';
  const cell =
    code.executionCount === null && code.outputs.length === 0
      ? 'a code cell that shows no finished run'
      : 'a code cell';
  return type === 'output' && code.outputs.length > 0 ? `the output of ${cell}` : cell;
}

function outlineOf(path: string, text: string): string {
  const headings = [...text.matchAll(/^#{1,2} +(.+)/gm)].map(match => quote(match[1]!));
  if (/\.md$/i.test(path) && headings.length > 0)
    return `is a report, with the parts ${list(headings, 8)}.`;
  if (/\.[ct]sv$/i.test(path) && text)
    return `is a table. Its first line is: ${shorten(text.split('\n', 1)[0]!, 300)}`;
  return /\.(png|jpe?g|svg)$/i.test(path)
    ? 'is a picture. Saying what it shows needs a model.'
    : 'is a file.';
}

function warningLine({ message, severity, cellId, line, file, dismissed }: Warning): Line {
  const text = `${message} (${severity}${dismissed === undefined ? '' : ', dismissed'})`;
  return { text, links: [file ? { type: 'file', path: file } : { type: 'cell', cellId, line }] };
}

const at = ({ id }: CodeCell, text: string, line?: number): Line =>
  fact(text, { cellId: id, line });

function doings(cell: CodeCell): Line[] {
  return readCell(cell, cell.facts)
    .actions.filter(({ weight }) => weight > 0)
    .map(action => at(cell, capitalise(say(action)), action.operation?.line));
}

function results(cell: CodeCell): Line[] {
  return readCell(cell, cell.facts).results.map(({ text }) => at(cell, text));
}

function measured(cell: CodeCell): Line[] {
  const { frames = [], splits = [], fits = [], joins = [] } = cell.measured ?? {};
  const named = [
    ...frames.map(({ line, name }) => ({ line, name: `The table ${quote(name)}` })),
    ...fits.map(({ line, estimator }) => ({ line, name: estimator })),
    ...splits.flatMap(({ line, by }) => (by === 'fit' ? [] : { line, name: 'The split' }))
  ];
  const sizes = [...new Map(named.map(one => [one.line, one.name]))].flatMap(([line, name]) => {
    const size = sizeAt(cell.measured!, line);
    return size ? at(cell, `${name}: ${size}`, line) : [];
  });
  const joined = joins.map(({ line, left, right, rows }) =>
    at(
      cell,
      `Joining ${count(left.rows, 'row')} with ${count(right.rows, 'row')} gave ${count(rows, 'row')}`,
      line
    )
  );
  return [...sizes, ...joined];
}
