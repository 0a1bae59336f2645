import type { Fit, Lesson, Place } from '../../../dataflow/flow';
import type { MeasuredFit, Measurement } from '../../../trace/measurement';
import type { Subject } from '../../subject';
import { remembered } from '../walk';

type Use = NonNullable<Measurement['uses']>[number];

/** A use of a fitted estimator, whose rows were compared with those that it was fitted on. */
export interface MeasuredUse extends Use {
  readonly cellId: string;
  readonly overlap: NonNullable<Use['overlap']>;
  /** Whether a score was computed from it. */
  readonly scored: boolean;
}

/** What the kernel saw of the notebook's own fits, leaving out those inside library functions. */
class Measured {
  private readonly fits = new Map<string, MeasuredFit[]>();
  /** The numbers of training rows of the splits that were seen, and their totals. */
  private readonly trainSizes = new Set<number>();
  private readonly totals = new Set<number>();
  /** The numbers of the fits that had no answers to learn, such as a clustering's. */
  private readonly unsupervised = new Set<number>();
  /** By the number of the fit. */
  readonly uses = new Map<number, MeasuredUse[]>();

  constructor(subject: Subject) {
    for (const { id, measured = {} } of subject.code) {
      for (const fit of measured.fits ?? []) {
        const key = `${id}:${fit.line}`;
        if (fit.unsupervised) this.unsupervised.add(fit.fit);
        if (!fit.within) this.fits.set(key, [...(this.fits.get(key) ?? []), fit]);
      }
      for (const { trainRows, testRows } of measured.splits ?? []) {
        this.trainSizes.add(trainRows);
        this.totals.add(trainRows + testRows);
      }
      for (const { overlap, ...use } of measured.uses ?? []) {
        if (use.within || !overlap || this.unsupervised.has(use.fit)) continue;
        const scored =
          use.method === 'score' ||
          (use.method !== 'transform' && !!measured.metrics?.some(({ rows }) => rows === use.rows));
        const uses = this.uses.get(use.fit) ?? [];
        uses.push({ ...use, overlap, cellId: id, scored });
        this.uses.set(use.fit, uses);
      }
    }
  }

  fitAt({ caller }: Place, estimator?: string): MeasuredFit | undefined {
    const fits = this.fits.get(`${caller.cellId}:${caller.line}`);
    return fits?.find(fit => (estimator ? fit.estimator === estimator : fit.predicts));
  }

  usesOf(fit: Fit): readonly MeasuredUse[] {
    return this.uses.get(this.fitAt(fit.place)?.fit ?? -1) ?? [];
  }

  /** Whether a transformer turned out to be fitted on just the training side of the last split. */
  trainingOnly(lesson: Lesson): boolean {
    const rows = this.fitAt(lesson.place, lesson.by)?.rows ?? -1;
    return this.trainSizes.has(rows) && !this.totals.has(rows);
  }
}

export const measuredOf = remembered((subject: Subject) => new Measured(subject));
