import { Waiting } from '../../src/agent/context';
import { literal } from '../../src/agent/python';
import { planRead } from '../../src/agent/reader';
import type { Question } from '../../src/trace/events';
import { startWorkspace, type Workspace } from '../support/workspace';

export type Value = string | number | boolean | null;

/** A frame as plain data: each column's name, type and values. Dates are ISO text. */
export type Frame = [name: string, type: string, values: Value[]][];

const EVALUATE = {
  name: 'evaluate_read',
  source: `
import warnings

def frame(call):
    import pandas as pd
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        table = eval(call, {"pd": pd})
    assert table.index.equals(pd.RangeIndex(len(table))), table.index
    def plain(value):
        if pd.isna(value):
            return None
        return value.isoformat().removesuffix("T00:00:00") if hasattr(value, "isoformat") else value
    def kind(column):
        named = {"i": "int", "f": "float", "M": "date", "b": "bool"}.get(column.dtype.kind)
        return named or ("text" if all(isinstance(v, str) for v in column.dropna()) else "mixed")
    return [[name, kind(c), [plain(v) for v in c.tolist()]] for name, c in table.items()]
`
};

export interface Options {
  answers?: Record<string, string> | ((question: Question) => string);
  inputs?: string[];
  encoding?: string;
}

/** The reader on a real kernel, which lives as long as the test file. */
export function useReader() {
  let workspace: Workspace;
  beforeAll(async () => {
    workspace = await startWorkspace();
  });
  afterAll(() => workspace.stop());

  function plan(path: string, { answers = {}, inputs = [path], encoding }: Options = {}) {
    const ask = (question: Question) => {
      const answer = typeof answers === 'function' ? answers(question) : answers[question.key];
      if (answer === undefined) throw new Waiting(question);
      return answer;
    };
    const state = (): any => ({ inputs, hints: { encoding }, executions: new Map() });
    const { signal } = new AbortController();
    return planRead({ kernel: workspace.kernel, ask, state, signal }, path);
  }

  async function read(path: string, options?: Options) {
    const { call, decisions } = await plan(path, options);
    const frame = await workspace.kernel
      .call<Frame>(EVALUATE, 'frame', { call })
      .catch(error => Promise.reject(new Error(`${error.message}\n${call}`)));
    const columns = Object.fromEntries(frame.map(([name, , values]) => [name, values]));
    return { call, decisions, frame, columns };
  }

  return {
    workspace: () => workspace,
    plan,
    read,
    /** Writes data.csv, and reads it. */
    csv(content: string | Uint8Array, options?: Options) {
      workspace.write('data.csv', content);
      return read('data.csv', options);
    },
    workbook: (...book: Parameters<typeof workbookSource>) =>
      workspace.python(workbookSource(...book))
  };
}

/** Python that writes a workbook. "@" starts a date, and "." the name of a hidden sheet. */
export function workbookSource(
  path: string,
  sheets: Record<string, Value[][]>,
  merged: string[] = []
) {
  return `
import datetime, json, openpyxl
book = openpyxl.Workbook()
book.remove(book.active)
for name, rows in json.loads(${literal(JSON.stringify(sheets))}).items():
    sheet = book.create_sheet(name.lstrip("."))
    sheet.sheet_state = "hidden" if name.startswith(".") else "visible"
    for row in rows:
        sheet.append([datetime.datetime.fromisoformat(c[1:]) if str(c)[:1] == "@" else c for c in row])
for cells in ${literal(merged)}:
    sheet.merge_cells(cells)
book.save(${literal(path)})`;
}

export async function questionOf(reading: Promise<unknown>): Promise<Question> {
  const outcome = await reading.catch(error => error);
  if (outcome instanceof Waiting) return outcome.question;
  throw new Error(`No question was asked: ${outcome?.call ?? outcome}`);
}
