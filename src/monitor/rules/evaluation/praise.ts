import type { Cell } from '../../../workspace/notebook';
import type { Spot } from './places';

const ABOUT_A_MODEL =
  /\b(model|classifier|regressor|predict\w*|forecasts?|accuracy|performance|scores?|fit)\b/i;
const PRAISE =
  /\b((performs?|performed|works?|does|did|predicts|fits|generali[sz]es) (very |quite |really )?well|accurate(ly)?|reliabl[ey]|excellent|impressive|(good|great|strong|solid|high) (model|accuracy|performance|scores?|results?|fit|job|predict\w+)|is (very |quite |pretty )?(good|great|strong)|ready (to|for))\b/i;
const DOUBT =
  /\b(not|no|never|hardly|barely|but|if|whether|would|should|could|want|goal|aim|more|less|how|poor\w*|only)\b|n['’]t|\?/i;

/** The first line that a cell says, in its text or by printing it, that calls a model good. */
export function praiseIn({ id, type, source }: Cell): (Spot & { text: string }) | undefined {
  if (!PRAISE.test(source)) return undefined;
  for (const [index, line] of source.split('\n').entries()) {
    const text = type === 'code' ? /^print\(f?["'](.*)["']/.exec(line)?.[1] : line;
    if (text && ABOUT_A_MODEL.test(text) && PRAISE.test(text) && !DOUBT.test(text)) {
      return { cellId: id, line: index + 1, text };
    }
  }
  return undefined;
}
