// What a run's requests cost, from the test server's record of them.
import type { Recorded, ScriptRequest } from './provider-server';

export const isTurn = (request: ScriptRequest) => !request.schema;
export const isWording = (request: ScriptRequest) => Boolean(request.schema?.properties.summary);
export const isJudge = (request: ScriptRequest) => Boolean(request.schema?.properties.faults);
export const recordIn = (request: ScriptRequest) => JSON.parse(request.turns[0].text);

/** The share of the input that the server read from its cache. */
export function cachedShare(requests: Recorded[]) {
  const total = (key: keyof Recorded['tokens']) =>
    requests.reduce((sum, { tokens }) => sum + tokens[key], 0);
  return total('cacheRead') / (total('cacheRead') + total('cacheWrite') + total('input'));
}

/** The stages that the second model was asked about again, though nothing in them had changed. */
export function askedAgain(requests: ScriptRequest[]): string[] {
  const seen = new Set<string>();
  return requests
    .filter(request => !isTurn(request))
    .flatMap(request => {
      const { stage, draft, cells } = recordIn(request);
      const content = cells.map(({ source, output }: any) => [source, output]);
      const key = JSON.stringify([isJudge(request), stage, draft, content]);
      return seen.size === seen.add(key).size ? [stage] : [];
    });
}
