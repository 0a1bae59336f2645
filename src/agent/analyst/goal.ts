import { MuseError } from '../../trace/errors';
import { quote } from './words';

const FILLER = new Set(
  (
    'a an the this that these our my their its each every of to be is are was will would i we me ' +
    'us it they please column variable field next future new likely most going get has have'
  ).split(' ')
);
/** Words that say what kind of answer is wanted, and seldom which column. */
const GENERIC = new Set(
  (
    'risk probability likelihood chance number amount count rate level status type kind daily ' +
    'weekly monthly hourly expected tomorrow day week month year s'
  ).split(' ')
);

/** Each captures the words that name the target. The first that leads to one column wins. */
const PHRASES = [
  // In "how much each store will earn", the store is who does it.
  /\bhow (?:many|much) (?!(?:each|every|an?|the|this|our|my) )(.+?)(?: (?:will|would|do|does|did|can|is|are)\b|$)/,
  /\b(?:which|what) (.+?) (?:is|are|does|do)\b/,
  /\b(?:which|who|whether|if|how many|how much)\b.*?\b(?:will|would|to|are|is) (.+)/,
  /\b(?:predict|forecast|estimat|classif|model|explain|driv|affect|determin|detect|identif)\w* (.+)/,
  /\bclassify .+? (?:by|into|as) (.+)/,
  /^(?:will|is|does) (.+)/,
  /\bwhich (.+)/,
  /\bwhat will (.+?) be\b/
];
/** What follows these words describes the inputs or the rows. */
const CLAUSE =
  / (?:from|using|based on|given|for|per|by|with|within|without|in|on|at|over|across|so) /;

const PREDICTS = /\b(?:predict|forecast|estimat|classif|will\b)/i;
const OTHER_WORK =
  /\b(?:cluster|segment|recommend|anomal|outlier|dashboard|summari[sz]|visuali[sz]|topics?\b|optimi[sz]|causal|a\/b|join|merge)/i;
const AGGREGATE = /\b(total|sum|average|lifetime)\b.*\b(?:per|each|by)\b/i;
const WINDOW = /\b(?:next|within|following|coming) (?:\w+ )?(?:day|week|month|quarter|year)s?\b/i;

function wordsOf(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').toLowerCase();
  return (spaced.match(/[\p{L}\p{N}]+/gu) ?? []).filter(word => !FILLER.has(word));
}

function stem(word: string): string {
  const root = word.replace(/ies$/, 'y').replace(/(?:ations?|ing|ers?|ed|al|es|e|s)$/, '');
  return root.length >= 3 ? root.replace(/(\p{L})\1$/u, '$1') : word;
}

function stemsOf(text: string): string[] {
  return wordsOf(text).map(stem);
}

function exactly(phrase: string, columns: readonly string[]): string | undefined {
  const letters = wordsOf(phrase).join('');
  const exact = columns.filter(name => letters !== '' && wordsOf(name).join('') === letters);
  return exact.length === 1 ? exact[0] : undefined;
}

/** The one column that a phrase names: all of it, or by words that no other column has. */
function named(phrase: string, columns: readonly string[]): string | undefined {
  const all = wordsOf(phrase);
  const stems = all.map(stem);
  const specific = all.filter(word => !GENERIC.has(word)).map(stem);
  // In "customer churn" the last word is the thing, and the others only describe it.
  const matches = columns
    .map(name => ({ name, own: stemsOf(name) }))
    .filter(({ own }) => specific.length > 0 && own.includes(specific.at(-1)!))
    // To speak of customers is not to ask for their id.
    .filter(({ own }) => own.at(-1) !== 'id' || stems.includes('id'));
  const whole = matches.filter(({ own }) => own.every(word => stems.includes(word)));
  const longest = Math.max(...whole.map(({ own }) => own.length));
  const covering = (words: string[]): typeof matches =>
    matches.filter(({ own }) => words.every(word => own.includes(word)));
  const best = [
    covering(specific).filter(match => whole.includes(match) && match.own.length === longest),
    covering(specific),
    covering(specific.slice(-2)),
    whole.filter(({ own }) => own.length === longest)
  ].find(group => group.length > 0);
  return best?.length === 1 ? best[0]!.name : undefined;
}

