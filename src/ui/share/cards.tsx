import type { TranslationBundle } from '@jupyterlab/translation';
import * as React from 'react';
import type { Dossier, ShownCell } from '../../run/dossier';
import type { Detail, Step } from '../../summary/card';
import { list } from '../../summary/words';
import { STANDINGS } from '../../run/overview/verdict';
import { verdictsByCard } from '../verify/standing';
import { cardsByCell, groupBy, isFlagged, worst } from '../warnings/select';
import { warningCount } from '../warnings/words';
import { LEVELS, levelName } from '../words';
import { StandingBadge } from './checks';
import { Image, Markdown, Scrolling } from './markdown';
import { Output } from './output';
import { Badge, Lines, type Props } from './parts';

const FIRST_LEVEL = 2;

/** The page's only script. Each part of a card has the class of the lowest level that shows it. */
export const SCRIPT = `const slider = document.getElementById('level');
const names = [...document.querySelectorAll('.ticks span')];
const show = () => {
  document.getElementById('cards').dataset.level = slider.value;
  slider.setAttribute('aria-valuetext', names[slider.value - 1].textContent);
  names.forEach((name, at) => (name.dataset.current = at + 1 == slider.value));
};
slider.addEventListener('input', () => {
  const place = document.getElementById('cards');
  const top = slider.closest('.slider').getBoundingClientRect().bottom;
  const read = [...place.children].find(card => card.getBoundingClientRect().bottom > top);
  const before = Math.max(top, read?.getBoundingClientRect().top);
  show();
  if (read) scrollBy(0, read.getBoundingClientRect().top - before);
});
names.forEach((name, at) => name.addEventListener('click', () => {
  slider.value = at + 1;
  slider.dispatchEvent(new Event('input'));
}));
slider.closest('.slider').hidden = false;
show();
addEventListener('beforeprint', () => document.querySelectorAll('.more, .entry details').forEach(one => (one.open = true)));`;

function Slider({ trans }: { trans: TranslationBundle }): JSX.Element {
  return (
    <div className="slider" hidden>
      <label htmlFor="level">{trans.__('Level of detail')}</label>
      <div>
        <input id="level" type="range" min={1} max={5} defaultValue={FIRST_LEVEL} />
        <div className="ticks" aria-hidden>
          {LEVELS.map(level => (
            <span key={level}>
              <b>L{level}</b> {levelName(trans, level)}
            </span>
          ))}
        </div>
      </div>
    </div>
  );
}

function Details({ details }: { details: readonly Detail[] }): JSX.Element | null {
  if (details.length === 0) return null;
  return (
    <ul className="l4 details">
      {details.map(({ text, code }, at) => (
        <li key={at}>
          {text !== code && text} {code && <code>{code}</code>}
        </li>
      ))}
    </ul>
  );
}

function Reasoning({ texts }: { texts: readonly string[] }): JSX.Element {
  return (
    <>
      {texts.map((text, at) => (
        <blockquote key={at} className="l5">
          {text}
        </blockquote>
      ))}
    </>
  );
}

function CellView({ cell: { type, source, outputs } }: { cell: ShownCell }): JSX.Element {
  return (
    <div className="l5 cell">
      {type === 'markdown' ? (
        <Markdown text={source} />
      ) : (
        <Scrolling>
          <pre className="source">{source}</pre>
        </Scrolling>
      )}
      {outputs.map((output, at) => (
        <Output key={at} {...output} />
      ))}
    </div>
  );
}

function StatusBadge({
  trans,
  status
}: {
  trans: TranslationBundle;
  status: Step['status'] | Dossier['cards'][number]['status'];
}): JSX.Element | null {
  if (status === 'done') return null;
  if (status === 'failed') return <Badge tone="bad">{trans.__('Failed')}</Badge>;
  return (
    <Badge tone="plain">
      {status === 'running' ? trans.__('Not finished') : trans.__('Not run')}
    </Badge>
  );
}

export function Cards({ trans, dossier }: Props): JSX.Element {
  const { cards, warnings, verifications } = dossier;
  const cells = new Map(dossier.cells.map(cell => [cell.id, cell]));
  const cardOf = cardsByCell(cards);
  const flagged = groupBy(warnings.filter(isFlagged), ({ cellId }) => cardOf.get(cellId)?.id);
  const verdicts = verdictsByCard(verifications, cardOf);
  return (
    <>
      <Slider trans={trans} />
      {/* Where scripts are off, as in a mail's preview, the steps show without the slider. */}
      <ol id="cards" data-level={3}>
        {cards.map(card => {
          const own = flagged.get(card.id);
          const standing = STANDINGS.find(one =>
            verdicts.get(card.id)?.some(({ standing }) => standing === one)
          );
          return (
            <li key={card.id} className="card">
              <div className="card-head">
                <h3>{card.title.text}</h3>
                <StatusBadge trans={trans} status={card.status} />
                {card.stale && <Badge tone="caution">{trans.__('Out of date')}</Badge>}
                {own && (
                  <a href="#warnings">
                    <Badge tone={worst(own) === 'high' ? 'bad' : 'caution'}>
                      {warningCount(trans, own)}
                    </Badge>
                  </a>
                )}
                {standing && (
                  <a href="#checks">
                    <StandingBadge trans={trans} standing={standing} of={trans.__('Checks')} />
                  </a>
                )}
              </div>
              <div className="l2">
                {card.summary.text && <p>{card.summary.text}</p>}
                <Lines lines={card.findings} />
                {card.plots.length > 0 && (
                  <div className="plots">
                    {card.plots.map((plot, at) => (
                      <Image key={at} picture={plot} alt={trans.__('Plot: %1', plot.title)} />
                    ))}
                  </div>
                )}
                {card.missingPlots.length > 0 && (
                  <p className="quiet">
                    {trans._n(
                      '%1 plot of this part is not in this file, since it has no still picture (%2). It is in the notebook.',
                      '%1 plots of this part are not in this file, since they have no still picture (%2). They are in the notebook.',
                      card.missingPlots.length,
                      list([...new Set(card.missingPlots)])
                    )}
                  </p>
                )}
                {card.steps.length > 0 && (
                  <ol className="l3 steps">
                    {card.steps.map((step, at) => (
                      <li key={at}>
                        {step.text} <StatusBadge trans={trans} status={step.status} />
                        <Details details={step.details} />
                        <Reasoning texts={step.reasoning} />
                        {step.cellIds.map(
                          id => cells.has(id) && <CellView key={id} cell={cells.get(id)!} />
                        )}
                      </li>
                    ))}
                  </ol>
                )}
                <Details details={card.files} />
                <Reasoning texts={card.reasoning} />
                {card.wordedBy && (
                  <p className="quiet">{trans.__('Worded by %1', card.wordedBy)}</p>
                )}
              </div>
            </li>
          );
        })}
      </ol>
    </>
  );
}
