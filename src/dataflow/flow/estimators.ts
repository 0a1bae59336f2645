import { CHAINS, MADE_WITH_DATA, ROLES, SEARCHES } from './libraries';
import { hasRows } from './rows';
import { argumentsOf, type Call, type Estimator, given, leavesOf, numberOf, textOf } from './value';

/** The estimator that a class or a function makes. */
export function estimatorOf(call: Call): Estimator {
  const { name } = call;
  const parts = argumentsOf(call)
    .flatMap(value => leavesOf(value))
    .flatMap(value => value.estimator ?? []);
  if (CHAINS.has(name)) {
    const last = parts.at(-1);
    if (last?.role === 'model' || last?.role === 'cluster') {
      // A chain of steps that are already fitted predicts without a fit of its own.
      return {
        name: last.name,
        role: last.role,
        search: last.search,
        quantile: last.quantile,
        fit: last.fit
      };
    }
    const { name: by = name, role = 'inert' } =
      parts.find(part => part.role === 'transformer') ??
      parts.find(part => part.role === 'oversampler') ??
      {};
    return { name: by, role };
  }
  if (SEARCHES.test(name)) {
    const [inner] = parts;
    const scoring = textOf(call.keywords.get('scoring'));
    const splitter = call.keywords.get('cv')?.splitter;
    return { name: inner?.name ?? name, role: 'model', search: true, inner, scoring, splitter };
  }
  const at = MADE_WITH_DATA.find(([pattern]) => pattern.test(name))?.[1];
  const x = at === undefined ? undefined : given(call, at, ...(at ? ['exog', 'data'] : ['endog']));
  if (x) {
    const y = given(call, 0, 'endog');
    return { name, role: 'model', given: { x, y: y && hasRows(y) ? y : undefined } };
  }
  const constant = call.keywords.get('strategy')?.constant === 'constant' && /Imputer/.test(name);
  const listed = given(call, undefined, 'vocabulary')?.marks.length === 0 && /^Count/.test(name);
  const role = constant || listed ? 'inert' : ROLES.find(([pattern]) => pattern.test(name))?.[1];
  const byAlpha = textOf(given(call, undefined, 'loss', 'objective')) === 'quantile';
  const level = given(call, undefined, 'quantile', 'quantile_alpha', ...(byAlpha ? ['alpha'] : []));
  return { name, role: role ?? 'model', quantile: numberOf(level) };
}
