import type { Cell } from '../workspace/notebook';
import { IMAGE_TYPES } from '../workspace/outputs';
import type { Card } from './card';

/** A PNG or JPEG among a cell's outputs. Other forms of picture could run or fetch something. */
export interface Plot {
  readonly cellId: string;
  /** Its position among the cell's outputs. */
  readonly output: number;
  /** The words of its step. */
  readonly title: string;
  readonly mime: string;
  readonly base64: string;
}

export function plotsOf(card: Card, cellOf: (id: string) => Cell | undefined): Plot[] {
  return card.steps.flatMap(({ text: title, cellIds }) =>
    cellIds.flatMap(cellId =>
      (cellOf(cellId)?.outputs ?? []).flatMap((shown, output) => {
        const data = 'data' in shown ? shown.data : {};
        const mime = IMAGE_TYPES.find(type => typeof data[type] === 'string');
        return mime ? { cellId, output, title, mime, base64: data[mime] as string } : [];
      })
    )
  );
}

export const plotUrl = ({ mime, base64 }: Plot): string => `data:${mime};base64,${base64}`;
