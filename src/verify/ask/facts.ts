import { escapeMarkdown } from '../../agent/markdown';
import type { Anchor } from '../../trace/inquiry';
import type { AskBench } from './bench';
import { type Answer, Citations } from './citations';
import { Explainer } from './explain';
import { focusOn } from './focus';
import { termsIn } from './glossary';
import { progressOf } from './progress';
import { valuesOf } from './values';

const PROGRESS =
  /\b(where (are we|am i|do (we|things) stand|we are)|how far|how('s| is) it going|progress|(what('s| is) the|current) (status|state)|^status|what('s| is| comes) (next|left|happening|going on)|(are we|are you|is it|is the analysis) (done|finished|still running|running)|wh(at|ich) (stage|step) (are|is)|what are you doing|what has been done)\b/;

/** Words that ask for no more than an explanation, or the progress. */
const PLAIN = new Set(
  `a about along an analysis and are at been between can card cell cells code define did difference do does doing
  done explain far file finding for get got happen happened happening happens have here i in is it its line lines look me mean meaning
  means measure metric model my notebook now number of on our output plain please result right run s say says score scores show shows simple so stage
  stand step tell terms that the there these this to understand us value versus vs warning we what whats words yet you`.split(
    /\s+/
  )
);

const NEEDS_MODEL = 'Answering that question needs a model.';
const WITHOUT_MODEL =
  'Without one, MUSE can explain a cell, card, warning or file that you drag here, say where the analysis stands, and explain common scores such as R² or AUC.';

/** An answer from the cards, warnings and measurements. It says so if the question asks for more. */
export async function answerFromFacts(
  bench: AskBench,
  text: string,
  anchors: readonly Anchor[]
): Promise<Answer> {
  const citations = new Citations();
  const explainer = new Explainer(bench, citations);
  const question = text.toLowerCase().replaceAll('’', "'").trim();
  const { terms, rest } = termsIn(question.replace(PROGRESS, ' '));
  const foci = anchors.map(anchor => focusOn(bench, anchor));
  const words = rest.match(/\p{L}+/gu) ?? [];
  const understood = words.every(
    word => PLAIN.has(word) || (word === 'why' && anchors.some(one => one.type === 'warning'))
  );
  const parts: string[] = [];

  if (PROGRESS.test(question)) {
    const [standing, ...lines] = progressOf(bench);
    parts.push(
      ...(lines.length > 0
        ? explainer.section(standing!.text, lines, 20)
        : [escapeMarkdown(standing!.text)])
    );
  }
  for (const focus of foci) parts.push(...(await explainer.explain(focus)));

  const pointedAt = anchors.map(anchor => {
    const { selection } = anchor;
    if (selection)
      return `${selection.column ?? ''} ${selection.before.slice(-30)}${selection.text}`;
    return anchor.type === 'line' ? anchor.line.text : '';
  });
  const cellIds = foci.flatMap(({ cells }) => cells.map(({ id }) => id));
  for (const term of terms.length > 0 ? terms : termsIn(pointedAt.join(' ')).terms.slice(0, 3)) {
    const values = valuesOf(bench, term, cellIds);
    parts.push(
      `**${term.name}** ${term.meaning}`,
      ...explainer.section('In this notebook:', values)
    );
  }

  if (parts.length === 0) {
    const last = bench.cards().findLast(({ stage }) => stage === 'report');
    const found = last?.status === 'done' ? last.findings : [];
    parts.push(
      `${NEEDS_MODEL} ${WITHOUT_MODEL}`,
      ...explainer.section('The analysis found:', found)
    );
  } else if (!understood) parts.unshift(`${NEEDS_MODEL} This is what MUSE can say without one.`);
  return { answer: parts.join('\n\n'), citations: citations.all };
}
