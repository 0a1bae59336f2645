import type { Fit } from '../../../dataflow/flow';
import { list, quote } from '../../../summary/words';
import { fact, factAt } from '../../evidence';
import type { Alarm } from '../../rule';
import type { CodeCell, Subject } from '../../subject';
import { codingOf, columnsOf } from '../code/codes';
import { assignedBy } from '../code/syntax';
import { scenesOf } from '../code/tables';
import { measuredAt, positionOf } from '../evaluation/places';
import { holds, targetOf } from '../evaluation/recipes';
import { enclosing, remembered, sitesOf } from '../walk';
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
  const stores = sitesOf(module, 'assign').flatMap(({ node: { line, targets, value } }) => [
    { line, value, names: columnsOf(scene, targets[0]!)?.names ?? [] },
    ...assignedBy(value).map(({ name, value }) => ({ line, value, names: [name] }))
  ]);
  return stores.flatMap(({ line, value, names }): Coded[] => {
    const coding = names.length > 0 && codingOf(scene, value);
    if (!coding) return [];
    if (measured && !coding.labels) {
      return counted
        .filter(({ act, levels }) => levels > 2 && act && act.line <= line && line <= act.lastLine)
        .filter(({ column }) => names.includes(column) || names[0] === '')
        .map(({ column, levels }) => ({ line, column, levels }));
    }
    const levels = coding.labels?.length;
    const nominal = names.filter(name => NOMINAL.test(name) && (levels ?? 3) > 2);
    return nominal.map(column => ({ line, column, levels }));
  });
}

function isGiven(subject: Subject, { x, place }: Fit, column: string): boolean {
  if (x.columns) return holds(x.columns, column);
  return measuredAt(subject, place, 'fits').some(({ coded }) => coded?.includes(column));
}

/** The columns by whose value rows are picked for a model. In those rows, the code never varies. */
const fixedColumns = remembered((subject: Subject) => {
  const { trains } = usesOf(subject);
  const fixed = scenesOf(subject).flatMap(scene =>
    sitesOf(scene.cell.module, 'compare').flatMap(site => {
      const { operators, operands } = site.node;
      const store = enclosing(site, 'assign')?.node;
      const picks = enclosing(site, 'subscript') && store?.targets[0]!.kind === 'name';
      if (operators[0] !== '==' || !picks) return [];
      const { statement } = actAt(scene.cell, store.line)!;
      const feeds = statement.kind !== 'assign' || trains.get(statement)?.size;
      return (feeds && columnsOf(scene, operands[0]!)?.names) || [];
    })
  );
  return new Set(fixed);
});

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
      if (fixedColumns(subject).has(one.column)) return [];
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
      message: `The categories of ${columns} are numbered in an arbitrary order, and the model then takes those numbers for amounts, as if one category could be twice another.`,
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
