import * as React from 'react';
import type { Question } from '../../trace/events';
import { Button, Form, once, TextBox } from '../common/controls';
import { Python } from '../common/rendered';
import { useDocument, useFocusRequest, useHost } from '../hooks';
import type { Press } from '../presses';

/** More options than this go in a list to choose from. */
const MOST_BUTTONS = 5;
const PRESSES: Readonly<Record<string, Press>> = { yes: 'allow', no: 'refuse' };

export function QuestionView({ question }: { question: Question }): JSX.Element {
  const { trans } = useHost();
  const { session } = useDocument();
  const [value, setValue] = React.useState('');
  const wording = useFocusRequest<HTMLDivElement>('question');
  const { topic, text, options, details = [], code } = question;
  const heading = {
    analysis: trans.__('A question for you'),
    approval: trans.__('The agent needs your approval'),
    consent: trans.__('Before anything is sent'),
    skills: trans.__('Instructions beside this notebook'),
    budget: trans.__('Token budget reached')
  }[topic];
  const answer = options.length === 0 ? value.trim() : value;
  return (
    <Form
      className="muse-Question"
      aria-label={heading}
      data-topic={topic}
      tabIndex={-1}
      onSubmit={() => answer && void session.answer(answer)}
    >
      <div ref={wording} role="alert" tabIndex={-1}>
        <h3>{heading}</h3>
        <p>{text}</p>
        {details.length > 0 && (
          <ul className="muse-Findings">
            {details.map((detail, index) => (
              <li key={index}>{detail}</li>
            ))}
          </ul>
        )}
      </div>
      {code && (
        <details className="muse-Fold">
          <summary>{topic === 'skills' ? trans.__('Read them') : trans.__('The code')}</summary>
          <pre className="muse-Code" tabIndex={0}>
            {topic === 'skills' ? code : <Python code={code} />}
          </pre>
        </details>
      )}
      {options.length > 0 && options.length <= MOST_BUTTONS ? (
        <div className="muse-Question-options">
          {options.map((option, index) => (
            <Button
              key={option.value}
              look={
                index === 0 && (topic === 'consent' || topic === 'budget') ? 'primary' : 'plain'
              }
              data-muse-press={topic === 'approval' ? PRESSES[option.value] : undefined}
              onClick={once(() => session.answer(option.value))}
            >
              {option.label}
            </Button>
          ))}
        </div>
      ) : (
        <div className="muse-Inline">
          {options.length === 0 ? (
            <TextBox
              rows={1}
              aria-label={trans.__('Your answer')}
              value={value}
              onChange={({ target }) => setValue(target.value)}
            />
          ) : (
            <select
              className="muse-Input"
              aria-label={trans.__('Your answer')}
              value={value}
              onChange={({ target }) => setValue(target.value)}
            >
              <option value="">{trans.__('Choose…')}</option>
              {options.map(option => (
                <option key={option.value} value={option.value}>
                  {option.label}
                </option>
              ))}
            </select>
          )}
          <Button look="primary" type="submit" aria-disabled={!answer}>
            {trans.__('Answer')}
          </Button>
        </div>
      )}
    </Form>
  );
}
