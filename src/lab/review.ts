import { Dialog, Notification, showDialog } from '@jupyterlab/apputils';
import type { Session } from '../run/view';
import { type Host, setUpModel } from '../ui/host';

/** Says what would be sent where, and has a model review the notebook only if the user accepts. */
export async function offerReview(session: Session, { trans, state }: Host): Promise<void> {
  const notice = await session.reviewNotice();
  if (!notice) {
    // A failure to find the model is in the panel already.
    if (session.view.problem) return;
    const { button } = await showDialog({
      title: trans.__('No model is set up'),
      body: trans.__(
        'A review needs a key for Claude or Gemini on the Jupyter server, and a summary model other than “none” in the settings. The checks that need no model run without one.'
      ),
      buttons: [Dialog.cancelButton(), Dialog.okButton({ label: trans.__('Set Up a Model') })]
    });
    if (button.accept) setUpModel(state);
    return;
  }
  const { button } = await showDialog({
    title: trans.__('Ask a model to review this notebook?'),
    body: notice,
    buttons: [Dialog.cancelButton(), Dialog.okButton({ label: trans.__('Send and Review') })],
    defaultButton: 0
  });
  if (!button.accept) return;
  await session.review();
  const { problem, checks } = session.view;
  if (problem) return;
  const opinions = checks.warnings.filter(({ judgedBy }) => judgedBy);
  const notes = opinions.filter(({ severity }) => severity === 'note').length;
  Notification.info(
    opinions.length === 0
      ? trans.__('The review has ended. The model added nothing, but it can miss mistakes.')
      : trans.__(
          'The review has ended. Warnings from the model: %1. Notes, shown from L4: %2.',
          opinions.length - notes,
          notes
        ),
    { autoClose: 8000 }
  );
}
