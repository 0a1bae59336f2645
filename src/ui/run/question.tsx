import * as React from 'react';
import type { Question } from '../../trace/events';
import { Button, Form, TextBox } from '../common/controls';
import { useDocument, useHost } from '../hooks';

/** More options than this go in a list to choose from. */
const MOST_BUTTONS = 5;

export function QuestionView({ question }: { question: Question }): JSX.Element {
  const { trans } = useHost();
  const { session } = useDocument();
  const [value, setValue] = React.useState('');
  const { topic, text, options } = question;
  const heading = {
    analysis: trans.__('A question for you'),
    consent: trans.__('Before anything is sent'),
    budget: trans.__('Token budget reached')
  }[topic];
  const answer = options.length === 0 ? value.trim() : value;
  return (
    <Form
      className="muse-Question"
      aria-label={heading}
      data-topic={topic}
      onSubmit={() => answer && void session.answer(answer)}
    >
      <div role="alert">
        <h3>{heading}</h3>
        <p>{text}</p>
      </div>
      {options.length > 0 && options.length <= MOST_BUTTONS ? (
        <div className="muse-Question-options">
          {options.map((option, index) => (
            <Button
              key={option.value}
              look={index === 0 && topic !== 'analysis' ? 'primary' : 'plain'}
              onClick={() => void session.answer(option.value)}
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
