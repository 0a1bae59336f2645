import source from '../../../python_kernel_helpers/tables.py';
import type { AgentContext } from '../context';
import { literal } from '../python';

/** How to read one data file. */
export interface ReadPlan {
  /** One Python expression that uses only the name `pd`, and gives the table. */
  readonly call: string;
  /** What was unusual about the file, in plain sentences. */
  readonly decisions: string[];
}

export async function planRead(
  context: Pick<AgentContext, 'kernel' | 'ask' | 'state' | 'signal'>,
  path: string
): Promise<ReadPlan> {
  const helper = { name: 'tables', source };
  const dates = await context.kernel.call<string[]>(helper, 'iso_dates', { path }, context.signal);
  const parse = dates.length ? `, parse_dates=${literal(dates)}, date_format="ISO8601"` : '';
  return { call: `pd.read_csv(${literal(path)}${parse})`, decisions: [] };
}
