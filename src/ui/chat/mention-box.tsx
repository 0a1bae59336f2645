import * as React from 'react';
import type { Anchor } from '../../trace/inquiry';
import { addAnchors, keyOf } from '../anchors';
import { Icon, TextBox } from '../common/controls';
import { useDocument, useFocusRequest, useHost, useLive } from '../hooks';
import { ANCHOR_ICONS } from './chips';
import { mentionable, mentionAt } from './mentions';

/** The chat's text box. After `@` it lists what can be asked about, and a choice becomes a chip. */
export function MentionBox({ placeholder }: { placeholder: string }): JSX.Element {
  const { trans, models } = useHost();
  const { session, notebook, chat } = useDocument();
  const { text, anchors } = useLive(chat, () => chat.value);
  const box = useFocusRequest<HTMLTextAreaElement>('request');
  const id = React.useId();
  // The list opens by typing alone, so that moving through a text never brings it back.
  const [typedTo, setTypedTo] = React.useState<number>();
  const [position, setPosition] = React.useState(0);
  const mention = typedTo === undefined ? undefined : mentionAt(text, typedTo);
  const options = mention ? mentionable(trans, session.view, notebook.cells(), mention.query) : [];
  const active = options.length > 0 ? Math.min(position, options.length - 1) : undefined;
  React.useEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: 'nearest' });
  }, [id, active]);

  const pick = (anchor: Anchor): void => {
    box.current!.setRangeText('', mention!.at, typedTo!, 'end');
    chat.set({ text: box.current!.value, anchors: addAnchors(anchors, [anchor]) });
    setTypedTo(undefined);
  };
  const onKeyDown = (event: React.KeyboardEvent): void => {
    const { key, shiftKey, repeat, nativeEvent } = event;
    if (nativeEvent.isComposing) return;
    if (key === 'Backspace' && !text && !repeat) chat.set({ anchors: anchors.slice(0, -1) });
    if (active === undefined || shiftKey) return;
    if (key === 'ArrowDown') setPosition((active + 1) % options.length);
    else if (key === 'ArrowUp') setPosition((active || options.length) - 1);
    else if (key === 'Enter' || key === 'Tab') pick(options[active]!);
    else if (key === 'Escape') setTypedTo(undefined);
    else return;
    event.preventDefault();
  };
  return (
    <>
      <TextBox
        ref={box}
        rows={1}
        value={text}
        role="combobox"
        aria-label={trans.__('Message')}
        aria-autocomplete="list"
        aria-expanded={active !== undefined}
        aria-controls={id}
        aria-activedescendant={active === undefined ? undefined : `${id}-${active}`}
        placeholder={placeholder}
        title={trans.__('Drag a card, cell or file here to ask about it, or type @ to pick one.')}
        onFocus={() => void models.list()}
        onBlur={() => setTypedTo(undefined)}
        onKeyDown={onKeyDown}
        onSelect={({ currentTarget }) =>
          setTypedTo(to => (to === currentTarget.selectionEnd ? to : undefined))
        }
        onChange={({ target }) => {
          chat.set({ text: target.value });
          setTypedTo(target.selectionEnd);
          setPosition(0);
        }}
      />
      <ul
        id={id}
        className="muse-Mentions"
        role="listbox"
        aria-label={trans.__('Ask about')}
        hidden={active === undefined}
        onMouseDown={event => event.preventDefault()}
      >
        {options.map((anchor, index) => (
          <li
            key={keyOf(anchor)}
            id={`${id}-${index}`}
            role="option"
            aria-selected={index === active}
            onClick={() => pick(anchor)}
          >
            <Icon icon={ANCHOR_ICONS[anchor.type]} />
            <span>{anchor.label}</span>
          </li>
        ))}
      </ul>
    </>
  );
}
