import type { LabIcon } from '@jupyterlab/ui-components';
import * as React from 'react';

type ButtonProps = React.ButtonHTMLAttributes<HTMLButtonElement>;

export function Button({
  look = 'plain',
  ...props
}: ButtonProps & { look?: 'plain' | 'primary' | 'link' }): JSX.Element {
  return <button type="button" className={`muse-Button muse-mod-${look}`} {...props} />;
}

/** A click handler that ignores the second click of a pair, which may land on another button. */
export function once(action: () => unknown): (event: React.MouseEvent) => void {
  return ({ detail: clicks }) => void (clicks > 1 || action());
}

export function Icon({ icon }: { icon: LabIcon }): JSX.Element {
  return <icon.react tag="span" className="muse-Icon" aria-hidden />;
}

export function IconButton({
  icon,
  label,
  ...props
}: ButtonProps & { icon: LabIcon; label: string }): JSX.Element {
  return (
    <button type="button" className="muse-IconButton" title={label} aria-label={label} {...props}>
      <Icon icon={icon} />
    </button>
  );
}

/** A text box in a form, which Enter submits. Shift+Enter starts a new line. */
export const TextBox = React.forwardRef<
  HTMLTextAreaElement,
  React.TextareaHTMLAttributes<HTMLTextAreaElement>
>(function TextBox(props, ref) {
  const onKeyDown = (event: React.KeyboardEvent<HTMLTextAreaElement>): void => {
    props.onKeyDown?.(event);
    if (event.defaultPrevented) return;
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  };
  return <textarea ref={ref} className="muse-Input" {...props} onKeyDown={onKeyDown} />;
});

/** A form that is handled in the page. */
export function Form({
  onSubmit,
  ...props
}: Omit<React.FormHTMLAttributes<HTMLFormElement>, 'onSubmit'> & {
  onSubmit(): void;
}): JSX.Element {
  const submit = (event: React.FormEvent): void => {
    event.preventDefault();
    onSubmit();
  };
  return <form onSubmit={submit} {...props} />;
}

export function Field({
  label,
  children
}: React.PropsWithChildren<{ label: string }>): JSX.Element {
  return (
    <label className="muse-Field">
      <span className="muse-Label">{label}</span>
      {children}
    </label>
  );
}
