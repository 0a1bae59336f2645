import type { TranslationBundle } from '@jupyterlab/translation';
import { sha256 } from '@noble/hashes/sha2.js';
import { utf8ToBytes } from '@noble/hashes/utils.js';
import * as React from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import pictureStyles from '../../../style/pictures.css';
import reportStyles from '../../../style/report.css';
import type { Dossier } from '../../run/dossier';
import { ComparisonChart } from '../pictures/comparison-chart';
import { RowSteps, RowStream } from '../pictures/row-flow';
import { Cards, SCRIPT } from './cards';
import { Checks } from './checks';
import { Glance, Notices } from './glance';
import { Markdown } from './markdown';
import { dateOf, Lines, type Props, Section } from './parts';
import { Revisions } from './revisions';
import { Warnings } from './warnings';

/** How every report begins, and so how one is told from a file that must not be replaced. */
export const OPENING = '<!DOCTYPE html><!-- A report by MUSE -->';

const POLICY = [
  "default-src 'none'",
  'img-src data:',
  "style-src 'unsafe-inline'",
  `script-src 'sha256-${btoa(String.fromCharCode(...sha256(utf8ToBytes(SCRIPT))))}'`,
  "base-uri 'none'",
  "form-action 'none'"
].join('; ');

function FindingsView({ trans, dossier: { findings, cards } }: Props): JSX.Element | null {
  // Without its folder, a notebook still has the conclusion of its last stage.
  const last = cards.findLast(({ stage, status }) => stage === 'report' && status === 'done');
  if (!findings && !last) return null;
  return (
    <Section id="findings" title={trans.__('Findings')}>
      {findings && 'markdown' in findings ? (
        <>
          {findings.edited && (
            <p className="quiet">{trans.__('This text was edited after the analysis wrote it.')}</p>
          )}
          <Markdown text={findings.markdown} pictures={findings.pictures} />
        </>
      ) : (
        <>
          {findings && <p className="quiet">{findings.problem}</p>}
          {last && <p>{last.summary.text}</p>}
          <Lines lines={last?.findings ?? []} />
        </>
      )}
    </Section>
  );
}

function Pictures({ trans, dossier }: Props): JSX.Element {
  const { rows, tested, comparison = tested } = dossier;
  return (
    <div className="pictures">
      {rows && (
        <Section id="rows" title={trans.__('Where the rows went')}>
          <RowStream trans={trans} flow={rows} />
          <RowSteps trans={trans} flow={rows} />
        </Section>
      )}
      {comparison && (
        <Section id="models" title={trans.__('The models compared')}>
          <ComparisonChart trans={trans} comparison={comparison} />
        </Section>
      )}
    </div>
  );
}

function Page(props: Props): JSX.Element {
  const { trans, dossier } = props;
  const { run, name, time } = dossier;
  const title = run?.goal ?? name;
  const facts = [
    run?.inputs.length && trans.__('Data: %1', run.inputs.join(', ')),
    run &&
      (run.driver === 'builtin'
        ? trans.__('By MUSE’s built-in analyst')
        : trans.__('By the AI model %1', run.driver.id)),
    trans.__('Exported on %1', dateOf(time))
  ];
  return (
    <html lang="en">
      <head>
        <meta charSet="utf-8" />
        <meta httpEquiv="Content-Security-Policy" content={POLICY} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{title}</title>
        <style dangerouslySetInnerHTML={{ __html: `${pictureStyles}${reportStyles}` }} />
      </head>
      <body>
        <header>
          <p className="label">{trans.__('Analysis report')}</p>
          <h1 data-long={title.length > 100}>{title}</h1>
          <p className="quiet">{facts.filter(Boolean).join(' · ')}</p>
        </header>
        <main>
          <Notices {...props} />
          <Glance {...props} />
          <nav>
            <a href="#steps">{trans.__('See the analysis step by step, with its plots')}</a>
          </nav>
          <FindingsView {...props} />
          <Pictures {...props} />
          <Section id="warnings" title={trans.__('Warnings')}>
            <Warnings {...props} />
          </Section>
          <Section id="checks" title={trans.__('Checks')}>
            <Checks {...props} />
          </Section>
          <Section id="revisions" title={trans.__('Revisions')}>
            <Revisions {...props} />
          </Section>
          <Section id="steps" title={trans.__('The analysis, step by step')}>
            <Cards {...props} />
          </Section>
        </main>
        <footer className="quiet">
          {trans.__(
            'Exported by MUSE from the notebook “%1”. Later changes are not in this file.',
            name
          )}
        </footer>
        <script dangerouslySetInnerHTML={{ __html: SCRIPT }} />
      </body>
    </html>
  );
}

/** One HTML file that needs nothing else, for a reader who has no Jupyter. */
export function reportPage(trans: TranslationBundle, dossier: Dossier): string {
  return `${OPENING}\n${renderToStaticMarkup(<Page trans={trans} dossier={dossier} />)}\n`;
}