export function needsModel(what: string): MuseError {
  return new MuseError(
    `${what} The built-in analyst predicts one existing column of one table, so this needs a ` +
      'model. Set one up, or give one table and name the column to predict.'
  );
}

/** The column that the goal asks for, if it settles that. Throws for a goal that needs a model. */
export function targetOf(goal: string, columns: readonly string[]): string | undefined {
  if (OTHER_WORK.test(goal) && !PREDICTS.test(goal)) {
    throw needsModel('This goal asks for something other than a prediction.');
  }
  const target = findTarget(goal, columns);
  const aggregate = AGGREGATE.exec(goal)?.[1]!.toLowerCase();
  const mustBeBuilt =
    target === undefined
      ? aggregate !== undefined || (WINDOW.test(goal) && /\b(?:per|each|which|who)\b/i.test(goal))
      : aggregate !== undefined && !wordsOf(target).includes(aggregate);
  if (mustBeBuilt) throw needsModel('What this goal asks for must first be built from many rows.');
  return target;
}

function findTarget(goal: string, columns: readonly string[]): string | undefined {
  const text = goal
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .replace(/\s+/g, ' ');
  const phrases = PHRASES.flatMap(pattern => pattern.exec(text)?.[1] ?? []);
  for (const phrase of phrases) {
    const sentence = phrase.split(/[.?!;,](?: |$)/)[0]!;
    const head = sentence.split(CLAUSE)[0]!;
    // A name may itself hold a word such as "per" or "and".
    const spelt = columns
      .filter(name => CLAUSE.test(` ${wordsOf(name).join(' ')} `) || wordsOf(name).includes('and'))
      .find(name => `${wordsOf(sentence).join(' ')} `.startsWith(`${wordsOf(name).join(' ')} `));
    if (spelt !== undefined) return spelt;
    const found = new Set(
      head.split(' and ').flatMap(part => {
        // "The price of an item" is a price, but "the number of shares" is shares.
        const thing = part.split(' of ')[0]!;
        const isGeneric = wordsOf(thing).every(word => GENERIC.has(word));
        return (
          exactly(part, columns) ??
          named(isGeneric ? part : thing, columns) ??
          exactly(thing, columns) ??
          []
        );
      })
    );
    if (found.size > 1) {
      throw needsModel(`This goal asks for ${[...found].map(quote).join(' and ')} at once.`);
    }
    if (found.size === 1) return [...found][0];
  }
  if (phrases.length > 0) return undefined;
  const stems = stemsOf(text.split(CLAUSE)[0]!);
  const mentioned = columns.filter(name => {
    const own = stemsOf(name);
    return own.length > 0 && own.every(word => stems.includes(word));
  });
  return mentioned.length === 1 ? mentioned[0] : undefined;
}

/** Those that share a word with the goal come first, then from the right, where targets tend to be. */
export function likelyTargets(goal: string, columns: readonly string[]): string[] {
  const stems = stemsOf(goal);
  const shared = (name: string): number => stemsOf(name).filter(own => stems.includes(own)).length;
  return columns.toReversed().sort((a, b) => shared(b) - shared(a));
}

/** Columns whose names are spelt much like `name`, nearest first. */
export function nearMatches(name: string, columns: readonly string[]): string[] {
  const pairs = (text: string): Set<string> => {
    const padded = ` ${text.toLowerCase().replace(/[\s_-]+/g, '')} `;
    return new Set(Array.from({ length: padded.length - 1 }, (_, at) => padded.slice(at, at + 2)));
  };
  const wanted = pairs(name);
  const likeness = (other: string): number => {
    const own = pairs(other);
    return (2 * [...own].filter(pair => wanted.has(pair)).length) / (own.size + wanted.size);
  };
  return columns.filter(other => likeness(other) >= 0.4).sort((a, b) => likeness(b) - likeness(a));
}

export function asksForForecast(goal: string): boolean {
  return /\b(?:forecast|future|tomorrow)/i.test(goal) || WINDOW.test(goal);
}

export function asksForAmount(goal: string): boolean {
  return /\b(?:how (?:many|much|long)|number of|forecast)/i.test(goal);
}

export function asksForClass(goal: string): boolean {
  return /\b(?:classif|which\b)/i.test(goal);
}
