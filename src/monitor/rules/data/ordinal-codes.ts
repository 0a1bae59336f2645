import type { Fit } from '../../../dataflow/flow';
import { list, quote } from '../../../summary/words';
import type { Alarm } from '../../rule';
import type { CodeCell, Subject } from '../../subject';
import { codingOf, columnsOf } from '../code/codes';
import { scenesOf } from '../code/tables';
import { factAt } from '../code/wording';
import { fact, measuredAt, positionOf } from '../evaluation/places';
import { holds, targetOf } from '../evaluation/recipes';
import { sitesOf } from '../walk';
import { actAt, hasReason, usesOf } from './statements';

const LINEAR =
  /^((Linear|Logistic)Regression|Ridge|Lasso|ElasticNet|SGD|LinearSV|BayesianRidge|Huber|OLS|Logit|GLM)/;
/** Unmeasured, only a column's name can tell that it has more than two labels, and in no order. */
const NOMINAL =
  /(^|[^a-z])(country|city|state|region|province|district|neighbou?rhood|colou?r|brand|occupation|job|department|embarked|geography|nationality|race|ethnicity|genre|manufacturer)($|[^a-z])/i;
const ONE_HOT = /^(get_dummies|to_dummies|OneHotEncoder|to_categorical|TargetEncoder)$/;
const TOPIC = /encod|code|order|ordinal/i;

interface Coded {
  readonly line: number;
  readonly column: string;
  readonly levels?: number;
}

/** The columns that a cell gives three or more codes in no meaningful order. */
function codedIn(subject: Subject, position: number): Coded[] {
  const scene = scenesOf(subject)[position]!;
  const { module, measured } = scene.cell;
  const counted = (measured?.frames ?? []).flatMap(({ line, name, coded = [] }) =>
    coded.map(one => ({ ...one, act: actAt(scene.cell, line, name) }))
  );
  return sitesOf(module, 'assign').flatMap(({ node: { line, targets, value } }): Coded[] => {
    const coding = codingOf(scene, value);
    const names = (coding && columnsOf(scene, targets[0]!)?.names) ?? [];
    if (names.length === 0) return [];
    if (measured && !coding!.labels) {
      return counted
        .filter(({ act, levels }) => levels > 2 && act && act.line <= line && line <= act.lastLine)
        .filter(({ column }) => names.includes(column) || names[0] === '')
        .map(({ column, levels }) => ({ line, column, levels }));
    }
    const levels = coding!.labels?.length;
    const nominal = names.filter(name => NOMINAL.test(name) && (levels ?? 3) > 2);
    return nominal.map(column => ({ line, column, levels }));
  });
}

function isGiven(subject: Subject, { x, place }: Fit, column: string): boolean {
  if (x.columns) return holds(x.columns, column);
  return measuredAt(subject, place, 'fits').some(({ coded }) => coded?.includes(column));
}

/** The first cell whose category codes reach a linear model as if they were amounts. */
export function ordinalAlarm(subject: Subject): Alarm | undefined {
  const fits = subject.flow.fits.filter(({ model, used }) => used && LINEAR.test(model));
  if (fits.length === 0) return undefined;
  const encodes = ({ facts }: CodeCell): boolean =>
    facts.operations.some(({ name }) => ONE_HOT.test(name));
  const lastOneHot = subject.code.findLastIndex(encodes);
  for (const [position, cell] of subject.code.entries()) {
    const coded = position > lastOneHot ? codedIn(subject, position) : [];
    const reaching = coded.flatMap(one => {
      const fit = fits.find(
        each =>
          positionOf(subject, each.place.caller) >= position &&
          isGiven(subject, each, one.column) &&
          targetOf(each) !== one.column
      );
      const act = fit && actAt(cell, one.line);
      const trains = act && usesOf(subject).trains.get(act.statement)?.size;
      return trains && !hasReason(subject, act, TOPIC) ? [{ ...one, fit }] : [];
    });
    const [first] = reaching;
    if (!first) continue;
    const columns = list([...new Set(reaching.map(({ column }) => quote(column)))], 3);
    return {
      severity: 'medium',
      cellId: cell.id,
      line: first.line,
      message: `The categories of ${columns} are numbered in an arbitrary order, and a linear model then treats those numbers as amounts.`,
      evidence: [
        ...reaching
          .slice(0, 4)
          .map(({ line, column, levels }) =>
            factAt(cell, line, `${quote(column)} becomes ${levels ?? 'several'} codes`)
          ),
        fact(`${first.fit.model} is trained on them`, first.fit.place)
      ],
      repairs: [
        'Give each category its own yes-or-no column.',
        'If the categories have an order, spell it out.'
      ]
    };
  }
  return undefined;
}
